"""Taking one step: the slow checks, the rules again under the lock, and the remote's word while the lock is free."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from shiftkit.base.errors import Refused
from shiftkit.handoffs import copies, rules
from shiftkit.handoffs.ledger import Ledger
from shiftkit.handoffs.recording import add_step, adopt
from shiftkit.handoffs.remote import Arbiter, NotPublished, arbiter_for
from shiftkit.handoffs.state import Handoff
from shiftkit.store.records import Record
from shiftkit.workspace.transaction import Transaction, begin, exclusive, write
from shiftkit.workspace.workspace import Workspace

# These say who holds a task, so they are worth nothing unless the remote agrees.
_ARBITRATED = ("accept", "heartbeat", "expire")
_ATTEMPTS = 3

# Checks what the table cannot, and returns the fields that the step's record gains.
Prepare = Callable[[Ledger, Handoff], Record]


class Request(NamedTuple):
    """`arguments` are the caller's other ones, which a repeat with the same `key` must match."""

    step: str
    handoff_id: str
    summary: str
    key: str | None
    arguments: Sequence[object] = ()

    @property
    def content(self) -> list[object]:
        return [self.step, self.handoff_id, self.summary, self.arguments]


class Taken(NamedTuple):
    record: Record
    handoff_id: str
    remarks: tuple[str, ...] = ()


class _Prepared(NamedTuple):
    """The record's fields, and the handoff as it was when they were worked out."""

    fields: Record
    seen: Handoff


def take_step(ws: Workspace, request: Request, prepare: Prepare | None = None) -> Taken:
    ledger = Ledger(ws)
    handoff = ledger.find(request.handoff_id)
    request = request._replace(handoff_id=handoff.id)
    if not copies.remote_name(ws) or (_made_before(handoff, request) or {}).get("id") in ledger.here:
        taken = _record(ws, request, _prepared(ledger, request, prepare))
    else:
        with arbiter_for(ws, handoff.id) as arbiter:
            taken = _arbitrated(ws, request, prepare, arbiter)
    copies.keep_beyond_worktree(ws, handoff.id, Ledger(ws).handoffs[handoff.id].records[1:])
    return taken


def _arbitrated(ws: Workspace, request: Request, prepare: Prepare | None, arbiter: Arbiter) -> Taken:
    prepared = None
    try:
        arbiter.read()
        prepared = _prepared(Ledger(ws, arbiter.steps), request, prepare)
        record = _publish(ws, request, prepared, arbiter)
    except NotPublished as failure:
        if request.step in _ARBITRATED:
            reason = f"{failure.message}\n`[sync] remote` decides who holds a task; try again when `git push` works"
            raise Refused(f"cannot {request.step} {request.handoff_id}: {reason}", code="remote") from None
        remark = ws.say(
            f"{arbiter.remote} was not told; other clones learn of this from your commits.",
            f"未能通知 {arbiter.remote}；其他克隆要等你的提交才会知道。",
        )
        taken = _record(ws, request, prepared or _prepared(Ledger(ws), request, prepare), arbiter.steps)
        return taken._replace(remarks=(*taken.remarks, remark))
    # The step counts from the moment that the remote has it, so no rule is asked again.
    with write(ws) as tx:
        ledger = Ledger(ws, [*arbiter.steps, record])
        adopt(tx, ledger, ledger.find(request.handoff_id))
        return Taken(record, request.handoff_id, tuple(tx.remarks))


def _publish(ws: Workspace, request: Request, prepared: _Prepared, arbiter: Arbiter) -> Record:
    """Rehearse the step under the lock and push it outside, where a remote that hangs holds up no other writer."""
    attempts_left = _ATTEMPTS
    while True:
        with exclusive(ws):
            tx = begin(ws)
            if request.key is not None:
                tx.use_key(request.key, request.content)
            record, handoff = _add(tx, request, prepared, arbiter.steps)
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


def _require_allowed(ws: Workspace, handoff: Handoff, step: str) -> None:
    if refused := rules.refusal(handoff, step, ws.me, ws.now):
        raise refused


def _prepared(ledger: Ledger, request: Request, prepare: Prepare | None) -> _Prepared:
    handoff = ledger.handoffs[request.handoff_id]
    if _made_before(handoff, request) or prepare is None:
        return _Prepared({}, handoff)
    _require_allowed(ledger.ws, handoff, request.step)
    return _Prepared(prepare(ledger, handoff), handoff)


def _record(ws: Workspace, request: Request, prepared: _Prepared, fetched: Sequence[Record] = ()) -> Taken:
    with write(ws, key=request.key, request=request.content) as tx:
        record, _ = _add(tx, request, prepared, fetched)
        return Taken(record, request.handoff_id, tuple(tx.remarks))


def _add(tx: Transaction, request: Request, prepared: _Prepared, fetched: Sequence[Record]) -> tuple[Record, Handoff]:
    """The step's record, which is an earlier one for a repeat, and the handoff that it was added to."""
    ws, ledger = tx.ws, Ledger(tx.ws, fetched)
    handoff, seen = ledger.find(request.handoff_id), prepared.seen
    if tx.repeat:
        return tx.repeat, handoff
    _require_sound_trails(ws)
    if earlier := _made_before(handoff, request):
        # No trail has it: the first call was killed after its push, or its record was thrown away.
        if earlier.get("request") != tx.keyed({})["request"] or earlier.get("tree") != ws.me.tree:
            raise Refused(f"that key was used for {earlier['id']}; use a new key", code="key_reused")
        adopt(tx, ledger, handoff)
        return earlier, handoff
    _require_allowed(ws, handoff, request.step)
    if prepared.fields and (handoff.inputs, handoff.completion) != (seen.inputs, seen.completion):
        raise rules.cannot(handoff, request.step, "it changed while it was being checked; run this again", "moved")
    fields = {"summary": request.summary} | prepared.fields
    return tx.keyed(add_step(tx, ledger, handoff, request.step, fields)), handoff


def _require_sound_trails(ws: Workspace) -> None:
    ws.require_sound_trail("a claim or a verdict")
    # A line that both trails have was voided here. A torn last line is a write that was killed before it counted.
    voided = {each.digest for each in ws.trail.damage}
    for sibling in ws.siblings:
        if damage := next(
            (each for each in sibling.trail_damage() if not each.torn and each.digest not in voided), None
        ):
            raise Refused(
                f"{sibling.root / damage.file}:{damage.line} is damaged and could hide a claim; "
                "run `shiftkit check` in that working tree",
                code="damaged",
            )
