"""The handoffs that have ended, for the briefing and the log."""

from typing import NamedTuple

from shiftkit.base.records import text_of
from shiftkit.workspace.state import State


class FinishedHandoff(NamedTuple):
    """`by` did the work. `summary` has the task, and what was said of its result."""

    id: str
    at: str
    by: str
    ended: str
    summary: str
    package: str | None


def finished_handoffs(state: State, since: str = "") -> list[FinishedHandoff]:
    """Newest first, without those that were verified before `since`."""
    if not state.trail.of_kind("handoff.offer"):
        return []
    from shiftkit.team.handoffs.ledger import HandoffLedger

    found = []
    for handoff in HandoffLedger(state).handoffs.unless_verified_before(since):
        if not handoff.is_open:
            outcome = handoff.completion if handoff.recorded == "verified" and handoff.completion else handoff.last
            summary = " → ".join(dict.fromkeys(filter(None, (handoff.summary, text_of(outcome, "summary")))))
            package = state.package_of(handoff.offer)
            found.append(
                FinishedHandoff(handoff.id, handoff.last["at"], outcome["by"], handoff.recorded, summary, package)
            )
    return sorted(found, key=lambda each: each.at, reverse=True)
