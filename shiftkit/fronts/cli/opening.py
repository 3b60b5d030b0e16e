"""`init`, `open` and `context`."""

from typing import Annotated

from typer import Option

from shiftkit.fronts.cli.common import Reply, starts_here
from shiftkit.fronts.project import Project

Stream = Annotated[
    str | None, Option(metavar="NAME", help="A line of work with its own goal and steps. The conversation stays in it.")
]


@starts_here
def init(
    project: Project,
    language: Annotated[str | None, Option(metavar="en|zh", help="The language of the new files.")] = None,
    private: Annotated[
        bool, Option("--private", help="Change no tracked file, for a repository you do not own.")
    ] = False,
) -> Reply:
    """Create the state files in this folder. Nothing is overwritten.

    Example: shiftkit init --language zh
    """
    return Reply.of(project.init(language=language, private=private))


def open_(
    project: Project,
    full: Annotated[bool, Option("--full", help="Add the briefing.")] = False,
    strict: Annotated[bool, Option("--strict", help="Exit 1 if a probe is red or not approved.")] = False,
    no_probes: Annotated[bool, Option("--no-probes", help="Run no probe.")] = False,
    everywhere: Annotated[bool, Option("--all", help="One line for each worktree and stream instead.")] = False,
    stream: Stream = None,
) -> Reply:
    """Start a shift: where the work stands, and the next step.

    Runs the probes, and prints at most 5 lines. Changes no tracked file.

    Example: shiftkit open --full
    """
    if everywhere:
        return Reply.of(project.worktrees())
    report = project.open(probes=not no_probes, full=full, stream=stream)
    lines = [*report.lines, *(["", *report.briefing.split("\n")] if report.briefing else [])]
    return Reply(report, lines, ok=not (strict and any(probe.shuts_gate for probe in report.probes)))


def context(
    project: Project,
    budget: Annotated[int, Option(metavar="N", help="The most characters to print.")] = 6000,
    about: Annotated[str | None, Option(metavar="TEXT|PATH", help="Put related facts and pitfalls first.")] = None,
    no_mark: Annotated[bool, Option("--no-mark", help="Accepted; this command never marks a shift as begun.")] = False,
    stream: Stream = None,
) -> Reply:
    """Print the briefing alone, with no probes. Also: resume.

    Example: shiftkit context --about billing/gateway.py
    """
    briefing = project.context(budget=budget, about=about, stream=stream)
    return Reply(briefing, briefing.text.split("\n"))
