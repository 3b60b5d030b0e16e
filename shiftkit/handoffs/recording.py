"""Adding a step to a transaction."""

import os

from shiftkit.handoffs.ledger import Ledger
from shiftkit.handoffs.state import KIND, Handoff
from shiftkit.store.records import Record, text_of
from shiftkit.workspace.transaction import Transaction


def adopt(tx: Transaction, ledger: Ledger, handoff: Handoff) -> None:
    """Copy what only a sibling or the remote holds, so that this trail stands alone once they are gone."""
    ws = tx.ws
    missing = [record for record in handoff.records if record["id"] not in ledger.here]
    tx.copy_in(trail=missing)
    ledger.here.update(record["id"] for record in missing)
    name = text_of(handoff.offer, "package")
    if handoff.offer in missing and (text := ledger.package(handoff)) and not os.path.lexists(ws.path(name)):
        tx.packages[name] = text


def add_step(tx: Transaction, ledger: Ledger, handoff: Handoff, step: str, fields: Record) -> Record:
    adopt(tx, ledger, handoff)
    if step == "accept" and handoff.claim:
        fields = fields | {"replaces": handoff.claim["id"]}
    return tx.add(tx.ws.trail, tx.draft(KIND + step, "k", of=[handoff.id], after=handoff.heads, **fields))
