"""Adding a move to the changes of a write."""

import os

from shiftkit.handoffs.handoff import KIND, Handoff
from shiftkit.handoffs.ledger import Ledger
from shiftkit.store.records import Record, text_of
from shiftkit.workspace.changes import Changes


def adopt(changes: Changes, ledger: Ledger, handoff: Handoff) -> None:
    """Copy what only a sibling or the remote holds, so that this trail stands alone once they are gone."""
    here = {record["id"] for record in changes.state.trail.records}
    missing = [record for record in handoff.records if record["id"] not in here]
    changes.copy_in(trail=missing)
    name = text_of(handoff.offer, "package")
    if handoff.offer in missing and (text := ledger.package(handoff)) and not os.path.lexists(changes.state.path(name)):
        changes.packages[name] = text


def add_move(changes: Changes, ledger: Ledger, handoff: Handoff, move: str, fields: Record) -> Record:
    adopt(changes, ledger, handoff)
    if move == "accept" and handoff.claim:
        fields = fields | {"replaces": handoff.claim["id"]}
    return changes.add_to_trail(changes.draft(KIND + move, "k", of=[handoff.id], after=handoff.heads, **fields))
