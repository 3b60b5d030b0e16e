"""What a step says of itself: the probe that shows it done, and the steps that it comes after."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shiftkit.workspace.settings import Settings

TRIED = ("Tried: ", "试过：")

_IN_BRACKETS = r"(?:[^()（）]|\([^()]*\)|（[^（）]*）)+"
_IN_A_CLAUSE = r"(?:(?!\s[-–@]|\.\s)[^()（）\[\]【】,，;；。—])+"
_DONE_WHEN = rf"""
    [(（]\s*(?:done\ when|完成[标標][准準])\s*[:：]({_IN_BRACKETS})[)）]
  | 完成[标標][准準]\**\s*[:：]({_IN_A_CLAUSE})"""
# "No longer blocked by" and "requests that are blocked by" say nothing of the step.
_AFTER = rf"""
    [(（]\s*(?:after|之[后後]|前置|依[赖賴])\s*[:：]({_IN_BRACKETS})[)）]
  | [(（]\s*在([^()（）]+)之[后後][)）]
  | (?<!not\ )(?<!longer\ )(?<!are\ )(?<!that\ is\ )\bblocked\ (?:by|on)\b\**[:：]?({_IN_A_CLAUSE})
  | (?<![不再未])被([^()（）,，;；。]+?)(?:阻塞|卡住)(?!\w)
  | 阻塞[于於][:：]?({_IN_A_CLAUSE})"""
# Most steps have none of these, and never pay for compiling the patterns above.
_HINTS = ("after", "blocked", "之后", "之後", "前置", "依赖", "依賴", "阻塞", "卡住")


class Clause(NamedTuple):
    """`words` name a probe or a step. `whole` is the clause as the step has it."""

    words: str
    whole: str


def probes_of(text: str, settings: Settings) -> list[str]:
    """The names in `(done when: PROBE)`. One word may be a mistyped name; a sentence is for the agent to judge."""
    said = (clause.words for clause in _probe_clauses(text))
    return [name for name in said if re.fullmatch(r"[\w.:-]+", name, re.ASCII) or name in settings.names("probes")]


def order_clauses(text: str) -> list[Clause]:
    """Each `(after: WORDS)` and "blocked by WORDS"."""
    return list(_clauses(_AFTER, text)) if any(hint in text.lower() for hint in _HINTS) else []


def own_words(text: str) -> str:
    """A step's text, less the words that name other steps."""
    for clause in order_clauses(text):
        text = text.replace(clause.whole, " ")
    return text


def title_of(text: str) -> str:
    """A step's text, less all of its conditions."""
    for clause in _probe_clauses(text):
        text = text.replace(clause.whole, " ")
    return own_words(text).strip(" ,，;；—–")


def _probe_clauses(text: str) -> list[Clause]:
    return list(_clauses(_DONE_WHEN, text)) if "when" in text.lower() or "完成" in text else []


def _clauses(pattern: str, text: str) -> Iterator[Clause]:
    """A clause inside a code span is only quoted."""
    for found in re.finditer(rf"(?ix)`[^`]*`|{pattern}", text):
        if found.lastindex and (words := found[found.lastindex].strip().strip("`*\"'“”「」. ")):
            yield Clause(words, found[0])
