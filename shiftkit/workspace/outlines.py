"""Outlines of STATUS.md, cached by content, so that reading an unchanged file loads no Markdown parser."""

import zlib
from functools import cached_property
from typing import cast

from shiftkit.settings import Settings, schema
from shiftkit.status.outline import Outline, Role, Scans
from shiftkit.store.cache import Cache

_CACHE_NAME = "outline"
_SCANS_NAME = "scans"
_MOST_SCANS = 8


class Outlines:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        roles = {heading: settings[schema.HEADING.of(heading)] for heading in settings.names("headings")}
        self.headings = {heading: None if role == "ignore" else cast(Role, role) for heading, role in roles.items()}
        self._cache = cache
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
            cached = self._cache.get(_CACHE_NAME) if first else {}
            if cached.get("key") == self._key(text):
                self._seen[text] = Outline.from_json(cached["outline"])
            else:
                from shiftkit.status.reader import read_outline

                self._seen[text] = read_outline(text, self.headings, self._scans)
                if first and text:
                    self.remember(text)
        return self._seen[text]

    def remember(self, text: str) -> None:
        """Keep the outline of what the file holds now for the next command."""
        self._cache.put(_CACHE_NAME, {"key": self._key(text), "outline": self.read(text)._asdict()})
        if "_scans" in self.__dict__:
            self._cache.put(_SCANS_NAME, dict(list(self._scans.items())[-_MOST_SCANS:]))
