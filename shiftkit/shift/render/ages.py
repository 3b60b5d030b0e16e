"""How old a note is. Only an age of more than two weeks is shown."""

from datetime import UTC, datetime, timedelta

from shiftkit.base import times
from shiftkit.base.records import tag
from shiftkit.workspace.folds.ledger import edits_of
from shiftkit.workspace.state import State

_YOUNG = timedelta(days=14)


def age_mark(state: State, stamp: str) -> str:
    """What goes before an old note."""
    moment = times.parse_stamp(stamp) if stamp else None
    if moment is None or state.now - moment <= _YOUNG:
        return ""
    return state.say("[{span} old]", span=times.span(state.now - moment)) + " "


def written(state: State) -> dict[str, str]:
    """When the recent captures and relays wrote each text."""
    return {edit.text: record["at"] for record in state.trail.recent() for edit in edits_of(record)}


def last_changed(state: State, name: str) -> str:
    """When a file was last committed. Nothing for one that has changed since."""
    if not (state.tree and state.tree.head) or name in state.tree.changed:
        return ""
    key = state.tree.head
    time = state.cache.memo(f"changed-{tag(name)}", key, lambda _: state.git.last_written(state.stored_name(name)))
    return times.stamp(datetime.fromtimestamp(min(time, state.now.timestamp()), UTC)) if time else ""
