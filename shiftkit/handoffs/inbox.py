"""What waits for an agent."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.text import clip, some_of
from shiftkit.handoffs import wording
from shiftkit.handoffs.ledger import Ledger
from shiftkit.handoffs.state import Handoff
from shiftkit.handoffs.table import PRIORITIES
from shiftkit.store.records import text_of, texts_of
from shiftkit.store.secrets import mask
from shiftkit.workspace.workspace import Workspace

# Within one priority, finishing comes before starting.
_ACTIONS = ("complete", "verify", "accept", "wait")


class Entry(NamedTuple):
    """`action` is the next step: `accept`, `complete`, `verify`, or `wait` for the handoffs in `waits_for`.

    `until` is when the offer or the lease runs out. `notes` are findings, evidence and accepted changes.
    """

    id: str
    summary: str
    state: str
    action: str
    command: str
    priority: str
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


class Inbox(NamedTuple):
    handoffs: tuple[Entry, ...]
    lines: tuple[str, ...]


def waiting_for(ws: Workspace) -> list[Entry]:
    """The caller's entries, by priority."""
    return entries(Ledger(ws), everyone=False)


def entries(ledger: Ledger, *, everyone: bool) -> list[Entry]:
    found = []
    for handoff in (each for each in ledger.recent if each.is_open):
        action = _own_action(ledger.ws, handoff)
        if action or everyone:
            theirs = {"offered": "accept", "accepted": "complete"}.get(handoff.recorded, "verify")
            found.append(_entry(ledger, handoff, action or ("wait" if handoff.lapsed(ledger.ws.now) else theirs)))
    return sorted(found, key=lambda e: (e.action == "wait", PRIORITIES.index(e.priority), _ACTIONS.index(e.action)))


def _own_action(ws: Workspace, handoff: Handoff) -> str | None:
    if handoff.recorded == "completed":
        return "verify" if handoff.plays(ws.me, "verifier") else None
    if handoff.plays(ws.me, "holder"):
        return "complete"
    # An offer is there to take until it lapses, and a claim once it has.
    free = handoff.lapsed(ws.now) == (handoff.recorded == "accepted")
    return "accept" if free and handoff.plays(ws.me, "receiver") else None


def _entry(ledger: Ledger, handoff: Handoff, action: str) -> Entry:
    ws, offer = ledger.ws, handoff.offer
    unmet = ledger.unmet(handoff) if action == "accept" else {}
    notes = wording.caveats(handoff, ws.say)
    if action == "verify":
        notes.append(ws.say("Evidence: ", "证据：") + some_of(wording.evidence(handoff.completion or {}), 5))
    else:
        notes += wording.findings(handoff, ws.say)[-1:]
    notes += [
        ws.say(f"Waits for {name} ({state}", f"等待 {name} ({wording.word(state, ws.say)}")
        + (ws.say(", can never be verified)", "，不可能再通过验收)") if ledger.is_closed(name) else ")")
        for name, state in unmet.items()
    ]
    return Entry(
        id=handoff.id,
        summary=mask(handoff.summary),
        state=handoff.state(ws.now),
        action="wait" if unmet else action,
        command=f"shiftkit show {next(iter(unmet))}" if unmet else _command(handoff, action),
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
        notes=tuple(map(mask, notes)),
    )


def _command(handoff: Handoff, action: str) -> str:
    if action == "wait":
        return f"shiftkit offer --again {handoff.id}"
    count = len(texts_of(handoff.offer, "acceptance"))
    flags = {"complete": " --artifact PATH", "verify": "".join(f" --criterion {n + 1}" for n in range(count))}
    return f"shiftkit {action} {handoff.id}{flags.get(action, '')}"


def describe(ws: Workspace, entry: Entry, *, everyone: bool = False) -> str:
    """One line, without the command."""
    say = ws.say
    marks = [wording.word(entry.priority, say)] if entry.priority != "normal" else []
    marks += [say(f"tier {entry.tier}", f"档位 {entry.tier}")] if entry.tier else []
    if entry.action == "complete" and entry.until and entry.state != "expired":
        left = times.span(entry.until - ws.now, say)
        marks.append(say(f"{left} left", f"还剩 {left}"))
    elif entry.state == "expired" and entry.holder:
        marks.append(say(f"{entry.holder}'s lease expired", f"{entry.holder} 的租约已过期"))
    lead = {
        "accept": say(f"to accept, from {entry.by}", f"待接手，来自 {entry.by}"),
        "complete": say("in hand", "进行中"),
        "verify": say(f"to verify, from {entry.holder}", f"待验收，来自 {entry.holder}"),
        "wait": say(f"waiting, from {entry.by}", f"等待中，来自 {entry.by}"),
    }[entry.action]
    if everyone:
        lead = wording.standing(entry.state, entry.to, entry.holder or "", say)
    return f"{entry.id} {say(', ', '，').join([lead, *marks])}{say(': ', '：')}{clip(entry.summary, 200)}"


def listing(ws: Workspace, *, everyone: bool) -> Inbox:
    found = entries(Ledger(ws), everyone=everyone)
    lines = []
    for entry, depth in _nested(found):
        under = [*entry.notes, entry.command]
        lines += ["  " * depth + text for text in (describe(ws, entry, everyone=everyone), *(f"  {u}" for u in under))]
    nothing = ws.say("No open handoffs.", "没有进行中的任务交接。")
    if not everyone:
        nothing = ws.say(f"Nothing waits for {ws.me.name}.", f"没有等待 {ws.me.name} 的任务。")
    return Inbox(tuple(found), tuple(lines or [nothing]))


def _nested(found: Sequence[Entry]) -> Iterator[tuple[Entry, int]]:
    """Each entry with its depth, and under it those that were split from it."""
    left = {entry.id: entry for entry in found}
    for top in sorted(found, key=lambda entry: entry.parent in left):
        stack = [(top, 0)]
        while stack:
            entry, depth = stack.pop()
            if left.pop(entry.id, None):
                yield entry, depth
                stack += [(child, depth + 1) for child in reversed(left.values()) if child.parent == entry.id]
