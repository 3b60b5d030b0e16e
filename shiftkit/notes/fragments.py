"""Finding the one item that a few typed words stand for."""

from collections.abc import Sequence

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.phrases import names
from shiftkit.base.text import clip, normalized
from shiftkit.notes.steps import TRIED
from shiftkit.status.document import Document
from shiftkit.status.outline import Item, item_key, spelling_key
from shiftkit.status.streams import FROM
from shiftkit.status.syntax import parse_bullet
from shiftkit.workspace.other_notes import read_only_notes
from shiftkit.workspace.state import State


def match(fragment: str, items: Sequence[Item]) -> Item | None:
    """The whole text goes before a part of it, and the case that was typed before any other."""
    holding = _holding(fragment, items)
    matches = [item for item in holding if item_key(item.text) == item_key(fragment)] or holding
    if len({item_key(item.text) for item in matches}) == 1:
        spelt = list({spelling_key(item.text): item for item in reversed(matches)}.values())
        matches = [item for item in spelt if fragment in item.text] or spelt
    if len(matches) > 1:
        text, count, listed = clip(fragment, 40), len(matches), _listed(matches)
        reason = msg(
            "{fragment!r} fits {count} items; give more of the text:\n{items}", fragment=text, count=count, items=listed
        )
        raise BadInput(reason, code="ambiguous")
    return matches[0] if matches else None


def open_parts(notes: Document) -> list[Item]:
    """The bullets directly under open steps that are not ticked, apart from the dead ends and origins that we note."""
    parts = (
        Item("next", text, start, end, done=False)
        for step in notes.steps()
        for text, (start, end) in zip(step.children, step.child_spans, strict=True)
        if not text.startswith(TRIED + FROM)
    )
    return [part for part in parts if (bullet := parse_bullet(notes.lines[part.start])) and not bullet.ticked]


def other_boxes(notes: Document) -> list[Item]:
    """The empty checkboxes that are no steps. An option of a question is the owner's to tick."""
    taken = {step.start for step in notes.steps()}
    taken.update(number for each in notes.sections("decisions") for number in range(each.start, each.end))
    boxes = ((at, parse_bullet(line)) for at, line in enumerate(notes.lines) if "[ ]" in line and at not in taken)
    return [Item("next", box.text, at, at + 1, done=False) for at, box in boxes if box and box.box == " "]


def closable(notes: Document) -> list[Item]:
    """All that `--close` can tick, in the order in which it is offered."""
    return [*notes.steps(), *open_parts(notes), *other_boxes(notes)]


def match_closable(fragment: str, notes: Document) -> Item | None:
    return match(fragment, notes.steps()) or match(fragment, open_parts(notes)) or match(fragment, other_boxes(notes))


def no_match(state: State, fragment: str, items: Sequence[Item], *, of_any_kind: bool = False) -> BadInput:
    read_only = read_only_notes(state)
    elsewhere = next((name for name, notes in read_only.items() if _holding(fragment, notes.steps())), None)
    file, fragment = elsewhere or names([state.paths.status, *read_only]), clip(fragment, 40)
    if elsewhere:
        reason = msg(
            "{fragment!r} is in {file}, which shiftkit only reads; edit it there", fragment=fragment, file=file
        )
        return BadInput(reason, code="no_match")
    if of_any_kind:
        reason = msg("no open step, pitfall or index entry in {file} holds {fragment!r}", file=file, fragment=fragment)
    else:
        reason = msg("no open step in {file} holds {fragment!r}", file=file, fragment=fragment)
    listing = msg("{reason}; there is:\n{items}", reason=reason, items=_listed(items))
    return BadInput(listing if items else reason, code="no_match")


def holds(text: str, fragment: str) -> bool:
    return normalized(fragment).replace("`", "") in normalized(text).replace("`", "")


def _holding(fragment: str, items: Sequence[Item]) -> list[Item]:
    return [item for item in items if holds(item.text, fragment)]


def _listed(items: Sequence[Item]) -> str:
    shown = " | ".join(clip(item.text, 60) for item in items[:5])
    return msg("{items} | and {count} more", items=shown, count=len(items) - 5) if items[5:] else shown
