"""What a heading means."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from shiftkit.base.text import normalized
from shiftkit.status import vocabulary as listed
from shiftkit.status.outline import Role
from shiftkit.status.words import is_one_of, looks_done, parts, phrases, says_done, words

MAPPED, STRONG, FAIR, WEAK = range(4)


class Meaning(NamedTuple):
    """A role of None rules the heading out. `exact` is False when the phrase was only part of the heading."""

    role: Role | None
    rank: int
    exact: bool = True


# The listing, what it means, and whether its phrases count in a longer heading. Earlier rows win.
_TABLE: tuple[tuple[str, Meaning, bool], ...] = (
    (listed.NOT_STEPS, Meaning(None, STRONG), True),
    (listed.PAST, Meaning(None, STRONG), False),
    (listed.NOT_STEPS_ALONE, Meaning(None, WEAK), False),
    (listed.DECISIONS, Meaning("decisions", STRONG), True),
    (listed.NEXT, Meaning("next", STRONG), True),
    (listed.NEXT_ALONE, Meaning("next", STRONG), False),
    (listed.TO_DO, Meaning("next", FAIR), True),
    (listed.TO_DO_ALONE, Meaning("next", FAIR), False),
    (listed.PITFALLS, Meaning("pitfalls", STRONG), True),
    (listed.DEFERRED, Meaning("next", WEAK), False),
    (listed.INDEX, Meaning("index", STRONG), True),
    (listed.PROGRESS, Meaning("progress", STRONG), False),
    (listed.STATE, Meaning("progress", WEAK), False),
    (listed.IN_HAND, Meaning("progress", WEAK), False),
    (listed.FACTS, Meaning("facts", STRONG), False),
    (listed.NOTES, Meaning("facts", WEAK), False),
    (listed.HANDOFFS, Meaning("handoffs", STRONG), False),
    (listed.OBSTACLES, Meaning("pitfalls", WEAK), False),
    (listed.FILES, Meaning("index", WEAK), False),
)
_NUMBERING = re.compile(r"^[\W_]*(?:\d+(?:\.\d+)*[a-z]?\b|[一二三四五六七八九十]+[、.．）)]|[IVX]+\.|[A-Z][.)]\s)")
_HEDGE = re.compile(r"(?i)^\W*(?:optional|possible|potential)\s+(?=\w)")


def meaning_of(heading: str, mapped: Mapping[str, Role | None]) -> Meaning | None:
    """The user's map comes first. None for a heading that says nothing we know."""
    for name, role in mapped.items():
        if normalized(name) == normalized(heading) or (
            words(name) and words(name) in (words(heading), _title_words(heading))
        ):
            return Meaning(role, MAPPED)
    return _known_meaning(heading)


def is_finished(heading: str) -> bool:
    """Whether the heading marks all that is under it as done."""
    clauses = re.split(r"[.!。]\s|\s[—–-]\s", heading)
    closing = _known_meaning(clauses[-1])
    if closing and closing.role == "next":
        # `Phase 1 done. Remaining:` is open, and `✅ Next steps` wears the tick as an ornament.
        return looks_done(re.sub(r"^[\W\d]*?[✅☑✔]", "", clauses[-1]))
    after_number = re.search(r"\d\s+(\w+)\W*$", heading)
    return (
        looks_done(heading) or _opens_done(_title_words(heading)) or bool(after_number and says_done(after_number[1]))
    )


def is_deferred(heading: str) -> bool:
    """`Later (v2)` and `Charts (backlog)` put off all that is under them. `Next steps / Backlog` does not."""
    stretches, asides = parts(_NUMBERING.sub("", heading))
    names = re.split(r"[/&+·、]", _HEDGE.sub("", " ".join(stretches[:1])))
    return any(all(is_one_of(name, listed.DEFERRED) for name in each) for each in (names, asides) if each)


def _opens_done(title: list[str]) -> bool:
    """`Completed this week` or `Recently fixed bugs`, but not `Complete the form` or `Done when`."""
    if title[1:] and title[0] in ("recently", "already") and title[1] in phrases(listed.DONE):
        return True
    if not title or title[0] == "complete" or not phrases(listed.NOT_YET).isdisjoint(title[1:2]):
        return False
    return title[0] in phrases(listed.PROGRESS) & phrases(listed.DONE) or title[0].startswith(listed.DONE_OPENERS)


def is_past(heading: str) -> bool:
    stretches, asides = parts(heading)
    return any(is_one_of(re.sub(r"\d", "", part), listed.PAST) for part in stretches + asides)


def stamp_of(heading: str) -> tuple[int, ...]:
    """The date in a heading, then its time or session number, for putting blocks of a log in order."""
    if not any(char.isdigit() for char in heading):
        return ()
    session = re.search(rf"(?i)(?:{listed.SESSIONS})\s*#?(\d{{1,3}})\b(?![-/.]\d)|第\s*(\d+)\s*[轮次輪回]", heading)
    number = (int(session[1] or session[2]),) if session else ()
    clock = re.search(r"\b(\d\d?):(\d\d)\b", heading)
    if date := date_in(heading):
        return date + ((int(clock[1]), int(clock[2])) if clock else number)
    return (0, 0, 0, *number) if number else ()


def date_in(text: str) -> tuple[int, ...]:
    if found := re.search(r"(20\d\d)\s?[-/.年년]\s?(\d\d?)\s?[-/.月월]\s?(\d\d?)", text):
        return int(found[1]), int(found[2]), int(found[3])
    if found := re.search(r"\b(\d\d?)[./](\d\d?)[./](20\d\d)", text):
        day, month = int(found[1]), int(found[2])
        return (int(found[3]), month, day) if month <= 12 else (int(found[3]), day, month)
    if found := re.search(r"(?:(\d\d?) )?\b([A-Z][a-z]{2})[a-z]*\.? (?:(\d\d?)\w{0,2},? )?(20\d\d)", text):
        month = "JanFebMarAprMayJunJulAugSepOctNovDec".find(found[2]) // 3 + 1
        return (int(found[4]), month, int(found[1] or found[3] or 0)) if month else ()
    return ()


def _title_words(heading: str) -> list[str]:
    stretches, _ = parts(_NUMBERING.sub("", heading))
    return [word for word in words(stretches[0]) if not word.isdigit()] if stretches else []


@lru_cache(maxsize=1024)
def _known_meaning(heading: str) -> Meaning | None:
    title = _title_words(heading)
    found = _lookup()[0].get(" ".join(title)) or _phrase_inside(title)
    if found is None or (found.role == "progress" and found.rank != STRONG):
        found = _meaning_in_tail(heading) or found
    if found is None and _opens_done(title):
        return Meaning("progress", FAIR, exact=False)
    return found


def _meaning_in_tail(heading: str) -> Meaning | None:
    """`Phase 3 (next)`, `Status / Next steps`: the telling words need not come first, if they stand apart."""
    stretches, asides = parts(heading)
    for part in [*stretches[1:], *asides, *re.split(r"[/&+·]", " ".join(stretches))]:
        found = _lookup()[0].get(" ".join(words(part)))
        if found and found.role in ("next", "pitfalls"):
            return found._replace(rank=max(found.rank, FAIR), exact=False)
    return None


def _runs(title: list[str]) -> set[str]:
    """What could be a phrase in a short title: runs of words, or of characters in scripts without spaces."""
    if len(title) > 10:
        return set()
    runs = {" ".join(title[start:end]) for start in range(len(title)) for end in range(start + 1, len(title) + 1)}
    text = " ".join(title)
    if len(text) <= 36:
        runs |= {text[at : at + size] for at, char in enumerate(text) if _is_unspaced(char) for size in range(2, 15)}
    return runs


def _is_unspaced(char: str) -> bool:
    return char >= "\u3040" or "\u0e00" <= char < "\u0e80"


def _phrase_inside(title: list[str]) -> Meaning | None:
    _, inside = _lookup()
    rows = [inside[run] for run in _runs(title) if run in inside and _tells(run, title, _TABLE[inside[run]][1])]
    return _TABLE[min(rows)][1]._replace(exact=False) if rows else None


def _tells(phrase: str, title: list[str], meaning: Meaning) -> bool:
    """Words for steps open their heading, or nearly: `Suggested next steps`, but not `Notes for the next session`."""
    ahead = " ".join(title).partition(phrase)[0]
    is_brief = len(ahead) <= 3 if _is_unspaced(phrase[0]) else len(ahead.split()) <= 1
    return meaning.role != "next" or not ahead or (is_brief and meaning.rank == STRONG)


@cache
def _lookup() -> tuple[dict[str, Meaning], dict[str, int]]:
    whole: dict[str, Meaning] = {}
    inside: dict[str, int] = {}
    for row, (listing, meaning, counts_inside) in reversed(list(enumerate(_TABLE))):
        whole.update(dict.fromkeys(phrases(listing), meaning))
        if counts_inside:
            inside.update(dict.fromkeys(phrases(listing), row))
    return whole, inside


def announces_step(text: str) -> bool:
    """Whether a line reads `Next: ...`."""
    label, *rest = re.split("[:：]", text)
    meaning = _known_meaning(label.strip("* ")) if rest else None
    return meaning is not None and meaning.role == "next"
