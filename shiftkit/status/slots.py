"""Whether a section is written to, and where new bullets and new sections go."""

import re
from collections.abc import Iterable, Sequence

from shiftkit.status import vocabulary
from shiftkit.status.blocks import Piece
from shiftkit.status.headings import FAIR, MAPPED, is_deferred, is_finished, meaning_of, stamp_of
from shiftkit.status.markdown import Scanned
from shiftkit.status.outline import INLINE_LEVEL, LABEL_LEVEL, Item, Section, Slot
from shiftkit.status.sections import Found
from shiftkit.status.words import mentions

_DEEPEST_HEADING = 6


def section_of(found: Found, items: Sequence[Item], layout: Scanned) -> Section:
    block = found.block
    tail = _tail(found, items)
    first = next((item for item in items if not (item.done or item.deferred)), None)
    head = _slot_at(block, first, before=True) if first else tail
    if around := layout.generated_around(head.line):
        head = Slot(around[0], announce=True)
    if around := layout.generated_around(tail.line):
        tail = Slot(around[1], announce=True)
    writable = _is_writable(found, items) and not layout.generated_around(block.text_end)
    is_dated = found.stamp and found.entry is not block and found.rank != MAPPED and found.role != "decisions"
    day = "{:04}-{:02}-{:02}".format(*found.stamp) if is_dated else None
    return Section(found.role, block.text, block.level, block.start, block.end, writable, head, tail, day)


def _is_writable(found: Found, items: Sequence[Item]) -> bool:
    if found.done or found.block.level == INLINE_LEVEL:
        return False
    if found.rank == MAPPED:
        return True
    if found.role == "next":
        # "Quick start for the next session" holds commands.
        return not is_deferred(found.block.text) and (found.exact or bool(items) or not found.block.children)
    return found.rank <= FAIR


def new_sections_line(top: Piece, layout: Scanned) -> int | None:
    """Above a log that has its newest entry first. None for the end of the file."""
    headings = [block for block in top.children if block.kind == "heading" and block.level == 2]
    logs = [each for each in headings if _is_newest_first(each.children) and not _is_worked_in(each)]
    if _is_newest_first(headings):
        logs += (each for each in headings if stamp_of(each.text))
    if not logs:
        return layout.body_end
    line = min(each.start for each in logs)
    return (layout.generated_around(line) or (line,))[0]


def _is_worked_in(heading: Piece) -> bool:
    meaning = meaning_of(heading.text, {})
    return meaning is not None and meaning.role is not None and meaning.rank <= FAIR


def _is_newest_first(blocks: Iterable[Piece]) -> bool:
    listed = (block for block in blocks if block.kind not in ("prose", "code"))
    texts = (block.text[:24] if block.kind == "bullet" else block.text for block in listed)
    stamps = [stamp for text in texts if (stamp := stamp_of(text))]
    return len(stamps) > 1 and stamps[0] > stamps[-1]


def _tail(found: Found, items: Sequence[Item]) -> Slot:
    """After the last item that is not under a finished or deferred sub-heading, or else at the top of the section."""
    section = found.block
    is_log = found.role == "progress" and _is_newest_first(section.children)
    top = next((block for block in section.children if block.kind not in ("prose", "quote", "code", "rule")), None)
    if is_log and top and top.kind == "bullet":
        return Slot(top.start, top.start)
    headings = [each for each in section.walk() if each.kind == "heading"]
    finished = [each for each in headings if is_finished(each.text)]
    for item in () if is_log and top and top.kind == "heading" else reversed(items):
        above = [each for each in headings if each.start <= item.start < each.end]
        if item.deferred or any(each in finished for each in above):
            continue
        slot = _slot_at(section, item, before=False)
        if found.role in ("decisions", "handoffs") or section.level >= _DEEPEST_HEADING:
            return slot
        is_astray = item.form in ("row", "heading") or not all(_sorts(each, found) for each in above)
        if not is_astray or (found.role == "index" and item.form == "row"):
            return slot
        level = above[0].level if above else section.level + 1
        return Slot(_last_line(above[0]) if above else slot.line, announce=True, under=min(level, LABEL_LEVEL))
    lead = [block for block in section.opening() if block.kind not in ("code", "rule")]
    last = lead[-1] if lead else None
    if last is None:
        return Slot(section.text_end)
    return Slot(last.end, last.start if last.kind == "bullet" else None)


def _sorts(heading: Piece, found: Found) -> bool:
    """Whether any new entry fits under this sub-heading, as it does under `Short term` but not `Database`."""
    if heading.children and heading.children[0].kind == "added":
        return True
    meaning = meaning_of(heading.text, {})
    if stamp_of(heading.text) or not meaning:
        return mentions(heading.text, vocabulary.OTHER) and not re.search(r"\d", heading.text)
    return meaning.role == found.role


def _last_line(heading: Piece) -> int:
    """Where its own contents end: ahead of a closing rule, and of any section that was cut out of it."""
    ends = (each.text_end if each.kind == "heading" else each.end for each in heading.walk() if each.kind != "rule")
    return max(ends, default=heading.text_end)


def _slot_at(section: Piece, item: Item, *, before: bool) -> Slot:
    if item.form == "bullet":
        top = next(each for each in section.walk() if each.kind == "bullet" and each.start <= item.start < each.end)
        return Slot(top.start if before else top.end, top.start)
    start = item.start
    if item.form == "row":
        rows = {each.start for each in section.walk() if each.kind == "row"}
        line = start
        while line in rows:
            line += -1 if before else 1
        return Slot(line + 1 if before else line, announce=True)
    if before or item.role == "next":
        return Slot(start if before else item.end, announce=True)
    # The item may end in a section of another role, which must not receive the bullets.
    own = (each.text_end if each.kind == "heading" else each.end for each in section.walk() if each.start < item.end)
    return Slot(max(own), announce=True)
