"""A shift that was opened or captured, and never relayed."""

import os
from datetime import UTC, datetime
from typing import NamedTuple

from shiftkit import times
from shiftkit.drift.contents import Contents
from shiftkit.folds.shifts import edits_of, unrelayed
from shiftkit.shift import marks
from shiftkit.store.records import Record, heads, text_of
from shiftkit.workspace.identity import Party
from shiftkit.workspace.workspace import Workspace


class Interrupted(NamedTuple):
    """`at` is its last sign of life, and `running` is true while that is recent. `files` are those it left changed."""

    agent: str
    at: str
    running: bool
    last_capture: str | None
    files: tuple[str, ...]


def capture_gist(record: Record) -> str:
    """A capture in a few words."""
    edits = [edit for edit in edits_of(record) if edit.text]
    best = [edit for edit in edits if edit.role == "progress"] or edits
    return text_of(record, "summary") or (best[-1].text if best else record["id"])


def unfinished_shifts(ws: Workspace, contents: Contents, changed: tuple[str, ...]) -> list[tuple[Party, Interrupted]]:
    """Those that left something unsaved, and that nobody has carried on. `changed` is the drift."""
    captures = [record for record in heads(unrelayed(ws.trail.records)) if record["kind"] == "capture"]
    left = _left_by_marks(ws, contents)
    found = []
    for record in captures:
        party = Party.of(record)
        own = [(mark, files) for mark, files in left if mark.party.same(party)]
        files = tuple(dict.fromkeys([*(own[0][1] if own else ()), *(changed or contents.uncommitted)]))
        if ws.last_relays() and not own:
            files = changed
        seen = max([record["at"], *(mark.seen for mark, _ in own)])
        found.append((party, _interrupted(ws, party, seen, capture_gist(record), files)))
    for mark, files in left:
        if files and not any(mark.party.same(party) for party, _ in found):
            found.append((mark.party, _interrupted(ws, mark.party, mark.seen, None, files)))
    return sorted(found, key=lambda pair: pair[1].at)


def find_interrupted(ws: Workspace, contents: Contents, changed: tuple[str, ...]) -> Interrupted | None:
    """The latest that is not the caller's own."""
    others = [shift for party, shift in unfinished_shifts(ws, contents, changed) if not party.same(ws.me)]
    return others[-1] if others else None


def _left_by_marks(ws: Workspace, contents: Contents) -> list[tuple[marks.Mark, tuple[str, ...]]]:
    """What changed between the start of each shift and the start of the next, and is still uncommitted."""
    begun = marks.all_marks(ws)
    ends = [*(mark.files for mark in begun[1:]), marks.snapshot(contents)] if begun else []
    return [
        (
            mark,
            tuple(
                path
                for path, now in sorted(end.items())
                if mark.files.get(path) != now and path in contents.uncommitted
            ),
        )
        for mark, end in zip(begun, ends, strict=True)
    ]


def _interrupted(ws: Workspace, party: Party, seen: str, gist: str | None, files: tuple[str, ...]) -> Interrupted:
    here = party.tree == ws.tree_tag
    # A file's time says when someone last worked here, as long as nobody else has started since.
    alone = here and not any(mark.at > seen and not mark.party.same(party) for mark in marks.all_marks(ws))
    touched = [stamp for path in files[:50] if alone and (stamp := _modified(ws, path)) <= times.stamp(ws.now)]
    at = max([seen, *touched])
    return Interrupted(party.name, at, at >= marks.still_running_since(ws), gist, files)


def _modified(ws: Workspace, path: str) -> str:
    try:
        return times.stamp(datetime.fromtimestamp(os.lstat(ws.root / path).st_mtime, UTC))
    except (OSError, ValueError, OverflowError):
        return ""
