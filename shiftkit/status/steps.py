"""Which entries are steps: those under a heading for steps, and empty boxes. Of anything else we cannot tell."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from shiftkit.status import vocabulary
from shiftkit.status.blocks import Piece
from shiftkit.status.entries import bullet_items, items_under
from shiftkit.status.headings import FAIR, MAPPED, meaning_of
from shiftkit.status.outline import FIELD_LABELS, HEADINGS, Block, Item, Role, Section, Stretch, walk
from shiftkit.status.sections import Found
from shiftkit.status.words import is_one_of, is_placeholder, mentions, words

_MOST_PLACES = 3
_FIELDS = tuple(label for pair in FIELD_LABELS.values() for label in pair)


def all_steps(
    contents: Sequence[tuple[Found, list[Item]]], boxes: Sequence[Item], title: Piece | None, progress: Sequence[Piece]
) -> list[Item]:
    """Best first. Only in a file with no clear section for steps do all of `boxes` count, and what is in hand."""
    steps = [item for _, own in contents for item in own]
    written = [(each, own) for each, own in contents if not each.done and not _is_ours(each.block)]
    lists = [block for block in progress if is_one_of(block.text, vocabulary.IN_HAND)]
    if any(_is_clear(each, own) for each, own in written):
        steps = [*(item for heading in lists for item in checkboxes(heading) if not item.done), *steps]
    else:
        meaning = meaning_of(title.text, {}) if title else None
        if title and meaning and meaning.role == "next" and not lists and not written:
            lists = [title]
        loose = [*boxes, *(item for heading in lists for item in _listed(heading))]
        steps = sorted({item.start: item for item in loose + steps}.values(), key=lambda item: item.start)
    return _ours_last(steps, [each for each, _ in contents])


def _is_clear(section: Found, items: Sequence[Item]) -> bool:
    return any(not item.done for item in items) if section.block.is_label else section.rank <= FAIR


def _listed(heading: Piece) -> Iterator[Item]:
    """Not its prose, nor what stands under a sub-heading such as `Phase 4 notes`."""
    headings = (block for block in heading.walk() if block.kind == "heading")
    notes = [block for block in headings if is_one_of("".join(words(block.text)[-1:]), vocabulary.NOTES)]
    for item in items_under(heading, "next"):
        if item.form != "prose" and not any(block.start <= item.start < block.end for block in notes):
            yield item


def _ours_last(steps: list[Item], sections: Sequence[Found]) -> list[Item]:
    """A section that was created to continue the queue comes after it, wherever it stands."""
    ours = [each.block for each in sections if _is_ours(each.block)]
    return sorted(steps, key=lambda step: any(block.start <= step.start < block.end for block in ours))


def with_strays(steps: list[Item], added: Sequence[Item]) -> list[Item]:
    """A step that we announced is on offer wherever it stands, ahead of the step that follows it in the file."""
    steps = list(steps)
    for item in added:
        if all(step.start != item.start for step in steps):
            following = min((step for step in steps if step.start > item.start), key=lambda s: s.start, default=None)
            steps.insert(steps.index(following) if following else len(steps), item)
    return steps


def _is_ours(section: Piece) -> bool:
    """Whether the section was created to continue steps that have no heading."""
    return section.text in HEADINGS["next"] and bool(section.children) and section.children[0].kind == "added"


def checkboxes(parent: Piece) -> Iterator[Item]:
    for block in parent.children:
        if block.kind == "heading":
            yield from checkboxes(block)
        elif block.kind == "bullet" and any(_has_box(each) for each in (block, *block.children)):
            yield from bullet_items(block, "next", done=False)


def _has_box(block: Piece) -> bool:
    return block.boxed or block.text.startswith(("☐", "⬜", "□", "🔲", "⏳"))


def likely_places(
    blocks: Sequence[Block],
    streams: Collection[int],
    sections: Sequence[Section],
    items: Sequence[Item],
    mapped: Mapping[str, Role | None],
) -> tuple[Stretch, ...]:
    """Where to look, if no step is open. Nowhere, if the steps are plainly done and nothing else speaks of work."""
    steps = [each for each in sections if each.role == "next"]
    listed = [item for item in items if item.role == "next"]
    if not all(item.done for item in listed) or any(s.heading in HEADINGS["next"] and s.level == 2 for s in steps):
        return ()
    settled = any(listed or each.level <= 2 for each in steps)
    scored = sorted(_scored(None, blocks, streams, mapped), key=lambda pair: -pair[0])
    unread = [
        place
        for score, place in scored
        if (score >= 2 or not settled) and not any(each.start == place.start for each in steps)
    ]
    return tuple(unread[:_MOST_PLACES])


def _scored(
    heading: Block | None, blocks: Sequence[Block], streams: Collection[int], mapped: Mapping[str, Role | None]
) -> Iterator[tuple[int, Stretch]]:
    """Each stretch under a heading, with how much it speaks of what is still to do."""
    name = heading.text if heading else ""
    meaning = meaning_of(name, mapped)
    if meaning and meaning.rank == MAPPED and meaning.role != "next":
        return
    own = [block for block in blocks if block.kind != "heading" or block.is_label]
    entries = [block for block, _ in walk(own) if _may_be_open(block)]
    has_other_role = heading and heading.level > 1 and meaning and meaning.role != "next" and meaning.rank <= FAIR
    if entries and not has_other_role:
        score = 2 * (mentions(name, vocabulary.AHEAD) or bool(meaning and meaning.role == "next"))
        score += min(2, sum(mentions(each.text, vocabulary.AHEAD) for each in entries))
        yield score, Stretch(name, (heading or own[0]).start, own[-1].end)
    for block in blocks:
        if block.kind == "heading" and not (block.is_label or block.done or block.start in streams):
            yield from _scored(block, block.children, streams, mapped)


def _may_be_open(block: Block) -> bool:
    is_entry = block.kind not in ("heading", "code") and not block.text.startswith(_FIELDS)
    return is_entry and not block.done and not is_placeholder(block.text)
