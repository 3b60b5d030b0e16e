"""Figures in Markdown that are tied to one source: `87.5%<!-- source: coverage.json#totals.percent -->`."""

import json
import math
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from shiftkit.base import files
from shiftkit.base.errors import BadInput, Place, ShiftkitError
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import msg
from shiftkit.base.text import clip
from shiftkit.evidence.probes.results import RED_STATES, last_results
from shiftkit.status.document import Document
from shiftkit.status.outline import split_lines
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.logs.log_reader import VALUES_LIMIT, has_too_many_values
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State

_NUMBER = r"(?<![\d.])(?:(?<![A-Za-z\d_-])-)?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]\d+)?"
# A source has a `#` or starts with `probe:`, which sets it apart from other people's `source:` comments.
_TIE = r"<!--\s*source:\s*(probe:[^>]{1,200}?|[^#>:\s][^#>:]{0,200}#[^>]{1,200}?)\s*-->"
# The `5` of `87,5` is not a figure of its own.
_BEFORE_TIE = rf"(?<!\d,)({_NUMBER})[^\d`<>|]{{0,12}}$"
STALE, UNCHECKED = "figure_stale", "figure_unchecked"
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
        name = self.source.partition("#")[0]
        return name.removeprefix("probe:").strip() if name.startswith("probe:") else None


class Refreshed(NamedTuple):
    """`findings` are `STALE` for the figures that were rewritten, `UNCHECKED` where a source could not be read."""

    text: str
    findings: list[Finding]


def figure_files(state: State) -> list[str]:
    """The Markdown files, besides the status file, that may hold tied figures."""
    return list(dict.fromkeys(name for name in state.settings[schema.FIGURES_FILES] if name != state.paths.status))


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


def refresh_figures(changes: Changes) -> list[Finding]:
    """Plan the refresh of the status file and the listed files."""
    state = changes.state
    text, findings = refresh(state, state.paths.status, state.status.text)
    if text != state.status.text and state.keeps_to_own_files:
        # A page cannot reword a line of the status file.
        shared, pairs = set(split_lines(state.stored_text)), zip(state.status.lines, split_lines(text), strict=True)
        text = "".join(old if old in shared else new for old, new in pairs)
    if text != state.status.text:
        changes.status = Document(text, state.status.read)
    for name in figure_files(state):
        if data := files.read_bytes(state.path(name), name):
            file = files.decode(data, name)
            refreshed = refresh(state, name, file.text)
            findings += refreshed.findings
            if refreshed.text != file.text:
                changes.rewrite(name, file.encode(refreshed.text), was=data)
    return findings


def refresh(state: State, name: str, text: str) -> Refreshed:
    findings, pieces = [], []
    position, load = 0, cache(partial(_load, state))
    for figure in figures_in(text):
        written, place = text[figure.start : figure.end], Place(name, figure.line)
        try:
            if not written:
                raise BadInput(msg("no number stands before it"))
            value = _from_probe(state, figure) if figure.probe else _from_file(load, figure.source)
            if str(value).startswith("-") and re.fullmatch(r"[A-Za-z\d_-]", text[figure.start - 1 : figure.start]):
                raise BadInput(msg("a minus sign would read as a hyphen here; put a space before the number"))
        except ShiftkitError as error:
            source, reason = figure.source, error.message
            message = msg("the figure tied to {source} is not checked: {reason}", source=source, reason=reason)
            findings.append(Finding(UNCHECKED, Urgency.DOUBT, message, place, warning=error.code == "not_run"))
            continue
        value = _as_shown(value, written)
        if _number(written) != value:
            fresh = f"{value:,}" if "," in written else str(value)
            message = msg(
                "the figure is {written}, but {source} says {fresh}; `shiftkit relay` refreshes it",
                written=written,
                source=figure.source,
                fresh=fresh,
            )
            findings.append(Finding(STALE, Urgency.DRIFT, message, place, "shiftkit relay"))
            pieces += [text[position : figure.start], fresh]
            position = figure.end
    return Refreshed("".join(pieces) + text[position:], findings)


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
        raise BadInput(msg("its value is not a number"))
    return _number(spelt)


def _load(state: State, name: str) -> Any:
    """A source's document, or the error that reading it gave, so that either is worked out once."""
    from shiftkit.base import yaml

    try:
        file = files.read_text(state.path(name), name, _SOURCE_LIMIT)
        if file is None:
            return BadInput(msg("{file} does not exist", file=name))
        if has_too_many_values(file.text.encode()):
            return BadInput(msg("the file holds more than the limit of {limit:,} values", limit=VALUES_LIMIT))
        return json.loads(file.text) if name.endswith(".json") else yaml.load(file.text)
    except ShiftkitError as error:
        return error
    except (ValueError, RecursionError) as error:
        return BadInput(msg("{file} does not parse ({reason})", file=name, reason=clip(str(error), 80)))


def _from_file(load: Callable[[str], Any], source: str) -> int | float:
    name, _, key = map(str.strip, source.partition("#"))
    value = load(name)
    if isinstance(value, ShiftkitError):
        raise value
    for part in [key] if isinstance(value, dict) and key in value else key.split("."):
        if isinstance(value, list) and part.isdecimal() and int(part) < len(value):
            value = value[int(part)]
        elif isinstance(value, dict) and part in value:
            value = value[part]
        else:
            raise BadInput(msg("{file} has no key `{key}`", file=name, key=key))
    return _as_number(value)


def _from_probe(state: State, figure: Figure) -> int | float:
    """The number beside a word in the probe's output; with no word, the last number."""
    if figure.probe not in state.settings.names("probes"):
        raise BadInput(msg("there is no such probe"))
    last = last_results(state.local).get(figure.probe or "")
    if last is None or last.state in RED_STATES:
        raise BadInput(msg("the probe has not passed here"), code="not_run")
    word = re.escape(figure.source.partition("#")[2].strip())
    beside = (rf"{word}\s*[:=：]\s*({_NUMBER})", rf"({_NUMBER})%? ?{word}", rf"{word}[^\d\n]{{0,20}}?({_NUMBER})")
    for pattern in beside if word else (f"({_NUMBER})",):
        if found := re.findall(pattern, last.output):
            return _as_number(found[-1])
    raise BadInput(msg("the probe's output has no such number"))
