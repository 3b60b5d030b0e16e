"""The public facade. Each method loads only the code that it needs."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language, msg
from shiftkit.fronts import features
from shiftkit.workspace.roots import find_root, private_home
from shiftkit.workspace.state import Caller, State

if TYPE_CHECKING:
    from shiftkit.evidence.probes.results import ProbeResult
    from shiftkit.fronts.board.summary import Board
    from shiftkit.night.api import Night
    from shiftkit.notes.facts.api import Facts
    from shiftkit.setup.report import SetupResult
    from shiftkit.shift.audit import CheckResult
    from shiftkit.shift.capture import Capture
    from shiftkit.shift.initialising import InitResult
    from shiftkit.shift.notes import NoteArguments
    from shiftkit.shift.opening import Briefing, Report
    from shiftkit.shift.overview import WorktreeOverview
    from shiftkit.shift.relay import Relay
    from shiftkit.shift.search import SearchResult
    from shiftkit.shift.tidy import TidyResult
    from shiftkit.shift.timeline import Timeline
    from shiftkit.shift.work_summary import WorkSummary
    from shiftkit.team.decide import Decisions
    from shiftkit.team.handoffs.api import Handoffs
    from shiftkit.team.pipeline.listing import Pipeline
    from shiftkit.team.review.api import Reviews
    from shiftkit.team.rules.api import Rules
    from shiftkit.team.spend.api import Spending
    from shiftkit.team.tiers import Tiers
    from shiftkit.workspace.feature import Shown
    from shiftkit.workspace.merge.resolve import ResolveResult


def _system_clock() -> datetime:
    """`SHIFTKIT_NOW` fixes the time, for examples and tests."""
    return times.parse_stamp(os.environ.get("SHIFTKIT_NOW")) or datetime.now(UTC)


class Project:
    """A project's working state. Every call reads the files afresh, so one object can be kept.

    `root` defaults to the nearest project at or above the current folder, and `agent` as on the command line.
    `conversation` tells two agents of one name apart. `terminal` says that a person is typing, which owner-only
    acts need. `progress` is told what a long call is doing.
    """

    def __init__(
        self,
        root: str | os.PathLike[str] | None = None,
        *,
        agent: str | None = None,
        conversation: str | None = None,
        terminal: bool = False,
        clock: Callable[[], datetime] | None = None,
        progress: Callable[[str], None] | None = None,
    ) -> None:
        here = Path.cwd().resolve()
        self.root = find_root(here) if root is None else Path(root).expanduser().resolve()
        if not self.root.is_dir():
            raise BadInput(
                msg("{path} is not a folder; give the project's folder to --project", path=root), code="no_project"
            )
        folder = here if here.is_relative_to(self.root) else self.root
        self._caller = Caller(folder, clock or _system_clock, features.in_use, agent, conversation, terminal, progress)

    def _state(self, stream: str | None = None) -> State:
        return State(self.root, self._caller._replace(stream=stream))

    @property
    def language(self) -> str:
        """The language of reports: `en` or `zh`."""
        return self._state().say.value

    # A shift

    def init(self, *, language: str | None = None, private: bool = False) -> InitResult:
        """Create the state files that are missing. With `private`, no tracked file changes."""
        from shiftkit.shift.initialising import init
        from shiftkit.workspace.merge.driver import register_driver

        # Private state must outlive the linked worktree that it was asked for in.
        root = private_home(self.root) if private else self.root
        root.mkdir(parents=True, exist_ok=True)
        result = init(State(root, self._caller), language, private)
        register_driver(self._state())
        return result

    def open(self, *, probes: bool = True, full: bool = False, stream: str | None = None) -> Report:
        """Start a shift. `full` adds the briefing. `stream` names a line of work, which the conversation stays in."""
        state = self._state(stream)
        # Git works while the code loads, unless a probe may yet change the files.
        with nullcontext() if probes and state.settings.names("probes") else state.git.reading_ahead():
            from shiftkit.shift.opening import open_shift

            return open_shift(state, probes=probes, full=full)

    def context(
        self, *, budget: int = 9000, about: str | None = None, mark: bool = False, stream: str | None = None
    ) -> Briefing:
        """The briefing, in at most `budget` characters. `mark` notes locally that a shift began, as `open` does."""
        state = self._state(stream)
        with state.git.reading_ahead():
            from shiftkit.shift.opening import context

            return context(state, budget=budget, about=about, mark=mark)

    def capture(
        self, *, stream: str | None = None, idempotency_key: str | None = None, **notes: Unpack[NoteArguments]
    ) -> Capture:
        """Save notes, and any hand edits of STATUS.md, without ending the shift."""
        from shiftkit.shift.capture import capture
        from shiftkit.shift.notes import checked_notes

        return capture(self._state(stream), checked_notes(notes), idempotency_key)

    def relay(
        self,
        *,
        probes: bool = True,
        commit: bool | None = None,
        dry_run: bool = False,
        for_agent: str | None = None,
        stream: str | None = None,
        idempotency_key: str | None = None,
        **notes: Unpack[NoteArguments],
    ) -> Relay:
        """End the shift; with `for_agent`, that agent's interrupted one. `commit` defaults to the setting."""
        from shiftkit.shift.notes import checked_notes
        from shiftkit.shift.relay import preview_relay, relay

        state, checked = self._state(stream), checked_notes(notes)
        if dry_run:
            return preview_relay(state, checked, for_agent)
        return relay(state, checked, probes=probes, commit=commit, stand_in_for=for_agent, key=idempotency_key)

    def probe(self, *names: str) -> tuple[ProbeResult, ...]:
        """Approve and run these probes, or run all that are approved."""
        from shiftkit.evidence.probes.occasions import run_named

        return run_named(self._state(), names)

    def add_probe(
        self,
        name: str,
        command: str,
        *,
        when: Sequence[str] | None = None,
        timeout: float | None = None,
        inputs: Sequence[str] = (),
    ) -> bool:
        """Add a probe to `shiftkit.toml`. An empty `when` means on demand only.

        A night's retrospective only proposes it, and gets False.
        """
        from shiftkit.evidence.probes.occasions import add_probe
        from shiftkit.night.lessons import is_learning, propose_probe

        state = self._state()
        is_proposal = is_learning(state)
        (propose_probe if is_proposal else add_probe)(state, name, command, when=when, timeout=timeout, inputs=inputs)
        return not is_proposal

    def trust(self, *files: str, night: bool = False) -> tuple[str, ...]:
        """Approve these ignored files, and with `night` all that the settings have a night run. Returns what it was."""
        from shiftkit.night.approval import approve

        return approve(self._state(), files, night=night)

    def pipeline(self, unit: str | None = None, stage: str | None = None, *, confirm: bool = False) -> Pipeline:
        """Each unit of work against each stage. With a `stage`, `ok` says whether it can start.

        `confirm` records that a stale stage still holds for its inputs as they are now.
        """
        from shiftkit.team.pipeline.listing import pipeline

        return pipeline(self._state(), unit, stage, confirm=confirm)

    # Memory

    @property
    def facts(self) -> Facts:
        from shiftkit.notes.facts.api import Facts

        return Facts(self._state)

    def show(self, record_id: str) -> Shown:
        """Any record, with its history. A unique prefix of the id will do."""
        from shiftkit.shift.show import show

        return show(self._state(), record_id)

    def search(self, words: str, *, limit: int = 10) -> SearchResult:
        """The best matches among facts, packages, the trail and STATUS.md."""
        from shiftkit.shift.search import search

        return search(self._state(), words, limit)

    def log(
        self, *, since: str | None = None, author: str | None = None, path: str | None = None, limit: int = 20
    ) -> Timeline:
        """The shifts, newest first. `since` is a date, a duration or a relay's id."""
        from shiftkit.shift.timeline import timeline

        return timeline(self._state(), since=since, author=author, path=path, limit=limit)

    def summary(self, *, since: str | None = None) -> WorkSummary:
        """The work of this branch, or that `since` a date, a duration or a relay's id."""
        from shiftkit.shift.work_summary import work_summary

        return work_summary(self._state(), since)

    def check(
        self,
        *files: str,
        strict: bool = False,
        fix: bool = False,
        base: str | None = None,
        format: str = "text",
        restore: bool = False,
        void: int | None = None,
        quote: str | None = None,
    ) -> CheckResult:
        """Find stale notes and audit the state files; with `files`, only check those, each in its own repository.

        `strict` fails on an outdated note, and `fix` mends those that it can. `base` leaves out older marks.
        `format` is that of `lines`. `restore` appends removed records again; `void` sets aside a damaged line.
        """
        from shiftkit.shift.audit import CheckRequest, check

        return check(self._state(), files, CheckRequest(strict, fix, base, format, restore, void, quote))

    def tidy(self, *, dry_run: bool = False) -> TidyResult:
        """Move finished and old items out of STATUS.md, into a package."""
        from shiftkit.shift.tidy import tidy

        return tidy(self._state(), dry_run=dry_run)

    # Handoffs, the owner and the night

    @property
    def handoffs(self) -> Handoffs:
        from shiftkit.team.handoffs.api import Handoffs

        return Handoffs(self._state)

    @property
    def decisions(self) -> Decisions:
        from shiftkit.team.decide import Decisions

        return Decisions(self._state)

    @property
    def rules(self) -> Rules:
        from shiftkit.team.rules.api import Rules

        return Rules(self._state)

    @property
    def reviews(self) -> Reviews:
        from shiftkit.team.review.api import Reviews

        return Reviews(self._state)

    @property
    def spending(self) -> Spending:
        from shiftkit.team.spend.api import Spending

        return Spending(self._state)

    @property
    def tiers(self) -> Tiers:
        from shiftkit.team.tiers import Tiers

        return Tiers(self._state)

    @property
    def night(self) -> Night:
        from shiftkit.night.api import Night

        return Night(self._state)

    # Branches and shells

    def worktrees(self) -> WorktreeOverview:
        """Where the work stands in each working tree of the repository."""
        from shiftkit.shift.overview import overview

        return overview(self._state())

    def board(self, *folders: str | os.PathLike[str], html: bool = False) -> Board:
        """This project, or those up to two levels below the folders, for the owner. `html` adds the page."""
        from shiftkit.fronts.board.finding import find_projects
        from shiftkit.fronts.board.summary import gather

        roots = find_projects(self.root, [Path(folder).expanduser() for folder in folders])
        if not html:
            return gather(roots, self._caller, Path.cwd().resolve())
        from shiftkit.fronts.board.page import with_page

        return with_page(roots, self._caller)

    def resolve(self) -> ResolveResult:
        """Merge the state files that git left conflicted, and stage those that come out clean."""
        from shiftkit.workspace.merge.resolve import resolve

        return resolve(self._state())

    def setup(
        self,
        shells: Sequence[str] = (),
        *,
        user: bool = False,
        private: bool = False,
        dry_run: bool = False,
        check: bool = False,
        remove: bool = False,
        force: bool = False,
        agents: bool = False,
    ) -> SetupResult:
        """Wire shiftkit into the agent shells named, or found."""
        from shiftkit.setup.install import set_up
        from shiftkit.workspace.merge.driver import register_driver

        if user and private:
            raise BadInput(msg("--user and --private are two scopes; choose one"))
        state = self._state()
        result = set_up(
            self.root,
            shells,
            language=state.say,
            file_language=state.say if user else state.file_language,
            scope="user" if user else "private" if private else "project",
            home=Path.home(),
            env=os.environ,
            agents=agents,
            dry_run=dry_run,
            check=check,
            remove=remove,
            force=force,
        )
        if not (user or dry_run or check or remove):
            register_driver(state)
        return result


def report_language(root: str | os.PathLike[str] | None) -> Language:
    """For a front that has an error to show, which may be that the project cannot be read. Writes no cache."""
    try:
        project = Project(root)
        return State(project.root, project._caller, visiting=True).say
    except Exception:
        from shiftkit.fronts.output import likely_language

        return likely_language(Path(root or "."))
