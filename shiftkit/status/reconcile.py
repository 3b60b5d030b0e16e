"""Merging the lines of one node: its marker, its checkbox and its words each go their own way."""

import re
from typing import TypeVar

from shiftkit.status.bullets import with_tick
from shiftkit.status.nodes import Node, split_marker
from shiftkit.status.outline import item_key, relay_order
from shiftkit.status.words import looks_done

T = TypeVar("T")


def pick(base: T, ours: T, theirs: T) -> T:
    """The side that changed; ours if both did."""
    return theirs if ours == base else ours


def is_reworded(base: Node, side: Node) -> bool:
    return item_key(base.text) != item_key(side.text)


def merged_lines(base: Node | None, ours: Node, theirs: Node) -> list[str] | None:
    """None when the two sides changed the same words in different ways."""
    if ours.lines == theirs.lines or (base and base.lines == theirs.lines):
        return ours.lines
    if base and base.lines == ours.lines:
        return theirs.lines
    if ours.kind == "relay":
        return [max(ours.lines[0], theirs.lines[0], key=relay_order)]
    if ours.is_generated or theirs.is_generated:
        return max(ours, theirs, key=lambda node: (not node.is_generated, node.lines)).lines
    text = _merged_text(base, ours, theirs)
    if text is None:
        return None
    (our_lead, our_box, _), (their_lead, their_box, _) = (split_marker(n.kind, n.lines[0]) for n in (ours, theirs))
    old_lead, old_box, _ = split_marker(base.kind, base.lines[0]) if base else ("", None, "")
    boxes = [box for box in (our_box, their_box) if box != old_box] or [old_box]
    box = max(boxes, key=lambda each: (each not in (None, " "), each or ""))
    lines = text.split("\n")
    was_done = base is not None and looks_done(base.text)
    if not was_done and not looks_done(text) and (looks_done(ours.text) or looks_done(theirs.text)):
        if ours.kind == "bullet":
            box = "x"
        else:
            lines[0] = with_tick(lines[0])
    return [pick(old_lead, our_lead, their_lead) + ("" if box is None else f"[{box}] ") + lines[0], *lines[1:]]


def _without_ids(text: str) -> str:
    return re.sub(r"\b[fq]-[0-9a-z]{8,}\b", "", text)


def _merged_text(base: Node | None, ours: Node, theirs: Node) -> str | None:
    if base and base.text in (ours.text, theirs.text):
        return pick(base.text, ours.text, theirs.text)
    if not is_reworded(ours, theirs) or (base is None and ours.key == theirs.key and ours.key.startswith("role:")):
        return max(ours.text, theirs.text, key=lambda text: (looks_done(text), text))
    if base and _without_ids(ours.text) == _without_ids(theirs.text):  # Each side booked the same typed line.
        return max(ours.text, theirs.text)
    if base is None:
        return max(ours.text, theirs.text) if ours.kind in ("bullet", "section") and not ours.has_id else None
    if not is_reworded(base, ours):
        return theirs.text
    if not is_reworded(base, theirs):
        return ours.text
    versions = [node.text.split("\n") for node in (base, ours, theirs)]
    if len({len(lines) for lines in versions}) > 1:
        return None
    rows = list(zip(*versions, strict=True))
    return None if any(len(set(row)) == 3 for row in rows) else "\n".join(pick(*row) for row in rows)
