"""`search`: rank what the project has recorded, and mark what is no longer true."""

import heapq
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import Literal, NamedTuple

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language, msg
from shiftkit.base.records import maps_of, text_of, texts_of
from shiftkit.base.secrets import mask
from shiftkit.base.terms import terms
from shiftkit.base.text import clip, normalized, one_line
from shiftkit.evidence.ties.given import has_lapsed
from shiftkit.notes.facts.doubt import (
    FactState,
    assess,
    assumption_mark,
    plain_fact,
    skipped_remarks,
    state_mark,
)
from shiftkit.notes.facts.recording import split_line
from shiftkit.shift.show import gist
from shiftkit.status.outline import item_key, without_marks
from shiftkit.workspace.folds.facts import Statement
from shiftkit.workspace.folds.ledger import edits_in
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import located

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


class _Match(NamedTuple):
    """`weight` is what the hit's source and length make the terms `found` in it worth."""

    hit: SearchHit
    found: tuple[str, ...]
    weight: float


def search(state: State, words: str, limit: int) -> SearchResult:
    wanted = list(dict.fromkeys(terms(words))) or normalized(words).split()
    if not wanted or limit < 1:
        raise BadInput(msg("give some words to search for, and a --limit of 1 or more"))
    statements = state.all_statements()
    matches = list(_matches(state, statements, wanted, normalized(words)))
    total = len(state.facts.parsed.entries) + len(state.trail.parsed.entries) + len(state.status.lines) + len(matches)
    counts = Counter(match.found for match in matches)
    rarity = {term: math.log(1 + total / (1 + sum(n for its, n in counts.items() if term in its))) for term in wanted}
    worth = {found: sum(rarity[term] for term in found) * (len(found) / len(wanted)) ** 2 for found in counts}
    scored = [(worth[found] * weight, hit) for hit, found, weight in matches]
    hits = tuple(_as_shown(state, statements, _best(state, scored, limit)))
    more = len(matches) - len(hits)
    lines = [_line(hit, wanted, state.say) for hit in hits] or [state.say("No match.")]
    lines += [state.say("+{count} more: raise --limit", count=more)] if more else []
    return SearchResult(hits, more, (*lines, *skipped_remarks(state)))


def _matches(state: State, facts: dict[str, Statement], wanted: list[str], phrase: str) -> Iterator[_Match]:
    """A line is told once, from the first place that has it."""
    # A stem may differ from its word in the last letter, as "retry" does from "retries".
    may_match = re.compile("|".join(re.escape(term[: max(len(term) - 1, 2)]) for term in wanted)).search
    # Notes share most of their words.
    terms_of_word = cache(terms)
    seen: set[str] = set()
    for hit, extra in _texts(state, facts, lambda text: may_match(unicodedata.normalize("NFKC", text).casefold())):
        said = normalized(hit.text)
        text = f"{said} {normalized(extra)}" if extra else said
        if not may_match(text) or ((key := without_marks(said)) in seen and hit.source != "fact"):
            continue
        own = list(chain.from_iterable(map(terms_of_word, text.split())))
        if found := [term for term in wanted if term in own or _is_inside(term, text, own)]:
            seen.add(key)
            yield _Match(hit, tuple(found), _WEIGHTS[hit.source] * (1.5 if phrase in said else 1) / (1 + len(own) / 60))


def _best(state: State, scored: list[tuple[float, SearchHit]], limit: int) -> list[SearchHit]:
    """What no longer holds scores less. So nothing that comes after `limit` hits which hold can be among the best."""
    state_of = _item_states(state)
    judged, holding = [], 0
    for score, found in sorted(scored, key=itemgetter(0), reverse=True):
        hit = found if found.state else found._replace(state=state_of(found.text))
        holds = hit.state in (None, "current")
        judged.append((score if holds else score * _OUTDATED_WEIGHT, hit))
        holding += holds
        if holding == limit:
            break
    return [hit for _, hit in heapq.nlargest(limit, judged, key=itemgetter(0))]


def _item_states(state: State) -> Callable[[str], HitState | None]:
    """Tells whether a line is that of an item which has since been closed or dropped."""
    standing = {item_key(item.text) for item in state.status.outline.items if not item.done}
    if goal := state.status.field("goal"):
        standing.add(item_key(goal))
    shifts = state.trail.everything()

    def items_with(*ops: str) -> set[str]:
        records = (r for r in shifts if any(edit.get("op") in ops for edit in maps_of(r, "edits")))
        # A fact's line is dropped when the fact ends, which the fact itself shows.
        return {edit.item for edit in edits_in(records) if edit.op in ops and edit.role != "facts"}

    closed, dropped = state.ledger.closed, items_with("drop", "forget")
    if dropped:
        dropped -= items_with("close")

    def state_of(text: str) -> HitState | None:
        key = item_key(text.partition(" — ")[0].removeprefix("[x] "))
        return None if key in standing else "dropped" if key in dropped else "closed" if key in closed else None

    return state_of


def _as_shown(state: State, statements: dict[str, Statement], hits: list[SearchHit]) -> Iterator[SearchHit]:
    """Doubt does not change a fact's rank, so only the facts that are shown are checked against their evidence."""
    families = {statements[hit.id].family for hit in hits if hit.id in statements}
    related = {name: each for name, each in statements.items() if each.family in families}
    facts = {fact.id: fact for fact in assess(state, related)}
    for hit in hits:
        shown = hit._replace(text=mask(hit.text))
        if fact := facts.get(hit.id or ""):
            shown = shown._replace(state=fact.state, reason=fact.reason if fact.state == "doubtful" else None)
        yield shown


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


def _texts(
    state: State, facts: dict[str, Statement], may_match: Callable[[str], object]
) -> Iterator[tuple[SearchHit, str]]:
    """All that may match, the best source of a text first, with other words that it is found by."""
    places = {entry.record["id"]: entry for log in (state.facts, state.trail) for entry in log.parsed.entries}
    for fact in map(plain_fact, reversed(facts.values())):
        text, extra = assumption_mark(fact, state.say) + fact.text, " ".join((*fact.tags, *fact.evidence, *fact.watch))
        if may_match(f"{text} {extra}"):
            file, line, _ = places[fact.id]
            is_lapsed = fact.until and has_lapsed(state, fact.until)
            yield SearchHit("fact", file, line, fact.id, text, "lapsed" if is_lapsed else fact.state), extra

    def lines_in(source: Source, name: str, text: str) -> Iterator[tuple[SearchHit, str]]:
        for number, line in _prose(text) if may_match(text) else ():
            words, shown = split_line(line)
            if shown not in facts or (source == "status" and one_line(facts[shown].text) not in words):
                yield SearchHit(source, name, number, None, line), ""

    yield from ((located(state, hit), "") for hit, _ in lines_in("status", state.paths.status, state.status.text))
    replaced = {name for record in state.facts.everything() for name in texts_of(record, "replaces")}
    about_facts = [record for record in state.facts.everything() if record["kind"] != "fact"]
    for record in reversed([*about_facts, *state.trail.everything()]):
        file, line, _ = places[record["id"]]
        outdated: HitState | None = "replaced" if record["id"] in replaced else None
        said = (gist(record), *(text_of(edit, "text") for edit in maps_of(record, "edits") if "text" in edit))
        for text in filter(may_match, said):
            yield SearchHit("trail", file, line, record["id"], text, outdated), ""
    # A package that cannot be read is for `check` to report.
    for name, text in state.package_texts(reversed(state.package_files())):
        yield from lines_in("package", name, text)


def _prose(text: str) -> Iterator[tuple[int, str]]:
    """A Markdown file's lines without their markup, after any front matter."""
    lines = [line.strip() for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n")]
    start = lines.index("---", 1) + 1 if lines[:1] == ["---"] and "---" in lines[1:] else 0
    for number, line in enumerate(lines[start:], start + 1):
        if (words := line.lstrip("-*+#> ").removeprefix("[ ] ")) and not line.startswith("<!--"):
            yield number, words
