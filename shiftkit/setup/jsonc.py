"""Add and remove one entry in JSON with comments, leaving every other character where it is.

`remove` undoes `add` exactly, and needs no record for it: an entry put into a container that was there, but empty,
touches the opening bracket, while the containers that `add` makes have space after theirs. Only those are pruned.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from shiftkit.base.files import newline_of
from shiftkit.base.messages import msg

_COMMENTS = re.compile(r"(?:[ \t\r\n]*(?://[^\r\n]*|/\*.*?\*/))*", re.DOTALL)
_SPACE = re.compile(r"[ \t\r\n]*")
_STRING_COMMENT_OR_COMMA = re.compile(r'"(?:[^"\\]|\\.)*+"|//[^\r\n]*|/\*.*?\*/|,', re.DOTALL)
_LIST_OF_WORDS = re.compile(r'\[\n(?:\s*"\w+",?\n)+\s*\]')
_SCALAR = json.JSONDecoder()


class JsonNode(NamedTuple):
    """A value and its span. `tail` is where the last thing inside a container ends, be it a comment."""

    value: Any
    start: int
    end: int
    entries: tuple["JsonMember", ...] = ()
    tail: int = 0


class JsonMember(NamedTuple):
    """A member or an element. The blank space before it begins at `lead`; `comma` is the one after it."""

    key: str | int
    node: JsonNode
    lead: int
    start: int
    comma: int | None


Keys = Sequence[str | int]


def parse(text: str) -> JsonNode:
    """The document's object. Raises `json.JSONDecodeError`."""
    try:
        root = _value(text, _skip(text, 0)[1])
    except RecursionError:
        _fail(msg("Nested too deeply"), text, 0)
    if not isinstance(root.value, dict):
        _fail(msg("Expecting an object"), text, root.start)
    if _skip(text, root.end)[1] < len(text):
        _fail(msg("Extra data"), text, root.end)
    return root


def require(text: str, *, comments: bool, trailing_commas: bool) -> None:
    """Raises `json.JSONDecodeError` at the first of these that is there and not allowed."""
    parse(text)
    for token in _STRING_COMMENT_OR_COMMA.finditer(text):
        if token[0][0] == "/" and not comments:
            _fail(msg("The shell rejects the comment"), text, token.start())
        if token[0] == "," and not trailing_commas and text[_skip(text, token.end())[1]] in "]}":
            _fail(msg("The shell rejects the trailing comma"), text, token.start())


def _fail(message: str, text: str, position: int) -> NoReturn:
    raise json.JSONDecodeError(message, text, position)


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _skip(text: str, position: int) -> tuple[int, int]:
    """Where the comments at `position` end, and where the next token starts."""
    lead = _past(_COMMENTS, text, position)
    return lead, _past(_SPACE, text, lead)


def _value(text: str, start: int) -> JsonNode:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        value, end = _SCALAR.raw_decode(text, start)
        return JsonNode(value, start, end)
    entries: list[JsonMember] = []
    lead, position = _skip(text, start + 1)
    while not text.startswith(closer, position):
        if entries and entries[-1].comma is None:
            _fail(msg("Expecting ',' or '{closer}'", closer=closer), text, position)
        key, value_start = _key(text, position) if closer == "}" else (len(entries), position)
        node = _value(text, value_start)
        after = _skip(text, node.end)[1]
        comma = after if text.startswith(",", after) else None
        entries.append(JsonMember(key, node, lead, position, comma))
        lead, position = _skip(text, node.end if comma is None else comma + 1)
    values = {entry.key: entry.node.value for entry in entries}
    return JsonNode(values if closer == "}" else list(values.values()), start, position + 1, tuple(entries), lead)


def _key(text: str, start: int) -> tuple[str, int]:
    if not text.startswith('"', start):
        _fail(msg("Expecting a name in double quotes"), text, start)
    key, end = _SCALAR.raw_decode(text, start)
    colon = _skip(text, end)[1]
    if not text.startswith(":", colon):
        _fail(msg("Expecting ':'"), text, colon)
    return key, _skip(text, colon + 1)[1]


def _entry(node: JsonNode, key: str | int) -> JsonMember | None:
    return next((entry for entry in reversed(node.entries) if entry.key == key), None)


def find(root: JsonNode, keys: Keys) -> JsonNode | None:
    for key in keys:
        entry = _entry(root, key)
        if entry is None:
            return None
        root = entry.node
    return root


def add(text: str | None, keys: Sequence[str], value: object, *, listed: bool = False) -> str:
    """Set `value` at `keys`, which must be free, or with `listed` append it to the list there."""
    if text is None or _SPACE.fullmatch(text):
        document = _indented(_nested(keys, value, listed), 2)
        # The final line end tells a file that we made from one that was there, blank.
        return document + "\n" if text is None else text + document
    node = parse(text)
    for depth, key in enumerate(keys):
        if not isinstance(node.value, dict):
            _fail(msg("Expecting an object for `{key}`", key=keys[depth - 1]), text, node.start)
        entry = _entry(node, key)
        if entry is None:
            return _append(text, node, json.dumps(key) + ": ", _nested(keys[depth + 1 :], value, listed))
        node = entry.node
    if not listed or not isinstance(node.value, list):
        _fail(msg("Expecting a list for `{key}`", key=keys[-1]), text, node.start)
    return _append(text, node, "", value)


def replace(text: str, node: JsonNode, value: object) -> str:
    return text[: node.start] + _render(text, value, _indent_at(text, node.start)) + text[node.end :]


def _nested(keys: Sequence[str], value: object, listed: bool) -> object:
    value = [value] if listed else value
    for key in reversed(keys):
        value = {key: value}
    return value


def _append(text: str, container: JsonNode, label: str, value: object) -> str:
    if not container.entries:
        inside = container.start + 1
        return text[:inside] + label + _render(text, value, _indent_at(text, inside)) + text[inside:]
    last = container.entries[-1]
    indent = _indent_at(text, last.start)
    between = text[last.node.end : container.tail]
    own_line = "\n" in text[last.lead : last.start] or "//" in between
    entry = (newline_of(text) + indent if own_line else " ") + label + _render(text, value, indent)
    added = f",{between}{entry}" if last.comma is None else f"{between}{entry},"
    return text[: last.node.end] + added + text[container.tail :]


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _render(text: str, value: object, indent: str) -> str:
    """`value` in the file's own style: its indentation and line ends, or on one line if that is all it has."""
    if "\n" not in text.strip() and '"' in text:
        return json.dumps(value, indent=0).replace("\n", " ")
    step = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return _indented(value, step[1] if step else 2).replace("\n", newline_of(text) + indent)


def _indented(value: object, step: str | int) -> str:
    """A list of words stays on one line, as Prettier has it."""
    return _LIST_OF_WORDS.sub(lambda found: json.dumps(json.loads(found[0])), json.dumps(value, indent=step))


def remove(text: str, keys: Keys) -> str | None:
    """Take out the entry at `keys`, with the containers that were made for it. None when that includes the file."""
    container = find(parse(text), keys[:-1])
    entry = container and _entry(container, keys[-1])
    if container is None or entry is None:
        return text
    around = text[container.start + 1 : entry.start] + text[entry.node.end : container.end - 1]
    if entry.start == container.start + 1 or around.strip(" \t\r\n,"):
        return _cut(text, container, entry)
    if len(keys) > 1:
        return remove(text, keys[:-1])
    before, after = text[: container.start], text[container.end :]
    if (before + after).strip():
        return _cut(text, container, entry)
    return None if after else before


def _cut(text: str, container: JsonNode, entry: JsonMember) -> str:
    comments = "" if entry.comma is None else text[entry.node.end : entry.comma]
    end = entry.node.end if entry.comma is None else entry.comma + 1
    if entry is not container.entries[-1]:
        return text[: entry.start] + comments + text[_past(_SPACE, text, end) :]
    previous = container.entries[-2] if len(container.entries) > 1 else None
    gap = (previous.comma if previous and previous.comma else container.start) + 1
    in_comment = _skip(text[: entry.lead] + "}", gap)[1] > entry.lead
    # After a line comment, the line end stays unless another one follows.
    head = text[: entry.start if in_comment and not text.startswith(("\r", "\n"), end) else entry.lead]
    if previous and entry.comma is None:
        head = head[: gap - 1] + head[gap:]
    return head + comments + text[end:]
