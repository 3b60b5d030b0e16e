"""One log as commands see it: all of its records, or quickly just those that still matter."""

import zlib
from bisect import bisect
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from shiftkit.base import files
from shiftkit.base.cache import Cache
from shiftkit.base.errors import Place
from shiftkit.base.messages import Language, Message
from shiftkit.base.records import FORMAT_VERSION, Record, in_order, references, tag, to_line
from shiftkit.workspace.logs.log_reader import LOG_LIMIT, Damage, Parsed, combine, parse_log, parse_sound_log
from shiftkit.workspace.logs.log_writer import is_plain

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


class Log:
    """A snapshot of a log file, of the unbooked files that belong to it, and of records about to be written."""

    def __init__(self, root: Path, name: str, unbooked: Sequence[str], cache: Cache, compact: Compact) -> None:
        self.root = root
        self.name = name
        self.unbooked_files = unbooked
        self.added: tuple[Record, ...] = ()
        self._cache = cache
        self._compact = compact
        self._cache_name = f"log-{tag(name)}"
        self._checksum = 0

    def seen_beside(self, other: "Log") -> None:
        """For a reader who has `other` too: the old lines that both start with need not be in the working set."""
        data, theirs = self.data, other.data
        floor = len(data) - _MOST_APART
        if floor <= 0 or not theirs.startswith(memoryview(data)[:floor]):
            return
        rest = memoryview(data)[floor:]
        shared = floor + bisect(range(len(rest)), False, key=lambda at: not theirs.startswith(rest[: at + 1], floor))
        last = data.rfind(b'\n- {"', 0, shared)
        if not (start := data.find(b'\n- {"', max(min(last, shared - _OVERLAP), 0), shared) + 1):
            return
        end = combine([parse_log(data[start:], self.name), *self._unbooked])
        if end.entries and not end.damage:
            records = in_order(entry.record for entry in end.entries)
            vars(self)["_view"] = _View(WorkingSet(records, {}), [], max(record["v"] for record in records))

    def plus(self, records: Sequence[Record]) -> "Log":
        """The log as it will be with these records. What was read already is shared."""
        longer = object.__new__(Log)
        vars(longer).update(vars(self), added=(*self.added, *records))
        return longer

    def _read(self, name: str) -> bytes:
        return files.read_bytes(files.inside(self.root, name), name, LOG_LIMIT) or b""

    @cached_property
    def data(self) -> bytes:
        return self._read(self.name)

    @cached_property
    def _unbooked(self) -> list[Parsed]:
        return [parse_log(self._read(name), name) for name in self.unbooked_files]

    @cached_property
    def parsed(self) -> Parsed:
        """Every stored record with its file and line. This reads the whole log."""
        known = self._known
        is_sound = known and known["size"] == len(self.data) and not known["damage"]
        own = parse_sound_log(self.data, self.name) if is_sound else None
        return combine([own or parse_log(self.data, self.name), *self._unbooked])

    @cached_property
    def _stored(self) -> list[Record]:
        return in_order(entry.record for entry in self.parsed.entries)

    def everything(self) -> list[Record]:
        """Every record, in order. This reads the whole log."""
        return [*self._stored, *self.added]

    def place_of(self, record_id: str) -> Place:
        """Where a record stands, or else the log as a whole. This reads the whole log."""
        places = (Place(entry.file, entry.line) for entry in self.parsed.entries if entry.record["id"] == record_id)
        return next(places, Place(self.name))

    def unbooked(self) -> list[Record]:
        """The records that only a branch's own files hold so far, in order."""
        return in_order(e.record for part in self._unbooked for e in part.entries if not self.holds(e.record["id"]))

    def holds(self, record_id: str) -> bool:
        """Whether the log file itself has this record."""
        if not self.may_mention(record_id):
            return False
        if f'"id": "{record_id}"'.encode() in self.data and not self.damage:
            return True
        return any(entry.file == self.name and entry.record["id"] == record_id for entry in self.parsed.entries)

    def may_mention(self, word: str) -> bool:
        """False only when the log file certainly lacks this word, which must need no escaping."""
        return word.encode() in self.data or not files.encoding_of(self.data).startswith("utf-8")

    @property
    def records(self) -> list[Record]:
        """The working set, in order: all but old captures and relays, or old facts that are tied to nothing."""
        return [*self._view.working.records, *self.added]

    @property
    def settled(self) -> dict[str, Any]:
        return self._view.working.settled

    @property
    def damage(self) -> list[Damage]:
        return self._view.damage

    @property
    def version(self) -> int:
        """The newest format that any record has."""
        return self._view.version

    def of_kind(self, *kinds: str) -> list[Record]:
        return [record for record in self.records if record["kind"] in kinds]

    @cached_property
    def _known(self) -> dict[str, Any]:
        """The cached view, if the file still starts with the bytes that it was made from."""
        cached = self._cache.get(self._cache_name)
        size = cached.get("size", 0)
        is_current = size <= len(self.data) and cached.get("checksum") == zlib.crc32(memoryview(self.data)[:size])
        return cached if is_current else {}

    @cached_property
    def _view(self) -> _View:
        if not self.data and not self.unbooked_files:
            return _View(WorkingSet([], {}), [], FORMAT_VERSION)
        unbooked = [zlib.crc32(self._read(name)) for name in self.unbooked_files]
        cached = self._known
        size, self._checksum = cached.get("size", 0), cached.get("checksum", 0)
        view = None
        if cached and cached["unbooked"] == unbooked:
            damage = [Damage(file, line, Message(said.get), *rest) for file, line, said, *rest in cached["damage"]]
            view = _View(WorkingSet(*cached["working"]), damage, cached["version"])
            if size == len(self.data):
                return view
            view = self._with_tail(view, size) if cached["plain"] else None
        view = view or self._rebuilt()
        self._checksum = zlib.crc32(memoryview(self.data)[size:], self._checksum)
        self._remember(view, len(self.data), self._checksum, unbooked)
        return view

    def _remember(self, view: _View, size: int, checksum: int, unbooked: list[int]) -> None:
        source = {"size": size, "checksum": checksum, "unbooked": unbooked, "plain": is_plain(self.data)}
        # The next reader may have another language.
        damage = [(d.file, d.line, {say: say.render(d.reason) for say in Language}, *d[3:]) for d in view.damage]
        self._cache.put(self._cache_name, source | view._asdict() | {"damage": damage})

    def remember_added(self, fresh: set[str]) -> None:
        """Spare the next reader the records just written. If the file took them otherwise, the checksum says so."""
        if not self.added or self.unbooked_files or not is_plain(self.data):
            return
        tail = "".join(f"- {to_line(record)}\n" for record in self.added).encode()
        # A record that is not `fresh` was copied from elsewhere, and only a reader can tell whether it is a repeat.
        if fresh.issuperset(record["id"] for record in self.added) and (view := self._extended(self._view, self.added)):
            self._remember(view, len(self.data) + len(tail), zlib.crc32(tail, self._checksum), [])

    def _rebuilt(self) -> _View:
        whole = WorkingSet(self._stored, {})
        version = max((record["v"] for record in self._stored), default=FORMAT_VERSION)
        return _View(self._compact(whole) or whole, self.parsed.damage, version)

    def _with_tail(self, view: _View, size: int) -> _View | None:
        """Go on from a cached view, when all that happened since is that new records were appended."""
        tail = self.data[size:]
        lines = tail.splitlines()
        if len(lines) > _MAX_APPENDED or not all(line.startswith(b'- {"') for line in lines) or self.unbooked_files:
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
