"""A stream's section over its life: made by the first note, and emptied into main's steps when the work is over."""

from shiftkit.base.git.history import NIGHT_BRANCHES
from shiftkit.status.document import Document
from shiftkit.status.folding import without_stream
from shiftkit.status.streams import heading
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.feature import Feature
from shiftkit.workspace.streams import arrived, branch_stream


class StreamFeature(Feature):
    def before_write(self, changes: Changes) -> None:
        """On the default branch, a merged branch's steps join the list."""
        state = changes.state
        here = state.git.current_branch()
        is_apart = state.git.is_off_default_branch() or state.keeps_to_own_files
        if here and not is_apart and not here.startswith(NIGHT_BRANCHES):
            for stream in arrived(state):
                left = len(state.status.steps(stream.name))
                end_stream(changes, stream.name)
                merged = state.say.plural(
                    "Branch {name} is merged: its {count} open step joins this list.",
                    "Branch {name} is merged: its {count} open steps join this list.",
                    left,
                    name=stream.name,
                )
                changes.remarks += [merged] if left else []


def begin_stream(changes: Changes, name: str) -> None:
    """Give the stream a section, unless it has one or is main."""
    if name and not changes.status.stream(name):
        is_branch = name == branch_stream(changes.state)
        changes.status = changes.status.with_stream(heading(name, is_branch, changes.state.file_language))


def is_finished(status: Document, name: str) -> bool:
    """Whether a named stream had steps, and has closed them all. A branch's stream lasts until it is merged."""
    stream = status.stream(name)
    had_steps = any(item.stream == name for item in status.items("next"))
    return bool(stream and not stream.is_branch and had_steps and not status.steps(name))


def end_stream(changes: Changes, name: str) -> None:
    changes.status = without_stream(changes.status, name, changes.state.file_language)
