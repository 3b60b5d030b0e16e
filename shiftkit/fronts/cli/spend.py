"""`spend` and its sub-commands, and `tier`: what work may cost."""

from typing import Annotated, TypedDict, Unpack

from typer import Argument, Option

from shiftkit.fronts.cli.common import Group, IdempotencyKey, Quote, Reply, complete_id, takes_input
from shiftkit.fronts.project import Project

AttemptId = Annotated[str, Argument(metavar="ID", autocompletion=complete_id("p"))]
Item = Annotated[str, Argument(metavar="ITEM")]
Cost = Annotated[str, Option(metavar="AMOUNT", help="What it is expected to cost.")]
Unit = Annotated[str, Option("--unit", metavar="UNIT", help="Such as USD or credits.")]
Retries = Annotated[
    int | None, Option(metavar="N", help="Attempts for each item after its first. Default: the cap so far, or 3.")
]


class _Proposal(TypedDict, total=False):
    model: Annotated[str, Option(metavar="NAME", help="The model or service that is paid.")]
    limit: Annotated[str, Option(metavar="AMOUNT", help="What to ask for. Default: the estimate.")]
    why: Annotated[str, Option(metavar="TEXT", help="Why it is worth it.")]
    due: Annotated[str, Option(metavar="DATE", help="When the answer is needed.")]
    idempotency_key: IdempotencyKey


@takes_input
def _propose(
    project: Project,
    item: Item,
    quantity: Annotated[str, Option(metavar="N", help="How many.")],
    estimate: Annotated[str, Option(metavar="AMOUNT", help="For the whole quantity.")],
    unit: Unit,
    retries: Retries = None,
    **options: Unpack[_Proposal],
) -> Reply:
    """Ask the owner for money, on a decision card.

    Example: shiftkit spend propose "opening shots" --quantity 4 --model film-2 --estimate 10 --unit USD
    """
    asked = project.spending.propose(item, quantity=quantity, estimate=estimate, unit=unit, retries=retries, **options)
    return Reply.of(asked)


@takes_input
def _authorize(
    project: Project,
    limit: Annotated[str, Option(metavar="AMOUNT", help="The most to spend, earlier spending included.")],
    unit: Unit,
    retries: Retries = None,
    quote: Quote = None,
    idempotency_key: IdempotencyKey = None,
) -> Reply:
    """Record the owner's limit for this working tree.

    Example: shiftkit spend authorize --limit 20 --unit USD
    """
    done = project.spending.authorize(limit, unit, retries=retries, quote=quote, idempotency_key=idempotency_key)
    return Reply.of(done)


class _Attempt(TypedDict, total=False):
    kind: Annotated[
        str, Option(metavar="first|retry|autofix|human", help="human: a redo that the owner named; needs --quote.")
    ]
    gate: Annotated[str, Option(metavar="STAGE", help="Refuse without a full review of the current version.")]
    quote: Quote
    idempotency_key: IdempotencyKey


@takes_input
def _reserve(project: Project, item: Item, cost: Cost, **options: Unpack[_Attempt]) -> Reply:
    """Hold the cost. Do this before you click.

    Example: shiftkit spend reserve shot-1 --cost 2.50 --gate script
    """
    return Reply.of(project.spending.reserve(item, cost, **options))


@takes_input
def _submitted(
    project: Project,
    id: AttemptId,
    task: Annotated[str, Option(metavar="T", help="The provider's id for it.")],
    idempotency_key: IdempotencyKey = None,
) -> Reply:
    """The provider has taken it.

    Example: shiftkit spend submitted p-7d2k --task 8841
    """
    return Reply.of(project.spending.submitted(id, task, idempotency_key=idempotency_key))


def _unknown(project: Project, id: AttemptId, idempotency_key: IdempotencyKey = None) -> Reply:
    """It may or may not have arrived. The cost stays held.

    Example: shiftkit spend unknown p-7d2k
    """
    return Reply.of(project.spending.unknown(id, idempotency_key=idempotency_key))


def _settle(
    project: Project,
    id: AttemptId,
    charge: Annotated[str, Option(metavar="AMOUNT", help="What the provider really charged.")],
    idempotency_key: IdempotencyKey = None,
) -> Reply:
    """Record the real charge.

    Example: shiftkit spend settle p-7d2k --charge 2.40
    """
    return Reply.of(project.spending.settle(id, charge, idempotency_key=idempotency_key))


def _refund(project: Project, id: AttemptId, idempotency_key: IdempotencyKey = None) -> Reply:
    """It was sent, and the money came back.

    Example: shiftkit spend refund p-7d2k
    """
    return Reply.of(project.spending.refund(id, idempotency_key=idempotency_key))


def _release(project: Project, id: AttemptId, idempotency_key: IdempotencyKey = None) -> Reply:
    """It never reached the provider.

    Example: shiftkit spend release p-7d2k
    """
    return Reply.of(project.spending.release(id, idempotency_key=idempotency_key))


def _status(project: Project) -> Reply:
    """Show what is spent, held and left.

    Example: shiftkit spend status
    """
    return Reply.of(project.spending.status())


@takes_input
def _run(
    project: Project,
    item: Item,
    command: Annotated[list[str], Argument(metavar="-- COMMAND...")],
    cost: Cost,
    timeout: Annotated[str, Option(metavar="DURATION", help="End the command after this long.")] = "1h",
    **options: Unpack[_Attempt],
) -> Reply:
    """Record the spending around a command. Exit 1, and `unknown`, unless it exits 0.

    Example: shiftkit spend run shot-1 --cost 2.50 -- ./render.sh shot-1
    """
    done = project.spending.run(item, cost, command, timeout=timeout, **options)
    return Reply(done, done.lines, ok=done.state == "settled")


spend = Group(
    "Record paid actions against the owner's limit.\n\nExample: shiftkit spend reserve shot-1 --cost 2.50",
    {
        "propose": _propose,
        "authorize": _authorize,
        "reserve": _reserve,
        "submitted": _submitted,
        "unknown": _unknown,
        "settle": _settle,
        "refund": _refund,
        "release": _release,
        "status": _status,
        "run": _run,
    },
    default="status",
)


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
