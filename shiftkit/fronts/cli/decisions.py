"""`ask`, `decide` and `rule`."""

from typing import Annotated, TypedDict, Unpack

from typer import Argument, Option

from shiftkit.base.messages import Language
from shiftkit.base.phrases import word
from shiftkit.fronts.cli.common import Group, IdempotencyKey, Quote, Reply, complete_id, takes_input
from shiftkit.fronts.project import Project
from shiftkit.team.rules.standing import in_full


class _Question(TypedDict, total=False):
    details: Annotated[str, Option(metavar="TEXT", help="What the owner needs to know.")]
    decide: Annotated[str, Option(metavar="TEXT", help="What exactly is to be decided.")]
    options: Annotated[list[str], Option("--option", metavar="TEXT", help="One choice; repeat it.")]
    recommend: Annotated[str, Option(metavar="LETTER", help="This option goes first, as A.")]
    why: Annotated[str, Option(metavar="TEXT", help="Why you recommend it.")]
    due: Annotated[str, Option(metavar="DATE", help="When the answer is needed.")]
    again: Annotated[bool, Option("--again", help="Ask it although it was asked before.")]
    idempotency_key: IdempotencyKey


@takes_input
def ask(project: Project, title: Annotated[str, Argument(metavar="TITLE")], **options: Unpack[_Question]) -> Reply:
    """Put a question to the owner, in STATUS.md.

    Example: shiftkit ask "Drop v1?" --option "In June" --option "Now" --recommend A --why "Two still call it"
    """
    return Reply.of(project.decisions.ask(title, **options))


@takes_input
def decide(
    project: Project,
    answers: Annotated[list[str] | None, Argument(metavar="[ANSWER]...")] = None,
    quote: Quote = None,
    everything: Annotated[bool, Option("--all", help="Show every question, not just four.")] = False,
    idempotency_key: IdempotencyKey = None,
) -> Reply:
    """Show the owner's questions, or answer them.

    Example: shiftkit decide 1A 2C "3: only after June"
    """
    if not answers:
        return Reply.of(project.decisions.card(all=everything))
    return Reply.of(project.decisions.decide(answers, quote=quote, idempotency_key=idempotency_key))


@takes_input
def _add_rule(
    project: Project,
    text: Annotated[str, Argument(metavar="TEXT")],
    quote: Quote = None,
    source: Annotated[str | None, Option(metavar="WHERE", help="Where and when the owner said it.")] = None,
    replaces: Annotated[
        str | None, Option(metavar="ID", help="The rule that it ends.", autocompletion=complete_id("e"))
    ] = None,
    about: Annotated[
        list[str] | None, Option(metavar="PATH|WORDS", help="Show it only for work that names this; repeat it.")
    ] = None,
    idempotency_key: IdempotencyKey = None,
) -> Reply:
    """Record a rule. It is pending until it has the owner's words.

    Example: shiftkit rule add "No music under speech" --quote "kill the music" --source "chat, 2 March"
    """
    added = project.rules.add(
        text, quote=quote, source=source, replaces=replaces, about=about or (), idempotency_key=idempotency_key
    )
    say = Language(project.language)
    if added.state == "pending" and added.night:
        line = say("Rule {id} is pending: the owner is asked in the morning", id=added.id)
    elif added.state == "pending":
        line = say("Rule {id} is pending: add it again with the owner's words in --quote", id=added.id)
    else:
        line = say("Rule {id} is {state}", id=added.id, state=word(added.state))
    return Reply(added, [line])


def _list_rules(
    project: Project, everything: Annotated[bool, Option("--all", help="Replaced rules in full.")] = False
) -> Reply:
    """List the rules: active, pending, rejected, replaced.

    Example: shiftkit rule list
    """
    rules, say = project.rules.list(), Language(project.language)
    lines = [in_full(each, say, origin=everything or not each.replaced_by) for each in rules]
    return Reply({"rules": rules}, lines or [say("No rules.")])


rule = Group(
    'Record and list the owner\'s rules.\n\nExample: shiftkit rule add "Ask before deleting" --quote "always ask me"',
    {"add": _add_rule, "list": _list_rules},
    default="list",
)
