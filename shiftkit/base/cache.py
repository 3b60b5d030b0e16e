"""Disposable JSON files in `.shiftkit/cache/`. One that is damaged, or from another install, counts as absent."""

import json
import os
import zlib
from contextlib import suppress
from typing import Any

from shiftkit.base import files
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.local import LocalFolder
from shiftkit.base.version import __version__

_LIMIT = 256 * files.MEGABYTE


def _seal(body: bytes) -> bytes:
    """This file's time tells two installs of one version apart, and keeps out a cache that came with a clone."""
    return f"{__version__} {os.stat(__file__).st_mtime_ns} {zlib.crc32(body)}".encode()


class Cache:
    def __init__(self, local: LocalFolder, *, writable: bool = True) -> None:
        self._local = local
        self._writable = writable

    def get(self, name: str) -> dict[str, Any]:
        with suppress(ShiftkitError, ValueError):
            seal, _, body = (files.read_bytes(self._local.path(f"cache/{name}"), name, _LIMIT) or b"").partition(b"\n")
            if seal == _seal(body):
                return dict(json.loads(body))
        return {}

    def put(self, name: str, value: dict[str, Any]) -> None:
        if self._writable:
            body = json.dumps(value, separators=(",", ":")).encode()
            with suppress(ShiftkitError):
                files.replace(self._local.prepare(f"cache/{name}"), _seal(body) + b"\n" + body, sync=False)

    def clear(self) -> None:
        for name in self._local.names("cache"):
            self._local.remove(name)
