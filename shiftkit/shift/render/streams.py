"""What the report and the briefing say of the streams that the caller is not in."""

from collections.abc import Iterator

from shiftkit.base.findings import Urgency
from shiftkit.base.phrases import noted
from shiftkit.base.text import clip, some_of
from shiftkit.shift.render.budget import Part, bullet
from shiftkit.shift.render.notes_file import NotesFile
from shiftkit.workspace.feature import BriefingOrder, Notice
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import branch_stream, current_stream, streams_in_reach

_MOST_LISTED = 6


def stream_notices(state: State) -> Iterator[Notice]:
    say, stream = state.say, current_stream(state)
    if stream == branch_stream(state) and (names := _others(state)):
        named = [noted(name, clip(state.status.field("goal", name) or "", 30)) for name in names]
        text = say("Open streams: {names}. Join one with `shiftkit open --stream NAME`", names=some_of(named))
        yield Notice(Urgency.COLLISION, "streams", text)


def streams_part(state: State, file: NotesFile) -> Part:
    """Also claims the lines of the streams' sections that the briefing tells in its own words."""
    status, say, others, entries = state.status, state.say, _others(state), []
    for stream in status.streams:
        file.claim(stream.start, stream.end if stream.name in others else stream.start + 1)
    for field in status.outline.fields:
        if field.stream:
            file.claim(field.line, field.line + 1)
    for name in others:
        steps = say.plural("{count} open step", "{count} open steps", len(status.steps(name)))
        entries.append(bullet(" | ".join(filter(None, (name, status.field("goal", name), steps))), 6))
    title = say("Other streams (join one with `--stream NAME`)")
    return Part(BriefingOrder.STEPS, title, entries, "`shiftkit open --all`", most=_MOST_LISTED)


def _others(state: State) -> list[str]:
    reach = streams_in_reach(state)
    return [stream.name for stream in state.status.streams if stream.name not in reach]
