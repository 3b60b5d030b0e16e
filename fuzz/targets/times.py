"""Any text is a date, a duration or a moment, or is refused. What is read can be written and read again."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from shiftkit.base import times
from shiftkit.base.errors import BadInput

NOW = datetime(2026, 3, 2, 10, tzinfo=UTC)
SEEDS = [
    *("2026/3/5", "2026年3月5日", "5th of Mar 2026", "March 5", "13/2/2026", "2/29", "20260305", "明天"),
    *("1h30m", "1.5 小时", "90", "3d ago", "2026-03-02T10:31:07.5Z", "2026/3/2 9:05 +08:00", "0002-01-01 00:00"),
]


def check(data: bytes) -> None:
    text = data.decode(errors="surrogateescape")
    with suppress(BadInput):
        day = times.parse_date(text, today=NOW.date())
        assert times.parse_date(day.isoformat(), today=NOW.date()) == day
    with suppress(BadInput):
        assert timedelta(0) < times.parse_duration(text) <= times.LONGEST_DURATION
    with suppress(BadInput):
        times.stamp(times.parse_since(text, now=NOW))
    if moment := times.parse_stamp(text):
        times.local_stamp(moment)
        times.ago(moment, NOW)
        assert abs(datetime.fromisoformat(times.stamp(moment)) - moment) < timedelta(seconds=1)
