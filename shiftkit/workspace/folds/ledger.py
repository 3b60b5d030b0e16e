"""What the trail knows of the status file's items: which should be there, whose they are, and which are closed."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from shiftkit.base.records import Record, map_of, maps_of, texts_of
from shiftkit.status.outline import item_key, spelling_key


class Edit(NamedTuple):
    """One change to an item. `hand` marks one that was noticed in the file rather than made.

    `op` is `add`, `first` (add at the top), `close`, `tick` (close a box that is no step), `reopen`, `drop`, `forget`
    (gone, but not closed), `take` or `tried`. `key` names the line where the checksum of `text` does not: a fact's id,
    a line that is already gone, or the step that a dead end belongs to. `below` keeps the lines that stood under a
    dropped item, and `replaced` says that another took its place. `id` is the item's identity, where a rewording has
    parted that from its key.
    """

    op: str
    role: str
    text: str = ""
    key: str = ""
    hand: bool = False
    below: str = ""
    id: str = ""
    replaced: bool = False

    @property
    def item(self) -> str:
        return self.key or item_key(self.text)

    @property
    def identity(self) -> str:
        return self.id or self.item

    @property
    def label(self) -> str:
        return f"{self.role}:{self.item}"

    def to_json(self) -> Record:
        return {"in" if name == "role" else name: value for name, value in self._asdict().items() if value}


def edits_of(record: Record) -> list[Edit]:
    """One with a field of the wrong type is passed over."""
    edits = []
    for edit in maps_of(record, "edits"):
        op, role, text, key, below, name = texts = [edit.get(f, "") for f in ("op", "in", "text", "key", "below", "id")]
        if all(isinstance(each, str) for each in texts):
            edits.append(Edit(op, role, text, key, "hand" in edit, below, name, "replaced" in edit))
    return edits


def edits_in(records: Iterable[Record]) -> list[Edit]:
    return [edit for record in records for edit in edits_of(record)]


def baseline_fields(baselines: dict[str, Record]) -> Record:
    """Baselines as a capture holds them. Most were taken at one moment, which is then spelt out once."""
    last = next(reversed(baselines.values()), {})
    shared: Record = {name: last[name] for name in ("at", "seen") if name in last}
    whole = {key: dict.fromkeys(shared, "") | each for key, each in baselines.items()}
    own = {key: {name: v for name, v in each.items() if shared.get(name) != v} for key, each in whole.items()}
    return {"baseline": shared, "baselines": own}


def baselines_of(record: Record) -> dict[str, Record]:
    shared = map_of(record, "baseline")
    return {key: shared | each for key, each in map_of(record, "baselines").items() if isinstance(each, dict)}


class LedgerEntry(NamedTuple):
    """An item that should be in the file. `text` is its last recorded wording, if a record has one.

    An `adopted` line is someone's own, and never retired. `packaged` is its digest as a relay packaged it.
    """

    id: str
    text: str = ""
    adopted: bool = False
    packaged: str = ""
    packaged_at: str = ""


class Ledger(NamedTuple):
    """`entries` go by label: a section's role and a line's key, as in `next:1a2b3c4d`.

    By a step's key, `closed` has the time at which it was closed or dropped, and `closed_as` its spelling then.
    By any note's key, `baselines` has what it was tied to when it was written or last kept.
    """

    entries: dict[str, LedgerEntry]
    closed: dict[str, str]
    closed_as: dict[str, str]
    baselines: dict[str, Record]

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> "Ledger":
        entries = {label: LedgerEntry(*entry) for label, entry in map_of(value, "entries").items()}
        return cls(entries, map_of(value, "closed"), map_of(value, "closed_as"), map_of(value, "baselines"))

    def keys(self, role: str) -> list[str]:
        return [label.partition(":")[2] for label in self.entries if label.startswith(f"{role}:")]

    def is_ours(self, label: str) -> bool:
        """Whether shiftkit wrote the line, or it was typed under one of shiftkit's headings."""
        return label in self.entries and not self.entries[label].adopted

    def after(self, records: Iterable[Record]) -> "Ledger":
        """The ledger once these captures, relays and tidies are entered."""
        ledger = self._copy()
        for record in records:
            ledger._enter(texts_of(record, "found"), edits_of(record), record["at"])
            ledger.baselines.update(baselines_of(record))
            for label, digest in map_of(record, "packaged").items():
                if entry := ledger.entries.get(label):
                    ledger.entries[label] = entry._replace(packaged=str(digest), packaged_at=record["at"])
            for label in texts_of(record, "retired"):
                ledger.entries.pop(label, None)
        return ledger

    def with_edits(self, edits: Iterable[Edit], at: str, adopted: Iterable[str] = ()) -> "Ledger":
        ledger = self._copy()
        ledger._enter(adopted, edits, at)
        return ledger

    def _copy(self) -> "Ledger":
        return Ledger(dict(self.entries), dict(self.closed), dict(self.closed_as), dict(self.baselines))

    def _enter(self, adopted: Iterable[str], edits: Iterable[Edit], at: str) -> None:
        for label in adopted:
            self.entries.setdefault(label, LedgerEntry(label.partition(":")[2], adopted=True))
        for edit in edits:
            old = self.entries.get(edit.label)
            if edit.op in ("add", "first", "reopen"):
                identity = edit.id or (old.id if old else edit.item)
                self.entries[edit.label] = LedgerEntry(identity, edit.text, bool(old and old.adopted))
                # A line that merely shows up may come from a merge, and reopens nothing.
                if edit.role == "next" and (edit.op == "reopen" or not edit.hand):
                    self.closed.pop(edit.item, None)
                    self.closed_as.pop(edit.item, None)
            elif edit.op in ("drop", "forget"):
                self.entries.pop(edit.label, None)
            elif old and edit.op in ("take", "close") and edit.text:
                self.entries[edit.label] = old._replace(text=edit.text)
            if edit.op in ("close", "drop", "forget"):
                self.baselines.pop(edit.item, None)
            if edit.op in ("close", "drop") and edit.role == "next":
                self._close(edit, edit.text or (old.text if old else ""), at)

    def _close(self, edit: Edit, text: str, at: str) -> None:
        self.closed.setdefault(edit.item, at)
        # Records cut and mask a text, and then it is not the line's spelling.
        if item_key(text) == edit.item:
            self.closed_as[edit.item] = spelling_key(text)
        if edit.id and f"next:{edit.id}" not in self.entries:
            # A merge can bring the step back in its first wording.
            self.closed.setdefault(edit.id, at)
