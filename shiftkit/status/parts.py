"""A status file cut into the parts that can move to another one: its notes, and whatever stands between them."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from shiftkit.status.document import Document
from shiftkit.status.outline import HEADINGS, MORE, TRADITIONAL, Item, Role, item_key
from shiftkit.status.streams import FROM
from shiftkit.status.syntax import ADDED, GLANCE, indent_of, parse_bullet, without_comments

_USUAL = {each for names in HEADINGS.values() for name in names for each in (name, TRADITIONAL.get(name, name))}
# What `Document.add` puts around new bullets, and will put there again.
_FRAME = (ADDED, *MORE)


class Part(NamedTuple):
    """What stands on the lines [start, end). In `lines`, a bullet has no indent and starts with a dash.

    `role` is None in a section of someone's own. `is_snug` says that no blank line stands above it.
    """

    lines: tuple[str, ...]
    role: Role | None
    stream: str = ""
    item: Item | None = None
    start: int = 0
    end: int = 0
    is_snug: bool = False

    @property
    def is_bullet(self) -> bool:
        return self.lines[0].startswith("- ")

    @property
    def step(self) -> Item | None:
        return self.item if self.item and self.item.role == "next" else None

    @property
    def below(self) -> list[str]:
        """The lines under a step's own words. Of anything else, all lines."""
        return [line for line in self.lines[self.step.text_end - self.start if self.step else 0 :] if line.strip()]

    @property
    def key(self) -> str:
        return item_key(self.item.text) if self.item else words_key(self.lines[0])

    @property
    def digest(self) -> str:
        """Stands for all of its words. Only in a question does a tick count, since there it is the owner's answer."""
        lines = [line for line in self.lines if line.strip() and not line.lstrip(" -").startswith(FROM)]
        ticks = str([is_ticked(line) for line in lines]) if self.role == "decisions" else ""
        return item_key(" ".join(line.lstrip(" \t-*+") for line in lines) + ticks)


def words_key(line: str) -> str:
    """The same for a line however it is indented, numbered or ticked."""
    bullet = parse_bullet(line)
    return item_key(without_comments(bullet.text if bullet else line.lstrip("\ufeff")))


def is_ticked(line: str) -> bool:
    return bool((bullet := parse_bullet(line)) and bullet.ticked)


def parts_of(document: Document, known: Document) -> list[Part]:
    """All but the title, the fields and the headings of streams and usual sections, in the order of the file.

    A section that is not usual, and that `known` lacks, is someone's own, whatever its heading sounds like.
    """
    outline = document.outline
    blocks = [block for block, _ in outline.walk()]
    headings = [block for block in blocks if block.kind == "heading"]
    familiar = _USUAL | {block.text for block, _ in known.outline.walk() if block.kind == "heading"}
    frame = {each.start for each in outline.streams} | {field.line for field in outline.fields}
    frame |= {each.start for each in headings if each.level in (2, 3) and each.text in _USUAL}
    frame |= {each.start for each in headings[:1] if outline.title}
    strange = [each for each in headings if each.level == 2 and each.start not in frame and each.text not in familiar]
    body_start = min((each.start for each in headings if each.level == 2), default=len(document.lines))
    ends = {block.start: block.text_end if block.kind == "heading" else block.end for block in blocks}
    items = {item.start: item for item in outline.items}

    def role_at(line: int, stream: str) -> Role | None:
        if any(each.start <= line < each.end for each in strange):
            return None
        if line in items:
            return items[line].role
        around = (each.role for each in outline.sections if each.start <= line < each.end)
        return "next" if stream or line < body_start else next(around, None)

    parts: list[Part] = []
    lines, start = [line.lstrip("\ufeff") for line in document.bare_lines(0, len(document.lines))], 0
    while start < len(lines):
        line, end = lines[start].strip(), start + 1
        if line and start not in frame and line.strip("#* ") not in _FRAME and not line.endswith(GLANCE):
            end = max(end, items[start].end if start in items else ends.get(start, end))
            end = min([end, *(field.line for field in outline.fields if field.line > start)])
            stream = next((each.name for each in outline.streams if each.start < start < each.end), "")
            own, is_snug = with_marker(lines[start:end], "- "), bool(parts) and parts[-1].end == start
            parts.append(Part(own, role_at(start, stream), stream, items.get(start), start, end, is_snug))
        start = end
    return parts


def with_marker(lines: Sequence[str], lead: str) -> tuple[str, ...]:
    """A bullet with another indent and marker, and the lines under it moved along. Anything else is as it was."""
    if (bullet := parse_bullet(lines[0])) is None:
        return tuple(lines)
    width = len(bullet.indent + bullet.marker)
    below = (" " * (len(lead) + max(indent_of(line) - width, 0)) + line.lstrip() for line in lines[1:])
    return (lead + lines[0][width:], *(line if line.strip() else "" for line in below))


def laid_out(parts: Sequence[Part], leads: Iterator[str] | None = None) -> list[str]:
    """With blank lines between all but the bullets of one list. `leads` gives each bullet its indent and marker."""
    lines: list[str] = []
    for above, part in zip((None, *parts), parts, strict=False):
        is_snug = above is None or (part.is_bullet and above.is_bullet) or (part.is_snug and above.end == part.start)
        lines += [] if is_snug else [""]
        lines += with_marker(part.lines, next(leads)) if leads and part.is_bullet else part.lines
    return lines


def leads_from(line: str) -> Iterator[str]:
    """The indent and marker of this bullet, and of those that follow it in its list."""
    bullet = parse_bullet(line)
    lead = bullet.indent + bullet.marker if bullet else "- "
    number = "".join(filter(str.isdecimal, lead))
    return (lead.replace(number, str(int(number) + step)) if number else lead for step in count())
