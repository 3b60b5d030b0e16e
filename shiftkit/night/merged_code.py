"""The owner's files with some rounds' patches merged in, or taken out. Only a commit puts them in place."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from shiftkit.base import files
from shiftkit.base.errors import MachineError, Refused
from shiftkit.base.git.snapshots import Snapshots, TreeChange, is_ignore_file
from shiftkit.base.messages import msg
from shiftkit.base.text import some_of
from shiftkit.night.folder import NightFolder, patch_name
from shiftkit.night.history import NightRound
from shiftkit.night.night_tree import NightTree, require_git
from shiftkit.workspace.swaps import Swap, signature

_NEW, _GONE = "new", "gone"


def stage(night: NightTree, rounds: Sequence[NightRound], settlement: str, *, reverse: bool = False) -> list[Swap]:
    """Make the merged files in the night's folder, under the id of the record that will settle it."""
    with_code = [each for each in (rounds[::-1] if reverse else rounds) if each.changed]
    if not with_code:
        return []
    folder = night.folder
    snapshots = Snapshots(require_git(night.owner), folder.path("git"))
    before = after = snapshots.take()
    for each in with_code:
        merged = snapshots.patched(after, folder.path(patch_name(each.number)), reverse=reverse)
        if merged is None:
            raise _conflict(folder, each, reverse=reverse)
        after = merged
    changes, top = snapshots.changes(before, after), snapshots.location.top
    if reverse and any(is_ignore_file(change.path) for change in changes):
        # A file of the owner's that a round stopped ignoring only looks like the round's own.
        ignored = snapshots.ignored(before, by=after)
        changes = [change for change in changes if change.how != "D" or change.path not in ignored]
    _require_room(night, top, changes)
    swaps = []
    with files.machine_errors(msg("cannot prepare the night's files")):
        shutil.rmtree(folder.path("staged"), ignore_errors=True)
        written = [change.path for change in changes if change.how != "D"]
        snapshots.export(after, written, folder.path(f"staged/{settlement}/{_NEW}"))
        for change in changes:
            deletes = change.how == "D"
            staged = folder.shown(f"staged/{settlement}/{_GONE if deletes else _NEW}/{change.path}")
            if deletes:
                files.write_new(folder.root / staged, b"")
            else:
                _sync(folder.root / staged)
                night.permissions.give(change.path, folder.root / staged)
            was = None if change.how == "A" else signature(top / change.path)
            swaps.append(Swap(night.local(change.path), staged, was, deletes))
    # The signatures must be those of the files that were merged.
    paths = {change.path for change in changes}
    if saved := [night.local(c.path) for c in snapshots.changes(before, snapshots.take()) if c.path in paths]:
        why = msg("{file} was saved during the merge, so nothing was changed; run this again", file=saved[0])
        raise MachineError(why, code="conflict")
    return swaps


def left_over(night: NightTree, settlement: str) -> list[str]:
    """The files that a commit left alone, since someone had changed them after the merge."""
    staged = [night.folder.path(f"staged/{settlement}/{part}") for part in (_NEW, _GONE)]
    found = (path.relative_to(top) for top in staged for path in top.rglob("*") if path.is_symlink() or path.is_file())
    return sorted(night.local(path.as_posix()) for path in found)


def _sync(path: Path) -> None:
    if not path.is_symlink():
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def _conflict(folder: NightFolder, merged: NightRound, *, reverse: bool) -> Refused:
    about = {"number": merged.number, "files": some_of(merged.files), "patch": folder.shown(patch_name(merged.number))}
    undo = msg(
        "round {number} conflicts with this checkout in {files}, so nothing was changed\nundo it by hand from {patch}",
        **about,
    )
    redo = msg(
        "round {number} conflicts with this checkout in {files}, so nothing was changed\n"
        "name other rounds, or merge it by hand from {patch}",
        **about,
    )
    return Refused(undo if reverse else redo, code="conflict")


def _require_room(night: NightTree, top: Path, changes: Sequence[TreeChange]) -> None:
    """Fail before anything is written, rather than halfway."""
    deleted = {top / change.path for change in changes if change.how == "D"}
    for change in changes:
        path = top / change.path
        above = [top / parent for parent in Path(change.path).parents[:-1]]
        if change.how == "A" and deleted.isdisjoint(above):
            for other in (path, *above, *(path.rglob("*") if path.is_dir() else ())):
                if other not in deleted and (other.is_symlink() or other.is_file()):
                    name = night.local(other.relative_to(top).as_posix())
                    why = msg("the night would overwrite your ignored {file}; move it", file=name)
                    raise Refused(why, code="conflict")
        if not os.access(next(folder for folder in (*above, top) if folder.is_dir()), os.W_OK):
            why = msg("cannot write {file}: it or its folder is read-only", file=night.local(change.path))
            raise MachineError(why, code="read_only")
