"""Words for matching texts, in languages with spaces and without."""

import re
from functools import lru_cache
from itertools import groupby

from shiftkit.base.text import normalized

_COMMON_WORDS = "a an and are as at be by for from has have in is it its of on or that the this to was were when with"
_COMMON = frozenset(_COMMON_WORDS.split())
_ENDINGS = (
    *(("ations", "at"), ("ation", "at"), ("ies", "y"), ("ied", "y")),
    *((ending, "") for ending in ("ing", "ed", "es", "s", "e")),
)


def _is_unspaced(char: str) -> bool:
    """Chinese, Japanese, Korean and Thai: scripts whose words are not set apart, or carry endings."""
    return "\u3040" <= char <= "\ud7af" or "\u0e00" <= char <= "\u0e7f" or "\U00020000" <= char <= "\U0003134f"


@lru_cache(1 << 16)
def _stem(word: str) -> str:
    for ending, kept in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            stem = word.removesuffix(ending) + kept
            is_doubled = ending in ("ing", "ed") and len(stem) > 3 and stem[-1] == stem[-2] and stem[-1] in "bgmnpt"
            return stem[:-1] if is_doubled else stem
    return word


def terms(text: str) -> list[str]:
    """Stemmed words; for unspaced scripts, each pair of neighbouring characters."""
    if text.isascii() and text.isprintable():
        return [_stem(run) for run in re.findall("[a-z0-9]+", text.lower()) if run not in _COMMON]
    found = []
    for run in re.findall(r"[^\W_]+", normalized(text)):
        if run.isascii():
            found += [] if run in _COMMON else [_stem(run)]
            continue
        for unspaced, chars in groupby(run, _is_unspaced):
            piece = "".join(chars)
            found += [piece[at : at + 2] for at in range(max(len(piece) - 1, 1))] if unspaced else [_stem(piece)]
    return found


def likeness(one: set[str], other: set[str]) -> float:
    """The share of terms that two texts have in common, from 0 to 1."""
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0


def mentions(text: str, path: str) -> bool:
    """Whether a text names this file, by its path, its own name or one of its folders."""
    folders = [path[: at + 1] for at, char in enumerate(path) if char == "/"]
    present = (name for name in (path, path.rpartition("/")[2], *folders) if name and name in text)
    return any(_stands_alone(name, text) for name in present)


def _stands_alone(name: str, text: str) -> bool:
    """Compiling an expression for each of a thousand names would take longer than all else."""
    at = -1
    while (at := text.find(name, at + 1)) >= 0:
        if not re.search(r"(?a)[\w/-]", text[max(at - 1, 0) : at] + text[at + len(name) : at + len(name) + 1]):
            return True
    return False
