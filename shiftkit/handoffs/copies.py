"""Steps kept outside the trails, so that a task does not look free while the commits that claim it are elsewhere."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from shiftkit.base import times
from shiftkit.base.errors import ShiftkitError
from shiftkit.store.local import LocalFolder
from shiftkit.store.records import Record, maps_of, text_of
from shiftkit.workspace.workspace import Workspace

_FILE = "handoffs/steps.json"
_KEPT_FOR = timedelta(days=30)


def remote_name(ws: Workspace) -> str:
    return ws.settings.table("sync").text("remote")


def keep_heard(ws: Workspace, handoff_id: str, steps: Sequence[Record]) -> None:
    """What the remote holds."""
    _keep(ws, ws.local, handoff_id, steps)


def keep_beyond_worktree(ws: Workspace, handoff_id: str, steps: Sequence[Record]) -> None:
    """A linked worktree may be removed before it is merged; git's common directory outlives it."""
    from shiftkit.workspace.transaction import exclusive

    place = ws.git.location
    if place and place.git_dir.resolve() != place.common_dir:
        with suppress(ShiftkitError), exclusive(ws):
            _keep(ws, LocalFolder(place.common_dir), handoff_id, steps)


def _keep(ws: Workspace, folder: LocalFolder, handoff_id: str, steps: Sequence[Record]) -> None:
    saved, oldest = folder.load(_FILE), times.stamp(ws.now - _KEPT_FOR)
    fresh = {name: saved[name] for name in saved if any(text_of(r, "at") >= oldest for r in maps_of(saved, name))}
    merged = {text_of(step, "id"): step for step in (*maps_of(fresh, handoff_id), *steps)}
    folder.try_save(_FILE, fresh | {handoff_id: list(merged.values())})


def recalled(ws: Workspace) -> list[Record]:
    folders = [ws.local] if remote_name(ws) else []
    folders += [LocalFolder(ws.git.location.common_dir)] if ws.git.location else []
    saved = [folder.load(_FILE) for folder in folders]
    steps = (step for each in saved for name in each for step in maps_of(each, name))
    return [step for step in steps if all(isinstance(step.get(key), str) for key in ("id", "at", "by", "kind"))]
