"""Who holds each taken step. A take belongs to a conversation, and then to that agent's next one in that tree."""

from datetime import timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.records import Record, in_order, text_of
from shiftkit.base.text import normalized
from shiftkit.workspace.conversations import roster
from shiftkit.workspace.conversations.conversation import FOLDER, SUFFIX, Conversation
from shiftkit.workspace.conversations.storage import names_in
from shiftkit.workspace.folds.ledger import edits_in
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
    record: Record


def takes(state: State) -> dict[str, Take]:
    """By the step's identity, here and elsewhere."""
    records = state.known.shifts()
    if not any(map(takes_a_step, records)):
        return {}
    records, lapse = in_order(records), times.stamp(state.now - TAKE_LASTS)
    active = {_seat(Party.of(record)) for record in records if record["at"] > lapse}
    return {
        key: Take(holder, text_of(record, "stream"), _is_mine(state, record, records), record)
        for key, record in fold_takes(records).items()
        if _seat(holder := Party.of(record)) in active
    }


def given_to_others(state: State) -> dict[str, str]:
    """The step that each other live conversation was offered first, with its agent. That is no take: `--take` wins."""
    here = roster.everyone(state)
    own, roots = roster.find(state, here, state.me), (str(tree.root) for tree in state.other_trees)
    beside = (Conversation(root, name.removesuffix(SUFFIX)).load() for root in roots for name in names_in(root, FOLDER))
    others = (each for each in (*here, *beside) if each is not own and each.session not in ("", state.me.session))
    if not (live := [each for each in others if each.step and roster.is_running(state, each)]):
        return {}
    taken = {edit.text for edit in edits_in(state.unrelayed()) if edit.op == "take"}
    return {each.step: each.agent for each in live if each.step not in taken}


def _seat(party: Party) -> tuple[str, str]:
    return normalized(party.name), party.tree


def _is_mine(state: State, take: Record, records: list[Record]) -> bool:
    holder = Party.of(take)
    if state.known.branch_with(take):
        # The work is on that branch. Throwaway machines may also share one name and one folder.
        return bool(holder.session) and holder == state.me
    return holder.same_seat(state.me) and (holder.same(state.me) or not _is_active(state, holder, records))


def _is_active(state: State, holder: Party, records: list[Record]) -> bool:
    """Until it relays, ends or falls silent. The hooks see signs of life that leave no record."""
    last = next(record for record in reversed(records) if Party.of(record) == holder)
    return last["kind"] != "relay" and roster.is_running(state, roster.author_of(state, roster.everyone(state), last))
