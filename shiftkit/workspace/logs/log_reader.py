"""Read a log: the records that can be used, and the damage around them."""

import codecs
import json
import math
import re
from collections.abc import Iterable, Iterator
from sys import intern
from typing import Any, NamedTuple

from shiftkit.base import files
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.messages import msg
from shiftkit.base.records import FORMAT_VERSION, Record, blanked, content_id, digest, texts_of
from shiftkit.workspace.logs.log_layout import Chunk, Layout, find_layout

LOG_LIMIT = 256 * files.MEGABYTE
VALUES_LIMIT = 3_000_000
RECORD_LIMIT = files.MEGABYTE
TYPED_LINES_LIMIT = 500_000
DAMAGE_LIMIT = 1000

_PLAIN_START = re.compile(rb'(?:\xef\xbb\xbf)?(?:#[^\r\n]*\r?\n|\r?\n)*+(?:- \{"|\Z)')

_PIECE = 2 * files.MEGABYTE
_MAX_DEPTH = 32
_SHORTEST_RECORD = 80
_YAML_BATCH = 50
_COMMON_KEYS = ("v", "id", "at", "by", "kind")
_COMMON_TYPES = (int, str, str, str, str)
_TEXT_KEYS = ("text", "fact", "statement", "claim", "content", "summary", "note", "description", "事实", "内容")
_CONFLICT_MARKERS = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")
# Ids go into the commands that we print as they are.
_SHELL_SYNTAX = frozenset((*"$`;|&<>(){}\\'\"", *map(chr, range(32))))
_CAME_BACK = msg("a redacted record came back; run `shiftkit fact redact` on it again")


class LogEntry(NamedTuple):
    file: str
    line: int
    record: Record


class Damage(NamedTuple):
    """A part of a log that is amiss. `digest` names its text, and `torn` marks a write that was cut short."""

    file: str
    line: int
    reason: str
    digest: str
    torn: bool = False
    skipped: bool = True

    @property
    def place(self) -> Place:
        return Place(self.file, self.line)

    @property
    def message(self) -> str:
        return msg("damaged record, skipped: {reason}", reason=self.reason) if self.skipped else self.reason


class Parsed(NamedTuple):
    entries: list[LogEntry]
    damage: list[Damage]


class _Unusable(NamedTuple):
    reason: str


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Every record would otherwise hold its own copy of each key.
    mapping = {intern(key): value for key, value in pairs}
    if len(mapping) < len(pairs):
        raise ValueError("a key is given twice")
    return mapping


def _finite(number: str) -> float | str:
    return float(number) if math.isfinite(float(number)) else number


_decode_json = json.JSONDecoder(object_pairs_hook=_unique_keys, parse_float=_finite, parse_constant=str).decode


def decode_log(data: bytes) -> files.TextFile:
    """Decode without failing: bytes that make no sense spoil only their own record."""
    encoding = files.encoding_of(data)
    return files.TextFile(data.decode(encoding, files.error_handler(encoding)), encoding, data[:2])


def parse_log(data: bytes, name: str) -> Parsed:
    """Raises `BadInput` past the limits, where the file can hardly be a log at all."""
    if _has_too_many_lines(data):
        message = msg(
            "more than the limit of {limit:,} lines are not one-line records; restore the file from git",
            limit=TYPED_LINES_LIMIT,
        )
        raise BadInput(message, code="too_large", place=Place(name))
    parsed = Parsed([], [])
    for line, chunk, value, is_last in _values(data):
        record = value if isinstance(value, _Unusable) else _as_record(value)
        if not isinstance(record, _Unusable):
            parsed.entries.append(LogEntry(name, line, record))
            continue
        # Our own appends end in a newline, so only an unfinished one can lack it.
        torn = is_last and _may_be_ours(chunk.lines[0])
        reason = msg("a write was cut short here; the next write comments it out") if torn else record.reason
        source = "\n".join(each.rstrip() for each in chunk.lines).strip()
        parsed.damage.append(Damage(name, line, reason, digest(source), torn))
        if len(parsed.damage) > DAMAGE_LIMIT:
            first = parsed.damage[0]
            message = msg(
                "{damage}\nthere are more than the limit of {limit:,} such lines;"
                " mend the file, or restore it from git",
                damage=first.message,
                limit=DAMAGE_LIMIT,
            )
            raise BadInput(message, code="damaged", place=first.place)
    parsed.damage.sort(key=lambda damage: damage.line)
    return parsed


def parse_sound_log(data: bytes, name: str) -> Parsed | None:
    """The same in one step, for bytes in which `parse_log` has found no damage. None unless all lines are our own."""
    head, _, body = data.partition(b'\n- {"')
    if len(data) > 4 * _PIECE or not re.fullmatch(rb"(?:#[^\r\n]*\r?\n)*", head + b"\n") or b"\\u" in body:
        return None
    try:
        listed = '[{"' + body.decode().replace('\n- {"', ',{"') + "]"
        values = json.loads(listed, parse_float=_finite, parse_constant=str)
    except ValueError:
        return None
    if len(values) != body.count(b"\n") or len(values) != body.count(b'\n- {"') + 1:
        return None
    if any(tuple(map(type, map(value.get, _COMMON_KEYS))) != _COMMON_TYPES for value in values):
        return None
    return Parsed([LogEntry(name, line, value) for line, value in enumerate(values, head.count(b"\n") + 2)], [])


def has_too_many_values(data: bytes) -> bool:
    """Judged by JSON's punctuation, since a short value takes twenty times its size once it is parsed."""
    return len(data) > VALUES_LIMIT and sum(map(data.count, (b",", b"[", b"{"))) > VALUES_LIMIT


def _has_too_many_lines(data: bytes) -> bool:
    """Counted before the text is cut up, which takes far more memory than the text itself."""
    lines = data.count(b"\n") or data.count(b"\r")
    own = min(data.count(b'{"v": '), len(data) // _SHORTEST_RECORD) if lines > TYPED_LINES_LIMIT else 0
    return lines - own > TYPED_LINES_LIMIT


def _values(data: bytes) -> Iterator[tuple[int, Chunk, Any, bool]]:
    """Each entry's line, text and value, and whether it is on the last line.

    A large log that starts as shiftkit writes one is read in pieces: one emoji makes a text four times as big.
    """
    start, lines_before, is_ours = 0, 0, _PLAIN_START.match(data)
    while start < len(data):
        end = (is_ours and data.find(b'\n- {"v": ', start + _PIECE) + 1) or len(data)
        text = decode_log(data[start:end]).text
        layout = find_layout(text)
        for chunk, value in _flow_values(text) if layout.flow else _block_values(layout):
            yield lines_before + chunk.line, chunk, value, chunk.line == len(layout.lines) and not layout.flow
        start, lines_before = end, lines_before + len(layout.lines) - 1


def _may_be_ours(line: str) -> bool:
    """UTF-8 up to its last character. A line in another encoding is a person's, and stays."""
    try:
        codecs.getincrementaldecoder("utf-8")().decode(line.rstrip("\0").encode("utf-8", "surrogateescape"))
    except UnicodeError:
        return False
    return True


def _flow_values(text: str) -> list[tuple[Chunk, Any]]:
    from shiftkit.base import yaml

    try:
        return [(Chunk(line, [str(value)]), value) for line, value in yaml.load_list(text)[0]]
    except yaml.YamlError as error:
        return [(Chunk(error.line, [text]), _Unusable(error.reason))]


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
    if len(source) > RECORD_LIMIT and len(source.strip()) > len("- ") + RECORD_LIMIT:
        return _Unusable(msg("larger than the limit of 1 MB"))
    if not source.isascii():
        try:
            source.encode()
        except UnicodeEncodeError:
            return _Unusable(files.NOT_UNICODE)
    if chunk.stray:
        return _Unusable(_why_stray(first))
    body = first.lstrip()[2:]
    if not body.startswith('{"') or (rest and any(line.strip()[:1] not in ("", "#") for line in rest)):
        return None
    try:
        value = _decode_json(body)
        if "\\u" in body:
            # Half of a surrogate pair could never be written again. The YAML reader replaces it.
            json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return None
    if body.count("[") + body.count("{") > _MAX_DEPTH and _is_deeper(value, _MAX_DEPTH):
        return _Unusable(msg("nested deeper than the limit of {levels} levels", levels=_MAX_DEPTH))
    return value


def _why_stray(line: str) -> str:
    if line.startswith(_CONFLICT_MARKERS):
        return msg("a conflict marker; run `shiftkit resolve`")
    if line.startswith("```"):
        return msg("a Markdown fence; delete this line")
    return (
        msg("indented with a tab; use spaces") if line.lstrip(" ")[:1] == "\t" else msg("an entry must start with `- `")
    )


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    return not levels or any(_is_deeper(e, levels - 1) for e in (value.values() if isinstance(value, dict) else value))


def _own_text(chunk: Chunk) -> str:
    """Without the blank lines and comments after it, which an append may change."""
    last = max(n for n, line in enumerate(chunk.lines, 1) if line.strip("\r") and not line.startswith("#"))
    return "".join(f"{line}\n" for line in chunk.lines[:last])


def _yaml_values(chunks: list[Chunk]) -> Iterator[Any]:
    from shiftkit.base import yaml

    def load(group: list[Chunk]) -> list[Any]:
        entries, _ = yaml.load_list("".join(map(_own_text, group)))
        if len(entries) != len(group):
            raise yaml.YamlError(msg("not one entry"))
        return [value for _, value in entries]

    def in_groups(group: list[Chunk], size: int) -> Iterator[Any]:
        for start in range(0, len(group), size):
            part = group[start : start + size]
            try:
                yield from load(part)
            except yaml.YamlError as error:
                smaller = _YAML_BATCH if len(part) > _YAML_BATCH else 1
                yield from in_groups(part, smaller) if len(part) > 1 else [_Unusable(error.reason)]

    # An alias must be read together with its anchor. Small groups keep the memory small.
    has_anchor = any("&" in line for chunk in chunks for line in chunk.lines)
    return in_groups(chunks, len(chunks) if has_anchor else _YAML_BATCH)


def _as_record(value: Any) -> Record | _Unusable:
    """Fill in what a hand-typed record leaves out, and check the keys that every record has."""
    if isinstance(value, str | int | float) and str(value).strip():
        value = {"text": str(value)}
    if not isinstance(value, dict) or not value:
        return _Unusable(msg("neither a record nor a text"))
    if isinstance(value.get("id"), str | bytes) and not _SHELL_SYNTAX.isdisjoint(str(value["id"])):
        return _Unusable(msg("the `id` holds a character that a shell would act on; use letters, digits and dashes"))
    if tuple(map(type, map(value.get, _COMMON_KEYS))) == _COMMON_TYPES:
        return value
    given = {key: entry for key, entry in value.items() if entry is not None}
    record: Record = {"v": FORMAT_VERSION, "id": content_id("f", value), "at": "", "by": "", "kind": "fact"} | given
    for key in _COMMON_KEYS:
        if isinstance(record[key], list | dict):
            return _Unusable(msg("`{key}` must be a single value", key=key))
        record[key] = str(record[key])
    if not (record["v"].isdecimal() and len(record["v"]) < 9):
        return _Unusable(msg("`v` must be a whole number"))
    record["v"] = int(record["v"])
    record["at"] = _typed_time(record["at"] or given.get("date"))
    if record["kind"] == "fact":
        record["text"] = _typed_text(given)
    return record


def _typed_time(value: object) -> str:
    from shiftkit.base import times

    moment = times.parse_stamp(value)
    return times.stamp(moment) if moment else ""


def _typed_text(given: dict[str, Any]) -> str:
    for key in _TEXT_KEYS:
        if isinstance(given.get(key), str | int | float):
            return str(given[key])
    # `- Gateway: caps a page at 500 rows` is a sentence to its writer and a mapping to YAML.
    return "; ".join(f"{key}: {entry}" for key, entry in given.items() if key not in _COMMON_KEYS)


def combine(parts: Iterable[Parsed]) -> Parsed:
    """One entry per id. A record that arrives twice counts once; two that disagree are both skipped."""
    kept: dict[str, LogEntry] = {}
    disputed: dict[str, list[LogEntry]] = {}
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
            reason = _CAME_BACK
        else:
            del kept[record_id]
            reason = msg("the id {id} is also used with other content; delete one", id=record_id)
        damage += [
            Damage(e.file, e.line, reason, digest(e.record), skipped=not blanks) for e in rivals if e not in blanks
        ]
    redactions = [entry.record for entry in kept.values() if entry.record["kind"] == "redact"]
    for record_id in (name for redaction in redactions for name in texts_of(redaction, "of")):
        if (copy := kept.get(record_id)) and not copy.record.get("redacted"):
            kept[record_id] = copy._replace(record=blanked(copy.record))
            damage.append(Damage(copy.file, copy.line, _CAME_BACK, digest(copy.record), skipped=False))
    return Parsed(list(kept.values()), damage)


def is_plain(data: bytes) -> bool:
    """Whether a log starts and ends the way shiftkit writes one, so that a line can simply be added."""
    last_line = data[data.rfind(b"\n", 0, -1) + 1 :]
    if not data.endswith(b"\n") or b"\0" in data[:2] or not _PLAIN_START.match(data):
        return False
    if last_line.startswith(b"#"):
        return b"\n..." not in data
    return last_line.startswith(b'- {"') and last_line.endswith((b"}\n", b"}\r\n"))
