"""How handoffs take part in `open`, `context`, `capture`, `check` and `show`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from shiftkit.errors import Problem
from shiftkit.handoffs import inbox, wording
from shiftkit.handoffs.ledger import Ledger
from shiftkit.handoffs.state import KIND, Handoff, step_of
from shiftkit.store.records import Record, text_of, texts_of
from shiftkit.text import Language, clip
from shiftkit.workspace.feature import Feature, Need, Notice, Part, Shown, Urgency
from shiftkit.workspace.identity import Party
from shiftkit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from shiftkit.workspace.transaction import Transaction

# A capture in the first sixtieth of a lease adds no record: a relay alone captures twice.
_FRESH_SHARE = 60


class HandoffFeature(Feature):
    def notices(self, ws: Workspace) -> list[Notice]:
        ledger = Ledger(ws)
        return [*_inbox_notice(ledger), *_collision_notices(ledger), *_returned_notices(ledger)]

    def briefing(self, ws: Workspace) -> list[Part]:
        lines = [" — ".join((inbox.describe(ws, e), *e.notes, f"`{e.command}`")) for e in inbox.waiting_for(ws)]
        return [Part(Need.INBOX, ws.say("Inbox", "收件箱"), lines, "`shiftkit inbox`")]

    def after_write(self, tx: "Transaction") -> None:
        from shiftkit.handoffs.status_lines import with_handoffs

        tx.status = with_handoffs(tx.status, Ledger(tx.ws))

    def on_capture(self, tx: "Transaction") -> None:
        from shiftkit.handoffs.recording import add_step

        ws, ledger = tx.ws, Ledger(tx.ws)
        for handoff in ledger.handoffs.values():
            if handoff.recorded == "accepted" and handoff.plays(ws.me, "holder") and (until := handoff.until):
                used = handoff.lease - (until - ws.now)
                if used >= handoff.lease / _FRESH_SHARE:
                    add_step(tx, ledger, handoff, "heartbeat", {})

    def problems(self, ws: Workspace) -> list[Problem]:
        found: list[tuple[Record, str, bool]] = []
        for handoff in Ledger(ws).handoffs.values():
            if handoff.rivals and handoff.is_open:
                settled = len(handoff.heads) == 1
                mend = "" if settled else f"; its next step settles that, such as `shiftkit {_next_step(handoff)}`"
                found.append((handoff.rivals[0], _collision(handoff, Language.EN) + mend, settled))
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


def _next_step(handoff: Handoff) -> str:
    return f"{'verify' if handoff.recorded == 'completed' else 'heartbeat'} {handoff.id}"


def _inbox_notice(ledger: Ledger) -> Iterator[Notice]:
    ws = ledger.ws
    if waiting := inbox.entries(ledger, everyone=False):
        first, count = waiting[0], len(waiting)
        lead = ws.say("Inbox: ", "收件箱：") if count == 1 else ws.say(f"Inbox ({count}): ", f"收件箱（{count}）：")
        command = first.command if count == 1 and first.action == "accept" else "shiftkit inbox"
        text = inbox.describe(ws, first._replace(summary=clip(first.summary, 60)))
        yield Notice(Urgency.INBOX, "inbox", f"{lead}{text} (`{command}`)")


def _collision(handoff: Handoff, say: Language) -> str:
    holder = handoff.holder.name if handoff.holder else ""
    losers = ", ".join(dict.fromkeys(claim["by"] for claim in handoff.rivals))
    return say(
        f"collision: {handoff.id} was claimed twice; {holder} holds it, and the claim by {losers} lost",
        f"认领撞车：{handoff.id} 被重复认领；现归 {holder}，{losers} 的认领无效",
    )


def _collision_notices(ledger: Ledger) -> Iterator[Notice]:
    """Everyone hears of it while the handoff is open. A loser hears of it afterwards too, until their next relay."""
    ws = ledger.ws
    for handoff in (each for each in ledger.handoffs.values() if each.rivals):
        lost = not handoff.plays(ws.me, "holder") and any(ws.me.same_seat(Party.of(r)) for r in handoff.rivals)
        if handoff.is_open or (lost and _is_news(ws, handoff)):
            text = _collision(handoff, ws.say) + (ws.say("; stop work on it", "；请停止这项工作") if lost else "")
            yield Notice(Urgency.COLLISION, "collision", text[0].upper() + text[1:])


def _is_news(ws: Workspace, handoff: Handoff) -> bool:
    """Whether the handoff ended since the caller's last relay."""
    relays = ws.trail.of_kind("relay")
    since = max(
        (r["at"] for r in relays if ws.me.is_named(r["by"])),
        default=relays[0]["at"] if ws.trail.settled and relays else "",
    )
    return bool(handoff.last["at"] >= since)


def _returned_notices(ledger: Ledger) -> Iterator[Notice]:
    """The caller's offers that came to nothing, and its tasks that were withdrawn."""
    ws, say = ledger.ws, ledger.ws.say
    for handoff in reversed(ledger.handoffs.values()):
        state = handoff.state(ws.now) if handoff.recorded != "verified" else ""
        if state in ("failed", "rejected", "expired") and handoff.id not in ledger.successors:
            mine, mend = handoff.plays(ws.me, "offerer"), f" (`shiftkit offer --again {handoff.id}`)"
        else:
            mine, mend = state == "cancelled" and handoff.plays(ws.me, "holder"), ""
        if mine and (handoff.is_open or (not ws.me.same(Party.of(handoff.last)) and _is_news(ws, handoff))):
            why = clip((not handoff.is_open and text_of(handoff.last, "summary")) or handoff.summary, 70)
            text = say(f"Handoff {handoff.id} {state}: ", f"任务 {handoff.id} {wording.word(state, say)}：")
            yield Notice(Urgency.RETURNED, "handoff_returned", text + why + mend)
