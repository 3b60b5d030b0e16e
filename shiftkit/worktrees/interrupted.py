"""A shift that was opened or captured, and never relayed."""

import os
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.drift.changes import Drift
from shiftkit.drift.contents import Contents
from shiftkit.folds.shifts import edits_of, last_captures
from shiftkit.store.records import Record, text_of
from shiftkit.workspace.identity import Party
from shiftkit.workspace.workspace import Workspace
from shiftkit.worktrees import sign_ins

# A file changed this long after a shift's last call is someone else's doing.
_LONGEST_SILENCE = timedelta(hours=8)


class Interrupted(NamedTuple):
    """`at` is its last sign of life, and `running` is true while that is recent. `files` are those it left changed."""

    agent: str
    at: str
    running: bool
    last_capture: str | None
    files: tuple[str, ...]


def capture_gist(record: Record) -> str:
    """A capture in a few words."""
    texts = {(edit.role, edit.op): edit.text for edit in reversed(edits_of(record)) if edit.text}
    done = texts.get(("progress", "add"))
    other = next(
        (f"{op if op != 'add' else role}: {text}" for (role, op), text in reversed(texts.items())), record["id"]
    )
    return text_of(record, "summary") or done or other


def unfinished_shifts(ws: Workspace, contents: Contents, drift: Drift) -> list[tuple[Party, Interrupted]]:
    """Those that left something unsaved, and that nobody has carried on."""
    captures = last_captures(ws.trail.records)
    unsaved = list(drift.uncommitted if drift.state in ("none", "changed") else contents.uncommitted)
    begun = sign_ins.all_marks(ws)
    found = []
    for record in captures:
        party = Party.of(record)
        calls = (mark.seen for mark in begun if mark.party.same(party))
        seen = max([record["at"], *(call for call in calls if party.session or call <= _reach(ws, record["at"]))])
        before = next((mark.files for mark in begun if mark.party.same(party)), {})
        since = [path for path in unsaved if before.get(path) != contents.uncommitted[path].after]
        files = _within_reach(ws, seen, since) if party.tree == ws.tree_tag else {}
        files |= dict.fromkeys(_committed_by_it(ws, drift, seen), "")
        found.append((party, _interrupted(ws, party, seen, capture_gist(record), files)))
    # What changed between the start of one shift and the start of the next is the first one's.
    ends = [*(mark.files for mark in begun[1:]), sign_ins.snapshot(contents)]
    for mark, end in zip(begun, ends, strict=False):
        changed = [path for path in unsaved if path in end and mark.files.get(path) != end[path]]
        if (files := _within_reach(ws, mark.seen, changed)) and not any(mark.party.same(party) for party, _ in found):
            found.append((mark.party, _interrupted(ws, mark.party, mark.seen, None, files)))
    return sorted(found, key=lambda pair: pair[1].at)


def find_interrupted(ws: Workspace, contents: Contents, drift: Drift) -> Interrupted | None:
    """The latest that is not the caller's own. With no conversation id, a long silence says that it is not."""
    others = [
        shift
        for party, shift in unfinished_shifts(ws, contents, drift)
        if not party.same(ws.me) or (not party.session and _reach(ws, shift.at) < times.stamp(ws.now))
    ]
    return others[-1] if others else None


def _reach(ws: Workspace, seen: str) -> str:
    return times.stamp(min(times.parse_stamp(seen) or ws.now, ws.now) + _LONGEST_SILENCE)


def _within_reach(ws: Workspace, seen: str, paths: list[str]) -> dict[str, str]:
    """The files that a shift last heard of at `seen` can have changed, each with its time where that is known."""
    now = times.stamp(ws.now)
    latest = _reach(ws, seen)
    stamps = {path: stamp if (stamp := _modified(ws, path)) <= now else "" for path in paths}
    return {path: stamp for path, stamp in stamps.items() if stamp <= latest}


def _committed_by_it(ws: Workspace, drift: Drift, seen: str) -> list[str]:
    """The drift that was committed soon enough, and under the same name as the shift's captures."""
    if not drift.commits or ws.tree is None:
        return []
    unsaved = ws.paths.trail in ws.tree.changed
    author = ws.git.read(*(("config", "user.name") if unsaved else ("log", "-1", "--format=%an", "--", ws.paths.trail)))
    own = [commit.id for commit in drift.commits if commit.author == author]
    options = ("--no-walk", f"--until={_reach(ws, seen)}", "--format=", "--name-only", "--relative", "-z")
    touched = ws.git.read_fields("log", *options, *own, "--") if own else []
    return [path for path in drift.files if path in touched]


def _interrupted(ws: Workspace, party: Party, seen: str, gist: str | None, files: dict[str, str]) -> Interrupted:
    # A file's time says when the shift last worked, as long as nobody else has started here since.
    alone = not any(mark.at > seen and not mark.party.same(party) for mark in sign_ins.all_marks(ws))
    at = max([seen, *(files.values() if alone else ())])
    return Interrupted(party.name, at, at >= sign_ins.still_running_since(ws), gist, tuple(files))


def _modified(ws: Workspace, path: str) -> str:
    try:
        return times.stamp(datetime.fromtimestamp(os.lstat(ws.root / path).st_mtime, UTC))
    except (OSError, ValueError, OverflowError):
        return ""
