"""The worktree and branch of a supervised night: made from the owner's files, and removed again."""

import os
from contextlib import suppress
from pathlib import Path

from shiftkit.base import files
from shiftkit.base.errors import Refused
from shiftkit.base.git import nights
from shiftkit.base.git.history import NIGHT_BRANCHES
from shiftkit.base.git.snapshots import Snapshots
from shiftkit.base.messages import msg
from shiftkit.night import protection
from shiftkit.night.night_tree import NightTree, require_git
from shiftkit.workspace.state import State


def add_worktree(night: NightTree, branch: str) -> None:
    """Check out a new branch, and copy in what no commit of it holds: the state and the agents' settings."""
    owner = night.owner
    if nights.branch_tip(owner.git, NIGHT_BRANCHES.rstrip("/")):
        why = msg(
            "git cannot make {branch} beside the branch `night`; rename that: `git branch -m night NAME`", branch=branch
        )
        raise Refused(why, code="branch")
    base, tree = _snapshot_base(night)
    night.folder.complete_start({"base": base})
    with files.machine_errors(msg("cannot make {folder}; set XDG_STATE_HOME", folder=night.top.parent)):
        night.top.parent.mkdir(mode=0o700, parents=True)
    nights.add_worktree(owner.git, night.top, branch, base)
    location = require_git(State(night.top, owner.caller))
    night.folder.save("place", night.folder.load("place") | {"git_dir": str(location.git_dir)})
    night.folder.save("kept", {"tree": tree})
    night.snapshots.restore(tree, base, (change.path for change in night.snapshots.changes(base, tree)))
    night.folder.save("submodules", nights.copy_submodules(require_git(owner).top, night.top))
    with files.machine_errors(msg("cannot prepare the night's worktree")):
        night.root.mkdir(parents=True, exist_ok=True)
        for name in owner.paths.state:
            _copy(owner.path(name), night.root / name)
        for name in protection.guarded_files(owner.root, protection.agent_files()):
            # A link that was checked out must not be filled with what it leads to in the owner's checkout.
            if not os.path.lexists(target := night.root / name) and Path(os.path.realpath(target)) == target:
                _copy(owner.root / name, target)
    night.permissions.put_back(night.top, night.snapshots.paths(tree))


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        for inner in source.iterdir():
            if not inner.is_symlink():
                _copy(inner, target / inner.name)
    elif source.is_file():
        files.write_new(target, source.read_bytes(), like=source, sync=False)


def _snapshot_base(night: NightTree) -> tuple[str, str]:
    """The owner's HEAD, or a commit on top of it that has their uncommitted code; and that with their private files."""
    snapshots = Snapshots(require_git(night.owner), night.folder.path("git"))
    head, tree = snapshots.head().commit, snapshots.take()
    night.permissions.note(snapshots.location.top, snapshots.paths(tree))
    committed = head or snapshots.empty()
    changes = [c for c in snapshots.changes(committed, tree) if not night.owner.paths.is_state(night.local(c.path))]
    if (public := night.committable(changes)) or not head:
        snapshot = snapshots.overlay(committed, tree, public)
        head = snapshots.commit(snapshot, head, "Snapshot the uncommitted work for a night", "shiftkit")
    return head, snapshots.overlay(committed, tree, changes)


def remove_worktree(night: NightTree, *, keep_branch: bool = False) -> None:
    """A branch that someone has committed to since is theirs, and stays; so does one that is checked out."""
    git, history = night.owner.git, night.history
    nights.remove_worktree(git, night.top)
    with suppress(OSError):
        night.top.parent.rmdir()
    if history.branch and not keep_branch and nights.branch_tip(git, history.branch) == history.tip:
        nights.delete_branch(git, history.branch)
