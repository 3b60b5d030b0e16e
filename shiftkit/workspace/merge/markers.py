"""Reading the versions of a file back out of its conflict markers, be they git's or Jujutsu's."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from shiftkit.status.merge import Merged
from shiftkit.status.outline import split_lines

# Base, ours and theirs to their merge; None leaves the file to the user.
Merge = Callable[[str, str, str], Merged | None]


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
        hunk = opening and (_jujutsu_hunk(lines, at, len(opening[1])) or _hunk(lines, at, len(opening[1])))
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


def _jujutsu_hunk(lines: list[str], start: int, size: int) -> tuple[Sides, int] | None:
    """Its parts are a side (`+`), the base (`-`), or a diff from the base to a side (`%`). Only two sides are read."""
    texts: dict[str, list[str]] = {"-": [], "+": []}
    part = ""
    for at in range(start + 1, len(lines)):
        line = lines[at]
        found = re.match(rf"([-+%>\\])\1{{{size - 1}}}(?:\s|$)", line)
        if found and found[1] == ">":
            return (Sides(*texts["-"], *texts["+"]), at + 1) if (len(texts["-"]), len(texts["+"])) == (1, 2) else None
        if found and found[1] != "\\":
            part = "-+" if found[1] == "%" else found[1]
            for kind in part:
                texts[kind].append("")
        elif not part:
            return None
        elif not found:
            sign = line[0] if len(part) > 1 and line[0] in " -+" else ""
            for kind in sign.strip() or part:
                texts[kind][-1] += line[len(sign) :]
    return None


def _joined(stretches: list[Sides]) -> Sides:
    return Sides(*("".join(stretch[side] for stretch in stretches) for side in range(3)))


def split_sides(text: str) -> Sides | None:
    """None without a conflict. Where the markers do not show the base, it has only what both sides share."""
    sides = _joined(list(_stretches(text))) if "<<<<<<<" in text else None
    return None if sides is None or sides.ours == text else sides


def settled_base(base: str, ours: str, theirs: str, merge: Merge) -> str:
    """After a criss-cross merge git makes up a base, markers and all. This merges the two sides of those.

    A conflict that we and they settled differently is left out: each would seem to have removed the wording that the
    other chose, and both would be lost.
    """
    if split_sides(base) is None:
        return base
    kept = []
    for stretch in _stretches(base):
        disputed = set(stretch.ours.splitlines()) ^ set(stretch.theirs.splitlines())
        we_chose, they_chose = (disputed.intersection(side.splitlines()) for side in (ours, theirs))
        if not (we_chose and they_chose and we_chose.isdisjoint(they_chose)):
            kept.append(stretch)
    first, second = (settled_base(side, ours, theirs, merge) for side in _joined(kept)[1:])
    merged = merge("", first, second)
    if merged is None:
        return first
    return left.ours if merged.conflicts and (left := split_sides(merged.text)) else merged.text
