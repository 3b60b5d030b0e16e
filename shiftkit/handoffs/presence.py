"""Whether a working tree has completed work, also where its files were edited afterwards."""

import re
from contextlib import suppress
from typing import NamedTuple

from shiftkit.base.errors import ShiftkitError
from shiftkit.drift.changes import commit_of
from shiftkit.drift.contents import ABSENT, Contents, short
from shiftkit.drift.position import recorded_names
from shiftkit.handoffs.ledger import Ledger
from shiftkit.handoffs.state import Handoff, step_of
from shiftkit.store import files
from shiftkit.store.records import Record, map_of, tag, texts_of
from shiftkit.workspace.workspace import Workspace

# By handoff and content id, the lines of completed files that were not committed, and so are not in git.
_UNCOMMITTED = "handoffs/uncommitted.json"


class Presence(NamedTuple):
    """The work's paths that are not as they were completed. Those `edited` hold its changes all the same."""

    lacking: list[str]
    edited: list[str]


def keep_uncommitted(ledger: Ledger, handoff: Handoff, completion: Record) -> None:
    ws = ledger.ws
    loose = {path: name for path, name in map_of(completion, "files").items() if ws.tree and path in ws.tree.changed}
    lines = {name: sorted(found) for path, name in loose.items() if (found := _lines_here(ws, path))}
    kept = {name: saved for name, saved in ws.local.load(_UNCOMMITTED).items() if not ledger.is_closed(name)}
    ws.local.try_save(_UNCOMMITTED, kept | {handoff.id: lines})


def presence(ws: Workspace, handoff: Handoff) -> Presence:
    found, wanted = Presence([], []), map_of(handoff.completion or {}, "files")
    contents = Contents(ws)
    here = recorded_names(contents.since(None) or {}) if wanted else {}
    for path, content_id in wanted.items():
        now = here[path].after if path in here else ABSENT
        if now != content_id and not (now and contents.lf_id(path) == content_id):
            holds_it = now and _holds_changes(ws, handoff, path, now, str(content_id))
            (found.edited if holds_it else found.lacking).append(path)
    return found


def _holds_changes(ws: Workspace, handoff: Handoff, path: str, now: str, completed: str) -> bool:
    """All the work's new lines are there and none that it removed; or it is in the history and some of them last."""
    before, after = _lines_before(ws, handoff, path), _lines_completed(ws, handoff, completed)
    present = _lines_here(ws, path)
    if before is None or after is None or present is None or now in _earlier_versions(ws, handoff, path):
        return False
    added, removed = after - before, before - after
    if (added or removed) and added <= present and not removed & present:
        return True
    return bool(added & present) and completed in _versions(ws, "HEAD", path)


def _earlier_versions(ws: Workspace, handoff: Handoff, path: str) -> set[str]:
    """What the file held while the work was not yet finished."""
    head = commit_of(handoff.completion or {}, "head")
    rounds = (str(map_of(r, "files").get(path)) for r in handoff.records if step_of(r) == "complete")
    return {*rounds, *(_versions(ws, head, path) if head else ())}


def _versions(ws: Workspace, commit: str, path: str) -> set[str]:
    """The content ids that the path has had, up to this commit."""
    log = ws.git.read("log", "--full-history", "-m", "--raw", "--no-abbrev", "--format=", commit, "--", path) or ""
    return {short(line.split()[3]) for line in log.split("\n") if line.startswith(":")}


def _lines_before(ws: Workspace, handoff: Handoff, path: str) -> set[str] | None:
    base = commit_of(handoff.completion or {}, "base")
    if base is None or ws.git.read("cat-file", "-e", base) is None:
        return None
    return _lines(ws.git.file_at(base, path) or b"")


def _lines_completed(ws: Workspace, handoff: Handoff, content_id: str) -> set[str] | None:
    if not re.fullmatch(r"[0-9a-f]+", content_id):
        return None
    saved = (map_of(tree.local.load(_UNCOMMITTED), handoff.id) for tree in (ws, *ws.siblings))
    kept = next((set(texts_of(each, content_id)) for each in saved if content_id in each), None)
    return kept or _lines(ws.git.read_bytes("cat-file", "blob", content_id))


def _lines_here(ws: Workspace, path: str) -> set[str] | None:
    with suppress(ShiftkitError):
        return _lines(files.read_bytes(ws.path(path), path))
    return None


def _lines(data: bytes | None) -> set[str] | None:
    """A tag for each line that is not blank; None for what is not text."""
    if data is None or b"\0" in data:
        return None
    return {tag(line.decode("latin-1")) for line in data.splitlines() if line.strip()}
