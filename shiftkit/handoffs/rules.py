"""Whether a party may take a step now, and if not, what to do instead."""

from datetime import datetime

from shiftkit.base import times
from shiftkit.base.errors import Refused
from shiftkit.base.text import clip
from shiftkit.handoffs.state import Handoff
from shiftkit.handoffs.table import ANY, MOVES, PASSABLE, Move, move_for
from shiftkit.store.records import text_of
from shiftkit.workspace.identity import Party


def refusal(handoff: Handoff, step: str, party: Party, now: datetime) -> Refused | None:
    move = move_for(step, handoff.recorded)
    if move is None:
        reason, code = _wrong_state(handoff, step), "wrong_state"
    elif move.lapsed not in (None, handoff.lapsed(now)):
        reason, code = _wrong_time(handoff, step, party)
    elif not any(handoff.plays(party, role) for role in move.who):
        reason, code = _wrong_party(handoff, move, party), "wrong_party"
    else:
        return None
    return cannot(handoff, step, reason, code)


def cannot(handoff: Handoff, step: str, reason: str, code: str) -> Refused:
    return Refused(f"cannot {step} {handoff.id}: {reason}", code=code)


def _wrong_state(handoff: Handoff, step: str) -> str:
    state, said = handoff.recorded, text_of(handoff.last, "summary")
    if handoff.is_open:
        needed = " or ".join(source for move in MOVES if move.step == step for source in move.sources[:1])
        return f"it is {state}, not {'offered' if step == 'accept' else needed}; see `shiftkit show {handoff.id}`"
    mend = f"; pass it on with `shiftkit offer --again {handoff.id}`" if state in PASSABLE else ""
    return f"it is already {state} ({handoff.last['by']}{': ' + clip(said, 80) if said else ''}){mend}"


def _wrong_time(handoff: Handoff, step: str, party: Party) -> tuple[str, str]:
    until = times.local_stamp(handoff.until) if handoff.until else ""
    if step == "expire":
        when = f"its time is not up until {until}" if until else "it has no time limit"
        return f"{when}; the offerer or the holder can `shiftkit cancel` it", "not_lapsed"
    if handoff.holder is None:
        return f"the offer expired at {until}; renew it with `shiftkit offer --again {handoff.id}`", "expired"
    if handoff.plays(party, "holder"):
        return f"it is already accepted by you; `shiftkit heartbeat {handoff.id}` renews the lease", "held"
    return f"it is already accepted by {_holder(handoff, party)}, whose lease runs until {until}", "held"


def _holder(handoff: Handoff, party: Party) -> str:
    holder = handoff.holder
    if holder is None:
        return "no one"
    return holder.name + (" in another working tree" if holder.tree != party.tree else "")


def _wrong_party(handoff: Handoff, move: Move, party: Party) -> str:
    match move.who[0]:
        case "addressee" if handoff.to == ANY:
            return "it is offered to anyone; leave it for others, or its offerer can `shiftkit cancel` it"
        case "receiver" | "addressee" if handoff.to == ANY or party.is_named(handoff.to):
            return "it is your own offer; it needs another agent, conversation or working tree"
        case "receiver" | "addressee":
            return f"it is addressed to {handoff.to}, and you are {party.name}"
        case "verifier" if handoff.worked_on_by(party):
            where = " in another working tree" if party.is_named(handoff.verifier) else ""
            return f"it is your own work; the verifier is {handoff.verifier}{where}"
        case "verifier":
            return f"the verifier is {handoff.verifier}, and you are {party.name}"
        case "holder":
            mend = "your claim was replaced, so hand your work to them" if handoff.lost_by(party) else "only they may"
            return f"the holder is {_holder(handoff, party)}; {mend}"
    holder = f" or the holder ({_holder(handoff, party)})" if "holder" in move.who and handoff.holder else ""
    return f"only the offerer ({handoff.offerer.name}){holder} may, and you are {party.name}"
