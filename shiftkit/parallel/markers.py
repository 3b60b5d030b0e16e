"""Reading the versions of a file back out of its conflict markers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shiftkit.status.outline import split_lines


class Sides(NamedTuple):
    base: str
    ours: str
    theirs: str


def _stretches(text: str) -> Iterator[Sides]:
    """The text in order. Outside a conflict the three sides are the same; an unfinished conflict is only text."""
    lines = split_lines(text)
    at = 0
    while at < len(lines):
        opening = re.match(r"(<{7,})(?:\s|$)", lines[at])
        hunk = _hunk(lines, at, len(opening[1])) if opening else None
        stretch, at = hunk or (Sides(lines[at], lines[at], lines[at]), at + 1)
        yield stretch


def _hunk(lines: list[str], start: int, size: int) -> tuple[Sides, int] | None:
    """A conflict and the line after it. Those that were committed earlier may stand inside it."""
    parts = {"<": "", "|": "", "=": ""}
    part, depth = "<", 0
    for at in range(start + 1, len(lines)):
        found = re.match(rf"([<|>])\1{{{size - 1}}}(?:\s|$)|={{{size}}}\s*$", lines[at])
        mark = lines[at][0] if found else ""
        if mark == ">" and not depth:
            return (Sides(parts["|"], parts["<"], parts["="]), at + 1) if part == "=" else None
        if mark in ("|", "=") and not depth and part != "=":
            part = mark
        else:
            depth += (mark == "<") - (mark == ">")
            parts[part] += lines[at]
    return None


def _joined(stretches: list[Sides]) -> Sides:
    return Sides(*("".join(stretch[side] for stretch in stretches) for side in range(3)))


def split_sides(text: str) -> Sides | None:
    """None without a conflict. Where the markers do not show the base, it has only what both sides share."""
    sides = _joined(list(_stretches(text))) if "<<<<<<<" in text else None
    return None if sides is None or sides.ours == text else sides


def undisputed(base: str, ours: str, theirs: str) -> str:
    """The base without the conflicts that the two sides settled differently.

    After a criss-cross merge git makes up a base, markers and all. Each side would seem to have removed the wording
    that the other chose, and both would be lost.
    """
    if "<<<<<<<" not in base:
        return base
    kept = []
    for stretch in _stretches(base):
        first, second = set(stretch.ours.splitlines()), set(stretch.theirs.splitlines())
        we_chose, they_chose = ((first ^ second).intersection(side.splitlines()) for side in (ours, theirs))
        if not (we_chose and they_chose and we_chose.isdisjoint(they_chose)):
            kept += [stretch.ours, *(line for line in split_lines(stretch.theirs) if line.rstrip("\r\n") not in first)]
    return "".join(kept)
