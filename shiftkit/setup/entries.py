"""Our entries in a shell's JSON or TOML settings. One that differs from what setup writes is the user's edit."""

import json
import re
import tomllib
from collections.abc import Mapping
from typing import Any, NamedTuple

from shiftkit.base.files import newline_of
from shiftkit.base.messages import msg
from shiftkit.setup import jsonc
from shiftkit.setup.description import Dialect, Header, Presence
from shiftkit.workspace import migrate

_OUR_HOOK = re.compile(r"shiftkit(?:\.exe)?[\\\"']* hook\b")


class JsonEntry(NamedTuple):
    """`value` at `keys`, or with `listed` a hook in the list there, which `grouped` wraps in {"hooks": [...]}.

    A file that setup starts also gets the `header`.
    """

    keys: tuple[str, ...]
    value: Mapping[str, object]
    dialect: Dialect = "loose"
    listed: bool = False
    grouped: bool = False
    header: Header | None = None

    def state(self, text: str | None) -> Presence:
        found = self._find(text) if text and text.strip() else None
        if found is None:
            return "missing"
        if found[1].value == self.value:
            return "current"
        return "outdated" if migrate.is_earlier_hook(found[1].value, self.value) else "edited"

    def require_readable(self, text: str | None) -> None:
        """A shell that cannot read its settings would not run what setup puts there."""
        if text and text.strip():
            jsonc.require(text, comments=self.dialect != "strict", trailing_commas=self.dialect == "loose")

    def put(self, text: str | None) -> str | None:
        if text and text.strip() and (found := self._find(text)):
            return jsonc.replace(text, found[1], self.value)
        added = jsonc.add(text, self.keys, {"hooks": [self.value]} if self.grouped else self.value, listed=self.listed)
        return jsonc.add(added, [self.header[0]], self.header[1]) if self.header and not (text or "").strip() else added

    def take(self, text: str) -> str | None:
        found = self._find(text)
        rest = jsonc.remove(text, found[0]) if found else text
        # People write the header first; after our key, and now alone, it is the one that `put` added.
        if rest and self.header and _names(text) == [self.keys[0], *_names(rest)] == [self.keys[0], self.header[0]]:
            return jsonc.remove(rest, [self.header[0]])
        return rest

    def _find(self, text: str) -> tuple[jsonc.Keys, jsonc.JsonNode] | None:
        """The keys of what to remove, and our entry as it is now. A hook that shares our group is not ours."""
        node = jsonc.find(jsonc.parse(text), self.keys)
        if node is None or not self.listed:
            return node and (self.keys, node)
        for element in node.entries:
            group = jsonc.find(element.node, ["hooks"]) if self.grouped else None
            for hook in group.entries if group else [element]:
                if _OUR_HOOK.search(json.dumps(hook.node.value)):
                    within = ("hooks", hook.key) if group and len(group.entries) > 1 else ()
                    return (*self.keys, element.key, *within), hook.node
        return None


def _names(text: str) -> list[str]:
    return list(jsonc.parse(text).value)


def toml_lines(values: Mapping[str, object]) -> str:
    """Texts, flags and lists of them, which JSON and TOML spell alike."""
    return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items())


class TomlTable(NamedTuple):
    """The table `[parent.name]`, at the end of the file. Each edit is checked by parsing what comes out."""

    parent: str
    name: str
    value: Mapping[str, object]

    def state(self, text: str | None) -> Presence:
        found = self._split(text or "")[0]
        if found is None:
            return "missing"
        return "current" if found == self.value else "edited"

    def put(self, text: str | None) -> str | None:
        if text is not None and self.state(text) != "missing":
            text = self.take(text)
        newline = newline_of(text or "")
        table = f"[{self.parent}.{self.name}]\n{toml_lines(self.value)}".replace("\n", newline)
        # Always one line end more, so that `take` knows what to give back.
        return self._checked(text or "", table if text is None else text + newline + table, self.value)

    def take(self, text: str) -> str | None:
        header = rf"^[ \t]*\[{self.parent}\.\"?{self.name}\"?(?:\.[^\]\n]+)?\].*\n?"
        # Up to its last key: comments after that belong to the next table.
        keys = r"(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s#\[].*\n?)*"
        rest = text
        for table in reversed(list(re.finditer(header + keys, text, re.MULTILINE))):
            before, after = rest[: table.start()], rest[table.end() :]
            if not before and not after:
                return None
            shorter = re.sub(r"\r?\n\Z", "", before)
            rest = (shorter if not after or shorter.endswith("\n") else before) + after
        return self._checked(text, rest, None)

    def _split(self, text: str) -> tuple[object, dict[str, Any]]:
        """Our table, and all the other settings."""
        settings = tomllib.loads(text)
        siblings = settings.setdefault(self.parent, {})
        if not isinstance(siblings, dict):
            raise ValueError(msg("`{key}` is not a table", key=self.parent))
        return siblings.pop(self.name, None), settings

    def _checked(self, before: str, after: str, wanted: object) -> str:
        try:
            sound = self._split(after) == (wanted, self._split(before)[1])
        except tomllib.TOMLDecodeError:
            sound = False
        if not sound:
            raise ValueError(msg("the servers are not all written as [{key}.NAME] tables", key=self.parent))
        return after
