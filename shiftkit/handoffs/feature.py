"""How handoffs take part in `open`, `context`, `capture`, `check` and `show`."""

from collections.abc import Iterable
from functools import partial

from shiftkit.base.findings import Finding
from shiftkit.handoffs import inbox
from shiftkit.handoffs.copies import remote_name
from shiftkit.handoffs.findings import audit, findings_from
from shiftkit.handoffs.handoff import KIND, Handoff
from shiftkit.handoffs.ledger import Ledger
from shiftkit.handoffs.recording import add_move
from shiftkit.handoffs.showing import shown
from shiftkit.handoffs.status_lines import with_handoffs
from shiftkit.store.records import Record, texts_of
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.feature import BriefingOrder, BriefingSection, Feature, Shown
from shiftkit.workspace.state import State

# A capture in the first sixtieth of a lease adds no record: a relay alone captures twice.
_FRESH_SHARE = 60


class HandoffFeature(Feature):
    def findings(self, state: State) -> Iterable[Finding]:
        return findings_from(Ledger(state))

    def briefing(self, state: State) -> list[BriefingSection]:
        lines = [
            " — ".join((inbox.describe(e, state.now, state.say), *e.notes, f"`{e.command}`"))
            for e in inbox.waiting_for(state)
        ]
        return [BriefingSection(BriefingOrder.INBOX, state.say("Inbox"), lines, "`shiftkit inbox`")]

    def after_write(self, changes: Changes) -> None:
        changes.status = with_handoffs(changes.status, Ledger(changes.state))

    def on_capture(self, changes: Changes) -> None:
        ledger = Ledger(changes.state)
        for handoff in ledger.recent:
            if _needs_renewal(changes.state, handoff):
                _renew(changes, ledger, handoff)

    def audit(self, state: State) -> Iterable[Finding]:
        return audit(Ledger(state))

    def show(self, state: State, record: Record) -> Shown | None:
        if not record["kind"].startswith(KIND):
            return None
        ledger = Ledger(state)
        name = next((name for name in (record["id"], *texts_of(record, "of")) if name in ledger.handoffs), None)
        return shown(ledger, ledger.handoffs[name]) if name else None


def _needs_renewal(state: State, handoff: Handoff) -> bool:
    if handoff.recorded != "accepted" or not handoff.plays(state.me, "holder") or handoff.until is None:
        return False
    return handoff.lease - (handoff.until - state.now) >= handoff.lease / _FRESH_SHARE


def _renew(changes: Changes, ledger: Ledger, handoff: Handoff) -> None:
    add_move(changes, ledger, handoff, "heartbeat", {})
    if remote_name(changes.state):
        from shiftkit.handoffs.remote import tell_of_renewal

        changes.afterwards.append(partial(tell_of_renewal, changes.state, handoff.id))
