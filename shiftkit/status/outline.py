"""What a notes file holds and on which lines. Light to import, so that a cached outline costs no parser."""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from shiftkit.base.messages import Language
from shiftkit.base.text import normalized, one_line
from shiftkit.status.syntax import without_comments

Role = Literal["progress", "facts", "decisions", "handoffs", "next", "pitfalls", "index"]
ROLES: tuple[Role, ...] = ("progress", "facts", "decisions", "handoffs", "next", "pitfalls", "index")
# `added` is the mark ahead of bullets that shiftkit added. A comment counts as `code`.
Form = Literal["heading", "bullet", "prose", "row", "quote", "code", "added", "rule"]
# A `step` is open work, and a `gap` tells of something missing or broken. `history` tells what happened, so stays true.
Standing = Literal["step", "gap", "note", "history"]
# What the Markdown parser found in texts that it has seen, as JSON values.
Scans = dict[str, list[Any]]
FieldName = Literal["goal", "relay", "read"]

# Levels below those of Markdown: `**Next:**` on a line of its own (without the bold, one more), and `Next: ship it`.
LABEL_LEVEL = 7
INLINE_LEVEL = 9

# Each pair is English, then Chinese.
HEADINGS: dict[Role, tuple[str, str]] = {
    "progress": ("Progress", "今日全量进展"),
    "facts": ("New facts", "新增事实记录"),
    "decisions": ("Decisions for you", "待用户拍板"),
    "handoffs": ("Handoffs", "任务交接"),
    "next": ("Next", "AI 下一步"),
    "pitfalls": ("Pitfalls", "环境坑"),
    "index": ("File index", "文件索引"),
}
# The sub-heading for bullets that would look out of place after a table, or under the last sub-heading.
MORE = ("More", "其他")
# What a file in Traditional Chinese gets in place of these.
TRADITIONAL = {
    "今日全量进展": "今日全量進展",
    "新增事实记录": "新增事實記錄",
    "待用户拍板": "待用戶拍板",
    "任务交接": "任務交接",
    "环境坑": "環境坑",
    "文件索引": "檔案索引",
    "目标：": "目標：",
    "一并阅读：": "一併閱讀：",
}
UNVERIFIED = ("Unverified: ", "未验证：")
FIELD_LABELS: dict[FieldName, tuple[str, str]] = {
    "goal": ("Goal: ", "目标："),
    "relay": ("Last relay: ", "上次交班："),
    "read": ("Also read: ", "一并阅读："),
}


class Block(NamedTuple):
    """One note on the 0-based lines [start, end), of which those before `text_end` hold its own text.

    `level` is a heading's level, or how far a bullet or paragraph is indented. `box` is what stands in its checkbox.
    `role` is that of the section that it heads or stands in. `done` marks finished work, and what a newer entry of a
    log has replaced. `key` names it in the records.
    """

    kind: Form
    text: str
    start: int
    text_end: int
    end: int
    level: int
    box: str | None
    role: Role | None
    state: Standing
    done: bool
    key: str
    children: tuple["Block", ...]

    @property
    def plain(self) -> str:
        return without_comments(self.text)

    @property
    def is_label(self) -> bool:
        return self.kind == "heading" and self.level >= LABEL_LEVEL


def walk(blocks: Sequence[Block], above: tuple[Block, ...] = ()) -> Iterator[tuple[Block, tuple[Block, ...]]]:
    """Each block in the order of the file, with the headings and bullets that it stands under, outermost first."""
    for block in blocks:
        yield block, above
        if block.children:
            yield from walk(block.children, (*above, block))


def _blocks_from_json(values: Sequence[Any]) -> tuple[Block, ...]:
    return tuple(Block._make((*own, _blocks_from_json(children))) for *own, children in values)


class Item(NamedTuple):
    """A block that is an entry of a section, with its text as it is told and edited."""

    role: Role
    text: str
    start: int
    end: int
    done: bool
    children: tuple[str, ...] = ()
    form: Form = "bullet"
    text_end: int = 0
    child_spans: tuple[tuple[int, int], ...] = ()
    stream: str = ""
    deferred: bool = False
    """A step under a heading such as Someday, Later or Backlog."""
    unsure: bool = False
    """An open step in a file that does not show which comes first."""


class Slot(NamedTuple):
    """Where new bullets go. `beside` is the line of the bullet whose style they follow, if there is one."""

    line: int
    beside: int | None = None
    announce: bool = False
    """The entries around are not bullets, and would be taken for a lead-in unless the new list is marked."""
    under: int = 0
    """The level of the sub-heading that the new list needs, if any."""


class Section(NamedTuple):
    """A heading on line `start` and what is under it. A label used as a heading has a level above 6."""

    role: Role
    heading: str
    level: int
    start: int
    end: int
    writable: bool = True
    head: Slot = Slot(0)
    tail: Slot = Slot(0)
    day: str | None = None
    """Set under a date (`2026-03-02`) or a session number (`0000-00-00`): notes of another day do not go there."""


class Field(NamedTuple):
    name: FieldName
    value: str
    line: int
    stream: str = ""


class StreamSection(NamedTuple):
    """The section of a line of work. Its steps and fields are listed with all others, under its name."""

    name: str
    is_branch: bool
    start: int
    end: int
    head: Slot
    tail: Slot


class Outline(NamedTuple):
    """`blocks` is the tree of all notes. Sections and items are ordered best first within each role."""

    title: str
    purpose: str
    language: Language
    conflict_line: int | None
    fields: tuple[Field, ...]
    body_start: int
    """The first line below the front matter."""
    preamble_end: int
    new_sections: int | None
    """The line where a new section goes, unless that is the end of the file."""
    traditional: bool
    closer: str
    """The line that would close a fence or comment left open at the end of the file, or nothing."""
    sections: tuple[Section, ...]
    items: tuple[Item, ...]
    streams: tuple[StreamSection, ...]
    blocks: tuple[Block, ...]

    def walk(self) -> Iterator[tuple[Block, tuple[Block, ...]]]:
        return walk(self.blocks)

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> "Outline":
        raw = cls(**value)
        sections = (Section(*section) for section in raw.sections)
        items = (Item(*item) for item in raw.items)
        streams = (StreamSection(*stream) for stream in raw.streams)
        return raw._replace(
            streams=tuple(each._replace(head=Slot(*each.head), tail=Slot(*each.tail)) for each in streams),
            language=Language(raw.language),
            blocks=_blocks_from_json(raw.blocks),
            fields=tuple(Field(*field) for field in raw.fields),
            sections=tuple(each._replace(head=Slot(*each.head), tail=Slot(*each.tail)) for each in sections),
            items=tuple(
                each._replace(children=tuple(each.children), child_spans=tuple((a, b) for a, b in each.child_spans))
                for each in items
            ),
        )


@lru_cache(maxsize=4096)
def item_key(text: str) -> str:
    """Eight hex digits that name an item's text in the records, whatever its case, spacing and done marks."""
    return _checksum(normalized(text))


@lru_cache(maxsize=4096)
def spelling_key(text: str) -> str:
    """Like `item_key`, but `ls -r` is not `ls -R`."""
    return _checksum("=" + unicodedata.normalize("NFKC", one_line(text)).replace("[X]", ""))


def without_marks(plain: str) -> str:
    """A normalized text, less its spaces and done marks."""
    if plain.isascii() and "[" not in plain and "~" not in plain:
        return plain.replace(" ", "")
    for mark in ("[x]", "[ ]", "~~", "✅", "✔", "✓", "☑", "\ufe0f", " "):
        plain = plain.replace(mark, "")
    return plain


def _checksum(plain: str) -> str:
    return f"{zlib.crc32(without_marks(plain).encode()):08x}"


def relay_order(line: str) -> tuple[datetime, str]:
    """Later relay lines sort last. The text breaks ties, so that both directions of a merge agree."""
    found = re.search(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d(?::\d\d)?)\s*([+-]\d\d:?\d\d)?", line)
    try:
        return datetime.fromisoformat(f"{found[1]}T{found[2]}{found[3] or 'Z'}" if found else ""), line
    except ValueError:
        return datetime.min.replace(tzinfo=UTC), line


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only LF, CRLF and CR end a line."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)
