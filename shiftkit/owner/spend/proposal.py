"""A request for money as a decision card, and what the owner's answer to it sets off."""

from decimal import Decimal

from shiftkit.base.messages import msg
from shiftkit.base.text import normalized
from shiftkit.owner.decisions import questions
from shiftkit.owner.decisions.answering import record_answer
from shiftkit.owner.decisions.asking import ask_in
from shiftkit.owner.spend.amounts import ZERO, read, spell
from shiftkit.owner.spend.ledger import Budget, budget_of, totals
from shiftkit.owner.spend.recording import add_authorization
from shiftkit.owner.spend.statement import read_accounts
from shiftkit.store.records import Record, map_of, text_of, texts_of
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.state import State


def add_proposal(
    changes: Changes,
    item: str,
    *,
    quantity: str,
    model: str,
    estimate: Decimal,
    limit: Decimal,
    unit: str,
    retries: int,
    why: str | None,
    due: str | None,
) -> Record:
    say = changes.state.file_language
    cost, most = f"{spell(estimate)} {unit}", f"{spell(limit)} {unit}"
    return ask_in(
        changes,
        say("Spend up to {most} on {item}?", most=most, item=item),
        details=say(
            "quantity {quantity}, model {model}, estimate {cost}, retry cap {retries} for each item",
            quantity=quantity,
            model=model,
            cost=cost,
            retries=retries,
        ),
        decide=say("whether to pay. Answer with `shiftkit decide`: a tick here authorises nothing"),
        options=[say("Authorise {most}", most=most), say("Do not spend")],
        recommend="A",
        why=why,
        due=due,
        spend={"limit": spell(limit), "unit": unit, "retries": retries},
    )


def follow_answer(changes: Changes, proposal: Record, answer: Record, authority: Record) -> None:
    """Authorise what was proposed, if the owner chose that very option, in the working tree that asked."""
    terms = {"id": proposal["id"]} | map_of(proposal, "spend")
    granted_before = any(each.get("question") == proposal["id"] for each in read_accounts(changes.state).records)
    if granted_before or answer.get("answer") in texts_of(proposal, "options")[1:]:
        return
    if answer.get("answer") not in texts_of(proposal, "options") or proposal.get("tree") != changes.state.tree_tag:
        changes.remarks.append(
            changes.state.say(
                "Nothing is authorised yet: that takes `shiftkit spend authorize` in the working tree that will pay."
            )
        )
        return
    asked = budget_of(terms)
    raised = _raised_limit(changes.state, asked)
    add_authorization(changes, raised, asked.unit, asked.retries, question=proposal["id"], **authority)
    limit = f"{spell(raised)} {asked.unit}"
    changes.remarks.append(changes.state.say("Authorised: the limit is now {limit}.", limit=limit))


def _raised_limit(state: State, asked: Budget) -> Decimal:
    """A proposal comes on top of the limit in force, or of what has been used if that is more."""
    state.require_sound_trail(msg("a charge"))
    accounts = read_accounts(state)
    spent, held = totals(accounts.attempts.values(), state.tree_tag, asked.unit)
    in_force = (
        accounts.budget.limit
        if accounts.budget and normalized(accounts.budget.unit) == normalized(asked.unit)
        else ZERO
    )
    return max(in_force, spent + held) + asked.limit


def answer_proposals(changes: Changes, limit: Decimal, unit: str, authority: Record) -> None:
    """Authorising just what a card asks for answers it. Left open, it could be granted a second time."""
    proposals = {
        each["id"]: each
        for each in changes.state.trail.of_kind(questions.ASK)
        if each.get("tree") == changes.state.tree_tag
    }
    for question in questions.in_file(changes.state):
        terms = map_of(proposals.get(question.id, {}), "spend")
        if read(terms.get("limit")) == limit and normalized(text_of(terms, "unit")) == normalized(unit):
            record_answer(changes, question, questions.choose(question.block, "A"), authority)
            return
