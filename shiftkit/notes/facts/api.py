"""`project.facts`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, find, text_of
from shiftkit.base.text import as_texts, clip
from shiftkit.evidence.ties import given
from shiftkit.notes.approvals import vetted
from shiftkit.notes.facts import marks, recording
from shiftkit.notes.facts.doubt import STATE_NAMES, Fact, assess, skipped_remarks
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write
from shiftkit.workspace.folds.facts import Statement, standing
from shiftkit.workspace.state import State


class FactChange(NamedTuple):
    """`id` is the fact's, and `created` is false when nothing had to be written.

    `similar` is a current fact that the new one nearly repeats. `dropped` and `replaced` have the texts that ended.
    """

    id: str
    text: str
    created: bool = True
    similar: str | None = None
    remarks: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()


class Facts:
    def __init__(self, read: Callable[[], State]) -> None:
        self._read = read

    def add(
        self,
        text: str,
        *,
        evidence: Sequence[str] = (),
        tags: Sequence[str] = (),
        assumption: bool = False,
        watch: Sequence[str] = (),
        probe: str | None = None,
        until: str | None = None,
        idempotency_key: str | None = None,
    ) -> FactChange:
        """Record a fact. The same text again gives the first one, or corrects it if it brings new details."""
        state = self._read()
        fields = given.as_fields(state, evidence, watch, probe, until)
        fields.update(tags=list(as_texts(tags)), assumption=assumption)
        request = [text, evidence, tags, assumption, watch, probe, until]
        with write(state, key=idempotency_key, request=request) as changes:
            if changes.repeat:
                return FactChange(changes.repeat["id"], text, created=False)
            text = vetted(changes, text)
            if same := recording.already_recorded(changes.state, text):
                if not recording.adds_to(changes.state, same, fields):
                    return FactChange(same.id, text, created=False)
                return _correct(changes, [same], text, fields)
            record = changes.keyed(recording.record_fact(changes, text, **fields))
            recording.show_facts(changes, [record])
            if given.has_lapsed(changes.state, record.get("until")):
                changes.remarks.append(changes.state.say("It lapsed after {day}.", day=record["until"]))
            marks.remark_on_code(changes, [text])
            similar = recording.remark_on_repeat(changes, record, everywhere=True)
            return FactChange(record["id"], text, similar=similar, remarks=tuple(changes.remarks))

    def correct(
        self,
        fact_id: str,
        text: str,
        *,
        evidence: Sequence[str] = (),
        assumption: bool = False,
        watch: Sequence[str] = (),
        probe: str | None = None,
        until: str | None = None,
        idempotency_key: str | None = None,
    ) -> FactChange:
        """Replace a fact, and any that contradicts it. `text` may be the id of a fact that already says it right.

        Its tags and ties carry over unless new ones are given. It is an assumption only if `assumption` says so.
        """
        state = self._read()
        fields = given.as_fields(state, evidence, watch, probe, until) | {"assumption": assumption}
        request = [fact_id, text, evidence, assumption, watch, probe, until]
        with write(state, key=idempotency_key, request=request) as changes:
            if changes.repeat:
                return FactChange(changes.repeat["id"], text_of(changes.repeat, "text"), created=False)
            old, heads, known = _find(changes.state, fact_id)
            text = vetted(changes, text)
            if old.state == "corrected" and [head.text for head in heads] == [text]:
                return FactChange(heads[0].id, text, created=False)
            _require_current(old, known)
            if text in known and known[text] not in heads:
                _require_current(known[text], known)
                heads, text = [*heads, known[text]], known[text].text
            if old.record.get("assumption") and not assumption:
                changes.remarks.append(
                    state.say("It is no longer marked as an assumption; --assumption keeps the mark.")
                )
            return _correct(changes, heads, text, fields)

    def retract(self, fact_id: str, why: str, *, idempotency_key: str | None = None) -> FactChange:
        """Withdraw a fact that was wrong or no longer holds."""
        if not why.strip():
            raise BadInput(msg("say why the fact is retracted, with --why"))
        with write(self._read(), key=idempotency_key, request=[fact_id, why]) as changes:
            old, heads, known = _find(changes.state, fact_id)
            if changes.repeat or old.state == "retracted":
                return FactChange(old.id, old.text, created=False)
            _require_current(old, known)
            twins = [head for head in heads if head.text == old.text]
            ids = [twin.id for twin in twins]
            changes.keyed(recording.add_record(changes, "retract", follows=[old.id], of=ids, why=why))
            recording.replace_lines(changes, [twin.record for twin in twins])
            said = changes.state.say("Dropped: {text}", text=clip(old.text, 100))
            return FactChange(old.id, old.text, remarks=(said, *changes.remarks), dropped=(old.text,))

    def confirm(self, fact_id: str, *, idempotency_key: str | None = None) -> FactChange:
        """Say that a doubtful fact still holds, on its evidence as it is now; or that an assumption is a fact."""
        with write(self._read(), key=idempotency_key, request=["confirm", fact_id]) as changes:
            return confirm(changes, fact_id)

    def redact(self, fact_id: str) -> FactChange:
        """Blank a fact's text wherever shiftkit put it. Git history keeps what was committed."""
        from shiftkit.notes.facts.redaction import redact

        name, remarks = redact(self._read(), fact_id)
        return FactChange(name, "", remarks=remarks)

    def list(self, *, all: bool = False, tag: str | None = None) -> tuple[Fact, ...]:
        """The facts that hold now, oldest first; with `all`, also those that no longer do."""
        state = self._read()
        facts = assess(state, state.all_statements())
        return tuple(fact for fact in facts if (all or fact.holds) and (tag is None or tag in fact.tags))

    def skipped(self) -> tuple[str, ...]:
        """A line that names the damaged records which `list` leaves out, if there are any."""
        return skipped_remarks(self._read())


def confirm(changes: Changes, fact_id: str) -> FactChange:
    from shiftkit.evidence.baselines import settle

    old, heads, known = _find(changes.state, fact_id)
    if changes.repeat:
        return FactChange(old.id, old.text, created=False)
    _require_current(old, known)
    if rivals := [head.id for head in heads if head.text != old.text]:
        reason = msg(
            "{id} contradicts {other}; `shiftkit fact retract` the wrong one, or correct either",
            id=old.id,
            other=rivals[0],
        )
        raise Refused(reason)
    if given.has_lapsed(changes.state, old.record.get("until")):
        reason = msg("{id} has lapsed; state it again with `shiftkit fact add`", id=old.id)
        raise Refused(reason, code="not_current")
    if old.record.get("assumption") and not assess(changes.state, {old.id: old})[0].reason:
        return _correct(changes, [old], old.text, {})
    ties, dropped = settle(changes.state, marks.fact_notes(changes.state, [old])[0])
    follows = [old.id, old.checked["id"]]
    changes.keyed(recording.add_record(changes, "confirm", follows=follows, of=[old.id], **ties))
    changes.remarks.extend(changes.state.say("No longer tied to {path}, which is gone.", path=name) for name in dropped)
    marks.remark_on_code(changes, [old.text])
    return FactChange(old.id, old.text, remarks=tuple(changes.remarks))


def _find(state: State, fact_id: str) -> tuple[Statement, list[Statement], dict[str, Statement]]:
    """The statement with this id, the current ones of its family, and all by id."""
    known = state.all_statements()
    found = known[find((s.record for s in known.values()), fact_id, msg("fact"), "shiftkit fact list --all")["id"]]
    return found, standing(known).get(found.family, []), known


def _require_current(statement: Statement, known: dict[str, Statement]) -> None:
    if statement.state != "current":
        heads = standing(known).get(statement.family)
        name, ended = statement.id, STATE_NAMES[statement.state]
        if heads:
            reason = msg("{id} is already {state}; the current one is {other}", id=name, state=ended, other=heads[0].id)
        else:
            reason = msg("{id} is already {state}; add a new one with `shiftkit fact add`", id=name, state=ended)
        raise Refused(reason, code="not_current")


def _correct(changes: Changes, heads: list[Statement], text: str, fields: Record) -> FactChange:
    record = changes.keyed(recording.record_correction(changes, heads, text, fields))
    recording.replace_lines(changes, [head.record for head in heads], record)
    marks.remark_on_code(changes, [text])
    replaced = tuple(head.text for head in heads if head.text != text)
    said = (changes.state.say("Replaced: {text}", text=clip(each, 100)) for each in replaced)
    return FactChange(record["id"], text, remarks=(*said, *changes.remarks), replaced=replaced)
