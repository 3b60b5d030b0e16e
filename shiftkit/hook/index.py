"""All that the hooks need of the state files, kept until one of those changes.

The first line is a header. Each other is a key, a tab and JSON, so that one entry is found without parsing the rest.
"""

from __future__ import annotations

import json
import os

from shiftkit.version import __version__
from shiftkit.worktrees.conversations import read_local, write_local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from shiftkit.hook.entry import Call

_PLACE = ("cache", "hook-index")
# The keys that are not a file's name.
ERRORS, PATTERNS, TIES = "/errors", "/patterns", "/ties"


def signature(paths: Iterable[str]) -> dict[str, str]:
    signs = {"": f"{__version__} {os.environ.get('SHIFTKIT_LANG')}"}
    for path in filter(None, paths):
        try:
            status = os.stat(path)
            signs[path] = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {status.st_ino}"
        except (OSError, ValueError):
            signs[path] = ""
    return signs


class Index:
    def __init__(self, call: Call) -> None:
        self.is_new = False
        self._data = read_local(call.root, *_PLACE)
        try:
            self.header: dict[str, Any] = json.loads(self._data[: self._data.index(b"\n")])
            sources = self.header["sources"]
            is_whole = self.header["size"] == len(self._data) - self._data.index(b"\n")
            # This file's own time tells two installs apart, and keeps out an index that came with a clone.
            if is_whole and __file__ in sources and self.header["root"] == call.root and signature(sources) == sources:
                return
        except (ValueError, LookupError, TypeError):
            pass
        from shiftkit.hook.indexing import build_index

        self.is_new = True
        self.header, entries = build_index(call.project()._state(), signature([__file__]))
        body = "".join(f"\n{json.dumps(key)}\t{json.dumps(value)}" for key, value in entries.items()) + "\n"
        self._data = (json.dumps(self.header | {"root": call.root, "size": len(body)}) + body).encode()
        write_local(call.root, *_PLACE, self._data)

    def get(self, key: str) -> list[Any]:
        wanted = f"\n{json.dumps(key)}\t".encode()
        if (at := self._data.find(wanted)) < 0:
            return []
        return list(json.loads(self._data[at + len(wanted) : self._data.index(b"\n", at + 1)]))
