"""`night` and its sub-commands."""

import re
from typing import Annotated, TypedDict, Unpack

from typer import Argument, Option

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language, msg
from shiftkit.base.text import clip
from shiftkit.fronts.cli.common import Group, Reply, complete_id, takes_input
from shiftkit.fronts.project import Project

With = Annotated[
    list[str] | None, Option("--with", metavar="claude|codex", help="`claude,codex` switches at a usage limit.")
]
MaxCost = Annotated[float | None, Option(metavar="USD", help="Only for an agent that reports its cost.")]
NightId = Annotated[str | None, Argument(metavar="[NIGHT]", autocompletion=complete_id("n"))]

# The agent could not work at all, or the supervisor could not go on.
_FAILURES = ("login_failed", "no_credit", "error")


class _Bounds(TypedDict, total=False):
    goal: Annotated[str, Option(metavar="TEXT", help="Work only on what concerns this.")]
    duration: Annotated[str, Option("--for", metavar="DURATION", help="Default: 5h.")]
    until: Annotated[str, Option(metavar="TIME", help="A time of day, such as 07:00 or 7am.")]
    rounds: Annotated[int, Option(metavar="N", help="Default: 50.")]
    round_timeout: Annotated[str, Option(metavar="DURATION", help="Default: 30m.")]


@takes_input
def _plan(project: Project, shells: With = None, *, max_cost: MaxCost = None, **options: Unpack[_Bounds]) -> Reply:
    """Show the agenda, the base and the limits, without starting.

    Example: shiftkit night plan --until 07:00
    """
    return Reply.of(project.night.plan(shells=shells or (), max_cost=max_cost, **options))


@takes_input
def _run(
    project: Project,
    shells: With = None,
    command: Annotated[str | None, Option(metavar="CMD", help="Any program that reads its prompt on stdin.")] = None,
    *,
    max_cost: MaxCost = None,
    allow_api_key: Annotated[bool, Option("--allow-api-key", help="Let an API key bill per use.")] = False,
    **options: Unpack[_Bounds],
) -> Reply:
    """Supervise a night: a fresh agent for each round, in a separate worktree.

    Example: shiftkit night run --with claude,codex --until 07:00
    """
    report = project.night.run(
        shells=shells or (), command=command, allow_api_key=allow_api_key, max_cost=max_cost, **options
    )
    return Reply(report, report.lines, ok=report.reason not in _FAILURES)


@takes_input
def _start(
    project: Project, *, max_cost: Annotated[float | None, Option(hidden=True)] = None, **options: Unpack[_Bounds]
) -> Reply:
    """Begin a night in this conversation and this checkout.

    Example: shiftkit night start --for 2h
    """
    return Reply.of(project.night.start(max_cost=max_cost, **options))


def _next(project: Project) -> Reply:
    """Judge the round in hand, then print the next item or the closing report.

    Example: shiftkit night next
    """
    return Reply.of(project.night.next())


def _end(project: Project) -> Reply:
    """Judge the round in hand, relay, and print the report.

    Example: shiftkit night end
    """
    return Reply.of(project.night.end())


def _status(project: Project) -> Reply:
    """Show what the night is doing.

    Example: shiftkit night status
    """
    if report := project.night.status():
        return Reply(report._asdict() | {"running": report.state == "running"}, report.lines)
    say = Language(project.language)
    return Reply({"state": "none", "running": False}, [say("No night is running.")])


def _stop(project: Project) -> Reply:
    """End the night now. A supervised round in hand is rolled back.

    Example: shiftkit night stop
    """
    return Reply.of(project.night.stop())


def _report(project: Project, night: NightId = None) -> Reply:
    """The morning report, in at most 15 lines.

    Example: shiftkit night report
    """
    return Reply.of(project.night.report(night))


def _adopt(
    project: Project,
    chosen: Annotated[list[str] | None, Argument(metavar="[NIGHT] [ROUND]...")] = None,
    rounds: Annotated[list[str] | None, Option("--round", "--rounds", metavar="N,...", help="Default: all.")] = None,
) -> Reply:
    """Apply the kept rounds to this checkout, and import the night's records.

    Example: shiftkit night adopt 1 3
    """
    words = [word for each in (*(chosen or ()), *(rounds or ())) for word in re.split(r"[,，\s]+", each.strip())]
    night = next((word for word in words if word.startswith("n-")), None)
    return Reply.of(project.night.adopt([_round_number(word) for word in words if word != night], night=night))


def _round_number(word: str) -> int:
    if not word.isdecimal():
        why = msg("{word} is not the number of a round; see `shiftkit night report`", word=repr(clip(word, 40)))
        raise BadInput(why)
    return int(word)


def _discard(
    project: Project,
    night: NightId = None,
    keep_lessons: Annotated[bool, Option("--keep-lessons", help="Import its facts and pitfalls.")] = False,
) -> Reply:
    """Drop the night's work.

    Example: shiftkit night discard --keep-lessons
    """
    return Reply.of(project.night.discard(night=night, keep_lessons=keep_lessons))


night = Group(
    "Bounded work while you are away, and a report in the morning.\n\nExample: shiftkit night run --with claude",
    {
        "plan": _plan,
        "run": _run,
        "status": _status,
        "stop": _stop,
        "report": _report,
        "adopt": _adopt,
        "discard": _discard,
        "start": _start,
        "next": _next,
        "end": _end,
    },
)
