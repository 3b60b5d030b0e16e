"""Where a night works: a worktree of its own, or for a night in a conversation the checkout itself."""

import os
import posixpath
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from shiftkit.base import files, times
from shiftkit.base.errors import Refused
from shiftkit.base.git import nights
from shiftkit.base.git.repository import Git, Location
from shiftkit.base.git.snapshots import Snapshots, TreeChange
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, text_of
from shiftkit.base.secrets import mask
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.night import protection, shared
from shiftkit.night.approval import require_approval
from shiftkit.night.folder import NightFolder, folders_nearby, night_folders, unsettled
from shiftkit.night.history import NightHistory
from shiftkit.night.limits import NightLimits
from shiftkit.night.permissions import Permissions
from shiftkit.shift.capture import save_notes
from shiftkit.shift.notes import Notes
from shiftkit.workspace.attributes import ensure_attributes
from shiftkit.workspace.authority import NIGHT_MARK
from shiftkit.workspace.commit import write
from shiftkit.workspace.paths import ATTRIBUTES_FILE
from shiftkit.workspace.settings import SETTINGS_FILE, parse_settings
from shiftkit.workspace.state import State

# Python's cache goes by size and whole seconds, so it could pass off a rolled-back file as the restored one.
NO_STALE_CACHES = {"PYTHONDONTWRITEBYTECODE": "1"}


class NightTree:
    """A night's working tree, always read with the settings that the night started with."""

    def __init__(self, owner: State, folder: NightFolder) -> None:
        self.folder = folder
        saved = folder.load("place")
        self.in_place = bool(saved["in_place"])
        self.settings = parse_settings(saved["settings"])
        self.rules = protection.load_rules(self.settings)
        # In its own checkout the agent can edit the settings file itself.
        settings = self.settings if self.in_place else owner.settings
        # For the owner's settings, paths and language. Its logs and its time go stale: `reread` it for those.
        self.owner = State(owner.root, owner.caller, settings=settings, git=owner.git)
        self.agent: str | None = saved.get("agent")
        home = require_git(owner)
        self.prefix = home.prefix
        # It has the checkout's name, since some tools name a project after its folder.
        self.top = home.top if self.in_place else _holder(folder, text_of(saved, "holder")) / home.top.name
        self.root = owner.root if self.in_place else self.top / self.prefix
        self._git = owner.git if self.in_place else Git(self.root)

    def read(self) -> State:
        """The night's files as they are now."""
        caller = self.owner.caller._replace(folder=self.root, terminal=False)
        if not self.in_place:
            caller = caller._replace(agent=self.agent, conversation=self.folder.id)
        return State(self.root, caller, settings=self.settings, git=self._git)

    @property
    def history(self) -> NightHistory:
        return self.folder.history

    def now(self) -> datetime:
        return self.owner.caller.clock()

    @cached_property
    def snapshots(self) -> Snapshots:
        location = require_git(self.owner)
        if not self.in_place:
            location = location._replace(top=self.top, git_dir=Path(self.folder.load("place")["git_dir"]))
        return Snapshots(location, self.folder.path("git"))

    @cached_property
    def permissions(self) -> Permissions:
        return Permissions(self.folder, require_git(self.owner).common_dir / "objects")

    @property
    def kept_tree(self) -> str:
        """A supervised night's code so far: its branch, and the private files that no commit may hold."""
        return text_of(self.folder.load("kept"), "tree") or self.history.tip

    def restore(self, source: str, current: str, paths: Sequence[str]) -> None:
        """Make these files as they are in `source`. `current` is the snapshot that they differ in."""
        try:
            self.snapshots.restore(source, current, paths)
        finally:
            self.permissions.put_back(self.top, paths)

    def committable(self, changes: Sequence[TreeChange]) -> list[TreeChange]:
        return [change for change in changes if change.how == "D" or not self.permissions.is_private(change.path)]

    def snapshot(self) -> str:
        """With the state files and the protected ones, which git may be told to ignore."""
        names = [*self.owner.paths.state, *protection.guarded_files(self.root, protection.protected(self.rules))]
        return self.snapshots.take([self.prefix + name for name in names])

    def local(self, path: str) -> str:
        """A path from the top of the repository, as one from the project's root."""
        return posixpath.relpath(f"/{path}", f"/{self.prefix}")

    def is_code(self, change: TreeChange) -> bool:
        """All but the notes and records. The settings count as code here, so that the audit sees them."""
        path = self.local(change.path)
        return path in (SETTINGS_FILE, ATTRIBUTES_FILE) or not self.owner.paths.is_state(path)

    def code_changes(self, before: str, after: str) -> list[TreeChange]:
        return [change for change in self.snapshots.changes(before, after) if self.is_code(change)]

    @property
    def is_ready(self) -> bool:
        """False for a worktree that was never finished, or has been removed."""
        return self.root.is_dir() and (self.in_place or bool(self.folder.load("base")))

    def submodule_states(self) -> dict[str, str]:
        """Those of a worktree. A snapshot does not look into them."""
        return {path: nights.submodule_state(self.top / path) for path in self.folder.load("submodules")}

    def relink(self) -> None:
        """A round may have deleted the worktree's `.git` file."""
        if not self.in_place and self.top.is_dir() and not (self.top / ".git").exists():
            files.replace(self.top / ".git", os.fsencode(f"gitdir: {self.snapshots.location.git_dir}\n"))

    def show(self, doing: str) -> None:
        """Live progress. A terminal that has been closed must not keep the night from closing."""
        with suppress(OSError):
            if self.owner.caller.progress:
                self.owner.caller.progress(doing)

    def warn(self, text: str) -> None:
        """A line for the terminal, `night status` and the report."""
        line = mask(self.owner.say.render(text))
        self.folder.save("warnings", {"lines": [*self.folder.load("warnings").get("lines", ()), line]})
        self.show(line)

    def mark(self, until: datetime | None = None) -> None:
        """Make owner-only acts and paid actions refuse in this working tree; in a night's own, for good."""
        until = until or self.now() + times.LONGEST_DURATION
        self.read().local.save(NIGHT_MARK, {"night": self.folder.id, "until": times.stamp(until)})

    def record_start(self, limits: NightLimits, goal: str, fields: Record) -> None:
        cost = f"{limits.max_cost:.6f}" if limits.max_cost else None
        bounds = limits._asdict() | {"until": times.stamp(limits.until), "max_cost": cost}
        said = {"summary": self.owner.file_language("Night started"), "goal": mask(goal)}
        self.folder.add(self.read(), "night.start", said | bounds | fields)
        shared.begin(self.owner, self.folder, fields.get("branch") or self.owner.git.current_branch())
        for earlier in unsettled(self.owner.root):
            self.warn(self.owner.say("this night starts without the work of {id}, which is not adopted", id=earlier.id))

    def record_baseline(self, first_probes: Sequence[ProbeResult]) -> None:
        """Put the start into the trail, and record what the owner had typed, so that no round is taken to have."""
        state = self.read()
        self.folder.complete_start({"probes": {result.name: result.state for result in first_probes}})
        with write(state) as changes:
            ensure_attributes(changes.state)
            self.folder.copy_into(changes)
        found = changes.status.text
        with write(state) as changes:
            save_notes(changes, Notes())
        # What `adopt` merges from.
        self.folder.save("base", {"status": found})


def _holder(folder: NightFolder, saved: str) -> Path:
    """The folder that holds only the worktree, and is deleted with it. Release 0.2 kept it in the night's own."""
    return Path(saved) if Path(saved).name == folder.id else folder.path("tree")


def _new_holder(state: State, night_id: str) -> Path:
    """Outside the checkout: Node would find the owner's packages from in there, and their test runner the copy."""
    usual = Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")).resolve()
    if usual.is_relative_to(require_git(state).top.resolve()):
        return Path(tempfile.gettempdir(), night_id).resolve()
    return usual / "shiftkit" / "night" / night_id


def require_git(state: State) -> Location:
    if state.git.location is None:
        raise Refused(msg("a night needs git, to roll a bad round back; run `git init` first"), code="no_git")
    return state.git.location


def new_night(state: State, night_id: str, *, in_place: bool, agent: str | None = None) -> NightTree:
    """Make the night's folder. Call it with the write lock held, and record the start before letting go."""
    for folder in folders_nearby(state):
        if folder.is_running(state) or (folder.root == state.root and folder.history.is_open_in_place):
            why = msg(
                "night {id} is under way; see `shiftkit night status`, or end it with `shiftkit night stop`",
                id=folder.id,
            )
            raise Refused(why, code="night_running")
    require_approval(state.root, protection.load_rules(state.settings), in_place=in_place)
    if state.tree and state.tree.unmerged:
        why = msg("{file} has a merge conflict; finish the merge first", file=state.tree.unmerged[0])
        raise Refused(why, code="conflict")
    settings = files.read_text(state.path(SETTINGS_FILE), SETTINGS_FILE)
    sequence = 1 + max((folder.load("place")["sequence"] for folder in night_folders(state.root)), default=0)
    folder = NightFolder(state.root, night_id)
    saved = {"sequence": sequence, "in_place": in_place, "agent": agent, "settings": settings.text if settings else ""}
    saved |= {} if in_place else {"holder": str(_new_holder(state, night_id))}
    with files.machine_errors(msg("cannot prepare the night's files")):
        # It will hold copies of any of the owner's files.
        folder.prepare("place.json").parent.chmod(0o700)
    folder.save("place", saved)
    return NightTree(state, folder)
