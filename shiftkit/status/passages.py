"""Where to look in a file in which no open step was found."""

import re
from collections.abc import Iterator, Mapping, Sequence

from shiftkit.status import vocabulary
from shiftkit.status.blocks import Block
from shiftkit.status.headings import FAIR, MAPPED, is_finished, is_past, meaning_of
from shiftkit.status.outline import FIELD_LABELS, HEADINGS, Item, Passage, Role, Section
from shiftkit.status.words import is_placeholder, looks_done, mentions

_MOST = 3
_FIELDS = tuple(label for pair in FIELD_LABELS.values() for label in pair)


def passages(
    root: Block, sections: Sequence[Section], items: Sequence[Item], mapped: Mapping[str, Role | None]
) -> tuple[Passage, ...]:
    """Empty where a section for steps is plainly empty or done, and nothing else speaks of open work."""
    if any(each.role == "next" and each.heading in HEADINGS["next"] and each.level == 2 for each in sections):
        return ()
    steps = [each for each in sections if each.role == "next"]
    scored = sorted(_scored(root, mapped), key=lambda pair: -pair[0])
    settled = any(item.role == "next" for item in items) or any(each.level <= 2 for each in steps)
    unread = [
        passage
        for score, passage in scored
        if (score >= 2 or not settled) and not any(each.start == passage.start for each in steps)
    ]
    return tuple(unread[:_MOST])


def _scored(parent: Block, mapped: Mapping[str, Role | None]) -> Iterator[tuple[int, Passage]]:
    """Each stretch under a heading, with how much it speaks of what is still to do."""
    meaning = meaning_of(parent.text, mapped)
    if meaning and meaning.rank == MAPPED and meaning.role != "next":
        return
    own = [block for block in parent.children if block.kind != "heading" or block.is_label]
    entries = [each for block in own for each in (block, *block.walk()) if _may_be_open(each)]
    has_other_role = meaning and meaning.role != "next" and meaning.rank <= FAIR
    if entries and (parent.level <= 1 or not has_other_role):
        score = 2 * (mentions(parent.text, vocabulary.AHEAD) or bool(meaning and meaning.role == "next"))
        score += min(2, sum(mentions(each.text, vocabulary.AHEAD) for each in entries))
        yield score, Passage(parent.text, parent.start if parent.level else own[0].start, own[-1].end)
    for block in parent.children:
        if block not in own and (block.level == 1 or not (is_finished(block.text) or is_past(block.text))):
            yield from _scored(block, mapped)


def _may_be_open(block: Block) -> bool:
    if (block.bullet and block.bullet.ticked) or re.match("|".join(_FIELDS), block.text):
        return False
    return block.kind != "heading" and not is_placeholder(block.text) and not looks_done(block.text)
