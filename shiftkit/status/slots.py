"""Whether a section is written to, and where in it new bullets go."""

from collections.abc import Sequence

from shiftkit.status.blocks import Block
from shiftkit.status.headings import FAIR, is_finished
from shiftkit.status.outline import INLINE_LEVEL, Item, Section, Slot
from shiftkit.status.sections import Found


def section_of(found: Found, items: Sequence[Item]) -> Section:
    block = found.block
    writable = not found.done and block.level != INLINE_LEVEL
    writable = writable and (found.role == "next" or found.rank <= FAIR)
    tail = _tail(block, items)
    first = next((item for item in items if not item.done), None)
    head = _slot_at(block, first, before=True) if first else tail
    return Section(found.role, block.text, block.level, block.start, block.end, writable, head, tail)


def _tail(section: Block, items: Sequence[Item]) -> Slot:
    """After the last item that is not under a finished sub-heading, or else at the top of the section."""
    finished = [each for each in section.walk() if each.kind == "heading" and is_finished(each.text)]
    for item in reversed(items):
        if not any(each.start <= item.start < each.end for each in finished):
            return _slot_at(section, item, before=False)
    lead = [block for block in section.opening() if block.kind != "other"]
    last = lead[-1] if lead else None
    if last is None:
        return Slot(section.text_end)
    return Slot(last.end, last.start if last.kind == "bullet" else None)


def _slot_at(section: Block, item: Item, *, before: bool) -> Slot:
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
