"""One record: its id, its line in a log, and its place among the others."""

import heapq
import json
import os
import re
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.text import clip, some_of

Record = dict[str, Any]
_RECORD = msg("record")

FORMAT_VERSION = 1
REDACTED = "[redacted]"

_ALPHABET = "0123456789abcdefghijklmnopqrstuvwxyz"
_ID_LENGTH = 10
_FRAME = ("v", "id", "at", "by", "kind", "shift", "tree", "after", "of", "corrects")
# Legal in JSON, but YAML parsers reject these or read them as line breaks.
_UNSAFE_IN_YAML = "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"


def _spell(prefix: str, entropy: bytes) -> str:
    number = int.from_bytes(entropy, "big")
    return f"{prefix}-" + "".join(_ALPHABET[number // 36**place % 36] for place in range(_ID_LENGTH))


def new_id(prefix: str) -> str:
    return _spell(prefix, os.urandom(16))


def content_id(prefix: str, value: object) -> str:
    """The id of a record that was typed without one: the same in every clone."""
    return _spell(prefix, bytes.fromhex(digest(value, 32)))


def digest(value: object, length: int = 12) -> str:
    """A short SHA-256 of any JSON value, whatever the order of its keys."""
    import hashlib

    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:length]


def tag(text: str) -> str:
    """Eight characters that stand for a text which should not be stored, such as a local path."""
    return f"{zlib.crc32(text.encode('utf-8', 'replace')):08x}"


def to_line(record: Record, *, ascii_only: bool = False) -> str:
    """A record as one line of JSON that every YAML parser reads the same way."""
    line = json.dumps(record, ensure_ascii=ascii_only, allow_nan=False)
    try:
        line.encode()
    except UnicodeEncodeError:
        message = msg("the text is not valid Unicode; pass it in a UTF-8 file with --input")
        raise BadInput(message, code="encoding") from None
    return line if line.isprintable() else re.sub(_UNSAFE_IN_YAML, lambda found: f"\\u{ord(found[0]):04x}", line)


def blanked(record: Record) -> Record:
    """A record with nothing left but its place among the others."""
    return {key: record[key] for key in _FRAME if key in record} | {"text": REDACTED, "redacted": True}


# People edit logs by hand, so a field beyond the common ones may hold anything.


def text_of(record: Record, key: str) -> str:
    value = record.get(key)
    return value if isinstance(value, str) else ""


def texts_of(record: Record, key: str) -> tuple[str, ...]:
    value = record.get(key)
    if isinstance(value, list):
        return tuple(entry for entry in value if isinstance(entry, str))
    return (value,) if isinstance(value, str) else ()


def map_of(record: Record, key: str) -> dict[str, Any]:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def maps_of(record: Record, key: str) -> list[dict[str, Any]]:
    value = record.get(key)
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def is_framed(record: Record) -> bool:
    """Whether it says what every record must."""
    return all(isinstance(record.get(key), str) for key in ("id", "at", "by", "kind"))


def family_of(record: Record) -> str:
    """The idea that it belongs to: `spend` for a `spend.reserve`."""
    return str(record["kind"]).partition(".")[0]


def references(record: Record) -> tuple[str, ...]:
    """The records that this one follows or speaks of."""
    if "after" not in record and "of" not in record and "corrects" not in record:
        return ()
    return tuple(dict.fromkeys(texts_of(record, "after") + texts_of(record, "of") + texts_of(record, "corrects")))


def in_order(records: Iterable[Record]) -> list[Record]:
    """Each record after those it follows, then by time and id: one answer for any order of lines."""
    ranked = sorted({record["id"]: record for record in records}.values(), key=lambda r: (r["at"], r["id"]))
    rank = {record["id"]: position for position, record in enumerate(ranked)}
    waiting = [0] * len(ranked)
    followers: dict[int, list[int]] = {}
    for position, record in enumerate(ranked):
        for earlier in references(record):
            if earlier in rank:
                waiting[position] += 1
                followers.setdefault(rank[earlier], []).append(position)
    ready = [position for position, count in enumerate(waiting) if not count]
    ordered = []
    while ready:
        position = heapq.heappop(ready)
        ordered.append(ranked[position])
        for follower in followers.get(position, ()):
            waiting[follower] -= 1
            if not waiting[follower]:
                heapq.heappush(ready, follower)
    # Only a hand edit can make a cycle. Its records are kept, at the end.
    return ordered + [record for record, count in zip(ranked, waiting, strict=True) if count]


def heads(records: Sequence[Record]) -> list[Record]:
    """The records that none of the others follows."""
    followed = {earlier for record in records for earlier in references(record)}
    return [record for record in records if record["id"] not in followed]


def find(records: Iterable[Record], prefix: str, what: str = _RECORD, hint: str = "shiftkit search") -> Record:
    """The record with this id, or with the only id that starts so. The letter and dash may be left off."""
    wanted = prefix.strip().strip("()")
    by_id = {record["id"]: record for record in records}
    if wanted in by_id:
        return by_id[wanted]
    wanted = wanted.lower()
    matches = sorted(name for name in by_id if wanted and (name.startswith(wanted) or name.startswith(wanted, 2)))
    if not matches:
        said = {"what": what, "id": clip(prefix, 40), "command": hint}
        raise BadInput(msg("no {what} has the id {id!r}; look it up with `{command}`", **said), code="unknown_id")
    if len(matches) > 1:
        message = msg("{id!r} fits several ids ({ids}); give more of it", id=prefix, ids=some_of(matches, 5))
        raise BadInput(message, code="ambiguous")
    return by_id[matches[0]]
