"""`night run`: a fresh agent for each round, in a worktree of the night's own."""

import os
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta

from shiftkit.base import times
from shiftkit.base.errors import Refused, ShiftkitError
from shiftkit.base.text import clip
from shiftkit.git import repository
from shiftkit.night import crew
from shiftkit.night.agenda import agenda
from shiftkit.night.awake import kept_awake
from shiftkit.night.ending import close_night, limit_reached
from shiftkit.night.hand import begin_round, round_in_hand
from shiftkit.night.limits import Limits
from shiftkit.night.prompt import round_prompt
from shiftkit.night.report import NightReport, round_line
from shiftkit.night.rounds import judge_round, timed_out
from shiftkit.night.site import NO_STALE_CACHES, Site, new_site
from shiftkit.night.watchdog import Watchdog
from shiftkit.night.worktree import add_worktree, remove_worktree
from shiftkit.probes.definition import Probe
from shiftkit.probes.results import ProbeResult
from shiftkit.probes.runner import run_probes
from shiftkit.shells.headless import Ending
from shiftkit.store import files, process
from shiftkit.store.records import new_id
from shiftkit.store.secrets import mask
from shiftkit.workspace.transaction import exclusive
from shiftkit.workspace.workspace import Workspace

_TICK = 0.1


def supervise(ws: Workspace, agents: Sequence[crew.Agent], limits: Limits, goal: str, *, keys: bool) -> NightReport:
    stop = threading.Event()
    report = None
    # Ctrl-C is raised again once the night is closed. By then it has had its effect, and the report is wanted.
    with suppress(KeyboardInterrupt), process.deferred_signals(stop), ExitStack() as stack:
        with exclusive(ws):
            site = new_site(ws, new_id("n"), in_place=False, agent=agents[0].name)
            stack.enter_context(site.journal.held(1))
            branch = f"night/{ws.now.astimezone().date()}-{site.journal.id}"
            site.record_start(limits, goal, {"branch": branch})
        watchdog = Watchdog()
        stack.callback(watchdog.close)
        if not stack.enter_context(kept_awake()):
            site.warn(ws.say("cannot keep this machine awake", "无法阻止本机休眠"))
        if not keys and not agents[0].shell and (held := [key for key in crew.API_KEYS if os.environ.get(key)]):
            hidden = f"{held[0]} is hidden from the agent without --allow-api-key"
            site.warn(ws.say(hidden, f"未加 --allow-api-key，智能体看不到 {held[0]}"))
        supervisor = _Supervisor(site, limits, watchdog, stop, keys)
        with supervisor.watching():
            supervisor.prepare(branch)
            reason, detail = supervisor.work(crew.Rota(agents))
        report = close_night(site, reason, supervisor.now(), detail)
    if report is None:
        raise KeyboardInterrupt
    return report


def close_abandoned(site: Site) -> None:
    """Finish for a supervisor that was killed."""
    hand, story = round_in_hand(site), site.journal.story
    began = times.parse_stamp(hand.at if hand else None) or times.parse_stamp(story.start["at"]) or site.owner.now
    last_seen = began + timedelta(seconds=0 if hand else sum(each.seconds for each in story.rounds))
    _give_up_round(site, site.owner.file_language("the supervisor was killed", "监督进程被杀掉"), last_seen)
    close_night(site, "killed", last_seen)


def _give_up_round(site: Site, why: str, now: datetime) -> None:
    """No probe judged the round in hand, so it is rolled back."""
    if (hand := round_in_hand(site)) and site.is_ready:
        site.mark()
        judge_round(site, hand, Ending("stopped", why), tuple, lambda: now)


class _Supervisor:
    def __init__(self, site: Site, limits: Limits, watchdog: Watchdog, stop: threading.Event, keys: bool) -> None:
        self.site, self.limits, self.watchdog, self.stop, self.keys = site, limits, watchdog, stop, keys
        self.say = site.owner.say
        self.marks = NO_STALE_CACHES | {watchdog.marker: "1"}
        self._began = (site.owner.caller.clock(), time.monotonic())

    def now(self) -> datetime:
        """The later of two clocks: the wall's runs on while the machine sleeps, and the other cannot be set back."""
        wall, monotonic = self._began
        return max(self.site.owner.caller.clock(), wall + timedelta(seconds=time.monotonic() - monotonic))

    def seconds_left(self) -> float:
        return (self.limits.until - self.now()).total_seconds()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Cut short whatever runs, at the deadline or on `night stop`."""
        done = threading.Event()

        def watch() -> None:
            while not done.wait(_TICK):
                if self.seconds_left() <= 0 or self.site.journal.path("stop.json").exists():
                    self.stop.set()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def tell(self, doing: str) -> None:
        self.site.journal.save("doing", {"text": doing}, sync=False)
        self.site.show(doing)

    def probe(self, ws: Workspace, probes: Sequence[Probe]) -> tuple[ProbeResult, ...]:
        def progress(name: str) -> None:
            self.tell(self.say(f"probe {name}", f"探针 {name}"))

        return run_probes(probes, ws.root, now=ws.now, progress=progress, env=self.marks, stop=self.stop)

    def prepare(self, branch: str) -> None:
        """Make the worktree and show that it is usable. If it is not, no trace of the night is left."""
        site = self.site
        try:
            self.tell(self.say(f"preparing {branch}", f"正在准备 {branch}"))
            add_worktree(site, branch)
            site.mark()
            self._set_up()
            site.open_books(self._first_probes())
        except ShiftkitError:
            remove_worktree(site)
            shutil.rmtree(site.journal.path(), ignore_errors=True)
            raise

    def _set_up(self) -> None:
        site = self.site
        env = repository.environment(self.marks | {"SHIFTKIT_CHECKOUT": str(site.owner.root)})
        for command in site.rules.setup:
            self.tell(command)
            done = process.run(command, cwd=site.root, timeout=self.seconds_left(), env=env, stop=self.stop)
            if done.code != 0:
                how = "was cut short" if done.code is None else f"failed with exit {done.code}"
                last_line = done.tail.rpartition("\n")[2]
                raise Refused(f"[night] setup {how}, so no agent was started\n{last_line}".strip(), code="setup")

    def _first_probes(self) -> tuple[ProbeResult, ...]:
        """A probe that is red in the owner's checkout too is work for the night. One that is not shows a gap here."""
        probes = self.site.rules.probes
        results = self.probe(self.site.workspace(), probes)
        for probe, result in zip(probes, results, strict=True):
            if result.state == "error" or (result.red and self.probe(self.site.owner, [probe])[0].state == "pass"):
                how = "cannot start" if result.state == "error" else "passes in this checkout but fails"
                raise Refused(
                    f"probe {probe.name} {how} in the night's worktree, so no agent was started; "
                    f"`[night] setup` can prepare what it lacks\n{result.tail.rpartition(chr(10))[2]}".strip(),
                    code="unusable",
                )
        return results

    def work(self, rota: crew.Rota) -> tuple[str, str]:
        """Run rounds until a bound is reached. Returns why the night ends, and any detail."""
        while not (reason := limit_reached(self.site.journal.story, self.now())) and not self.stop.is_set():
            turn = rota.first_free(self.now())
            if turn is None or turn[1] >= self.limits.until:
                return ("usage_limit" if turn else rota.last_refusal.state), rota.last_refusal.detail
            agent, free_at = turn
            if free_at > self.now():
                self._wait(agent, free_at)
                continue
            try:
                with files.machine_errors("finish the round"):
                    ending = self._round(agent)
            except ShiftkitError as error:
                # Ctrl-C at a terminal also ends the git call that was under way.
                with suppress(ShiftkitError, OSError):
                    _give_up_round(self.site, error.message, self.now())
                return ("stopped", "") if self.stop.is_set() else ("error", error.message)
            if ending.never_started and len(self.site.journal.story.rounds) == 1:
                return "error", ending.detail
            rota.note(agent, ending, self.now())
        return reason if reason and (reason == "deadline" or not self.stop.is_set()) else "stopped", ""

    def _wait(self, agent: crew.Agent, until: datetime) -> None:
        when = times.local_stamp(until)
        self.tell(self.say(f"{agent.name} is at its usage limit until {when}", f"{agent.name} 额度用尽，等到 {when}"))
        while self.now() < until and not self.stop.is_set():
            time.sleep(_TICK)

    def _round(self, agent: crew.Agent) -> Ending:
        site, story = self.site, self.site.journal.story
        site.agent = agent.name
        ws = site.workspace()
        item = next(agenda(ws, story.probes_now, story.goal, story.served))
        seconds = min(self.limits.round_timeout, self.seconds_left())
        prompt = round_prompt(ws, story, site.rules, item, seconds)
        hand = begin_round(site, item, self.now())
        label = self.say(f"round {hand.number} ({agent.name}): ", f"第 {hand.number} 轮（{agent.name}）：")
        self.tell(label + clip(mask(item.title), 100))
        ending = self._run(agent, hand.number, prompt)
        site.mark()
        result = judge_round(site, hand, ending, lambda: self.probe(site.workspace(), site.rules.probes), self.now)
        self.tell(round_line(result, self.say))
        return ending

    def _run(self, agent: crew.Agent, number: int, prompt: str) -> Ending:
        site, say = self.site, self.site.owner.file_language
        log = site.journal.prepare(f"round-{number}.log")
        env = crew.environment(agent, site, number, keys=self.keys) | self.marks
        try:
            finished = process.run(
                crew.command_line(agent, site),
                cwd=site.root,
                timeout=self.limits.round_timeout,
                log=log,
                env=env | {self.watchdog.agent_marker: "1"},
                stdin=prompt.encode("utf-8", "replace"),
                stop=self.stop,
                started=self.watchdog.follow,
            )
        finally:
            self.watchdog.end_followed()
        if finished.timed_out:
            return timed_out(site)
        if finished.code is None and self.seconds_left() <= 0:
            return Ending("timeout", say("the night's time was up", "夜班时间到了"))
        return Ending("stopped") if finished.code is None else crew.read_ending(agent, finished, log, self.now())
