"""Open attempts in the report, and the budget in the briefing. Sums load `decimal`, so they are imported late."""

from contextlib import suppress
from typing import TYPE_CHECKING

from shiftkit.base.errors import MachineError, Problem, Refused
from shiftkit.base.text import clip, plural, some_of
from shiftkit.owner.spend import journal
from shiftkit.store.records import Record, text_of, texts_of
from shiftkit.workspace.feature import BriefingOrder, BriefingSection, Feature, Notice, Shown, Urgency
from shiftkit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from shiftkit.owner.spend.statement import Statement
    from shiftkit.workspace.transaction import Transaction


class SpendFeature(Feature):
    def notices(self, ws: Workspace) -> list[Notice]:
        if not any(record["kind"] == journal.RESERVE for record in journal.in_sight(ws)):
            return []
        found = _statement(ws)
        return [Notice(Urgency.DAMAGE, "damage", found.message)] if isinstance(found, Refused) else _notices(ws, found)

    def briefing(self, ws: Workspace) -> list[BriefingSection]:
        found = _statement(ws)
        lines = () if isinstance(found, Refused) else found.lines[: 1 if found.authorized else 2]
        return [BriefingSection(BriefingOrder.WAITING, ws.say("Spending", "花费"), lines, "`shiftkit spend status`")]

    def after_write(self, tx: "Transaction") -> None:
        # Not only `spend` adds such records: `decide` can authorise.
        if added := [record for record in tx.ws.trail.added if record["kind"].startswith("spend.")]:
            journal.mirror(tx.ws)
            for sibling in tx.ws.siblings:
                # A sandbox may keep us out of a sibling, which still reads the step from this trail.
                with suppress(MachineError):
                    journal.mirror(sibling, added)

    def problems(self, ws: Workspace) -> list[Problem]:
        found = _statement(ws)
        if not isinstance(found, Refused):
            return []
        lines = (each.line for each in ws.trail.parsed.entries if each.record["id"] in found.message)
        return [Problem(ws.paths.trail, next(lines, 1), found.message)]

    def show(self, ws: Workspace, record: Record) -> Shown | None:
        if not record["kind"].startswith("spend."):
            return None
        from shiftkit.owner.spend.statement import describe, read_books

        books = read_books(ws)
        attempt = books.attempts.get(next(iter(texts_of(record, "of")), record["id"]))
        if attempt is None:
            return None
        history = tuple(books.history(attempt))
        steps = (f"  {each['at']} {each['by']}: {text_of(each, 'summary')}" for each in history)
        lines = (describe(attempt, ws.say), *steps)
        return Shown(record["id"], record["kind"], attempt.state, attempt.item, record, history, lines)


def _statement(ws: Workspace) -> "Statement | Refused":
    """Where spending stands, or the damage that hides it."""
    from shiftkit.owner.spend.statement import read_books, statement

    try:
        return statement(ws, read_books(ws))
    except Refused as damage:
        return damage


def _notices(ws: Workspace, found: "Statement") -> list[Notice]:
    from shiftkit.owner.spend.ledger import OPEN

    say, notices = ws.say, []
    if pending := [each for each in found.attempts if each.state in OPEN]:
        pending.sort(key=lambda each: each.state != "unknown")
        names = some_of([f"{clip(each.item, 30)} {each.state} ({each.id})" for each in pending], 2)
        text = say(
            f"{plural(len(pending), 'paid attempt')} open: {names}; reconcile, do not click again",
            f"{len(pending)} 笔付费操作未了结：{names}；先对账，不要再点",
        )
        notices.append(Notice(Urgency.MONEY, "spend_open", text))
    if found.left.startswith("-"):
        notices.append(Notice(Urgency.MONEY, "overspent", say("Over the limit. ", "已超限。") + found.lines[0]))
    return notices
