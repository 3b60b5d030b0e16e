"""`--until`, as people type it: `07:00`, `7am`, `7点半`, `明早七点`, or a date with a time."""

import re
from datetime import datetime, timedelta

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.text import clip, normalized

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


def parse_deadline(text: str, now: datetime) -> datetime:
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
