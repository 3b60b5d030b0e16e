"""Words for matching texts, in languages with spaces and without."""

import re

from shiftkit.base.text import normalized

_COMMON_WORDS = "a an and are as at be by for from has have in is it its of on or that the this to was were when with"
_COMMON = frozenset(_COMMON_WORDS.split())
_PATH_EDGE = "_-/"


def _is_unspaced(char: str) -> bool:
    """Chinese, Japanese, Korean and Thai: scripts whose words are not set apart, or carry endings."""
    return "\u3040" <= char <= "\ud7af" or "\u0e00" <= char <= "\u0e7f" or "\U00020000" <= char <= "\U0003134f"


def _stem(word: str) -> str:
    for ending, kept in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("es", ""), ("s", ""), ("e", "")):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            return word.removesuffix(ending) + kept
    return word


def terms(text: str) -> list[str]:
    """Stemmed words; for unspaced scripts, each pair of neighbouring characters."""
    found = []
    for run in re.findall(r"[^\W_]+", normalized(text)):
        if run.isascii():
            found += [] if run in _COMMON else [_stem(run)]
            continue
        start = 0
        for end in range(1, len(run) + 1):
            if end == len(run) or _is_unspaced(run[end]) != _is_unspaced(run[start]):
                piece = run[start:end]
                pairs = [piece[at : at + 2] for at in range(max(len(piece) - 1, 1))]
                found += pairs if _is_unspaced(piece[0]) else [_stem(piece)]
                start = end
    return found


def likeness(one: set[str], other: set[str]) -> float:
    """The share of terms that two texts have in common, from 0 to 1."""
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0


def mentions(text: str, path: str) -> bool:
    """Whether a text names this file, by its path, its own name or one of its folders."""
    folders = [path[: at + 1] for at, char in enumerate(path) if char == "/"]
    return any(_holds_whole(text, name) for name in (path, path.rpartition("/")[2], *folders) if name)


def _holds_whole(text: str, name: str) -> bool:
    def joins(char: str) -> bool:
        return bool(char) and char.isascii() and (char.isalnum() or char in _PATH_EDGE)

    at = text.find(name)
    while at >= 0:
        if not joins(text[max(at - 1, 0) : at]) and not joins(text[at + len(name) : at + len(name) + 1]):
            return True
        at = text.find(name, at + 1)
    return False
