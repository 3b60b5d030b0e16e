"""One log as commands see it: all of its records, or quickly just those that still matter."""

import zlib
from bisect import bisect
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Final, NamedTuple

from shiftkit.base.cache import Cache
from shiftkit.base.errors import Place
from shiftkit.base.files import encoding_of
from shiftkit.base.messages import Language, Message
from shiftkit.base.records import FORMAT_VERSION, Record, family_of, in_order, references, tag, to_line
from shiftkit.workspace.logs.log_reader import Damage, Parsed, combine, is_plain, parse_log, parse_sound_log

# Each appended id is looked for in the whole file; past this many, reading it all again is quicker.
_MAX_APPENDED = 50
# Of a long log that is seen beside another, so many shared bytes are read, and at most so many in all.
_OVERLAP, _MOST_APART = 16_000, 256_000


class WorkingSet(NamedTuple):
    """The records that daily commands need, in order, and what the others add up to."""

    records: list[Record]
    settled: dict[str, Any]


# Shrinks a working set. None means that it cannot go on from this one and needs the whole log.
Compact = Callable[[WorkingSet], WorkingSet | None]


class _View(NamedTuple):
    working: WorkingSet
    damage: list[Damage]
    version: int


class LogFiles:
    """A log file and the unbooked files that belong to it, as `read` gives them. Each is read and parsed once.

    `beside` is a log that the reader has too. The old lines that both start with are left out of the working set.
    """

    def __init__(
        self,
        name: str,
        unbooked: Sequence[str],
        read: Callable[[str], bytes],
        cache: Cache,
        compact: Compact,
        beside: bytes = b"",
    ) -> None:
        self.name: Final = name
        self.unbooked_names: Final = unbooked
        self._read = read
        self._cache = cache
        self._compact = compact
        self._beside = beside
        self._cache_name = f"log-{tag(name)}"
        self._parsed: Parsed | None = None

    @cached_property
    def data(self) -> bytes:
        return self._read(self.name)

    @cached_property
    def unbooked(self) -> list[Parsed]:
        return [parse_log(self._read(name), name) for name in self.unbooked_names]

    def parsed(self) -> Parsed:
        # Making the view may parse the file. A view that was cached tells whether the quick way is safe.
        is_sound = not (self._parsed or self._beside or self.view.damage)
        return self._parsed or self._parse(parse_sound_log(self.data, self.name) if is_sound else None)

    def _parse(self, own: Parsed | None = None) -> Parsed:
        self._parsed = combine([own or parse_log(self.data, self.name), *self.unbooked])
        return self._parsed

    @cached_property
    def ordered(self) -> list[Record]:
        return in_order(entry.record for entry in self.parsed().entries)

    @cached_property
    def view(self) -> _View:
        if not self.data and not self.unbooked_names:
            return _View(WorkingSet([], {}), [], FORMAT_VERSION)
        return self._apart() or _from_json(self._cache.memo(self._cache_name, self._key, self._made_from))

    @cached_property
    def _key(self) -> list[int]:
        return [len(self.data), zlib.crc32(self.data), *(zlib.crc32(self._read(name)) for name in self.unbooked_names)]

    def _apart(self) -> _View | None:
        data, theirs = self.data, self._beside
        floor = len(data) - _MOST_APART
        if floor <= 0 or not theirs.startswith(memoryview(data)[:floor]):
            return None
        rest = memoryview(data)[floor:]
        shared = floor + bisect(range(len(rest)), False, key=lambda at: not theirs.startswith(rest[: at + 1], floor))
        last = data.rfind(b'\n- {"', 0, shared)
        if not (start := data.find(b'\n- {"', max(min(last, shared - _OVERLAP), 0), shared) + 1):
            return None
        end = combine([parse_log(data[start:], self.name), *self.unbooked])
        if end.damage or not (records := in_order(entry.record for entry in end.entries)):
            return None
        return _View(WorkingSet(records, {}), [], max(record["v"] for record in records))

    def _made_from(self, earlier: dict[str, Any] | None) -> dict[str, Any]:
        view = None
        if earlier and earlier["start"] and not self.unbooked_names:
            size, checksum = earlier["start"]
            if size < len(self.data) and checksum == zlib.crc32(memoryview(self.data)[:size]):
                view = self._with_tail(_from_json(earlier), size)
        return _to_json(view or self._rebuilt(), self._key if self._can_grow() else None)

    def _can_grow(self) -> bool:
        return not self.unbooked_names and is_plain(self.data)

    def remember(self, added: Sequence[Record], fresh: set[str]) -> None:
        """Spare the next reader the records just written. If the file took them otherwise, the key says so."""
        # A record that is not `fresh` was copied from elsewhere, and only a reader can tell whether it is a repeat.
        is_new = added and fresh.issuperset(record["id"] for record in added)
        if is_new and self._can_grow() and (view := self._extended(self.view, added)):
            tail = "".join(f"- {to_line(record)}\n" for record in added).encode()
            key = [len(self.data) + len(tail), zlib.crc32(tail, self._key[1])]
            self._cache.remember(self._cache_name, key, _to_json(view, key))

    def _rebuilt(self) -> _View:
        parsed = self._parsed or self._parse()
        whole = WorkingSet(self.ordered, {})
        version = max((record["v"] for record in whole.records), default=FORMAT_VERSION)
        return _View(self._compact(whole) or whole, parsed.damage, version)

    def _with_tail(self, view: _View, size: int) -> _View | None:
        """Go on from a cached view, when all that happened since is that new records were appended."""
        tail = self.data[size:]
        lines = tail.splitlines()
        if len(lines) > _MAX_APPENDED or not all(line.startswith(b'- {"') for line in lines):
            return None
        appended = combine([parse_log(tail, self.name)])
        new = [entry.record for entry in appended.entries]
        if appended.damage or any(self.data.find(record["id"].encode(), 0, size) >= 0 for record in new):
            return None
        return self._extended(view, new)

    def _extended(self, view: _View, new: Sequence[Record]) -> _View | None:
        records = [*view.working.records, *new]
        known = {record["id"] for record in records}
        if any(record["kind"] == "redact" or not known.issuperset(references(record)) for record in new):
            return None
        working = self._compact(WorkingSet(in_order(records), view.working.settled))
        return working and _View(working, view.damage, max(view.version, *(record["v"] for record in new)))


def _to_json(view: _View, start: list[int] | None) -> dict[str, Any]:
    """`start` has the size and checksum of the file, if lines that are appended to it can be folded in."""
    # The next reader may have another language.
    damage = [(d.file, d.line, {say: say.render(d.reason) for say in Language}, *d[3:]) for d in view.damage]
    return view._asdict() | {"damage": damage, "start": start}


def _from_json(kept: dict[str, Any]) -> _View:
    damage = [Damage(file, line, Message(said.get), *rest) for file, line, said, *rest in kept["damage"]]
    return _View(WorkingSet(*kept["working"]), damage, kept["version"])


class Log(NamedTuple):
    """What a log's files hold, and the records that are about to be `added`."""

    files: LogFiles
    added: tuple[Record, ...] = ()

    @property
    def name(self) -> str:
        return self.files.name

    @property
    def unbooked_files(self) -> Sequence[str]:
        return self.files.unbooked_names

    @property
    def data(self) -> bytes:
        return self.files.data

    @property
    def parsed(self) -> Parsed:
        """Every stored record with its file and line. This reads the whole log."""
        return self.files.parsed()

    def everything(self) -> list[Record]:
        """Every record, in order. This reads the whole log."""
        return [*self.files.ordered, *self.added]

    def place_of(self, record_id: str) -> Place:
        """Where a record stands, or else the log as a whole. This reads the whole log."""
        places = (Place(entry.file, entry.line) for entry in self.parsed.entries if entry.record["id"] == record_id)
        return next(places, Place(self.name))

    def unbooked(self) -> list[Record]:
        """The records that only a branch's own files hold so far, in order."""
        records = (entry.record for part in self.files.unbooked for entry in part.entries)
        return in_order(record for record in records if not self.holds(record["id"]))

    def holds(self, record_id: str) -> bool:
        """Whether the log file itself has this record."""
        if not self.may_mention(record_id):
            return False
        if f'"id": "{record_id}"'.encode() in self.data and not self.damage:
            return True
        return any(entry.file == self.name and entry.record["id"] == record_id for entry in self.parsed.entries)

    def has(self, record_id: str) -> bool:
        """Whether the record is anywhere in the log, or about to be."""
        return any(record["id"] == record_id for record in self.recent()) or self.holds(record_id)

    def mentioning(self, text: str) -> list[Record]:
        """Every record in order, or none where it is certain that none holds this text."""
        is_possible = self.unbooked_files or self.may_mention(to_line({"": text})[6:-2])
        return self.everything() if is_possible else list(self.added)

    def may_mention(self, word: str) -> bool:
        """False only when the log file certainly lacks this word, which must need no escaping."""
        return word.encode() in self.data or not encoding_of(self.data).startswith("utf-8")

    @property
    def has_older(self) -> bool:
        """Whether `recent` leaves any record out."""
        return bool(self.settled)

    @property
    def settled(self) -> dict[str, Any]:
        """What those records add up to. Only the fold that compacted them can read it."""
        return self.files.view.working.settled

    @property
    def damage(self) -> list[Damage]:
        return self.files.view.damage

    @property
    def version(self) -> int:
        """The newest format that any record has."""
        return self.files.view.version

    def recent(self) -> list[Record]:
        """In order: all but old captures, relays and tidies, or old facts that are tied to nothing."""
        return [*self.files.view.working.records, *self.added]

    def of_kind(self, *kinds: str) -> list[Record]:
        """In order. Of facts and of the records of shifts, only the `recent` ones."""
        return [record for record in self.recent() if record["kind"] in kinds]

    def of_family(self, family: str) -> list[Record]:
        """All records of one idea, such as `handoff`, in order."""
        return [record for record in self.recent() if family_of(record) == family]

    def families(self) -> set[str]:
        return {kind.partition(".")[0] for kind in {record["kind"] for record in self.recent()}}
