"""`tier`."""

from typing import Annotated, TypedDict, Unpack

from typer import Argument, Option

from shiftkit.fronts.cli.common import IdempotencyKey, Reply, takes_input
from shiftkit.fronts.project import Project


class _Scores(TypedDict, total=False):
    novelty: Annotated[int, Option(metavar="0-4", help="How much must be invented. Counts twice.")]
    coupling: Annotated[int, Option(metavar="0-4", help="How much constrains it. Counts twice.")]
    ambiguity: Annotated[int, Option(metavar="0-3", help="How unclear the goal is.")]
    failure: Annotated[int, Option(metavar="0-3", help="What a mistake would cost.")]
    existing: Annotated[int, Option(metavar="0-3", help="How much is solved. Subtracted twice.")]
    script: Annotated[bool, Option("--script", help="A script can do it; no model is needed.")]
    difficulty: Annotated[str, Option(metavar="TEXT", help="What is hard; tier deep needs it.")]
    done_when: Annotated[
        str, Option("--done-when", "--finish", metavar="TEXT", help="When it is finished; tier deep needs it.")
    ]
    idempotency_key: IdempotencyKey


@takes_input
def tier(
    project: Project,
    unit: Annotated[str, Argument(metavar="UNIT")],
    why: Annotated[str, Option(metavar="TEXT", help="The reason for these scores.")],
    **options: Unpack[_Scores],
) -> Reply:
    """Score a unit of work, and log which model tier it needs.

    Example: shiftkit tier "Rename" --novelty 0 --coupling 1 --ambiguity 0 --failure 1 --existing 2 --why "Routine"
    """
    return Reply.of(project.tiers.score(unit, why=why, **options))
