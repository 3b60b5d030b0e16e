"""How people name one fact in another: `supersedes: F-007`, `更正 F-009：…`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from shiftkit.base.records import Record, in_order, text_of

_CORRECTS = (
    "corrects?|correction|supers?[sc]edes?|replaces?|overrides?|obsoletes?|amends?|revises?"
    "|更正|修正|纠正|糾正|订正|訂正|取代|替代|替换|替換|代替|推翻"
)
_STEMS = ("correct", "super", "replace", "override", "obsolete", "amend", "revise", *"正代换換翻")
_CORRECTED_BY = r"(?:corrected|super[sc]eded|replaced|overridden|obsoleted|amended)[ _-]by|被(?:更正|修正|取代|替代)"
_ID = r"[A-Za-z0-9]+(?:[-_.][A-Za-z0-9]+)*"
_NUMBERED = r"(?=[A-Za-z][\w.-]*?\d|f-)" + _ID
# Only as a clause of its own: "nothing replaces F-007" corrects nothing.
_IN_WORDS = (
    rf"(?i)(?:^|[(（\[【:：;；,，.。—])[\s*]*(?:this |本条)?(?:{_CORRECTS})(?: of| to| for|了)?[\s*`\]】:：]*"
    rf"({_NUMBERED}(?:\s*(?:[,，、/和与]|and)\s*{_NUMBERED})*)"
)
# Keys whose value is not a word about another record, or one that needs no understanding.
_PLAIN_KEYS = ("v", "id", "at", "by", "kind", "date", "after", "see", "see_also", "参见")


def by_spelling(ids: Iterable[str]) -> dict[str, str]:
    return {name.casefold(): name for name in ids}


def ids_in(value: object, known: Mapping[str, str]) -> list[str]:
    """The known ids in a text or a list. `known` comes from `by_spelling`."""
    words = (word for each in _entries(value) for word in (each, *re.findall(_ID, each)))
    return list(dict.fromkeys(known[word.casefold()] for word in words if word.casefold() in known))


def cited_in(text: str, known: Mapping[str, str]) -> list[str]:
    """In a sentence, a bare number or word is no id."""
    return [name for name in ids_in(text, known) if re.fullmatch(_NUMBERED, name)]


def correcting_words(text: str) -> list[str]:
    """The ids, as typed, that a sentence says it corrects."""
    # Most facts have no such verb, and are spared the slow expression.
    lowered = text.lower()
    return re.findall(_IN_WORDS, text) if any(stem in lowered for stem in _STEMS) else []


def _entries(value: object) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list) else [value]) if isinstance(each, str | int)]


def is_typed(record: Record) -> bool:
    return record["kind"] == "fact" and "tree" not in record


@lru_cache(256)
def _correcting_key(key: str) -> bool:
    return bool(re.fullmatch(rf"(?i)(?:{_CORRECTS})(?:[ _-](?:of|to|for|ids?))?", key))


@lru_cache(256)
def _corrected_key(key: str) -> bool:
    return bool(re.fullmatch(_CORRECTED_BY, key, re.IGNORECASE))


def with_typed_corrections(records: Sequence[Record]) -> Sequence[Record]:
    """The records, in order, with each correction that a person wrote spelt as `corrects`."""
    if not any(map(is_typed, records)):
        return records
    facts = [record for record in records if record["kind"] == "fact"]
    known = by_spelling(record["id"] for record in facts)
    corrects: dict[str, list[str]] = {}
    for record in facts:
        own, said = record["id"], correcting_words(text_of(record, "text"))
        named = ids_in(said, known) if said else []
        for key, value in record.items() if is_typed(record) else ():
            if key not in _PLAIN_KEYS and _correcting_key(key):
                named += ids_in(value, known)
            elif key not in _PLAIN_KEYS and _corrected_key(key):
                for successor in ids_in(value, known):
                    corrects.setdefault(successor, []).append(own)
        if named and (is_typed(record) or "corrects" not in record):
            corrects.setdefault(own, []).extend(named)
    spelt = {own: {"corrects": sorted(set(named) - {own})} for own, named in corrects.items()}
    return in_order(record | spelt.get(record["id"], {}) for record in records) if spelt else records


def other_mentions(record: Record, known: Mapping[str, str]) -> Iterator[str]:
    """The known ids that a typed record names in any way."""
    for key, value in record.items():
        if key not in _PLAIN_KEYS:
            yield from (name for text in _entries(value) for name in cited_in(text, known) if name != record["id"])


def unknown_targets(record: Record, known: Mapping[str, str]) -> Iterator[str]:
    """What a typed record says it corrects, where that is no fact's id. `corrects` itself is checked with `after`."""
    for key, value in record.items():
        if key != "corrects" and _correcting_key(key):
            yield from (text for text in _entries(value) if re.fullmatch(_NUMBERED, text) and not ids_in(text, known))
