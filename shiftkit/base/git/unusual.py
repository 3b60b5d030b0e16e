"""A working tree that is in the middle of something, or that shows only part of the repository."""

from collections.abc import Sequence
from typing import Literal

from shiftkit.base.git.repository import Git

Operation = Literal["rebase", "bisect", "am", "merge", "cherry-pick", "revert"]
_MARKS: dict[str, Operation] = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


def operation(git: Git) -> Operation | None:
    """What git has begun here and not finished."""
    here = git.location
    return next((name for mark, name in _MARKS.items() if here and (here.git_dir / mark).exists()), None)


def left_out(git: Git, paths: Sequence[str]) -> list[str]:
    """The tracked files at or under these paths that a sparse checkout does not show."""
    if not (paths and git.location and (git.location.git_dir / "info/sparse-checkout").exists()):
        return []
    skipped = (entry[2:] for entry in git.read_fields("ls-files", "-t", "-z", "--", *paths) if entry[0] == "S")
    return [name for name in skipped if not (git.folder / name).exists()]
