"""Where spending stands, for people and for `--json`."""

from collections import Counter
from typing import NamedTuple

from shiftkit.base.messages import Language
from shiftkit.owner.spend import journal, ledger
from shiftkit.owner.spend.amounts import ZERO, spell
from shiftkit.owner.spend.journal import AUTHORIZE
from shiftkit.owner.spend.ledger import OPEN, Attempt, Books, Budget
from shiftkit.workspace.workspace import Workspace

_CHINESE_STATES = {
    "reserved": "已预留",
    "submitted": "已提交",
    "unknown": "结果未知",
    "settled": "已结算",
    "refunded": "已退款",
    "released": "已释放",
}


class Booking(NamedTuple):
    """One attempt. `over` flags a charge above the reservation."""

    id: str
    item: str
    kind: str
    state: str
    cost: str
    charge: str | None
    unit: str
    task: str | None
    over: bool
    lines: tuple[str, ...]


class Statement(NamedTuple):
    """Amounts are exact, as text. `left` is negative after charges above the limit, and 0 when not `authorized`."""

    spent: str
    held: str
    left: str
    limit: str
    unit: str | None
    retries: int
    authorized: bool
    attempts: tuple[Booking, ...]
    lines: tuple[str, ...]


def read_books(ws: Workspace) -> Books:
    records, granted = journal.in_sight(ws), journal.in_force(ws)
    return Books(records, ledger.fold_attempts(records), ledger.budget_of(granted) if granted else None)


def describe(attempt: Attempt, say: Language) -> str:
    amount = attempt.charge if attempt.state == "settled" and attempt.charge is not None else attempt.cost
    state = say(attempt.state, _CHINESE_STATES[attempt.state])
    task = say(f", task {attempt.task}", f"，任务 {attempt.task}") if attempt.task else ""
    over = say(f", OVER the {spell(attempt.cost)} reserved", f"，超出预留的 {spell(attempt.cost)}") * attempt.over
    assumed = say(", charge assumed", "，金额按预留计") * (attempt.assumed and attempt.state == "settled")
    return f"{attempt.id} {attempt.item} ({attempt.kind}): {state}, {spell(amount)} {attempt.unit}{task}{over}{assumed}"


def as_booking(attempt: Attempt, say: Language, *more: str) -> Booking:
    charge = None if attempt.charge is None else spell(attempt.charge)
    head = (attempt.id, attempt.item, attempt.kind, attempt.state, spell(attempt.cost))
    return Booking(*head, charge, attempt.unit, attempt.task, attempt.over, (describe(attempt, say), *more))


def _last_known(ws: Workspace, books: Books) -> Budget | None:
    """Without an authorisation in force, the figures of the last one: this tree's, or else another's."""
    granted = [record for record in books.records if record["kind"] == AUTHORIZE]
    granted = [record for record in granted if record.get("tree") == ws.tree_tag] or granted
    return ledger.budget_of(granted[-1]) if granted else None


def statement(ws: Workspace, books: Books) -> Statement:
    """Its first line has the totals."""
    say, budget = ws.say, books.budget or _last_known(ws, books)
    if budget is None:
        nothing = say("No spending is authorised.", "还没有花费授权。")
        pending = tuple(as_booking(each, say) for each in books.attempts.values() if each.state in OPEN)
        return Statement("0", "0", "0", "0", None, 0, False, pending, (nothing,))
    spent, held = ledger.totals(books.attempts.values(), budget.tree, budget.unit)
    amounts = (spent, held, budget.limit - spent - held if books.budget else ZERO, budget.limit)
    paid, holding, left, limit = map(spell, amounts)
    lines = [
        say(
            f"Spent {paid}, held {holding}, left {left} of {limit} {budget.unit}",
            f"已花 {paid}，占用 {holding}，剩余 {left}，上限 {limit} {budget.unit}",
        )
    ]
    if not books.budget:
        lines.append(
            say(
                "No authorisation is in force in this working tree: the owner runs `shiftkit spend authorize`",
                "这个工作树没有生效的授权：需要用户运行 `shiftkit spend authorize`",
            )
        )
    attempts = [each for each in books.attempts.values() if each.tree == budget.tree or each.state in OPEN]
    if kinds := Counter(each.kind for each in attempts if each.state != "released"):
        counts = ", ".join(f"{kinds[kind]} {kind}" for kind in ledger.KINDS if kinds[kind])
        lines.append(
            say(f"Attempts: {counts} (retry cap {budget.retries})", f"次数：{counts}（重试上限 {budget.retries}）")
        )
    lines += [describe(each, say) for each in attempts if each.state in OPEN or each.over]
    shown = tuple(as_booking(each, say) for each in attempts)
    return Statement(paid, holding, left, limit, budget.unit, budget.retries, bool(books.budget), shown, tuple(lines))
