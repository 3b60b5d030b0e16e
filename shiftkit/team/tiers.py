"""`project.tiers`: S = 2N + 2K + A + F - 2E, and the tier that a score falls in."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Literal, NamedTuple, cast

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.phrases import clauses, labelled, names
from shiftkit.base.records import text_of
from shiftkit.base.text import one_line
from shiftkit.team.wording import glossed, required
from shiftkit.workspace.commit import write
from shiftkit.workspace.settings.file import tier_models
from shiftkit.workspace.settings.schema import TIERS
from shiftkit.workspace.state import State

Tier = Literal["light", "standard", "complex", "design", "deep", "script"]
_TOP_SCORES = (1, 7, 12, 17)
# Each factor's highest value, and its weight.
_FACTORS = {"novelty": (4, 2), "coupling": (4, 2), "ambiguity": (3, 1), "failure": (3, 1), "existing": (3, -2)}


class TierModel(NamedTuple):
    model: str | None
    effort: str | None


class Delegation(NamedTuple):
    """`score` is None for an unscored script. `models` has each shell's settings for the tier."""

    id: str
    unit: str
    score: int | None
    tier: Tier
    why: str
    models: dict[str, TierModel]
    lines: tuple[str, ...]


class Tiers:
    def __init__(self, read: Callable[[], State]) -> None:
        self._read = read

    def score(
        self,
        unit: str,
        *,
        why: str,
        novelty: int | None = None,
        coupling: int | None = None,
        ambiguity: int | None = None,
        failure: int | None = None,
        existing: int | None = None,
        script: bool = False,
        difficulty: str | None = None,
        done_when: str | None = None,
        idempotency_key: str | None = None,
    ) -> Delegation:
        """Score one unit of work and log the delegation. Only a `script` may go without the five factors."""
        state, unit, why = self._read(), required(unit, msg("the unit")), required(why, "--why")
        given = dict(zip(_FACTORS, (novelty, coupling, ambiguity, failure, existing), strict=True))
        factors = {name: value for name, value in given.items() if value is not None}
        missing = [f"--{name}" for name in given if name not in factors]
        if missing and (factors or not script):
            raise BadInput(msg("give {flags} too; only --script needs no scores", flags=names(missing)))
        points = _points(factors) if factors else None
        tier: Tier = "script" if script or points is None else tier_of(points)
        stated = {"difficulty": one_line(difficulty or ""), "done_when": one_line(done_when or "")}
        if tier == "deep" and not all(stated.values()):
            reason = msg(
                "{points} is tier deep: state what is hard with --difficulty and when it is finished with "
                "--done-when, or split the unit",
                points=points,
            )
            raise BadInput(reason, code="deep")
        models = _models(state, tier)
        scored = msg("{unit}: {tier} (score {points})", unit=unit, tier=glossed(tier), points=points)
        rated = labelled(unit, glossed(tier)) if points is None else scored
        with write(state, key=idempotency_key, request=[unit, why, factors, script, stated]) as changes:
            fields = {"unit": unit, "score": points, "tier": tier, "why": why, "factors": factors, **stated}
            draft = changes.draft("tier", "d", summary=changes.state.file_language.render(rated), **fields)
            record = changes.repeat or changes.add_to_trail(changes.keyed(draft))
            lines: list[str] = [clauses((rated, record["id"]))]
            lines += [labelled(f"  {shell}", clauses(filter(None, chosen))) for shell, chosen in models.items()]
            lines += ["  " + changes.state.say("No model is needed.")] if tier == "script" else []
            worded = tuple(map(changes.state.say.render, (*lines, *changes.remarks)))
            return Delegation(record["id"], unit, points, tier, text_of(record, "why"), models, worded)


def _points(factors: dict[str, int]) -> int:
    for name, (highest, _) in _FACTORS.items():
        if factors[name] not in range(highest + 1):
            got = {"name": name, "highest": highest, "value": factors[name]}
            raise BadInput(msg("--{name} is a whole number from 0 to {highest}, not {value}", **got))
    return sum(factors[name] * weight for name, (_, weight) in _FACTORS.items())


def tier_of(points: int) -> Tier:
    return cast(Tier, TIERS[bisect_left(_TOP_SCORES, points)])


def _models(state: State, tier: str) -> dict[str, TierModel]:
    models = tier_models(state.settings, tier)
    return {shell: TierModel(model or None, effort or None) for shell, (model, effort) in models.items()}
