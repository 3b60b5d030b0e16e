"""Whether a file is untouched, by what the file system says of it. The tool hook imports this, so it stays light."""

from __future__ import annotations

import os
import stat
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from shiftkit.base.cache import Cache

# A file changed twice within one tick of a coarse clock looks untouched, so a fresh one proves nothing.
_SETTLING_NS = 2 * 10**9


def signature(path: str, *, follow_links: bool = False, settled: bool = False) -> str:
    """Its size, times and inode. Empty if it is missing, or if `settled` is asked of a fresh or irregular file."""
    try:
        info = os.stat(path, follow_symlinks=follow_links)
    except (OSError, ValueError):
        return ""
    age = time.time_ns() - max(info.st_mtime_ns, info.st_ctime_ns)
    if settled and (age < _SETTLING_NS or not stat.S_ISREG(info.st_mode)):
        return ""
    return f"{info.st_size} {info.st_mtime_ns} {info.st_ctime_ns} {info.st_ino}"


class WhileUnchanged:
    """What was worked out from each of many files. Ask `get` before reading one, `put` after, and `save` at the end."""

    def __init__(self, root: Path, cache: Cache, name: str) -> None:
        self._root = root
        self._cache = cache
        self._name = name
        self._known: dict[str, list[str]] = cache.memo(name, None, lambda _: {})
        self._kept: dict[str, list[str]] = {}
        self._signatures: dict[str, str] = {}

    def get(self, path: str, question: str) -> str | None:
        if not (now := signature(f"{self._root}/{path}", settled=True)):
            return None
        self._signatures[question] = now
        known = self._known.get(question)
        if known and known[0] == now:
            self._kept[question] = known
            return known[1]
        return None

    def put(self, question: str, answer: str) -> None:
        if question in self._signatures:
            self._kept[question] = [self._signatures[question], answer]

    def save(self) -> None:
        if any(self._known.get(question) != entry for question, entry in self._kept.items()):
            self._cache.remember(self._name, None, self._kept)
