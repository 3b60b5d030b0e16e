"""Open attempts in the report, and the budget in the briefing."""

from collections.abc import Iterator
from contextlib import suppress

from shiftkit.base.errors import MachineError
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import joined, msg, msg_plural
from shiftkit.base.phrases import labelled, noted, word
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.text import clip, some_of
from shiftkit.team.spend import journal
from shiftkit.team.spend.ledger import OPEN, DamagedAmount
from shiftkit.team.spend.statement import SpendStatement, describe, read_accounts, statement
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.feature import BriefingOrder, BriefingSection, Feature, Shown
from shiftkit.workspace.state import State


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
            names = some_of(
                [noted(joined(" ", (clip(each.item, 30), word(each.state))), each.id) for each in pending], 2
            )
            text = msg_plural(
                "{count} paid attempt open: {names}; reconcile, do not click again",
                "{count} paid attempts open: {names}; reconcile, do not click again",
                len(pending),
                names=names,
            )
            yield Finding("spend_open", Urgency.MONEY, text)
        if found.left.startswith("-"):
            yield Finding("overspent", Urgency.MONEY, msg("Over the limit. {totals}", totals=found.lines[0]))

    def briefing(self, state: State) -> list[BriefingSection]:
        found = _statement(state)
        lines = () if isinstance(found, DamagedAmount) else found.lines[: 1 if found.authorized else 2]
        return [BriefingSection(BriefingOrder.WAITING, state.say("Spending"), lines, "`shiftkit spend status`")]

    def after_write(self, changes: Changes) -> None:
        # Not only `spend` adds such records: `decide` can authorise.
        if added := [record for record in changes.state.trail.added if record["kind"].startswith("spend.")]:
            journal.mirror(changes.state)
            for sibling in changes.state.siblings:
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
        told = (
            state.say.render(labelled(f"  {each['at']} {each['by']}", text_of(each, "summary"))) for each in history
        )
        lines = (describe(attempt, state.say), *told)
        return Shown(record["id"], record["kind"], attempt.state, attempt.item, record, history, lines)


def _statement(state: State) -> SpendStatement | DamagedAmount:
    """Where spending stands, or the damage that hides it."""
    try:
        return statement(state, read_accounts(state))
    except DamagedAmount as damage:
        return damage
