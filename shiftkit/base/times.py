"""Times, dates and durations: as records store them, as people type them, and as reports show them."""

import re
import unicodedata
from datetime import UTC, date, datetime, timedelta

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.text import clip, normalized

LONGEST_DURATION = timedelta(days=3650)

_DAYS_FROM_TODAY = {"today": 0, "tomorrow": 1, "yesterday": -1, "今天": 0, "明天": 1, "后天": 2, "昨天": -1, "前天": -2}
_DIGITS = str.maketrans("零〇一二两兩三四五六七八九", "0012223456789")
_MONTHS = (
    *(msg("January"), msg("February"), msg("March"), msg("April"), msg("May"), msg("June")),
    *(msg("July"), msg("August"), msg("September"), msg("October"), msg("November"), msg("December")),
)
_UNITS = {
    1: ("s", "sec", "secs", "second", "seconds", "秒"),
    60: ("m", "min", "mins", "minute", "minutes", "分", "分钟"),
    3600: ("h", "hr", "hrs", "hour", "hours", "小时", "个小时"),
    86400: ("d", "day", "days", "天"),
    604800: ("w", "week", "weeks", "周"),
}
_AMOUNT = r"([0-9]+(?:\.[0-9]+)?|\.[0-9]+) ?([^0-9. ]+) ?"
_LOOSE_STAMP = (
    r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?日?(?:[ T]*(\d\d?)(:\d\d[\d:.]*) ?(Z|UTC|GMT|[-+][\d:]+)?)?"
)


def stamp(moment: datetime) -> str:
    """The form that records hold: `2026-03-02T10:31:07Z`."""
    return _aware(moment).astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def local_stamp(moment: datetime) -> str:
    """The form that people read, in this machine's zone: `2026-03-02 18:40 +08:00`."""
    text = _shown(moment).isoformat(" ", "minutes")
    return f"{text[:16]} {text[16:]}"


def local_day(value: object) -> str:
    """The day of a record's time in this machine's zone, for every date that is shown or put in a name."""
    moment = parse_stamp(value)
    return _shown(moment).date().isoformat() if moment else str(value)[:10]


def _shown(moment: datetime) -> datetime:
    try:
        return _aware(moment).astimezone()
    except (OverflowError, OSError, ValueError):
        # The calendar's two ends have no room for a change of zone, and Windows knows none before 1970.
        return _aware(moment)


def parse_stamp(value: object) -> datetime | None:
    """The time in a record, which a person may have typed. One without a zone is UTC."""
    if not isinstance(value, str | date):
        return None
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        try:
            moment = datetime.fromisoformat(_as_iso(str(value)))
        except ValueError:
            if (day := _typed_day(str(value))) is None:
                return None
            moment = datetime(day.year, day.month, day.day)
    # At the calendar's two ends, a change of zone would overflow.
    return _aware(moment) if 1 < moment.year < 9999 else None


def parse_day(value: object) -> date | None:
    """A day in a record, which may be any in the calendar: people write `9999-12-31` for never."""
    moment = parse_stamp(value)
    return moment.date() if moment else _typed_day(re.sub(r"[T ]\d\d:.*", "", str(value)))


def _typed_day(text: str) -> date | None:
    """A date that has a year and only one reading."""
    try:
        year, month, day = _numeric_date(normalized(text)) or _worded_date(normalized(text)) or (None, 0, 0)
    except BadInput:
        return None
    return _calendar_day(year or 0, month, day)


def _aware(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _as_iso(text: str) -> str:
    match = re.fullmatch(_LOOSE_STAMP, unicodedata.normalize("NFKC", text).strip().upper())
    if not match:
        return ""
    year, month, day, hour, rest, zone = match.groups("")
    return f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}{rest}{'' if zone.isalpha() else zone}"


def parse_date(text: str, *, today: date) -> date:
    """A date as people type it. Without a year, it is the one nearest to `today`."""
    typed = normalized(text)
    if typed in _DAYS_FROM_TODAY:
        return today + timedelta(days=_DAYS_FROM_TODAY[typed])
    if weekday := re.fullmatch(r"(上|下|本|这)个?(?:周|星期|礼拜)([1-6日天])", in_digits(typed)):
        weeks, day_of_week = {"上": -1, "下": 1}.get(weekday[1], 0), int(weekday[2]) if weekday[2].isdigit() else 7
        return today + timedelta(weeks=weeks, days=day_of_week - today.isoweekday())
    parts = _numeric_date(in_digits(typed)) or _worded_date(typed)
    if parts is None:
        message = msg("`{text}` is not a date; write it like {today}", text=clip(text, 40), today=today)
        raise BadInput(message, code="date")
    year, month, day = parts
    years = (today.year, today.year + 1, today.year - 1) if year is None else (year,)
    found = [day_found for each in years if (day_found := _calendar_day(each, month, day))]
    if not found:
        raise BadInput(msg("`{text}` is not a day in the calendar", text=clip(text, 40)), code="date")
    return min(found, key=lambda candidate: abs(candidate - today))


def _calendar_day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _numeric_date(typed: str) -> tuple[int | None, int, int] | None:
    if match := (
        re.fullmatch(r"(\d{4}) ?[-/. ] ?(\d\d?) ?[-/. ] ?(\d\d?)\.?", typed)
        or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", typed)
        or re.fullmatch(r"(?:(\d{4}) ?[年년] ?)?(\d\d?) ?[月월] ?(\d\d?) ?[日号號일]?", typed)
        or re.fullmatch(r"()(\d\d?)-(1[3-9]|[23]\d)", typed)
    ):
        return int(match[1]) if match[1] else None, int(match[2]), int(match[3])
    if match := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", typed) or re.fullmatch(r"(\d\d?)/(\d\d?)()", typed):
        first, second = int(match[1]), int(match[2])
        if first != second and 0 < first <= 12 and 0 < second <= 12:
            year = match[3] or "YYYY"
            message = msg(
                "`{text}` is ambiguous: write {one} for {month} or {other} for {other_month}",
                text=typed,
                one=f"{year}-{first:02}-{second:02}",
                month=_MONTHS[first - 1],
                other=f"{year}-{second:02}-{first:02}",
                other_month=_MONTHS[second - 1],
            )
            raise BadInput(message, code="ambiguous_date")
        return int(match[3]) if match[3] else None, min(first, second), max(first, second)
    return None


def _worded_date(typed: str) -> tuple[int | None, int, int] | None:
    day, month, year = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})", r"(?: (?P<year>\d{4}))?"
    words = " ".join(word for word in re.split(r"[-/., ]", typed) if word not in ("", "of", "the"))
    match = re.fullmatch(f"{day} ?{month}{year}", words) or re.fullmatch(f"{month} ?{day}{year}", words)
    if match:
        for number, name in enumerate(_MONTHS, 1):
            if name.lower().startswith(match["month"]):
                return int(match["year"]) if match["year"] else None, number, int(match["day"])
    return None


def parse_duration(text: str) -> timedelta:
    """`90m`, `1h30m`, `1.5h`, `7d` or plain seconds. Nothing reads as unlimited."""
    seconds = _seconds(normalized(text))
    if seconds is None:
        message = msg("`{text}` is not a duration; write it like 90m, 5h or 7d", text=clip(text, 40))
        raise BadInput(message, code="duration")
    if not 0.001 <= seconds <= LONGEST_DURATION.total_seconds():
        said = {"text": clip(text, 40), "days": LONGEST_DURATION.days}
        raise BadInput(msg("the duration `{text}` must be above zero and at most {days}d", **said), code="duration")
    return timedelta(seconds=seconds)


def in_digits(text: str) -> str:
    """Chinese numbers below a hundred, as digits."""
    return re.sub(r"(\d?)十(\d?)", lambda ten: (ten[1] or "1") + (ten[2] or "0"), text.translate(_DIGITS))


def _seconds(typed: str) -> float | None:
    if not typed.isascii():
        typed = re.sub(r"(?:(\d+)个)?半个?", lambda half: f"{half[1] or 0}.5", in_digits(typed))
    if typed.replace(".", "", 1).isdigit():
        typed += "s"
    if len(typed) > 100 or not re.fullmatch(f"(?:{_AMOUNT})+", typed):
        return None
    sizes = {name: size for size, names in _UNITS.items() for name in names}
    amounts = re.findall(_AMOUNT, typed)
    if any(unit not in sizes for _, unit in amounts):
        return None
    return sum(float(amount) * sizes[unit] for amount, unit in amounts)


def parse_since(text: str, *, now: datetime) -> datetime:
    """A moment in the past: a date, a timestamp, or a duration ago. Without a zone it is this machine's time."""
    typed = normalized(text)
    if ":" in typed and (moment := parse_stamp(typed)):
        zoned = re.search(r":.*(z|utc|gmt|[-+][\d:]+)$", typed)
        return moment if zoned else _local(moment.replace(tzinfo=None))
    length = typed.removesuffix("ago").removesuffix("前").strip()
    if _seconds(length) is not None and not re.fullmatch(r"(19|20)\d{6}", typed):
        return now - parse_duration(length)
    today = now.astimezone().date()
    try:
        day = parse_date(text, today=today)
    except BadInput as error:
        if error.code == "ambiguous_date":
            raise
        message = msg("`{text}` is not a time; write it like {today} or 3d", text=clip(text, 40), today=today)
        raise BadInput(message, code="date") from None
    if day > today and str(day.year) not in typed and typed not in _DAYS_FROM_TODAY:
        day = _calendar_day(day.year - 1, day.month, day.day) or day
    return _local(datetime(day.year, day.month, day.day))


def _local(naive: datetime) -> datetime:
    # Windows knows no zone before 1970.
    return naive.astimezone() if 1970 < naive.year < 9999 else _aware(naive)


def span(delta: timedelta) -> str:
    """A length of time in its largest whole unit: `5m`, `3h`, `2d`."""
    seconds = int(abs(delta).total_seconds())
    if seconds >= 86400:
        return msg("{count}d", count=seconds // 86400)
    if seconds >= 3600:
        return msg("{count}h", count=seconds // 3600)
    return msg("{count}m", count=seconds // 60) if seconds >= 60 else msg("{count}s", count=seconds)


def ago(then: datetime, now: datetime) -> str:
    """`3h ago`. Clocks disagree, so a time in the future reads as just now."""
    return msg("just now") if now - then < timedelta(minutes=1) else msg("{span} ago", span=span(now - then))
