"""The bounds of a night, from the command line and `[night]`. None of them can be read as unlimited."""

import math
import re
from datetime import datetime, timedelta
from typing import NamedTuple, TypedDict

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.text import clip, normalized
from shiftkit.workspace.settings import Settings, schema

IDLE_ROUNDS = 4
_SIMPLIFIED = str.maketrans("點時", "点时")
_TIME = (
    r"(?:到|until)?(?P<day>今天|今日|今|明天|明日|次日|明|后天|後天|today|tonight|tomorrow)?"
    r"(?P<part>凌晨|清晨|早晨|早上|上午|中午|下午|傍晚|晚上|夜里|半夜|早|晨|晚|夜)?(?:at)?"
    r"(?P<hour>\d\d?)(?P<rest>:(?P<minute>\d\d)(?::(?P<second>\d\d))?|[点时](?:(?P<said>\d\d?)分?|(?P<part_hour>半|[13]刻)|[整钟鐘])?)?"
    r"(?P<half>[ap]m)?(?:之?前)?(?P<day_after>tomorrow)?"
)
_DAYS_AHEAD = {"明天": 1, "明日": 1, "次日": 1, "明": 1, "tomorrow": 1, "后天": 2, "後天": 2}
_PARTS_OF_AN_HOUR = {"半": 30, "1刻": 15, "3刻": 45}
_EVENING = ("晚上", "晚", "夜里", "半夜", "夜", "tonight")
# Until this hour, "tomorrow morning" is the one that is about to come.
_SMALL_HOURS = 5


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


def parse_deadline(text: str, now: datetime) -> datetime:
    """`--until`, as people type it: `07:00`, `7am`, `7点半`, `明早七点`, or a date with a time."""
    typed = normalized(text)
    moment = _time_of_day(typed, now.astimezone().replace(tzinfo=None))
    if moment is None:
        if ":" not in typed or times.parse_stamp(typed) is None:
            raise BadInput(msg("`{text}` is not a time; write --until like 07:00", text=clip(text, 40)), code="date")
        moment = times.parse_since(text, now=now)
    if moment <= now:
        raise BadInput(msg("--until {text} has already passed", text=clip(text, 40)), code="date")
    return moment


def _time_of_day(typed: str, local: datetime) -> datetime | None:
    """With no day, it means the next turn of that time on this machine's clock."""
    found = re.fullmatch(_TIME, times.in_digits(typed.replace(" ", "").translate(_SIMPLIFIED)))
    if not found or not (found["rest"] or found["half"]):
        return None
    day, hour, second = found["day"] or found["day_after"] or "", int(found["hour"]), int(found["second"] or 0)
    minute = int(found["minute"] or found["said"] or _PARTS_OF_AN_HOUR.get(found["part_hour"], 0))
    if hour > 23 or max(minute, second) > 59 or (found["half"] and not 0 < hour <= 12):
        return None
    hour = _counted_from_midnight(hour, found["half"] or found["part"] or day)
    days = _DAYS_AHEAD.get(day, 0)
    moment = local.replace(hour=0, minute=minute, second=second, microsecond=0) + timedelta(hours=hour)
    if local.hour < _SMALL_HOURS:
        # It is still last night: "tonight at three" and "tomorrow at seven" are today's, if they have yet to come.
        if days == 0 and hour >= 24 and moment - timedelta(days=1) > local:
            moment -= timedelta(days=1)
        elif days == 1 and hour < 12 and moment > local:
            days = 0
    if day in ("", "tonight") and moment <= local:
        days = 1
    return (moment + timedelta(days=days)).astimezone()


def _counted_from_midnight(hour: int, part: str) -> int:
    """The small hours of an evening are past 24."""
    if part in _EVENING and hour <= 12:
        return hour % 12 + (24 if hour % 12 <= _SMALL_HOURS else 12)
    if part in ("pm", "下午", "傍晚") or (part == "中午" and hour < _SMALL_HOURS):
        return hour % 12 + 12
    return hour % 12 if part in ("am", "凌晨") else hour
