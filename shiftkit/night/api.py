"""`Project.night`."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypedDict, Unpack

from shiftkit.base.errors import MachineError, Refused
from shiftkit.base.text import as_texts, one_line
from shiftkit.night.journal import NightJournal, journals, journals_nearby
from shiftkit.night.limits import Limits, Wishes, load_limits, load_rules
from shiftkit.night.report import NightReport, night_report
from shiftkit.night.site import Site, require_git
from shiftkit.night.story import stories
from shiftkit.store.records import find
from shiftkit.store.secrets import refuse_credentials
from shiftkit.workspace.authority import ROUND_VARIABLE
from shiftkit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from shiftkit.night.conversation import Turn
    from shiftkit.night.morning import Settled
    from shiftkit.night.planning import Plan

_STOP_SECONDS = 90


class Bounds(TypedDict, total=False):
    """`duration` is `--for`. Times and durations are written as on the command line."""

    duration: str | None
    until: str | None
    rounds: int | None
    round_timeout: str | None
    max_cost: float | None


class Night:
    """Unattended work. `night` names one by its id, and defaults to the latest."""

    def __init__(self, workspace: Callable[[], Workspace]) -> None:
        self._workspace = workspace

    def plan(self, *, shells: str | Sequence[str] = (), goal: str | None = None, **bounds: Unpack[Bounds]) -> Plan:
        """What a night would do. Nothing is started."""
        from shiftkit.night import crew, planning

        ws = self._workspace()
        names = [agent.name for agent in crew.named_shells(ws, as_texts(shells))] or [crew.own_name(ws)]
        return planning.plan(ws, names[0], _limits(ws, goal, bounds), one_line(goal or ""))

    def run(
        self,
        *,
        shells: str | Sequence[str] = (),
        command: str | None = None,
        goal: str | None = None,
        allow_api_key: bool = False,
        **bounds: Unpack[Bounds],
    ) -> NightReport:
        """Supervise a whole night of `shells` (`claude`, `codex`), or of a `command` that reads its prompt on stdin."""
        from shiftkit.night import crew, supervisor

        ws = self._outside_rounds("start another night")
        limits = _limits(ws, goal, bounds)
        agents = crew.choose_agents(ws, as_texts(shells), command, limits, allow_api_key)
        return supervisor.supervise(ws, agents, limits, one_line(goal or ""), keys=allow_api_key)

    def start(self, *, goal: str | None = None, **bounds: Unpack[Bounds]) -> Turn:
        """Begin a night in this checkout, for an agent that is already in a conversation."""
        from shiftkit.night import conversation

        ws = self._outside_rounds("start another night")
        return conversation.start(ws, _limits(ws, goal, bounds), one_line(goal or ""))

    def next(self) -> Turn:
        """Judge the round in hand, then give the next item or close the night."""
        from shiftkit.night import conversation

        return conversation.next_turn(conversation.open_site(self._workspace()))

    def end(self) -> NightReport:
        """Judge the round in hand and close the night. For one that is closed already, its report."""
        from shiftkit.night import conversation

        ws = self._workspace()
        if (known := journals(ws.root)) and not known[-1].story.branch and known[-1].story.end:
            return night_report(ws, known[-1].story, known[-1])
        return conversation.end(conversation.open_site(ws))

    def status(self) -> NightReport | None:
        """The night that is running in any of the repository's working trees, or else the latest, if any."""
        ws = self._workspace()
        known = journals_nearby(ws)
        journal = next((each for each in known if each.is_running(ws)), known[-1] if known else None)
        return night_report(ws, journal.story, journal) if journal else None

    def stop(self) -> NightReport:
        """End the night that is under way, and wait until none of its processes is left."""
        ws = self._outside_rounds("stop the night")
        unended = [journal for journal in journals_nearby(ws) if not journal.story.end]
        if not unended:
            raise Refused("no night is under way; the last one is in `shiftkit night report`", code="no_night")
        journal = max(reversed(unended), key=lambda each: each.is_running(ws))
        is_supervised = bool(journal.story.branch)
        journal.save("stop", {})
        deadline = time.monotonic() + _STOP_SECONDS
        while is_supervised and journal.is_held:
            if time.monotonic() > deadline:
                raise MachineError(f"night {journal.id} was told to stop and has not yet; see `shiftkit night status`")
            if not journal.records:
                raise Refused("the night was stopped before its first round", code="no_night")
        _close_if_abandoned(Site(Workspace(journal.root, ws.caller), journal))
        return night_report(ws, journal.story, journal)

    def report(self, night: str | None = None) -> NightReport:
        """The morning report."""
        ws = self._workspace()
        local = {journal.id: journal for journal in journals_nearby(ws)}
        known = {story.id: story for story in stories(ws.trail.records) if story.id not in local}
        known |= {name: journal.story for name, journal in local.items()}
        if not known:
            raise Refused("there has been no night yet; see `shiftkit night plan`", code="no_night")
        starts = [story.start for story in known.values()]
        start = find(starts, night, "night", "shiftkit log") if night else max(starts[::-1], key=lambda s: s["at"])
        return night_report(ws, known[start["id"]], local.get(start["id"]))

    def adopt(self, rounds: Sequence[int] = (), *, night: str | None = None) -> Settled:
        """Apply the kept rounds, or these, to the checkout, and import the night's records. Nothing is committed."""
        from shiftkit.night import morning

        with self._ended(night, "adopt") as site:
            return morning.adopt(site, rounds)

    def discard(self, *, night: str | None = None, keep_lessons: bool = False) -> Settled:
        """Drop a night's work. `keep_lessons` imports its facts and pitfalls all the same."""
        from shiftkit.night import morning

        with self._ended(night, "discard") as site:
            return morning.discard(site, keep_lessons=keep_lessons)

    def _outside_rounds(self, act: str) -> Workspace:
        if os.environ.get(ROUND_VARIABLE):
            raise Refused(f"a night round may not {act}; finish its item and stop", code="night")
        return self._workspace()

    @contextmanager
    def _ended(self, night: str | None, act: str) -> Iterator[Site]:
        ws = self._outside_rounds(f"{act} a night")
        journal = _to_settle(journals(ws.root), night, act)
        if journal.is_running(ws):
            raise Refused(f"night {journal.id} is still running; `shiftkit night stop` ends it", code="night_running")
        site = Site(ws, journal)
        _close_if_abandoned(site)
        with journal.held(_STOP_SECONDS):
            yield site


def _limits(ws: Workspace, goal: str | None, bounds: Bounds) -> Limits:
    """Everything that could refuse a night is read before anything is written."""
    limits = load_limits(ws.settings, Wishes(**bounds), ws.now)
    load_rules(ws.settings)
    refuse_credentials(goal)
    require_git(ws)
    return limits


def _to_settle(known: Sequence[NightJournal], night: str | None, act: str) -> NightJournal:
    if not known:
        raise Refused(f"there is no night to {act} in this checkout; see `shiftkit night plan`", code="no_night")
    if night:
        wanted = find([journal.story.start for journal in known], night, "night", "shiftkit night report")["id"]
        return next(journal for journal in known if journal.id == wanted)
    # A repeated command must not land on an older night, so only the latest is ever the default.
    return known[-1]


def _close_if_abandoned(site: Site) -> None:
    from shiftkit.night import conversation, supervisor

    if site.journal.story.end:
        return
    if site.in_place:
        conversation.stop(site)
        return
    with site.journal.held(1):
        supervisor.close_abandoned(site)
