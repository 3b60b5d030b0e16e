"""`night start`, `next` and `end`: the same rounds, for an agent that is already at work in this checkout."""

import shutil
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import Refused, ShiftkitError
from shiftkit.base.git.snapshots import TreeChange
from shiftkit.base.messages import msg
from shiftkit.base.records import new_id
from shiftkit.evidence.probes.definition import Probe
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.evidence.probes.runner import run_probes
from shiftkit.night.agents import no_cost_reports
from shiftkit.night.ending import close_night, limit_reached
from shiftkit.night.folder import night_folders
from shiftkit.night.headless import Ending
from shiftkit.night.history import AgendaItem, NightRound, Reason
from shiftkit.night.limits import NightLimits
from shiftkit.night.night_tree import NO_STALE_CACHES, NightTree, new_night
from shiftkit.night.prompt import prohibitions
from shiftkit.night.report import NightReport, round_line
from shiftkit.night.rollback import RoundStart, begin_round, unjudged_round
from shiftkit.night.round_notes import NotesBefore
from shiftkit.night.rounds import MOST_LISTED, judge_round, listed_paths, next_round, timed_out
from shiftkit.workspace.commit import exclusive
from shiftkit.workspace.state import State

_LOCK_SECONDS = 5
_SLOW_PROBES = timedelta(hours=1)


class NightTurn(NamedTuple):
    """`judged` is the round that just ended. Then comes the next `item` with its `prompt`, or the closing `report`."""

    id: str
    judged: NightRound | None
    item: AgendaItem | None
    prompt: str | None
    done: bool
    report: NightReport | None
    lines: tuple[str, ...]


def _probes(night: NightTree, probes: Sequence[Probe]) -> tuple[ProbeResult, ...]:
    progress = night.owner.caller.progress
    return run_probes(probes, night.root, now=night.now(), progress=progress, env=NO_STALE_CACHES)


def start(state: State, limits: NightLimits, goal: str) -> NightTurn:
    if limits.max_cost:
        raise no_cost_reports(msg("an agent in a conversation"))
    say = state.say
    with exclusive(state) as fresh:
        night = new_night(fresh, new_id("n"), in_place=True)
        night.record_start(limits, goal, {"base": fresh.tree and fresh.tree.head})
    try:
        night.record_baseline(_probes(night, night.rules.probes))
        # What is changed before the first item is audited like any round.
        outside = AgendaItem("outside", "outside", state.file_language("Work before the first item"))
        begin_round(night, outside, night.now())
    except (ShiftkitError, KeyboardInterrupt):
        shutil.rmtree(night.folder.path(), ignore_errors=True)
        raise
    night.mark(limits.until)
    until = times.local_stamp(limits.until)
    lines = (
        say("Night {id} started, until {until}.", id=night.folder.id, until=until),
        *prohibitions(night.rules, say),
        say("Get the first item: `shiftkit night next`"),
    )
    return NightTurn(night.folder.id, None, None, None, False, None, lines)


def night_under_way(state: State) -> NightTree:
    unended = [folder for folder in night_folders(state.root) if folder.history.is_open_in_place]
    if not unended:
        why = msg(
            "no night is under way in this conversation; see `shiftkit night report`, or `shiftkit night start` one"
        )
        raise Refused(why, code="no_night")
    return NightTree(state, unended[-1])


def next_turn(night: NightTree) -> NightTurn:
    folder, say = night.folder, night.owner.say
    with folder.held(_LOCK_SECONDS):
        # Long after the deadline the changes may well be the owner's.
        is_left = night.now() > folder.history.limits.until + _round_time(night)
        begun = unjudged_round(night)
        judged = _judge(night, begun) if begun and not is_left else None
        verdict = (round_line(judged, say),) if judged else ()
        if reason := limit_reached(night.history, night.now()):
            report = _close(night, reason)
            over = say("The night is over. Stop, and give the owner this:")
            return NightTurn(folder.id, judged, None, None, True, report, (over, *report.lines))
        begun, prompt = next_round(night, night.now())
        folder.save("doing", {"text": say("round {number}: {text}", number=begun.number, text=begun.item.title)})
    return NightTurn(folder.id, judged, begun.item, prompt, False, None, (*verdict, *prompt.splitlines()))


def end(night: NightTree) -> NightReport:
    with night.folder.held(_LOCK_SECONDS):
        if (begun := unjudged_round(night)) and not _is_overdue(night, begun):
            _judge(night, begun, last=True)
        return _close(night, "ended")


def stop(night: NightTree) -> None:
    """It is the owner who stops a night, and the files may hold their edits by then. So nothing is rolled back."""
    with night.folder.held(_LOCK_SECONDS):
        _close(night, "stopped")


def _round_time(night: NightTree) -> timedelta:
    return timedelta(seconds=night.history.limits.round_timeout)


def _is_overdue(night: NightTree, begun: RoundStart) -> bool:
    return night.now() - begun.began > _round_time(night)


def _changed_code(night: NightTree, begun: RoundStart) -> list[TreeChange]:
    return night.code_changes(begun.tree, night.snapshot())


def _judge(night: NightTree, begun: RoundStart, *, last: bool = False) -> NightRound | None:
    """A round that never began is not counted: the time before the first item, or an item that was not touched."""
    state, until = night.read(), night.history.limits.until
    is_outside = begun.item.kind == "outside"
    if (is_outside or (last and NotesBefore.of(state) == begun.notes)) and not _changed_code(night, begun):
        night.folder.remove("hand")
        return None
    # The mark may have lapsed, and nothing that this round typed may count as the owner's.
    night.mark(until + _round_time(night) + _SLOW_PROBES)
    ending = timed_out(night) if _is_overdue(night, begun) and not is_outside else Ending("finished")
    result = judge_round(night, begun, ending, lambda probes: _probes(night, probes), night.now)
    night.mark(until)
    return result


def _close(night: NightTree, reason: Reason) -> NightReport:
    """A round that is still in hand is left as it is, and reported as unchecked."""
    begun, now = unjudged_round(night), night.now()
    unjudged = listed_paths(night, _changed_code(night, begun))[:MOST_LISTED] if begun else ()
    night.folder.remove("hand")
    return close_night(night, limit_reached(night.history, now) or reason, now, unjudged=unjudged)
