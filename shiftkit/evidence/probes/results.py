"""What a probe's run came to, and this working tree's memory of the last one and of how long it took."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal, NamedTuple

from shiftkit.base.local import LocalFolder
from shiftkit.base.records import tag
from shiftkit.base.times import parse_stamp, stamp
from shiftkit.evidence.probes.definition import Probe

ProbeState = Literal["pass", "flaky", "fail", "timeout", "error", "not_run"]
RED_STATES: tuple[ProbeState, ...] = ("fail", "timeout", "error")
VERDICTS: tuple[ProbeState, ...] = ("pass", "flaky", *RED_STATES)

RESULTS_FILE = "probes/results.json"
_PACE = "probes/pace.json"
# One slow run, on a cold cache say, must not keep a probe out for good.
_BELIEVED_FOR = timedelta(days=1)


class ProbeResult(NamedTuple):
    """`state` is a verdict or `not_run`. A result that is `not_run` or reused has the last real run's state and time.

    `log` is relative to the project's root. `unconfirmed` marks a failure whose second run did not fit the budget.
    `unapproved` is the command that was not run because this user has not approved it.
    """

    name: str
    state: ProbeState
    seconds: float = 0.0
    tail: str = ""
    log: str | None = None
    reused: bool = False
    last_state: ProbeState | None = None
    last_at: datetime | None = None
    unconfirmed: bool = False
    unapproved: str = ""

    @property
    def red(self) -> bool:
        return self.state in RED_STATES

    @property
    def shuts_gate(self) -> bool:
        """A script that goes by the exit code must not take an unapproved probe for a passed one."""
        return self.red or bool(self.unapproved)


class LastResult(NamedTuple):
    """The last run that reached a verdict. `output` is the masked end of its stdout; `inputs` is a digest."""

    state: ProbeState
    at: datetime
    output: str = ""
    inputs: str = ""


def last_results(local: LocalFolder) -> dict[str, LastResult]:
    """By probe name. An entry that is damaged counts as no entry."""
    entries = {name: _last_result(entry) for name, entry in local.load(RESULTS_FILE).items()}
    return {name: last for name, last in entries.items() if last}


def _last_result(entry: Any) -> LastResult | None:
    if not isinstance(entry, dict) or not all(isinstance(entry.get(key), str) for key in LastResult._fields):
        return None
    at = parse_stamp(entry["at"])
    is_verdict = entry["state"] in VERDICTS
    return LastResult(entry["state"], at, entry["output"], entry["inputs"]) if at and is_verdict else None


def remember(local: LocalFolder, name: str, last: LastResult) -> None:
    """Add to what is on disk now, since another command may have run other probes meanwhile."""
    local.try_save(RESULTS_FILE, local.load(RESULTS_FILE) | {name: last._asdict() | {"at": stamp(last.at)}})


def skipped(probe: Probe, last: LastResult | None) -> ProbeResult:
    result = ProbeResult(probe.name, "not_run")
    return result._replace(last_state=last.state, last_at=last.at) if last else result


def not_run(probes: Sequence[Probe], root: Path) -> tuple[ProbeResult, ...]:
    """The results of running none of `probes`."""
    last = last_results(LocalFolder(root)) if probes else {}
    return tuple(skipped(probe, last.get(probe.name)) for probe in probes)


def expected_seconds(local: LocalFolder, probe: Probe, now: datetime) -> float:
    """So that a budget is not spent on a probe that cannot finish. Zero when nothing recent is known."""
    match local.load(_PACE).get(probe.name):
        case [command, at, float(seconds)] if command == tag(probe.command):
            then = parse_stamp(at)
            if then and abs(now - then) < _BELIEVED_FOR:
                return min(seconds, probe.timeout)
    return 0.0


def note_seconds(local: LocalFolder, probe: Probe, now: datetime, seconds: float) -> None:
    local.try_save(_PACE, local.load(_PACE) | {probe.name: [tag(probe.command), stamp(now), round(seconds, 3)]})
