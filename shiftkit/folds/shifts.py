"""What the trail says of shifts: the last relays, what is not yet relayed, and whose each line of STATUS.md is."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shiftkit.base.text import normalized
from shiftkit.status.outline import item_key
from shiftkit.store.log import WorkingSet
from shiftkit.store.records import Record, heads, map_of, maps_of, text_of, texts_of

SHIFT_KINDS = ("capture", "relay", "tidy")
_KEPT_RECORDS = 60


class Edit(NamedTuple):
    """One change to an item of STATUS.md. `hand` marks one that was noticed in the file rather than made.

    `op` is `add`, `first` (add at the top), `close`, `reopen`, `drop`, `forget` (gone, but not closed), `take` or
    `tried`. `key` names the item where `text` does not: a fact's id, a line that is already gone, or the step that a
    dead end belongs to. `below` keeps the lines that stood under a dropped item.
    """

    op: str
    role: str
    text: str = ""
    key: str = ""
    hand: bool = False
    below: str = ""

    @property
    def item(self) -> str:
        return self.key or item_key(self.text)

    @property
    def slot(self) -> str:
        return f"{self.role}:{self.item}"

    def to_json(self) -> Record:
        fields = {
            "op": self.op,
            "in": self.role,
            "text": self.text,
            "key": self.key,
            "hand": self.hand,
            "below": self.below,
        }
        return {name: value for name, value in fields.items() if value}


def edits_of(record: Record) -> list[Edit]:
    """One with a field of the wrong type is passed over."""
    given = (
        Edit(e.get("op", ""), e.get("in", ""), e.get("text", ""), e.get("key", ""), "hand" in e, e.get("below", ""))
        for e in maps_of(record, "edits")
    )
    return [edit for edit in given if tuple(map(type, edit)) == (str, str, str, str, bool, str)]


class Book(NamedTuple):
    """What the trail knows of STATUS.md's items. A slot is a section's role and an item's key.

    `lines` holds the slots that should be in the file, true for those that were there before shiftkit.
    `packaged` has the digest of each line as a relay packaged it, and that relay's time.
    `closed` has the day on which each step was closed or dropped.
    """

    lines: dict[str, bool]
    packaged: dict[str, list[str]]
    closed: dict[str, str]


def _write_up(book: Book, record: Record) -> None:
    for slot in texts_of(record, "found"):
        book.lines.setdefault(slot, True)
    for edit in edits_of(record):
        if edit.op in ("add", "first", "reopen"):
            slot = edit.slot
            book.lines.setdefault(slot, False)
            book.packaged.pop(slot, None)
            # A line that merely shows up may come from a merge, and reopens nothing.
            if edit.role == "next" and (edit.op == "reopen" or not edit.hand):
                book.closed.pop(edit.item, None)
        elif edit.op in ("close", "drop") and edit.role == "next":
            book.closed.setdefault(edit.item, record["at"][:10])
        if edit.op in ("drop", "forget"):
            _forget(book, edit.slot)
    for slot, digest in map_of(record, "packaged").items():
        book.packaged[slot] = [str(digest), record["at"]]
    for slot in texts_of(record, "retired"):
        _forget(book, slot)


def _forget(book: Book, slot: str) -> None:
    book.lines.pop(slot, None)
    book.packaged.pop(slot, None)


def fold_book(records: Iterable[Record], settled: dict[str, object]) -> Book:
    book = Book(*(dict(map_of(settled, field)) for field in Book._fields))
    for record in records:
        if record["kind"] in SHIFT_KINDS:
            _write_up(book, record)
    return book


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
    """The record that took each step which is still taken, by the step's key."""
    taken: dict[str, Record] = {}
    for record in records:
        if gone := text_of(record, "for"):
            # Closing an interrupted shift frees its steps.
            seat = normalized(gone), record.get("tree")
            taken = {key: take for key, take in taken.items() if (normalized(take["by"]), take.get("tree")) != seat}
        if not taken and not takes_a_step(record):
            continue
        for edit in edits_of(record):
            if edit.op == "take":
                taken[edit.item] = record
            elif edit.op in ("close", "drop") and edit.role == "next":
                taken.pop(edit.item, None)
    return taken


def _lasting_takes(records: Iterable[Record]) -> list[Record]:
    """The records whose takes still hold, with no other edit left in them."""
    lasting: dict[str, Record] = {}
    for key, record in fold_takes(records).items():
        kept = lasting.setdefault(record["id"], record | {"edits": []})
        kept["edits"].append(Edit("take", "next", key=key).to_json())
    return list(lasting.values())


def compact_trail(working: WorkingSet) -> WorkingSet | None:
    """Fold all but the latest captures and relays into the book and the takes. Other kinds of record are all kept."""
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
    return WorkingSet(kept, fold_book(shifts[:cut], working.settled)._asdict() | {"takes": takes})
