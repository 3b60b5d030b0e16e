"""How handoffs take part in `open`, `context`, `capture`, `check` and `show`."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial

from shiftkit.base import times
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import Message, msg
from shiftkit.base.phrases import clauses, labelled, names, noted, word
from shiftkit.base.records import Record, map_of, maps_of, text_of, texts_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip, some_of
from shiftkit.team.handoffs import inbox, wording
from shiftkit.team.handoffs.handoff import KIND, Handoff, move_of
from shiftkit.team.handoffs.ledger import NEWS_LASTS, HandoffLedger, add_move, keep_copies
from shiftkit.team.handoffs.status_lines import close_verified, handed_off, with_handoffs
from shiftkit.team.handoffs.table import PASSABLE
from shiftkit.team.wording import glossed
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.feature import BriefingSection, Feature, Shown
from shiftkit.workspace.identity import Party
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State

# A capture in the first sixtieth of a lease adds no record: a relay alone captures twice.
_FRESH_SHARE = 60


class HandoffFeature(Feature):
    def findings(self, state: State) -> Iterable[Finding]:
        ledger = HandoffLedger(state)
        return [*_inbox_finding(ledger), *_claim_findings(ledger), *_returned_findings(ledger)]

    def briefing(self, state: State) -> list[BriefingSection]:
        entries, say = inbox.waiting_for(state), state.say
        lines = [" — ".join((inbox.describe(e, state.now, say), *e.notes, f"`{e.command}`")) for e in entries]
        return [BriefingSection(say("Inbox"), lines, "`shiftkit inbox`", [e.id for e in entries])]

    def after_write(self, changes: Changes) -> None:
        ledger = HandoffLedger(changes.state)
        changes.status = with_handoffs(changes.status, ledger)
        close_verified(changes, ledger)

    def on_capture(self, changes: Changes) -> None:
        ledger = HandoffLedger(changes.state)
        for handoff in ledger.recent:
            if _needs_renewal(changes.state, handoff):
                _renew(changes, ledger, handoff)

    def held_steps(self, state: State) -> Collection[str]:
        is_tied = any("step" in offer for offer in state.known.of_kind(KIND + "offer"))
        return handed_off(HandoffLedger(state)) if is_tied else ()

    def audit(self, state: State) -> Iterable[Finding]:
        return _audit(HandoffLedger(state))

    def show(self, state: State, record: Record) -> Shown | None:
        if not record["kind"].startswith(KIND):
            return None
        ledger = HandoffLedger(state)
        name = next((name for name in (record["id"], *texts_of(record, "of")) if name in ledger.handoffs), None)
        return shown(ledger, ledger.handoffs[name]) if name else None


def _needs_renewal(state: State, handoff: Handoff) -> bool:
    if handoff.recorded != "accepted" or not handoff.plays(state.me, "holder") or handoff.until is None:
        return False
    return handoff.lease - (handoff.until - state.now) >= handoff.lease / _FRESH_SHARE


def _renew(changes: Changes, ledger: HandoffLedger, handoff: Handoff) -> None:
    moves = [*handoff.records[1:], add_move(changes, ledger, handoff, "heartbeat", {})]
    changes.afterwards.append(partial(keep_copies, changes.state, moves))
    if changes.state.settings[schema.SYNC_REMOTE]:
        from shiftkit.team.handoffs.remote import tell_of_renewal

        changes.afterwards.append(partial(tell_of_renewal, changes.state, handoff.id))


def _inbox_finding(ledger: HandoffLedger) -> Iterator[Finding]:
    if waiting := inbox.entries(ledger, everyone=False):
        first, count = waiting[0], len(waiting)
        command = first.command if count == 1 and first.action == "accept" else "shiftkit inbox"
        task = Message(partial(inbox.describe, first._replace(summary=clip(first.summary, 60)), ledger.state.now))
        one = msg("Inbox: {task} (`{command}`)", task=task, command=command)
        several = msg("Inbox ({count}): {task} (`{command}`)", count=count, task=task, command=command)
        yield Finding("inbox", Urgency.INBOX, one if count == 1 else several, mend=command)


def _collision(handoff: Handoff) -> str:
    holder, *losers = (noted(claim["by"], claim["id"]) for claim in (handoff.claim or {}, *handoff.rivals))
    loser = some_of(losers, 1)
    return msg("Claim collision on {id}: {holder} holds it, not {loser}", id=handoff.id, holder=holder, loser=loser)


def _claim_findings(ledger: HandoffLedger) -> Iterator[Finding]:
    """Everyone hears of a collision while the handoff is open. Whoever lost a claim is told to stop."""
    state = ledger.state
    for handoff in (each for each in ledger.recent if each.rivals or each.replaced):
        lost = handoff.lost_by(state.me) and (handoff.is_open or _is_news(state, handoff))
        if handoff.rivals and (handoff.is_open or lost):
            code, news = "collision", _collision(handoff)
        elif lost and handoff.holder:
            code, news = "taken_over", msg("{holder} took over {id}", holder=handoff.holder.name, id=handoff.id)
        else:
            continue
        yield Finding(code, Urgency.COLLISION, msg("{news}; stop your work on it", news=news) if lost else news)


def _is_news(state: State, handoff: Handoff) -> bool:
    """Whether it ended lately, and since the caller's last relay."""
    relays = (relay["at"] for relay in state.trail.of_kind("relay") if state.me.is_named(relay["by"]))
    return bool(handoff.last["at"] >= max([times.stamp(state.now - NEWS_LASTS), *relays]))


def _returned_findings(ledger: HandoffLedger) -> Iterator[Finding]:
    """The caller's offers that came to nothing, and its tasks that were withdrawn."""
    state = ledger.state
    for handoff in (each for each in reversed(ledger.recent) if each.id not in ledger.successors):
        phase = handoff.state(state.now)
        if phase in PASSABLE and handoff.plays(state.me, "offerer"):
            mend = f"shiftkit offer --again {handoff.id}"
        elif phase == "cancelled" and (handoff.plays(state.me, "offerer") or handoff.claimed_by(state.me)):
            mend = ""
        else:
            continue
        if handoff.is_open or (not state.me.same(Party.of(handoff.last)) and _is_news(state, handoff)):
            why = clip((not handoff.is_open and text_of(handoff.last, "summary")) or handoff.summary, 70)
            why = noted(why, mend and f"`{mend}`")
            text = msg("Handoff {id} {phase}: {why}", id=handoff.id, phase=word(phase), why=why)
            yield Finding("handoff_returned", Urgency.RETURNED, text, mend=mend)


def _audit(ledger: HandoffLedger) -> Iterator[Finding]:
    """Claims that collided, and moves that break the table."""
    for handoff in (each for each in ledger.handoffs.values() if each.id in ledger.here):
        if handoff.rivals and handoff.is_open:
            collision, mend = _collision(handoff), ""
            if handoff.contested:
                mend = f"shiftkit {'verify' if handoff.recorded == 'completed' else 'heartbeat'} {handoff.id}"
                collision = msg(
                    "{collision}; its next step settles that, such as `{mend}`", collision=collision, mend=mend
                )
            place = ledger.state.trail.place_of(handoff.rivals[0]["id"])
            yield Finding("collision", Urgency.COLLISION, collision, place, mend, warning=not handoff.contested)
        for record in handoff.ignored:
            told = {"id": record["id"], "by": record["by"], "move": move_of(record), "name": handoff.id}
            text = msg("{id} is ignored: {by} could not {move} {name} at that point", **told)
            place = ledger.state.trail.place_of(record["id"])
            yield Finding("handoff_ignored", Urgency.HINT, text, place, warning=True)


def shown(ledger: HandoffLedger, handoff: Handoff) -> Shown:
    """The record is the offer, with the present `holder` and `verifier` added."""
    state, say = ledger.state, ledger.state.say
    phase, holder = handoff.state(state.now), handoff.holder.name if handoff.holder else None
    lines = [
        labelled(f"{handoff.id} {wording.standing(phase, handoff.to, holder or '', say)}", handoff.summary),
        *(labelled(label, value) for label, value in _particulars(ledger, handoff) if value),
        say("Acceptance:"),
        *(f"  {number}. {text}" for number, text in enumerate(wording.criteria(handoff.offer, say), 1)),
        *wording.caveats(handoff),
    ]
    parts = [ledger.handoffs[name] for name, o in ledger.handoffs.offers.items() if o.get("parent") == handoff.id]
    for title, listed in (
        (say("Split into:"), [labelled(f"{p.id} {say.render(word(p.state(state.now)))}", p.summary) for p in parts]),
        (say("Steps:"), wording.history(handoff)),
    ):
        lines += [title, *(f"  {say.render(line)}" for line in listed)] if listed else []
    record = handoff.offer | {"holder": holder, "verifier": handoff.verifier}
    lines = [mask(say.render(line)) for line in lines]
    return Shown(handoff.id, handoff.offer["kind"], phase, handoff.summary, record, handoff.records, tuple(lines))


def _particulars(ledger: HandoffLedger, handoff: Handoff) -> list[tuple[str, str]]:
    say, offer, done = ledger.state.say, handoff.offer, handoff.completion or {}
    return [
        (say("From"), clauses((offer["by"], offer["at"]))),
        (say("Verifier"), handoff.verifier),
        (say("Until"), times.local_stamp(handoff.until) if handoff.until else ""),
        (say("Priority"), word(text_of(offer, "priority"))),
        (say("Tier"), glossed(text_of(offer, "tier"))),
        (say("Package"), text_of(offer, "package")),
        (say("Input"), names(text_of(each, "path") for each in maps_of(handoff.inputs, "artifacts"))),
        (say("Output"), names(texts_of(offer, "outputs"))),
        (say("Depends on"), names(handoff.depends_on)),
        (say("Split from"), text_of(offer, "parent")),
        (say("Passes on"), text_of(offer, "again")),
        (say("Passed on as"), ledger.successors.get(handoff.id, "")),
        (say("Evidence"), names(wording.evidence(done))),
        (say("Files changed"), some_of(list(map_of(done, "files")), 20)),
        (say("Lost a collision"), names(noted(claim["by"], claim["id"]) for claim in handoff.rivals)),
    ]
