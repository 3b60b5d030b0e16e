"""Moves kept outside the trails, so that a task does not look free while the commits that claim it are elsewhere."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from shiftkit.base import times
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.local import LocalFolder
from shiftkit.base.records import Record, maps_of, text_of
from shiftkit.workspace.commit import exclusive
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State

_FILE = "handoffs/steps.json"
_KEPT_FOR = timedelta(days=30)


def keep_beyond_worktree(state: State, handoff_id: str, moves: Sequence[Record]) -> None:
    """In git's common directory, which outlives a switch of branch, a stash, a reset and a removed worktree."""
    if place := state.git.location:
        with suppress(ShiftkitError), exclusive(state) as fresh:
            keep(fresh, LocalFolder(place.common_dir), handoff_id, moves)


def keep(state: State, folder: LocalFolder, handoff_id: str, moves: Sequence[Record]) -> None:
    saved, oldest = folder.load(_FILE), times.stamp(state.now - _KEPT_FOR)
    recent = {name: saved[name] for name in saved if any(text_of(r, "at") >= oldest for r in maps_of(saved, name))}
    merged = {text_of(move, "id"): move for move in (*maps_of(recent, handoff_id), *moves)}
    folder.try_save(_FILE, recent | {handoff_id: list(merged.values())})


def recalled(state: State) -> list[Record]:
    folders = [state.local] if state.settings[schema.SYNC_REMOTE] else []
    folders += [LocalFolder(state.git.location.common_dir)] if state.git.location else []
    saved = [folder.load(_FILE) for folder in folders]
    moves = (move for each in saved for name in each for move in maps_of(each, name))
    return [move for move in moves if all(isinstance(move.get(key), str) for key in ("id", "at", "by", "kind"))]
