"""What was done to the status file in an editor since shiftkit last wrote it."""

import re
from typing import NamedTuple

from shiftkit.base.assets import template
from shiftkit.base.messages import Language
from shiftkit.base.secrets import mask
from shiftkit.notes.facts.typed import under_own_heading
from shiftkit.notes.identity import Identified, Name, identify
from shiftkit.notes.vanished import newly_vanished
from shiftkit.status.outline import Item, Role, item_key
from shiftkit.status.syntax import parse_bullet
from shiftkit.workspace.folds.ledger import Edit
from shiftkit.workspace.folds.shifts import SHIFT_KINDS
from shiftkit.workspace.state import State

TRACKED: tuple[Role, ...] = ("progress", "next", "pitfalls", "index")
_TEXT_LIMIT = 500


class HandEdits(NamedTuple):
    """`adopted` has the labels of lines that a relay must never retire."""

    edits: list[Edit]
    adopted: list[str]


def is_past(state: State, pitfall: Item) -> bool:
    """Ticked, or struck through as a whole. In a pitfall, ✅ may mean "do this", and a struck word is a correction."""
    boxed = re.match(r"\s*\S+\s+\[[xX]\]", state.status.block(pitfall))
    return pitfall.done and bool(boxed or re.fullmatch(r"~~.*~~.{0,12}", pitfall.text))


def hand_edit(op: str, item: Item, name: Name) -> Edit:
    return name.edit(op, mask(item.text)[:_TEXT_LIMIT], hand=True)


def hand_edits(state: State) -> HandEdits:
    sections = {role: identify(state, role) for role in TRACKED}
    if not state.trail.of_kind(*SHIFT_KINDS) and not _began_as_ours(state):
        labels = (_adopted_label(item, name) for section in sections.values() for item, name in section.names.items())
        return HandEdits([], list(dict.fromkeys(labels)))
    found = HandEdits([], [])
    for role, section in sections.items():
        _notice_section(state, role, section, found)
    # The record keeps the words of what vanished, so that it can be brought back.
    lost = {edit.label: edit for edit in newly_vanished(state)}
    lost |= {edit.label: lost[edit.label]._replace(op=edit.op) for edit in found.edits if edit.label in lost}
    return found._replace(edits=[*lost.values(), *(edit for edit in found.edits if edit.label not in lost)])


def _began_as_ours(state: State) -> bool:
    """Whether the file still has the hint that `init` writes, so that nothing in it predates shiftkit."""
    return any(template(language, "STATUS.md").splitlines()[4] in state.status.text for language in Language)


def _adopted_label(item: Item, name: Name) -> str:
    """A step that was already ticked has a label of its own, so that nobody is said to have closed it."""
    return f"done:{name.key}" if item.role == "next" and item.done else name.label


def _notice_section(state: State, role: Role, section: Identified, found: HandEdits) -> None:
    ledger = state.ledger
    unclosed = _maybe_not_closed(state, section) if section.gone and role == "next" else set()
    found.edits.extend(name.edit("forget", hand=True) for name in section.reworded)
    found.edits.extend(name.edit("forget" if name in unclosed else "drop", hand=True) for name in section.gone)
    # A new line may be an edit of one that predates shiftkit, or stand in a list that is someone's own.
    was_adopted = any(ledger.entries[name.label].adopted for name in (*section.reworded, *section.gone))
    ours = [] if was_adopted else under_own_heading(state, role)
    # Of two lines with one text, the open one is meant.
    present = {section.names[item].key: item for item in sorted(section.names, key=lambda item: not item.done)}
    for item in sorted(present.values(), key=lambda item: item.start):
        name = section.names[item]
        is_known, is_closed = name.label in ledger.entries, role == "next" and name.key in ledger.closed
        # A closed step that is open again waits for a relay to report it.
        if (is_closed and not item.done) or (not is_known and _adopted_label(item, name) in ledger.entries):
            continue
        if not is_known:
            found.edits.append(hand_edit("add", item, name))
            found.adopted.extend([] if item in ours or (item.stream and not was_adopted) else [name.label])
        if role == "next" and item.done and not is_closed:
            found.edits.append(hand_edit("close", item, name))


def _maybe_not_closed(state: State, steps: Identified) -> set[Name]:
    """The gone steps that may have been rewritten, or that stand open elsewhere, as in an older block of a log."""
    bullets = filter(None, map(parse_bullet, state.status.lines))
    standing = {item_key(bullet.text) for bullet in bullets if not bullet.ticked}
    standing -= {item_key(item.text) for role in ("progress", "next") for item in state.status.items(role)}
    new = {item for item, name in steps.names.items() if name.label not in state.ledger.entries}
    # The records lack the words of a line that predates shiftkit, so any new one could be its successor.
    unknown = {name for name, entry in steps.gone.items() if not entry.text and new - {*steps.reworded.values()}}
    return {name for name in steps.gone if name.key in standing} | steps.in_doubt.keys() | unknown
