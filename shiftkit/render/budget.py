"""Fit the briefing's parts into a number of characters, and say what was left out."""

from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.messages import Language
from shiftkit.base.text import one_line
from shiftkit.store.secrets import mask
from shiftkit.workspace.feature import BriefingOrder, BriefingSection

# Every part gets its first entry before any gets a second, so that a long list cannot starve the ones below it.
_ROUNDS = (1, 3, 8, 20, None)
_NEVER_RATIONED = (BriefingOrder.ABOUT, BriefingOrder.RULES)
_ENTRY_LIMIT = 400
_FIRST_STEP_LIMIT = 1000


class Fit(NamedTuple):
    text: str
    left_out: dict[str, int]


def _entry(part: BriefingSection, position: int, budget: int) -> str:
    """An entry as a bullet. The end of a long one is kept too: a fact has its id there."""
    text = mask(one_line(part.entries[position]))
    limit = _FIRST_STEP_LIMIT if (part.order, position) == (BriefingOrder.STEPS, 0) else _ENTRY_LIMIT
    limit = max(min(limit, budget // 4), limit * budget // 6000)
    if len(text) > limit:
        kept = max(limit - 40 - len(part.rest), 10)
        text = f"{text[:kept]} […{len(text) - kept - 16} cut: {part.rest}] {text[-16:]}"
    return f"- {text}"


def _footer(parts: Sequence[BriefingSection], missing: Sequence[int], say: Language, *, brief: bool) -> str:
    if not any(missing):
        return ""
    if brief:
        return say("Left out: {count} entries (raise --budget)", count=sum(missing))
    gaps = (f"{part.title} {count} ({part.rest})" for part, count in zip(parts, missing, strict=True) if count)
    return say("Left out: {parts}", parts=", ".join(gaps))


def fit(head: Sequence[str], parts: Sequence[BriefingSection], budget: int, say: Language) -> Fit:
    """`head` lines come first. The text, with the newline that ends it, is never longer than `budget`."""
    parts = sorted((part for part in parts if part.entries), key=lambda part: part.order)
    totals = [len(part.entries) + part.unlisted for part in parts]
    brief = len(_footer(parts, totals, say, brief=False)) > budget // 3
    lead, share = [], budget // 3
    for line in head:
        room = min(share - 1, _ENTRY_LIMIT)
        line = mask(one_line(line))
        if room >= 20:
            lead.append(line if len(line) <= room else line[: room - 1] + "…")
            share -= len(lead[-1]) + 1
    room = budget - sum(len(line) + 1 for line in lead)
    taken = _ration(parts, room, budget)
    if [len(lines) for lines in taken] != totals:
        taken = _ration(parts, room - len(_footer(parts, totals, say, brief=brief)) - 1, budget)
    missing = [total - len(lines) for total, lines in zip(totals, taken, strict=True)]
    body = [line for part, lines in zip(parts, taken, strict=True) if lines for line in (f"{part.title}:", *lines)]
    text = "\n".join(filter(None, [*lead, *body, _footer(parts, missing, say, brief=brief)]))
    return Fit(text, {part.title: count for part, count in zip(parts, missing, strict=True) if count})


def _ration(parts: Sequence[BriefingSection], room: int, budget: int) -> list[list[str]]:
    taken: list[list[str]] = [[] for _ in parts]
    for most in _ROUNDS:
        for part, lines in zip(parts, taken, strict=True):
            unrationed = most is None or (most > 1 and part.order in _NEVER_RATIONED)
            while len(lines) < len(part.entries) and (unrationed or len(lines) < (most or 0)):
                line = _entry(part, len(lines), budget)
                cost = len(line) + 1 + (0 if lines else len(part.title) + 2)
                if cost > room:
                    break
                lines.append(line)
                room -= cost
    return taken
