"""From the text of a status file, in any layout and language, to its outline."""

import re
from collections.abc import Iterator, Mapping, Sequence

from shiftkit.status import vocabulary
from shiftkit.status.blocks import Block, block_tree, split_lead
from shiftkit.status.entries import added_bullets, bullet_items, items_under, prose_item, text_of
from shiftkit.status.headings import FAIR, date_in, is_finished, meaning_of
from shiftkit.status.markdown import Layout, lay_out
from shiftkit.status.outline import (
    FIELD_LABELS,
    HEADINGS,
    ROLES,
    Field,
    Item,
    Outline,
    Role,
    Section,
    Slot,
    split_lines,
)
from shiftkit.status.sections import INLINE_LEVEL, LAST_RESORT, Found, ranked, take_sections
from shiftkit.status.syntax import unescape
from shiftkit.status.words import is_one_of
from shiftkit.text import Language


def read_outline(text: str, headings: Mapping[str, Role | None]) -> Outline:
    """`headings` maps a heading's text to its role, or to None to have it ignored. It wins over the vocabulary."""
    layout = lay_out([line.rstrip("\r\n") for line in split_lines(text)])
    root = block_tree(layout)
    title = _title(root, headings)
    preamble = _preamble(title or root)
    fields = tuple(_fields(layout, preamble))
    language = _language(root, layout)
    found = take_sections(root, title, headings)
    field_lines = {field.line for field in fields}
    dates = [date_in(block.text) for block in preamble if block.start not in field_lines]
    sections: list[Section] = []
    items: list[Item] = []
    for role in ROLES:
        current = ranked([each for each in found if each.role == role], max(dates, default=()))
        contents = [(each, _items(each)) for each in current]
        listed = [item for _, own in contents for item in own]
        if role == "next":
            listed = _with_loose_steps(listed, current, root, title, [f for f in found if f.role == "progress"])
        sections += [_section(each, own) for each, own in contents]
        items += listed
    return Outline(
        title=title.text if title else "",
        purpose=_purpose(preamble, field_lines),
        language=language,
        conflict_line=layout.conflict_line,
        fields=fields,
        preamble_end=_preamble_end(preamble, title, layout),
        closer=layout.closer,
        sections=tuple(sections),
        items=tuple(items),
    )


def _title(root: Block, mapped: Mapping[str, Role | None]) -> Block | None:
    """The first heading, unless it is just the first of several sections."""
    tops = [block for block in root.children if block.kind == "heading" and not block.is_label]
    if not tops:
        return None
    meaning = meaning_of(tops[0].text, mapped)
    if len(tops) == 1 and tops[0].level == 1:
        return tops[0]
    is_section = meaning is not None and meaning.exact and meaning.rank <= FAIR
    return tops[0] if tops[0].level == 1 and not is_section else None


def _preamble(top: Block) -> list[Block]:
    blocks = []
    for block in top.children:
        if block.kind == "heading":
            break
        blocks.append(block)
    return blocks


def _fields(layout: Layout, preamble: Sequence[Block]) -> Iterator[Field]:
    for name, (english, chinese) in FIELD_LABELS.items():
        pattern = rf"(?i)\**(?:{english[:-2]}|{chinese[:-1]})(?:\*\*[:：]|[:：]\*\*|[:：])\s*(.*)"
        numbers = (n for block in preamble if block.kind == "prose" for n in range(block.start, block.end))
        for number in numbers:
            if found := re.match(pattern, layout.lines[number]):
                yield Field(name, unescape(found[1].strip(), boxed=True), number)
                break


def _purpose(preamble: Sequence[Block], field_lines: set[int]) -> str:
    for block in preamble:
        if block.kind not in ("prose", "quote") or block.start in field_lines or block.text.startswith(("![", "[![")):
            continue
        lead = split_lead(block.text)
        if not lead or not (block.text.startswith("**") or date_in(lead[1][:24]) or meaning_of(lead[0], {})):
            return text_of(block)
    return ""


def _preamble_end(preamble: Sequence[Block], title: Block | None, layout: Layout) -> int:
    """Where a new field line goes: after the opening prose, ahead of any list, rule or code."""
    end = title.text_end if title else layout.body_start
    for block in preamble:
        line = layout.lines[block.start]
        if block.kind not in ("prose", "quote") and not (line.startswith("<!--") and "-->" in line):
            break
        end = block.end
    return end


def _language(root: Block, layout: Layout) -> Language:
    blocks = list(root.walk())
    titles = {block.text for block in blocks if block.kind == "heading"}
    english, chinese = (len(titles.intersection(names)) for names in zip(*HEADINGS.values(), strict=True))
    if chinese > english or english >= 3:
        return Language.ZH if chinese > english else Language.EN
    text = " ".join(block.text for block in blocks)
    if text.isascii():
        return Language.EN
    han = len(re.findall("[\u4e00-\u9fff]", text))
    if len(re.findall("[\u3040-\u30fa\uac00-\ud7af]", text)) * 10 > han:
        return Language.EN
    latin = len(re.findall("[A-Za-z]+", re.sub("`[^`]*`", "", text)))
    chinese_titles = sum(re.search("[\u4e00-\u9fff]", title) is not None for title in titles)
    return Language.ZH if han > latin or chinese_titles * 2 > len(titles) else Language.EN


def _items(found: Found) -> list[Item]:
    block = found.block
    if block.level == INLINE_LEVEL and block.children[0].start == block.start:
        line = block.children[0]
        lead = split_lead(text_of(line))
        return prose_item(line, found.role, lead[1], done=False) if lead else []
    return items_under(block, found.role, done=found.done)


def _with_loose_steps(
    steps: list[Item], sections: Sequence[Found], root: Block, title: Block | None, progress: Sequence[Found]
) -> list[Item]:
    """Without a section for steps, take them from checkboxes, from work in hand, or from under a telling title."""
    ours = [each for each in sections if each.block.children and each.block.children[0].kind == "added"]
    others = [each for each in sections if each not in ours]
    if any(each.rank <= FAIR and not each.done and each.block.level <= 6 for each in others):
        return steps
    added = {block.start for each in ours for block in added_bullets(each.block)}
    if any(not step.done and step.start not in added for step in steps):
        return steps
    loose = [item for top in (root, *(each.block for each in progress)) for item in _checkboxes(top)]
    if all(item.done for item in loose):
        in_hand = [each.block for each in progress if is_one_of(each.block.text, vocabulary.IN_HAND)]
        meaning = meaning_of(title.text, {}) if title else None
        tops = in_hand or ([title] if title and meaning and meaning.role == "next" else [])
        loose += [item for top in tops for item in items_under(top, "next") if item.form != "prose"]
    return sorted({item.start: item for item in loose + steps}.values(), key=lambda item: item.start)


def _checkboxes(parent: Block) -> Iterator[Item]:
    for block in parent.children:
        if block.kind == "heading":
            yield from _checkboxes(block)
        elif block.kind == "bullet" and any(_has_box(each) for each in (block, *block.children)):
            yield from bullet_items(block, "next", done=False)


def _has_box(block: Block) -> bool:
    return block.boxed or block.text.startswith(("☐", "⬜", "□", "🔲"))


def _section(found: Found, items: Sequence[Item]) -> Section:
    block = found.block
    writable = not found.done and block.level != INLINE_LEVEL
    writable = writable and found.rank <= (LAST_RESORT - 1 if found.role == "next" else FAIR)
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
    lead = [block for block in _preamble(section) if block.kind != "other"]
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
    return Slot(start if before else item.end, announce=True)
