"""The start hook: the briefing, labelled, and small enough for the shell."""

import os
import time
from contextlib import suppress

from shiftkit.base.errors import as_error
from shiftkit.base.messages import Language
from shiftkit.base.secrets import mask
from shiftkit.base.text import one_line
from shiftkit.fronts.hook.call import Call
from shiftkit.fronts.hook.events import Event
from shiftkit.fronts.hook.watching import note_event
from shiftkit.fronts.project import Project, report_language
from shiftkit.shift.interrupted import own_checkpoint_lines
from shiftkit.workspace.conversations.roster import note_shown
from shiftkit.workspace.feature import DEFAULT_BUDGET

_SAME_EVENT_SECONDS = 15
# The shells that document a cap on this text take 10,000. Their own wrapping and other hooks may count against it.
_ROOM = 9_000


def answer_start(call: Call) -> str | None:
    event = call.event
    # Where nothing can be noted, twice is better than never.
    with suppress(OSError), call.conversation as conversation:
        # Of two hooks that were called for one start, the first answers.
        if conversation.briefed_by != event.origin and 0 <= time.time() - conversation.briefed < _SAME_EVENT_SECONDS:
            return None
        note_event(conversation, event, [])
        conversation.briefed, conversation.briefed_by = time.time() if event.takes_note else 0.0, event.origin
        conversation.awaits_briefing = not event.takes_note
        if event.compacted or event.cleared:
            conversation.told = {}
    return event.answer(_brief(call, compacted=event.compacted)) if event.takes_note else None


def late_briefing(call: Call) -> str | None:
    """For a shell that sends no start event after a compaction, or did not listen to it."""
    with call.conversation as conversation:
        if not conversation.awaits_briefing:
            return None
        compacted = bool(conversation.briefed)
        conversation.briefed, conversation.awaits_briefing, conversation.told = time.time(), False, {}
    return call.event.answer(_brief(call, compacted=compacted))


def _brief(call: Call, *, compacted: bool) -> str:
    """The briefing, or one line on why there is none."""
    known = "" if compacted or call.event.cleared else call.conversation.briefing
    project = call.project()
    try:
        text = _briefing(project, call.event, compacted)
    except Exception as failure:
        if os.environ.get("SHIFTKIT_DEBUG"):
            raise
        say = report_language(project.root)
        text = one_line(mask(say("shiftkit: no briefing: {reason}", reason=as_error(failure).message)))
    # A first try that was too large for the shell has been noted as shown.
    call.conversation.forget_briefing()
    note_shown(call.conversation, f"{known}\n{text}")
    return text


def _briefing(project: Project, event: Event, compacted: bool) -> str:
    say = Language(project.language)
    unprobed = say("No probe was run.")
    added = "\n".join([f" {unprobed}", *(own_checkpoint_lines(project._state()) if compacted else ())])
    room = _ROOM - event.size(added)
    budget = min(DEFAULT_BUDGET, room)
    while True:
        text = project.context(budget=budget, mark=True).text
        size = event.size(text)
        if size <= room:
            label, newline, rest = text.partition("\n")
            return f"{label}{added}{newline}{rest}"
        # Cutting would lose whole parts. A smaller budget keeps the best of each, and says what it left out.
        budget = len(text) * room // size * 19 // 20
