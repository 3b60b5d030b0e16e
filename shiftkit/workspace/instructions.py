"""The files that agents load as instructions, and those that `[check] notes` names in their place."""

import os
import posixpath
import re
from collections.abc import Iterator

from shiftkit.base.messages import msg
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State

_LOADED = (
    "**/AGENTS.md",
    "**/AGENTS.override.md",
    "**/CLAUDE.md",
    "**/CLAUDE.local.md",
    "**/GEMINI.md",
    "**/.claude/rules/**/*.md",
    "**/.cursor/rules/**/*.md",
    "**/.cursor/rules/**/*.mdc",
    "**/.github/copilot-instructions.md",
    "**/.github/instructions/**/*.instructions.md",
    ".clinerules/**/*.md",
    ".trae/rules/**/*.md",
    ".windsurf/rules/**/*.md",
    ".cursorrules",
    ".windsurfrules",
    ".atomcode.md",
    "ATOMCODE.md",
)
_IMPORT = r"(?<![^\s(*_])@((?:[\w.+/-]|\\ )+\.(?:mdc?|markdown|txt))(?![\w/-]|\.\w)"


def _chosen(state: State) -> list[str] | None:
    """What the setting asks for. None where it is absent, or only leaves files out."""
    entries = state.settings[schema.CHECK_NOTES]
    chosen = [each for each in entries if not each.startswith("!")]
    return chosen if "notes" in state.settings.names("check") and (chosen or not entries) else None


def _is_pattern(state: State, entry: str) -> bool:
    return bool(re.search(r"[*?[]", entry)) and not os.path.lexists(state.root / entry)


def daily_files(state: State) -> list[str]:
    """Those that take no search to find."""
    chosen = _chosen(state)
    return [each for each in (schema.CHECK_NOTES.default if chosen is None else chosen) if not _is_pattern(state, each)]


def found_files(state: State, unread: list[str]) -> list[str]:
    """Those that match a pattern, and that git does not ignore. An entry that leads to no file is told in `unread`."""
    chosen, found = _chosen(state), []
    left_out = [each[1:] for each in state.settings[schema.CHECK_NOTES] if each.startswith("!")]
    for entry in chosen or ():
        matches = state.git.matching([entry], left_out) if _is_pattern(state, entry) else []
        if not matches and not os.path.lexists(state.root / entry):
            unread.append(msg("[check] notes lists {file}, which matches no file", file=entry))
        found += matches
    return state.git.matching(_LOADED, left_out) if chosen is None else found


def imported_files(state: State, name: str, text: str) -> Iterator[str]:
    """The notes that an `@path` outside code pulls in. A path from `~` or `/` is one user's, and not the project's."""
    blocks = (block for block, _ in state.outlines.of(name, text).walk() if block.kind != "code")
    for block in blocks if "@" in text else ():
        for spelt in re.findall(_IMPORT, re.sub(r"(?s)(`+).*?\1", " ", block.plain)):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(name), spelt.replace("\\ ", " ")))
            if not spelt.startswith("/") and os.path.isfile(state.root / path):
                yield path
