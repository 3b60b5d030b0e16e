"""Who holds each taken step. A take belongs to a conversation, and then to that agent's next one in that tree."""

from datetime import timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.records import Record, in_order, text_of
from shiftkit.base.text import normalized
from shiftkit.workspace.conversations import roster
from shiftkit.workspace.folds.shifts import fold_takes, takes_a_step
from shiftkit.workspace.identity import Party
from shiftkit.workspace.state import State

# A step stays taken for this long after its holder's last capture or relay.
TAKE_LASTS = timedelta(hours=24)


class Take(NamedTuple):
    """`stream` is the one that it was made in. `is_mine` holds for the caller's own, and one that has passed to it."""

    holder: Party
    stream: str
    is_mine: bool


def takes(state: State) -> dict[str, Take]:
    """By the step's identity, here and elsewhere."""
    records = state.known.shifts()
    if not any(map(takes_a_step, records)):
        return {}
    records, lapse = in_order(records), times.stamp(state.now - TAKE_LASTS)
    active = {_seat(Party.of(record)) for record in records if record["at"] > lapse}
    return {
        key: Take(holder, text_of(record, "stream"), _is_mine(state, holder, records))
        for key, record in fold_takes(records).items()
        if _seat(holder := Party.of(record)) in active
    }


def _seat(party: Party) -> tuple[str, str]:
    return normalized(party.name), party.tree


def _is_mine(state: State, holder: Party, records: list[Record]) -> bool:
    return holder.same_seat(state.me) and (holder.same(state.me) or not _is_active(state, holder, records))


def _is_active(state: State, holder: Party, records: list[Record]) -> bool:
    """Until it relays, ends or falls silent. The hooks see signs of life that leave no record."""
    last = next(record for record in reversed(records) if Party.of(record) == holder)
    return last["kind"] != "relay" and roster.is_running(state, roster.author_of(state, roster.everyone(state), last))
