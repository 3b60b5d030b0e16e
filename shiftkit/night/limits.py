"""The bounds of a night, from the command line and `[night]`. None of them can be read as unlimited."""

import math
from datetime import datetime
from typing import NamedTuple, TypedDict

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.evidence.probes.definition import Probe, load_probes
from shiftkit.night.deadline import parse_deadline
from shiftkit.workspace.settings import Settings, schema

IDLE_ROUNDS = 4


class NightBounds(TypedDict, total=False):
    """The limits as on the command line, where `duration` is `--for`. None leaves one to the settings."""

    duration: str | None
    until: str | None
    rounds: int | None
    round_timeout: str | None
    max_cost: float | None


class NightLimits(NamedTuple):
    """`round_timeout` is in seconds and `max_cost` in US dollars."""

    until: datetime
    rounds: int
    round_timeout: int
    max_cost: float | None = None


class Rules(NamedTuple):
    """What the owner's settings say of a night, and the probes that judge it."""

    setup: tuple[str, ...]
    notify: str
    protect: tuple[str, ...]
    allow: tuple[str, ...]
    allow_delete: bool
    skip_permissions: bool
    probes: tuple[Probe, ...]


def load_rules(settings: Settings) -> Rules:
    settings.require_sound("night")
    protect: tuple[str, ...] = settings[schema.NIGHT_PROTECT]
    return Rules(
        setup=settings[schema.NIGHT_SETUP],
        notify=settings[schema.NIGHT_NOTIFY],
        protect=tuple(path.replace("\\", "/").removeprefix("./").strip("/") for path in protect),
        allow=settings[schema.NIGHT_ALLOW],
        allow_delete=settings[schema.NIGHT_ALLOW_DELETE],
        skip_permissions=settings[schema.NIGHT_SKIP_PERMISSIONS],
        # Without its inputs a probe always runs: an earlier pass is kept where the agent can write.
        probes=tuple(p._replace(inputs=()) for p in load_probes(settings) if "night" in p.when and p.command),
    )


def load_limits(settings: Settings, given: NightBounds, now: datetime) -> NightLimits:
    settings.require_sound("night")
    duration, time, rounds, cost = given.get("duration"), given.get("until"), given.get("rounds"), given.get("max_cost")
    if duration is not None and time is not None:
        raise BadInput(msg("--for and --until both set the deadline; give one of them"))
    length = settings[schema.NIGHT_FOR] if duration is None else times.parse_duration(duration)
    rounds = settings[schema.NIGHT_ROUNDS] if rounds is None else rounds
    if rounds < 1 or rounds != int(rounds):
        why = msg("the number of rounds must be a whole number above zero, not {rounds:g}; set --rounds", rounds=rounds)
        raise BadInput(why)
    cost = settings[schema.NIGHT_MAX_COST] if cost is None else cost
    if cost is not None and not 0 < cost < math.inf:
        raise BadInput(msg("--max-cost is in US dollars and must be above zero, not {cost:g}", cost=cost))
    each = given.get("round_timeout")
    timeout = settings[schema.NIGHT_ROUND_TIMEOUT] if each is None else times.parse_duration(each)
    until = now + length if time is None else parse_deadline(time, now)
    return NightLimits(until, int(rounds), math.ceil(timeout.total_seconds()), cost)
