"""`Project.night`."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Unpack

from shiftkit.base.errors import MachineError, Refused
from shiftkit.base.messages import msg
from shiftkit.base.records import find
from shiftkit.base.secrets import refuse_credentials
from shiftkit.base.text import as_texts, one_line
from shiftkit.night import adoption, conversation, planning, supervisor
from shiftkit.night.adoption import NightSettlement
from shiftkit.night.agents import Agent, choose_agents, named_shells, own_name
from shiftkit.night.conversation import NightTurn
from shiftkit.night.folder import folders_nearby, known_nights, night_folders
from shiftkit.night.limits import NightBounds, NightLimits, load_limits
from shiftkit.night.night_tree import NightTree, require_git
from shiftkit.night.planning import NightPlan
from shiftkit.night.protection import load_rules
from shiftkit.night.report import NightReport, night_report
from shiftkit.workspace.authority import ROUND_VARIABLE
from shiftkit.workspace.state import State

_STOP_SECONDS = 90


class Night:
    """Unattended work. `night` names one by its id, and defaults to the latest."""

    def __init__(self, read: Callable[[], State]) -> None:
        self._read = read

    def plan(
        self, *, shells: str | Sequence[str] = (), goal: str | None = None, **bounds: Unpack[NightBounds]
    ) -> NightPlan:
        """What a night would do. Nothing is started."""
        state = self._read()
        agents = named_shells(state, as_texts(shells)) or [Agent(own_name(state))]
        return planning.plan(state, agents, _limits(state, goal, bounds), one_line(goal or ""))

    def run(
        self,
        *,
        shells: str | Sequence[str] = (),
        command: str | None = None,
        goal: str | None = None,
        allow_api_key: bool = False,
        **bounds: Unpack[NightBounds],
    ) -> NightReport:
        """Supervise a whole night of `shells` (`claude`, `codex`), or of a `command` that reads its prompt on stdin."""
        state = self._outside_rounds("run")
        limits = _limits(state, goal, bounds)
        agents = choose_agents(state, as_texts(shells), command, limits, allow_api_key)
        return supervisor.supervise(state, agents, limits, one_line(goal or ""), keys=allow_api_key)

    def start(self, *, goal: str | None = None, **bounds: Unpack[NightBounds]) -> NightTurn:
        """Begin a night in this checkout, for an agent that is already in a conversation."""
        state = self._outside_rounds("start")
        return conversation.start(state, _limits(state, goal, bounds), one_line(goal or ""))

    def next(self) -> NightTurn:
        """Judge the round in hand, then give the next item or close the night."""
        return conversation.next_turn(conversation.night_under_way(self._read()))

    def end(self) -> NightReport:
        """Judge the round in hand and close the night. For one that is closed already, its report."""
        state = self._read()
        if (known := night_folders(state.root)) and not known[-1].history.branch and known[-1].history.end:
            return night_report(state, known[-1].history)
        return conversation.end(conversation.night_under_way(state))

    def status(self) -> NightReport | None:
        """The night that is running in any of the repository's working trees, or else the latest, if any."""
        state = self._read()
        known = folders_nearby(state)
        folder = next((each for each in known if each.is_running(state)), known[-1] if known else None)
        return night_report(state, folder.history) if folder else None

    def stop(self) -> NightReport:
        """End the night that is under way, and wait until none of its processes is left."""
        state = self._outside_rounds("stop")
        unended = [folder for folder in folders_nearby(state) if not folder.history.end]
        if not unended:
            raise Refused(msg("no night is under way; the last one is in `shiftkit night report`"), code="no_night")
        folder = max(reversed(unended), key=lambda each: each.is_running(state))
        is_supervised = bool(folder.history.branch)
        folder.save("stop", {})
        deadline = time.monotonic() + _STOP_SECONDS
        while is_supervised and folder.is_held:
            if time.monotonic() > deadline:
                why = msg("night {id} was told to stop and has not yet; see `shiftkit night status`", id=folder.id)
                raise MachineError(why)
            if not folder.records:
                raise Refused(msg("the night was stopped before its first round"), code="no_night")
        _close_if_abandoned(NightTree(State(folder.root, state.caller), folder))
        return night_report(state.reread(), folder.history)

    def report(self, night: str | None = None) -> NightReport:
        """The morning report."""
        state = self._read()
        known = {history.id: history for history in known_nights(state)}
        if not known:
            raise Refused(msg("there has been no night yet; see `shiftkit night plan`"), code="no_night")
        starts = [history.start for history in known.values()]
        start = find(starts, night, msg("night"), "shiftkit log") if night else max(starts[::-1], key=lambda s: s["at"])
        return night_report(state, known[start["id"]])

    def adopt(self, rounds: Sequence[int] = (), *, night: str | None = None) -> NightSettlement:
        """Apply the kept rounds, or these, to the checkout, and import the night's records. Nothing is committed."""
        with _ended(self._outside_rounds("adopt"), night) as ended:
            return adoption.adopt(ended, rounds)

    def discard(self, *, night: str | None = None, keep_lessons: bool = False) -> NightSettlement:
        """Drop a night's work. `keep_lessons` imports its facts and pitfalls all the same."""
        with _ended(self._outside_rounds("discard"), night) as ended:
            return adoption.discard(ended, keep_lessons=keep_lessons)

    def _outside_rounds(self, verb: str) -> State:
        if os.environ.get(ROUND_VARIABLE):
            why = msg("a night round may not run `night {verb}`; finish its item and stop", verb=verb)
            raise Refused(why, code="night")
        return self._read()


@contextmanager
def _ended(state: State, night_id: str | None) -> Iterator[NightTree]:
    if not (known := night_folders(state.root)):
        raise Refused(msg("this checkout has no night; see `shiftkit night plan`"), code="no_night")
    # A repeated command must not land on an older night, so only the latest is ever the default.
    folder = known[-1]
    if night_id:
        wanted = find([each.history.start for each in known], night_id, msg("night"), "shiftkit night report")["id"]
        folder = next(each for each in known if each.id == wanted)
    if folder.is_running(state):
        why = msg("night {id} is still running; `shiftkit night stop` ends it", id=folder.id)
        raise Refused(why, code="night_running")
    night = NightTree(state, folder)
    _close_if_abandoned(night)
    with folder.held(_STOP_SECONDS):
        yield night


def _limits(state: State, goal: str | None, bounds: NightBounds) -> NightLimits:
    """Everything that could refuse a night is read before anything is written."""
    limits = load_limits(state.settings, bounds, state.now)
    load_rules(state.settings)
    refuse_credentials(goal)
    require_git(state)
    return limits


def _close_if_abandoned(night: NightTree) -> None:
    if night.history.end:
        return
    if night.in_place:
        conversation.stop(night)
        return
    with night.folder.held(1):
        supervisor.close_abandoned(night)
