"""The worktree and branch of a supervised night: made from the owner's files, and removed again."""

import shutil
from pathlib import Path

from shiftkit.base.errors import Refused
from shiftkit.night import guard
from shiftkit.night.site import Site, require_git
from shiftkit.night.snapshots import Snapshots, plain_git
from shiftkit.store import files
from shiftkit.workspace.workspace import Workspace


def add_worktree(site: Site, branch: str) -> None:
    """Check out a new branch, and copy in what no commit of it holds: the state and the agents' settings."""
    owner = site.owner
    if owner.git.read("branch", "--list", "night"):
        raise Refused(
            f"git cannot make {branch} beside the branch `night`; rename that: `git branch -m night NAME`",
            code="branch",
        )
    base = _snapshot_base(site)
    site.journal.complete_start({"base": base})
    site.journal.prepare("tree/x")
    owner.git.run("worktree", "add", "--quiet", "--no-track", "-b", branch, str(site.top), base, env=plain_git())
    place = require_git(Workspace(site.top, owner.caller))
    site.journal.save("place", site.journal.load("place") | {"git_dir": str(place.git_dir)})
    with files.machine_errors("prepare the night's worktree"):
        site.root.mkdir(parents=True, exist_ok=True)
        for name in (*owner.paths.state, *guard.guarded_files(owner.root, guard.agent_files())):
            _copy(owner.root / name, site.root / name, replace=name in owner.paths.state)


def _copy(source: Path, target: Path, *, replace: bool) -> None:
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    elif source.is_file() and (replace or not target.exists()):
        files.replace(target, source.read_bytes(), sync=False)


def _snapshot_base(site: Site) -> str:
    """The owner's HEAD, or a commit on top of it that has their uncommitted code."""
    snapshots = Snapshots(require_git(site.owner), site.journal.path("git"), private=False)
    head, tree = snapshots.head().commit, snapshots.take()
    committed = head or snapshots.empty()
    changes = [c for c in snapshots.changes(committed, tree) if not site.owner.paths.is_state(site.local(c))]
    if head and not changes:
        return head
    snapshot = snapshots.overlay(committed, tree, changes)
    return snapshots.commit(snapshot, head, "Snapshot the uncommitted work for a night", "shiftkit")


def remove_worktree(site: Site, *, keep_branch: bool = False) -> None:
    """A branch that someone has committed to since is theirs, and stays; so does one that is checked out."""
    git, story = site.owner.git, site.journal.story
    if git.attempt("worktree", "remove", "--force", "--force", str(site.top)).code:
        shutil.rmtree(site.top, ignore_errors=True)
        git.attempt("worktree", "remove", "--force", "--force", str(site.top))
    if story.branch and not keep_branch and git.read("rev-parse", f"refs/heads/{story.branch}") == story.tip:
        git.attempt("branch", "-D", story.branch)
