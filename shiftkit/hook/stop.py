"""The stop hook: a word to the user when this shift has changed files and not said why."""

import os

from shiftkit.base import times
from shiftkit.base.text import one_line, plural, some_of
from shiftkit.drift.contents import Contents
from shiftkit.workspace.identity import Party
from shiftkit.workspace.workspace import Workspace
from shiftkit.worktrees import sign_ins


def reminder(ws: Workspace) -> str | None:
    files = _uncaptured(ws)
    if not files:
        return None
    names = one_line(some_of(files))
    return ws.say(
        f'shiftkit: {plural(len(files), "file")} changed and not captured ({names}). Say "relay" before you leave.',
        f"shiftkit：{len(files)} 个文件的改动还没有记录（{names}）。离开前请说“交班”。",
    )


def _uncaptured(ws: Workspace) -> list[str]:
    """The uncommitted files that changed since the shift began, and after its last capture."""
    mark = sign_ins.own_mark(ws)
    if mark is None:
        return []
    changed = sorted(path for path, now in sign_ins.snapshot(Contents(ws)).items() if mark.files.get(path) != now)
    captures = ws.trail.of_kind("capture") if changed else []
    last = max((record["at"] for record in captures if Party.of(record).same(ws.me)), default="")
    saved = times.parse_stamp(last) if last >= mark.at else None
    return [path for path in changed if saved is None or _second_written(ws, path) > saved.timestamp()]


def _second_written(ws: Workspace, path: str) -> int:
    """A deleted file has no time, and gets the benefit of the doubt."""
    try:
        return int(os.lstat(ws.root / path).st_mtime)
    except OSError:
        return 0
