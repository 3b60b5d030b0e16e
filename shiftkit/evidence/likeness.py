"""Whether a commit's subject reads like a step. Shared words prove nothing, so this only ever prompts a question."""

import re

from shiftkit.base.terms import terms
from shiftkit.evidence import cues
from shiftkit.evidence.mentions import mentions_in

# The share of a step's title that a subject must repeat.
_MOST_OF = 0.6
_EMPTY_WORDS = frozenset(terms(cues.EMPTY_WORDS))


def reads_like(subject: str, step: str) -> bool:
    said, words = set(_words_of(subject[:150])), set(_words_of(step))
    if said.isdisjoint(words) or _is_other_work(subject, step, said, words):
        return False
    # The paths and names in a step say where the work is, and not what it is. `GitHub` is a brand, and no name.
    named = (each for each in mentions_in(step) if each.kind not in ("setting", "command"))
    code = (each.text for each in named if each.kind != "word" or re.match("[a-z]+[A-Z]", each.text))
    site = set(_words_of(" ".join(code)))
    # Notes in another script often stand beside commits in English, and share only the technical words.
    latin = set(filter(str.isascii, words)) - site
    if not "".join(words).isascii() and len(latin & said) >= max(2, len(latin) / 2):
        return True
    # The title is a step's first phrase, and its first word is most often the point.
    phrases = map(_words_of, re.split(r"\*\*|\s[-—–]\s|[:：(（。;；|]|\. ", step))
    title = next(filter(None, phrases), [])
    if not title or title[0] not in said or (set(title) - site and said.isdisjoint(set(title) - site)):
        return False
    if len(title) == 1 and cues.ADDING.search(subject):
        return len(said) <= 3
    return len(said.intersection(title)) >= max(2, _MOST_OF * len(set(title))) or (len(said) > 1 and said <= words)


def _is_other_work(subject: str, step: str, said: set[str], words: set[str]) -> bool:
    """Planning the step, undoing it, testing it or mending something near it."""
    if cues.NO_WORK.match(step) or cues.UNFINISHED.search(subject):
        return True
    if cues.REPAIR.match(subject) and not cues.FAULT.search(step) and 2 * len(said & words) < len(said):
        return True
    if bool(cues.REMOVAL.match(step)) != bool(cues.REMOVAL.match(subject)):
        return not (cues.REMOVING.search(step) and cues.REMOVING.search(subject))
    if re.search(r"(?i)^[^:：(（.。]*(?:\btest(?:s|ing)?\b|测试)", step):
        return said.isdisjoint(("test", "测试"))
    return bool(cues.DOCUMENTING.search(subject)) != bool(cues.DOCUMENTING.search(step))


def _words_of(text: str) -> list[str]:
    """Those that say what is meant, with `camelCase` taken apart."""
    spaced = re.sub(rf"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{{2}})|{cues.EMPTY_CHINESE}", " ", text)
    return [word for word in terms(spaced) if len(word) > 1 and word not in _EMPTY_WORDS and not word.isdigit()]
