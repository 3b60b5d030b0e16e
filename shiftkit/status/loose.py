"""Steps that stand under no heading for steps."""

import re
from collections.abc import Iterator, Sequence

from shiftkit.status import vocabulary
from shiftkit.status.blocks import Block, split_lead
from shiftkit.status.entries import NUMBERED, added_bullets, bullet_items, items_under, table_items
from shiftkit.status.headings import FAIR, MAPPED, STRONG, meaning_of
from shiftkit.status.outline import HEADINGS, Form, Item
from shiftkit.status.sections import Found
from shiftkit.status.words import is_one_of, is_statement, looks_done, mentions, says_open, words


def all_steps(
    contents: Sequence[tuple[Found, list[Item]]],
    root: Block,
    title: Block | None,
    progress: Sequence[Found],
    unheaded: Sequence[Item],
) -> list[Item]:
    """The items of the sections for steps, best first, with those that only the file's layout makes steps."""
    sections = [each for each, _ in contents if not each.ritual]
    listed = [item for each, own in contents if not each.ritual for item in own]
    inferred = _numbered_chapters(title, sections)
    if not any(own and _says_next(each) for each, own in contents):
        inferred += [*unheaded, *_implied_steps(title or root)]
    steps = _with_loose_steps(listed, sections, root, title, progress)
    added = {block.start for top in (root, *(each.block for each, _ in contents)) for block in added_bullets(top)}
    # One that was put ahead of an inferred step stays there.
    ahead = added - {item.start for item in listed}
    first = [step for step in steps if step.start in ahead and inferred and step.start < inferred[-1].start]
    inferred = sorted((*first, *inferred), key=lambda item: item.start) if first else inferred
    steps = list({item.start: item for item in (*inferred, *steps)}.values())
    ritual = [item for each, own in contents if each.ritual for item in own]
    return _ours_last(steps + (ritual if all(step.done or step.start in added for step in steps) else []), sections)


def _with_loose_steps(
    steps: list[Item], sections: Sequence[Found], root: Block, title: Block | None, progress: Sequence[Found]
) -> list[Item]:
    """Without a clear section for steps, add checkboxes, and work in hand or else what a telling title heads."""
    written = [each for each in sections if not each.done and not _is_ours(each.block)]
    if any(each.rank <= FAIR and not each.block.is_label for each in written):
        return steps
    labelled = [each.block for each in written if each.block.is_label]
    if any(not step.done and block.start <= step.start < block.end for step in steps for block in labelled):
        return steps
    loose = [item for top in (root, *(each.block for each in progress)) for item in _checkboxes(top)]
    lists = [each.block for each in progress if is_one_of(each.block.text, vocabulary.IN_HAND)]
    meaning = meaning_of(title.text, {}) if title else None
    if title and meaning and meaning.role == "next" and not lists and not written:
        lists = [title]
    notes = [block for top in lists for block in top.walk() if _heads_notes(block)]
    listed = (item for top in lists for item in items_under(top, "next") if item.form != "prose")
    loose += [item for item in listed if not any(block.start <= item.start < block.end for block in notes)]
    added = {block.start for block in added_bullets(root)}
    if not written and all(item.start in added or says_open(item.text) for item in loose):
        tops = (root, *(each.block for each in progress if each.block.text not in HEADINGS["progress"]))
        loose += [item for top in tops for item in _called_open(top)]
    return sorted({item.start: item for item in loose + steps}.values(), key=lambda item: item.start)


def _heads_notes(block: Block) -> bool:
    """`Phase 4 notes`: the last word says what is under it."""
    return block.kind == "heading" and is_one_of("".join(words(block.text)[-1:]), vocabulary.NOTES)


def unheaded_steps(root: Block, lines: Sequence[str], fields: set[int]) -> list[Item]:
    """A file may open with its list and no title: as bullets, or as short lines above a `DONE`."""
    opening = [block for block in root.opening() if block.start not in fields]
    if opening and all(block.kind == "bullet" for block in opening):
        return [item for block in opening for item in bullet_items(block, "next", done=False)]
    label = next((block for block in root.children if block.kind == "heading"), None)
    if not label or not label.is_label or not is_one_of(label.text, vocabulary.DONE):
        return []
    own = {n: lines[n].strip() for block in opening if block.kind == "prose" for n in range(block.start, block.end)}
    if any(len(text) > 100 or text.endswith((".", "。")) or is_statement(text) for text in own.values()):
        return []
    return [Item("next", text, n, n + 1, looks_done(text), form="prose", text_end=n + 1) for n, text in own.items()]


def _implied_steps(top: Block) -> list[Item]:
    """The phase that a plan has reached, or a closing numbered list of what is left before shipping."""
    headings = [block for block in top.children if block.kind == "heading"]
    added = set(added_bullets(top))
    for block in headings:
        lines = [each for each in block.opening() if each.kind in ("prose", "bullet") and each not in added][:3]
        if is_one_of(block.text, vocabulary.POSITION) and lines and not looks_done(lines[0].text):
            states = [lead[1] for each in lines if (lead := split_lead(each.text))]
            if any(mentions(state, vocabulary.UNDER_WAY) for state in states):
                first, spans = lines[0], tuple((each.start, each.end) for each in lines[1:])
                notes = tuple(each.text for each in lines[1:])
                form: Form = "bullet" if first.kind == "bullet" else "prose"
                return [Item("next", first.text, first.start, first.end, False, notes, form, first.text_end, spans)]
    for block in headings[-1:]:
        if is_one_of("".join(words(block.text)[:1]), vocabulary.TOWARDS) and mentions(block.text, vocabulary.SHIPPING):
            return [item for item in items_under(block, "next") if item.form == "bullet"]
    return []


def _numbered_chapters(title: Block | None, sections: Sequence[Found]) -> list[Item]:
    """Under a title such as `Next steps`, numbered headings are the steps, whatever small lists lie further down."""
    meaning = meaning_of(title.text, {}) if title else None
    written = [each for each in sections if not _is_ours(each.block)]
    if not (title and meaning and meaning.role == "next") or any(
        each.block.level <= 2 or each.rank == MAPPED for each in written
    ):
        return []
    chapters = [each for each in title.walk() if each.kind == "heading" and re.match(NUMBERED, each.text)]
    items = items_under(title, "next")
    return [item for item in items if any(each.start <= item.start < each.end for each in chapters)]


def _says_next(section: Found) -> bool:
    """Whether its writer named what comes next, so that nothing need be inferred."""
    is_telling = section.rank <= STRONG or section.block.is_label
    return is_telling and not section.ritual and not _is_ours(section.block)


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


def _is_ours(section: Block) -> bool:
    """Whether the section was created to continue steps that have no heading."""
    return section.text in HEADINGS["next"] and bool(section.children) and section.children[0].kind == "added"


def _checkboxes(parent: Block) -> Iterator[Item]:
    for block in parent.children:
        if block.kind == "heading":
            yield from _checkboxes(block)
        elif block.kind == "bullet" and any(_has_box(each) for each in (block, *block.children)):
            yield from bullet_items(block, "next", done=False)


def _called_open(parent: Block) -> Iterator[Item]:
    """Bullets and table rows that give their own state as open."""
    blocks = list(parent.walk())
    for block in blocks:
        if block.kind == "bullet" and says_open(block.text):
            yield from bullet_items(block, "next", done=False)
    rows = {block.start: block for block in blocks if block.kind == "row"}
    for item in table_items(list(rows.values()), "next", done=False):
        if any(is_one_of(cell, vocabulary.AWAITED) for cell in rows[item.start].text.split("|")):
            yield item


def _has_box(block: Block) -> bool:
    return block.boxed or block.text.startswith(("☐", "⬜", "□", "🔲", "⏳"))
