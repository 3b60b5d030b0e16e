"""Figures in Markdown that are tied to one source: `87.5%<!-- source: coverage.json#totals.percent -->`."""

import json
import math
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from shiftkit.base.errors import BadInput, Problem, ShiftkitError
from shiftkit.base.text import clip
from shiftkit.probes.results import RED_STATES, last_results
from shiftkit.store import files
from shiftkit.workspace.workspace import Workspace

_NUMBER = r"(?<![\d.])(?:(?<![A-Za-z\d_-])-)?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]\d+)?"
# A source has a `#` or starts with `probe:`, which sets it apart from other people's `source:` comments.
_TIE = r"<!--\s*source:\s*(probe:[^>]{1,200}?|[^#>:\s][^#>:]{0,200}#[^>]{1,200}?)\s*-->"
# The `5` of `87,5` is not a figure of its own.
_BEFORE_TIE = rf"(?<!\d,)({_NUMBER})[^\d`<>|]{{0,12}}$"
_EXACT_DECIMALS = 4
_SOURCE_LIMIT = 32 * files.MEGABYTE


class Figure(NamedTuple):
    """`start` and `end` are the offsets of the number as written; they are equal where there is none."""

    line: int
    start: int
    end: int
    source: str

    @property
    def probe(self) -> str | None:
        return (
            self.source.removeprefix("probe:").partition("#")[0].strip() if self.source.startswith("probe:") else None
        )


class Refreshed(NamedTuple):
    """`stale` has the figures that were rewritten, `broken` those whose source could not be read."""

    text: str
    stale: list[Problem]
    broken: list[Problem]


def figure_files(ws: Workspace) -> list[str]:
    """The Markdown files, besides the status file, that may hold tied figures."""
    return [name for name in ws.settings.table("figures").texts("files") if name != ws.paths.status]


def figures_in(text: str) -> Iterator[Figure]:
    """Ties inside code are examples, and are passed over."""
    if "source:" not in text:
        return
    offset, fence = 0, ""
    for number, line in enumerate(text.split("\n"), 1):
        if marker := re.match(r"\s*(`{3,}|~{3,})", line):
            fence = "" if fence and marker[1].startswith(fence) else fence or marker[1]
        ticks = counted = 0
        for tie in () if fence else re.finditer(_TIE, line):
            ticks, counted = ticks + line.count("`", counted, tie.start()), tie.start()
            if ticks % 2 == 0:
                written = re.compile(_BEFORE_TIE).search(line, max(tie.start() - 60, 0), tie.start())
                start, end = written.span(1) if written else (tie.start(), tie.start())
                yield Figure(number, offset + start, offset + end, tie[1])
        offset += len(line) + 1


def refresh(ws: Workspace, name: str, text: str) -> Refreshed:
    stale, broken, pieces = [], [], []
    position, load = 0, cache(partial(_load, ws))
    for figure in figures_in(text):
        written = text[figure.start : figure.end]
        try:
            if not written:
                raise BadInput("no number stands before it")
            value = _from_probe(ws, figure) if figure.probe else _from_file(load, figure.source)
            if str(value).startswith("-") and re.fullmatch(r"[A-Za-z\d_-]", text[figure.start - 1 : figure.start]):
                raise BadInput("a minus sign would read as a hyphen here; put a space before the number")
        except ShiftkitError as error:
            message = f"the figure tied to {figure.source} is not checked: {error.message}"
            broken.append(Problem(name, figure.line, message, warning=error.code == "not_run"))
            continue
        value = _as_shown(value, written)
        if _number(written) != value:
            fresh = f"{value:,}" if "," in written else str(value)
            message = f"the figure is {written}, but {figure.source} says {fresh}; `shiftkit relay` refreshes it"
            stale.append(Problem(name, figure.line, message))
            pieces += [text[position : figure.start], fresh]
            position = figure.end
    return Refreshed("".join(pieces) + text[position:], stale, broken)


def _as_shown(value: int | float, written: str) -> int | float:
    """A measurement with many decimals is rounded as the figure is; a value such as 0.95 is taken whole."""
    if isinstance(value, int) or "e" in str(value) or len(str(value).partition(".")[2]) <= _EXACT_DECIMALS:
        return value
    decimals = len(written.partition(".")[2])
    return (round(value, decimals) if decimals else round(value)) or value


def _number(spelt: str) -> int | float:
    spelt = spelt.replace(",", "")
    return int(spelt) if spelt.lstrip("-").isdecimal() else float(spelt)


def _as_number(value: Any) -> int | float:
    spelt = "" if isinstance(value, dict | list) else str(value).strip()
    if len(spelt) > 40 or not re.fullmatch(_NUMBER, spelt) or not math.isfinite(_number(spelt)):
        raise BadInput("its value is not a number")
    return _number(spelt)


def _load(ws: Workspace, name: str) -> Any:
    """A source's document, or the error that reading it gave, so that either is worked out once."""
    from shiftkit.store import yaml

    try:
        file = files.read_text(ws.path(name), name, _SOURCE_LIMIT)
        if file is None:
            return BadInput(f"{name} does not exist")
        return json.loads(file.text) if name.endswith(".json") else yaml.load(file.text)
    except ShiftkitError as error:
        return error
    except (ValueError, RecursionError) as error:
        return BadInput(f"{name} does not parse ({clip(str(error), 80)})")


def _from_file(load: Callable[[str], Any], source: str) -> int | float:
    name, _, key = (part.strip() for part in source.partition("#"))
    value = load(name)
    if isinstance(value, ShiftkitError):
        raise value
    for step in [key] if isinstance(value, dict) and key in value else key.split("."):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, dict) and step in value:
            value = value[step]
        else:
            raise BadInput(f"{name} has no key `{key}`")
    return _as_number(value)


def _from_probe(ws: Workspace, figure: Figure) -> int | float:
    """The number beside a word in the probe's output; with no word, the last number."""
    if figure.probe not in ws.settings.table("probes").values:
        raise BadInput("there is no such probe")
    last = last_results(ws.local).get(figure.probe or "")
    if last is None or last.state in RED_STATES:
        raise BadInput("the probe has not passed here", code="not_run")
    word = re.escape(figure.source.partition("#")[2].strip())
    beside = (rf"{word}\s*[:=：]\s*({_NUMBER})", rf"({_NUMBER})%? ?{word}", rf"{word}[^\d\n]{{0,20}}?({_NUMBER})")
    for pattern in beside if word else (f"({_NUMBER})",):
        if found := re.findall(pattern, last.output):
            return _as_number(found[-1])
    raise BadInput("the probe's output has no such number")
