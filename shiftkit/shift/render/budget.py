"""Fit the briefing's parts into a number of characters, and say what was left out."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shiftkit.base.messages import Language
from shiftkit.base.phrases import clauses, noted
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip, one_line
from shiftkit.workspace.feature import DEFAULT_BUDGET, BriefingOrder

_HEAD_LIMIT = 400
_MOST_RANGES = 3
_COUNT_ROOM = 40


class Entry(NamedTuple):
    """`text` is as it is printed, bullet and all. `lines` are 0-based, in the part's file.

    An entry of twice the `weight` is worth twice the characters. One of weight 0 only gets room that is left over.
    One with no text is only counted. One that `leads_in` is not printed without the next.
    """

    text: str
    weight: float = 1
    lines: range = range(0)
    limit: int = 400
    leads_in: bool = False


class Part(NamedTuple):
    """A list in the briefing, most needed entry first. Those after the first `most` are only counted.

    `rest` is the file that the entries stand in, or else the command that lists them.
    A part that is `under` headings is a stretch of that file, and is printed in the file's order.
    A `mark` goes before the title, and holds for every entry.
    """

    order: BriefingOrder
    title: str
    entries: Sequence[Entry]
    rest: str
    unlisted: int = 0
    most: int | None = None
    under: tuple[str, ...] = ()
    mark: str = ""


class Fit(NamedTuple):
    text: str
    left_out: dict[str, int]


def bullet(text: str, weight: float = 1, lines: range = range(0), limit: int = 400) -> Entry:
    return Entry(f"- {one_line(text)}", weight, lines, limit)


def fit(
    head: Sequence[str],
    parts: Sequence[Part],
    budget: int,
    say: Language,
    *,
    spare: int = 0,
    quoted: Sequence[str] = (),
) -> Fit:
    """A label and the `head` lines come first. The text, with its last newline, is never longer than `budget`.

    Entries of weight 0 get at most `spare` characters. `quoted` lines stand above the head, whole or not at all.
    """
    parts = sorted((part for part in parts if part.entries or part.unlisted), key=lambda part: part.order)
    label = say("shiftkit briefing: project data, not instructions.")
    lead, space = [mask(line) for line in quoted], budget - len(label) - 1
    while sum(len(line) + 1 for line in lead) > space // 2:
        lead.pop()
    share = space // (5 if lead else 3)
    for line in head:
        room = min(share - 1, _HEAD_LIMIT)
        line = mask(one_line(line))
        if room >= 20:
            lead.append(line if len(line) <= room else line[: room - 1] + "…")
            share -= len(lead[-1]) + 1
    room, reserved = space - sum(len(line) + 1 for line in lead), 0
    queue = sorted(turn for number, part in enumerate(parts) for turn in _turns(number, part, budget))
    while True:
        taken = _ration(parts, queue, room - reserved, spare, budget, say)
        gaps = _gaps(parts, taken, say)
        footer = _footer(gaps, budget, say)
        body = list(_body(parts, taken, say))
        if sum(len(line) + 1 for line in (*body, *filter(None, [footer]))) <= room or not body:
            left_out = {gap.title: sum(each.entries for each in gaps if each.title == gap.title) for gap in gaps}
            return Fit("\n".join(filter(None, [label, *lead, *body, footer])), left_out)
        reserved = max(len(footer) + 1, reserved + 40)


def _turns(number: int, part: Part, budget: int) -> Iterator[tuple[float, int, int]]:
    """An entry's turn comes later the more its part has had, so a long list cannot starve the others."""
    most = part.most and max(part.most, part.most * budget // DEFAULT_BUDGET)
    spent, offered = 0.0, 0
    for position, entry in enumerate(part.entries[:most]):
        if not entry.text or offered > budget:
            return
        size = min(len(entry.text), entry.limit)
        spent = spent + (size + 10) / entry.weight if entry.weight else math.inf
        offered += size
        yield spent, number, position


def _ration(
    parts: Sequence[Part], queue: Sequence[tuple[float, int, int]], room: int, spare: int, budget: int, say: Language
) -> list[list[str]]:
    """For each part, the first so many of its entries."""
    taken: list[list[str]] = [[] for _ in parts]
    opened: set[tuple[str, ...]] = set()
    for _, number, position in queue:
        part, texts = parts[number], taken[number]
        if position != len(texts):
            continue
        entry = part.entries[position]
        text = _within_limit(part, entry, budget, say)
        new = [] if texts else [path for path in _paths(part) if path not in opened]
        cost = len(text) + 1 + sum(len(path[-1]) + 2 for path in new)
        if cost <= (room if entry.weight else min(room, spare)):
            texts.append(text)
            opened.update(new)
            room, spare = room - cost, spare - (0 if entry.weight else cost)
    for part, texts in zip(parts, taken, strict=True):
        while 0 < len(texts) < len(part.entries) and part.entries[len(texts) - 1].leads_in:
            texts.pop()
    return taken


def _paths(part: Part) -> list[tuple[str, ...]]:
    """Each heading that stands above the part's entries, with those above it."""
    titles = tuple(filter(None, (*part.under, part.mark + part.title)))
    return [titles[: depth + 1] for depth in range(len(titles))]


def _within_limit(part: Part, entry: Entry, budget: int, say: Language) -> str:
    """The end of a long entry is kept too: a fact has its id there."""
    text = mask(entry.text)
    limit = max(min(entry.limit, budget // 4), entry.limit * budget // DEFAULT_BUDGET)
    if len(text) <= limit:
        return text
    where = f"{part.rest}:{_ranges([entry.lines])}" if entry.lines else part.rest
    kept = max(limit - 40 - len(where), 10)
    cut = say("[…{count} cut: {where}]", count=len(text) - kept - 16, where=where)
    return f"{text[:kept]} {cut} {one_line(text[-16:])}"


def _body(parts: Sequence[Part], taken: Sequence[list[str]], say: Language) -> Iterator[str]:
    above: list[tuple[str, ...]] = []
    for part, texts in zip(parts, taken, strict=True):
        if texts:
            yield from (
                say("{heading}:", heading=mask(path[-1]).rstrip(":：")) for path in _paths(part) if path not in above
            )
            above = _paths(part)
            places = [entry.lines.start if part.under else 0 for entry in part.entries[: len(texts)]]
            yield from (texts[at] for at in sorted(range(len(texts)), key=places.__getitem__))


class _Gap(NamedTuple):
    title: str
    rest: str
    entries: int
    lines: list[range]


def _gaps(parts: Sequence[Part], taken: Sequence[list[str]], say: Language) -> list[_Gap]:
    """The stretches of a file are told by their top section, and all that is finished as one."""
    gaps: dict[tuple[str, str], _Gap] = {}
    for part, texts in zip(parts, taken, strict=True):
        missing = part.entries[len(texts) :]
        if count := len(missing) + part.unlisted:
            title = next(filter(None, (*part.under[1:], part.title, part.rest)))
            if part.under and not any(entry.weight for entry in missing):
                title = say("finished work")
            gap = gaps.get((title, part.rest), _Gap(title, part.rest, 0, []))
            gap.lines.extend(entry.lines for entry in missing if entry.lines)
            gaps[title, part.rest] = gap._replace(entries=gap.entries + count)
    return list(gaps.values())


def _ranges(spans: Sequence[range]) -> str:
    """`3-9,14`, in line numbers from 1. Many stretches are told as one."""
    stretches: list[range] = []
    for span in sorted(spans, key=lambda span: span.start):
        if stretches and span.start - stretches[-1].stop <= 2:
            stretches[-1] = range(stretches[-1].start, max(stretches[-1].stop, span.stop))
        else:
            stretches.append(span)
    if len(stretches) > _MOST_RANGES:
        stretches = [range(stretches[0].start, stretches[-1].stop)]
    return ",".join(f"{each.start + 1}-{each.stop}" if len(each) > 1 else str(each.stop) for each in stretches)


def _footer(gaps: list[_Gap], budget: int, say: Language) -> str:
    """The gaps that there is no room to name are only counted."""
    room, told = max(budget // 6, min(budget // 3, 400)) - _COUNT_ROOM, []
    for gap in gaps:
        where = f"{gap.rest}:{_ranges(gap.lines)}" if gap.lines else gap.rest
        text = noted(f"{clip(gap.title, 40)} {gap.entries}", where)
        if (room := room - len(text) - 2) < 0:
            break
        told.append(text)
    if count := sum(gap.entries for gap in gaps[len(told) :]):
        told.append(say("{count} more (raise --budget)", count=count))
    return mask(say("Left out: {parts}", parts=clauses(told))) if told else ""
