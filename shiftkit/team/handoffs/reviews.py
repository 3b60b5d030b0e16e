"""Where a handoff meets the reviews of its work."""

from collections.abc import Iterator

from shiftkit.base.errors import ShiftkitError
from shiftkit.base.git.fingerprints import is_within
from shiftkit.base.records import Record, in_order, map_of, texts_of
from shiftkit.team.handoffs.artifacts import pinned
from shiftkit.team.handoffs.handoff import Handoff
from shiftkit.team.handoffs.ledger import HandoffLedger
from shiftkit.team.review.gate import differences, gate, stages_about
from shiftkit.team.review.requesting import Wanted, request_review
from shiftkit.workspace.state import State


def objections(state: State, handoff: Handoff) -> list[Record]:
    """The REVISE verdicts on this work that no pass or ruling has answered. An edit alone answers none."""
    done = handoff.completion or {}
    work = {*(each.path for each in pinned(done)), *map_of(done, "files")}
    records = [*state.trail.of_family("review")]
    records += [each for each in state.known.of_family("review") if each.get("tree") == done.get("tree")]
    known = {each for record in records for each in texts_of(record, "products")}
    same = {each for each in known for path in work if is_within(path, each.partition("#")[0]) or is_within(each, path)}
    standing = (verdict for stage in stages_about(in_order(records), same) if (verdict := stage.objection))
    # A verdict from before the offer is about other work, once its files have changed.
    return [each for each in standing if each["at"] >= handoff.offer["at"] or not differences(state, each)]


def ask_again(state: State, handoff_id: str) -> Iterator[str]:
    """Request each review that sent the work back. The completion stands, whatever becomes of that."""
    for verdict in objections(state, HandoffLedger(state).find(handoff_id)):
        try:
            if gate(state, verdict["stage"]).next == "executor":
                yield from request_review(state, verdict["stage"], Wanted(), None).lines
        except ShiftkitError as error:
            yield state.say("The review was not requested again: {reason}", reason=error.message)
