"""Open attempts in the report, and the budget in the briefing."""

from typing import TYPE_CHECKING

from shiftkit.errors import Problem, Refused
from shiftkit.owner.spend import ledger
from shiftkit.owner.spend.journal import mirror, read_books
from shiftkit.owner.spend.statement import describe, statement
from shiftkit.store.records import Record, text_of, texts_of
from shiftkit.text import clip, plural, some_of
from shiftkit.workspace.feature import Feature, Need, Notice, Part, Shown, Urgency
from shiftkit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from shiftkit.workspace.transaction import Transaction


class SpendFeature(Feature):
    def notices(self, ws: Workspace) -> list[Notice]:
        if problems := self.problems(ws):
            return [Notice(Urgency.DAMAGE, "damage", problems[0].message)]
        say, books, notices = ws.say, read_books(ws), []
        if pending := [each for each in books.attempts.values() if each.state in ledger.OPEN]:
            pending.sort(key=lambda each: each.state != "unknown")
            names = some_of([f"{clip(each.item, 30)} {each.state} ({each.id})" for each in pending], 2)
            text = say(
                f"{plural(len(pending), 'paid attempt')} open: {names}; reconcile, do not click again",
                f"{len(pending)} 笔付费操作未了结：{names}；先对账，不要再点",
            )
            notices.append(Notice(Urgency.MONEY, "spend_open", text))
        if (found := statement(ws, books)).left.startswith("-"):
            notices.append(Notice(Urgency.MONEY, "overspent", say("Over the limit. ", "已超限。") + found.lines[0]))
        return notices

    def briefing(self, ws: Workspace) -> list[Part]:
        if self.problems(ws):
            return []
        books = read_books(ws)
        lines = statement(ws, books).lines[: 1 if books.budget else 2]
        return [Part(Need.WAITING, ws.say("Spending", "花费"), lines, "`shiftkit spend status`")]

    def after_write(self, tx: "Transaction") -> None:
        # Not only `spend` adds such records: `decide` can authorise.
        if any(record["kind"].startswith("spend.") for record in tx.ws.trail.added):
            mirror(tx.ws)

    def problems(self, ws: Workspace) -> list[Problem]:
        try:
            statement(ws, read_books(ws))
        except Refused as damage:
            lines = (each.line for each in ws.trail.parsed.entries if each.record["id"] in damage.message)
            return [Problem(ws.paths.trail, next(lines, 1), damage.message)]
        return []

    def show(self, ws: Workspace, record: Record) -> Shown | None:
        if not record["kind"].startswith("spend."):
            return None
        books = read_books(ws)
        attempt = books.attempts.get(next(iter(texts_of(record, "of")), record["id"]))
        if attempt is None:
            return None
        history = tuple(each for each in books.records if attempt.id in (each["id"], *texts_of(each, "of")))
        steps = (f"  {each['at']} {each['by']}: {text_of(each, 'summary')}" for each in history)
        lines = (describe(attempt, ws.say), *steps)
        return Shown(record["id"], record["kind"], attempt.state, attempt.item, record, history, lines)
