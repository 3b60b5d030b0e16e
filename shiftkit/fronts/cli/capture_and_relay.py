"""`capture` and `relay`."""

import sys
from typing import Annotated, TypedDict, Unpack

from typer import Option

from shiftkit.fronts.cli.common import IdempotencyKey, Reply, takes_input
from shiftkit.fronts.cli.opening import Stream
from shiftkit.fronts.project import Project, report_language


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
