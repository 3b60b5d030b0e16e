"""Files of any kind that a commit replaces or deletes, such as a night's code. They are staged by the caller."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from shiftkit.base import files


class Swap(NamedTuple):
    """Both paths are from the project's root. `was` is the `signature` that the file must still have.

    A swap uses up its staged file, which for a deletion is only a token. One that is left over was not carried out.
    """

    path: str
    staged: str
    was: str | None
    deletes: bool


def signature(path: Path) -> str | None:
    """None where there is no file or link."""
    if path.is_symlink():
        return f"link to {os.readlink(path)}"
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def carry_out(root: Path, swaps: Iterable[Sequence[Any]]) -> None:
    """It can be repeated. Deletions go first, since a folder may take a file's place, or a file a folder's."""
    for swap in sorted((Swap(*each) for each in swaps), key=lambda each: not each.deletes):
        path, staged = Path(os.path.normpath(root / swap.path)), root / swap.staged
        # A file that cannot be replaced must not hold up every later write.
        with suppress(OSError):
            if not os.path.lexists(staged) or path.parent.resolve() != path.parent:
                continue
            now = signature(path)
            if swap.deletes and now in (swap.was, None):
                _delete(path, root)
                staged.unlink()
            elif now == swap.was:
                path.parent.mkdir(parents=True, exist_ok=True)
                if now:
                    files.keep_mode(staged, path.lstat().st_mode)
                staged.replace(path)


def _delete(path: Path, root: Path) -> None:
    """As in git, the folders that it leaves empty go with it."""
    path.unlink(missing_ok=True)
    for folder in path.parents:
        if folder == root or (folder.exists() and any(folder.iterdir())):
            return
        with suppress(FileNotFoundError):
            folder.rmdir()
