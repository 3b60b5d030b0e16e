"""Cheap signs that the files are still as a cached verdict found them."""

import os
import time
import zlib
from typing import Any

from shiftkit.workspace.state import State

# A file changed twice within one tick of a coarse clock has the same times, so a fresh one is told by its contents.
_SETTLING_NS = 2 * 10**9
_LARGEST_READ = 2**20


def tree_version(state: State) -> dict[str, Any]:
    """HEAD, and how each uncommitted file stands. Writing the notes down changes neither."""
    changed = state.tree.changed if state.tree else {}
    files = {path: signature(state, path) for path in changed if not state.paths.is_state(path)}
    return {"head": state.tree and state.tree.head, "files": files}


def signature(state: State, path: str) -> str:
    try:
        info = os.lstat(place := os.path.join(state.root, path))
        is_fresh = time.time_ns() - info.st_ctime_ns < _SETTLING_NS
        if is_fresh and info.st_size <= _LARGEST_READ and os.path.isfile(place) and not os.path.islink(place):
            with open(place, "rb") as file:
                return f"{info.st_size} {zlib.crc32(file.read())}"
    except (OSError, ValueError):
        return ""
    return f"{info.st_size} {info.st_mtime_ns} {info.st_ctime_ns} {info.st_ino}"
