"""Which entries are steps: those under a heading for steps, and empty boxes. Of anything else we cannot tell."""

from collections.abc import Iterator, Sequence

from shiftkit.status import vocabulary
from shiftkit.status.blocks import Piece
from shiftkit.status.entries import bullet_items, items_under
from shiftkit.status.headings import FAIR, meaning_of
from shiftkit.status.outline import HEADINGS, Item
from shiftkit.status.sections import Found
from shiftkit.status.words import is_one_of


def all_steps(
    contents: Sequence[tuple[Found, list[Item]]], boxes: Sequence[Item], title: Piece | None, in_hand: Sequence[Item]
) -> list[Item]:
    """All of `boxes`, and a list under `# TODO`, count only where no heading is for steps."""
    steps = [item for _, own in contents for item in own]
    written = [each for each, _ in contents if not each.done and not _is_ours(each.block)]
    if any(each.rank <= FAIR and not each.block.is_label for each in written):
        steps = [*in_hand, *steps]
    else:
        meaning = meaning_of(title.text, {}) if title and not written else None
        is_list = meaning and meaning.role == "next" and meaning.rank <= FAIR
        listed = items_under(title, "next") if title and is_list else []
        loose = [*boxes, *(item for item in listed if item.form in ("bullet", "heading"))]
        steps = sorted({item.start: item for item in loose + steps}.values(), key=lambda item: item.start)
    return _ours_last(steps, [each for each, _ in contents])


def boxes_in_hand(progress: Sequence[Piece]) -> list[Item]:
    """The empty ones under a heading such as `In progress`."""
    headings = (block for block in progress if is_one_of(block.text, vocabulary.IN_HAND))
    return [item for heading in headings for item in checkboxes(heading) if not item.done]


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
