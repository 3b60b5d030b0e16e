"""A stream's section over its life: made by the first note, and emptied into main's steps when the work is over."""

from shiftkit.base.git.history import NIGHT_BRANCHES
from shiftkit.status.document import Document
from shiftkit.status.streams import heading, origin
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.feature import Feature
from shiftkit.workspace.streams import arrived, branch_stream

_PLACEHOLDER = "shiftkit-moving-steps"


class StreamFeature(Feature):
    def before_write(self, changes: Changes) -> None:
        """Only the default branch takes merged work in, so that no two branches do it in different ways."""
        state = changes.state
        here = state.git.current_branch()
        if here and not state.git.is_off_default_branch() and not here.startswith(NIGHT_BRANCHES):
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
    """All of its section but the goal and the relay line joins main's steps, as it was typed."""
    status, language = changes.status, changes.state.file_language
    # A branch that went on after a merge may have finished a step that it had left to main.
    finished = {item.text for item in status.items("next") if item.stream == name and item.done}
    left = (step for step in status.steps("") if origin(name, language) in step.children)
    status = status.remove(step for step in left if step.text in finished and len(step.children) == 1)
    on_main = {step.text for step in status.steps("")}
    status = status.remove(step for step in status.steps(name) if step.text in on_main and step.end == step.start + 1)
    for number in reversed(range(len(status.steps(name)))):
        status = status.add_child(status.steps(name)[number], origin(name, language))
    if (stream := status.stream(name)) is None:
        return
    fields = {field.line for field in status.outline.fields}
    lines = enumerate(status.bare_lines(stream.start + 1, stream.end), stream.start + 1)
    body = "\n".join(line for number, line in lines if number not in fields).strip("\n")
    status = status.without_stream(name)
    if body.strip():
        status = status.add("next", [_PLACEHOLDER], language)
        place = next(step for step in status.steps("") if step.text == _PLACEHOLDER)
        status = status.splice(place.start, place.end, body.split("\n"))
    changes.status = status
