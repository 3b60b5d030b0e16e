"""Remember what was worked out from a file for as long as the file system says that it is untouched."""

import os
import stat
import time
from pathlib import Path

from shiftkit.base.cache import Cache

# A file changed twice within one tick of a coarse clock looks untouched, so a fresh one is not remembered.
_SETTLING_NS = 2 * 10**9


class WhileUnchanged:
    """Ask `get` before reading a file, `put` the answer after, and `save` at the end."""

    def __init__(self, root: Path, cache: Cache, name: str) -> None:
        self._root = root
        self._cache = cache
        self._name = name
        self._known = cache.get(name)
        self._kept: dict[str, list[str]] = {}
        self._signatures: dict[str, str] = {}

    def get(self, path: str, question: str) -> str | None:
        try:
            info = os.lstat(f"{self._root}/{path}")
        except (OSError, ValueError):
            return None
        if not stat.S_ISREG(info.st_mode) or time.time_ns() - max(info.st_mtime_ns, info.st_ctime_ns) < _SETTLING_NS:
            return None
        signature = self._signatures[question] = f"{info.st_size} {info.st_mtime_ns} {info.st_ctime_ns} {info.st_ino}"
        known = self._known.get(question)
        if known and known[0] == signature:
            self._kept[question] = known
            return str(known[1])
        return None

    def put(self, question: str, answer: str) -> None:
        if question in self._signatures:
            self._kept[question] = [self._signatures[question], answer]

    def save(self) -> None:
        if any(self._known.get(question) != entry for question, entry in self._kept.items()):
            self._cache.put(self._name, self._kept)
