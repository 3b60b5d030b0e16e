"""`benchmarks/run --branches`: a clone with many branches, against one with none."""

import os
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from benchmarks import report
from benchmarks.projects import END, build_project, commit, git
from benchmarks.speed import conditions, enter_day
from benchmarks.timing import Command, Sample, execute, measure, progress, summarise
from benchmarks.work import Work

BRANCHES, LIVE = 500, 20
COMMANDS = ("open", "open --all", "decide", "inbox", "capture")
ALONE, AMONG = "with no other branch", f"with {BRANCHES} branches"
MOMENTS = ("in a new clone", "after a commit", "again")


def _add_branches(work: Work, folder: Path) -> None:
    """Each live one has relayed, and every fifth has a question and an offer. The others are silent for months."""
    for number in range(LIVE):
        git(folder, "switch", "-qc", f"task/{number}", "main")
        if number % 5 == 0:
            execute([work.shiftkit, "ask", f"Keep flag {number}?", "--option", "Keep", "--option", "Drop"], folder)
            execute(
                [work.shiftkit, "offer", "--summary", f"Check batch {number}", "--to", "any", "--acceptance", "Done"],
                folder,
            )
        execute([work.shiftkit, "relay", "--done", f"Tuned batch {number}", "--fact", f"Batch {number} is big"], folder)
        commit(folder)
    git(folder, "switch", "-q", "main")
    committer = f"committer Benchmark <benchmark@example.invalid> {int((END - timedelta(days=90)).timestamp())}"
    old = (
        f"commit refs/heads/old/{number}\n{committer} +0000\ndata 3\n{number:03}\nfrom refs/heads/main^0\n"
        for number in range(BRANCHES - LIVE)
    )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input="".join(old).encode(), check=True)


def _round(work: Work) -> Iterator[Command]:
    """Each command is run before the next is asked for."""
    clone = work.scratch / "clone"
    for name in COMMANDS:
        for where, options in ((ALONE, ["--single-branch"]), (AMONG, [])):
            shutil.rmtree(clone, ignore_errors=True)
            git(work.scratch, "clone", "-q", "--no-local", *options, "origin", "clone")
            for moment in MOMENTS:
                if moment == MOMENTS[1]:
                    commit(clone)
                shows = ("task/19",) if (name, where) == ("open --all", AMONG) else ()
                argv = [*name.split(), *(["--done", f"Measured {moment}"] if name == "capture" else [])]
                yield Command(f"`{name}` {moment}, {where}", [work.shiftkit, *argv], clone, shows=shows)


def benchmark(work: Work, runs: int) -> str:
    load = os.getloadavg()[0]
    enter_day(1)
    os.environ["GIT_COMMITTER_DATE"] = os.environ["SHIFTKIT_NOW"]
    _add_branches(work, build_project(work.scratch / "origin", facts=report.SMALL))
    samples: dict[str, list[Sample]] = defaultdict(list)
    for run in range(runs + 1):
        progress(f"Run {run} of {runs}" if run else "Warming up")
        for command in _round(work):
            sample = measure(command)
            samples[command.name] += [sample] if run else []
    timings = {name: summarise(taken) for name, taken in samples.items()}
    cases = (f"`{name}` {moment}" for name in COMMANDS for moment in MOMENTS)
    rows = (report.ratio(timings, f"{case}, {AMONG}", f"{case}, {ALONE}", 2, "no other branch") for case in cases)
    return f"{report.targets(rows)}\n\n{conditions(runs, load, ())}"
