"""What the facts log says: which statements stand, and which a later record ended."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from shiftkit.base.records import REDACTED, Record, map_of, text_of, texts_of
from shiftkit.workspace.folds.citations import with_typed_corrections
from shiftkit.workspace.logs.log import WorkingSet

# More than the default briefing can hold, even of one-letter facts.
RECENT_FACTS = 320
_KEPT_FACTS = 400
GIVEN_TIES = ("watch", "probe", "until", "files")
_ABOUT_A_FACT = ("retract", "confirm", "doubt", "redact")

StatementState = Literal["current", "corrected", "retracted", "redacted"]


class Statement(NamedTuple):
    """A fact record and what later records made of it.

    `ended_by` is the record that ended it. A fact and its corrections share a `family`.
    `checked` is the record that last vouched for the evidence.
    """

    record: Record
    family: str
    checked: Record
    state: StatementState = "current"
    ended_by: Record | None = None
    doubt: str = ""

    @property
    def id(self) -> str:
        return str(self.record["id"])

    @property
    def text(self) -> str:
        return text_of(self.record, "text")


def fold_facts(records: Sequence[Record]) -> dict[str, Statement]:
    """Every statement by id, oldest first. `records` are in order."""
    statements: dict[str, Statement] = {}
    for record in with_typed_corrections(records):
        if record["kind"] == "fact":
            corrects = texts_of(record, "corrects") if "corrects" in record else ()
            family = min(statements[old].family if old in statements else old for old in corrects) if corrects else ""
            is_blank = record.get("redacted") and record.get("text") == REDACTED
            state: StatementState = "redacted" if is_blank else "current"
            statements[record["id"]] = Statement(record, family or record["id"], record, state)
            for old in corrects:
                if old in statements and statements[old].state == "current" and old != record["id"]:
                    statements[old] = statements[old]._replace(state="corrected", ended_by=record)
        elif record["kind"] in _ABOUT_A_FACT:
            for target in texts_of(record, "of"):
                if target in statements and statements[target].state == "current":
                    statements[target] = _amended(statements[target], record)
    return statements


def _amended(statement: Statement, record: Record) -> Statement:
    if record["kind"] == "confirm":
        return statement._replace(checked=record, doubt="")
    if record["kind"] == "doubt":
        return statement._replace(doubt=text_of(record, "why") or "unverified")
    return statement._replace(state="retracted", ended_by=record) if record["kind"] == "retract" else statement


def standing(statements: dict[str, Statement]) -> dict[str, list[Statement]]:
    """The current statements of each family. More than one means that two branches corrected it."""
    families: dict[str, list[Statement]] = {}
    for statement in statements.values():
        if statement.state == "current":
            families.setdefault(statement.family, []).append(statement)
    return families


def compact_facts(working: WorkingSet) -> WorkingSet | None:
    """Keep the latest facts, and any that could fall into doubt; count the others."""
    statements = fold_facts(working.records)
    older = working.settled.get("older", 0)
    families = standing(statements)
    plain = [
        statement.family
        for statement in statements.values()
        if statement.state == "current"
        and len(families[statement.family]) == 1
        and not statement.doubt
        and statement.record.keys().isdisjoint(GIVEN_TIES)
        and not map_of(statement.checked, "baseline").get("ties")
    ]
    if older and len(plain) < RECENT_FACTS:
        return None
    if len(statements) <= _KEPT_FACTS:
        return working
    dropped = set(plain[:-_KEPT_FACTS])
    latest = {statement.family for statement in list(statements.values())[-RECENT_FACTS:]}
    kept = {
        name
        for name, s in statements.items()
        if s.family not in dropped and (s.family in families or s.family in latest)
    }

    def is_needed(record: Record) -> bool:
        if record["kind"] == "fact":
            return record["id"] in kept
        return record["kind"] not in _ABOUT_A_FACT or not kept.isdisjoint(texts_of(record, "of"))

    return WorkingSet([record for record in working.records if is_needed(record)], {"older": older + len(dropped)})
