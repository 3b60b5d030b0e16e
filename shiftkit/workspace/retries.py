"""Telling a call that is made again, because its answer never arrived, from a new one."""

from datetime import timedelta

from shiftkit.base import times
from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, digest
from shiftkit.base.secrets import refuse_credentials
from shiftkit.workspace.identity import Party
from shiftkit.workspace.state import State

_RETRIED_WITHIN = timedelta(minutes=30)


def call_fields(state: State, request: object, key: str | None = None) -> Record:
    """What a record keeps of the call that made it: a digest of what was asked, and the idempotency key if any."""
    if key is None:
        return {"notes": digest(request, 8)}
    if not key.strip():
        raise BadInput(msg("--idempotency-key is empty"))
    refuse_credentials(key)
    return {"key": key, "request": digest([state.me.name, request])}


def earlier_answer(state: State, call: Record, kind: str = "") -> Record | None:
    """The record that this very call made before.

    A key finds it at any time. Without one, it can only be the caller's latest record of this kind.
    """
    earlier = _with_key(state, call["key"]) if "key" in call else _latest_own(state, kind)
    if earlier is None or call.items() <= earlier.items():
        return earlier
    if "key" in call:
        reason = msg(
            "the key {key!r:.60} was used for {id}, with other content; use a new key", **call, id=earlier["id"]
        )
        raise Refused(reason, code="key_reused")
    return None


def _with_key(state: State, key: str) -> Record | None:
    records = (*state.facts.mentioning(key), *state.known.mentioning(key))
    return next((record for record in records if record.get("key") == key), None)


def _latest_own(state: State, kind: str) -> Record | None:
    own = (record for record in reversed(state.trail.of_kind(kind)) if Party.of(record).same_seat(state.me))
    latest = next(own, None)
    if latest is None or latest["at"] >= times.stamp(state.now - _RETRIED_WITHIN):
        return latest
    return latest if kind == "capture" and latest in state.unrelayed() else None
