"""Whether one text is another in new words. Hand edits and merges both go by this."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import TypeVar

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
    (old,), (new,) = lost, gained
    return (old + new).isalpha() and SequenceMatcher(None, old, new).ratio() >= 0.8
