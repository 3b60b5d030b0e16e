"""The files that a holder changed, by content id."""

from shiftkit.drift.changes import commit_of
from shiftkit.drift.contents import Contents
from shiftkit.drift.position import FILES_CAP, printable, recorded_names
from shiftkit.git.repository import Git
from shiftkit.handoffs.artifacts import git_position
from shiftkit.handoffs.handoff import Handoff
from shiftkit.store.records import Record, map_of
from shiftkit.workspace.state import State

WORK_CAP = 2000
_REFLOG_CAP = 2000
# How the reflog words a commit that was made in this working tree.
_MADE_HERE = ("commit", "cherry-pick", "revert", "am:")


def starting_point(state: State) -> Record:
    """For an accept: what was already there is not the holder's work."""
    dirty = sorted(recorded_names(Contents(state).uncommitted).items())[:FILES_CAP]
    return git_position(state) | {"dirty": {path: change.after for path, change in dirty}}


def work_done(state: State, handoff: Handoff) -> Record:
    """For a completion: in `files`, the content id of each path that the work changed since the commit `base`."""
    if state.tree is None:
        return {}
    # What an earlier claim left in this working tree is part of the work.
    claim = next((each for each in handoff.claims if each.get("tree") == state.tree_tag), {})
    contents, dirty, base = Contents(state), map_of(claim, "dirty"), commit_of(claim, "head")
    changes = contents.since(base)
    if changes is None:
        default = state.git.default_branch()
        base = (default and state.git.merge_base("HEAD", default)) or state.tree.head
        changes = contents.since(base) or {}
    changed = {path: c.after for path, c in recorded_names(changes).items() if dirty.get(path) != c.after}
    pulled = _pulled_in(state.git, base).difference(recorded_names(contents.uncommitted)) if base else set()
    # If all of it was pulled in, the work was done elsewhere and that is the work.
    work = sorted(changed.keys() - pulled or changed)
    listed = {path: changed[path] for path in work[:WORK_CAP]}
    return git_position(state) | {"base": listed and base, "files": listed, "unlisted": len(work[WORK_CAP:]) or None}


def _pulled_in(git: Git, base: str) -> set[str]:
    """The paths changed only by commits from elsewhere, by way of the default branch. Empty with no reflog."""
    default = git.default_branch()
    moves = git.head_moves(_REFLOG_CAP)
    start = max((place for place, (commit, _) in enumerate(moves) if commit == base), default=0)
    if not default or not start:
        return set()
    own = {commit for commit, how in moves[:start] if how.startswith(_MADE_HERE)}
    own.update(git.commits_since(base, default))
    return set(map(printable, git.paths_touched(set(git.commits_since(base)) - own) - git.paths_touched(own)))
