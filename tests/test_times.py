from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language
from tests.support import time_zone

NOW = datetime(2026, 3, 2, 10, 31, 7, tzinfo=UTC)
TODAY = NOW.date()


@pytest.fixture
def east_of_greenwich():
    with time_zone("CST-8"):
        yield


def test_records_hold_utc_and_people_read_local_time(east_of_greenwich):
    assert times.stamp(NOW.astimezone().replace(microsecond=5)) == "2026-03-02T10:31:07Z"
    assert times.local_stamp(NOW) == "2026-03-02 18:31 +08:00"


@pytest.mark.parametrize(
    "value",
    [
        *("2026-03-02T10:31:07Z", " 2026-03-02t10:31:07z ", "2026-03-02 18:31:07 +08:00", "2026/3/2 10:31:07 UTC"),
        *("2026年3月2日 10:31:07", "2026-3-2 5:31:07 -0500", NOW, NOW.replace(tzinfo=None)),
    ],
)
def test_stamps_as_typed(value):
    assert times.parse_stamp(value) == NOW


@pytest.mark.parametrize("value", [None, 5, [], "", "soon", "2026-13-01", "0001-01-01T00:00+14:00", "\ud800"])
def test_what_is_no_stamp_is_none(value):
    assert times.parse_stamp(value) is None


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-05", "2026/3/5", "2026.3.5", "20260305", "2026年3月5日", "3月5日", "3 月 5 号", "２０２６／３／５"),
        *("5 Mar 2026", "March 5th, 2026", "5th of March", "Mar. 5", "5-Mar-2026"),
    ],
)
def test_dates_as_typed(text):
    assert times.parse_date(text, today=TODAY) == date(2026, 3, 5)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Tomorrow", "2026-03-03"),
        ("昨天", "2026-03-01"),
        ("25/12/2026", "2026-12-25"),
        ("12/25/2026", "2026-12-25"),
        ("4.4.2026", "2026-04-04"),
        ("30 Dec", "2025-12-30"),
        ("03-15", "2026-03-15"),
        ("三月二十一日", "2026-03-21"),
        ("下周五", "2026-03-13"),
        ("这个星期天", "2026-03-08"),
    ],
)
def test_other_dates(text, day):
    assert times.parse_date(text, today=TODAY).isoformat() == day


def test_an_ambiguous_date_is_refused_with_both_readings():
    with pytest.raises(BadInput, match=r"`03/05/2026` is ambiguous.*2026-03-05.*2026-05-03"):
        times.parse_date("03/05/2026", today=TODAY)


@pytest.mark.parametrize("text", ["", "next week", "2026-02-30", "13/13/2026", "5 Mars 2026", "0000-01-01"])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(BadInput):
        times.parse_date(text, today=TODAY)


@pytest.mark.parametrize("text", ["90m", "1h30m", "1h 30m", "1.5h", "5400", "90 Minutes", "1小时30分钟", "９０m"])
def test_durations(text):
    assert times.parse_duration(text) == timedelta(minutes=90)


@pytest.mark.parametrize(
    ("text", "minutes"), [("两小时", 120), ("半个小时", 30), ("一个半小时", 90), ("四十五分钟", 45)]
)
def test_durations_in_chinese_numbers(text, minutes):
    assert times.parse_duration(text) == timedelta(minutes=minutes)


@pytest.mark.parametrize("text", ["", "0", "0h", "-5m", "inf", "nan", "1e9", "99999d", "9" * 400, "5x", "h", "1h30"])
def test_no_duration_is_unlimited(text):
    with pytest.raises(BadInput):
        times.parse_duration(text)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2h", "2026-03-02T08:31:07Z"),
        ("1 day ago", "2026-03-01T10:31:07Z"),
        ("1天前", "2026-03-01T10:31:07Z"),
        ("today", "2026-03-01T16:00:00Z"),
        ("20260302", "2026-03-01T16:00:00Z"),
        ("2026-03-02 09:00", "2026-03-02T01:00:00Z"),
        ("2026-03-02T09:00:00Z", "2026-03-02T09:00:00Z"),
        ("5 Mar", "2025-03-04T16:00:00Z"),
    ],
)
def test_since(east_of_greenwich, text, moment):
    assert times.stamp(times.parse_since(text, now=NOW)) == moment


@given(st.text("0123456789-/.: +TZhd年月²٣mar", max_size=22))
def test_any_text_is_a_time_or_is_refused(text):
    with suppress(BadInput):
        assert times.parse_since(text, now=NOW).tzinfo


@pytest.mark.parametrize(
    ("seconds", "english", "chinese"),
    [(-900, "just now", "刚刚"), (59, "just now", "刚刚"), (300, "5m ago", "5 分钟前"), (180000, "2d ago", "2 天前")],
)
def test_ages(seconds, english, chinese):
    then = NOW - timedelta(seconds=seconds)
    assert [say.render(times.ago(then, NOW)) for say in Language] == [english, chinese]
