"""How handoffs take part in `open`, `context`, `capture`, `check` and `show`."""

from functools import partial
from typing import TYPE_CHECKING

from shiftkit.base.errors import Problem
from shiftkit.base.messages import Language
from shiftkit.handoffs import inbox
from shiftkit.handoffs.copies import remote_name
from shiftkit.handoffs.ledger import Ledger
from shiftkit.handoffs.notices import collision, notices_from
from shiftkit.handoffs.state import KIND, Handoff, step_of
from shiftkit.store.records import Record, texts_of
from shiftkit.workspace.feature import BriefingOrder, BriefingSection, Feature, Notice, Shown
from shiftkit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from shiftkit.workspace.transaction import Transaction

# A capture in the first sixtieth of a lease adds no record: a relay alone captures twice.
_FRESH_SHARE = 60


class HandoffFeature(Feature):
    def notices(self, ws: Workspace) -> list[Notice]:
        return notices_from(Ledger(ws))

    def briefing(self, ws: Workspace) -> list[BriefingSection]:
        lines = [" — ".join((inbox.describe(ws, e), *e.notes, f"`{e.command}`")) for e in inbox.waiting_for(ws)]
        return [BriefingSection(BriefingOrder.INBOX, ws.say("Inbox", "收件箱"), lines, "`shiftkit inbox`")]

    def after_write(self, tx: "Transaction") -> None:
        from shiftkit.handoffs.status_lines import with_handoffs

        tx.status = with_handoffs(tx.status, Ledger(tx.ws))

    def on_capture(self, tx: "Transaction") -> None:
        ledger = Ledger(tx.ws)
        for handoff in ledger.recent:
            if _needs_renewal(tx.ws, handoff):
                _renew(tx, ledger, handoff)

    def problems(self, ws: Workspace) -> list[Problem]:
        found: list[tuple[Record, str, bool]] = []
        ledger = Ledger(ws)
        for handoff in (each for each in ledger.handoffs.values() if each.id in ledger.here):
            if handoff.rivals and handoff.is_open:
                mend = f"; its next step settles that, such as `shiftkit {_next_step(handoff)}`" * handoff.contested
                found.append((handoff.rivals[0], collision(handoff, Language.EN) + mend, not handoff.contested))
            found += [
                (r, f"{r['id']} is ignored: {r['by']} could not {step_of(r)} {handoff.id} at that point", True)
                for r in handoff.ignored
            ]
        places = {e.record["id"]: (e.file, e.line) for e in ws.trail.parsed.entries} if found else {}
        return [Problem(*places.get(r["id"], (ws.paths.trail, 1)), text, warning) for r, text, warning in found]

    def show(self, ws: Workspace, record: Record) -> Shown | None:
        if not record["kind"].startswith(KIND):
            return None
        from shiftkit.handoffs.showing import shown

        ledger = Ledger(ws)
        name = next((name for name in (record["id"], *texts_of(record, "of")) if name in ledger.handoffs), None)
        return shown(ledger, ledger.handoffs[name]) if name else None


def _needs_renewal(ws: Workspace, handoff: Handoff) -> bool:
    if handoff.recorded != "accepted" or not handoff.plays(ws.me, "holder") or handoff.until is None:
        return False
    return handoff.lease - (handoff.until - ws.now) >= handoff.lease / _FRESH_SHARE


def _renew(tx: "Transaction", ledger: Ledger, handoff: Handoff) -> None:
    from shiftkit.handoffs.recording import add_step

    add_step(tx, ledger, handoff, "heartbeat", {})
    if remote_name(tx.ws):
        from shiftkit.handoffs.remote import tell_of_renewal

        tx.afterwards.append(partial(tell_of_renewal, tx.ws, handoff.id))


def _next_step(handoff: Handoff) -> str:
    return f"{'verify' if handoff.recorded == 'completed' else 'heartbeat'} {handoff.id}"
