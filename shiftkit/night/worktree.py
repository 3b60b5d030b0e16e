"""The worktree and branch of a supervised night: made from the owner's files, and removed again."""

import shutil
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
    base = _snapshot_base(night)
    night.folder.complete_start({"base": base})
    night.folder.prepare("tree/x")
    nights.add_worktree(owner.git, night.top, branch, base)
    location = require_git(State(night.top, owner.caller))
    night.folder.save("place", night.folder.load("place") | {"git_dir": str(location.git_dir)})
    with files.machine_errors(msg("cannot prepare the night's worktree")):
        night.root.mkdir(parents=True, exist_ok=True)
        for name in (*owner.paths.state, *protection.guarded_files(owner.root, protection.agent_files())):
            _copy(owner.folder_of(name) / name, night.root / name, replace=name in owner.paths.state)


def _copy(source: Path, target: Path, *, replace: bool) -> None:
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    elif source.is_file() and (replace or not target.exists()):
        files.replace(target, source.read_bytes(), sync=False)


def _snapshot_base(night: NightTree) -> str:
    """The owner's HEAD, or a commit on top of it that has their uncommitted code."""
    snapshots = Snapshots(require_git(night.owner), night.folder.path("git"), private=False)
    head, tree = snapshots.head().commit, snapshots.take()
    committed = head or snapshots.empty()
    changes = [c for c in snapshots.changes(committed, tree) if not night.owner.paths.is_state(night.local(c.path))]
    if head and not changes:
        return head
    snapshot = snapshots.overlay(committed, tree, changes)
    return snapshots.commit(snapshot, head, "Snapshot the uncommitted work for a night", "shiftkit")


def remove_worktree(night: NightTree, *, keep_branch: bool = False) -> None:
    """A branch that someone has committed to since is theirs, and stays; so does one that is checked out."""
    git, history = night.owner.git, night.history
    nights.remove_worktree(git, night.top)
    if history.branch and not keep_branch and nights.branch_tip(git, history.branch) == history.tip:
        nights.delete_branch(git, history.branch)
