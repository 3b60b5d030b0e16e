"""The stop hook: a word to the user when this shift has changed files and not said why."""

import os

from shiftkit.base import times
from shiftkit.base.text import one_line, some_of
from shiftkit.drift.contents import Contents
from shiftkit.workspace.identity import Party
from shiftkit.workspace.state import State
from shiftkit.worktrees import sign_ins


def reminder(state: State) -> str | None:
    files = _uncaptured(state)
    if not files:
        return None
    return state.say.plural(
        'shiftkit: {count} file changed and not captured ({names}). Say "relay" before you leave.',
        'shiftkit: {count} files changed and not captured ({names}). Say "relay" before you leave.',
        len(files),
        names=one_line(some_of(files)),
    )


def _uncaptured(state: State) -> list[str]:
    """The uncommitted files that changed since the shift began, and after its last capture."""
    sign_in = sign_ins.own_sign_in(state)
    if sign_in is None:
        return []
    changed = sorted(path for path, now in sign_ins.snapshot(Contents(state)).items() if sign_in.files.get(path) != now)
    captures = state.trail.of_kind("capture") if changed else []
    last = max((record["at"] for record in captures if Party.of(record).same(state.me)), default="")
    saved = times.parse_stamp(last) if last >= sign_in.at else None
    return [path for path in changed if saved is None or _second_written(state, path) > saved.timestamp()]


def _second_written(state: State, path: str) -> int:
    """A deleted file has no time, and gets the benefit of the doubt."""
    try:
        return int(os.lstat(state.root / path).st_mtime)
    except OSError:
        return 0
