"""What the report and the briefing say of the streams that the caller is not in."""

from collections.abc import Iterator

from shiftkit.base.findings import Urgency
from shiftkit.base.phrases import noted
from shiftkit.base.text import clip, some_of
from shiftkit.shift.render.budget import Line, listed
from shiftkit.shift.render.file_lines import FileLines
from shiftkit.workspace.feature import Notice
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import branch_stream, current_stream, streams_in_reach

_MOST_LISTED = 6


def stream_notices(state: State) -> Iterator[Notice]:
    say, stream = state.say, current_stream(state)
    if stream == branch_stream(state) and (names := _others(state)):
        named = [noted(name, clip(state.status.field("goal", name) or "", 30)) for name in names]
        text = say("Open streams: {names}. Join one with `shiftkit open --stream NAME`", names=some_of(named))
        yield Notice(Urgency.COLLISION, "streams", text)


def other_streams(state: State, file: FileLines) -> list[Line]:
    """A line for each, in place of its section."""
    status, say, others, entries = state.status, state.say, _others(state), []
    for stream in (stream for stream in status.streams if stream.name in others):
        file.hide(stream.start, stream.end)
    for name in others[:_MOST_LISTED]:
        steps = say.plural("{count} open step", "{count} open steps", len(status.steps(name)))
        entries.append(" | ".join(filter(None, (name, status.field("goal", name), steps))))
    title = say("Other streams (join one with `--stream NAME`)")
    return listed(title, entries, "`shiftkit open --all`", say, unlisted=len(others) - len(entries))


def _others(state: State) -> list[str]:
    reach = streams_in_reach(state)
    return [stream.name for stream in state.status.streams if stream.name not in reach]
