"""Add spending records to a write."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.text import normalized
from shiftkit.owner.spend import ledger
from shiftkit.owner.spend.amounts import spell
from shiftkit.owner.spend.journal import AUTHORIZE, RESERVE, rewound
from shiftkit.owner.spend.ledger import Attempt, Books
from shiftkit.owner.spend.statement import read_books
from shiftkit.store.records import Record, find, text_of
from shiftkit.workspace.transaction import Transaction, write
from shiftkit.workspace.workspace import Workspace


def check_retries(retries: int) -> None:
    if retries < 0:
        raise BadInput(f"--retries is 0 or more, not {retries}")


@contextmanager
def spending(ws: Workspace, key: str | None, request: object) -> Iterator[Transaction]:
    """A write that first puts back what git took out of the trail. `SpendFeature` mirrors what it adds."""
    with write(ws, key=key, request=request) as tx:
        restored = [tx.add(ws.trail, record) for record in rewound(ws)]
        if key is not None and tx.repeat is None:
            tx.repeat = next((record for record in restored if record.get("key") == key), None)
            if tx.repeat and tx.repeat.get("request") != tx.keyed({})["request"]:
                raise Refused(f"the key {key!r:.60} was used with other content; use a new key", code="key_reused")
        yield tx


def add_authorization(tx: Transaction, limit: Decimal, unit: str, retries: int, **fields: Any) -> Record:
    ws = tx.ws
    after = [each["id"] for each in ws.trail.of_kind(AUTHORIZE)[-1:]]
    summary = f"Authorised up to {spell(limit)} {unit}"
    values = {"limit": spell(limit), "unit": unit, "retries": retries, "after": after}
    return tx.add(ws.trail, tx.draft(AUTHORIZE, "p", summary=summary, **values, **fields))


def add_reservation(tx: Transaction, item: str, cost: Decimal, kind: str | None, **fields: Any) -> Record:
    ws = tx.ws
    ws.require_sound_trail("a charge")
    books = read_books(ws)
    if books.budget is None:
        raise Refused(
            f"{_why_unauthorised(books, ws.tree_tag)}; the owner runs `shiftkit spend authorize --limit AMOUNT "
            "--unit UNIT`, or ask with `shiftkit spend propose`",
            code="not_authorized",
        )
    attempts = list(books.attempts.values())
    if kind in (None, "first"):
        kind = "retry" if ledger.tries(attempts, ws.tree_tag, item) else "first"
    ledger.check_reserve(attempts, books.budget, item, cost, str(kind))
    unit = books.budget.unit
    values = {"item": item, "cost": spell(cost), "unit": unit, "attempt": kind}
    summary = f"Reserved {spell(cost)} {unit} for {item}"
    return tx.add(ws.trail, tx.keyed(tx.draft(RESERVE, "p", summary=summary, **values, **fields)))


def _why_unauthorised(books: Books, tree: str) -> str:
    trees = {text_of(record, "tree") for record in books.records if record["kind"] == AUTHORIZE}
    if tree in trees:
        return "this working tree's spending journal is gone, so a charge may be missing"
    return "spending is authorised only in another working tree" if trees else "no spending is authorised"


def _attempt(books: Books, typed: str) -> Attempt:
    """An item's name is refused: a short one could be the start of another attempt's id."""
    named = [each for each in books.attempts.values() if normalized(each.item) == normalized(typed)]
    if named and typed not in books.attempts:
        raise BadInput(f"{typed} is an item; give the attempt's id, such as {named[-1].id}", code="unknown_id")
    reserved = (record for record in books.records if record["kind"] == RESERVE)
    return books.attempts[find(reserved, typed, "attempt", "shiftkit spend status")["id"]]


def add_step(
    tx: Transaction,
    attempt_id: str,
    step: str,
    *,
    task: str | None = None,
    charge: Decimal | None = None,
    **fields: Any,
) -> tuple[str, Record | None]:
    """The attempt's whole id, and the step's record unless the step was already taken."""
    ws, books = tx.ws, read_books(tx.ws)
    attempt = _attempt(books, attempt_id)
    if not ledger.is_new_step(attempt, step, task, charge):
        return attempt.id, None
    if step in ("refund", "release"):
        ws.require_sound_trail("a charge")
    history = books.history(attempt)
    # A sibling's attempt is copied here with its history, so that this trail stands on its own.
    tracked = {record["id"] for record in ws.trail.records}
    for record in history:
        if record["id"] not in tracked:
            tx.add(ws.trail, record)
    paid = "" if charge is None else spell(charge)
    summary = f"{attempt.item}: {ledger.STEPS[step][0]}" + (f" at {paid} {attempt.unit}" if paid else "")
    values = {"task": task, "charge": paid, "over": charge is not None and charge > attempt.cost, **fields}
    draft = tx.draft(f"spend.{step}", "p", summary=summary, of=[attempt.id], after=[history[-1]["id"]], **values)
    return attempt.id, tx.add(ws.trail, draft)
