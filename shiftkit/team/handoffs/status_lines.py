"""A handoff in STATUS.md: its line in the Handoffs section, and the step that waits until it is verified.

Only words that shiftkit wrote are ever replaced or removed.
"""

import re
from collections.abc import Iterator

from shiftkit.base.messages import Language
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.notes.conditions import probes_of
from shiftkit.notes.fragments import open_step
from shiftkit.notes.identity import identify, name_of
from shiftkit.notes.proof import still_open, unproven
from shiftkit.status.document import Document
from shiftkit.status.outline import Item, item_key
from shiftkit.status.syntax import LITERAL
from shiftkit.team.handoffs import wording
from shiftkit.team.handoffs.handoff import KIND, Handoff
from shiftkit.team.handoffs.ledger import HandoffLedger
from shiftkit.team.handoffs.table import TARGETS
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.state import State


def with_handoffs(document: Document, ledger: HandoffLedger) -> Document:
    """A handoff that only a sibling's trail holds is left to that sibling, which has its package."""
    state = ledger.state
    named = set(re.findall(r"h-\w+", "".join(document.block(item) for item in document.items("handoffs"))))
    for name in sorted(named & ledger.handoffs.offers.keys()):
        document = _updated(state, document, ledger.handoffs[name])
    listed = (h for h in ledger.recent if h.is_open and h.id in ledger.here and not _has_line(state, document, h))
    missing = [f"{_current_head(state, handoff)}: {_link(state, handoff)}" for handoff in listed]
    return document.add("handoffs", missing, state.file_language).drop_empty_section("handoffs")


def _plain(text: str) -> str:
    """Text that can neither end the link nor open a comment."""
    return mask(text).translate(str.maketrans("[]<>\\`", "()‹›/'"))


def _head(handoff: Handoff, phase: str, holder: str, say: Language) -> str:
    return f"{handoff.id} ({_plain(wording.standing(phase, handoff.to, holder, say))})"


def _link(state: State, handoff: Handoff) -> str:
    return f"[{clip(_plain(handoff.summary), 100)}]({state.paths.link(text_of(handoff.offer, 'package') or '.')})"


def _current_head(state: State, handoff: Handoff) -> str:
    return _head(handoff, handoff.recorded, handoff.holder.name if handoff.holder else "", state.file_language)


def _generated(document: Document, handoff: Handoff) -> Iterator[tuple[Item, str]]:
    """The items that start as a generated line of this handoff would, each with those words."""
    for item in document.items("handoffs"):
        if item.form == "bullet" and item.text.startswith(f"{handoff.id} ("):
            names = {record["by"] for record in handoff.records}
            heads = (_head(handoff, s, name, say) for s in set(TARGETS.values()) for name in names for say in Language)
            if head := next((head for head in heads if head in document.lines[item.start]), None):
                yield item, head


def _has_line(state: State, document: Document, handoff: Handoff) -> bool:
    link = _link(state, handoff).rpartition("]")[2]
    return any(link in document.block(item) for item in document.items("handoffs"))


def _updated(state: State, document: Document, handoff: Handoff) -> Document:
    found = sorted(_generated(document, handoff), key=lambda pair: pair[0].start)
    # Bottom first, so that the line numbers of the others stay true.
    for position, (item, head) in reversed(list(enumerate(found))):
        line = document.lines[item.start].rstrip("\r\n")
        ours = re.escape(f"{head}: {_link(state, handoff)}")
        untouched = re.fullmatch(rf"\s*\S+\s+{ours}(?: {LITERAL})?\s*", document.block(item))
        if untouched and (position or not handoff.is_open):
            document = document.remove([item])
        elif head != (current := _current_head(state, handoff)):
            document = document.splice(item.start, item.start + 1, [line.replace(head, current, 1)])
    return document


def step_for(state: State, fragment: str | None, summary: str) -> str:
    """The identity of the step that the fragment names, or that the summary says in the same words."""
    if fragment is not None:
        return name_of(state, open_step(state, fragment)).id
    step = next((each for each in state.status.steps() if _words(each.text) == _words(summary)), None)
    return name_of(state, step).id if step else ""


def _words(text: str) -> str:
    return item_key(text.replace("`", "").rstrip(".。 "))


def _tied_step(state: State, offer: Record) -> Item | None:
    """While it is open."""
    if not (identity := text_of(offer, "step")):
        return None
    return {name.id: item for item, name in identify(state, "next").names.items() if not item.done}.get(identity)


def handed_off(ledger: HandoffLedger) -> set[str]:
    """The identities of the steps that wait for a handoff."""
    return {step for each in ledger.live if (step := text_of(each.offer, "step"))}


def remark_on_tie(changes: Changes, offer: Record) -> None:
    """An offer may be for only a part of its step, and the offerer can still cancel it."""
    if step := _tied_step(changes.state, offer):
        changes.remarks.append(changes.state.say("Verifying it will close the step: {step}", step=clip(step.text, 80)))


def step_proof(state: State, handoff: Handoff, passed: Record) -> Record:
    """For the verdict's record: the probes that showed its step to be done, or why it stays open."""
    step = _tied_step(state, handoff.offer)
    if not (step and (names := probes_of(step.text, state.settings))):
        return {}
    why = unproven(state, [step.text], [ProbeResult(name, verdict) for name, verdict in passed.items()])
    return {"step_open": mask(why[step.text])} if why else {"step_probes": names}


def close_verified(changes: Changes, ledger: HandoffLedger) -> None:
    """Say under Progress what was built, and close its step.

    Only in the write that brings the verdict, so that someone can open the step again afterwards.
    """
    state = changes.state
    for verdict in (record for record in state.trail.added if record["kind"] == KIND + "verify"):
        for handoff in filter(None, map(ledger.handoffs.get, texts_of(verdict, "of"))):
            built = mask(text_of(handoff.completion or {}, "summary") or handoff.summary)
            if all(item_key(item.text) != item_key(built) for item in changes.status.items("progress")):
                changes.status = changes.status.add("progress", [built], state.file_language)
            if step := _tied_step(changes.state, handoff.offer):
                _close(changes, step, verdict)


def _close(changes: Changes, step: Item, verdict: Record) -> None:
    say = changes.state.say
    needed = probes_of(step.text, changes.state.settings)
    if unshown := [name for name in needed if name not in texts_of(verdict, "step_probes")]:
        why = text_of(verdict, "step_open") or say("Not run: {probes}", probes=unshown[0])
        changes.remarks.append(still_open(step.text, why, say))
    else:
        changes.status = changes.status.tick(step)
        changes.remarks.append(say("Closed its step: {step}", step=step.text))
