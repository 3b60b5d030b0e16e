"""The ruamel.yaml adapter: read what people type, without guessing types and within bounds."""

import json
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from shiftkit.base.messages import msg

MAX_DEPTH = 32
MAX_TEXT = 8 << 20
MAX_VALUES = 100_000
# Aliases may repeat a part, but not multiply the document.
_MAX_GROWTH = 10
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,9})?")
_TOO_DEEP = msg("nested deeper than the limit of {levels} levels", levels=MAX_DEPTH)
_FALSE_SPACE = r"(?m)^[ -]{0,99}(?:\w[\w -]{0,40}:)?[\xa0\u3000]"


class YamlError(ValueError):
    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.reason = reason
        self.line = line


class _BoundedComposer(Composer):
    """Stops at a limit while parsing, before the time and the memory are spent."""

    levels = values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.values += 1
        if self.levels > MAX_DEPTH or self.values > MAX_VALUES:
            many = msg("more than the limit of {limit:,} YAML values", limit=MAX_VALUES)
            raise YamlError(many if self.values > MAX_VALUES else _TOO_DEEP, _line(self.parser.peek_event()))
        self.levels += 1
        node = super().compose_node(parent, index)
        self.levels -= 1
        return node


class _Reader:
    def __init__(self, text: str, *, prose: bool = False) -> None:
        self.text = text
        self.prose = prose
        self.allowance = _MAX_GROWTH * len(text) + 1000

    def compose(self) -> Node | None:
        if len(self.text) > MAX_TEXT:
            raise YamlError(msg("more than the limit of {size} MB of hand-written YAML", size=MAX_TEXT >> 20))
        parser = YAML(typ="base", pure=True)
        parser.Composer = _BoundedComposer
        parser.composer.warn_double_anchors = False
        try:
            node: Node | None = parser.compose(self.text)
        except YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            reason = f"{getattr(error, 'problem', None) or getattr(error, 'reason', '?'):.120}"
            if re.search(_FALSE_SPACE, self.text):
                reason = msg("a no-break or wide space stands where a plain one must")
            raise YamlError(msg("not valid YAML ({reason})", reason=reason), mark.line + 1 if mark else 1) from None
        except YamlError:
            raise
        except (ValueError, OverflowError, AssertionError, LookupError):
            raise YamlError(msg("not valid YAML (a bad escape or directive)")) from None
        return node

    def value(self, node: Node, depth: int = 0) -> Any:
        self.allowance -= 1 + (len(node.value) if isinstance(node, ScalarNode) else 0)
        if self.allowance < 0:
            raise YamlError(
                msg("aliases expand it past the limit of {times} times its size", times=_MAX_GROWTH), _line(node)
            )
        if depth > MAX_DEPTH:
            raise YamlError(_TOO_DEEP, _line(node))
        if isinstance(node, SequenceNode):
            return [self.value(entry, depth + 1) for entry in node.value]
        if isinstance(node, MappingNode):
            return self._mapping(node, depth)
        return self._scalar(node)

    def _mapping(self, node: MappingNode, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, entry in node.value:
            if not isinstance(key, ScalarNode):
                raise YamlError(msg("a key must be plain text"), _line(key))
            if key.value in mapping:
                raise YamlError(msg("the key {key!r:.40} is given twice", key=key.value), _line(key))
            mapping[key.value] = self.value(entry, depth + 1)
        merged = mapping.pop("<<") if isinstance(mapping.get("<<"), dict) else {}
        return {**merged, **mapping}

    def _scalar(self, node: Node) -> Any:
        text: str = node.value
        if getattr(node, "style", None):
            # An emoji escaped the JSON way arrives as two halves.
            return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if self.prose and text:
            reference = re.compile(r" +#\d[^\r\n]*").match(self.text, node.end_mark.index)
            text += reference[0].rstrip() if reference else ""
        if text.lower() in _WORDS:
            return _WORDS[text.lower()]
        # `1.10` and `007` stay text: a number must be spelt the way it would be written back.
        if _NUMBER.fullmatch(text) and str(json.loads(text)) == text:
            return json.loads(text)
        return text


def _line(node: Node) -> int:
    return int(node.start_mark.line) + 1


def load(text: str, *, prose: bool = False) -> Any:
    """One document. With `prose`, the `#12` of `Fixes #12` is text and not a comment."""
    reader = _Reader(text, prose=prose)
    node = reader.compose()
    return None if node is None else reader.value(node)


def load_list(text: str) -> tuple[list[tuple[int, Any]], int]:
    """The entries of a list, bare or under a top-level key, with their lines; and the offset where it ends."""
    reader = _Reader(text)
    node = reader.compose()
    if isinstance(node, MappingNode):
        lists = [entry for _, entry in node.value if isinstance(entry, SequenceNode)]
        node = lists[0] if len(lists) == 1 else None
    if not isinstance(node, SequenceNode):
        raise YamlError(msg("not a list of records"))
    return [(_line(entry), reader.value(entry)) for entry in node.value], int(node.end_mark.index)
