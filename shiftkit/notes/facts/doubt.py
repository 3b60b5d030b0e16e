"""Facts as they stand now: the fold, with the marks on each."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from shiftkit.base.messages import Language, msg
from shiftkit.base.phrases import labelled, names
from shiftkit.base.records import text_of, texts_of
from shiftkit.base.text import normalized, one_line, some_of
from shiftkit.evidence.model import Mark
from shiftkit.evidence.review import review
from shiftkit.evidence.ties import given
from shiftkit.notes.facts.marks import fact_notes
from shiftkit.workspace.folds.facts import Statement, standing
from shiftkit.workspace.state import State

FactState = Literal["current", "doubtful", "lapsed", "corrected", "retracted", "redacted"]

STATE_NAMES = {
    "doubtful": msg("doubtful"),
    "lapsed": msg("lapsed"),
    "corrected": msg("corrected"),
    "retracted": msg("retracted"),
    "redacted": msg("redacted"),
    "closed": msg("closed"),
    "dropped": msg("dropped"),
    "replaced": msg("replaced"),
}


class Fact(NamedTuple):
    """`reason` says why it is in a state other than `current`."""

    id: str
    text: str
    state: FactState
    reason: str | None = None
    at: str = ""
    by: str = ""
    assumption: bool = False
    tags: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    watch: tuple[str, ...] = ()
    probe: str | None = None
    until: str | None = None
    contradicts: tuple[str, ...] = ()

    @property
    def holds(self) -> bool:
        """True now, though perhaps in doubt."""
        return self.state in ("current", "doubtful")


def state_mark(state: str | None, reason: str | None, say: Language) -> str:
    """What goes before a text that is in doubt or no longer holds."""
    if state is None or state == "current":
        return ""
    return f"[{say.render(labelled(STATE_NAMES[state], one_line(reason or '')))}] "


def assumption_mark(fact: Fact, say: Language) -> str:
    return say("[assumption]") + " " if fact.assumption else ""


def describe(fact: Fact, say: Language) -> str:
    """One line, with its marks first so that cutting it cannot drop them."""
    return state_mark(fact.state, fact.reason, say) + assumption_mark(fact, say) + one_line(fact.text)


def assess(state: State, statements: dict[str, Statement], marks: Sequence[Mark] | None = None) -> list[Fact]:
    """These statements as facts, oldest first. `marks` come from a caller that has reviewed them already."""
    by_id: dict[str, list[Mark]] = {}
    for mark in review(state, fact_notes(state, statements.values())).marks if marks is None else marks:
        by_id.setdefault(mark.note.key, []).append(mark)
    families = standing(statements)
    return [
        _judge(state, each, families.get(each.family, ()), by_id.get(name, ())) for name, each in statements.items()
    ]


def plain_fact(statement: Statement) -> Fact:
    """A fact as recorded, with nothing checked."""
    record = statement.record
    fact = Fact(statement.id, statement.text, statement.state, None, record["at"], record["by"])
    if record.keys().isdisjoint(("assumption", "tags", "evidence", "watch", "probe", "until")):
        return fact
    return fact._replace(
        assumption=record.get("assumption") in (True, "yes", "on"),
        tags=texts_of(record, "tags"),
        evidence=texts_of(record, "evidence"),
        watch=tuple(tie.name for tie in given.ties_of(statement) if tie.kind == "watch"),
        probe=text_of(record, "probe") or None,
        until=text_of(record, "until") or None,
    )


def _judge(state: State, statement: Statement, family: Iterable[Statement], marks: Sequence[Mark]) -> Fact:
    fact, say = plain_fact(statement), state.say
    if ended := statement.ended_by:
        reason = f"→ {ended['id']}" if ended["kind"] == "fact" else text_of(ended, "why")
        return fact._replace(reason=reason or None)
    if fact.state != "current":
        return fact
    if lapsed := next((mark for mark in marks if mark.grade == "lapsed"), None):
        return fact._replace(state="lapsed", reason=say.render(lapsed.reason))
    rivals = [other for other in family if other is not statement]
    contradicts = tuple(other.id for other in rivals if normalized(other.text) != normalized(fact.text))
    if twins := [other.id for other in rivals if other.id < fact.id and other.id not in contradicts]:
        # Two branches made the same correction. One of the two speaks for both.
        return fact._replace(state="corrected", reason=f"→ {twins[0]}")
    reasons = [say("contradicts {ids}", ids=names(contradicts))] if contradicts else []
    reasons += [statement.doubt] if statement.doubt else []
    reasons += [say.render(mark.reason_with_commit) for mark in marks if mark.grade != "maybe_done"]
    if not reasons:
        return fact
    return fact._replace(state="doubtful", reason=say("; ").join(dict.fromkeys(reasons)), contradicts=contradicts)


def skipped_remarks(state: State) -> tuple[str, ...]:
    """What a command that lists facts must add when it could not read them all."""
    places = [str(damage.place) for damage in state.facts.damage if damage.skipped]
    remark = state.say.plural(
        "{count} damaged record was skipped ({places}); run `shiftkit check`",
        "{count} damaged records were skipped ({places}); run `shiftkit check`",
        len(places),
        places=some_of(places),
    )
    return (remark,) if places else ()
