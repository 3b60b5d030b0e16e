"""The stop hook: a word to the user when this shift has changed files and not said why."""

from shiftkit.base import times
from shiftkit.base.text import one_line, some_of
from shiftkit.drift.contents import Contents
from shiftkit.workspace.identity import Party
from shiftkit.workspace.state import State
from shiftkit.worktrees.attribution import Attribution
from shiftkit.worktrees.sign_ins import find_sign_in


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
    """The shift's files, committed or not, that changed after its own last capture."""
    work = Attribution(state, Contents(state))
    own, changed = work.own, work.own_files()
    if not (own and changed):
        return []
    captures = (record for record in state.trail.of_kind("capture") if find_sign_in([own], Party.of(record)))
    last = max((record["at"] for record in captures), default="")
    saved = times.parse_stamp(last) if last >= own.at else None
    # A deleted file has no time, and gets the benefit of the doubt.
    return [path for path in changed if saved is None or int(work.written(path) or 0) > saved.timestamp()]
