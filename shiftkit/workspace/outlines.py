"""Outlines of STATUS.md, cached by content, so that reading an unchanged file loads no Markdown parser."""

import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import cast

from shiftkit.base import files
from shiftkit.base.cache import Cache
from shiftkit.base.errors import ShiftkitError
from shiftkit.status.document import Document
from shiftkit.status.outline import Outline, Role, Scans
from shiftkit.workspace.settings import Settings, schema

_CACHE_NAME = "outline"
_SCANS_NAME = "scans"
_MOST_SCANS = 8


class Outlines:
    def __init__(self, settings: Settings, cache: Cache, file: str = "") -> None:
        """`file` names any other file than the status file, which then has a cache of its own."""
        roles = {heading: settings[schema.HEADING.of(heading)] for heading in settings.names("headings")}
        self.headings = {heading: None if role == "ignore" else cast(Role, role) for heading, role in roles.items()}
        self._settings = settings
        self._cache = cache
        self._name = f"{_CACHE_NAME}-{zlib.crc32(file.encode(errors='replace'))}" if file else _CACHE_NAME
        self._seen: dict[str, Outline] = {}

    @cached_property
    def _scans(self) -> Scans:
        return self._cache.get(_SCANS_NAME)

    def _key(self, text: str) -> list[int]:
        data = (repr(self.headings) + text).encode("utf-8", "replace")
        return [len(data), zlib.crc32(data), zlib.adler32(data)]

    def read(self, text: str) -> Outline:
        if text not in self._seen:
            first = not self._seen
            cached = self._cache.get(self._name) if first else {}
            if cached.get("key") == self._key(text):
                self._seen[text] = Outline.from_json(cached["outline"])
            else:
                from shiftkit.status.reader import read_outline

                self._seen[text] = read_outline(text, self.headings, self._scans)
                if first and text:
                    self.remember(text)
        return self._seen[text]

    def other(self, root: Path, name: str) -> Document | None:
        """Notes that are only read. A file that cannot be read is None: it must not stop the work."""
        with suppress(ShiftkitError):
            if file := files.read_text(files.inside(root, name), name):
                read = Outlines(self._settings, self._cache, name).read
                read(file.text)
                return Document(file.text, read)
        return None

    def remember(self, text: str) -> None:
        """Keep the outline of what the file holds now for the next command."""
        self._cache.put(self._name, {"key": self._key(text), "outline": self.read(text)._asdict()})
        if "_scans" in self.__dict__:
            self._cache.put(_SCANS_NAME, dict(list(self._scans.items())[-_MOST_SCANS:]))
