"""The outlines of notes files, cached by content, so that reading an unchanged file loads no Markdown parser."""

from typing import Any, cast

from shiftkit.base.cache import Cache, checksum
from shiftkit.status.outline import Outline, Role, Scans
from shiftkit.workspace.settings import Settings, schema

_STATUS_FILE = ""
_MOST_SCANS = 8


class Outlines:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        roles = {heading: settings[schema.HEADING.of(heading)] for heading in settings.names("headings")}
        self.headings = {heading: None if role == "ignore" else cast(Role, role) for heading, role in roles.items()}
        self._cache = cache
        self._seen: dict[str, Outline] = {}
        # For each file whose cache was looked in. With these, most edits need no parser either.
        self._scans: dict[str, Scans] = {}

    def read(self, text: str) -> Outline:
        """Any version of the status file."""
        return self.of(_STATUS_FILE, text)

    def of(self, name: str, text: str) -> Outline:
        """The cache holds the first version of a file that a command asks for, which is the one on disk."""
        if text not in self._seen and text and name not in self._scans:
            self.remember(text, name)
        return self._parsed(text, self._scans.get(name, {}))

    def remember(self, text: str, name: str = _STATUS_FILE) -> None:
        """Keep the outline of what the file holds for the next command."""

        def make(earlier: Any) -> dict[str, object]:
            scans = (earlier["scans"] if earlier else {}) | self._scans.get(name, {})
            outline = self._parsed(text, scans)
            return {"outline": outline._asdict(), "scans": dict(list(scans.items())[-_MOST_SCANS:])}

        kept = self._cache.memo(f"outline-{checksum(name)}", [self.headings, text], make)
        self._scans[name] = kept["scans"]
        if text not in self._seen:
            self._seen[text] = Outline.from_json(kept["outline"])

    def _parsed(self, text: str, scans: Scans) -> Outline:
        if text not in self._seen:
            from shiftkit.status.reader import read_outline

            self._seen[text] = read_outline(text, self.headings, scans)
        return self._seen[text]
