"""The files that a holder changed, by content id, and whether a working tree has that work, even if edited since."""

import re
from contextlib import suppress

from shiftkit.base import files
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.git.repository import Git
from shiftkit.base.records import Record, map_of, tag, texts_of
from shiftkit.evidence.drift.changes import commit_of
from shiftkit.evidence.drift.position import FILES_CAP, printable, recorded_names
from shiftkit.team.handoffs.artifacts import git_position
from shiftkit.team.handoffs.handoff import Handoff, move_of
from shiftkit.team.handoffs.ledger import Ledger
from shiftkit.workspace.contents import ABSENT, Contents, short
from shiftkit.workspace.state import State

WORK_CAP = 2000
_REFLOG_CAP = 2000
# How the reflog words a commit that was made in this working tree.
_MADE_HERE = ("commit", "cherry-pick", "revert", "am:")
# By handoff and content id, the lines of completed files that were not committed, and so are not in git.
_UNCOMMITTED = "handoffs/uncommitted.json"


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


def keep_uncommitted(ledger: Ledger, handoff: Handoff, done: Record) -> None:
    state = ledger.state
    loose = {path: name for path, name in map_of(done, "files").items() if state.tree and path in state.tree.changed}
    lines = {name: sorted(found) for path, name in loose.items() if (found := _lines_here(state, path))}
    kept = {name: saved for name, saved in state.local.load(_UNCOMMITTED).items() if not ledger.is_closed(name)}
    state.local.try_save(_UNCOMMITTED, kept | {handoff.id: lines})


def presence(state: State, handoff: Handoff) -> tuple[list[str], list[str]]:
    """The work's paths that are not as they were completed: those that lack its changes, and those that hold them."""
    lacking: list[str] = []
    edited: list[str] = []
    contents, wanted = Contents(state), map_of(handoff.completion or {}, "files")
    here = recorded_names(contents.since(None) or {}) if wanted else {}
    for path, content_id in wanted.items():
        now = here[path].after if path in here else ABSENT
        if now != content_id and not (now and contents.lf_id(path) == content_id):
            holds_it = now and _holds_changes(state, handoff, path, now, str(content_id))
            (edited if holds_it else lacking).append(path)
    return lacking, edited


def _holds_changes(state: State, handoff: Handoff, path: str, now: str, completed: str) -> bool:
    """All the work's new lines are there and none that it removed; or it is in the history and some of them last."""
    before, after = _lines_before(state, handoff, path), _lines_completed(state, handoff, completed)
    present = _lines_here(state, path)
    if before is None or after is None or present is None or now in _earlier_versions(state, handoff, path):
        return False
    added, removed = after - before, before - after
    if (added or removed) and added <= present and not removed & present:
        return True
    return bool(added & present) and completed in _versions(state, "HEAD", path)


def _earlier_versions(state: State, handoff: Handoff, path: str) -> set[str]:
    """What the file held while the work was not yet finished."""
    head = commit_of(handoff.completion or {}, "head")
    rounds = (str(map_of(r, "files").get(path)) for r in handoff.records if move_of(r) == "complete")
    return {*rounds, *(_versions(state, head, path) if head else ())}


def _versions(state: State, commit: str, path: str) -> set[str]:
    """The content ids that the path has had, up to this commit."""
    return {short(content_id) for _, content_id in state.git.versions(commit, [path])}


def _lines_before(state: State, handoff: Handoff, path: str) -> set[str] | None:
    base = commit_of(handoff.completion or {}, "base")
    if base is None or not state.git.has_object(base):
        return None
    return _lines(state.git.file_at(base, path) or b"")


def _lines_completed(state: State, handoff: Handoff, content_id: str) -> set[str] | None:
    if not re.fullmatch(r"[0-9a-f]+", content_id):
        return None
    saved = (map_of(tree.local.load(_UNCOMMITTED), handoff.id) for tree in (state, *state.siblings))
    kept = next((set(texts_of(each, content_id)) for each in saved if content_id in each), None)
    return kept or _lines(state.git.blob(content_id))


def _lines_here(state: State, path: str) -> set[str] | None:
    with suppress(ShiftkitError):
        return _lines(files.read_bytes(state.path(path), path))
    return None


def _lines(data: bytes | None) -> set[str] | None:
    """A tag for each line that is not blank; None for what is not text."""
    if data is None or b"\0" in data:
        return None
    return {tag(line.decode("latin-1")) for line in data.splitlines() if line.strip()}
