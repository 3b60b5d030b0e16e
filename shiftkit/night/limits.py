"""The bounds of a night, from the command line and `[night]`. None of them can be read as unlimited."""

import math
import re
from datetime import datetime, timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.text import clip, did_you_mean, normalized
from shiftkit.probes.definition import Probe, load_probes
from shiftkit.settings import SETTINGS_FILE, Table

NIGHT_KEYS = (
    *("for", "rounds", "round_timeout", "max_cost"),
    *("setup", "notify", "protect", "allow", "allow_delete", "skip_permissions"),
)
IDLE_ROUNDS = 4
_LENGTH, _ROUND_TIMEOUT, _ROUNDS = "5h", "30m", 50


class Wishes(NamedTuple):
    """The limits as the caller gave them. None leaves one to the settings."""

    duration: str | None = None
    until: str | None = None
    rounds: int | None = None
    round_timeout: str | None = None
    max_cost: float | None = None


class Limits(NamedTuple):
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


def _night_table(settings: Table) -> Table:
    table = settings.table("night")
    for key in table.values.keys() - set(NIGHT_KEYS):
        hint = did_you_mean(key, NIGHT_KEYS) or f"; it has {', '.join(NIGHT_KEYS)}"
        raise BadInput(f"{SETTINGS_FILE}: [night] has no setting `{clip(key, 40)}`{hint}", code="settings")
    return table


def load_rules(settings: Table) -> Rules:
    table = _night_table(settings)
    return Rules(
        setup=table.texts("setup"),
        notify=table.text("notify"),
        protect=tuple(path.replace("\\", "/").removeprefix("./").strip("/") for path in table.texts("protect")),
        allow=table.texts("allow"),
        allow_delete=table.flag("allow_delete"),
        skip_permissions=table.flag("skip_permissions"),
        # Without its inputs a probe always runs: an earlier pass is kept where the agent can write.
        probes=tuple(p._replace(inputs=()) for p in load_probes(settings) if "night" in p.when and p.command),
    )


def load_limits(settings: Table, wishes: Wishes, now: datetime) -> Limits:
    table = _night_table(settings)
    if wishes.duration is not None and wishes.until is not None:
        raise BadInput("--for and --until both set the deadline; give one of them")
    length = _duration(table, "for", wishes.duration, _LENGTH)
    rounds = table.positive("rounds", _ROUNDS) if wishes.rounds is None else wishes.rounds
    if rounds < 1 or rounds != int(rounds):
        raise BadInput(f"the number of rounds must be a whole number above zero, not {rounds:g}; set --rounds")
    cost = table.positive("max_cost", 1) if wishes.max_cost is None and "max_cost" in table.values else wishes.max_cost
    if cost is not None and not 0 < cost < math.inf:
        raise BadInput(f"--max-cost is in US dollars and must be above zero, not {cost:g}")
    timeout = _duration(table, "round_timeout", wishes.round_timeout, _ROUND_TIMEOUT)
    until = now + length if wishes.until is None else _deadline(wishes.until, now)
    return Limits(until, int(rounds), math.ceil(timeout.total_seconds()), cost)


def _duration(table: Table, key: str, given: str | None, default: str) -> timedelta:
    if given is not None:
        return times.parse_duration(given)
    try:
        return times.parse_duration(str(table.values.get(key, default)))
    except BadInput:
        table.refuse(key, 'a duration above zero, such as "90m" or "5h"')


def _deadline(text: str, now: datetime) -> datetime:
    """A time of day means its next turn on this machine's clock."""
    typed, local = normalized(text), now.astimezone().replace(tzinfo=None)
    clock = re.fullmatch(r"(\d\d?)(?::([0-5]\d))?(?::([0-5]\d))? ?([ap]m)?", typed)
    if clock and (0 < int(clock[1]) <= 12 if clock[4] else clock[2] and int(clock[1]) < 24):
        hour = int(clock[1]) % 12 + 12 * (clock[4] == "pm") if clock[4] else int(clock[1])
        moment = local.replace(hour=hour, minute=int(clock[2] or 0), second=int(clock[3] or 0), microsecond=0)
        return (moment if moment > local else moment + timedelta(days=1)).astimezone()
    if ":" not in typed or times.parse_stamp(typed) is None:
        raise BadInput(f"`{clip(text, 40)}` is not a time; write --until like 07:00", code="date")
    moment = times.parse_since(text, now=now)
    if moment <= now:
        raise BadInput(f"--until {clip(text, 40)} has already passed", code="date")
    return moment
