"""All that the hooks need of the state files, kept until one of those changes.

The first line is a header. Each other is a key, a tab and JSON, so that one entry is found without parsing the rest.
"""

from __future__ import annotations

import json
import os

from shiftkit.base import unchanged
from shiftkit.base.version import __version__
from shiftkit.workspace.conversations.storage import read_local, write_local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

_PLACE = ("cache", "hook-index")
# The keys that are not a file's name.
ERRORS, PATTERNS, RULES, TIES = "/errors", "/patterns", "/rules", "/ties"


def signature(paths: Iterable[str]) -> dict[str, str]:
    signs = {"": f"{__version__} {os.environ.get('SHIFTKIT_LANG')}"}
    return signs | {path: unchanged.signature(path, follow_links=True) for path in paths if path}


class Index:
    """`is_new` says that it was built during this event."""

    def __init__(self, data: bytes, *, is_new: bool = False) -> None:
        self._data, self.is_new = data, is_new
        self.header: dict[str, Any] = json.loads(data[: data.index(b"\n")])

    def get(self, key: str) -> list[Any]:
        wanted = f"\n{json.dumps(key)}\t".encode()
        if (at := self._data.find(wanted)) < 0:
            return []
        return list(json.loads(self._data[at + len(wanted) : self._data.index(b"\n", at + 1)]))


def current_index(root: str) -> Index | None:
    data = read_local(root, *_PLACE)
    try:
        index = Index(data)
        header, sources = index.header, index.header["sources"]
        is_whole = header["size"] == len(data) - data.index(b"\n")
        # This file's own time tells two installs apart, and keeps out an index that came with a clone.
        is_ours = __file__ in sources and header["root"] == root
        return index if is_whole and is_ours and signature(sources) == sources else None
    except (ValueError, LookupError, TypeError):
        return None


def save_index(root: str, header: dict[str, Any], entries: dict[str, list[Any]]) -> Index:
    body = "".join(f"\n{json.dumps(key)}\t{json.dumps(value)}" for key, value in entries.items()) + "\n"
    own = {"root": root, "size": len(body), "sources": header["sources"] | signature([__file__])}
    data = (json.dumps(header | own) + body).encode()
    write_local(root, *_PLACE, data)
    return Index(data, is_new=True)
