"""What `open` says of handoffs."""

from collections.abc import Iterator

from shiftkit.base import times
from shiftkit.base.messages import Language
from shiftkit.base.text import clip
from shiftkit.handoffs import inbox, wording
from shiftkit.handoffs.ledger import NEWS_LASTS, Ledger
from shiftkit.handoffs.state import Handoff
from shiftkit.handoffs.table import PASSABLE
from shiftkit.store.records import text_of
from shiftkit.workspace.feature import Notice, Urgency
from shiftkit.workspace.identity import Party
from shiftkit.workspace.workspace import Workspace


def notices_from(ledger: Ledger) -> list[Notice]:
    return [*_inbox_notice(ledger), *_claim_notices(ledger), *_returned_notices(ledger)]


def _inbox_notice(ledger: Ledger) -> Iterator[Notice]:
    ws = ledger.ws
    if waiting := inbox.entries(ledger, everyone=False):
        first, count = waiting[0], len(waiting)
        lead = ws.say("Inbox: ", "收件箱：") if count == 1 else ws.say(f"Inbox ({count}): ", f"收件箱（{count}）：")
        command = first.command if count == 1 and first.action == "accept" else "shiftkit inbox"
        text = inbox.describe(ws, first._replace(summary=clip(first.summary, 60)))
        yield Notice(Urgency.INBOX, "inbox", f"{lead}{text} (`{command}`)")


def collision(handoff: Handoff, say: Language) -> str:
    holder, loser = (f"{claim['by']} ({claim['id']})" for claim in (handoff.claim or {}, handoff.rivals[0]))
    more = f" +{len(handoff.rivals) - 1}" if handoff.rivals[1:] else ""
    return say(
        f"Claim collision on {handoff.id}: {holder} holds it, not {loser}{more}",
        f"{handoff.id} 认领撞车：归 {holder}，不归 {loser}{more}",
    )


def _claim_notices(ledger: Ledger) -> Iterator[Notice]:
    """Everyone hears of a collision while the handoff is open. Whoever lost a claim is told to stop."""
    ws, say = ledger.ws, ledger.ws.say
    for handoff in (each for each in ledger.recent if each.rivals or each.replaced):
        lost = handoff.lost_by(ws.me) and (handoff.is_open or _is_news(ws, handoff))
        stop = say("; stop your work on it", "；请停止你的这项工作") if lost else ""
        if handoff.rivals and (handoff.is_open or lost):
            yield Notice(Urgency.COLLISION, "collision", collision(handoff, say) + stop)
        elif lost and handoff.holder:
            name = handoff.holder.name
            text = say(f"{name} took over {handoff.id}", f"{handoff.id} 已被 {name} 接管")
            yield Notice(Urgency.COLLISION, "taken_over", text + stop)


def _is_news(ws: Workspace, handoff: Handoff) -> bool:
    """Whether it ended lately, and since the caller's last relay."""
    relays = (relay["at"] for relay in ws.trail.of_kind("relay") if ws.me.is_named(relay["by"]))
    return bool(handoff.last["at"] >= max([times.stamp(ws.now - NEWS_LASTS), *relays]))


def _returned_notices(ledger: Ledger) -> Iterator[Notice]:
    """The caller's offers that came to nothing, and its tasks that were withdrawn."""
    ws, say = ledger.ws, ledger.ws.say
    for handoff in (each for each in reversed(ledger.recent) if each.id not in ledger.successors):
        state = handoff.state(ws.now)
        if state in PASSABLE and handoff.plays(ws.me, "offerer"):
            mend = f" (`shiftkit offer --again {handoff.id}`)"
        elif state == "cancelled" and (handoff.plays(ws.me, "offerer") or handoff.claimed_by(ws.me)):
            mend = ""
        else:
            continue
        if handoff.is_open or (not ws.me.same(Party.of(handoff.last)) and _is_news(ws, handoff)):
            why = (not handoff.is_open and text_of(handoff.last, "summary")) or handoff.summary
            text = say(f"Handoff {handoff.id} {state}: ", f"任务 {handoff.id} {wording.word(state, say)}：")
            yield Notice(Urgency.RETURNED, "handoff_returned", text + clip(why, 70) + mend)
