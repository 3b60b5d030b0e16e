"""Where a night works: a worktree of its own, or for a night in a conversation the checkout itself."""

import os
import posixpath
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from shiftkit.base import times
from shiftkit.base.errors import Refused
from shiftkit.git.repository import Git, Location
from shiftkit.night import guard
from shiftkit.night.journal import NightJournal, journals, journals_nearby, unsettled
from shiftkit.night.limits import Limits, load_rules
from shiftkit.night.snapshots import Change, Snapshots
from shiftkit.probes.results import ProbeResult
from shiftkit.settings import SETTINGS_FILE, parse_settings
from shiftkit.shift.capture import save_notes
from shiftkit.shift.notes import Notes
from shiftkit.store import files
from shiftkit.store.records import Record
from shiftkit.store.secrets import mask
from shiftkit.workspace.attributes import ensure_attributes
from shiftkit.workspace.authority import NIGHT_MARK
from shiftkit.workspace.paths import ATTRIBUTES_FILE
from shiftkit.workspace.transaction import write
from shiftkit.workspace.workspace import Workspace

# Python's cache goes by size and whole seconds, so it could pass off a rolled-back file as the restored one.
NO_STALE_CACHES = {"PYTHONDONTWRITEBYTECODE": "1"}


class Site:
    """A night's working tree, always read with the settings that the night started with."""

    def __init__(self, owner: Workspace, journal: NightJournal) -> None:
        self.owner = owner
        self.journal = journal
        self._saved = journal.load("place")
        self.in_place = bool(self._saved["in_place"])
        self.settings = parse_settings(self._saved["settings"])
        self.rules = load_rules(self.settings)
        if self.in_place:
            # The agent can edit the file itself.
            owner.settings = self.settings
        self.agent: str | None = self._saved.get("agent")
        home = require_git(owner)
        self.prefix = home.prefix
        # It has the checkout's name, since some tools name a project after its folder.
        self.top = home.top if self.in_place else journal.path(f"tree/{home.top.name}")
        self.root = owner.root if self.in_place else self.top / self.prefix
        self._git = owner.git if self.in_place else Git(self.root)

    def workspace(self) -> Workspace:
        caller = self.owner.caller._replace(folder=self.root, terminal=False)
        if not self.in_place:
            caller = caller._replace(agent=self.agent, conversation=self.journal.id)
        ws = Workspace(self.root, caller)
        ws.settings, ws.git = self.settings, self._git
        return ws

    @cached_property
    def snapshots(self) -> Snapshots:
        place = require_git(self.owner)
        if not self.in_place:
            place = place._replace(top=self.top, git_dir=Path(self.journal.load("place")["git_dir"]))
        return Snapshots(place, self.journal.path("git"), private=self.in_place)

    def snapshot(self) -> str:
        """With the state files and the protected ones, which git may be told to ignore."""
        names = [*self.owner.paths.state, *guard.guarded_files(self.root, guard.protected(self.rules))]
        return self.snapshots.take([self.prefix + name for name in names])

    def local(self, change: Change) -> str:
        """The path from the project's root."""
        return posixpath.relpath(f"/{change.path}", f"/{self.prefix}")

    def code(self, changes: Sequence[Change]) -> list[Change]:
        """All but the notes and records. The settings count as code here, so that the audit sees them."""
        settings = (SETTINGS_FILE, ATTRIBUTES_FILE)
        return [c for c in changes if self.local(c) in settings or not self.owner.paths.is_state(self.local(c))]

    @property
    def is_ready(self) -> bool:
        """False for a worktree that was never finished, or has been removed."""
        return self.root.is_dir() and (self.in_place or bool(self.journal.load("base")))

    def relink(self) -> None:
        """Without its `.git` file the worktree is a folder of the owner's checkout, and git would act on that."""
        if not self.in_place and self.top.is_dir() and not (self.top / ".git").exists():
            files.replace(self.top / ".git", os.fsencode(f"gitdir: {self.snapshots.place.git_dir}\n"))

    def show(self, doing: str) -> None:
        """Live progress. A terminal that has been closed must not keep the night from closing."""
        with suppress(OSError):
            if self.owner.caller.progress:
                self.owner.caller.progress(doing)

    def warn(self, text: str) -> None:
        """A line for the terminal, `night status` and the report."""
        self.journal.save("warnings", {"lines": [*self.journal.load("warnings").get("lines", ()), mask(text)]})
        self.show(mask(text))

    def mark(self, until: datetime | None = None) -> None:
        """Make owner-only acts and paid actions refuse in this working tree; in a night's own, for good."""
        until = until or self.owner.now + times.LONGEST_DURATION
        self.workspace().local.save(NIGHT_MARK, {"night": self.journal.id, "until": times.stamp(until)})

    def record_start(self, limits: Limits, goal: str, fields: Record) -> None:
        cost = f"{limits.max_cost:.6f}" if limits.max_cost else None
        bounds = limits._asdict() | {"until": times.stamp(limits.until), "max_cost": cost}
        said = {"summary": self.owner.file_language("Night started", "夜班开始"), "goal": mask(goal)}
        self.journal.add(self.workspace(), "night.start", said | bounds | fields)
        for earlier in unsettled(self.owner.root):
            self.warn(
                self.owner.say(
                    f"this night starts without the work of {earlier.id}, which is not adopted",
                    f"{earlier.id} 尚未采纳，本次夜班不含它的成果",
                )
            )

    def open_books(self, first_probes: Sequence[ProbeResult]) -> None:
        """Put the start into the trail, and book what the owner had typed, so that no round is taken to have."""
        ws = self.workspace()
        self.journal.complete_start({"probes": {result.name: result.state for result in first_probes}})
        with write(ws) as tx:
            ensure_attributes(ws)
            self.journal.copy_into(tx)
        found = ws.or_template(ws.status).text
        with write(ws) as tx:
            save_notes(tx, Notes())
        # What `adopt` merges from.
        self.journal.save("base", {"status": found})


def require_git(ws: Workspace) -> Location:
    if ws.git.location is None:
        raise Refused("a night needs git, to roll a bad round back; run `git init` first", code="no_git")
    return ws.git.location


def new_site(ws: Workspace, night_id: str, *, in_place: bool, agent: str | None = None) -> Site:
    """Make the night's folder. Call it with the write lock held, and record the start before letting go."""
    for journal in journals_nearby(ws):
        if journal.is_running(ws) or (journal.root == ws.root and journal.story.is_open_in_place):
            raise Refused(
                f"night {journal.id} is under way; see `shiftkit night status`, or end it with `shiftkit night stop`",
                code="night_running",
            )
    if ws.tree and ws.tree.unmerged:
        raise Refused(f"{ws.tree.unmerged[0]} has a merge conflict; finish the merge first", code="conflict")
    settings = files.read_text(ws.path(SETTINGS_FILE), SETTINGS_FILE)
    sequence = 1 + max((journal.load("place")["sequence"] for journal in journals(ws.root)), default=0)
    journal = NightJournal(ws.root, night_id)
    place = {"sequence": sequence, "in_place": in_place, "agent": agent, "settings": settings.text if settings else ""}
    journal.save("place", place)
    return Site(ws, journal)
