"""The commands of a shift: `init`, `open`, `context`, `capture` and `relay`."""

import sys
from typing import Annotated, TypedDict, Unpack

from typer import Option

from shiftkit.fronts.cli.common import IdempotencyKey, Reply, starts_here, takes_input
from shiftkit.fronts.project import Project, report_language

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
    budget: Annotated[int, Option(metavar="N", help="The most characters to print.")] = 9000,
    about: Annotated[str | None, Option(metavar="TEXT|PATH", help="Put related facts and pitfalls first.")] = None,
    no_mark: Annotated[bool, Option("--no-mark", help="Accepted; this command never marks a shift as begun.")] = False,
    stream: Stream = None,
) -> Reply:
    """Print the briefing alone, with no probes. Also: resume.

    Example: shiftkit context --about billing/gateway.py
    """
    briefing = project.context(budget=budget, about=about, stream=stream)
    return Reply(briefing, briefing.text.split("\n"))


class _Notes(TypedDict, total=False):
    summary: Annotated[str, Option(metavar="TEXT", help="Where the work stands, in a sentence.")]
    goal: Annotated[str, Option(metavar="TEXT", help="What the work is for. Kept until changed.")]
    done: Annotated[list[str], Option(metavar="TEXT", help="Finished and checked.")]
    next: Annotated[list[str], Option(metavar="TEXT", help="A step, added at the end.")]
    next_first: Annotated[list[str], Option(metavar="TEXT", help="A step, added at the top.")]
    close: Annotated[list[str], Option(metavar="FRAGMENT", help="Tick the one open step that holds this text.")]
    drop: Annotated[
        list[str], Option(metavar="FRAGMENT", help="Remove the one step, pitfall or index entry that holds this text.")
    ]
    take: Annotated[
        list[str], Option(metavar="FRAGMENT", help="Claim a step, so that other agents and conversations skip it.")
    ]
    keep: Annotated[
        list[str], Option(metavar="FRAGMENT", help="Say that the marked or unverified note with this text holds.")
    ]
    facts: Annotated[list[str], Option("--fact", metavar="TEXT", help="Something confirmed.")]
    pitfalls: Annotated[list[str], Option("--pitfall", metavar="TEXT", help="A trap for whoever comes next.")]
    tried: Annotated[list[str], Option(metavar="TEXT", help="A dead end and why; stays with the step in hand.")]
    unverified: Annotated[list[str], Option(metavar="TEXT", help="Done, but not checked.")]
    files: Annotated[list[str], Option("--file", metavar="PATH[:NOTE]", help="A key file, for the index.")]
    stream: Stream
    idempotency_key: IdempotencyKey


@takes_input
def capture(project: Project, **notes: Unpack[_Notes]) -> Reply:
    """Save progress, steps and facts without ending the shift.

    Every option but --summary and --goal can be repeated.

    Example: shiftkit capture --done "Export streams" --fact "The gateway caps a page at 500 rows"
    """
    return Reply.of(project.capture(**notes))


@takes_input
def relay(
    project: Project,
    *,
    commit: Annotated[
        bool | None, Option("--commit/--no-commit", help="Commit the state files, and nothing else.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the diff, and write nothing.")] = False,
    no_probes: Annotated[bool, Option("--no-probes", help="Run no probe; they are recorded as not run.")] = False,
    for_agent: Annotated[
        str | None, Option("--for", metavar="AGENT", help="Close this agent's interrupted shift.")
    ] = None,
    **notes: Unpack[_Notes],
) -> Reply:
    """End a shift: write down the state for whoever comes next.

    Records the facts, runs the probes, updates STATUS.md and writes a package. With no options, it takes
    what was edited in STATUS.md. Running it again after a time-out duplicates nothing.
    The options for notes are those of `capture`, and repeat in the same way.

    Example: shiftkit relay --summary "Export streams" --close "Stream the export" --next "Retry on 429"
    """
    try:
        result = project.relay(probes=not no_probes, commit=commit, dry_run=dry_run, for_agent=for_agent, **notes)
    except KeyboardInterrupt:
        say = report_language(project.root)
        print(say("shiftkit: not relayed; run the same command again, and nothing is doubled"), file=sys.stderr)
        raise
    return Reply.of(result)
