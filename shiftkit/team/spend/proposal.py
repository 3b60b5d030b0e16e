"""What the owner's answer to a request for money sets off."""

from decimal import Decimal

from shiftkit.base.messages import msg
from shiftkit.base.records import Record, map_of, text_of, texts_of
from shiftkit.base.text import normalized
from shiftkit.team.decisions import questions
from shiftkit.team.decisions.answering import record_answer
from shiftkit.team.spend.ledger import ZERO, budget_of, read, spell, totals
from shiftkit.team.spend.recording import add_authorization
from shiftkit.team.spend.statement import read_accounts
from shiftkit.workspace.changes import Changes


def follow_answer(changes: Changes, proposal: Record, answer: Record, authority: Record) -> None:
    """Authorise what was proposed, if the owner chose that very option, in the working tree that asked."""
    state, say = changes.state, changes.state.say
    accounts = read_accounts(state)
    granted_before = any(each.get("question") == proposal["id"] for each in accounts.records)
    if granted_before or answer.get("answer") in texts_of(proposal, "options")[1:]:
        return
    if answer.get("answer") not in texts_of(proposal, "options") or proposal.get("tree") != state.tree_tag:
        changes.remarks.append(
            say("Nothing is authorised yet: that takes `shiftkit spend authorize` in the working tree that will pay.")
        )
        return
    asked, budget = budget_of({"id": proposal["id"]} | map_of(proposal, "spend")), accounts.budget
    state.require_sound_trail(msg("a charge"))
    # A proposal comes on top of the limit in force, or of what has been used if that is more.
    spent, held = totals(accounts.attempts.values(), state.tree_tag, asked.unit)
    in_force = budget.limit if budget and normalized(budget.unit) == normalized(asked.unit) else ZERO
    raised = max(in_force, spent + held) + asked.limit
    add_authorization(changes, raised, asked.unit, asked.retries, question=proposal["id"], **authority)
    changes.remarks.append(say("Authorised: the limit is now {limit}.", limit=f"{spell(raised)} {asked.unit}"))


def answer_proposals(changes: Changes, limit: Decimal, unit: str, authority: Record) -> None:
    """Authorising just what a card asks for answers it. Left open, it could be granted a second time."""
    asked = changes.state.trail.of_kind(questions.ASK)
    proposals = {each["id"]: each for each in asked if each.get("tree") == changes.state.tree_tag}
    for question in questions.in_file(changes.state):
        terms = map_of(proposals.get(question.id, {}), "spend")
        if read(terms.get("limit")) == limit and normalized(text_of(terms, "unit")) == normalized(unit):
            record_answer(changes, question, questions.choose(question.block, "A"), authority)
            return
