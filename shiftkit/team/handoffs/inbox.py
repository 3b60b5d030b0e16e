"""What waits for an agent, as a list or as a graph."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple, get_args

from shiftkit.base import times
from shiftkit.base.messages import Language, msg
from shiftkit.base.phrases import clauses, labelled, word
from shiftkit.base.records import text_of, texts_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip, shell_word, some_of
from shiftkit.team.handoffs import wording
from shiftkit.team.handoffs.handoff import Handoff
from shiftkit.team.handoffs.ledger import HandoffLedger
from shiftkit.team.handoffs.table import PRIORITIES, Phase, Priority
from shiftkit.team.wording import glossed
from shiftkit.workspace.state import State

# Within one priority, finishing comes before starting.
Action = Literal["complete", "verify", "accept", "wait"]
_ACTIONS = get_args(Action)
_NEXT: dict[Phase, Action] = {"offered": "accept", "accepted": "complete", "completed": "verify"}


class InboxEntry(NamedTuple):
    """`action` is the next move: `accept`, `complete`, `verify`, or `wait` for the handoffs in `waits_for`.

    `until` is when the offer or the lease runs out. `notes` are findings, evidence and accepted changes.
    `branch` names the unmerged branch that has the offer, if no working tree has it.
    """

    id: str
    summary: str
    state: Phase
    action: Action
    command: str
    priority: Priority
    tier: str | None
    by: str
    to: str
    holder: str | None
    verifier: str
    until: datetime | None
    parent: str | None
    waits_for: tuple[str, ...]
    package: str
    notes: tuple[str, ...]
    branch: str | None = None


class Inbox(NamedTuple):
    handoffs: tuple[InboxEntry, ...]
    lines: tuple[str, ...]


def waiting_for(state: State) -> list[InboxEntry]:
    """The caller's entries, by priority."""
    return entries(HandoffLedger(state), everyone=False)


def entries(ledger: HandoffLedger, *, everyone: bool) -> list[InboxEntry]:
    found = []
    for handoff in (each for each in ledger.recent if each.is_open):
        action = _own_action(ledger.state, handoff)
        if action or everyone:
            theirs: Action = "wait" if handoff.lapsed(ledger.state.now) else _NEXT[handoff.recorded]
            found.append(_entry(ledger, handoff, action or theirs))
    return sorted(found, key=lambda e: (e.action == "wait", PRIORITIES.index(e.priority), _ACTIONS.index(e.action)))


def _own_action(state: State, handoff: Handoff) -> Action | None:
    if handoff.recorded == "completed":
        return "verify" if handoff.plays(state.me, "verifier") else None
    if handoff.plays(state.me, "holder"):
        return "complete"
    # An offer is there to take until it lapses, and a claim once it has.
    lapsed = handoff.lapsed(state.now)
    free = lapsed if handoff.recorded == "accepted" else not lapsed
    return "accept" if free and handoff.plays(state.me, "receiver") else None


def _entry(ledger: HandoffLedger, handoff: Handoff, action: Action) -> InboxEntry:
    state, offer = ledger.state, handoff.offer
    unmet = ledger.unmet(handoff) if action == "accept" else {}
    notes = wording.caveats(handoff)
    if action == "verify":
        notes.append(msg("Evidence: {evidence}", evidence=some_of(wording.evidence(handoff.completion or {}), 5)))
    else:
        notes += wording.findings(handoff)[-1:]
    for name, phase in unmet.items():
        dead = msg("can never be verified") if ledger.is_closed(name) else ""
        notes.append(msg("Waits for {name} ({phase})", name=name, phase=clauses((word(phase), dead))))
    return InboxEntry(
        id=handoff.id,
        summary=mask(handoff.summary),
        state=handoff.state(state.now),
        action="wait" if unmet else action,
        command=f"shiftkit show {shell_word(next(iter(unmet)))}" if unmet else _command(handoff, action),
        priority=handoff.priority,
        tier=text_of(offer, "tier") or None,
        by=handoff.offerer.name,
        to=handoff.to,
        holder=handoff.holder.name if handoff.holder else None,
        verifier=handoff.verifier,
        until=handoff.until,
        parent=text_of(offer, "parent") or None,
        waits_for=tuple(unmet),
        package=text_of(offer, "package"),
        notes=tuple(mask(state.say.render(note)) for note in notes),
        branch=state.known.branch_with(offer),
    )


def _command(handoff: Handoff, action: Action) -> str:
    return {
        "accept": f"shiftkit accept {handoff.id}",
        "complete": wording.complete_command(handoff),
        "verify": wording.verify_command(handoff),
        "wait": f"shiftkit offer --again {handoff.id}",
    }[action]


def describe(entry: InboxEntry, now: datetime, say: Language, *, everyone: bool = False) -> str:
    """One line, without the command."""
    marks = [say.render(word(entry.priority))] if entry.priority != "normal" else []
    marks += [say("tier {tier}", tier=glossed(entry.tier))] if entry.tier else []
    marks += [say("on {branch}", branch=entry.branch)] if entry.branch else []
    if entry.action == "complete" and entry.until and entry.state != "expired":
        marks.append(say("{left} left", left=times.span(entry.until - now)))
    elif entry.state == "expired" and entry.holder:
        marks.append(say("{holder}'s lease expired", holder=entry.holder))
    lead = {
        "accept": say("to accept, from {by}", by=entry.by),
        "complete": say("in hand"),
        "verify": say("to verify, from {holder}", holder=entry.holder),
        "wait": say("waiting, from {by}", by=entry.by),
    }[entry.action]
    if everyone:
        lead = wording.standing(entry.state, entry.to, entry.holder or "", say)
    label = say.pick((", ", "，")).join([lead, *marks])
    return say.render(labelled(f"{entry.id} {label}", clip(entry.summary, 200)))


def listing(state: State, *, everyone: bool, mermaid: bool) -> Inbox:
    ledger, say, lines = HandoffLedger(state), state.say, []
    found = entries(ledger, everyone=everyone)
    if mermaid:
        return Inbox(tuple(found), _graph(ledger))
    for entry, depth in _nested(found):
        lines.append("  " * depth + describe(entry, state.now, say, everyone=everyone))
        lines += ["  " * (depth + 1) + text for text in (*entry.notes, entry.command)]
    nothing = say("No open handoffs.") if everyone else say("Nothing waits for {name}.", name=state.me.name)
    return Inbox(tuple(found), tuple(lines or [nothing]))


def _nested(found: Sequence[InboxEntry]) -> Iterator[tuple[InboxEntry, int]]:
    """Each entry with its depth, and under it those that were split from it."""
    left = {entry.id: entry for entry in found}
    for top in sorted(found, key=lambda entry: entry.parent in left):
        stack = [(top, 0)]
        while stack:
            entry, depth = stack.pop()
            if left.pop(entry.id, None):
                yield entry, depth
                stack += [(child, depth + 1) for child in reversed(left.values()) if child.parent == entry.id]


def _graph(ledger: HandoffLedger) -> tuple[str, ...]:
    """A Mermaid flowchart of every open handoff, with those it depends on (solid) and was split from (dotted)."""
    shown = {each.id: each for each in ledger.recent if each.is_open}
    arrows = []
    for handoff in list(shown.values()):
        for arrow, names in (("-->", handoff.depends_on), ("-.->", texts_of(handoff.offer, "parent"))):
            for other in filter(None, map(ledger.current, names)):
                shown[other.id] = other
                arrows.append(f"    {_node(other)} {arrow} {_node(handoff)}")
    nodes = [f'    {_node(each)}["{_label(ledger.state, each)}"]' for each in shown.values()]
    return ("flowchart TD", *nodes, *arrows)


def _node(handoff: Handoff) -> str:
    return re.sub(r"[^0-9A-Za-z]", "_", handoff.id)


def _label(state: State, handoff: Handoff) -> str:
    phase = state.say.render(word(handoff.state(state.now)))
    text = f"{handoff.id} ({phase}): {clip(handoff.summary, 50)}"
    return re.sub(r'["#<>`&%\[\]]', lambda found: f"#{ord(found[0])};", text)
