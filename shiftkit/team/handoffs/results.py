"""What a move answers with."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.messages import joined, msg
from shiftkit.base.phrases import labelled, noted, word
from shiftkit.base.records import Record, map_of, text_of, texts_of
from shiftkit.base.text import normalized, some_of
from shiftkit.team.handoffs import artifacts, wording
from shiftkit.team.handoffs.handoff import Handoff, move_of
from shiftkit.team.handoffs.ledger import HandoffLedger
from shiftkit.team.handoffs.moving import Moved
from shiftkit.team.handoffs.offering import body, offer_package
from shiftkit.team.handoffs.table import TARGETS, Phase
from shiftkit.workspace.identity import Party
from shiftkit.workspace.state import State

_VERDICT = (
    r"(?i)\b(?:(?:all|everything)(?: is|'s| looks| seems)? (?:fine|good|ok|okay|done|green|correct|works|working)"
    r"|(?:looks|seems|works|is|are) (?:fine|good|ok|okay)|no (?:problems?|issues?|errors?|bugs?)|lgtm"
    r"|all (?:the )?tests pass|tests? (?:all pass|passed|are green))\b"
    r"|没有?问题|一切正常|都正常|都好了|[全都]部?通过|搞定了"
)
_PATH = r"[\w.-]+[/\\][\w.-]+|\w\.[A-Za-z]\w{0,4}(?![A-Za-z0-9])"


class HandoffStep(NamedTuple):
    """`id` is the handoff's and `record` the move's. `state` is the one that the move led to.

    `closed` has the step that a verdict ticked.
    """

    id: str
    state: Phase
    record: str
    package: str
    warnings: tuple[str, ...]
    lines: tuple[str, ...]
    closed: tuple[str, ...] = ()


class ExpiredHandoffs(NamedTuple):
    """The ids of the handoffs whose lapse was made final."""

    expired: tuple[str, ...]
    lines: tuple[str, ...]


def answer(moved: Moved) -> HandoffStep:
    ledger, record, say = HandoffLedger(moved.state), moved.record, moved.state.say
    handoff, move = ledger.handoffs[moved.handoff_id], move_of(record)
    phase, package = TARGETS[move], text_of(handoff.offer, "package")
    holder = record["by"] if move in ("accept", "complete") or not handoff.holder else handoff.holder.name
    lead = f"{handoff.id} {wording.standing(phase, handoff.to, holder, say)}"
    if phase == "accepted" and (start := times.parse_stamp(record["at"])):
        lead = say("{lead}, lease until {until}", lead=lead, until=times.local_stamp(start + handoff.lease))
    elif move == "offer":
        lead = say.render(labelled(lead, package))
    advice = _advice(record) if move == "offer" else _unreadable(moved.state, handoff) if move == "accept" else ()
    warnings = tuple(map(say.render, (*advice, *moved.remarks)))
    lines = (lead, *warnings, *map(say.render, _details(ledger, handoff, record)))
    ticked = {item.text for item in moved.state.status.items("next") if item.done} if move == "verify" else set()
    closed = tuple(step.text for step in moved.state.stored.status.steps() if step.text in ticked) if ticked else ()
    return HandoffStep(handoff.id, phase, record["id"], package, warnings, lines, closed)


def _details(ledger: HandoffLedger, handoff: Handoff, record: Record) -> list[str]:
    match move_of(record):
        case "refresh":
            return [msg("Inputs, as they are now: {inputs}", inputs=some_of(wording.evidence(record), 10))]
        case "accept":
            return _briefing(ledger, handoff, record)
        case "complete":
            command = wording.verify_command(handoff)
            return [msg("Next: {verifier} checks it, and runs `{command}`", verifier=handoff.verifier, command=command)]
        case "verify":
            return list(_verified(handoff, record))
        case "revise":
            return [msg("Sent back: the findings are in the holder's `shiftkit inbox`")]
        case "fail" | "reject" | "expire":
            return [msg("To pass it on: `shiftkit offer --again {id} --to NAME`", id=handoff.id)]
    return []


def _briefing(ledger: HandoffLedger, handoff: Handoff, claim: Record) -> list[str]:
    notes: list[str] = []
    old = next((each for each in handoff.claims if each["id"] == claim.get("replaces")), None)
    if old and not Party.of(old).same_seat(Party.of(claim)):
        notes.append(msg("Taken over from {by}, whose lease ran out.", by=old["by"]))
    if handoff.inputs is not handoff.offer:
        refreshed = [some_of(wording.evidence(handoff.inputs), 10), text_of(handoff.inputs, "summary")]
        inputs = joined(msg("; "), filter(None, refreshed))
        notes.append(msg("Inputs refreshed since the package: {inputs}", inputs=inputs))
    notes += [*wording.caveats(handoff), *wording.findings(handoff)]
    package = ledger.package(handoff) or offer_package(ledger.state, handoff.offer, ())
    command = f"{wording.complete_command(handoff)} --summary ..."
    return [*notes, "", *body(package), "", msg("When done: `{command}`", command=command)]


def _verified(handoff: Handoff, verdict: Record) -> Iterator[str]:
    for name, result in map_of(verdict, "probes").items():
        note = msg("its command changed since the offer") if name in texts_of(verdict, "edited_probes") else ""
        yield noted(msg("Probe {name}: {result}", name=name, result=word(result)), note)
    yield from wording.caveats(handoff)
    if edited := texts_of(verdict, "edited_files"):
        yield msg("Edited since it was completed: {edited}", edited=some_of(edited, 10))
    if count := (handoff.completion or {}).get("unlisted"):
        yield msg("{count} more changed files were not compared.", count=count)


def _unreadable(state: State, handoff: Handoff) -> Iterator[str]:
    for name in texts_of(handoff.offer, "read_first"):
        spellings = (name, name.partition("#")[0], name.partition(":")[0])
        if not re.match(r"\w+://|www\.", name) and not any(os.path.exists(state.root / each) for each in spellings):
            yield msg("Warning: {path}, which is to be read first, is missing.", path=name)


def _advice(offer: Record) -> Iterator[str]:
    """What is allowed in an offer, but likely to cause trouble."""
    text = " ".join((text_of(offer, "summary"), *texts_of(offer, "scope")))
    has_path = any(key in offer for key in ("artifacts", "read_first", "source_refs")) or re.search(_PATH, text)
    if not has_path and (verdict := re.search(_VERDICT, text)):
        yield msg(
            'Warning: "{verdict}" is a verdict with no path; give --artifact, so that the receiver can look.',
            verdict=verdict[0],
        )
    for path in (each.path for each in artifacts.pinned(offer) if not each.portable):
        yield msg("Warning: {path} is outside the project, so not portable.", path=path)
    to = text_of(offer, "to")
    if to and normalized(to) == normalized(text_of(offer, "verifier")) != normalized(offer["by"]):
        yield msg("Warning: {to} is also the verifier, so only another {to} can verify it.", to=to)
