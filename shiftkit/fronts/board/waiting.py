"""What waits for the owner in one project, and the command that answers it."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import Message, msg
from shiftkit.base.phrases import labelled
from shiftkit.base.text import shell_word
from shiftkit.notes.fragments import fragment_for, rival_texts
from shiftkit.notes.waiting import steps_for_owner
from shiftkit.team.decisions import questions
from shiftkit.team.decisions.layout import QuestionOption, due_text
from shiftkit.team.handoffs.inbox import entries
from shiftkit.team.handoffs.ledger import HandoffLedger
from shiftkit.team.rules.standing import rules_in
from shiftkit.workspace.identity import Party
from shiftkit.workspace.state import State

_OF_A_NIGHT = {"night": msg("A night is over; see what it did"), "night_unended": msg("A night was never closed")}


class Waiting(NamedTuple):
    """The `command` of a question with `options` picks the first."""

    kind: Literal["question", "night", "review", "handoff", "rule", "step"]
    text: str
    command: str
    overdue: bool = False
    options: tuple[QuestionOption, ...] = ()


def waiting_in(state: State, findings: Sequence[Finding]) -> Iterator[Waiting]:
    for question in questions.waiting(state):
        if not questions.ticked(question) or questions.edited_at_night(question.home):
            yield _question(state, question)
    for finding in findings:
        if finding.code in _OF_A_NIGHT:
            yield Waiting("night", _OF_A_NIGHT[finding.code], finding.mend)
        # A review that needs a decision has asked its question.
        elif (finding.code, finding.urgency) == ("review", Urgency.QUESTION) and finding.mend != "shiftkit decide":
            yield Waiting("review", finding.message, finding.mend)
    yield from _handoffs(state)
    for rule in rules_in(state):
        if rule.state == "pending" and not rule.night:
            yield Waiting(
                "rule", msg("Is this a rule? {text}", text=rule.text), f"shiftkit rule add {shell_word(rule.text)}"
            )
    for step in steps_for_owner(state):
        yield Waiting("step", step, f"shiftkit capture --close {fragment_for(step, rival_texts(state))}")


def _question(state: State, question: questions.Question) -> Waiting:
    """It is answered by id, since a number counts only once a card has shown it."""
    block = question.block
    answer = f"{question.id} {block.options[0].letter}" if block.options else f'"{question.id}: ..."'
    text = Message(lambda say: block.title + due_text(block.due, say))
    return Waiting(
        "question", text, f"shiftkit decide {answer}", questions.is_overdue(state, block), tuple(block.options)
    )


def _handoffs(state: State) -> Iterator[Waiting]:
    """Those whose next move is left, by name, to `owner` or to git's user."""
    for entry in entries(HandoffLedger(state), everyone=True):
        whose = Party({"accept": entry.to, "verify": entry.verifier}.get(entry.action, ""), "", "")
        if whose.name and (whose.is_named("owner") or whose.is_named(state.git.user_name() or "")):
            label = msg("To verify") if entry.action == "verify" else msg("Offered to you")
            yield Waiting(
                "handoff", labelled(label, entry.summary), f"{entry.command} --agent {shell_word(whose.name)}"
            )
