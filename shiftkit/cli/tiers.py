"""`tier`."""

from typing import Annotated

from typer import Argument, Option

from shiftkit.cli.common import IdempotencyKey, Reply, takes_input
from shiftkit.project import Project


@takes_input
def tier(
    project: Project,
    unit: Annotated[str, Argument(metavar="UNIT")],
    why: Annotated[str, Option(metavar="TEXT", help="The reason for these scores.")],
    novelty: Annotated[int | None, Option(metavar="0-4", help="How much must be invented. Counts twice.")] = None,
    coupling: Annotated[int | None, Option(metavar="0-4", help="How much constrains it. Counts twice.")] = None,
    ambiguity: Annotated[int | None, Option(metavar="0-3", help="How unclear the goal is.")] = None,
    failure: Annotated[int | None, Option(metavar="0-3", help="What a mistake would cost.")] = None,
    existing: Annotated[int | None, Option(metavar="0-3", help="How much is solved. Subtracted twice.")] = None,
    script: Annotated[bool, Option("--script", help="A script can do it; no model is needed.")] = False,
    difficulty: Annotated[str | None, Option(metavar="TEXT", help="What is hard; tier deep needs it.")] = None,
    done_when: Annotated[
        str | None, Option("--done-when", "--finish", metavar="TEXT", help="When it is finished; tier deep needs it.")
    ] = None,
    idempotency_key: IdempotencyKey = None,
) -> Reply:
    """Score a unit of work, and log which model tier it needs.

    Example: shiftkit tier "Rename" --novelty 0 --coupling 1 --ambiguity 0 --failure 1 --existing 2 --why "Routine"
    """
    delegation = project.tiers.score(
        unit,
        why=why,
        novelty=novelty,
        coupling=coupling,
        ambiguity=ambiguity,
        failure=failure,
        existing=existing,
        script=script,
        difficulty=difficulty,
        done_when=done_when,
        idempotency_key=idempotency_key,
    )
    return Reply.of(delegation)
