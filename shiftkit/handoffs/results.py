"""What a move answers with."""

from collections.abc import Iterator
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.messages import msg
from shiftkit.base.text import some_of
from shiftkit.handoffs import wording
from shiftkit.handoffs.advice import warnings_for
from shiftkit.handoffs.handoff import Handoff, move_of
from shiftkit.handoffs.ledger import Ledger
from shiftkit.handoffs.moving import Moved
from shiftkit.handoffs.package import body, offer_package
from shiftkit.handoffs.table import TARGETS, Phase
from shiftkit.store.records import Record, map_of, text_of, texts_of
from shiftkit.workspace.identity import Party


class HandoffStep(NamedTuple):
    """`id` is the handoff's and `record` the move's. `state` is the one that the move led to."""

    id: str
    state: Phase
    record: str
    package: str
    warnings: tuple[str, ...]
    lines: tuple[str, ...]


class ExpiredHandoffs(NamedTuple):
    """The ids of the handoffs whose lapse was made final."""

    expired: tuple[str, ...]
    lines: tuple[str, ...]


def answer(moved: Moved) -> HandoffStep:
    ledger, record, say = Ledger(moved.state), moved.record, moved.state.say
    handoff, move = ledger.handoffs[moved.handoff_id], move_of(record)
    phase, package = TARGETS[move], text_of(handoff.offer, "package")
    holder = record["by"] if move in ("accept", "complete") or not handoff.holder else handoff.holder.name
    lead = f"{handoff.id} {wording.standing(phase, handoff.to, holder, say)}"
    if phase == "accepted" and (start := times.parse_stamp(record["at"])):
        until = times.local_stamp(start + handoff.lease)
        lead = say("{lead}, lease until {until}", lead=lead, until=until)
    elif move == "offer":
        lead += f": {package}"
    warnings = (*(warnings_for(moved.state, record) if move == "offer" else ()), *map(say.render, moved.remarks))
    lines = (lead, *warnings, *map(say.render, _details(ledger, handoff, record)))
    return HandoffStep(handoff.id, phase, record["id"], package, warnings, lines)


def _details(ledger: Ledger, handoff: Handoff, record: Record) -> list[str]:
    match move_of(record):
        case "refresh":
            inputs = some_of(wording.evidence(record), 10)
            return [msg("Inputs, as they are now: {inputs}", inputs=inputs)]
        case "accept":
            return _briefing(ledger, handoff, record)
        case "complete":
            return [msg("Next: {verifier} runs `shiftkit verify {id}`", verifier=handoff.verifier, id=handoff.id)]
        case "verify":
            return [*_probe_lines(record), *wording.caveats(handoff), *_uncompared(handoff, record)]
        case "fail" | "reject" | "expire":
            return [msg("To pass it on: `shiftkit offer --again {id} --to NAME`", id=handoff.id)]
    return []


def _briefing(ledger: Ledger, handoff: Handoff, claim: Record) -> list[str]:
    notes: list[str] = []
    old = next((each for each in handoff.claims if each["id"] == claim.get("replaces")), None)
    if old and not Party.of(old).same_seat(Party.of(claim)):
        notes.append(msg("Taken over from {by}, whose lease ran out.", by=old["by"]))
    if handoff.inputs is not handoff.offer:
        refreshed = [some_of(wording.evidence(handoff.inputs), 10), text_of(handoff.inputs, "summary")]
        inputs = "; ".join(filter(None, refreshed))
        notes.append(msg("Inputs refreshed since the package: {inputs}", inputs=inputs))
    notes += [*wording.caveats(handoff), *wording.findings(handoff)]
    package = ledger.package(handoff) or offer_package(ledger.state, handoff.offer, ())
    command = f"shiftkit complete {handoff.id} --artifact PATH --summary ..."
    return [*notes, "", *body(package), "", msg("When done: `{command}`", command=command)]


def _probe_lines(record: Record) -> list[str]:
    return [
        msg("Probe {name}: {result} (its command changed since the offer)", name=name, result=result)
        if name in texts_of(record, "edited_probes")
        else msg("Probe {name}: {result}", name=name, result=result)
        for name, result in map_of(record, "probes").items()
    ]


def _uncompared(handoff: Handoff, verdict: Record) -> Iterator[str]:
    if edited := texts_of(verdict, "edited_files"):
        yield msg("Edited since it was completed: {edited}", edited=some_of(edited, 10))
    if count := (handoff.completion or {}).get("unlisted"):
        yield msg("{count} more changed files were not compared.", count=count)
