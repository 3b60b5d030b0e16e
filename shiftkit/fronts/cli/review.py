"""`review` and its sub-commands."""

from typing import Annotated, TypedDict, Unpack

from typer import Argument, Option

from shiftkit.fronts.cli.common import Group, IdempotencyKey, Quote, Reply, takes_input
from shiftkit.fronts.project import Project

Stage = Annotated[str, Argument(metavar="STAGE")]
MoreProducts = Annotated[list[str] | None, Argument(metavar="[PATH]...")]


class _Request(TypedDict, total=False):
    basis: Annotated[list[str], Option(metavar="PATH[#WORD,...]", help="What it must agree with.")]
    checklist: Annotated[str, Option(metavar="FILE", help="Numbered items; each needs evidence.")]
    requirement: Annotated[str, Option(metavar="TEXT", help="What was asked for, in its own words.")]
    source: Annotated[str, Option(metavar="WHERE", help="Where the requirement comes from.")]
    tool_reports: Annotated[list[str], Option("--tool-report", metavar="PATH", help="A tool's output, labelled so.")]
    scope: Annotated[str, Option(metavar="TEXT", help="What this review covers.")]
    full: Annotated[bool, Option("--full", help="Review all of it, even after a small edit.")]
    idempotency_key: IdempotencyKey


@takes_input
def _request(
    project: Project,
    stage: Stage,
    more_products: MoreProducts = None,
    product: Annotated[list[str] | None, Option(metavar="PATH...", help="A file or folder to review.")] = None,
    **options: Unpack[_Request],
) -> Reply:
    """Write the reviewer's package. What a later request leaves out carries over.

    Example: shiftkit review request script --product script.md --basis brief.md --checklist checks.md
    """
    products = [*(product or ()), *(more_products or ())]
    return Reply.of(project.reviews.request(stage, products=products, **options))


@takes_input
def _record(
    project: Project,
    stage: Stage,
    report: Annotated[str, Option(metavar="FILE", help="The report, with one line `Verdict: X`.")],
    reviewer: Annotated[str | None, Option(metavar="NAME", help="Default: whoever records it.")] = None,
    mode: Annotated[
        str, Option(metavar="independent|degraded|self", help="degraded: a separate reviewer, but no fresh context.")
    ] = "independent",
    idempotency_key: IdempotencyKey = None,
) -> Reply:
    """Record a reviewer's report.

    Example: shiftkit review record script --report report.md --reviewer codex
    """
    done = project.reviews.record(stage, report=report, reviewer=reviewer, mode=mode, idempotency_key=idempotency_key)
    return Reply.of(done)


def _check(project: Project, stage: Annotated[str | None, Argument(metavar="[STAGE]")] = None) -> Reply:
    """Exit 0 only if the gate is open: PASS or RULED. With no stage, list the gates.

    Example: shiftkit review check script
    """
    if stage is None:
        return Reply.of(project.reviews.gates())
    gate = project.reviews.check(stage)
    return Reply(gate, gate.lines, ok=gate.open)


@takes_input
def _rule(
    project: Project,
    stage: Stage,
    quote: Quote = None,
    rework: Annotated[bool, Option("--rework", help="Keep the gate shut, and allow two more reworks.")] = False,
    idempotency_key: IdempotencyKey = None,
) -> Reply:
    """Record the owner's ruling, which lets this version through.

    Example: shiftkit review rule script --quote "Good enough, go on"
    """
    return Reply.of(project.reviews.rule(stage, quote=quote, rework=rework, idempotency_key=idempotency_key))


@takes_input
def _approve(
    project: Project,
    stage: Stage,
    more_products: MoreProducts = None,
    product: Annotated[
        list[str] | None, Option(metavar="PATH...", help="What is approved, if no review was requested.")
    ] = None,
    quote: Quote = None,
    idempotency_key: IdempotencyKey = None,
) -> Reply:
    """Record the owner's approval of this version.

    Example: shiftkit review approve script --quote "That is the one"
    """
    products = [*(product or ()), *(more_products or ())]
    return Reply.of(project.reviews.approve(stage, products=products, quote=quote, idempotency_key=idempotency_key))


review = Group(
    "Have work checked by someone other than its author.\n\nExample: shiftkit review check script",
    {"request": _request, "record": _record, "check": _check, "rule": _rule, "approve": _approve},
)
