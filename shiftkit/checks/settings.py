"""Settings that shiftkit does not know, and values that it cannot use."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from shiftkit.base.errors import BadInput, Problem
from shiftkit.base.text import did_you_mean
from shiftkit.drift.figures import figure_files
from shiftkit.owner.tiers.scoring import TIERS
from shiftkit.probes.definition import PROBE_KEYS, load_probes
from shiftkit.settings import SETTINGS_FILE
from shiftkit.shells.catalog import INNERMOST_FIRST
from shiftkit.store import files
from shiftkit.workspace.workspace import Workspace

ANY = "*"


def _keys(*names: str) -> dict[str, Any]:
    return dict.fromkeys(names)


_TIER = {shell.name: _keys("model", "effort") for shell in INNERMOST_FIRST}
# A table maps to its keys, and a plain value to None.
KNOWN: dict[str, Any] = _keys("language", "private", "lock_seconds") | {
    "paths": _keys("status", "facts", "handoffs"),
    "headings": _keys(ANY),
    "open": _keys("probe_seconds"),
    "relay": _keys("probe_seconds", "commit", "on_branch"),
    "probes": {ANY: _keys(*PROBE_KEYS)},
    "figures": _keys("files"),
    "sync": _keys("remote", "timeout"),
    "tiers": dict.fromkeys(TIERS, _TIER),
    "night": _keys(
        "for",
        "rounds",
        "round_timeout",
        "max_cost",
        "setup",
        "notify",
        "protect",
        "allow",
        "allow_delete",
        "skip_permissions",
    ),
}


def _unknown(
    values: Mapping[str, Any], known: Mapping[str, Any], path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], str]]:
    for key, value in values.items():
        if key not in known and ANY not in known:
            home = next((name for name, keys in KNOWN.items() if keys and key in keys), None)
            moved = f"; it belongs under [{home}]" if home else "; it belongs at the top" if key in KNOWN else ""
            yield (*path, key), did_you_mean(key, list(known)) or moved
        elif (inner := known.get(key, known.get(ANY))) and isinstance(value, dict):
            yield from _unknown(value, inner, (*path, key))


def _line_of(text: str, path: tuple[str, ...]) -> int:
    """Follow a dotted name down the file: the TOML parser keeps no positions."""
    lines, at = text.split("\n"), 0
    for key in path:
        spelt = re.compile(rf"""(^|[\[.{{,])\s*["']?{re.escape(key)}["']?\s*[\].=]""")
        at = next((n for n in range(at, len(lines)) if spelt.search(lines[n].partition("#")[0])), at)
    return at + 1


def as_problem(ws: Workspace, error: BadInput) -> Problem:
    """A refusal to read a file, as a problem at the place that it names."""
    if placed := re.match(r"(.+?):(\d+): (.*)", error.message, re.DOTALL):
        return Problem(placed[1], int(placed[2]), placed[3])
    if error.code != "settings":
        return Problem(error.message.partition(" ")[0], 1, error.message)
    if numbered := re.search(r"at line (\d+)", error.message):
        return Problem(SETTINGS_FILE, int(numbered[1]), error.message.removeprefix(f"{SETTINGS_FILE} is "))
    named = re.search(r"[`\[]([^`\]]+)", error.message)
    line = _line_of(_text(ws), tuple(named[1].split("."))) if named else 1
    return Problem(SETTINGS_FILE, line, error.message.removeprefix(f"{SETTINGS_FILE}: "))


def _text(ws: Workspace) -> str:
    file = files.read_text(ws.path(SETTINGS_FILE), SETTINGS_FILE)
    return file.text if file else ""


def settings_problems(ws: Workspace) -> Iterator[Problem]:
    settings = ws.settings
    for path, hint in _unknown(settings.values, KNOWN, ()):
        yield Problem(SETTINGS_FILE, _line_of(_text(ws), path), f"unknown setting `{'.'.join(path)}`{hint}")
    readers: tuple[Callable[[], object], ...] = (
        lambda: load_probes(settings),
        lambda: figure_files(ws),
        lambda: settings.choice("language", ("en", "zh"), ""),
        lambda: settings.flag("private"),
        lambda: settings.positive("lock_seconds", 1),
        lambda: settings.table("open").positive("probe_seconds", 1),
        lambda: settings.table("relay").positive("probe_seconds", 1),
        lambda: settings.table("relay").flag("commit"),
        lambda: settings.table("relay").choice("on_branch", ("status", "package"), "status"),
        lambda: settings.table("sync").text("remote"),
    )
    for read in readers:
        try:
            read()
        except BadInput as error:
            yield as_problem(ws, error)
