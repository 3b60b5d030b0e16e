"""`fact` and its sub-commands."""

from typing import Annotated, TypedDict, Unpack

from typer import Argument, Option

from shiftkit.base.messages import Language, msg
from shiftkit.fronts.cli.common import Group, IdempotencyKey, Reply, complete_id, takes_input
from shiftkit.fronts.project import Project
from shiftkit.notes.facts.api import FactChange
from shiftkit.notes.facts.doubt import describe

FactId = Annotated[str, Argument(metavar="ID", autocompletion=complete_id("f"))]
Text = Annotated[str, Argument(metavar="TEXT")]


def _reply(project: Project, change: FactChange, done: str) -> Reply:
    say = Language(project.language)
    line = say.render(done) if change.created else say("Already recorded: {id}", id=change.id)
    return Reply(change, [line, *change.remarks])


class _Grounds(TypedDict, total=False):
    evidence: Annotated[list[str], Option(metavar="REF", help="Where it was seen. A file raises doubt once gone.")]
    assumption: Annotated[bool, Option("--assumption", help="Not confirmed; always shown as such.")]
    watch: Annotated[
        list[str], Option(metavar="PATH[#WORD,...]", help="Doubt it when this file, folder or these lines change.")
    ]
    probe: Annotated[str, Option(metavar="NAME", help="Doubt it while this probe is red.")]
    until: Annotated[str, Option(metavar="DATE", help="The last day on which it holds.")]
    idempotency_key: IdempotencyKey


@takes_input
def _add(
    project: Project,
    text: Text,
    tag: Annotated[list[str] | None, Option(metavar="T", help="A word to find it by.")] = None,
    **options: Unpack[_Grounds],
) -> Reply:
    """Record one confirmed statement.

    Example: shiftkit fact add "A page holds 500 rows" --watch gateway.py#PAGE_SIZE
    """
    change = project.facts.add(text, tags=tag or (), **options)
    return _reply(project, change, msg("Added {id}", id=change.id))


@takes_input
def _correct(project: Project, id: FactId, text: Text, **options: Unpack[_Grounds]) -> Reply:
    """Replace a fact with a new text, or with another fact's id.

    Example: shiftkit fact correct f-7d2k "A page holds 200 rows"
    """
    change = project.facts.correct(id, text, **options)
    return _reply(project, change, msg("Corrected; the new fact is {id}", id=change.id))


@takes_input
def _retract(
    project: Project,
    id: FactId,
    why: Annotated[str, Option(metavar="TEXT", help="Why it does not hold.")],
    idempotency_key: IdempotencyKey = None,
) -> Reply:
    """Withdraw a fact.

    Example: shiftkit fact retract f-7d2k --why "The cap was lifted"
    """
    change = project.facts.retract(id, why, idempotency_key=idempotency_key)
    return _reply(project, change, msg("Retracted {id}", id=change.id))


def _confirm(project: Project, id: FactId, idempotency_key: IdempotencyKey = None) -> Reply:
    """Say that a doubtful fact still holds.

    Example: shiftkit fact confirm f-7d2k
    """
    change = project.facts.confirm(id, idempotency_key=idempotency_key)
    return _reply(project, change, msg("Confirmed {id}", id=change.id))


def _redact(project: Project, id: FactId) -> Reply:
    """Blank a fact that holds a secret, wherever shiftkit put it.

    Example: shiftkit fact redact f-7d2k
    """
    change = project.facts.redact(id)
    return _reply(project, change, msg("Redacted {id}", id=change.id))


def _list(
    project: Project,
    everything: Annotated[bool, Option("--all", help="Also those that no longer hold.")] = False,
    tag: Annotated[str | None, Option(metavar="T", help="Only those with this tag.")] = None,
) -> Reply:
    """List what is true now.

    Example: shiftkit fact list --all
    """
    facts, say = project.facts.list(all=everything, tag=tag), Language(project.language)
    lines = [f"{each.id} {describe(each, say)}" for each in facts]
    skipped = project.facts.skipped()
    return Reply({"facts": facts} | ({"skipped": skipped} if skipped else {}), [*lines, *skipped] or [say("No facts.")])


fact = Group(
    'Add, correct, retract and list facts.\n\nExample: shiftkit fact add "The suite needs TZ=UTC"',
    {"add": _add, "correct": _correct, "retract": _retract, "confirm": _confirm, "redact": _redact, "list": _list},
)
