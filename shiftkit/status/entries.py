"""The items of one section, whether people wrote them as bullets, sub-headings, a table or prose."""

import re
from collections.abc import Iterator, Sequence

from shiftkit.status import vocabulary
from shiftkit.status.blocks import Piece, is_label, split_lead
from shiftkit.status.headings import is_finished, meaning_of
from shiftkit.status.outline import MORE, Form, Item, Role
from shiftkit.status.syntax import LITERAL, unescape, without_comments
from shiftkit.status.words import is_one_of, is_placeholder, looks_done, parts, says_done

_NUMBERED = (
    r"(?i)[\W_]*(?:(?:step|task|option|schritt|passo|paso|étape|шаг|步骤)\s?)?\d{1,2}(?:[a-z]|단계)?\s?[.):、．：—–【-]"
)


def items_under(heading: Piece, role: Role, *, done: bool = False) -> list[Item]:
    """The items among the heading's children, in file order."""
    added = list(added_bullets(heading))
    found = _written_items(heading, role, done, set(added))
    found += [item for block in added for item in bullet_items(block, role, done=False)]
    return sorted(found, key=lambda item: item.start)


def added_bullets(heading: Piece) -> Iterator[Piece]:
    """The bullets of lists that are announced as ours. Such a list ends at a blank line."""
    reach = None
    for block in heading.children:
        ours = block.kind == "bullet" and block.start == reach
        if ours:
            yield block
        elif block.kind == "heading":
            yield from added_bullets(block)
        reach = block.end if ours or block.kind == "added" else None


def bullet_items(block: Piece, role: Role, *, done: bool, context: str = "") -> list[Item]:
    """One item, or several where the bullet only heads a group of steps."""
    text = text_of(block)
    literal = block.boxed or block.text.endswith(LITERAL)
    if not text or (not literal and is_placeholder(text)):
        return []
    if block.bullet and block.boxed:
        done = block.bullet.ticked
    elif not literal:
        done = done or looks_done(text) or _has_done_status(block.children)
        if role == "next" and _is_group(block):
            label = f"{context}{text}{'' if text.rstrip('* ').endswith((':', '：')) else ':'} "
            return [item for child in block.children for item in bullet_items(child, role, done=done, context=label)]
        done = done or (role == "next" and bool(block.children) and all(looks_done(c.text) for c in block.children))
    item = _item(block, role, "bullet", context + text, done)
    return [item, *_left_open(block)] if done and role == "next" else [item]


def _left_open(finished: Piece) -> Iterator[Item]:
    """An empty checkbox is open, whatever stands above it."""
    for child in finished.children:
        if child.bullet and child.boxed and not child.bullet.ticked:
            yield from bullet_items(child, "next", done=False)
        else:
            yield from _left_open(child)


def text_of(block: Piece) -> str:
    return unescape(without_comments(block.text), boxed=block.boxed)


def prose_item(block: Piece, role: Role, text: str, *, done: bool) -> list[Item]:
    if is_placeholder(text):
        return []
    return [_before_added(_item(block, role, "prose", text, done or looks_done(text)), block)]


def _is_group(block: Piece) -> bool:
    if any(child.boxed for child in block.children):
        return True
    return is_label(block.text) and block.text.rstrip("* ").endswith((":", "：")) and len(block.text.split()) <= 3


def _written_items(heading: Piece, role: Role, done: bool, added: set[Piece]) -> list[Item]:
    blocks = [block for block in heading.children if block not in added]
    found = _table_items([block for block in blocks if block.kind == "row"], role, done)
    if role == "next" and any(block.kind == "bullet" for block in blocks):
        found = []
    for block in blocks:
        if block.kind == "bullet" and not (role == "next" and _is_detail(block, blocks)):
            found += bullet_items(block, role, done=done)
        elif block.kind == "heading":
            found += _subheading_items(block, role, done, added)
    if found or role not in ("next", "pitfalls", "progress") or any(block.kind == "bullet" for block in blocks):
        return found
    blocks = [block for block in blocks if block.kind not in ("added", "code", "rule")]
    prose = [b for b in blocks if b.kind in ("prose", "quote") or (b.is_label and _stands_alone(b, added))]
    plain = [block for block in prose if not _is_detail(block, blocks) and not _is_aside(block)]
    return [item for block in plain for item in prose_item(block, role, text_of(block), done=done)]


def _is_aside(block: Piece) -> bool:
    """A line in italics or brackets: a hint or a footer."""
    return re.fullmatch(r"([*_])(?!\1).*\1|[(（].*[)）]", block.text) is not None


def _stands_alone(label: Piece, added: set[Piece]) -> bool:
    """A line in bold, or one that leads to a command, with no list under it."""
    return all(child.kind != "bullet" or child in added for child in label.children) and not _is_category(label)


def _is_detail(block: Piece, siblings: Sequence[Piece]) -> bool:
    lead = None if block.boxed else split_lead(block.text)
    return lead is not None and len(siblings) > 1 and is_one_of(lead[0], vocabulary.DETAIL_LABELS)


def _subheading_items(block: Piece, role: Role, done: bool, added: set[Piece]) -> list[Item]:
    if role != "decisions" and block.text.strip("*") in MORE and block.children and block.children[0].kind == "added":
        return [
            item
            for each in block.children
            if each.kind == "bullet" and each not in added
            for item in bullet_items(each, role, done=False)
        ]
    done = done or is_finished(block.text) or _has_done_status(block.children)
    inside = [each for each in block.walk() if each not in added]
    if role == "decisions" and not block.is_label:
        return [_heading_item(block, role, done)]
    numbered = re.match(_NUMBERED, block.text) is not None
    if role == "next" and numbered and not any(_is_task(each) for each in inside):
        return [_heading_item(block, role, done)]
    listed = any(each.kind in ("bullet", "row") or (each.kind == "heading" and not each.is_label) for each in inside)
    if listed or role not in ("next", "pitfalls") or _is_category(block):
        return _written_items(block, role, done, added) if listed or not block.is_label else []
    return [] if block.is_label else [_heading_item(block, role, done)]


def _is_task(block: Piece) -> bool:
    """Whether a bullet is plainly a step of its own, and not a detail of its heading."""
    bullet = block.bullet
    return bullet is not None and (block.boxed or bullet.marker[:1].isdigit() or block.text.startswith(("✅", "~~")))


def _is_category(heading: Piece) -> bool:
    """`### Short term` sorts steps, and is not one."""
    name = re.split(r"[(（]", heading.text)[0]
    meaning = meaning_of(name, {})
    return meaning is not None and meaning.exact and len(parts(name)[0]) == 1


def _heading_item(block: Piece, role: Role, done: bool) -> Item:
    return _before_added(_item(block, role, "heading", block.text, done), block)._replace(text_end=block.start + 1)


def _before_added(item: Item, heading: Piece) -> Item:
    """Bullets that we added below a heading are no part of it."""
    end = next((each.start for each in heading.walk() if each.kind == "added"), item.end)
    kept = sum(start < end for start, _ in item.child_spans)
    return item._replace(end=end, children=item.children[:kept], child_spans=item.child_spans[:kept])


def _has_done_status(blocks: Sequence[Piece]) -> bool:
    leads = (split_lead(block.text) for block in blocks if block.kind in ("prose", "bullet", "quote"))
    return any(lead and is_one_of(lead[0], vocabulary.STATUS_LABELS) and _cell_is_done(lead[1]) for lead in leads)


def _item(block: Piece, role: Role, form: Form, text: str, done: bool) -> Item:
    children = [child for child in block.children if child.kind == "bullet"]
    spans = tuple((child.start, child.end) for child in children)
    return Item(role, text, block.start, block.end, done, tuple(map(text_of, children)), form, block.text_end, spans)


def _table_items(rows: Sequence[Piece], role: Role, done: bool) -> list[Item]:
    if role in ("facts", "handoffs"):
        return []
    found = []
    header: list[str] = []
    for position, row in enumerate(rows):
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", row.text.strip("|"))]
        if position + 1 < len(rows) and not rows[position + 1].text.strip("|-: "):
            header = cells
        elif role == "decisions" and not header:
            # A row with no table above it was stranded here from another section.
            continue
        elif not is_placeholder(text := _row_text(cells, header, role)):
            finished = done or any(map(_cell_is_done, cells)) or looks_done(text) or cells[-1].endswith("✅")
            found.append(_item(row, role, "row", text, finished))
    return found


def _cell_is_done(cell: str) -> bool:
    return cell.lstrip("* ").startswith(("✅", "✔", "✓", "☑", "[x]", "[X]", "~~")) or says_done(cell)


def _row_text(cells: Sequence[str], header: Sequence[str], role: Role) -> str:
    named = dict(enumerate(header))
    telling = [
        (not is_one_of(named.get(column, ""), vocabulary.TASK_COLUMNS), cell)
        for column, cell in enumerate(cells)
        if re.search(r"[^\W\d]", cell)
        and not re.fullmatch(r"\W*[A-Z]{1,4}-?\d+\W*", cell)
        and not is_one_of(named.get(column, ""), vocabulary.SIDE_COLUMNS)
    ]
    if role == "next":
        telling.sort(key=lambda pair: pair[0])
    return ": ".join(cell for _, cell in telling[:2])
