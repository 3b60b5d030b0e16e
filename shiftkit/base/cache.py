"""Disposable JSON files in `.shiftkit/cache/`. One that is damaged, or from another install, counts as absent."""

import json
import os
import zlib
from collections.abc import Callable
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


def checksum(value: object) -> str:
    """Sixteen characters that stand for any JSON value. Unlike `records.digest`, it costs no import."""
    data = json.dumps(value, default=str).encode()
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


class Cache:
    def __init__(self, local: LocalFolder, *, writable: bool = True) -> None:
        self._local = local
        self._writable = writable

    def memo(
        self, name: str, key: object, make: Callable[[Any], object], *, is_final: Callable[[Any], bool] | None = None
    ) -> Any:
        """What `make` gives, as JSON gives it back. It is made again once `key`, any JSON value, is another.

        `make` is handed the value that it replaces, or None, so that it can go on from there. A value that is not
        final, such as the result of work that ran out of time, is replaced under the same key too.
        """
        kept = self._read(name)
        if kept.get("key") == checksum(key) and (is_final is None or is_final(kept["value"])):
            return kept["value"]
        made = make(kept.get("value"))
        self.remember(name, key, made)
        return json.loads(json.dumps(made))

    def remember(self, name: str, key: object, value: object) -> None:
        """For a writer, which knows what the next `memo` would make."""
        self._write(name, {"key": checksum(key), "value": value})

    def _read(self, name: str) -> dict[str, Any]:
        with suppress(ShiftkitError, ValueError):
            seal, _, body = (files.read_bytes(self._local.path(f"cache/{name}"), name, _LIMIT) or b"").partition(b"\n")
            if seal == _seal(body):
                return dict(json.loads(body))
        return {}

    def _write(self, name: str, value: dict[str, Any]) -> None:
        if self._writable:
            body = json.dumps(value, separators=(",", ":")).encode()
            with suppress(ShiftkitError):
                files.replace(self._local.prepare(f"cache/{name}"), _seal(body) + b"\n" + body, sync=False)

    def clear(self) -> None:
        for name in self._local.names("cache"):
            self._local.remove(name)
