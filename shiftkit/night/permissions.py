"""Git knows only whether a file is executable. The rest of its permissions, a night must keep by itself."""

import os
import posixpath
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from shiftkit.base import files
from shiftkit.night.folder import NightFolder

_OTHERS_READ = stat.S_IRGRP | stat.S_IROTH


class Permissions:
    """The mode that each file and folder had when the night first saw it, if git would make it otherwise.

    Paths start at the top of the repository, and `objects` is the folder that holds its commits.
    """

    def __init__(self, folder: NightFolder, objects: Path) -> None:
        self._folder = folder
        self._modes: dict[str, int] = folder.load("modes")
        self._umask = os.umask(0o077)
        os.umask(self._umask)
        self._readers = _OTHERS_READ & ~self._umask & objects.stat().st_mode & objects.parent.stat().st_mode

    def note(self, top: Path, paths: Iterable[str]) -> None:
        for path in () if sys.platform == "win32" else _with_folders(paths) - self._modes.keys():
            with suppress(OSError):
                mode = os.lstat(f"{top}/{path}").st_mode
                usual = (0o777 if mode & stat.S_IXUSR else 0o666) & ~self._umask
                if not stat.S_ISLNK(mode) and mode & 0o777 != usual:
                    self._modes[path] = mode
        self._folder.save("modes", self._modes, sync=False)

    def put_back(self, top: Path, paths: Iterable[str]) -> None:
        for path in _with_folders(paths) & self._modes.keys():
            with suppress(OSError):
                if (top / path).parent.resolve() == (top.resolve() / path).parent:
                    files.keep_mode(top / path, self._modes[path])

    def is_private(self, path: str) -> bool:
        """Whether a commit would let someone read the file who cannot now."""
        return any(self._readers & ~self._modes.get(each, _OTHERS_READ) for each in _with_folders([path]))

    def give(self, path: str, copy: Path) -> None:
        """For a file that is made anew, perhaps in a folder that is more open than its own was."""
        if not copy.is_symlink():
            mode = self._modes.get(path, copy.stat().st_mode)
            files.keep_mode(copy, mode & ~0o077 if self.is_private(posixpath.dirname(path)) else mode)


def _with_folders(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while path and path not in found:
            found.add(path)
            path = posixpath.dirname(path)
    return found
