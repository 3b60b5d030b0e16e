"""`project.facts`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.text import as_texts
from shiftkit.facts import recording
from shiftkit.facts.doubt import Fact, assess, has_lapsed
from shiftkit.facts.ties import new_ties, retaken
from shiftkit.folds.facts import Statement, fold_facts, standing
from shiftkit.store.records import Record, find, text_of
from shiftkit.workspace.transaction import Transaction, write
from shiftkit.workspace.workspace import Workspace


class FactChange(NamedTuple):
    """`id` is the fact's, and `created` is false when nothing had to be written.

    `similar` is a current fact that the new one nearly repeats.
    """

    id: str
    text: str
    created: bool = True
    similar: str | None = None
    remarks: tuple[str, ...] = ()


class Facts:
    def __init__(self, workspace: Callable[[], Workspace]) -> None:
        self._workspace = workspace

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
        ws = self._workspace()
        fields = new_ties(ws, evidence, watch, probe, until)
        fields.update(tags=list(as_texts(tags)), assumption=assumption)
        with write(ws, key=idempotency_key, request=[text, evidence, tags, assumption, watch, probe, until]) as tx:
            if tx.repeat:
                return FactChange(tx.repeat["id"], text, created=False)
            if same := recording.already_recorded(ws, text):
                if not recording.adds_to(ws, same, fields):
                    return FactChange(same.id, text, created=False)
                return _correct(tx, [same], text, fields)
            record = tx.keyed(recording.book_fact(tx, text, **fields))
            recording.show_facts(tx, [record])
            if has_lapsed(ws, record):
                tx.remarks.append(ws.say(f"It lapsed after {record['until']}.", f"它已在 {record['until']} 之后过期。"))
            similar = recording.remark_on_repeat(tx, record, everywhere=True)
            return FactChange(record["id"], text, similar=similar, remarks=tuple(tx.remarks))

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
        ws = self._workspace()
        fields = new_ties(ws, evidence, watch, probe, until) | {"assumption": assumption}
        with write(ws, key=idempotency_key, request=[fact_id, text, evidence, assumption, watch, probe, until]) as tx:
            if tx.repeat:
                return FactChange(tx.repeat["id"], text_of(tx.repeat, "text"), created=False)
            known = fold_facts(ws.facts.everything())
            old = _find(known, fact_id)
            heads = standing(known).get(old.family, [])
            if old.state == "corrected" and [head.text for head in heads] == [text]:
                return FactChange(heads[0].id, text, created=False)
            _require_current(old, known)
            if text in known and known[text] not in heads:
                better = _require_current(known[text], known)
                heads, text = [*heads, better], better.text
            if old.record.get("assumption") and not assumption:
                tx.remarks.append(
                    ws.say(
                        "It is no longer marked as an assumption; --assumption keeps the mark.",
                        "不再标为假设；要保留请加 --assumption。",
                    )
                )
            return _correct(tx, heads, text, fields)

    def retract(self, fact_id: str, why: str, *, idempotency_key: str | None = None) -> FactChange:
        """Withdraw a fact that was wrong or no longer holds."""
        if not why.strip():
            raise BadInput("say why the fact is retracted, with --why")
        ws = self._workspace()
        with write(ws, key=idempotency_key, request=[fact_id, why]) as tx:
            known = fold_facts(ws.facts.everything())
            old = _find(known, fact_id)
            if tx.repeat or old.state == "retracted":
                return FactChange(old.id, old.text, created=False)
            _require_current(old, known)
            twins = [head for head in standing(known)[old.family] if head.text == old.text]
            tx.keyed(recording.add_record(tx, "retract", follows=[old.id], of=[twin.id for twin in twins], why=why))
            recording.replace_lines(tx, [twin.record for twin in twins])
            return FactChange(old.id, old.text, remarks=tuple(tx.remarks))

    def confirm(self, fact_id: str, *, idempotency_key: str | None = None) -> FactChange:
        """Say that a doubtful fact still holds, on its evidence as it is now; or that an assumption is a fact."""
        ws = self._workspace()
        with write(ws, key=idempotency_key, request=["confirm", fact_id]) as tx:
            known = fold_facts(ws.facts.everything())
            old = _find(known, fact_id)
            if tx.repeat:
                return FactChange(old.id, old.text, created=False)
            _require_current(old, known)
            if rivals := [head.id for head in standing(known)[old.family] if head.text != old.text]:
                raise Refused(
                    f"{old.id} contradicts {rivals[0]}; `shiftkit fact retract` the wrong one, or correct either"
                )
            if has_lapsed(ws, old.record):
                raise Refused(f"{old.id} has lapsed; state it again with `shiftkit fact add`", code="not_current")
            if old.record.get("assumption") and not _is_doubtful(ws, old):
                return _correct(tx, [old], old.text, {})
            ties, dropped = retaken(ws, old)
            tx.keyed(recording.add_record(tx, "confirm", follows=[old.id, old.checked["id"]], of=[old.id], **ties))
            gone = [
                ws.say(f"No longer tied to {name}, which is gone.", f"{name} 已不存在，不再关联。") for name in dropped
            ]
            return FactChange(old.id, old.text, remarks=(*tx.remarks, *gone))

    def redact(self, fact_id: str) -> FactChange:
        """Blank a fact's text wherever shiftkit put it. Git history keeps what was committed."""
        from shiftkit.facts.redaction import redact

        name, remarks = redact(self._workspace(), fact_id)
        return FactChange(name, "", remarks=remarks)

    def list(self, *, all: bool = False, tag: str | None = None) -> tuple[Fact, ...]:
        """The facts that hold now, oldest first; with `all`, also those that no longer do."""
        ws = self._workspace()
        facts = assess(ws, ws.facts.everything())
        return tuple(fact for fact in facts if (all or fact.holds) and (tag is None or tag in fact.tags))


def _find(known: dict[str, Statement], fact_id: str) -> Statement:
    return known[find((s.record for s in known.values()), fact_id, "fact", "shiftkit fact list --all")["id"]]


def _is_doubtful(ws: Workspace, statement: Statement) -> bool:
    return any(fact.reason for fact in assess(ws, ws.facts.everything()) if fact.id == statement.id)


def _require_current(statement: Statement, known: dict[str, Statement]) -> Statement:
    if statement.state != "current":
        heads = standing(known).get(statement.family)
        mend = f"the current one is {heads[0].id}" if heads else "add a new one with `shiftkit fact add`"
        raise Refused(f"{statement.id} is already {statement.state}; {mend}", code="not_current")
    return statement


def _correct(tx: Transaction, heads: list[Statement], text: str, fields: Record) -> FactChange:
    record = tx.keyed(recording.book_correction(tx, heads, text, fields))
    recording.replace_lines(tx, [head.record for head in heads], record)
    return FactChange(record["id"], text, remarks=tuple(tx.remarks))
