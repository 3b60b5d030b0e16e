"""The kinds of value that a setting can have. Each turns what TOML gave into a typed value, or raises `Unfit`."""

import math
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.local import FOLDER
from shiftkit.base.messages import msg
from shiftkit.base.phrases import names
from shiftkit.base.text import did_you_mean


class Unfit(Exception):
    """`wanted` names what the value should have been."""

    def __init__(self, wanted: str, hint: str = "") -> None:
        self.wanted = wanted
        self.hint = hint


def text(value: object) -> str:
    if not isinstance(value, str):
        raise Unfit(msg("text in quotes"))
    return value


def texts(value: object) -> tuple[str, ...]:
    """One text alone counts as a list of one."""
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        raise Unfit(msg("a list of texts in quotes"))
    return tuple(entries)


def branch_name(value: object) -> str:
    if not re.fullmatch(r"(?!-|.*\.\.)[^\0- ~^:?*\[\\]*", name := text(value)):
        raise Unfit(msg('the name of a branch, such as "develop"'))
    return name


def commit_message(value: object) -> str:
    template = text(value)
    if not template.strip() or re.search("[{}\0]", re.sub(r"\{\{|}}|\{(?:summary|agent|id)}", "", template)):
        raise Unfit(msg("text with no placeholder but {{summary}}, {{agent}} and {{id}}"))
    return template.strip()


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise Unfit(msg("true or false"))
    return value


def positive(value: object) -> float:
    """Finite, so that no limit can be read as unlimited."""
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < math.inf:
        with suppress(OverflowError):
            return float(value)
    raise Unfit(msg("a number above zero"))


def count(value: object) -> int:
    with suppress(Unfit):
        if (number := positive(value)).is_integer():
            return int(number)
    raise Unfit(msg("a whole number above zero"))


def duration(value: object) -> timedelta:
    try:
        return times.parse_duration(str(value))
    except BadInput:
        raise Unfit(msg('a duration above zero, such as "90m" or "5h"')) from None


def project_path(value: object) -> str:
    path = posixpath.normpath(text(value).replace("\\", "/"))
    if path == "." or path.partition("/")[0] in ("", "..", FOLDER) or ":" in path or not path.isprintable():
        raise Unfit(msg("a relative path inside the project"))
    return path


class StageRule(NamedTuple):
    """One of `[[pipeline.stages]]`. The names of files are from a unit's folder."""

    name: str
    needs: tuple[str, ...]
    makes: tuple[str, ...]
    review: bool


def stages(value: object) -> tuple[StageRule, ...]:
    wanted = msg("tables, each with a `name` of its own and `makes`, and perhaps `needs` and `review`")
    if not isinstance(value, list) or not all(isinstance(table, dict) for table in value):
        raise Unfit(wanted)
    for key in (key for table in value for key in table if key not in StageRule._fields):
        raise Unfit(wanted, did_you_mean(key, StageRule._fields))
    try:
        rules = tuple(
            StageRule(
                text(t.get("name")), texts(t.get("needs", [])), texts(t.get("makes")), flag(t.get("review", False))
            )
            for t in value
        )
    except Unfit:
        raise Unfit(wanted) from None
    if len({rule.name for rule in rules if rule.name and rule.makes}) < len(rules):
        raise Unfit(wanted)
    return rules


def one_of(*choices: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        if (word := text(value).lower()) not in choices:
            raise Unfit(msg("one of {choices}", choices=names(filter(None, choices))), did_you_mean(word, choices))
        return word

    return read


def any_of(*choices: str) -> Callable[[object], tuple[str, ...]]:
    def read(value: object) -> tuple[str, ...]:
        words = tuple(word.lower() for word in texts(value))
        for word in words:
            if word not in choices:
                raise Unfit(msg("any of {choices}", choices=names(choices)), did_you_mean(word, choices))
        return words

    return read
