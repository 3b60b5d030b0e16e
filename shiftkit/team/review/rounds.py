"""What a stage's records say, before any file is looked at."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, TypeVar, get_args

from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.text import normalized

REQUEST, VERDICT, RULING, APPROVAL = "review.request", "review.record", "review.rule", "review.approve"
Verdict = Literal["PASS", "REVISE", "NEEDS_EVIDENCE", "NEEDS_DECISION"]
Mode = Literal["independent", "degraded", "self"]
Scope = Literal["full", "changes"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
MODES: tuple[Mode, ...] = get_args(Mode)
SCOPES: tuple[Scope, ...] = get_args(Scope)
_Word = TypeVar("_Word", bound=str)
REWORKS = 2


class Stage(NamedTuple):
    """`deciding` is the latest verdict or ruling. `limit` is `reworks` or `stuck` once the owner must step in."""

    records: tuple[Record, ...] = ()
    request: Record | None = None
    deciding: Record | None = None
    approval: Record | None = None
    failed: tuple[Record, ...] = ()
    limit: str = ""


def fold_stages(records: Iterable[Record]) -> dict[str, Stage]:
    """Each stage by its normalized name. `records` are in order."""
    stages: dict[str, Stage] = {}
    for record in records:
        if record["kind"] in (REQUEST, VERDICT, RULING, APPROVAL):
            name = normalized(text_of(record, "stage"))
            stage = stages.get(name, Stage())
            stages[name] = _after(stage._replace(records=(*stage.records, record)), record)
    return stages


def _after(stage: Stage, record: Record) -> Stage:
    if record["kind"] == REQUEST:
        return stage._replace(request=record)
    if record["kind"] == APPROVAL:
        return stage._replace(approval=record)
    if record["kind"] == RULING:
        return stage._replace(deciding=stage.deciding if record.get("rework") else record, failed=(), limit="")
    if is_pass(record):
        return stage._replace(deciding=record, failed=())
    if record.get("verdict") not in ("REVISE", "NEEDS_EVIDENCE"):
        return stage._replace(deciding=record)
    # Two reports on one request are one round.
    failed = (*(each for each in stage.failed if each.get("of") != record.get("of")), record)
    return stage._replace(deciding=record, failed=failed, limit=stage.limit or _limit(failed))


def _limit(failed: Sequence[Record]) -> str:
    if sum(record.get("verdict") == "REVISE" for record in failed) > REWORKS:
        return "reworks"
    faults = [set(texts_of(record, "faults")) for record in failed[-2:]]
    return "stuck" if len(faults) == 2 and faults[0] and faults[0] <= faults[1] else ""


def word_of(record: Record, key: str, known: Sequence[_Word]) -> _Word | None:
    """A field that holds one of a few words. A record typed by hand may hold anything."""
    return next((word for word in known if word == record.get(key)), None)


def is_pass(record: Record) -> bool:
    """Whether this is a PASS by someone other than the author."""
    return record.get("verdict") == "PASS" and record.get("mode") in ("independent", "degraded")
