"""Every event between a conversation's start and its end: note what happened, and say what is due."""

import json
import os

from shiftkit.fronts.hook.call import Call
from shiftkit.fronts.hook.index import current_index, save_index
from shiftkit.fronts.hook.notes import due_notes, standing_rules, tell
from shiftkit.fronts.hook.tripwires import tripped
from shiftkit.fronts.hook.watching import add_to_checkpoint, commits_made, note_event


def answer_turn(call: Call) -> str | None:
    event = call.event
    read, edited = _in_project(call.root, event.read), _in_project(call.root, event.edited)
    # First, and on its own: a shell that is closing gives its hooks no time to rebuild the index.
    with call.conversation as conversation:
        since = conversation.last
        note_event(conversation, event, edited)
    if event.kind in ("compacting", "end"):
        return None
    if (index := current_index(call.root)) is None:
        from shiftkit.fronts.hook.indexing import build_index

        index = save_index(call.root, *build_index(call.project()._state()))
    if event.kind == "subagent":
        with conversation:
            text = standing_rules(call, index)
        return text and event.answer(text)
    commits = commits_made(call.root, event, since)
    with conversation:
        if not index.header["checkpoint"]:
            conversation.checkpoint = None
        elif conversation.phase != "relayed":
            add_to_checkpoint(conversation, event, commits)
        paths = tripped(call, index, edited, since)
    if event.kind == "stop":
        return None if conversation.reminded or event.subagent else _remind(call)
    if event.takes_note and not event.subagent:
        if conversation.awaits_briefing:
            from shiftkit.fronts.hook.start import late_briefing

            return late_briefing(call)
        if conversation.woke_after_takeover:
            return _tell_of_takeover(call, index.header["language"])
    if event.kind != "tool" or not event.takes_note:
        return None
    verdicts = _verdicts(call, paths, [commit for commit, _ in commits if index.header.get("has_steps")])
    verdicts += [(name, line) for name, line in index.header.get("vanished", ()) if line not in conversation.briefing]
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


def _tell_of_takeover(call: Call, language: str) -> str | None:
    from shiftkit.base.messages import Language
    from shiftkit.base.text import one_line

    with call.conversation as conversation:
        agent, conversation.taken_over_by = conversation.taken_over_by, ""
    say = Language(language)
    message = say(
        "shiftkit: {agent} took over this conversation's work while it was stopped. Run `shiftkit open --full` and "
        "look at the files before you go on: what you remember may be done or changed.",
        agent=one_line(agent),
    )
    return call.event.answer(message) if agent else None


def _remind(call: Call) -> str | None:
    """A word to the user, once in a shift, when it has changed files and not said why."""
    if not call.event.can_remind:
        return None
    from shiftkit.base.text import one_line, some_of
    from shiftkit.workspace.contents import Contents
    from shiftkit.workspace.conversations.attribution import Attribution

    state = call.project()._state()
    if not (files := Attribution(state, Contents(state)).uncaptured()):
        return None
    with call.conversation as conversation:
        conversation.reminded = True
    message = state.say.plural(
        'shiftkit: {count} file changed and not captured ({names}). Say "relay" before you leave.',
        'shiftkit: {count} files changed and not captured ({names}). Say "relay" before you leave.',
        len(files),
        names=some_of([one_line(name) for name in files]),
    )
    return json.dumps({"systemMessage": message})


def _in_project(root: str, paths: tuple[str, ...]) -> list[str]:
    top = os.path.join(root, "")
    real = (os.path.realpath(path) for path in paths)
    return [path.removeprefix(top).replace(os.sep, "/") for path in real if path.startswith(top)]
