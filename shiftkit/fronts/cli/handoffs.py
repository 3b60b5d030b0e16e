"""`offer`, `inbox` and the steps of a handoff."""

from typing import Annotated, TypedDict, Unpack

from typer import Argument, Option

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.fronts.cli.common import IdempotencyKey, Quote, Reply, complete_id, takes_input
from shiftkit.fronts.project import Project

_ids = complete_id("h")
Id = Annotated[str | None, Argument(metavar="[ID]", autocompletion=_ids, show_default=False)]
Relay = Annotated[str | None, Option("--relay", metavar="ID", autocompletion=_ids, help="The handoff, as an option.")]
Lease = Annotated[str | None, Option(metavar="TIME", help="How long a claim lasts unrenewed, as 90m. Default: 1h.")]
SourceRef = Annotated[
    list[str], Option("--source-ref", metavar="REF", help="A commit, an address or a place in a file.")
]


def _id(argument: str | None, option: str | None) -> str:
    if argument and option and argument != option:
        raise BadInput(msg("two handoffs are named; give the id once, as an argument or with --relay"), code="usage")
    if not (name := argument or option):
        raise BadInput(msg("name the handoff by its id; `shiftkit inbox` lists yours"), code="usage")
    return name


class _Step(TypedDict, total=False):
    summary: Annotated[str, Option("--summary", metavar="TEXT", help="A line for the trail.")]
    idempotency_key: IdempotencyKey


class _Renewal(_Step, total=False):
    lease: Lease


class _Claim(_Renewal, total=False):
    allow_changed: Annotated[bool, Option("--allow-changed", help="Though inputs differ; say how in --summary.")]


class _Offer(TypedDict, total=False):
    to: Annotated[str, Option("--to", "--to-agent", metavar="NAME", help="An agent, or `any`.")]
    acceptance: Annotated[list[str], Option(metavar="TEXT", help="A criterion that the verifier confirms.")]
    probes: Annotated[list[str], Option("--probe", metavar="NAME", help="A criterion that this probe decides.")]
    artifacts: Annotated[list[str], Option("--artifact", metavar="PATH", help="An input; `accept` checks it again.")]
    source_refs: SourceRef
    read_first: Annotated[list[str], Option(metavar="PATH", help="A file to read before starting.")]
    outputs: Annotated[list[str], Option("--output", metavar="PATH", help="A file or folder to deliver.")]
    scope: Annotated[list[str], Option(metavar="TEXT", help="What to touch, and what not.")]
    verifier: Annotated[str, Option(metavar="NAME", help="Default: the offerer.")]
    priority: Annotated[str, Option(metavar="LEVEL", help="urgent, high, normal or low.")]
    depends_on: Annotated[
        list[str], Option(metavar="ID", autocompletion=_ids, help="A handoff that must be verified first.")
    ]
    parent: Annotated[str, Option(metavar="ID", autocompletion=_ids, help="The one it is split from.")]
    expires_in: Annotated[str, Option(metavar="TIME", help="How long the offer stands. Default: 7d.")]
    no_expiry: Annotated[bool, Option("--no-expiry", help="The offer stands until it is taken.")]
    lease: Lease
    step: Annotated[str, Option(metavar="FRAGMENT", help="The step that it does; verifying closes it.")]
    gate: Annotated[str, Option(metavar="STAGE", help="Refuse unless this review gate is open.")]
    tier: Annotated[str, Option(metavar="NAME", help="The tier of model that the task needs.")]
    from_agent: Annotated[str, Option(metavar="NAME", help="The offerer. Default: the caller.")]
    again: Annotated[
        str, Option(metavar="ID", autocompletion=_ids, help="Pass on an expired, failed or rejected handoff.")
    ]
    refresh: Annotated[str, Option(metavar="ID", autocompletion=_ids, help="Fingerprint an open offer's inputs anew.")]
    idempotency_key: IdempotencyKey


@takes_input
def offer(
    project: Project,
    summary: Annotated[str, Option(metavar="TEXT", help="The task.", show_default=False)] = "",
    **options: Unpack[_Offer],
) -> Reply:
    """Pass a task to another agent, with acceptance criteria.

    Example: shiftkit offer --to codex --summary "Retry on 429" --artifact gateway.py --probe tests
    """
    return Reply.of(project.handoffs.offer(summary, **options))


def inbox(
    project: Project,
    everyone: Annotated[bool, Option("--all", help="Everyone's open handoffs.")] = False,
    mermaid: Annotated[bool, Option("--mermaid", help="Draw the dependency graph.")] = False,
) -> Reply:
    """List what waits for you: to accept, in hand, to verify.

    Example: shiftkit inbox --all
    """
    return Reply.of(project.handoffs.inbox(all=everyone, mermaid=mermaid))


@takes_input
def accept(project: Project, id: Id = None, relay: Relay = None, **options: Unpack[_Claim]) -> Reply:
    """Check a task's inputs, claim it and print its package.

    Example: shiftkit accept h-7d2k
    """
    return Reply.of(project.handoffs.accept(_id(id, relay), **options))


@takes_input
def reject(project: Project, id: Id = None, relay: Relay = None, **options: Unpack[_Step]) -> Reply:
    """Turn down an offer that is addressed to you.

    Example: shiftkit reject h-7d2k --summary "I have no access to the gateway"
    """
    return Reply.of(project.handoffs.reject(_id(id, relay), **options))


@takes_input
def heartbeat(project: Project, id: Id = None, relay: Relay = None, **options: Unpack[_Renewal]) -> Reply:
    """Renew your lease on a task. Any capture does so too.

    Example: shiftkit heartbeat h-7d2k --lease 3h
    """
    return Reply.of(project.handoffs.heartbeat(_id(id, relay), **options))


class _Evidence(_Step, total=False):
    artifacts: Annotated[
        list[str], Option("--artifact", "--output", metavar="PATH", help="Evidence; `verify` checks it again.")
    ]
    source_refs: SourceRef


@takes_input
def complete(project: Project, id: Id = None, relay: Relay = None, **options: Unpack[_Evidence]) -> Reply:
    """Hand your work to the verifier, with evidence.

    Example: shiftkit complete h-7d2k --artifact gateway.py --summary "Retries three times"
    """
    return Reply.of(project.handoffs.complete(_id(id, relay), **options))


class _VerdictInput(_Step, total=False):
    accept_all_criteria: Annotated[
        bool, Option("--accept-all-criteria", help="You checked them all. A red probe still refuses.")
    ]


@takes_input
def verify(
    project: Project,
    id: Id = None,
    relay: Relay = None,
    criterion: Annotated[list[int] | None, Option(metavar="N", help="A criterion that you checked.")] = None,
    **options: Unpack[_VerdictInput],
) -> Reply:
    """Check completed work, run its probes and close the task.

    Example: shiftkit verify h-7d2k --criterion 1 --criterion 2
    """
    return Reply.of(project.handoffs.verify(_id(id, relay), criteria=criterion or (), **options))


@takes_input
def revise(
    project: Project,
    id: Id = None,
    relay: Relay = None,
    summary: Annotated[str, Option(metavar="TEXT", help="The findings.", show_default=False)] = "",
    quote: Quote = None,
    idempotency_key: IdempotencyKey = None,
) -> Reply:
    """Send completed work back. A third round needs the owner.

    Example: shiftkit revise h-7d2k --summary "Criterion 2: nothing waits between tries"
    """
    return Reply.of(project.handoffs.revise(_id(id, relay), summary, quote=quote, idempotency_key=idempotency_key))


@takes_input
def fail(project: Project, id: Id = None, relay: Relay = None, **options: Unpack[_Step]) -> Reply:
    """Give up a task: say which step, and what is missing.

    Example: shiftkit fail h-7d2k --summary "Export step: data/march.csv has no totals"
    """
    return Reply.of(project.handoffs.fail(_id(id, relay), **options))


@takes_input
def cancel(project: Project, id: Id = None, relay: Relay = None, **options: Unpack[_Step]) -> Reply:
    """Withdraw a task that you offered or hold.

    Example: shiftkit cancel h-7d2k --summary "The endpoint is gone"
    """
    return Reply.of(project.handoffs.cancel(_id(id, relay), **options))


@takes_input
def expire(project: Project, id: Id = None, relay: Relay = None, **options: Unpack[_Step]) -> Reply:
    """Close a task whose time is up; with no id, all such tasks.

    Example: shiftkit expire h-7d2k
    """
    if id is None and relay is None:
        return Reply.of(project.handoffs.expire_all(**options))
    return Reply.of(project.handoffs.expire(_id(id, relay), **options))
