"""`search`: rank what the project has recorded, and mark what is no longer true."""

import heapq
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language, msg
from shiftkit.base.terms import terms
from shiftkit.base.text import clip, normalized, one_line
from shiftkit.facts.doubt import FactState, assess, assumption_mark, skipped_remarks, state_mark
from shiftkit.facts.recording import split_line
from shiftkit.folds.facts import fold_facts
from shiftkit.folds.ledger import edits_of
from shiftkit.lookup.show import gist
from shiftkit.status.outline import item_key
from shiftkit.store.records import maps_of, text_of, texts_of
from shiftkit.store.secrets import mask
from shiftkit.workspace.package_texts import package_texts
from shiftkit.workspace.state import State

Source = Literal["fact", "status", "trail", "package"]
HitState = FactState | Literal["closed", "dropped", "replaced"]

_WEIGHTS = {"fact": 1.3, "status": 1.2, "trail": 1.0, "package": 0.9}
_OUTDATED_WEIGHT = 0.6
_SNIPPET = 140


class SearchHit(NamedTuple):
    """`state` is set for a fact, and for what no longer holds. `reason` says why a fact is doubtful."""

    source: Source
    file: str
    line: int
    id: str | None
    text: str
    state: HitState | None = None
    reason: str | None = None


class SearchResult(NamedTuple):
    """`more` counts the matches beyond the limit."""

    results: tuple[SearchHit, ...]
    more: int
    lines: tuple[str, ...]


def search(state: State, words: str, limit: int) -> SearchResult:
    wanted = list(dict.fromkeys(terms(words))) or normalized(words).split()
    if not wanted or limit < 1:
        raise BadInput(msg("give some words to search for, and a --limit of 1 or more"))
    # A stem may differ from its word in the last letter, as "retry" does from "retries".
    may_match = re.compile("|".join(re.escape(term[: max(len(term) - 1, 2)]) for term in wanted)).search
    seen: set[str | None] = set()
    phrase = normalized(words)
    # Each with the terms that it has, and what its place, its state and its length make them worth.
    matches: list[tuple[SearchHit, tuple[str, ...], float]] = []
    for hit, extra in _texts(state, lambda text: may_match(unicodedata.normalize("NFKC", text).casefold())):
        # A line is told once, from the first place that has it.
        key = item_key(hit.text)
        if key in seen and hit.source != "fact":
            continue
        said = normalized(hit.text)
        text = f"{said} {normalized(extra)}" if extra else said
        own = terms(text)
        if found := tuple([term for term in wanted if term in own or _is_inside(term, text, own)]):
            seen.add(key)
            weight = _WEIGHTS[hit.source] * (1 if hit.state in (None, "current", "doubtful") else _OUTDATED_WEIGHT)
            matches.append((hit, found, weight * (1.5 if phrase in said else 1) / (1 + len(own) / 60)))
    total = len(state.facts.parsed.entries) + len(state.trail.parsed.entries) + len(state.status.lines) + len(matches)
    counts = Counter(found for _, found, _ in matches)
    rarity = {term: math.log(1 + total / (1 + sum(n for its, n in counts.items() if term in its))) for term in wanted}
    worth = {found: sum(map(rarity.__getitem__, found)) * (len(found) / len(wanted)) ** 2 for found in counts}
    best = heapq.nlargest(limit, matches, key=lambda match: worth[match[1]] * match[2])
    hits = tuple(hit._replace(text=mask(hit.text)) for hit, _, _ in best)
    more = len(matches) - len(hits)
    lines = [_line(hit, wanted, state.say) for hit in hits] or [state.say("No match.")]
    lines += [state.say("+{count} more: raise --limit", count=more)] if more else []
    return SearchResult(hits, more, (*lines, *skipped_remarks(state)))


def _is_inside(term: str, text: str, own: list[str]) -> bool:
    """One Chinese character, a word that has no letters to stem, or the start of a longer word."""
    if term[:-1] not in text:
        return False
    if not term.isascii() or not term.isalnum() or not own or not terms(term):
        return term in text
    return len(term) >= 4 and any(word.startswith(term) for word in own)


def _line(hit: SearchHit, wanted: list[str], say: Language) -> str:
    text = one_line(hit.text)
    first = min((at for term in wanted if (at := text.casefold().find(term)) >= 0), default=0)
    snippet = clip(text if first < _SNIPPET // 2 else "…" + text[first - 30 :], _SNIPPET)
    mark = state_mark(hit.state, hit.reason and clip(hit.reason, _SNIPPET), say)
    return f"{hit.id if hit.source in ('fact', 'trail') else f'{hit.file}:{hit.line}'} {mark}{snippet}"


def _texts(state: State, may_match: Callable[[str], object]) -> Iterator[tuple[SearchHit, str]]:
    """All that may match, the best source of a text first, with other words that it is found by."""
    places = {entry.record["id"]: entry for log in (state.facts, state.trail) for entry in log.parsed.entries}
    facts = {fact.id: fact for fact in assess(state, fold_facts(state.facts.everything()))}
    for fact in reversed(facts.values()):
        text, extra = assumption_mark(fact, state.say) + fact.text, " ".join((*fact.tags, *fact.evidence, *fact.watch))
        if may_match(f"{text} {extra}"):
            reason = fact.reason if fact.state == "doubtful" else None
            yield SearchHit("fact", *places[fact.id][:2], fact.id, text, fact.state, reason), extra
    standing = {item_key(item.text) for item in state.status.outline.items if not item.done}
    closed, shifts, goal = state.ledger.closed, state.trail.everything(), state.status.field("goal")
    standing |= {item_key(goal)} if goal else set()
    # A fact's line is dropped when the fact ends, which the fact itself shows.
    ending = (r for r in shifts if any(edit.get("op") in ("drop", "forget") for edit in maps_of(r, "edits")))
    dropped = {e.item for r in ending for e in edits_of(r) if e.op in ("drop", "forget") and e.role != "facts"}
    dropped -= (
        {e.item for r in shifts for e in edits_of(r) if e.op == "close" and e.role != "facts"} if dropped else set()
    )

    def state_of(text: str) -> HitState | None:
        key = item_key(text.partition(" — ")[0].removeprefix("[x] "))
        return None if key in standing else "dropped" if key in dropped else "closed" if key in closed else None

    def lines_in(source: Source, name: str, text: str) -> Iterator[tuple[SearchHit, str]]:
        for number, line in _prose(text) if may_match(text) else ():
            if not may_match(line):
                continue
            words, shown = split_line(line)
            if shown not in facts or (source == "status" and one_line(facts[shown].text) not in words):
                yield SearchHit(source, name, number, None, line, state_of(line)), ""

    yield from lines_in("status", state.paths.status, state.status.text)
    replaced = {name for record in state.facts.everything() for name in texts_of(record, "replaces")}
    for record in reversed([*(each for each in state.facts.everything() if each["kind"] != "fact"), *shifts]):
        file, line, _ = places[record["id"]]
        said = (gist(record), *(text_of(edit, "text") for edit in maps_of(record, "edits") if "text" in edit))
        for text in filter(may_match, said):
            outdated: HitState | None = "replaced" if record["id"] in replaced else state_of(text)
            yield SearchHit("trail", file, line, record["id"], text, outdated), ""
    # A package that cannot be read is for `check` to report.
    for name, text in package_texts(state, reversed(state.package_files())):
        yield from lines_in("package", name, text)


def _prose(text: str) -> Iterator[tuple[int, str]]:
    """A Markdown file's lines without their markup, after any front matter."""
    lines = [line.strip() for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n")]
    start = lines.index("---", 1) + 1 if lines[:1] == ["---"] and "---" in lines[1:] else 0
    for number, line in enumerate(lines[start:], start + 1):
        if (words := line.lstrip("-*+#> ").removeprefix("[ ] ")) and not line.startswith("<!--"):
            yield number, words
