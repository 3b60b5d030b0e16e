"""`capture` and `relay`."""

import inspect
import sys
from typing import Annotated, Any

from typer import Option

from shiftkit.cli.common import Command, IdempotencyKey, Reply, takes_input
from shiftkit.project import Project, report_language

_SINGLE = {"summary": "Where the work stands, in a sentence.", "goal": "What the work is for. Kept until changed."}
_REPEATABLE = {
    "done": ("--done", "TEXT", "Finished and checked."),
    "next": ("--next", "TEXT", "A step, added at the end."),
    "next_first": ("--next-first", "TEXT", "A step, added at the top."),
    "close": ("--close", "FRAGMENT", "Tick the one open step that holds this text."),
    "drop": ("--drop", "FRAGMENT", "Remove the one step, pitfall or index entry that holds this text."),
    "take": ("--take", "FRAGMENT", "Claim a step, so that agents in other worktrees skip it."),
    "facts": ("--fact", "TEXT", "Something confirmed."),
    "pitfalls": ("--pitfall", "TEXT", "A trap for whoever comes next."),
    "tried": ("--tried", "TEXT", "A dead end and why; stays with the step in hand."),
    "unverified": ("--unverified", "TEXT", "Done, but not checked."),
    "files": ("--file", "PATH[:NOTE]", "A key file, for the index."),
}


def _takes_notes(command: Command) -> Command:
    """Put the options that both commands have in place of `**notes`."""
    options: dict[str, Any] = {
        name: Annotated[str | None, Option(metavar="TEXT", help=text)] for name, text in _SINGLE.items()
    }
    for name, (flag, metavar, text) in _REPEATABLE.items():
        options[name] = Annotated[list[str] | None, Option(flag, metavar=metavar, help=text)]
    project, *own, _ = inspect.signature(command).parameters.values()
    notes = [inspect.Parameter(name, project.kind, default=None, annotation=kind) for name, kind in options.items()]
    vars(command)["__signature__"] = inspect.Signature([project, *notes, *own])
    return takes_input(command)


@_takes_notes
def capture(project: Project, idempotency_key: IdempotencyKey = None, **notes: Any) -> Reply:
    """Save progress, steps and facts without ending the shift.

    Every option but --summary and --goal can be repeated.

    Example: shiftkit capture --done "Export streams" --fact "The gateway caps a page at 500 rows"
    """
    return Reply.of(project.capture(idempotency_key=idempotency_key, **notes))


@_takes_notes
def relay(
    project: Project,
    commit: Annotated[
        bool | None, Option("--commit/--no-commit", help="Commit the state files, and nothing else.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the diff, and write nothing.")] = False,
    no_probes: Annotated[bool, Option("--no-probes", help="Run no probe; they are recorded as not run.")] = False,
    for_agent: Annotated[
        str | None, Option("--for", metavar="AGENT", help="Close this agent's interrupted shift.")
    ] = None,
    idempotency_key: IdempotencyKey = None,
    **notes: Any,
) -> Reply:
    """End a shift: write down the state for whoever comes next.

    Records the facts, runs the probes, updates STATUS.md and writes a package. With no options, it takes
    what was edited in STATUS.md. Running it again after a time-out duplicates nothing.
    The options for notes are those of `capture`, and repeat in the same way.

    Example: shiftkit relay --summary "Export streams" --close "Stream the export" --next "Retry on 429"
    """
    try:
        result = project.relay(
            probes=not no_probes,
            commit=commit,
            dry_run=dry_run,
            for_agent=for_agent,
            idempotency_key=idempotency_key,
            **notes,
        )
    except KeyboardInterrupt:
        say = report_language(project.root)
        print(say("shiftkit: not relayed; run the same command again, and nothing is doubled"), file=sys.stderr)
        raise
    return Reply(result, result.lines)
