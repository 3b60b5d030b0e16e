"""Lines grouped into the pieces that become blocks, under their headings. More forgiving than CommonMark."""

import re
from collections.abc import Iterator
from itertools import takewhile

from shiftkit.base.messages import msg
from shiftkit.base.text import columns
from shiftkit.status.headings import meaning_of
from shiftkit.status.markdown import MOST_LEVELS, Scanned, past_limit
from shiftkit.status.outline import FIELD_LABELS, LABEL_LEVEL, TRADITIONAL, Form
from shiftkit.status.syntax import ADDED, Bullet, indent_of, parse_bullet, without_comments
from shiftkit.status.vocabulary import DETAIL_LABELS, STATUS_LABELS
from shiftkit.status.words import is_one_of, words

_SIMPLIFIED = {traditional: simplified for simplified, traditional in TRADITIONAL.items()}
_KNOWN_LABELS = DETAIL_LABELS + "|".join(label.strip(":： ") for pair in FIELD_LABELS.values() for label in pair)
_WRAPPING = (("prose", "prose"), ("bullet", "prose"), ("quote", "quote"))
# No one wraps a sentence at fewer columns.
_NARROWEST = 40
_RULE = re.compile(r"\s*([-*_=])(?:\s*\1){2,}\s*$")
_LABEL = re.compile(
    r"[^\w*]{0,4}(?:\*\*[^*]{1,80}\*\*[^\w.。]{0,6}(?:[(（].*[)）][:：]?)?|【[^】]{1,30}】|[^:：]{1,60}[:：])"
)
_LEAD = re.compile(r"([^:：`]{1,40}?)(?:\*\*)?\s*(?::(?:\*\*)?\s|：(?:\*\*)?)\s*(\S.*)")


class Piece:
    """A block that is being read, on the lines [start, end).

    `inside` has all that stands under it. `children` has only a bullet's sub-bullets, and a heading's blocks less
    those that the reader has cut out as sections of their own.
    """

    def __init__(self, kind: Form, text: str, start: int, level: int = 0, bullet: Bullet | None = None) -> None:
        self.kind = kind
        self.text = text
        self.start = start
        self.end = self.text_end = start + 1
        self.level = level
        self.bullet = bullet
        self.inside: list[Piece] = []
        self.children: list[Piece] = []

    @property
    def boxed(self) -> bool:
        return self.bullet is not None and self.bullet.box is not None

    @property
    def is_label(self) -> bool:
        return self.kind == "heading" and self.level >= LABEL_LEVEL

    def walk(self) -> Iterator["Piece"]:
        for child in self.children:
            yield child
            yield from child.walk()

    def opening(self) -> list["Piece"]:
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


def block_tree(layout: Scanned) -> Piece:
    """The whole file as a heading of level 0. A heading ends at its last line that is not blank."""
    root = Piece("heading", "", -1)
    path = [root]
    for block in _flat_blocks(layout):
        while _closes(block, path[-1]):
            path.pop()
        path[-1].children.append(block)
        path[-1].inside.append(block)
        for heading in path:
            heading.end = block.end
        if block.kind == "heading":
            path.append(block)
    return root


def _closes(block: Piece, heading: Piece) -> bool:
    if block.kind == "heading":
        return block.level <= heading.level
    if not heading.is_label or not heading.children:
        return False
    # A label reaches as far as its list or its code.
    last = heading.children[-1]
    if block.kind == "added" or any(child.kind == "added" for child in heading.children):
        return False
    if last.kind in ("code", "rule"):
        return block.kind not in ("code", "rule")
    return last.kind == "bullet" and block.kind in ("prose", "quote") and block.level == 0


def _flat_blocks(layout: Scanned) -> list[Piece]:
    blocks: list[Piece] = []
    bullets: list[Piece] = []
    for number, line in enumerate(layout.lines):
        if not line.strip() or (blocks and number < blocks[-1].end):
            continue
        block = _classify(layout, number)
        if _joins_list(block, layout.lines, bullets):
            continue
        bullets = [block] if block.kind == "bullet" else []
        last = blocks[-1] if blocks else None
        if last and _wraps(last, block, layout.lines):
            last.wrap(block.text)
        else:
            blocks.append(block)
    return blocks


def _wraps(last: Piece, block: Piece, lines: list[str]) -> bool:
    """Whether the line goes on with the text of the block above it."""
    kind = "prose" if block.is_label else block.kind
    if last.text_end != block.start or (last.kind, kind) not in _WRAPPING:
        return False
    if last.kind == "bullet" and indent_of(lines[block.start]) >= (last.level + 2 if block.is_label else 1):
        return True
    lead = split_lead(block.text)
    if not (lead or block.is_label):
        return True
    label = lead[0] if lead else block.text
    return not _opens_a_note(block.text, label, lines[block.start - 1].lstrip("> "))


def _opens_a_note(text: str, label: str, above: str) -> bool:
    """Whether words before a colon are a label. In doubt they are not: half of a prohibition reads as an order."""
    if re.search(r"(?:[.!?。！？]\W{0,3}|  |\\)$", above[-4:]) or not words(above):
        return True
    earlier = split_lead(above)
    case = next((char for char in text if char.isalpha()), "")
    if case.islower():
        return earlier is not None and above[0].islower() and " " not in earlier[0] + label
    is_set_off = re.match(r"\*\*[^*]+(?:[:：]\*\*|\*\*\W*?(?:[:：(（]|$))|[【\u2190-\u2bff\U0001f300-\U0001faff]", text)
    meaning = meaning_of(label, {})
    if is_set_off or (meaning and meaning.exact) or is_one_of(_SIMPLIFIED.get(f"{label}：", label), _KNOWN_LABELS):
        return True
    is_short = columns(above) < _NARROWEST
    if not case.isupper():
        return is_short and earlier is not None
    return is_short or bool(meaning and meaning.role) or (earlier is not None and len(label.split()) <= 3)


def _joins_list(block: Piece, lines: list[str], bullets: list[Piece]) -> bool:
    """Add the line to the open bullets, outermost first in `bullets`, if it belongs to them."""
    if not bullets or (block.kind == "heading" and not block.is_label):
        return False
    if _wraps(bullets[-1], block, lines):
        bullets[-1].wrap(block.text)
    else:
        indent = indent_of(lines[block.start])
        while bullets and indent < bullets[-1].level + 2:
            bullets.pop()
        if not bullets:
            return False
        _put_inside(bullets[-1], Piece("prose", block.text, block.start, indent) if block.is_label else block, lines)
        if block.kind == "bullet":
            bullets.append(block)
            if len(bullets) > MOST_LEVELS:
                raise past_limit(
                    msg("{count} levels in a list, at line {line}", count=MOST_LEVELS, line=block.start + 1)
                )
    for bullet in bullets:
        bullet.end = block.end
    return True


def _put_inside(bullet: Piece, block: Piece, lines: list[str]) -> None:
    if bullet.inside and bullet.inside[-1].kind != "bullet" and _wraps(bullet.inside[-1], block, lines):
        bullet.inside[-1].wrap(block.text)
        return
    bullet.inside.append(block)
    if block.kind == "bullet":
        bullet.children.append(block)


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


def _code(layout: Scanned, start: int) -> Piece:
    end = start
    while end in layout.hidden and layout.lines[end].strip() != ADDED:
        end += 1
    block = Piece("code", "\n".join(layout.source[start:end]).lstrip("\ufeff").rstrip(), start)
    block.end = block.text_end = start + block.text.count("\n") + 1
    return block


def _classify(layout: Scanned, number: int) -> Piece:
    line = layout.lines[number]
    text = line.strip()
    if heading := layout.headings.get(number):
        name = without_comments(heading.text)
        block = Piece("heading", _SIMPLIFIED.get(name, name), number, heading.level)
        block.end = block.text_end = heading.end
        return block
    if text == ADDED:
        return Piece("added", "", number)
    if number in layout.hidden:
        return _code(layout, number)
    if _RULE.match(line):
        return Piece("rule", "", number)
    if (bullet := parse_bullet(line)) and (bullet.marker or not text.endswith(("**", ":", "："))):
        return Piece("bullet", bullet.text, number, indent_of(line), bullet)
    if text.startswith(">"):
        return Piece("quote", text.lstrip("> "), number)
    if text.startswith("|") or text.count(" | ") > 1:
        return Piece("row", text, number)
    if (is_label(text) and not _gives_status(text)) or _is_plain_heading(layout.lines, number):
        return Piece("heading", text, number, LABEL_LEVEL if "**" in text else LABEL_LEVEL + 1)
    return Piece("prose", text, number, indent_of(line))
