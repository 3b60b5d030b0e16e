"""What became of the notes of one version in another. Hand edits, losses and merges all go by this."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from shiftkit.base.text import normalized

# The share of an item's words that must survive for it to count as reworded, not replaced. A relay closes steps and
# adds new ones in their place, often in like words; and a new step taken for an old one could inherit its tick.
KEPT_BY_HAND = 0.7
KEPT_BY_RELAY = 0.85
KEPT_IN_PROSE = 0.4
# Less will do where both sides wrote over one item: that makes a conflict, and a conflict loses nothing.
KEPT_BY_BOTH = 0.5
# A step that may only have been rewritten is not recorded as closed.
KEPT_IN_DOUBT = 0.6

Old = TypeVar("Old")
New = TypeVar("New")


class Diff(NamedTuple, Generic[Old, New]):
    """A note that is `kept` has the same key, wherever it stands. The lists are in their version's order."""

    kept: dict[Old, New]
    reworded: dict[Old, New]
    removed: list[Old]
    added: list[New]


def diff(
    before: Mapping[Old, str],
    after: Mapping[New, str],
    rewordings: Callable[[Sequence[Old], Sequence[New]], Mapping[Old, New]] | None = None,
    *,
    in_place: bool = False,
) -> Diff[Old, New]:
    """Each version maps its notes, in order, to their keys. `rewordings` pairs off notes that only one version has.

    With `in_place`, a note can only be reworded where it stood, and copies of one note are told apart by their place.
    """
    old, new = list(before), list(after)
    kept: dict[Old, New] = {}
    stretches = [] if in_place else [(old, new)]
    if in_place:
        from difflib import SequenceMatcher

        matcher = SequenceMatcher(None, list(before.values()), list(after.values()), autojunk=False)
        for tag, start, end, new_start, new_end in matcher.get_opcodes():
            if tag == "equal":
                kept.update(zip(old[start:end], new[new_start:new_end], strict=True))
            else:
                stretches.append((old[start:end], new[new_start:new_end]))
    free: dict[str, list[New]] = {}
    for note in _without(new, kept.values()):
        free.setdefault(after[note], []).append(note)
    kept |= {each: free[before[each]].pop(0) for each in _without(old, kept) if free.get(before[each])}
    reworded: dict[Old, New] = {}
    for gone, come in ((_without(one, kept), _without(other, kept.values())) for one, other in stretches):
        reworded.update(rewordings(gone, come) if rewordings and gone and come else {})
    pairs = kept | reworded
    return Diff(kept, reworded, _without(old, pairs), _without(new, pairs.values()))


def _without(notes: Iterable[Old], others: Iterable[Old]) -> list[Old]:
    unwanted = set(others)
    return [note for note in notes if note not in unwanted]


def likeness(before: str, after: str, needed: float, *, figures_count: bool = True) -> float:
    """Above zero if `after` can be an edit of `before`. Where `figures_count`, "batch 4" is not "batch 3" reworded."""
    old, new = tokens(before), tokens(after)
    shared, lost = (old & new).total(), old - new
    if not shared or (figures_count and not all(map(str.isalpha, lost))):
        return 0
    if shared >= needed * old.total():
        return shared / (old | new).total()
    return 0.5 if _is_respelling(lost, new - old) else 0


def best_pairs(old: Sequence[Old], new: Sequence[New], score: Callable[[Old, New], float]) -> dict[Old, New]:
    """Each old one with the new one that is most like it. Each is used once."""
    scored = [(points, before, after) for before in old for after in new if (points := score(before, after))]
    pairs: dict[Old, New] = {}
    for _, before, after in sorted(scored, key=lambda entry: -entry[0]):
        if before not in pairs and after not in pairs.values():
            pairs[before] = after
    return pairs


@lru_cache(maxsize=4096)
def tokens(text: str) -> Counter[str]:
    """Words, and single characters in scripts that have no spaces."""
    return Counter(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", normalized(text)))


def _is_respelling(lost: Counter[str], gained: Counter[str]) -> bool:
    if len(lost) != 1 or len(gained) != 1:
        return False
    from difflib import SequenceMatcher

    (old,), (new,) = lost, gained
    return (old + new).isalpha() and SequenceMatcher(None, old, new).ratio() >= 0.8
