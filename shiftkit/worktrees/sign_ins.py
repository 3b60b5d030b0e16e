"""Marks: local notes that a shift began in this working tree, kept until someone captures or relays."""

from datetime import timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.text import normalized
from shiftkit.drift.contents import Contents
from shiftkit.store.records import Record, map_of, tag, text_of
from shiftkit.workspace.identity import Party
from shiftkit.workspace.workspace import Workspace

# A shift that showed signs of life this recently may still be running. Process ids mislead inside sandboxes.
STILL_RUNNING = timedelta(minutes=30)
_FOLDER = "shifts"
_MOST_MARKS = 20


class Mark(NamedTuple):
    """`files` has the content ids of the uncommitted files when the shift began; `seen` is its last call."""

    name: str
    party: Party
    at: str
    seen: str
    files: dict[str, str]


def still_running_since(ws: Workspace) -> str:
    return times.stamp(ws.now - STILL_RUNNING)


def snapshot(contents: Contents) -> dict[str, str]:
    return {path: change.after for path, change in contents.uncommitted.items()}


def all_marks(ws: Workspace) -> list[Mark]:
    """Oldest first."""
    saved = [(name, ws.local.load(name)) for name in ws.local.names(_FOLDER)]
    marks = [
        Mark(name, Party.of(value), text_of(value, "at"), text_of(value, "seen"), map_of(value, "files"))
        for name, value in saved
        if value.get("tree") == ws.tree_tag and text_of(value, "by")
    ]
    return sorted(marks, key=lambda mark: (mark.at, mark.name))


def own_mark(ws: Workspace) -> Mark | None:
    return next((mark for mark in all_marks(ws) if mark.party.same(ws.me)), None)


def _save(ws: Workspace, mark: Mark) -> None:
    party = {"by": mark.party.name, "session": mark.party.session, "tree": mark.party.tree}
    ws.local.try_save(mark.name, party | {"at": mark.at, "seen": mark.seen, "files": mark.files})


def begin_shift(ws: Workspace, contents: Contents) -> None:
    """Mark that the caller is on shift. Opening again in the same conversation keeps the first mark."""
    now, marks = times.stamp(ws.now), all_marks(ws)
    if mark := next((mark for mark in marks if mark.party.same(ws.me)), None):
        _save(ws, mark._replace(seen=now))
        return
    number = max(
        (int(mark.name.split("/")[1][:6]) for mark in marks if mark.name.split("/")[1][:6].isdecimal()), default=0
    )
    name = f"{_FOLDER}/{number + 1:06}-{tag(normalized(ws.me.name) + ws.me.session)}.json"
    _save(ws, Mark(name, ws.me, now, now, snapshot(contents)))
    for old in marks[:-_MOST_MARKS]:
        ws.local.remove(old.name)


def note_capture(ws: Workspace, record: Record | None) -> None:
    """Someone has carried on, so no earlier shift in this tree is waiting for that any more."""
    for mark in all_marks(ws) if record else ():
        if mark.party.same(ws.me):
            _save(ws, mark._replace(seen=times.stamp(ws.now)))
        else:
            ws.local.remove(mark.name)


def end_shifts(ws: Workspace) -> None:
    """A relay records the whole tree, so nothing that any shift left here is unsaved."""
    for name in ws.local.names(_FOLDER):
        ws.local.remove(name)
