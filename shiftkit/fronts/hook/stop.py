"""The stop hook: a word to the user when this shift has changed files and not said why."""

from shiftkit.base.text import one_line, some_of
from shiftkit.workspace.contents import Contents
from shiftkit.workspace.conversations.attribution import Attribution
from shiftkit.workspace.state import State


def reminder(state: State) -> str | None:
    files = _uncaptured(state)
    if not files:
        return None
    return state.say.plural(
        'shiftkit: {count} file changed and not captured ({names}). Say "relay" before you leave.',
        'shiftkit: {count} files changed and not captured ({names}). Say "relay" before you leave.',
        len(files),
        names=some_of([one_line(name) for name in files]),
    )


def _uncaptured(state: State) -> list[str]:
    """The shift's files, committed or not, that changed after its own last capture."""
    work = Attribution(state, Contents(state))
    if work.own is None:
        return []
    saved = work.own.captured
    # A deleted file has no time, and gets the benefit of the doubt.
    return [path for path in work.own_files() if not saved or (work.written(path) or 0) > saved]
