"""Taking one step: the slow checks without the lock, then the rules again under it, then the remote's word."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from shiftkit.errors import Refused
from shiftkit.handoffs import rules
from shiftkit.handoffs.ledger import Ledger, remember_heard, remote_name
from shiftkit.handoffs.recording import add_step, adopt
from shiftkit.handoffs.remote import Arbiter, NotPublished, arbiter_for
from shiftkit.handoffs.state import Handoff
from shiftkit.store.records import Record
from shiftkit.workspace.transaction import write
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


class Taken(NamedTuple):
    record: Record
    handoff_id: str
    remarks: tuple[str, ...] = ()


def take_step(ws: Workspace, request: Request, prepare: Prepare | None = None) -> Taken:
    ledger = Ledger(ws)
    handoff = ledger.find(request.handoff_id)
    request = request._replace(handoff_id=handoff.id)
    if not remote_name(ws) or (_made_before(handoff, request) or {}).get("id") in ledger.here:
        return _record(ws, request, _prepared(ledger, request, prepare), None)
    with arbiter_for(ws, handoff.id) as arbiter:
        return _arbitrated(ws, request, prepare, arbiter)


def _arbitrated(ws: Workspace, request: Request, prepare: Prepare | None, arbiter: Arbiter) -> Taken:
    prepared = None
    try:
        arbiter.read()
        prepared = _prepared(Ledger(ws, arbiter.steps), request, prepare)
        for _ in range(_ATTEMPTS - 1):
            try:
                return _record(ws, request, prepared, arbiter)
            except NotPublished as failure:
                if not arbiter.reachable or failure.code == "timeout":
                    raise
        return _record(ws, request, prepared, arbiter)
    except NotPublished as failure:
        if request.step in _ARBITRATED:
            reason = f"{failure.message}\n`[sync] remote` decides who holds a task; try again when `git push` works"
            raise Refused(f"cannot {request.step} {request.handoff_id}: {reason}", code="remote") from None
    finally:
        if arbiter.steps:
            remember_heard(ws, request.handoff_id, arbiter.steps)
    remark = ws.say(
        f"{arbiter.remote} was not told; other clones learn of this from your commits.",
        f"未能通知 {arbiter.remote}；其他克隆要等你的提交才会知道。",
    )
    taken = _record(ws, request, prepared or _prepared(Ledger(ws), request, prepare), None)
    return taken._replace(remarks=(*taken.remarks, remark))


class _Prepared(NamedTuple):
    """The record's fields, and the handoff as it was when they were worked out."""

    fields: Record
    seen: Handoff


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


def _record(ws: Workspace, request: Request, prepared: _Prepared, arbiter: Arbiter | None) -> Taken:
    with write(
        ws, key=request.key, request=[request.step, request.handoff_id, request.summary, request.arguments]
    ) as tx:
        if tx.repeat:
            return Taken(tx.repeat, request.handoff_id)
        _require_sound_trails(ws)
        ledger = Ledger(ws, arbiter.steps if arbiter else ())
        handoff, seen = ledger.find(request.handoff_id), prepared.seen
        if earlier := _made_before(handoff, request):
            # Only the remote has it: the first call was killed after its push.
            if earlier.get("request") != tx.keyed({})["request"] or earlier.get("tree") != ws.me.tree:
                raise Refused(f"that key was used for {earlier['id']}; use a new key", code="key_reused")
            adopt(tx, ledger, handoff)
            return Taken(earlier, handoff.id)
        _require_allowed(ws, handoff, request.step)
        if prepared.fields and (handoff.inputs, handoff.completion) != (seen.inputs, seen.completion):
            raise rules.cannot(handoff, request.step, "it changed while it was being checked; run this again", "moved")
        record = tx.keyed(add_step(tx, ledger, handoff, request.step, {"summary": request.summary} | prepared.fields))
        if arbiter:
            arbiter.publish([*handoff.records[1:], record])
        return Taken(record, handoff.id, tuple(tx.remarks))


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
