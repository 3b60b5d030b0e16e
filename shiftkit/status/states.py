"""Giving each block its role, state and key, once the sections and their items are known."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from shiftkit.status import vocabulary
from shiftkit.status.blocks import Piece
from shiftkit.status.headings import MAPPED, STRONG, is_finished, is_past, meaning_of, stamp_of
from shiftkit.status.outline import Block, Item, Role, Section, Standing, item_key
from shiftkit.status.sections import Found
from shiftkit.status.syntax import without_comments
from shiftkit.status.words import is_one_of, is_placeholder, is_report, looks_done, mentions

_LEAST_IN_A_LOG = 3


class _Judgement(NamedTuple):
    state: Standing
    done: bool = False


_STEP, _GAP, _NOTE = _Judgement("step"), _Judgement("gap"), _Judgement("note")
_OVER = _Judgement("history", done=True)


def judged(
    root: Piece,
    title: Piece | None,
    found: Sequence[Found],
    current: Sequence[Section],
    items: Sequence[Item],
    mapped: Mapping[str, Role | None],
) -> tuple[Block, ...]:
    """The tree. The open steps among `items` are its steps, with what stands under them, so no two readers differ."""
    roles = {block: each.role for each in found for block in (each.block, *each.block.walk())}
    entries = {item.start: item for item in items} | {item.start: item for item in items if item.role == "next"}
    in_force = {section.start for section in current}
    lists = {
        each.block.start: _NOTE if each.block.start in in_force and not each.done else _OVER
        for each in found
        if each.role == "next"
    }

    def judge(block: Piece, around: _Judgement, is_replaced: bool) -> _Judgement:
        item = entries.get(block.start)
        if item and item.role == "next":
            return _OVER if item.done else _STEP
        if block.start in lists:
            return lists[block.start]
        if block.kind != "heading":
            return _of_entry(block, around, item)
        if block is title:
            return around
        return _OVER if is_replaced else _of_heading(block.text, around, mapped)

    def under(parent: Piece, around: _Judgement) -> tuple[Block, ...]:
        replaced = () if roles.get(parent) in ("pitfalls", "decisions") else _older_entries(parent)
        blocks = []
        for block in parent.inside:
            own, item = judge(block, around, block in replaced), entries.get(block.start)
            # What explains a gap is no gap itself.
            children = under(block, _NOTE if own is _GAP and block.kind != "heading" else own) if block.inside else ()
            # Neither is the heading over gaps, or over a part of a step.
            state = "note" if block.kind == "heading" and not item and own in (_GAP, _STEP) else own.state
            span = block.start, block.text_end, block.end
            box = block.bullet.box if block.bullet else None
            role = item.role if item else roles.get(block)
            key = item_key(item.text if item else without_comments(block.text))
            blocks.append(Block(block.kind, block.text, *span, block.level, box, role, state, own.done, key, children))
        return tuple(blocks)

    return under(root, _NOTE)


def _older_entries(parent: Piece) -> set[Piece]:
    """In a log of dated or numbered headings, all but the newest."""
    headings = (block for block in parent.inside if block.kind == "heading" and not block.is_label)
    stamps = {block: stamp for block in headings if (stamp := stamp_of(block.text))}
    newest = max(stamps.values()) if len(stamps) >= _LEAST_IN_A_LOG else ()
    return {block for block, stamp in stamps.items() if stamp < newest}


def _of_heading(text: str, around: _Judgement, mapped: Mapping[str, Role | None]) -> _Judgement:
    meaning = meaning_of(text, mapped)
    if meaning and meaning.rank == MAPPED:
        return _OVER if meaning.role == "progress" else _NOTE
    is_mended = mentions(text, vocabulary.MENDED)
    if is_past(text) or mentions(text, vocabulary.CHANGELOG) or is_one_of(text, "history"):
        return _OVER
    if mentions(text, vocabulary.GAPS) and not is_mended:
        return _GAP
    if is_finished(text) or meaning == ("progress", STRONG, True):
        return _OVER
    if is_mended or mentions(text, vocabulary.LOG) or _is_stamped(text):
        return _Judgement("history", around.done)
    is_apart = meaning and meaning.exact and (around is _STEP or meaning.role not in (None, "progress"))
    return _NOTE if is_apart else around


def _is_stamped(heading: str) -> bool:
    return re.search(r"(?i)\d{4}-\d\d-\d\d|^\W*v?\d+\.\d+\.\d+|\bsessions? \d", heading) is not None


def _of_entry(block: Piece, around: _Judgement, item: Item | None) -> _Judgement:
    if block.kind in ("code", "added", "rule"):
        return around if around.state == "history" else _NOTE
    if block.bullet and block.boxed:
        return _OVER if block.bullet.ticked else around
    text = without_comments(block.text)
    if block.kind == "row" and any(map(_is_awaited, text.split("|")[2:])):
        return _GAP
    if text.lstrip("* ").startswith("~~"):
        return _OVER
    if around.done and around.state == "history":
        return around
    if (item and item.done) or ((around in (_STEP, _GAP) or block.kind == "bullet") and looks_done(text)):
        # "✅ Login is in auth.py" still says how things are.
        return _Judgement("note", done=True) if around.state == "note" and "✅" in text else _OVER
    is_remark = around is _STEP and (is_report(text) or text.rstrip("* ").endswith(("?", "？")))
    return _NOTE if is_remark or (around in (_STEP, _GAP) and is_placeholder(text)) else around


def _is_awaited(cell: str) -> bool:
    return cell.strip().startswith(("❌", "⬜", "🔲", "⏳")) or is_one_of(cell, vocabulary.AWAITED)
