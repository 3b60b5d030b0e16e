"""Matching text against the vocabulary, and telling finished from open."""

import re
import unicodedata
from functools import cache, lru_cache

from shiftkit.status import vocabulary

# A command reads the file again after each edit, and nearly every line is as it was.
_REMEMBERED = 4096
_TICKS = ("✅", "✔", "✓", "☑", "☒", "√", ":white_check_mark:", ":heavy_check_mark:", "[x]", "[X]")
_OPEN_MARKS = ("🔄", "📋", "⏭", "⬜", "🟨", "☐", "□", "⏳", "🚧", "❌", "🔲", "🟡", "[ ]")
_ASIDE = re.compile(r"[(（\[【]([^()（）\[\]【】]*)[)）\]】](?!\()")
_BREAK = re.compile(r"\s[-–→]+\s|[—：|]|:(?=[\s*]|$)")


def _plain(text: str) -> str:
    text = text.casefold().replace("'", "").replace("’", "")
    if not text.isascii():
        text = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))
    return text


def words(text: str) -> list[str]:
    """The words of a text, without case, accents, markup or emoji."""
    return re.findall(r"[^\W_]+", _plain(text))


@cache
def phrases(listing: str) -> frozenset[str]:
    """A vocabulary listing as a set, spelt as `words` would."""
    return frozenset(re.sub(r"[^\w|]+", " ", _plain(listing.strip()).replace("\n", "|")).split("|"))


def is_one_of(text: str, listing: str) -> bool:
    return " ".join(words(text)) in phrases(listing)


def parts(text: str) -> tuple[list[str], list[str]]:
    """The stretches between dashes and colons, and the asides in brackets."""
    return [part for part in _BREAK.split(_ASIDE.sub(" ", text)) if part.strip()], _ASIDE.findall(text)


@lru_cache(_REMEMBERED)
def is_placeholder(text: str) -> bool:
    """Whether the text only says that there is nothing."""
    if not any(char.isalnum() for char in text):
        return True
    opening = words(re.split(r"\s[-–(]|[—（。]|[.!]\s|, nothing\b", text[:120])[0])
    if " ".join(opening) in phrases(vocabulary.NOTHING):
        return True
    all_done = 2 <= len(opening) <= 6 and opening[0] in phrases(vocabulary.EVERYTHING)
    return all_done and opening[-1] in phrases(vocabulary.DONE) and phrases(vocabulary.NOT_YET).isdisjoint(opening)


def says_done(text: str) -> bool:
    """Whether the text is a done word and little else, such as `Done on 2026-03-02`."""
    everything = words(text)
    clause = words(re.split(r"[,，;；.。\d]", text)[0]) or [word for word in everything if not word.isdigit()]
    done = phrases(vocabulary.DONE)
    if not clause or not phrases(vocabulary.STILL_OPEN).isdisjoint(everything) or re.search(r"\b\d\d?\s*%", text):
        return False
    if " ".join(clause) in done or _says_already(clause):
        return True
    if len(clause) < 2 or clause[0] not in done or not phrases(vocabulary.NOT_YET).isdisjoint(clause[1:2]):
        return False
    first, second = re.findall(r"[^\W_]+", text + " x")[:2]
    shouted = first.isupper() and not second.isupper()
    return shouted or (clause[1] in phrases(vocabulary.WHEN_DONE) and clause[0] != "complete")


def _says_already(clause: list[str]) -> bool:
    """`already shipped` or `already wired`, but not `already started` or `already broken`."""
    if len(clause) != 2 or clause[0] not in phrases(vocabulary.ALREADY):
        return False
    return clause[1] in phrases(vocabulary.DONE) | phrases(vocabulary.BUILT)


def is_looking_around(text: str) -> bool:
    """Whether an entry only names some notes or says to read them, or to ask git how things stand."""
    if re.match(r"\W*(?:\w+\W+){0,2}git (?:log|status|pull|fetch|diff)\b", text):
        return True
    names_notes = ".md" in text or mentions(text, vocabulary.THIS_FILE)
    if not names_notes:
        return False
    rest = re.sub(r"`[^`]*`|\S+\.md", "", text)
    return not words(rest) or mentions(rest[:24], vocabulary.READ)


def is_report(text: str) -> bool:
    """Whether an entry opens by telling what was done."""
    verb = next((word for word in words(text) if word not in phrases(vocabulary.SUBJECTS)), "")
    return verb in phrases(vocabulary.REPORTING)


@lru_cache(_REMEMBERED)
def looks_done(text: str) -> bool:
    """Whether an entry without a checkbox, or a heading, is marked as finished."""
    text = re.sub(r"`[^`]*`", "code", text).replace("\ufe0f", "")
    bare = re.sub(r"^[\s*_]*(?:\d+[.)]\s)?[\s*_]*|(?<![\s*_.。!])[\s*_.。!]+$", "", text)
    if bare.startswith(_TICKS) or bare.endswith(_TICKS):
        return True
    if bare.startswith(_OPEN_MARKS):
        return False
    if re.match(r"(?:\W*|[^:：]{1,20}[:：]\W*|\W*[\w.-]{0,6}\d\W*)(?:~~|<del>|<s>)", bare):
        return True
    stretches, asides = parts(bare)
    ends = [stretches[0], stretches[1], stretches[-1]] if len(stretches) > 1 else []
    if ends and says_done(ends[0]) and not is_one_of(ends[0], "complete|完成"):  # These two also give an order.
        return True
    if any(map(says_done, ends[1:] + asides)) or re.search(
        r"\s(?:완료|完了)$|^(?!.*(?:确认|确保|检查|验证|是否|为|态)).*已(?:全部)?完成$|済み?$|^已(?:完成|修复|实现)",
        bare,
    ):
        return True
    return _ends_done(stretches[0] if stretches else "") or _has_loud_mark(bare)


def _ends_done(title: str) -> bool:
    """`Login erledigt`, `Export, done`, `Phase 3 complete`."""
    found = words(title)
    if not 2 <= len(found) <= 6 or found[-1] not in phrases(vocabulary.DONE):
        return False
    if not (phrases(vocabulary.NOT_YET) | phrases(vocabulary.LEADS_UP)).isdisjoint(found):
        return False
    set_apart = (len(found) <= 3 and found[-2].isdigit()) or re.search(r"[,，]\s*\w+\W*$", title) is not None
    return set_apart or found[-1] in phrases(vocabulary.DONE_UNAIDED)


def _has_loud_mark(text: str) -> bool:
    """A tick or a done word in capitals beside the entry's title, with nothing that takes it back."""
    title = re.split(r"[.。;；(（]\s?(?=\D)", text)[0]
    if any(mark in text for mark in _OPEN_MARKS) or not phrases(vocabulary.NOT_YET).isdisjoint(words(title)[-3:-1]):
        return False
    for found in re.finditer(r"[✅✔✓]\W*(\w*)", text):
        beside_title = re.search(r"(?:\*\*|[—–:：-])\s*$", text[: found.start()]) or re.match(
            r".\s*[—–:：(（-]", found[0]
        )
        if is_one_of(found[1], vocabulary.DONE) or (beside_title and not is_one_of(found[1], vocabulary.ADVISED)):
            return True
    tokens = re.findall(r"[^\W\d_]+", title)
    if len(tokens) < 2:
        return False
    shouted = [word for word, other in ((tokens[0], tokens[1]), (tokens[-1], tokens[-2])) if not other.isupper()]
    return any(word.isupper() and is_one_of(word, vocabulary.DONE) for word in shouted)


def mentions(text: str, listing: str) -> bool:
    """Whether one of the phrases stands anywhere in the text."""
    spaced = f" {' '.join(words(text))} "
    return any((each if each[0] >= "\u3040" else f" {each} ") in spaced for each in phrases(listing))
