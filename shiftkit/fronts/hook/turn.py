"""Every event between a conversation's start and its end: note what happened, and say what is due."""

from __future__ import annotations

import os

from shiftkit.fronts.hook.index import current_index, save_index
from shiftkit.fronts.hook.notes import due_notes, tell
from shiftkit.fronts.hook.tripwires import tripped
from shiftkit.fronts.hook.watching import add_to_checkpoint, commits_made, note_activity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shiftkit.fronts.hook.entry import Call


def answer_turn(call: Call) -> str | None:
    event = call.event
    read, edited = _in_project(call.root, event.read), _in_project(call.root, event.edited)
    # First, and on its own: a shell that is closing gives its hooks no time to rebuild the index.
    with call.conversation as conversation:
        since, activity = conversation.activity.get("last", 0), conversation.activity
        note_activity(call, edited)
        if event.kind in ("compacting", "end"):
            activity["compacting"] = event.kind == "compacting"
            return None
    if (index := current_index(call.root)) is None:
        from shiftkit.fronts.hook.indexing import build_index

        index = save_index(call.root, *build_index(call.project()._state()))
    commits = commits_made(event, index.header["reflog"], since)
    with call.conversation as conversation:
        activity = conversation.activity
        if not index.header["checkpoint"]:
            conversation.checkpoint = {}
        elif not activity.get("quiet"):
            add_to_checkpoint(conversation.checkpoint, event, edited, commits)
        paths = tripped(call, index, edited, since)
    if event.kind == "stop":
        return None if activity.get("reminded") or event.subagent else _remind(call)
    # Some shells send no start event after a compaction.
    if event.takes_note and activity.get("compacting") and not event.subagent:
        from shiftkit.fronts.hook.start import brief

        return event.answer(brief(call, compacted=True))
    if event.kind != "tool" or not event.takes_note:
        return None
    verdicts = _verdicts(call, paths, [commit for commit, _ in commits if index.header.get("has_steps")])
    if not (verdicts or read or edited or event.failed or event.may_have_failed):
        return None
    with call.conversation:
        text = tell(call, index.header["language"], verdicts, due_notes(call, index, [*edited, *read]))
    return text and event.answer(text)


def _verdicts(call: Call, paths: list[str], commits: list[str]) -> list[tuple[str, str]]:
    if not (paths or commits):
        return []
    from shiftkit.fronts.hook.verdicts import verdicts
    from shiftkit.shift.checks.survey import Survey

    return verdicts(Survey(call.project()._state()), paths, commits, call.conversation.briefing)


def _remind(call: Call) -> str | None:
    """Once in a shift."""
    if not call.event.can_remind:
        return None
    from shiftkit.fronts.hook.stop import reminder

    if (message := reminder(call.project()._state())) is None:
        return None
    with call.conversation as conversation:
        conversation.activity["reminded"] = True
    return call.event.reminder(message)


def _in_project(root: str, paths: tuple[str, ...]) -> list[str]:
    top = os.path.join(root, "")
    real = (os.path.realpath(path) for path in paths)
    return [path.removeprefix(top).replace(os.sep, "/") for path in real if path.startswith(top)]
