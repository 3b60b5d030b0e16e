"""A handoff that is tied to a step: the step waits meanwhile, and closes when the handoff is verified."""

from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.text import clip
from shiftkit.notes.fragments import open_step
from shiftkit.notes.identity import identify, name_of
from shiftkit.status.outline import Item, item_key
from shiftkit.team.handoffs.handoff import KIND
from shiftkit.team.handoffs.ledger import Ledger
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.state import State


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


def handed_off(ledger: Ledger) -> set[str]:
    """The identities of the steps that wait for a handoff."""
    live = (each for each in ledger.recent if each.is_open and not each.lapsed(ledger.state.now))
    return {step for each in live if (step := text_of(each.offer, "step"))}


def remark_on_tie(changes: Changes, offer: Record) -> None:
    """An offer may be for only a part of its step, and the offerer can still cancel it."""
    if step := _tied_step(changes.state, offer):
        changes.remarks.append(changes.state.say("Verifying it will close the step: {step}", step=clip(step.text, 80)))


def close_verified(changes: Changes, ledger: Ledger) -> None:
    """Only in the write that brings the verdict, so that someone can open the step again afterwards."""
    verdicts = (record for record in changes.state.trail.added if record["kind"] == KIND + "verify")
    for handoff in filter(None, (ledger.handoffs.get(name) for each in verdicts for name in texts_of(each, "of"))):
        if step := _tied_step(changes.state, handoff.offer):
            changes.status = changes.status.tick(step)
            changes.remarks.append(changes.state.say("Closed its step: {step}", step=step.text))
