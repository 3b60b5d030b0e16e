"""Shorten a line of a report without cutting an id or a command."""

import re

from shiftkit.base.text import MAX_COLUMNS, clip, columns, one_line

_COMMAND = r"`(?:shiftkit|git|capture|--|\$ )[^`]*`"
# An id, with the path that it may be part of, or a commit.
_ID = r"(?<![\w./-])[\w./-]*?\b[a-z]-[0-9a-z]{10}\b[\w./-]*|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b"
_LEAST_PROSE = 24


def shorten(text: str, limit: int = MAX_COLUMNS) -> str:
    """The words between them give way, the last first. A line of nothing but commands may stay too long."""
    text = one_line(text)
    if columns(text) <= limit:
        return text
    pieces = re.split(rf"(\(?(?:{_COMMAND}|{_ID})\)?)", text, flags=re.ASCII)
    for floor in (_LEAST_PROSE, 2):
        for at in range(len(pieces) - 1, -1, -2):
            if (excess := columns("".join(pieces)) - limit) > 0 and columns(pieces[at]) > floor:
                is_last = at == len(pieces) - 1
                pieces[at] = _prose(pieces[at], max(columns(pieces[at]) - excess, floor), is_last=is_last)
    for at in range(len(pieces) - 2, 0, -2):
        # Of too many ids, the last go whole.
        if columns("".join(pieces)) > limit and "`" not in pieces[at] and at > 1:
            pieces[at - 1 : at + 2] = ["", "", "… "]
    return re.sub(r"(?:… ?){2,}", "… ", "".join(pieces)).rstrip()


def _prose(text: str, limit: int, *, is_last: bool) -> str:
    """What is in backticks goes whole, unless nothing else would be left."""
    lead = " " if text.startswith(" ") and limit > 2 else ""
    kept = clip(text, limit - len(lead) - (not is_last))
    if kept.count("`") % 2 and kept.endswith("…") and kept.index("`") > 8:
        kept = kept.rpartition("`")[0].rstrip() + "…"
    return lead + kept + ("" if is_last else " ")
