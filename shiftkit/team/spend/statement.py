"""Where spending stands: for `spend`, the report and the briefing."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from shiftkit.base.errors import BadInput, MachineError
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import Language, joined, msg, msg_plural
from shiftkit.base.phrases import clauses, labelled, noted, word
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.text import clip, some_of
from shiftkit.team.spend import journal, ledger
from shiftkit.team.spend.ledger import OPEN, ZERO, Accounts, Attempt, Budget, DamagedAmount, spell
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.feature import BriefingSection, Feature, Shown
from shiftkit.workspace.state import State


class SpendAttempt(NamedTuple):
    """One attempt. `over` flags a charge above the reservation."""

    id: str
    item: str
    kind: ledger.AttemptKind
    state: ledger.AttemptState
    cost: str
    charge: str | None
    unit: str
    task: str | None
    over: bool
    lines: tuple[str, ...]


class SpendStatement(NamedTuple):
    """Amounts are exact, as text. `left` is negative after charges above the limit, and 0 when not `authorized`."""

    spent: str
    held: str
    left: str
    limit: str
    unit: str | None
    retries: int
    authorized: bool
    attempts: tuple[SpendAttempt, ...]
    lines: tuple[str, ...]


def read_accounts(state: State) -> Accounts:
    records, granted = journal.in_sight(state), journal.in_force(state)
    return Accounts(records, ledger.fold_attempts(records), ledger.budget_of(granted) if granted else None)


def describe(attempt: Attempt, say: Language) -> str:
    settled = attempt.state == "settled"
    amount = f"{spell(attempt.charge if settled and attempt.charge is not None else attempt.cost)} {attempt.unit}"
    name = noted(f"{attempt.id} {attempt.item}", word(attempt.kind))
    line = say.render(labelled(name, clauses((word(attempt.state), amount))))
    if attempt.task:
        line = say("{line}, task {task}", line=line, task=attempt.task)
    if attempt.over:
        line = say("{line}, OVER the {cost} reserved", line=line, cost=spell(attempt.cost))
    return say("{line}, charge assumed", line=line) if settled and attempt.assumed else line


def as_result(attempt: Attempt, say: Language, *more: str) -> SpendAttempt:
    charge = None if attempt.charge is None else spell(attempt.charge)
    head = (attempt.id, attempt.item, attempt.kind, attempt.state, spell(attempt.cost))
    return SpendAttempt(*head, charge, attempt.unit, attempt.task, attempt.over, (describe(attempt, say), *more))


def _latest_budget(state: State, accounts: Accounts) -> Budget | None:
    """The authorisation in force. With none, the figures of the last one: this tree's, or else another's."""
    if accounts.budget:
        return accounts.budget
    granted = [record for record in accounts.records if record["kind"] == journal.AUTHORIZE]
    granted = [record for record in granted if record.get("tree") == state.tree_tag] or granted
    return ledger.budget_of(granted[-1]) if granted else None


def retry_cap(state: State, named: int | None) -> int:
    """A new authorisation keeps the cap unless it names one."""
    if named is None:
        budget = _latest_budget(state, read_accounts(state))
        return budget.retries if budget else ledger.RETRIES
    if named < 0:
        raise BadInput(msg("--retries is 0 or more, not {retries}", retries=named))
    return named


def statement(state: State, accounts: Accounts) -> SpendStatement:
    """Its first line has the totals."""
    say, budget = state.say, _latest_budget(state, accounts)
    if budget is None:
        nothing = say("No spending is authorised.")
        pending = tuple(as_result(each, say) for each in accounts.attempts.values() if each.state in OPEN)
        return SpendStatement("0", "0", "0", "0", None, 0, False, pending, (nothing,))
    spent, held = ledger.totals(accounts.attempts.values(), budget.unit, budget.tree)
    left = budget.limit - spent - held if accounts.budget else ZERO
    sums = {"spent": spell(spent), "held": spell(held), "left": spell(left), "limit": spell(budget.limit)}
    lines = [say("Spent {spent}, held {held}, left {left} of {limit} {unit}", unit=budget.unit, **sums)]
    if not accounts.budget:
        lines += [say("No authorisation is in force in this working tree: the owner runs `shiftkit spend authorize`")]
    attempts = [each for each in accounts.attempts.values() if each.tree == budget.tree or each.state in OPEN]
    if kinds := Counter(each.kind for each in attempts if each.state != "released"):
        counts = clauses(say("{count} {state}", count=kinds[k], state=word(k)) for k in ledger.KINDS if kinds[k])
        lines.append(say("Attempts: {counts} (retry cap {retries})", counts=counts, retries=budget.retries))
    lines += [describe(each, say) for each in attempts if each.state in OPEN or each.over]
    shown = tuple(as_result(each, say) for each in attempts)
    figures = (sums["spent"], sums["held"], sums["left"], sums["limit"])
    return SpendStatement(*figures, budget.unit, budget.retries, bool(accounts.budget), shown, tuple(lines))


class SpendFeature(Feature):
    def findings(self, state: State) -> Iterator[Finding]:
        if not any(record["kind"] == journal.RESERVE for record in journal.in_sight(state)):
            return
        found = _statement(state)
        if isinstance(found, DamagedAmount):
            yield Finding("damage", Urgency.DAMAGE, found.message)
            return
        if pending := [each for each in found.attempts if each.state in OPEN]:
            pending.sort(key=lambda each: each.state != "unknown")
            names = [noted(joined(" ", (clip(each.item, 30), word(each.state))), each.id) for each in pending]
            text = msg_plural(
                "{count} paid attempt open: {names}; reconcile, do not click again",
                "{count} paid attempts open: {names}; reconcile, do not click again",
                len(pending),
                names=some_of(names, 2),
            )
            yield Finding("spend_open", Urgency.MONEY, text)
        if found.left.startswith("-"):
            yield Finding("overspent", Urgency.MONEY, msg("Over the limit. {totals}", totals=found.lines[0]))

    def briefing(self, state: State) -> list[BriefingSection]:
        found = _statement(state)
        lines = () if isinstance(found, DamagedAmount) else found.lines[: 1 if found.authorized else 2]
        return [BriefingSection(state.say("Spending"), lines, "`shiftkit spend status`")]

    def after_write(self, changes: Changes) -> None:
        # Not only `spend` adds such records: `decide` can authorise.
        if added := [record for record in changes.state.trail.added if record["kind"].startswith("spend.")]:
            journal.mirror(changes.state)
            for sibling in changes.state.other_trees:
                # A sandbox may keep us out of a sibling, which still reads the transition from this trail.
                with suppress(MachineError):
                    journal.mirror(sibling, added)

    def audit(self, state: State) -> list[Finding]:
        found = _statement(state)
        if not isinstance(found, DamagedAmount):
            return []
        return [Finding("damage", Urgency.DAMAGE, found.message, state.trail.place_of(found.record_id))]

    def show(self, state: State, record: Record) -> Shown | None:
        if not record["kind"].startswith("spend."):
            return None
        accounts = read_accounts(state)
        attempt = accounts.attempts.get(next(iter(texts_of(record, "of")), record["id"]))
        if attempt is None:
            return None
        history = tuple(accounts.history(attempt))
        told = (labelled(f"  {each['at']} {each['by']}", text_of(each, "summary")) for each in history)
        lines = (describe(attempt, state.say), *map(state.say.render, told))
        return Shown(record["id"], record["kind"], attempt.state, attempt.item, record, history, lines)


def _statement(state: State) -> SpendStatement | DamagedAmount:
    """Where spending stands, or the damage that hides it."""
    try:
        return statement(state, read_accounts(state))
    except DamagedAmount as damage:
        return damage
