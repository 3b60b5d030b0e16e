"""S = 2N + 2K + A + F - 2E, and the tier that a score falls in."""

from bisect import bisect_left
from typing import Literal, NamedTuple, cast

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.settings.schema import TIERS

Tier = Literal["light", "standard", "complex", "design", "deep", "script"]
# Not a model's tier: a script does the unit.
SCRIPT: Tier = "script"
_TOP_SCORES = (1, 7, 12, 17)


class Factors(NamedTuple):
    novelty: int
    coupling: int
    ambiguity: int
    failure: int
    existing: int


HIGHEST = Factors(4, 4, 3, 3, 3)
_WEIGHTS = Factors(2, 2, 1, 1, -2)


def score(factors: Factors) -> int:
    for name, value, highest in zip(Factors._fields, factors, HIGHEST, strict=True):
        if value not in range(highest + 1):
            raise BadInput(
                msg(
                    "--{name} is a whole number from 0 to {highest}, not {value}",
                    name=name,
                    highest=highest,
                    value=value,
                )
            )
    return sum(value * weight for value, weight in zip(factors, _WEIGHTS, strict=True))


def tier_of(points: int) -> Tier:
    return cast(Tier, TIERS[bisect_left(_TOP_SCORES, points)])
