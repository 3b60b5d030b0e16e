"""The latest writes, kept in the side log, so that what a stash or a reset took away can be named and brought back."""

from contextlib import suppress
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.records import Record, map_of, maps_of, text_of
from shiftkit.base.secrets import mask
from shiftkit.workspace.authority import at_night
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.folds.shifts import SHIFT_KINDS
from shiftkit.workspace.state import State

_WRITES, _LEFT = "writes", "left"
_MOST_RUNS = 5
_MOST_RECORDS = 60
_LONGEST_STATUS = 200_000


class LostWrites(NamedTuple):
    """Records that the logs lack, their packages, and the status file as it was `before` and `after` them."""

    facts: list[Record]
    trail: list[Record]
    packages: Record
    before: str
    after: str


def keep_write(changes: Changes) -> None:
    """Writes on one commit make one run, since git takes them away together. No command fails for this."""
    state, log = changes.state, changes.state.stored.side_log
    facts, trail = list(state.facts.added), list(state.trail.added)
    # A night takes back its own writes.
    if not (facts or trail) or at_night(state):
        return
    runs = _runs(state)
    with suppress(ShiftkitError):
        if any(record["kind"] == "redact" for record in (*facts, *trail)):
            log.keep([], forget=[*runs, {"id": _LEFT}])
            return
        texts = (changes.before.status.text, state.status.text)
        before, after = map(mask, texts) if max(map(len, texts)) <= _LONGEST_STATUS else ("", "")
        frame = {"at": times.stamp(state.now), "by": state.me.name}
        shifts = [record["id"] for record in trail if record["kind"] in SHIFT_KINDS]
        new: list[Record] = (
            [frame | {"id": _LEFT, "kind": _LEFT, "by_record": shifts[-1], "text": after}] if shifts else []
        )
        if branch := state.git.current_branch():
            place = {"branch": branch, "head": state.git.tip_of(branch)}
            fresh = {"id": f"{_WRITES}-{(facts + trail)[0]['id']}", "kind": _WRITES, "before": before} | place
            run = runs[-1] if runs and _goes_on(changes.before, runs[-1], place) else fresh
            grown = {
                "facts": maps_of(run, "facts") + facts,
                "trail": maps_of(run, "trail") + trail,
                "packages": map_of(run, "packages") | changes.packages,
            }
            new.append(frame | run | grown | {"after": after})
        log.keep(new, forget=runs[:-_MOST_RUNS])


def _runs(state: State) -> list[Record]:
    return [record for record in state.stored.side_log.records if record["kind"] == _WRITES]


def _goes_on(state: State, run: Record, place: Record) -> bool:
    is_short = len(maps_of(run, "facts") + maps_of(run, "trail")) < _MOST_RECORDS
    return is_short and place.items() <= run.items() and not any(_missing(state, run))


def _missing(state: State, run: Record) -> tuple[list[Record], list[Record]]:
    facts, trail = (
        [record for record in maps_of(run, name) if not log.has(text_of(record, "id"))]
        for name, log in (("facts", state.facts), ("trail", state.trail))
    )
    return facts, trail


def status_as_left(state: State) -> str | None:
    """The status file as the last capture, relay or tidy left it, if that was made here."""
    last = [record["id"] for record in state.trail.of_kind(*SHIFT_KINDS)[-1:]]
    kept = (record for record in state.stored.side_log.records if record["kind"] == _LEFT)
    return next((text_of(record, "text") for record in kept if [record.get("by_record")] == last), None)


def lost_writes(state: State, *, before_relay: bool = False) -> list[LostWrites]:
    """Oldest first. What a commit of any branch has is not lost, and a relay accepts the losses before it.

    `before_relay` asks for those too.
    """
    lost: list[LostWrites] = []
    runs = _runs(state)
    branch = state.git.current_branch() if runs else None
    for run in reversed([run for run in runs if run.get("branch") == branch]):
        facts, trail = _missing(state, run)
        logs = (state.paths.facts, state.paths.trail, state.paths.unbooked)
        if (facts or trail) and not state.git.was_committed((facts + trail)[-1]["id"], logs, text_of(run, "head")):
            lost.append(
                LostWrites(facts, trail, map_of(run, "packages"), text_of(run, "before"), text_of(run, "after"))
            )
        if not before_relay and any(each["kind"] == "relay" and each not in trail for each in maps_of(run, "trail")):
            break
    return lost[::-1]
