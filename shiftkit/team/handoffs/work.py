"""The files that a holder changed, by content id, and how they stand in another working tree."""

from shiftkit.base.git.repository import Git
from shiftkit.base.records import Record, map_of
from shiftkit.evidence.drift.changes import commit_of
from shiftkit.evidence.drift.position import FILES_CAP
from shiftkit.team.handoffs.artifacts import git_position
from shiftkit.team.handoffs.handoff import Handoff, move_of
from shiftkit.workspace.contents import ABSENT, NO_COMMIT, Contents, printable, short
from shiftkit.workspace.state import State

WORK_CAP = 2000
_REFLOG_CAP = 2000
# How the reflog words a commit that was made in this working tree.
_MADE_HERE = ("commit", "cherry-pick", "revert", "am:")


def starting_point(state: State) -> Record:
    """For an accept: what was already there is not the holder's work."""
    now = Contents(state).snapshot() if state.tree else None
    return git_position(state) | {"dirty": dict(sorted(now.files.items())[:FILES_CAP]) if now else {}}


def work_done(state: State, handoff: Handoff) -> Record:
    """For a completion: in `files`, the content id of each path that the work changed since the commit `base`."""
    if state.tree is None:
        return {}
    # What an earlier claim left in this working tree is part of the work.
    claim = next((each for each in handoff.claims if each.get("tree") == state.tree_tag), {})
    contents, dirty, base = Contents(state), map_of(claim, "dirty"), commit_of(claim, "head")
    if (now := contents.against(base or NO_COMMIT)) is None:
        default = state.git.default_branch()
        base = (default and state.git.merge_base("HEAD", default)) or state.tree.head
        now = contents.against(base or NO_COMMIT)
    changed = {path: each for path, each in now.files.items() if dirty.get(path) != each} if now else {}
    pulled = _pulled_in(state.git, base).difference(map(printable, contents.uncommitted)) if base else set()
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


def presence(state: State, handoff: Handoff) -> tuple[list[str], list[str]]:
    """The paths that are not as completed: first those that are gone or in an earlier version, then the rest."""
    completion, contents = handoff.completion or {}, Contents(state)
    wanted = map_of(completion, "files")
    whole = contents.against(NO_COMMIT) if wanted else None
    now = {path: whole.files.get(path, ABSENT) if whole else ABSENT for path in wanted}
    differing = [p for p, each in wanted.items() if now[p] != each and not (now[p] and contents.lf_id(p) == each)]
    earlier = {(path, ABSENT) for path in differing}
    for record in (each for each in handoff.records if move_of(each) == "complete"):
        earlier |= {(path, str(each)) for path, each in map_of(record, "files").items()}
    for commit in filter(None, {commit_of(completion, "base"), commit_of(completion, "head")}):
        earlier |= {(path, short(each)) for path, each in state.git.versions(commit, differing)}
    # A file that the work removed holds none of it.
    lacking = [path for path in differing if (path, now[path]) in earlier or not wanted[path]]
    return lacking, [path for path in differing if path not in lacking]
