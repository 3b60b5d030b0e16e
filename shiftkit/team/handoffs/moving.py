"""Making one move: the slow checks, the rules again under the lock, and the remote's word where there is one."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import Place, Refused
from shiftkit.base.git.remote import NotPublished
from shiftkit.base.messages import joined, msg
from shiftkit.base.phrases import word
from shiftkit.base.records import Record, text_of
from shiftkit.base.text import clip
from shiftkit.team.handoffs.handoff import Handoff
from shiftkit.team.handoffs.ledger import HandoffLedger, add_move, adopt, keep_copies
from shiftkit.team.handoffs.remote import Arbiter, arbiter_for
from shiftkit.team.handoffs.table import ANY, MOVES, PASSABLE, Move, move_for
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import exclusive, rehearse, write
from shiftkit.workspace.identity import Party
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State

# These say who holds a task, so they are worth nothing unless the remote agrees.
_ARBITRATED = ("accept", "heartbeat", "expire")
_ATTEMPTS = 3

# Checks what the table cannot, and returns the fields that the move's record gains.
Prepare = Callable[[HandoffLedger, Handoff], Record]


class Request(NamedTuple):
    """`arguments` are the caller's other ones, which a repeat with the same `key` must match."""

    move: str
    handoff_id: str
    summary: str
    key: str | None
    arguments: Sequence[object] = ()

    @property
    def content(self) -> list[object]:
        return [self.move, self.handoff_id, self.summary, self.arguments]


class Moved(NamedTuple):
    """`state` is the one that the write left."""

    state: State
    record: Record
    handoff_id: str
    remarks: tuple[str, ...] = ()


class _Prepared(NamedTuple):
    """The record's fields, and the handoff as it was when they were worked out."""

    fields: Record
    seen: Handoff


def make_move(state: State, request: Request, prepare: Prepare | None = None) -> Moved:
    ledger = HandoffLedger(state)
    handoff = ledger.find(request.handoff_id)
    request = request._replace(handoff_id=handoff.id)
    if not state.settings[schema.SYNC_REMOTE] or (_made_before(handoff, request) or {}).get("id") in ledger.here:
        moved = _record(state, request, _prepared(ledger, request, prepare))
    else:
        with arbiter_for(state, handoff.id) as arbiter:
            moved = _arbitrated(state, request, prepare, arbiter)
    keep_copies(state, HandoffLedger(moved.state).handoffs[handoff.id].records[1:])
    return moved


def _arbitrated(state: State, request: Request, prepare: Prepare | None, arbiter: Arbiter) -> Moved:
    prepared = None
    try:
        arbiter.read()
        prepared = _prepared(HandoffLedger(state, arbiter.moves), request, prepare)
        record = _publish(state, request, prepared, arbiter)
    except NotPublished as failure:
        if request.move in _ARBITRATED:
            mend = msg("`[sync] remote` decides who holds a task; try again when `git push` works")
            reason = joined("\n", [failure.message, mend])
            raise cannot(HandoffLedger(state).find(request.handoff_id), request.move, reason, "remote") from None
        remark = msg("{remote} was not told; other clones learn of this from your commits.", remote=arbiter.remote.name)
        moved = _record(state, request, prepared or _prepared(HandoffLedger(state), request, prepare), arbiter.moves)
        return moved._replace(remarks=(*moved.remarks, remark))
    # The move counts from the moment that the remote has it, so no rule is asked again.
    with write(state) as changes:
        ledger = HandoffLedger(changes.state, [*arbiter.moves, record])
        adopt(changes, ledger, ledger.find(request.handoff_id))
    return Moved(changes.state, record, request.handoff_id, tuple(changes.remarks))


def _publish(state: State, request: Request, prepared: _Prepared, arbiter: Arbiter) -> Record:
    """Rehearse the move under the lock and push it outside, where a remote that hangs holds up no other writer."""
    attempts_left = _ATTEMPTS
    while True:
        with exclusive(state) as fresh, rehearse(fresh, key=request.key, request=request.content) as changes:
            record, handoff = _add(changes, request, prepared, arbiter.moves)
        try:
            if record not in handoff.records:
                arbiter.publish([*handoff.records[1:], record])
            return record
        except NotPublished as failure:
            attempts_left -= 1
            if not attempts_left or not arbiter.reachable or failure.code == "timeout":
                raise


def _made_before(handoff: Handoff, request: Request) -> Record | None:
    return next((r for r in handoff.records if request.key is not None and r.get("key") == request.key), None)


def _require_allowed(state: State, handoff: Handoff, move: str) -> None:
    if refused := refusal(handoff, move, state.me, state.now):
        raise refused


def _prepared(ledger: HandoffLedger, request: Request, prepare: Prepare | None) -> _Prepared:
    handoff = ledger.handoffs[request.handoff_id]
    if _made_before(handoff, request) or prepare is None:
        return _Prepared({}, handoff)
    _require_allowed(ledger.state, handoff, request.move)
    try:
        return _Prepared(prepare(ledger, handoff), handoff)
    except Refused as refused:
        raise cannot(handoff, request.move, refused.message, refused.code) from None


def _record(state: State, request: Request, prepared: _Prepared, fetched: Sequence[Record] = ()) -> Moved:
    with write(state, key=request.key, request=request.content) as changes:
        record, _ = _add(changes, request, prepared, fetched)
    return Moved(changes.state, record, request.handoff_id, tuple(changes.remarks))


def _add(changes: Changes, request: Request, prepared: _Prepared, fetched: Sequence[Record]) -> tuple[Record, Handoff]:
    """The move's record, which is an earlier one for a repeat, and the handoff that it was added to."""
    state, ledger = changes.state, HandoffLedger(changes.state, fetched)
    handoff, seen = ledger.find(request.handoff_id), prepared.seen
    if changes.repeat:
        return changes.repeat, handoff
    _require_sound_trails(state)
    if earlier := _made_before(handoff, request):
        # No trail has it: the first call was killed after its push, or its record was thrown away.
        if earlier.get("request") != changes.key_fields["request"] or earlier.get("tree") != state.me.tree:
            raise Refused(msg("that key was used for {id}; use a new key", id=earlier["id"]), code="key_reused")
        adopt(changes, ledger, handoff)
        return earlier, handoff
    _require_allowed(state, handoff, request.move)
    if prepared.fields and (handoff.inputs, handoff.completion) != (seen.inputs, seen.completion):
        raise cannot(handoff, request.move, msg("it changed while it was being checked; run this again"), "moved")
    fields = {"summary": request.summary} | prepared.fields | changes.key_fields
    return add_move(changes, ledger, handoff, request.move, fields), handoff


def _require_sound_trails(state: State) -> None:
    state.require_sound_trail(msg("a claim or a verdict"))
    # A line that both trails have was voided here. A torn last line is a write that was killed before it counted.
    voided = {each.digest for each in state.trail.damage}
    for sibling in state.other_trees:
        damage = next((each for each in sibling.trail_damage() if not each.torn and each.digest not in voided), None)
        if damage:
            reason = msg("this line is damaged and could hide a claim; run `shiftkit check` in that working tree")
            raise Refused(reason, place=Place(str(sibling.root / damage.file), damage.line), code="damaged")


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
    over = msg("it is already {phase} ({who})", phase=phase, who=who)
    again = msg("{over}; pass it on with `shiftkit offer --again {id}`", over=over, id=name)
    return again if handoff.recorded in PASSABLE else over


def _wrong_time(handoff: Handoff, move: str, party: Party) -> tuple[str, str]:
    until, name = times.local_stamp(handoff.until) if handoff.until else "", handoff.id
    if move == "expire":
        why = msg("its time is not up until {until}", until=until) if until else msg("it has no time limit")
        return msg("{why}; the offerer or the holder can `shiftkit cancel` it", why=why), "not_lapsed"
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
    who = msg("the offerer ({offerer})", offerer=offerer)
    if "holder" in move.who and handoff.holder:
        who = msg("{who} or the holder ({holder})", who=who, holder=holder)
    return msg("only {who} may, and you are {party}", who=who, party=party.name)
