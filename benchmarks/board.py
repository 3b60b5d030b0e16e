"""`benchmarks/run --board`: twenty small projects against one, and the size of a year-old project's page."""

import os
import shutil

from benchmarks import ageing, report
from benchmarks.projects import build_project
from benchmarks.speed import conditions, enter_day
from benchmarks.timing import Command, Sample, execute, measure, progress, summarise
from benchmarks.work import Work

PROJECTS = 20
FORMS = ("board", "board --line", "board --html board.html")


def benchmark(work: Work, runs: int) -> str:
    load, scratch = os.getloadavg()[0], work.scratch
    enter_day(1)
    small = build_project(scratch / "one" / "project", facts=report.SMALL)
    for number in range(PROJECTS):
        shutil.copytree(small, scratch / "many" / f"project-{number}")
    for folder in (small, *(scratch / "many").iterdir()):
        # As an agent leaves it. The board writes no cache of its own.
        execute([work.shiftkit, "open"], folder)
    commands = [
        Command(f"`{form}`, {count}", [work.shiftkit, *form.split(), folder], scratch)
        for form in FORMS
        for count, folder in (("1 project", "one"), (f"{PROJECTS} projects", "many"))
    ]
    samples: dict[str, list[Sample]] = {command.name: [] for command in commands}
    for run in range(runs + 1):
        progress(f"Run {run} of {runs}" if run else "Warming up")
        for command in commands:
            sample = measure(command)
            samples[command.name] += [sample] if run else []
    timings = {name: summarise(taken) for name, taken in samples.items()}
    rows = [report.ratio(timings, f"`{f}`, {PROJECTS} projects", f"`{f}`, 1 project", 5, "one") for f in FORMS]
    execute([work.shiftkit, "board", "--html", "year.html", ageing.year_old_project(scratch / "year")], scratch)
    size = (scratch / "year.html").stat().st_size / 1e6
    rows.append(report.Row("the page of a year-old project", "2 MB", f"{size:.2f} MB", size < 2))
    return f"{report.targets(rows)}\n\n{conditions(runs, load, ())}"
