"""`benchmarks/run --year`: an old project, many worktrees and a long history, each against a small project."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks import ageing, report
from benchmarks.peers import PEERS
from benchmarks.projects import NEXT, build_project, commit, git
from benchmarks.report import BASELINE, SMALL, Row, Timings, ratio
from benchmarks.speed import PEER_STATE, conditions, enter_day, peer_commands
from benchmarks.subjects import WATCHED_FILES, new_sentence
from benchmarks.timing import Command, Sample, execute, measure, progress, start_payload, summarise
from benchmarks.work import Work

WORKTREES, COMMITS = 30, 20_000
DAILY = tuple(report.TIMES_BASELINE)
IN_SMALL, AFTER_A_YEAR = f"{SMALL} facts", "after a year"
BESIDE_WORKTREES, AFTER_COMMITS = f"after a year, with {WORKTREES} worktrees", f"after {COMMITS:,} commits"
AGAIN = f"{AFTER_COMMITS}, a second time"


def _command(work: Work, name: str, where: str, folder: Path, conversation: str) -> Command:
    command = Command(f"`{name}`, {where}", [work.shiftkit, name], folder, shows=NEXT[:1])
    fact, done = (new_sentence(f"{conversation} {name} {part}") for part in ("fact", "done"))
    match name:
        case "hook":
            return command._replace(
                argv=[*command.argv, "--shell", "claude"], stdin=start_payload(folder, conversation)
            )
        case "capture" | "relay":
            return command._replace(argv=[*command.argv, "--fact", fact, "--done", done], shows=())
        case "search":
            return command._replace(argv=[*command.argv, "retry policy"])
        case "check":
            return command._replace(shows=())
    return command


class _Projects:
    def __init__(self, work: Work, *, with_peers: bool) -> None:
        progress("Building the projects")
        self.work, scratch = work, work.scratch
        self.small = build_project(scratch / "small", facts=SMALL)
        self.year = ageing.year_old_project(scratch / "year")
        self.crowded, self.long = scratch / "crowded", scratch / "long"
        git(scratch, "clone", "-q", "year", "crowded")
        ageing.add_worktrees(self.crowded, WORKTREES)
        git(scratch, "clone", "-q", "small", "long")
        execute([work.shiftkit, "open"], self.long)
        shutil.copytree(self.long / ".shiftkit", scratch / "before-the-commits")
        ageing.add_commits(self.long, COMMITS)
        git(self.long, "update-ref", "refs/remotes/origin/main", "HEAD")
        self.peers = [peer(work, "speed", PEER_STATE, WATCHED_FILES) for peer in PEERS if with_peers]

    def round(self, conversation: str) -> Iterator[Command]:
        """Each command is run before the next is asked for."""
        places = {IN_SMALL: self.small, AFTER_A_YEAR: self.year, BESIDE_WORKTREES: self.crowded}
        for folder in places.values():
            commit(folder)
            execute([self.work.shiftkit, "open"], folder)
        for name in (*DAILY, "check", "search"):
            yield Command(BASELINE, [self.work.python, "-c", "pass"], self.work.scratch)
            for where, folder in places.items():
                if name in DAILY or where != BESIDE_WORKTREES:
                    yield _command(self.work, name, where, folder, conversation)
        for name in ("open", "relay"):
            self._as_just_pulled()
            yield _command(self.work, name, AFTER_COMMITS, self.long, conversation)
            if name == "open":
                yield _command(self.work, name, AGAIN, self.long, conversation)
        for peer in self.peers:
            yield from peer_commands(peer, conversation)

    def _as_just_pulled(self) -> None:
        git(self.long, "reset", "-q", "--hard")
        git(self.long, "clean", "-qfdx")
        shutil.copytree(self.work.scratch / "before-the-commits", self.long / ".shiftkit")


def judge(timings: Timings, resumes: list[str], saves: list[str]) -> Iterator[Row]:
    def against_small(name: str, where: str, limit: float) -> Row:
        return ratio(timings, f"`{name}`, {where}", report.label(name, SMALL), limit, "a small project")

    for name, limit in ({"check": 4, "search": 3} | dict.fromkeys(DAILY, 2)).items():
        yield against_small(name, AFTER_A_YEAR, limit)
    yield from (against_small(name, BESIDE_WORKTREES, 5) for name in DAILY)
    yield from (report.memory(timings, f"`{name}`, {BESIDE_WORKTREES}") for name in DAILY)
    for name, where in (("open", AFTER_COMMITS), ("open", AGAIN), ("relay", AFTER_COMMITS)):
        yield against_small(name, where, 4)
    for name in ("open", "relay", "hook"):
        yield ratio(timings, report.label(name, SMALL), BASELINE, report.TIMES_BASELINE[name], "the baseline")
    for name, rivals in (("open", resumes), ("relay", saves)):
        yield report.ahead(timings, report.label(name, SMALL), rivals)


def benchmark(work: Work, runs: int, *, with_peers: bool) -> str:
    load = os.getloadavg()[0]
    enter_day(1)
    projects = _Projects(work, with_peers=with_peers)
    samples: dict[str, list[Sample]] = defaultdict(list)
    for run in range(runs + 1):
        progress(f"Run {run} of {runs}" if run else "Warming up")
        for command in projects.round(enter_day(run + 1)):
            sample = measure(command)
            if run:
                samples[command.name].append(sample)
    timings = {name: summarise(taken) for name, taken in samples.items()}
    resumes = [command.name for peer in projects.peers for command in peer.resumes()]
    saves = [save.name for peer in projects.peers if (save := peer.save(PEER_STATE))]
    tables = (report.targets(judge(timings, resumes, saves)), report.processes(timings))
    return "\n\n".join((*tables, conditions(runs, load, projects.peers)))
