"""`night run`: a fresh agent for each round, in a worktree of the night's own."""

import os
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import cast

from shiftkit.base import files, process, times
from shiftkit.base.errors import Refused, ShiftkitError
from shiftkit.base.git.history import NIGHT_BRANCHES
from shiftkit.base.git.runner import environment
from shiftkit.base.messages import joined, msg
from shiftkit.base.records import new_id
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip
from shiftkit.evidence.probes.definition import Probe
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.evidence.probes.runner import run_probes
from shiftkit.night.agents import API_KEYS, Agent, Rota, agent_environment, command_line, read_ending
from shiftkit.night.billing import Meter, is_set
from shiftkit.night.ending import close_night, limit_reached
from shiftkit.night.headless import Ending
from shiftkit.night.history import OUTCOMES, Reason
from shiftkit.night.isolation import Isolation
from shiftkit.night.limits import NightLimits
from shiftkit.night.night_tree import NO_STALE_CACHES, NightTree, new_night
from shiftkit.night.report import NightReport, round_line
from shiftkit.night.rollback import unjudged_round
from shiftkit.night.rounds import judge_round, next_round, timed_out
from shiftkit.night.watchdog import Watchdog, kept_awake
from shiftkit.night.worktree import add_worktree, remove_worktree
from shiftkit.workspace.commit import exclusive
from shiftkit.workspace.state import State

_TICK = 0.1


def supervise(state: State, agents: Sequence[Agent], limits: NightLimits, goal: str, *, keys: bool) -> NightReport:
    stop = threading.Event()
    report = None
    # Ctrl-C is raised again once the night is closed. By then it has had its effect, and the report is wanted.
    with suppress(KeyboardInterrupt), process.deferred_signals(stop), ExitStack() as stack:
        with exclusive(state) as fresh:
            night = new_night(fresh, new_id("n"), in_place=False, agent=agents[0].name)
            stack.enter_context(night.folder.held(1))
            branch = f"{NIGHT_BRANCHES}{fresh.now.astimezone().date()}-{night.folder.id}"
            night.record_start(limits, goal, {"branch": branch})
        watchdog = Watchdog()
        stack.callback(watchdog.close)
        if not stack.enter_context(kept_awake()):
            night.warn(state.say("cannot keep this machine awake"))
        if not keys and not agents[0].shell and (held := [key for key in API_KEYS if is_set(os.environ.get(key))]):
            night.warn(state.say("{key} is hidden from the agent without --allow-api-key", key=held[0]))
        supervisor = _Supervisor(night, limits, watchdog, stop, keys)
        with supervisor.watching():
            supervisor.prepare(branch)
            reason, detail = supervisor.work(Rota(agents))
        report = close_night(night, reason, supervisor.now(), detail)
    if report is None:
        raise KeyboardInterrupt
    return report


def close_abandoned(night: NightTree) -> None:
    """Finish for a supervisor that was killed."""
    if begun := unjudged_round(night):
        last_seen = begun.began
    else:
        started = times.parse_stamp(night.history.start["at"]) or night.now()
        last_seen = started + timedelta(seconds=sum(each.seconds for each in night.history.rounds))
    _give_up_round(night, night.owner.file_language("the supervisor was killed"), last_seen)
    close_night(night, "killed", last_seen)


def _give_up_round(night: NightTree, why: str, now: datetime) -> None:
    """No probe judged the round in hand, so it is rolled back."""
    if (begun := unjudged_round(night)) and night.is_ready:
        night.mark()
        judge_round(night, begun, Ending("stopped", why), run_probes=lambda _: (), clock=lambda: now)


def _with_last_line(reason: str, output: str) -> str:
    return joined("\n", filter(None, (reason, output.rpartition("\n")[2].rstrip())))


def _billed_through(agent: Agent, billed: Ending) -> str:
    return msg("{name} billed per use through {key}; that takes --allow-api-key", name=agent.name, key=billed.detail)


class _Supervisor:
    def __init__(
        self, night: NightTree, limits: NightLimits, watchdog: Watchdog, stop: threading.Event, keys: bool
    ) -> None:
        self.night, self.limits, self.watchdog, self.stop, self.keys = night, limits, watchdog, stop, keys
        self.say = night.owner.say
        self.marks = NO_STALE_CACHES | {watchdog.marker: "1"}
        self._isolated: dict[str, str] = {}
        # Ends the agent's run alone. `stop` ends the night.
        self._cut = threading.Event()
        self._meter: Meter | None = None
        self._began = (night.now(), time.monotonic())

    def now(self) -> datetime:
        """The later of two clocks: the wall's runs on while the machine sleeps, and the other cannot be set back."""
        wall, monotonic = self._began
        return max(self.night.now(), wall + timedelta(seconds=time.monotonic() - monotonic))

    def seconds_left(self) -> float:
        return (self.limits.until - self.now()).total_seconds()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Cut short whatever runs, at the deadline or on `night stop`, and an agent as soon as it spends money."""
        done = threading.Event()

        def watch() -> None:
            while not done.wait(_TICK):
                if self.seconds_left() <= 0 or self.night.folder.path("stop.json").exists():
                    self.stop.set()
                cut, meter = self._cut, self._meter
                if self.stop.is_set() or (meter and meter.read()):
                    cut.set()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def tell(self, doing: str) -> None:
        self.night.folder.save("doing", {"text": doing}, sync=False)
        self.night.show(doing)

    def probe(self, root: Path, probes: Sequence[Probe]) -> tuple[ProbeResult, ...]:
        def progress(name: str) -> None:
            self.tell(self.say("probe {name}", name=name))

        env = self.marks | (self._isolated if root == self.night.root else {})
        return run_probes(probes, root, now=self.night.now(), progress=progress, env=env, stop=self.stop)

    def prepare(self, branch: str) -> None:
        """Make the worktree and show that it is usable. If it is not, no trace of the night is left."""
        night = self.night
        try:
            self.tell(self.say("preparing {branch}", branch=branch))
            add_worktree(night, branch)
            night.mark()
            isolation = Isolation(night)
            isolation.check_probes()
            self._set_up()
            with files.machine_errors(msg("cannot prepare the night's worktree")):
                isolation.turn_links()
                self._isolated = isolation.variables()
            night.record_baseline(self._first_probes())
        except ShiftkitError:
            remove_worktree(night)
            shutil.rmtree(night.folder.path(), ignore_errors=True)
            raise

    def _set_up(self) -> None:
        night = self.night
        env = environment(self.marks | {"SHIFTKIT_CHECKOUT": str(night.owner.root)})
        for command in night.rules.setup:
            self.tell(command)
            done = process.run(command, cwd=night.root, timeout=self.seconds_left(), env=env, stop=self.stop)
            if done.code != 0:
                cut_short = msg("[night] setup was cut short, so no agent was started")
                failed = msg("[night] setup failed with exit {code}, so no agent was started", code=done.code)
                raise Refused(_with_last_line(cut_short if done.code is None else failed, done.tail), code="setup")

    def _first_probes(self) -> tuple[ProbeResult, ...]:
        """A probe that is red in the owner's checkout too is work for the night. One that is not shows a gap here."""
        probes = self.night.rules.probes
        results = self.probe(self.night.root, probes)
        for probe, result in zip(probes, results, strict=True):
            if result.state == "error":
                why = msg("probe {name} cannot start in the night's worktree", name=probe.name)
            elif result.red and self.probe(self.night.owner.root, [probe])[0].state == "pass":
                why = msg("probe {name} passes in this checkout but fails in the night's worktree", name=probe.name)
            else:
                continue
            why = msg("{why}, so no agent was started; `[night] setup` can prepare what it lacks", why=why)
            raise Refused(_with_last_line(why, result.tail), code="unusable")
        return results

    def work(self, rota: Rota) -> tuple[Reason, str]:
        """Run rounds until a bound is reached. Returns why the night ends, and any detail."""
        while not (reason := limit_reached(self.night.history, self.now())) and not self.stop.is_set():
            turn = rota.first_free(now := self.now())
            if turn is None or turn[1] >= self.limits.until > now:
                refusal = rota.refusals[turn[0]] if turn else rota.last_refusal
                return cast(Reason, refusal.state), refusal.detail
            agent, free_at = turn
            if free_at > now:
                self._wait(agent, free_at, rota.refusals[agent])
                continue
            try:
                with files.machine_errors(msg("cannot finish the round")):
                    ending = self._round(agent)
            except ShiftkitError as error:
                why = self.night.owner.file_language.render(error.message)
                # Ctrl-C at a terminal also ends the git call that was under way.
                with suppress(ShiftkitError, OSError):
                    _give_up_round(self.night, why, self.now())
                return ("stopped", "") if self.stop.is_set() else ("error", why)
            if ending.never_started and len(self.night.history.rounds) == 1:
                return "error", ending.detail
            rota.note(agent, ending, self.now())
            if billed := self._meter and self._meter.read():
                self.night.warn(why := _billed_through(agent, billed))
                barred = Ending("error", self.night.owner.file_language.render(why))
                rota.note(agent, billed._replace(detail="") if billed.state == "usage_limit" else barred, self.now())
        # The deadline sets `stop` too.
        if reason is None or (self.stop.is_set() and reason != "deadline"):
            return "stopped", ""
        return reason, ""

    def _wait(self, agent: Agent, until: datetime, refusal: Ending) -> None:
        why, when = OUTCOMES[refusal.state], times.local_stamp(until)
        self.tell(self.say("{name}: {why}; waiting until {when}", name=agent.name, why=why, when=when))
        while self.now() < until and not self.stop.is_set():
            time.sleep(_TICK)

    def _round(self, agent: Agent) -> Ending:
        night = self.night
        night.agent = agent.name
        begun, prompt = next_round(night, self.now(), agent.shell)
        title = clip(mask(begun.item.title), 100)
        self.tell(self.say("round {number} ({name}): {title}", number=begun.number, name=agent.name, title=title))
        ending = self._run(agent, begun.number, prompt)
        night.mark()
        result = judge_round(night, begun, ending, lambda probes: self.probe(night.root, probes), self.now)
        self.tell(round_line(result, self.say))
        return ending

    def _run(self, agent: Agent, number: int, prompt: str) -> Ending:
        night, say = self.night, self.night.owner.file_language
        log = night.folder.prepare(f"round-{number}.log")
        self._meter = meter = Meter(log, self.now()) if agent.shell and not self.keys else None
        self._cut = threading.Event()
        env = agent_environment(agent, night, number, self.marks | self._isolated, keys=self.keys)
        try:
            finished = process.run(
                command_line(agent, night),
                cwd=night.root,
                timeout=self.limits.round_timeout,
                log=log,
                env=env | {self.watchdog.agent_marker: "1"},
                stdin=prompt.encode("utf-8", "replace"),
                stop=self._cut,
                started=self.watchdog.follow,
            )
        finally:
            self.watchdog.end_followed()
        if finished.timed_out:
            return timed_out(night)
        if meter and (billed := meter.read()) and finished.code is None:
            return billed._replace(detail=say.render(_billed_through(agent, billed)))
        if finished.code is None and self.seconds_left() <= 0:
            return Ending("timeout", say("the night's time was up"))
        return Ending("stopped") if finished.code is None else read_ending(agent, finished, log, self.now(), say)
