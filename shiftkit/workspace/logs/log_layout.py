"""Where the entries of a log's text start and end, and where the next one goes.

Entries are cut apart before they are parsed, so that a damaged one cannot take its neighbours with it.
"""

import re
from typing import NamedTuple

from shiftkit.base.files import newline_of

_TOP_LEVEL_KEY = r"""["']?\w[\w .-]*["']?:(\s|$)"""
_EMPTY_LIST = r"""((?:["']?\w[\w .-]*["']?:(?= ))?) *\[ *\](?= +#| *$)"""
_FLOW_LIST = r"""(["']?\w[\w .-]*["']?: *)?\[|\{"""


class Chunk(NamedTuple):
    """The lines of one entry, or of something that stands between entries and should not."""

    line: int
    lines: list[str]
    stray: bool = False


class Layout(NamedTuple):
    """`end` is the index of the line before which new entries go. A `flow` list, in brackets, is not cut up."""

    lines: list[str]
    chunks: list[Chunk]
    indent: str
    end: int
    flow: bool = False


def split_lines(text: str) -> list[str]:
    """Lines without their LF. A CR before it stays, so that joining them gives the text back."""
    return text.split(line_separator(text))


def line_separator(text: str) -> str:
    return "\r" if "\n" not in text and newline_of(text) == "\r" else "\n"


def without_empty_list(line: str) -> str:
    """`[]` or `facts: []` without the brackets, after which no entry could follow."""
    found = re.match(_EMPTY_LIST, line.rstrip())
    return found[1] + line[found.end() :] if found else line


def _is_filler(bare: str) -> bool:
    return not bare or bare[0] in "#%" or bare.partition(" #")[0].rstrip() == "---"


def _starts_entry(bare: str) -> bool:
    return bare == "-" or bare.startswith(("- ", "-\t"))


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" "))]


def find_layout(text: str) -> Layout:
    lines = split_lines(text)
    strays: list[Chunk] = []
    keys: list[int] = []
    has_entries = any(_starts_entry(line.rstrip()) for line in lines)
    for index, line in enumerate(lines):
        bare = without_empty_list(line).strip()
        if _is_filler(bare):
            continue
        if _starts_entry(line.lstrip(" ").rstrip()):
            layout = _cut(lines, index, _indent_of(line), bool(keys))
            return layout._replace(chunks=strays + layout.chunks)
        if re.match(_FLOW_LIST, bare) and not has_entries:
            return Layout(lines, [], "", len(lines), flow=True)
        if re.match(_TOP_LEVEL_KEY, line):
            keys.append(index)
        else:
            strays.append(Chunk(index + 1, [line], stray=True))
    return _without_entries(lines, keys, strays)


def _without_entries(lines: list[str], keys: list[int], strays: list[Chunk]) -> Layout:
    """The list is under the first key that has no value. With no such key, what the keys hold would go unread."""
    for index, following in zip(keys, [*keys[1:], len(lines)], strict=False):
        if without_empty_list(lines[index]).partition(" #")[0].rstrip().endswith(":"):
            return Layout(lines, strays, "", following)
    return Layout(lines, strays + [Chunk(index + 1, [lines[index]], stray=True) for index in keys], "", len(lines))


def _cut(lines: list[str], first: int, indent: str, keyed: bool) -> Layout:
    chunks: list[Chunk] = []
    end = len(lines)
    start = indent + "- "
    for index in range(first, len(lines)):
        line = lines[index]
        if line.startswith(start) or (line.startswith(indent) and _starts_entry(line[len(indent) :].rstrip())):
            chunks.append(Chunk(index + 1, [line]))
            end = len(lines)
            continue
        bare = line.strip()
        if _is_filler(bare) or bare[0] in "}]" or line.startswith((indent + " ", indent + "\t")):
            chunks[-1].lines.append(line if bare != "---" or line[0] == " " else "")
        elif bare == "..." or (keyed and re.match(_TOP_LEVEL_KEY, line)):
            end = min(end, index)
        elif _starts_entry(bare):
            chunks.append(Chunk(index + 1, [line]))
        else:
            chunks.append(Chunk(index + 1, [line], stray=True))
    return Layout(lines, chunks, indent, end)
