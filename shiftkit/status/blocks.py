"""Lines grouped into blocks, and blocks under their headings. More forgiving about lists than CommonMark."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal

from shiftkit.base.messages import msg
from shiftkit.status.headings import meaning_of
from shiftkit.status.markdown import MOST_LEVELS, Layout, past_limit
from shiftkit.status.outline import LABEL_LEVEL, TRADITIONAL
from shiftkit.status.syntax import ADDED, Bullet, indent_of, parse_bullet, without_comments
from shiftkit.status.vocabulary import STATUS_LABELS
from shiftkit.status.words import is_one_of, words

Kind = Literal["heading", "bullet", "prose", "row", "quote", "added", "other"]

_SIMPLIFIED = {traditional: simplified for simplified, traditional in TRADITIONAL.items()}
_RULE = re.compile(r"\s*([-*_=])(?:\s*\1){2,}\s*$")
_LABEL = re.compile(
    r"[^\w*]{0,4}(?:\*\*[^*]{1,80}\*\*[^\w.。]{0,6}(?:[(（].*[)）][:：]?)?|【[^】]{1,30}】|[^:：]{1,60}[:：])"
)
_LEAD = re.compile(r"([^:：`]{1,40}?)(?:\*\*)?\s*(?::(?:\*\*)?\s|：(?:\*\*)?)\s*(\S.*)")


class Block:
    """Lines [start, end). Children are a bullet's sub-bullets, or all that stands under a heading."""

    def __init__(self, kind: Kind, text: str, start: int, level: int = 0, bullet: Bullet | None = None) -> None:
        self.kind = kind
        self.text = text
        self.start = start
        self.end = self.text_end = start + 1
        self.level = level
        self.bullet = bullet
        self.is_rule = False
        self.children: list[Block] = []

    @property
    def boxed(self) -> bool:
        return self.bullet is not None and self.bullet.box is not None

    @property
    def is_label(self) -> bool:
        return self.kind == "heading" and self.level >= LABEL_LEVEL

    def walk(self) -> Iterator["Block"]:
        for child in self.children:
            yield child
            yield from child.walk()

    def opening(self) -> list["Block"]:
        """The children that come before the first sub-heading."""
        return list(takewhile(lambda child: child.kind != "heading", self.children))

    def wrap(self, text: str) -> None:
        """Take in the next line of the block's own text."""
        unspaced = self.text[-1:] >= "\u3000" and "\u3000" <= text[:1] < "\uac00"
        self.text = f"{self.text}{'' if unspaced else ' '}{text}".strip()
        self.end = self.text_end = self.text_end + 1


def split_lead(text: str) -> tuple[str, str] | None:
    """`**Status:** green` as its label and its value."""
    found = _LEAD.match(text)
    return (found[1].strip("* "), found[2]) if found else None


def is_label(text: str) -> bool:
    return _LABEL.fullmatch(text) is not None


def block_tree(layout: Layout) -> Block:
    """The whole file as a heading of level 0. A heading ends at its last line that is not blank."""
    root = Block("heading", "", -1)
    path = [root]
    for block in _flat_blocks(layout):
        while _closes(block, path[-1]):
            path.pop()
        path[-1].children.append(block)
        for heading in path:
            heading.end = block.end
        if block.kind == "heading":
            path.append(block)
    return root


def _closes(block: Block, heading: Block) -> bool:
    if block.kind == "heading":
        return block.level <= heading.level
    if not heading.is_label or not heading.children:
        return False
    # A label reaches as far as its list or its code.
    last = heading.children[-1]
    if block.kind == "added" or any(child.kind == "added" for child in heading.children):
        return False
    if last.kind == "other":
        return block.kind != "other"
    return last.kind == "bullet" and block.kind in ("prose", "quote") and block.level == 0


def _flat_blocks(layout: Layout) -> list[Block]:
    blocks: list[Block] = []
    bullets: list[Block] = []
    for number, line in enumerate(layout.lines):
        if not line.strip() or (blocks and number < blocks[-1].end):
            continue
        block = _classify(layout, number)
        if _joins_list(block, indent_of(line), bullets):
            continue
        bullets = [block] if block.kind == "bullet" else []
        last = blocks[-1] if blocks else None
        if last and last.end == number and _wraps(last, block):
            last.wrap(block.text)
        else:
            blocks.append(block)
    return blocks


def _wraps(last: Block, block: Block) -> bool:
    return last.kind == block.kind and block.kind in ("prose", "quote") and split_lead(block.text) is None


def _joins_list(block: Block, indent: int, bullets: list[Block]) -> bool:
    """Add the line to the open bullets, outermost first in `bullets`, if it belongs to them."""
    if not bullets or (block.kind == "heading" and not block.is_label):
        return False
    adjacent = bullets[-1].text_end == block.start
    if adjacent and block.kind == "prose" and (indent > 0 or split_lead(block.text) is None):
        bullets[-1].wrap(block.text)
    else:
        while bullets and indent < bullets[-1].level + 2:
            bullets.pop()
        if not bullets:
            return False
        if block.kind == "bullet":
            bullets[-1].children.append(block)
            bullets.append(block)
            if len(bullets) > MOST_LEVELS:
                raise past_limit(
                    msg("{count} levels in a list, at line {line}", count=MOST_LEVELS, line=block.start + 1)
                )
        elif block.is_label and bullets[-1].text_end == block.start:
            bullets[-1].wrap(block.text)
    for bullet in bullets:
        bullet.end = block.end
    return True


def _is_plain_heading(lines: list[str], number: int) -> bool:
    """A few words alone above their list, as in a file of plain text."""
    above, below = lines[number - 1] if number else "", "".join(lines[number + 1 : number + 3])
    text = lines[number].rstrip()
    short = len(text) <= 30 and text[-1].isalnum() and split_lead(text) is None
    known = short and not above.strip() and parse_bullet(below) is not None and meaning_of(lines[number], {})
    return bool(known and known.exact)


def _gives_status(text: str) -> bool:
    """`**Status: done**` speaks of the heading above it, and heads nothing."""
    lead = split_lead(text)
    return lead is not None and is_one_of(lead[0], STATUS_LABELS) and bool(words(lead[1]))


def _classify(layout: Layout, number: int) -> Block:
    line = layout.lines[number]
    text = line.strip()
    if heading := layout.headings.get(number):
        name = without_comments(heading.text)
        block = Block("heading", _SIMPLIFIED.get(name, name), number, heading.level)
        block.end = block.text_end = heading.end
        return block
    if text == ADDED:
        return Block("added", "", number)
    if number in layout.hidden or _RULE.match(line):
        block = Block("other", "", number)
        block.is_rule = number not in layout.hidden
        return block
    if (bullet := parse_bullet(line)) and (bullet.marker or not text.endswith(("**", ":", "："))):
        return Block("bullet", bullet.text, number, indent_of(line), bullet)
    if text.startswith(">"):
        return Block("quote", text.lstrip("> "), number)
    if text.startswith("|") or text.count(" | ") > 1:
        return Block("row", text, number)
    if (is_label(text) and not _gives_status(text)) or _is_plain_heading(layout.lines, number):
        return Block("heading", text, number, LABEL_LEVEL if "**" in text else LABEL_LEVEL + 1)
    return Block("prose", text, number, indent_of(line))
