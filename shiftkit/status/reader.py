"""The one pass from the text of a notes file, in any layout and language, to its outline."""

import re
from collections.abc import Iterator, Mapping, Sequence

from shiftkit.base.messages import Language
from shiftkit.status import vocabulary
from shiftkit.status.blocks import Piece, block_tree, is_label, split_lead
from shiftkit.status.doubts import with_doubts
from shiftkit.status.entries import added_bullets, bullet_items, items_under, prose_item, text_of
from shiftkit.status.headings import FAIR, MAPPED, date_in, is_deferred, meaning_of
from shiftkit.status.markdown import Scanned, lay_out
from shiftkit.status.outline import (
    FIELD_LABELS,
    HEADINGS,
    INLINE_LEVEL,
    ROLES,
    TRADITIONAL,
    Field,
    Item,
    Outline,
    Role,
    Scans,
    Section,
    Slot,
    StreamSection,
    split_lines,
)
from shiftkit.status.sections import Found, in_force, take_sections
from shiftkit.status.slots import new_sections_line, section_of
from shiftkit.status.states import judged
from shiftkit.status.steps import all_steps, boxes_in_hand, checkboxes, with_strays
from shiftkit.status.streams import parse_heading
from shiftkit.status.syntax import unescape
from shiftkit.status.words import is_looking_around, mentions


def read_outline(text: str, headings: Mapping[str, Role | None], scans: Scans | None = None) -> Outline:
    """`headings` maps a heading's text to its role, or to None to have it ignored. It wins over the vocabulary."""
    layout = lay_out([line.rstrip("\r\n") for line in split_lines(text)], scans)
    root = block_tree(layout)
    streams = [_stream(block, *named, layout) for block, named in _take_streams(root)]
    title = _title(root, headings)
    preamble = (title or root).opening()
    fields = tuple(_fields(layout, preamble))
    language = _language(root, layout)
    added = [item for block in added_bullets(root) if block.boxed for item in bullet_items(block, "next", done=False)]
    new_sections = new_sections_line(title or root, layout)
    deferred = list(_deferred_lines(title or root, headings))
    written = list((title or root).walk())
    found = take_sections(root, title, headings)
    sections: list[Section] = []
    items: list[Item] = []
    progress = [each.block for each in found if each.role == "progress"]
    boxes = [item for top in (root, *progress) for item in checkboxes(top)]
    for role in ROLES:
        contents = [(each, _items(each)) for each in in_force([each for each in found if each.role == role])]
        listed = [item for _, own in contents for item in own]
        if role == "next":
            in_hand = boxes_in_hand(progress)
            listed = _put_off(with_strays(all_steps(contents, boxes, title, in_hand), added), deferred)
            listed = with_doubts(listed, [each for each, _ in contents], in_hand, added, written)
            contents = [(each, _put_off(own, deferred)) for each, own in contents]
        sections += [section_of(each, own, layout) for each, own in contents]
        items += listed
    items += (item for _, _, own in streams for item in own)
    blocks = judged(root, title, found, sections, [*boxes, *items], headings)
    return Outline(
        title=title.text if title else "",
        purpose=_purpose(preamble, {field.line for field in fields}),
        language=language,
        conflict_line=layout.conflict_line,
        fields=(*fields, *(field for _, own, _ in streams for field in own)),
        body_start=layout.body_start,
        preamble_end=_preamble_end(preamble, title, layout),
        new_sections=new_sections,
        traditional=language is Language.ZH and _is_traditional(text),
        closer=layout.closer,
        sections=tuple(sections),
        items=tuple(items),
        streams=tuple(stream for stream, _, _ in streams),
        blocks=blocks,
    )


def _deferred_lines(parent: Piece, mapped: Mapping[str, Role | None]) -> Iterator[range]:
    """A heading that the settings map to a role means what they say."""
    for block in (each for each in parent.walk() if each.kind == "heading" or (each.children and is_label(each.text))):
        if is_deferred(block.text) and not ((meaning := meaning_of(block.text, mapped)) and meaning.rank == MAPPED):
            yield range(block.start, block.end)


def _put_off(steps: Sequence[Item], deferred: Sequence[range]) -> list[Item]:
    return [step._replace(deferred=any(step.start in lines for lines in deferred)) for step in steps]


def _take_streams(parent: Piece) -> list[tuple[Piece, tuple[str, bool]]]:
    """Cut the streams' sections from the tree, so that nothing in them is taken for the project's own."""
    taken = []
    for block in [each for each in parent.children if each.kind == "heading"]:
        if block.level == 1:
            taken += _take_streams(block)
        elif block.level == 2 and (named := parse_heading(block.text)):
            parent.children.remove(block)
            taken.append((block, named))
    return taken


def _stream(block: Piece, name: str, is_branch: bool, layout: Scanned) -> tuple[StreamSection, list[Field], list[Item]]:
    """Its bullets are its steps, except under the heading of another usual section. Any other words are a note."""
    fields = [field._replace(stream=name) for field in _fields(layout, block.opening()) if field.name != "read"]
    headed = (each for each in block.children if each.kind == "heading")
    others = [(each, role) for each in headed for role in ROLES if role != "next" and each.text in HEADINGS[role]]
    steps = (item for item in items_under(block, "next") if item.form == "bullet")
    steps = (item for item in steps if not any(each.start <= item.start < each.end for each, _ in others))
    items = [item._replace(stream=name) for item in steps]
    tops = [each for each in block.opening() if each.kind == "bullet"]
    tail = (
        Slot(tops[-1].end, tops[-1].start) if tops else Slot(max([block.text_end, *(b.end for b in block.opening())]))
    )
    first = next((top for top in tops if any(top.start <= i.start < top.end and not i.done for i in items)), None)
    head = Slot(first.start, first.start) if first else tail
    items += (item._replace(stream=name) for each, role in others for item in items_under(each, role))
    return StreamSection(name, is_branch, block.start, block.end, head, tail), fields, items


def _title(root: Piece, mapped: Mapping[str, Role | None]) -> Piece | None:
    """The first heading, unless it is just the first of several sections."""
    tops = [block for block in root.children if block.kind == "heading" and not block.is_label]
    if not tops:
        return None
    meaning = meaning_of(tops[0].text, mapped)
    if len(tops) == 1 and tops[0].level == 1:
        return tops[0]
    is_section = meaning is not None and meaning.exact and meaning.rank <= FAIR
    return tops[0] if tops[0].level == 1 and not is_section else None


def _fields(layout: Scanned, preamble: Sequence[Piece]) -> Iterator[Field]:
    for name, (english, chinese) in FIELD_LABELS.items():
        # Someone's own "Last relay: ask Ana" is not ours to replace.
        start = {"relay": r"\d{4}-\d\d-\d\d", "read": r"\["}.get(name, "")
        names = f"{english[:-2]}|{chinese[:-1]}|{TRADITIONAL.get(chinese, chinese)[:-1]}"
        pattern = rf"(?i)\**(?:{names})(?:\*\*[:：]|[:：]\*\*|[:：])\s*({start}.*)"
        numbers = (n for block in preamble if block.kind == "prose" for n in range(block.start, block.end))
        for number in numbers:
            if found := re.match(pattern, layout.lines[number]):
                yield Field(name, unescape(found[1].strip(), boxed=True), number)
                break


def _purpose(preamble: Sequence[Piece], field_lines: set[int]) -> str:
    for block in preamble:
        if block.kind not in ("prose", "quote") or block.start in field_lines or block.text.startswith(("![", "[![")):
            continue
        lead = split_lead(block.text)
        if not lead or not (block.text.startswith("**") or date_in(lead[1][:24]) or meaning_of(lead[0], {})):
            return text_of(block)
    return ""


def _preamble_end(preamble: Sequence[Piece], title: Piece | None, layout: Scanned) -> int:
    """Where a new field line goes: after the opening prose, ahead of any list, rule or code."""
    end = title.text_end if title else layout.body_start
    for block in preamble:
        line = layout.lines[block.start]
        if block.kind not in ("prose", "quote") and not (line.startswith("<!--") and "-->" in line):
            break
        end = block.end
    around = layout.generated_around(end)
    if around is None:
        return end
    before = [block.end for block in preamble if block.end <= around[0]]
    return (
        around[1] if title and title.start > around[0] else max(before, default=title.text_end if title else around[0])
    )


def _is_traditional(text: str) -> bool:
    traditional, simplified = (len(re.findall(f"[{script}]", text)) for script in vocabulary.SCRIPTS)
    return traditional > simplified


def _language(root: Piece, layout: Scanned) -> Language:
    blocks = [block for block in root.walk() if block.kind != "code"]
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
    items = items_under(block, found.role, done=found.done)
    if found.role != "next" or found.rank == MAPPED:
        return items
    # "Read this file" and "run `git log`" tell how to take up any work. One alone may well be the work.
    ritual = {each.start for each in block.walk() if each.bullet and not each.boxed and is_looking_around(each.text)}
    work = [item for item in items if len(ritual) == 1 and not mentions(item.text, vocabulary.THIS_FILE)]
    return [item for item in items if item.start not in ritual or item in work]
