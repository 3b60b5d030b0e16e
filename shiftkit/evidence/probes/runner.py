"""Run probes within a budget of wall time."""

import math
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from pathlib import Path

from shiftkit.base import process
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.git import repository
from shiftkit.base.local import FOLDER, LocalFolder
from shiftkit.base.records import tag
from shiftkit.base.trust import Approvals
from shiftkit.evidence.probes import results
from shiftkit.evidence.probes.definition import Probe
from shiftkit.evidence.probes.results import LastResult, ProbeResult, ProbeState, skipped

_MOST_AT_ONCE = 8
# A run that the budget cut needs more than it got, by an unknown amount.
_CUT_SHORT_FACTOR = 1.25


def run_probes(
    probes: Sequence[Probe],
    root: Path,
    *,
    now: datetime,
    budget: float | None = None,
    progress: Callable[[str], None] | None = None,
    env: Mapping[str, str] | None = None,
    stop: threading.Event | None = None,
    approved: bool = False,
) -> tuple[ProbeResult, ...]:
    """One result for each probe, in the order given. Neighbours that are marked `parallel` run together.

    `progress` is told the name of each probe as it starts. `env` is added to the inherited environment.
    Probes that the user has just named are `approved`.
    """
    found: list[ProbeResult] = []
    approvals = Approvals(root)
    for probe in probes if approved else ():
        approvals.add("run", probe.command)
    with process.deferred_signals(stop) as stop:
        batch = _Batch(root, now, budget, progress, repository.environment(env), stop)
        batch.unapproved = [] if approved else [p for p in probes if not approvals.has("run", p.command)]
        for parallel, group in groupby(probes, key=lambda probe: probe.parallel):
            neighbours = list(group)
            found += _together(batch, neighbours) if parallel else map(batch.check, neighbours)
    return tuple(found)


def _together(batch: "_Batch", probes: Sequence[Probe]) -> list[ProbeResult]:
    from concurrent.futures import ThreadPoolExecutor, wait

    with ThreadPoolExecutor(_MOST_AT_ONCE) as pool:
        futures = [pool.submit(batch.check, probe) for probe in probes]
        # Signal handlers run only while the main thread is awake.
        while wait(futures, timeout=0.1).not_done:
            pass
    return [future.result() for future in futures]


class _Batch:
    """What the probes of one call share: the clock, the memory of earlier runs, and the order to stop."""

    def __init__(
        self,
        root: Path,
        now: datetime,
        budget: float | None,
        progress: Callable[[str], None] | None,
        env: Mapping[str, str],
        stop: threading.Event,
    ) -> None:
        self.root, self.now, self.progress, self.env, self.stop = root, now, progress, env, stop
        # Ending a probe takes time too, so the end of the budget is kept for that.
        self.reserve = 0.0 if budget is None else min(1.0, budget / 5)
        self.deadline = math.inf if budget is None else time.monotonic() + budget - self.reserve
        self.local = LocalFolder(root)
        self.last = results.last_results(self.local)
        self.lock = threading.Lock()
        self.unapproved: list[Probe] = []

    def seconds_left(self) -> float:
        return 0.0 if self.stop.is_set() else self.deadline - time.monotonic()

    def check(self, probe: Probe) -> ProbeResult:
        last = self.last.get(probe.name)
        if probe in self.unapproved:
            return skipped(probe, last)._replace(unapproved=probe.command)
        if not probe.command or self.seconds_left() <= 0:
            return skipped(probe, last)
        inputs = ""
        if probe.inputs:
            from shiftkit.evidence.probes.inputs import inputs_digest

            inputs = inputs_digest(probe, self.root, self.deadline)
        if inputs and last and (last.state, last.inputs) == ("pass", inputs):
            return ProbeResult(probe.name, "pass", reused=True, last_state=last.state, last_at=last.at)
        if self.seconds_left() <= results.expected_seconds(self.local, probe, self.now):
            return skipped(probe, last)
        result, finished = self._judge(probe)
        if result.state == "not_run":
            return skipped(probe, last)._replace(seconds=result.seconds, log=result.log)
        with self.lock:
            results.remember(self.local, probe.name, LastResult(result.state, self.now, finished.output, inputs))
        return result

    def _judge(self, probe: Probe) -> tuple[ProbeResult, process.Finished]:
        """Run a probe, and once more if it fails. The tail and the log are those of the first run."""
        result, first = self._attempt(probe, ".log")
        if not self.stop.is_set():
            factor = _CUT_SHORT_FACTOR if result.state == "not_run" else 1
            with self.lock:
                results.note_seconds(self.local, probe, self.now, first.seconds * factor)
        if result.state != "fail":
            return result, first
        if self.seconds_left() <= first.seconds:
            return result._replace(unconfirmed=True), first
        again, second = self._attempt(probe, ".rerun.log")
        result = result._replace(seconds=round(first.seconds + second.seconds, 2))
        if again.state == "pass":
            return result._replace(state="flaky"), second
        return result._replace(unconfirmed=again.state == "not_run"), first

    def _attempt(self, probe: Probe, suffix: str) -> tuple[ProbeResult, process.Finished]:
        if self.progress:
            with self.lock:
                self.progress(probe.name)
        log = f"probes/{_file_name(probe.name)}{suffix}"
        path = None
        with suppress(ShiftkitError):
            path = self.local.prepare(log)
        left = self.seconds_left()
        finished = process.run(
            probe.command,
            cwd=self.root,
            timeout=min(probe.timeout, left),
            log=path,
            env=self.env,
            grace=min(process.GRACE_SECONDS, max(0, left - probe.timeout) + self.reserve / 3),
            stop=self.stop,
        )
        state = _state(finished, had_its_time=probe.timeout <= left)
        shown_log = f"{FOLDER}/{log}" if finished.logged else None
        return ProbeResult(probe.name, state, round(finished.seconds, 2), finished.tail, shown_log), finished


def _state(finished: process.Finished, *, had_its_time: bool) -> ProbeState:
    if finished.code is None:
        return "timeout" if finished.timed_out and had_its_time else "not_run"
    if finished.could_not_start:
        return "error"
    return "fail" if finished.code else "pass"


def _file_name(name: str) -> str:
    """A name that every file system takes, and that no other probe shares even where case does not count."""
    safe = re.sub(r"[^a-z0-9_-]+", "-", name.lower()).strip("-")[:40]
    if safe == name and not re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", name):
        return name
    return f"{safe or 'probe'}-{tag(name)}"
