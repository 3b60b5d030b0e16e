"""Add spending records to a write, also when the owner answers a request for money."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.messages import msg
from shiftkit.base.phrases import labelled, word
from shiftkit.base.records import Record, find, map_of, text_of, texts_of
from shiftkit.base.text import normalized
from shiftkit.team.decisions import questions
from shiftkit.team.decisions.answering import record_answer
from shiftkit.team.spend import ledger
from shiftkit.team.spend.journal import AUTHORIZE, RESERVE, rewound
from shiftkit.team.spend.ledger import ZERO, Accounts, Attempt, budget_of, read, spell, totals
from shiftkit.team.spend.statement import read_accounts
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write
from shiftkit.workspace.state import State


@contextmanager
def spending(state: State, key: str | None, request: object) -> Iterator[Changes]:
    """A write that first puts back what git took out of the trail. `SpendFeature` mirrors what it adds."""
    with write(state, key=key, request=request) as changes:
        restored = [changes.add_to_trail(record) for record in rewound(changes.state)]
        if key is not None and changes.repeat is None:
            changes.repeat = next((record for record in restored if record.get("key") == key), None)
            if changes.repeat and changes.repeat.get("request") != changes.keyed({})["request"]:
                reason = msg("the key {key} was used with other content; use a new key", key=f"{key!r:.60}")
                raise Refused(reason, code="key_reused")
        yield changes


def add_authorization(changes: Changes, limit: Decimal, unit: str, retries: int, **fields: Any) -> Record:
    after = [each["id"] for each in changes.state.trail.of_kind(AUTHORIZE)[-1:]]
    summary = changes.state.file_language("Authorised up to {limit} {unit}", limit=spell(limit), unit=unit)
    values = {"limit": spell(limit), "unit": unit, "retries": retries, "after": after}
    return changes.add_to_trail(changes.draft(AUTHORIZE, "p", summary=summary, **values, **fields))


def add_reservation(changes: Changes, item: str, cost: Decimal, kind: str | None, **fields: Any) -> Record:
    changes.state.require_sound_trail(msg("a charge"))
    accounts = read_accounts(changes.state)
    if accounts.budget is None:
        why = _why_unauthorised(accounts, changes.state.tree_tag)
        mend = msg("the owner runs `shiftkit spend authorize --limit AMOUNT --unit UNIT`")
        reason = msg("{why}; {mend}, or ask with `shiftkit spend propose`", why=why, mend=mend)
        raise Refused(reason, code="not_authorized")
    attempts = list(accounts.attempts.values())
    if kind in (None, "first"):
        kind = "retry" if ledger.tries(attempts, changes.state.tree_tag, item) else "first"
    ledger.check_reserve(attempts, accounts.budget, item, cost, str(kind))
    unit = accounts.budget.unit
    values = {"item": item, "cost": spell(cost), "unit": unit, "attempt": kind}
    summary = changes.state.file_language("Reserved {cost} {unit} for {item}", cost=spell(cost), unit=unit, item=item)
    return changes.add_to_trail(changes.keyed(changes.draft(RESERVE, "p", summary=summary, **values, **fields)))


def _why_unauthorised(accounts: Accounts, tree: str) -> str:
    trees = {text_of(record, "tree") for record in accounts.records if record["kind"] == AUTHORIZE}
    if tree in trees:
        return msg("this working tree's spending journal is gone, so a charge may be missing")
    return msg("spending is authorised only in another working tree") if trees else msg("no spending is authorised")


def _attempt(accounts: Accounts, typed: str) -> Attempt:
    """An item's name is refused: a short one could be the start of another attempt's id."""
    named = [each for each in accounts.attempts.values() if normalized(each.item) == normalized(typed)]
    if named and typed not in accounts.attempts:
        reason = msg("{typed} is an item; give the attempt's id, such as {id}", typed=typed, id=named[-1].id)
        raise BadInput(reason, code="unknown_id")
    reserved = (record for record in accounts.records if record["kind"] == RESERVE)
    return accounts.attempts[find(reserved, typed, msg("attempt"), "shiftkit spend status")["id"]]


def add_transition(
    changes: Changes,
    attempt_id: str,
    transition: str,
    *,
    task: str | None = None,
    charge: Decimal | None = None,
    **fields: Any,
) -> tuple[str, Record | None]:
    """The attempt's whole id, and the new record, unless the attempt is in that state already."""
    accounts = read_accounts(changes.state)
    attempt = _attempt(accounts, attempt_id)
    if not ledger.is_new_transition(attempt, transition, task, charge):
        return attempt.id, None
    if transition in ("refund", "release"):
        changes.state.require_sound_trail(msg("a charge"))
    history = accounts.history(attempt)
    # A sibling's attempt is copied here with its history, so that this trail stands on its own.
    tracked = {record["id"] for record in changes.state.trail.of_family("spend")}
    changes.copy_in(trail=[record for record in history if record["id"] not in tracked])
    paid = "" if charge is None else spell(charge)
    reached = word(ledger.TRANSITIONS[transition][0])
    outcome = msg("{state} at {charge} {unit}", state=reached, charge=paid, unit=attempt.unit) if paid else reached
    summary = changes.state.file_language.render(labelled(attempt.item, outcome))
    values = {"task": task, "charge": paid, "over": charge is not None and charge > attempt.cost, **fields}
    links = {"of": [attempt.id], "after": [history[-1]["id"]]}
    record = changes.draft(f"spend.{transition}", "p", summary=summary, **links, **values)
    return attempt.id, changes.add_to_trail(record)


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
    spent, held = totals(accounts.attempts.values(), asked.unit, state.tree_tag)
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
