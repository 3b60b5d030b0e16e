"""What this user has approved in this repository: commands to run, and files to use although git ignores them.

An approval is an empty file outside the project, where no clone or archive can bring one.
"""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from shiftkit.base import files
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.git.repository import Git
from shiftkit.base.messages import msg
from shiftkit.base.text import shell_word

Grant = Literal["run", "file"]
UNAPPROVED = "unapproved"
_USER = os.getuid() if hasattr(os, "getuid") else 0


class Approvals:
    """Those of one project, in all the worktrees of its clone."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def has(self, grant: Grant, what: str) -> bool:
        return os.environ.get("SHIFTKIT_TRUST") == "all" or any(map(_is_mine, self._marks(grant, what)))

    def add(self, grant: Grant, what: str) -> bool:
        """False where it cannot be remembered."""
        for mark in self._marks(grant, what):
            with suppress(OSError):
                mark.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                mark.touch(exist_ok=False)
            if _is_mine(mark):
                return True
        return False

    def _marks(self, grant: Grant, what: str) -> Iterator[Path]:
        import hashlib

        name = hashlib.sha256(os.fsencode(f"{self._clone}\0{grant}\0{what}")).hexdigest()
        state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
        # An agent's sandbox may make the home folder and `.git` read-only, but leaves it a temporary folder.
        temporary = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
        folders = (Path(state, "shiftkit/approved"), Path(temporary, f"shiftkit-approved-{_USER}"))
        return (folder / name for folder in folders if folder.is_absolute())

    @cached_property
    def _clone(self) -> str:
        here = Git(self._root).location
        if here is None:
            return str(self._root)
        made = 0
        with suppress(OSError):
            # Git writes this file once, so its time tells this clone from an earlier one in the same place.
            made = (here.common_dir / "description").stat().st_mtime_ns
        return f"{here.common_dir / here.prefix}\0{made}"


def _is_mine(mark: Path) -> bool:
    with suppress(OSError):
        return mark.lstat().st_uid == _USER
    return False


def inside(root: Path, name: str, named_in: Sequence[str] = ()) -> Path:
    """Resolve a project path. One that leads out of the project or into `.git` is refused.

    A file that git ignores takes approval if a link leads to it, or if its name may have come with a clone: that is,
    if git tracks any of the files that it may be `named_in`.
    """
    path = files.inside(root, name)
    if path != Path(os.path.normpath(root / name)):
        _refuse_ignored(root, name, path, ())
    elif named_in:
        _refuse_ignored(root, name, path, tuple(named_in))
    return path


def _refuse_ignored(root: Path, name: str, path: Path, named_in: tuple[str, ...]) -> None:
    real = path.relative_to(root).as_posix()
    try:
        version = path.stat().st_ctime_ns
    except OSError:
        version = 0
    ask = _is_ignored if version else _is_ignored.__wrapped__
    if ask(root, real, named_in, version) and not Approvals(root).has("file", real):
        why = msg(
            "not used, since git may be ignoring {file} as private; if the user agrees: `{command}`",
            file=real,
            command=f"shiftkit trust {shell_word('./' * real.startswith('-') + real)}",
        )
        raise BadInput(why, code=UNAPPROVED, place=Place(name))


@lru_cache(maxsize=16)
def _tracked_under(root: Path, folder: str) -> tuple[int, set[str]]:
    """With the time of asking. One answer serves all the files of a folder that have not changed since."""
    return time.time_ns(), Git(root).tracked([folder])


@lru_cache(maxsize=256)
def _is_ignored(root: Path, path: str, named_in: tuple[str, ...], version: int) -> bool:
    """Git is asked once about each version of a file. Where it will not say, the file counts as ignored."""
    if version and "/" in path:
        asked, listed = _tracked_under(root, path.partition("/")[0])
        if path in listed and version < asked:
            return False
    git = Git(root)
    tracked = git.tracked([path, *named_in])
    if any(f"{each}/".startswith(f"{path}/") for each in tracked):
        return False
    if not tracked and git.location is None:
        return git.refusal() is not None
    if named_in and not tracked:
        return False
    # Only a submodule's own git answers for the files in it.
    inner = next((each for each in Path(path).parents[:-1] if os.path.lexists(root / each / ".git")), None)
    return bool(git.ignored([path]) or (inner and Git(root / inner).ignored([os.path.relpath(path, inner)])))
