"""The run: rounds in which every command is timed once, so that a slow minute slows them all alike."""

import os
import platform
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from importlib.metadata import version

import psutil

from benchmarks import report
from benchmarks.briefing import read_briefings
from benchmarks.peers import PEERS, Peer, State
from benchmarks.projects import END, FILES, NEXT, PITFALLS, SUMMARY, commit, fact_text
from benchmarks.subjects import WATCHED_FILES, Subject, built_project, fresh_clone, new_sentence, open_in
from benchmarks.timing import Command, Sample, execute, measure, progress, summarise
from benchmarks.work import CHECKOUT, NODE_PEERS, PYTHON_PEERS, Work
from shiftkit.base import times

# shiftkit remembers nothing about a file that changed in the last two seconds.
_SETTLING_SECONDS = 2.1
_EMPTY_TYPER = """
import typer
app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(lambda: None)
app()
"""
PEER_STATE = State(SUMMARY, tuple(fact_text(number) for number in range(report.SMALL)), NEXT, PITFALLS, FILES)


def enter_day(day: int) -> str:
    """Make all that follows a new conversation of Claude Code, that many days after the projects' last relay."""
    conversation = f"day-{day}"
    now = times.stamp(END + timedelta(days=day))
    os.environ.update(SHIFTKIT_NOW=now, CLAUDECODE="1", CLAUDE_CODE_SESSION_ID=conversation)
    return conversation


def peer_commands(peer: Peer, conversation: str) -> Iterator[Command]:
    """The save comes first, so that the others prove it."""
    state = PEER_STATE
    later = state._replace(facts=(*state.facts, new_sentence(conversation)), done=(new_sentence(f"{conversation}!"),))
    if save := peer.save(later):
        yield save
        state = later
    yield from (command._replace(shows=state.items()) for command in peer.resumes())


class Rounds:
    def __init__(self, work: Work, sizes: Sequence[int], *, with_peers: bool) -> None:
        self._work = work
        self._subjects = {facts: Subject(work, facts) for facts in sizes}
        self._big = built_project(work, report.SMALL, report.MANY_FILES) if report.LARGE in sizes else None
        self.peers = [peer(work, "speed", PEER_STATE, WATCHED_FILES) for peer in PEERS if with_peers]

    def run(self, day: int) -> list[tuple[str, Sample]]:
        conversation = enter_day(day)
        others = self._prepare()
        samples = [(command.name, measure(command)) for command in self._commands(conversation, others)]
        for subject in self._subjects.values():
            subject.check_shift_was_saved()
        return samples

    def _prepare(self) -> list[Command]:
        """Commit the last shift and warm the caches. Returns the commands for the clone and the large repository."""
        work, commands = self._work, []
        for subject in self._subjects.values():
            subject.keep_size()
        if medium := self._subjects.get(report.MEDIUM):
            commands.append(open_in(work, report.FRESH_CLONE, fresh_clone(work, medium.original)))
        time.sleep(_SETTLING_SECONDS)
        for subject in self._subjects.values():
            commit(subject.folder)
            execute([work.shiftkit, "open"], subject.folder)
        if self._big:
            commands.append(Command(report.BIG_STATUS, ["git", "status"], self._big))
            commands.append(open_in(work, report.BIG_OPEN, self._big))
        return commands

    def _commands(self, conversation: str, others: Sequence[Command]) -> Iterator[Command]:
        python, folder = self._work.python, self._work.scratch
        for name in report.TIMES_BASELINE:
            # Every ratio rests on the baseline, so it is taken more often than the rest.
            yield Command(report.BASELINE, [python, "-c", "pass"], folder)
            if name == "hook":
                yield Command(report.TYPER, [python, "-c", _EMPTY_TYPER], folder)
            yield from (subject.command(name, conversation) for subject in self._subjects.values())
        yield from others
        for peer in self.peers:
            yield from peer_commands(peer, conversation)


def conditions(runs: int, load: float, peers: Sequence[Peer]) -> str:
    revision = execute(["git", "-c", "safe.directory=*", "describe", "--always", "--dirty"], CHECKOUT).stdout.strip()
    memory = psutil.virtual_memory().total / 2**30
    versions = [f"shiftkit {version('shiftkit')} ({revision})", f"Python {platform.python_version()}"]
    versions += [f"Typer {version('typer')}", execute(["git", "--version"], CHECKOUT).stdout.strip()]
    if peers:
        versions += [f"{name} {pinned}" for name, pinned in (PYTHON_PEERS | NODE_PEERS).items()]
        versions.append(f"Node {execute(['node', '--version'], CHECKOUT).stdout.strip()}")
    lines = [
        f"Machine: {platform.platform()}, {os.cpu_count()} cores, {memory:.0f} GiB; load {load:.1f} at the start.",
        f"Versions: {', '.join(versions)}.",
        f"Runs: {runs} of each command, interleaved, after one that warms up. No probes.",
        *(f"{peer.name} has no save command." for peer in peers if not peer.save(PEER_STATE)),
    ]
    return "\n".join(f"- {line}" for line in lines)


def benchmark(work: Work, sizes: Sequence[int], runs: int, *, with_peers: bool) -> str:
    load = os.getloadavg()[0]
    enter_day(1)
    briefings = read_briefings(work, with_peers=with_peers)
    rounds = Rounds(work, sizes, with_peers=with_peers)
    progress("Warming up")
    rounds.run(day=1)
    samples: dict[str, list[Sample]] = defaultdict(list)
    for run in range(1, runs + 1):
        progress(f"Run {run} of {runs}")
        for name, sample in rounds.run(day=run + 1):
            samples[name].append(sample)
    timings = {name: summarise(taken) for name, taken in samples.items()}
    resumes = [command.name for peer in rounds.peers for command in peer.resumes()]
    saves = [save.name for peer in rounds.peers if (save := peer.save(PEER_STATE))]
    tables = report.render(report.Results(timings, resumes, saves, *briefings))
    return f"{tables}\n\n{conditions(runs, load, rounds.peers)}"
