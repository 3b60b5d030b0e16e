"""Read a log: the records that can be used, and the damage around them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from shiftkit.errors import Problem
from shiftkit.store import files
from shiftkit.store.log_layout import Chunk, Layout, find_layout
from shiftkit.store.records import FORMAT_VERSION, Record, blanked, content_id, digest, texts_of

LOG_LIMIT = 256 * files.MEGABYTE
RECORD_LIMIT = files.MEGABYTE

_TEXT_KEYS = ("text", "fact", "statement", "claim", "content", "summary", "note", "description", "事实", "内容")
_CONFLICT_MARKERS = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")
_CAME_BACK = "a redacted record came back; run `shiftkit fact redact` on it again"


class Entry(NamedTuple):
    file: str
    line: int
    record: Record


class Damage(NamedTuple):
    """A part of a log that was skipped. `digest` names its text, and `torn` marks a write that was cut short."""

    file: str
    line: int
    message: str
    digest: str
    torn: bool = False

    @property
    def problem(self) -> Problem:
        return Problem(self.file, self.line, self.message)


class Parsed(NamedTuple):
    entries: list[Entry]
    damage: list[Damage]


class _Unusable(NamedTuple):
    reason: str


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError("a key is given twice")
    return mapping


_decode_json = json.JSONDecoder(object_pairs_hook=_unique_keys, parse_constant=str).decode


def decode_log(data: bytes) -> files.TextFile:
    """Decode without failing: bytes that make no sense spoil only their own record."""
    encoding, mark = files.encoding_of(data)
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    return files.TextFile(data[len(mark) :].decode(encoding, errors), encoding, mark)


def parse_log(data: bytes, name: str) -> Parsed:
    text = decode_log(data).text
    layout = find_layout(text)
    parsed = Parsed([], [])
    for chunk, value in _flow_values(text) if layout.flow else _block_values(layout):
        record = value if isinstance(value, _Unusable) else _as_record(value)
        if not isinstance(record, _Unusable):
            parsed.entries.append(Entry(name, chunk.line, record))
            continue
        # Our own appends end in a newline, so only an unfinished one can lack it.
        torn = chunk.line == len(layout.lines) and not layout.flow
        reason = "a write was cut short here; the next write comments it out" if torn else record.reason
        source = "\n".join(line.rstrip() for line in chunk.lines).strip()
        parsed.damage.append(Damage(name, chunk.line, f"damaged record, skipped: {reason}", digest(source), torn))
    parsed.damage.sort(key=lambda damage: damage.line)
    return parsed


def _flow_values(text: str) -> list[tuple[Chunk, Any]]:
    from shiftkit.store import yaml

    try:
        return [(Chunk(line, [str(value)]), value) for line, value in yaml.load_list(text)[0]]
    except yaml.YamlError as error:
        return [(Chunk(error.line, [text]), _Unusable(str(error)))]


def _block_values(layout: Layout) -> Iterator[tuple[Chunk, Any]]:
    typed = []
    for chunk in layout.chunks:
        value = _obvious_value(chunk)
        if value is None:
            typed.append(chunk)
        else:
            yield chunk, value
    if typed:
        yield from zip(typed, _yaml_values(typed), strict=True)


def _obvious_value(chunk: Chunk) -> Any:
    """A JSON line's value, or what is plainly wrong with the chunk. None when it takes a YAML parser."""
    first, *rest = chunk.lines
    source = "\n".join(chunk.lines) if rest else first
    if len(source) > RECORD_LIMIT:
        return _Unusable("larger than the limit of 1 MB")
    if not source.isascii():
        try:
            source.encode()
        except UnicodeEncodeError:
            return _Unusable(files.describe_encoding(source.encode("utf-8", "surrogateescape")))
    if chunk.stray:
        conflict = first.startswith(_CONFLICT_MARKERS)
        return _Unusable("a conflict marker; run `shiftkit resolve`" if conflict else "an entry must start with `- `")
    body = first.lstrip()[2:]
    if not body.startswith('{"') or any(line.strip()[:1] not in ("", "#") for line in rest):
        return None
    try:
        return _decode_json(body)
    except (ValueError, RecursionError):
        return None


def _yaml_values(chunks: list[Chunk]) -> list[Any]:
    from shiftkit.store import yaml

    def load(group: list[Chunk]) -> list[Any]:
        entries, _ = yaml.load_list("".join(f"{line}\n" for chunk in group for line in chunk.lines))
        if len(entries) != len(group):
            raise yaml.YamlError("not one entry")
        return [value for _, value in entries]

    def load_alone(chunk: Chunk) -> Any:
        try:
            return load([chunk])[0]
        except yaml.YamlError as error:
            return _Unusable(str(error))

    try:
        # Together, so that an alias finds its anchor.
        return load(chunks)
    except yaml.YamlError:
        return [load_alone(chunk) for chunk in chunks]


def _as_record(value: Any) -> Record | _Unusable:
    """Fill in what a hand-typed record leaves out, and check the keys that every record has."""
    if isinstance(value, str | int | float) and str(value).strip():
        value = {"text": str(value)}
    if not isinstance(value, dict) or not value:
        return _Unusable("neither a record nor a text")
    if type(value.get("v")) is int and all(type(value.get(key)) is str for key in ("id", "at", "by", "kind")):
        return value
    given = {key: entry for key, entry in value.items() if entry is not None}
    record: Record = {"v": FORMAT_VERSION, "id": content_id("f", value), "at": "", "by": "", "kind": "fact"} | given
    for key in ("v", "id", "at", "by", "kind"):
        if isinstance(record[key], list | dict):
            return _Unusable(f"`{key}` must be a single value")
        record[key] = str(record[key])
    if not (record["v"].isdecimal() and len(record["v"]) < 9):
        return _Unusable("`v` must be a whole number")
    record["v"] = int(record["v"])
    record["at"] = _typed_time(record["at"] or given.get("date"))
    if record["kind"] == "fact":
        record["text"] = _typed_text(given)
    return record


def _typed_time(value: object) -> str:
    from shiftkit import times

    moment = times.parse_stamp(value)
    return times.stamp(moment) if moment else ""


def _typed_text(given: dict[str, Any]) -> str:
    for key in _TEXT_KEYS:
        if isinstance(given.get(key), str | int | float):
            return str(given[key])
    # `- Gateway: caps a page at 500 rows` is a sentence to its writer and a mapping to YAML.
    return "; ".join(f"{key}: {entry}" for key, entry in given.items() if key not in ("v", "id", "at", "by", "kind"))


def combine(parts: Iterable[Parsed]) -> Parsed:
    """One entry per id. A record that arrives twice counts once; two that disagree are both skipped."""
    kept: dict[str, Entry] = {}
    disputed: dict[str, list[Entry]] = {}
    damage: list[Damage] = []
    for part in parts:
        damage += part.damage
        for entry in part.entries:
            first = kept.setdefault(entry.record["id"], entry)
            if first is not entry and first.record != entry.record:
                disputed.setdefault(entry.record["id"], [first]).append(entry)
    for record_id, rivals in disputed.items():
        blanks = [entry for entry in rivals if entry.record.get("redacted")]
        if blanks:
            kept[record_id] = min(blanks, key=lambda entry: digest(entry.record))
            message = _CAME_BACK
        else:
            del kept[record_id]
            message = f"damaged record, skipped: the id {record_id} is also used with other content; delete one"
        damage += [Damage(e.file, e.line, message, digest(e.record)) for e in rivals if e not in blanks]
    redactions = [entry.record for entry in kept.values() if entry.record["kind"] == "redact"]
    for record_id in (name for redaction in redactions for name in texts_of(redaction, "of")):
        if (copy := kept.get(record_id)) and not copy.record.get("redacted"):
            kept[record_id] = copy._replace(record=blanked(copy.record))
            damage.append(Damage(copy.file, copy.line, _CAME_BACK, digest(copy.record)))
    return Parsed(list(kept.values()), damage)
