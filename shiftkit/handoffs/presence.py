"""Whether a working tree has completed work, also where its files were edited afterwards."""

import re
from contextlib import suppress
from typing import NamedTuple

from shiftkit.base.errors import ShiftkitError
from shiftkit.drift.changes import commit_of
from shiftkit.drift.contents import ABSENT, Contents, short
from shiftkit.drift.position import recorded_names
from shiftkit.handoffs.handoff import Handoff, move_of
from shiftkit.handoffs.ledger import Ledger
from shiftkit.store import files
from shiftkit.store.records import Record, map_of, tag, texts_of
from shiftkit.workspace.state import State

# By handoff and content id, the lines of completed files that were not committed, and so are not in git.
_UNCOMMITTED = "handoffs/uncommitted.json"


class Presence(NamedTuple):
    """The work's paths that are not as they were completed. Those `edited` hold its changes all the same."""

    lacking: list[str]
    edited: list[str]


def keep_uncommitted(ledger: Ledger, handoff: Handoff, completion: Record) -> None:
    state = ledger.state
    loose = {
        path: name for path, name in map_of(completion, "files").items() if state.tree and path in state.tree.changed
    }
    lines = {name: sorted(found) for path, name in loose.items() if (found := _lines_here(state, path))}
    kept = {name: saved for name, saved in state.local.load(_UNCOMMITTED).items() if not ledger.is_closed(name)}
    state.local.try_save(_UNCOMMITTED, kept | {handoff.id: lines})


def presence(state: State, handoff: Handoff) -> Presence:
    found, wanted = Presence([], []), map_of(handoff.completion or {}, "files")
    contents = Contents(state)
    here = recorded_names(contents.since(None) or {}) if wanted else {}
    for path, content_id in wanted.items():
        now = here[path].after if path in here else ABSENT
        if now != content_id and not (now and contents.lf_id(path) == content_id):
            holds_it = now and _holds_changes(state, handoff, path, now, str(content_id))
            (found.edited if holds_it else found.lacking).append(path)
    return found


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
