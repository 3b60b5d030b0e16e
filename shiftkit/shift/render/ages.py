"""How old a note is, by the trail or else by git. Only an age of more than two weeks is shown."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property

from shiftkit.base import files, times
from shiftkit.base.git.runner import OutOfTime
from shiftkit.base.records import tag
from shiftkit.status.document import Document
from shiftkit.status.outline import Item
from shiftkit.workspace.folds.ledger import edits_of
from shiftkit.workspace.state import State

_YOUNG = timedelta(days=14)
_BLAME_SECONDS = 1.0


def age_mark(state: State, stamp: str) -> str:
    """What goes before an old note."""
    moment = times.parse_stamp(stamp) if stamp else None
    if moment is None or state.now - moment <= _YOUNG:
        return ""
    return state.say("[{span} old]", span=times.span(state.now - moment)) + " "


class Ages:
    """When the lines of one file were written, as stamps. A line that nothing dates counts from its first sight."""

    def __init__(self, state: State, name: str, document: Document) -> None:
        self._state, self._name, self._document = state, name, document
        self._place = f"ages-{tag(name)}"
        self._known: dict[str, str] = state.cache.memo(self._place, None, lambda _: {})
        self._asked: dict[str, str] = {}

    def of_item(self, item: Item) -> str:
        return self._recent.get(item.text) or self._of_line(item.start, item.text)

    def newest(self, lines: Iterable[int]) -> str:
        stamps = [self._of_line(number) for number in lines]
        return max(stamps) if stamps and all(stamps) else ""

    def save(self) -> None:
        if not self._asked.items() <= self._known.items():
            present = {tag(line.strip()) for line in self._document.lines}
            known = {key: stamp for key, stamp in self._known.items() if key in present}
            self._state.cache.remember(self._place, None, known | self._asked)

    def _of_line(self, number: int, text: str = "") -> str:
        key = tag(self._document.lines[number].strip())
        # A line that is not committed yet is as old as the first sight of it.
        stamp = self._known.get(key) or self._in_trail(text) or self._committed.get(key) or times.stamp(self._state.now)
        return self._asked.setdefault(key, stamp)

    @cached_property
    def _recent(self) -> dict[str, str]:
        return {edit.text: record["at"] for record in self._state.trail.recent() for edit in edits_of(record)}

    def _in_trail(self, text: str) -> str:
        data = self._state.trail.data
        at = data.rfind(json.dumps(text, ensure_ascii=False).encode("utf-8", "replace")) if text else -1
        found = at >= 0 and re.search(rb'"at": "([\w:+-]+)"', data[data.rfind(b"\n", 0, at) + 1 : at])
        return found[1].decode() if found else ""

    @cached_property
    def _committed(self) -> dict[str, str]:
        """Nothing, if that takes long to find."""
        state, stretches = self._state, []
        with suppress(OutOfTime):
            stretches = state.git.within(_BLAME_SECONDS).blame(state.stored_name(self._name)) if state.tree else []
        file = files.read_text(state.path(self._name), self._name) if stretches else None
        lines, latest = file.text.split("\n") if file else [], state.now.timestamp()
        return {
            tag(line.strip()): times.stamp(datetime.fromtimestamp(min(each.time, latest), UTC))
            for each in sorted(stretches, key=lambda each: each.time)
            for line in lines[each.start - 1 : each.start - 1 + each.length]
            if each.commit
        }
