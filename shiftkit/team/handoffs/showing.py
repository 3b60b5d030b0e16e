"""`show` for a handoff or one of its moves."""

from shiftkit.base import times
from shiftkit.base.phrases import clauses, labelled, names, noted, word
from shiftkit.base.records import map_of, maps_of, text_of, texts_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import some_of
from shiftkit.team.handoffs import wording
from shiftkit.team.handoffs.handoff import Handoff
from shiftkit.team.handoffs.ledger import Ledger
from shiftkit.team.wording import glossed
from shiftkit.workspace.feature import Shown


def shown(ledger: Ledger, handoff: Handoff) -> Shown:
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


def _particulars(ledger: Ledger, handoff: Handoff) -> list[tuple[str, str]]:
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
