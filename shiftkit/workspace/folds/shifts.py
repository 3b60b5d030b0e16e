"""What the trail says of shifts: the last relays, what is not yet relayed, and who took which step."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shiftkit.base.records import Record, heads, maps_of, text_of, texts_of
from shiftkit.base.text import normalized
from shiftkit.workspace.folds.ledger import Edit, Ledger, edits_of
from shiftkit.workspace.logs.log import Log, WorkingSet

SHIFT_KINDS = ("capture", "relay", "tidy")
_KEPT_RECORDS = 60


class LastRelay(NamedTuple):
    """`stands_in_for` names the agent whose interrupted shift it closed, unverified."""

    id: str
    at: str
    by: str
    summary: str
    package: str
    stands_in_for: str | None = None


def as_last_relay(record: Record) -> LastRelay:
    summary, package = text_of(record, "summary"), text_of(record, "package")
    return LastRelay(record["id"], record["at"], record["by"], summary, package, text_of(record, "for") or None)


def unrelayed(records: Sequence[Record]) -> list[Record]:
    """The shift records that no relay follows: the last relay of each merged branch, and what came after."""
    covered: set[str] = set()
    found = []
    for record in reversed(records):
        if record["kind"] not in SHIFT_KINDS:
            continue
        if record["id"] not in covered:
            found.append(record)
        if record["kind"] == "relay" or record["id"] in covered:
            covered.update(texts_of(record, "after"))
    return found[::-1]


def last_captures(records: Sequence[Record]) -> list[Record]:
    """The captures that no capture or relay follows. A tidy carries nobody's work on."""
    followed: set[str] = set()
    found = []
    for record in reversed(unrelayed(records)):
        if record["kind"] == "capture" and record["id"] not in followed:
            found.append(record)
        if record["kind"] != "tidy" or record["id"] in followed:
            followed.update(texts_of(record, "after"))
    return found[::-1]


def takes_a_step(record: Record) -> bool:
    return any(edit.get("op") == "take" for edit in maps_of(record, "edits"))


def fold_takes(records: Iterable[Record]) -> dict[str, Record]:
    """The record that took each step which is still taken, by the step's identity."""
    taken: dict[str, Record] = {}
    for record in records:
        if text_of(record, "for"):
            taken = {key: take for key, take in taken.items() if not _frees(record, take)}
        if not taken and not takes_a_step(record):
            continue
        for edit in edits_of(record):
            if edit.op == "take":
                taken[edit.identity] = record
            elif edit.op in ("close", "drop") and edit.role == "next":
                taken.pop(edit.identity, None)
    return taken


def _frees(stand_in: Record, take: Record) -> bool:
    """Closing an interrupted shift frees its steps: in that working tree, or in any clone of its branch."""
    is_there = take.get("tree") == stand_in.get("tree") or take.get("stream", "") == stand_in.get("stream")
    return is_there and normalized(take["by"]) == normalized(text_of(stand_in, "for"))


def _lasting_takes(records: Iterable[Record]) -> list[Record]:
    """The records whose takes still hold, with no other edit left in them."""
    lasting: dict[str, Record] = {}
    for key, record in fold_takes(records).items():
        kept = lasting.setdefault(record["id"], record | {"edits": []})
        kept["edits"].append(Edit("take", "next", key=key).to_json())
    return list(lasting.values())


def shifts_with_takes(trail: Log) -> list[Record]:
    return [*maps_of(trail.settled, "takes"), *trail.of_kind(*SHIFT_KINDS)]


def compact_trail(working: WorkingSet) -> WorkingSet | None:
    """Fold all but the latest captures and relays into the ledger and the takes. Other kinds of record are all kept."""
    shifts = [record for record in working.records if record["kind"] in SHIFT_KINDS]
    if working.settled and any("after" not in record for record in shifts):
        return None
    needed = {record["id"] for record in (*unrelayed(shifts), *heads(shifts), *shifts[-_KEPT_RECORDS:])}
    cut = next((position for position, record in enumerate(shifts) if record["id"] in needed), 0)
    if not cut:
        return working
    old = {record["id"] for record in shifts[:cut]}
    kept = [record for record in working.records if record["id"] not in old]
    takes = _lasting_takes([*maps_of(working.settled, "takes"), *shifts[:cut]])
    return WorkingSet(kept, Ledger.from_json(working.settled).after(shifts[:cut])._asdict() | {"takes": takes})
