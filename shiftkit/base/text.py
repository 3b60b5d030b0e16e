"""Pure helpers for text that ends up on one line of a report or a file."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate

from shiftkit.base import phrases
from shiftkit.base.messages import msg
from shiftkit.base.secrets import mask

# How much of someone's own text a line of a report shows.
MAX_COLUMNS = 160
_NEVER_CUT = r"`(?:shiftkit|git|capture|--)[^`]*`|\b[a-z]-[0-9a-z]{10}\b|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b"
_TERMINAL_ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))"
_DIRECTION_OVERRIDES = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"


def strip_escapes(text: str) -> str:
    """Remove terminal colour and cursor sequences."""
    return re.sub(_TERMINAL_ESCAPE, "", text) if "\x1b" in text else text


def one_line(text: str) -> str:
    """Flatten text so that it cannot start a line or steer a terminal."""
    if text.isprintable():
        return text.strip()
    parts = (part.strip() for part in strip_escapes(text).splitlines())
    joined = " ".join(part for part in parts if part).replace("\t", " ")
    return "".join(
        char for char in joined if unicodedata.category(char) not in ("Cc", "Cs") and char not in _DIRECTION_OVERRIDES
    ).strip()


def normalized(text: str) -> str:
    """The form in which two texts are compared: case, character width and spacing do not count."""
    if text.isascii() and text.isprintable():
        return " ".join(text.lower().split())
    return " ".join(unicodedata.normalize("NFKC", one_line(text)).casefold().split())


def columns(text: str) -> int:
    """Terminal columns taken by one line."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def clip(text: str, limit: int = MAX_COLUMNS) -> str:
    """One line of at most `limit` columns, ending in an ellipsis where it was cut. An id or a command goes whole.

    It is masked first, since nothing could recognise the half of a credential that a cut leaves.
    """
    text = mask(one_line(text))
    if columns(text) <= limit:
        return text
    end = next(at for at, used in enumerate(accumulate(map(columns, text))) if used >= limit)
    split = (
        found.start() for found in re.finditer(_NEVER_CUT, text, re.ASCII) if 0 < found.start() < end < found.end()
    )
    return text[: next(split, end)].rstrip() + "…"


def as_texts(value: str | Sequence[str] | None) -> tuple[str, ...]:
    """A repeatable argument. One text alone is one entry, not a row of letters."""
    return (value,) if isinstance(value, str) else tuple(value or ())


def some_of(names: Sequence[str], limit: int = 3) -> str:
    """The first few names, and how many more there are: `a, b, c +2`."""
    shown, left = phrases.names(names[:limit]), len(names) - limit
    return msg("{names} +{left}", names=shown, left=left) if left > 0 else shown


def did_you_mean(word: str, known: Sequence[str]) -> str:
    """A suggestion to end a message with, or nothing when no known word is near."""
    import difflib

    near = difflib.get_close_matches(word, known, n=1, cutoff=0.6)
    return msg("; did you mean `{word}`?", word=near[0]) if near else ""


def shell_word(value: object) -> str:
    """The one way that a value gets into a command that we print: as one word that a shell takes literally."""
    text = str(value)
    if re.fullmatch(r"[\w./:+-][\w./:+@=-]*", text):
        return text
    if re.fullmatch(r"(?:[\w ./:+@=,'-]|\\(?=[\w.]))+", text):
        # Only these quotes also work in Windows' cmd. No shell takes a backslash before a letter for an escape there.
        return f'"{text}"'
    # PowerShell ends a quotation at a typographic quote too.
    return "'" + re.sub("['\u2018-\u201b]", "'\"\\g<0>\"'", text) + "'"
