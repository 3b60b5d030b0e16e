"""Whether a party may make a move now, and if not, what to do instead."""

from datetime import datetime

from shiftkit.base import times
from shiftkit.base.errors import Refused
from shiftkit.base.messages import msg
from shiftkit.base.phrases import word
from shiftkit.base.records import text_of
from shiftkit.base.text import clip
from shiftkit.team.handoffs.handoff import Handoff
from shiftkit.team.handoffs.table import ANY, MOVES, PASSABLE, Move, move_for
from shiftkit.workspace.identity import Party


def refusal(handoff: Handoff, name: str, party: Party, now: datetime) -> Refused | None:
    move = move_for(name, handoff.recorded)
    if move is None:
        reason, code = _wrong_state(handoff, name), "wrong_state"
    elif move.lapsed not in (None, handoff.lapsed(now)):
        reason, code = _wrong_time(handoff, name, party)
    elif not any(handoff.plays(party, role) for role in move.who):
        reason, code = _wrong_party(handoff, move, party), "wrong_party"
    else:
        return None
    return cannot(handoff, name, reason, code)


def cannot(handoff: Handoff, move: str, reason: str, code: str) -> Refused:
    return Refused(msg("cannot {move} {id}: {reason}", move=move, id=handoff.id, reason=reason), code=code)


def _wrong_state(handoff: Handoff, move: str) -> str:
    phase, said, name = word(handoff.recorded), text_of(handoff.last, "summary"), handoff.id
    if handoff.is_open:
        needed = word(next(each.sources[0] for each in MOVES if each.name == move))
        return msg("it is {phase}, not {needed}; see `shiftkit show {id}`", phase=phase, needed=needed, id=name)
    who = handoff.last["by"] + (f": {clip(said, 80)}" if said else "")
    if handoff.recorded not in PASSABLE:
        return msg("it is already {phase} ({who})", phase=phase, who=who)
    return msg(
        "it is already {phase} ({who}); pass it on with `shiftkit offer --again {id}`", phase=phase, who=who, id=name
    )


def _wrong_time(handoff: Handoff, move: str, party: Party) -> tuple[str, str]:
    until, name = times.local_stamp(handoff.until) if handoff.until else "", handoff.id
    if move == "expire" and not until:
        return msg("it has no time limit; the offerer or the holder can `shiftkit cancel` it"), "not_lapsed"
    if move == "expire":
        reason = msg(
            "its time is not up until {until}; the offerer or the holder can `shiftkit cancel` it", until=until
        )
        return reason, "not_lapsed"
    if handoff.holder is None:
        reason = msg("the offer expired at {until}; renew it with `shiftkit offer --again {id}`", until=until, id=name)
        return reason, "expired"
    if handoff.plays(party, "holder"):
        return msg("it is already accepted by you; `shiftkit heartbeat {id}` renews the lease", id=name), "held"
    holder = _holder(handoff, party)
    return msg("it is already accepted by {holder}, whose lease runs until {until}", holder=holder, until=until), "held"


def _holder(handoff: Handoff, party: Party) -> str:
    holder = handoff.holder
    if holder is None:
        return msg("no one")
    return holder.name if holder.tree == party.tree else msg("{name} in another working tree", name=holder.name)


def _wrong_party(handoff: Handoff, move: Move, party: Party) -> str:
    holder, offerer, verifier = _holder(handoff, party), handoff.offerer.name, handoff.verifier
    match move.who[0]:
        case "addressee" if handoff.to == ANY:
            return msg("it is offered to anyone; leave it for others, or its offerer can `shiftkit cancel` it")
        case "receiver" | "addressee" if handoff.to == ANY or party.is_named(handoff.to):
            return msg("it is your own offer; it needs another agent, conversation or working tree")
        case "receiver" | "addressee":
            return msg("it is addressed to {to}, and you are {party}", to=handoff.to, party=party.name)
        case "verifier" if handoff.worked_on_by(party):
            if party.is_named(verifier):
                verifier = msg("{name} in another working tree", name=verifier)
            return msg("it is your own work; the verifier is {verifier}", verifier=verifier)
        case "verifier":
            return msg("the verifier is {verifier}, and you are {party}", verifier=verifier, party=party.name)
        case "holder" if handoff.lost_by(party):
            return msg("the holder is {holder}; your claim was replaced, so hand your work to them", holder=holder)
        case "holder":
            return msg("the holder is {holder}; only they may", holder=holder)
    if "holder" in move.who and handoff.holder:
        return msg(
            "only the offerer ({offerer}) or the holder ({holder}) may, and you are {party}",
            offerer=offerer,
            holder=holder,
            party=party.name,
        )
    return msg("only the offerer ({offerer}) may, and you are {party}", offerer=offerer, party=party.name)
