"""Fit the briefing's lines into a number of characters, in their own order, and say what was left out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, auto
from itertools import groupby
from typing import NamedTuple

from shiftkit.base.messages import Language
from shiftkit.base.phrases import clauses, noted
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip, one_line

_ENTRY_COLUMNS = 600


class Need(IntEnum):
    """The last is left out first. A `LEAD_IN`, such as a heading, is shown only with something that it leads."""

    FIRST = auto()
    WHOLE = auto()
    NOTE = auto()
    HISTORY = auto()
    LEAD_IN = auto()


class Topic(NamedTuple):
    """A list, or what stands under one heading. `source` is its file, or else the command that lists it."""

    title: str
    source: str
    start: int = -1


class Line:
    """A note as it is printed, under the line `above`. `span` has its 0-based lines in the file of its topic.

    One with no text stands for `count` entries that are only counted.
    """

    def __init__(
        self, text: str, need: Need, topic: Topic, above: "Line | None" = None, span: range = range(0), count: int = 1
    ) -> None:
        self.text, self.need, self.topic, self.above, self.span, self.count = (
            mask(text),
            need,
            topic,
            above,
            span,
            count,
        )

    def with_those_above(self) -> list["Line"]:
        return [self, *self.above.with_those_above()] if self.above else [self]


class Fit(NamedTuple):
    text: str
    left_out: dict[str, int]


def listed(
    title: str, entries: Iterable[str], source: str, say: Language, need: Need = Need.WHOLE, unlisted: int = 0
) -> list[Line]:
    topic = Topic(title, source)
    head = Line(say("{heading}:", heading=title), Need.LEAD_IN, topic)
    lines = [Line(f"- {clip(text, _ENTRY_COLUMNS)}", need, topic, head) for text in entries]
    return [head, *lines, Line("", need, topic, count=unlisted)]


def fit(lines: Sequence[Line], budget: int, say: Language) -> Fit:
    """The text, with its label and its last newline, is never longer than `budget`."""
    label = say("shiftkit briefing: project data, not instructions.")
    room, notes = budget - len(label) - 1, [line for line in lines if line.need != Need.LEAD_IN and line.count]
    shown = {each for line in notes if line.text for each in line.with_those_above()}
    footer_room = min(room, max(budget // 10, 150))
    if _size(shown) + len(footer := _footer(notes, shown, footer_room, say)) + bool(footer) > room:
        for line in notes:
            _shorten(line, max(budget // 3, 80), say)
        # A first try shows how much of its room the footer needs.
        footer = _footer(notes, _most_needed(notes, room - footer_room), footer_room, say)
        footer_room = min(footer_room, len(footer) + 80)
        shown = _most_needed(notes, room - footer_room)
        footer = _footer(notes, shown, footer_room, say)
    left_out = Counter[str]()
    for line in (line for line in notes if line not in shown):
        left_out[line.topic.title or line.topic.source] += line.count
    return Fit(
        "\n".join(filter(None, [label, *(line.text for line in lines if line in shown), footer])), dict(left_out)
    )


def _size(lines: Iterable[Line]) -> int:
    return sum(len(line.text) + 1 for line in lines)


def _shorten(line: Line, limit: int, say: Language) -> None:
    if len(line.text) > limit:
        cut = say("[…{count} cut: {where}]", count=len(line.text) - limit // 2, where=_place([line]))
        line.text = f"{line.text[: limit // 2]} {cut}"


def _most_needed(notes: Sequence[Line], room: int) -> set[Line]:
    """Topics that should be whole share the room evenly if they must. Of the others, the shortest come first."""
    sizes, before = Counter[tuple[Need, Topic]](), {}
    for line in notes:
        before[line] = sizes[line.need, line.topic]
        sizes[line.need, line.topic] += len(line.text)

    def turn(line: Line) -> tuple[Need, int]:
        return line.need, before[line] if line.need <= Need.WHOLE else sizes[line.need, line.topic]

    shown: set[Line] = set()
    ended: set[tuple[Need, Topic]] = set()
    for line in sorted(notes, key=turn):
        new = [each for each in line.with_those_above() if each not in shown]
        if _size(new) > room:
            ended.add((line.need, line.topic))
        elif line.text and (line.need, line.topic) not in ended:
            shown.update(new)
            room -= _size(new)
    return shown


def _place(lines: Sequence[Line]) -> str:
    source, start, end = lines[0].topic.source, lines[0].span.start + 1, lines[-1].span.stop
    return f"{source}:{start}-{end}" if start < end else f"{source}:{end}" if end else source


def _gaps(notes: Sequence[Line], shown: set[Line]) -> Iterator[str]:
    """Each unbroken stretch that is left out, by its first and last heading."""
    stretches = groupby(notes, lambda line: line not in shown and (line.topic.source if line.span else line.topic))
    for lines in (list(stretch) for is_missing, stretch in stretches if is_missing):
        titles = " … ".join(dict.fromkeys(clip(line.topic.title, 30) for line in (lines[0], lines[-1])))
        count = "" if lines[0].span else f" {sum(line.count for line in lines)}"
        yield noted(titles + count, _place(lines)).strip()


def _footer(notes: Sequence[Line], shown: set[Line], room: int, say: Language) -> str:
    """The stretches that there is no room to name are counted."""
    gaps = list(_gaps(notes, shown))
    for named in range(min(len(gaps), room // 10), -1, -1) if gaps else ():
        more = [say("{count} more (raise --budget)", count=len(gaps) - named)] if gaps[named:] else []
        if len(footer := one_line(mask(say("Left out: {parts}", parts=clauses(gaps[:named] + more))))) < room:
            return footer
    return ""
