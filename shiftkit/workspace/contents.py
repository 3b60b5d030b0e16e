"""The contents of a working tree, as git's content ids. Nothing is written to the repository."""

import os
from collections.abc import Iterable
from functools import cached_property

from shiftkit.base.git.history import ABSENT as ABSENT
from shiftkit.base.git.history import Change as Change
from shiftkit.base.git.repository import Git, pattern
from shiftkit.base.unchanged import WhileUnchanged
from shiftkit.workspace.roots import find_root, has_own_state
from shiftkit.workspace.state import State

ID_LENGTH = 10
UNREADABLE = "?"


def short(content_id: str) -> str:
    return content_id[:ID_LENGTH] if content_id.strip("0") else ABSENT


class Contents:
    """The project's own work: not shiftkit's files, and not a project nested inside it."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._nested: dict[str, bool] = {}
        self._since: dict[str | None, dict[str, Change] | None] = {}

    def is_work(self, path: str) -> bool:
        folders = (path[:at] for at, char in enumerate(path) if char == "/")
        return not self._state.paths.is_state(path) and not any(map(self._is_project, folders))

    def _is_project(self, folder: str) -> bool:
        if folder not in self._nested:
            place = self._state.root / folder
            self._nested[folder] = has_own_state(place) and find_root(place) == place
        return self._nested[folder]

    @cached_property
    def uncommitted(self) -> dict[str, Change]:
        """What differs from HEAD, untracked files included, once the planned files are written."""
        state = self._state
        listed = state.tree.changed if state.tree else {}
        at_head = {path.rstrip("/"): short(content_id) for path, content_id in listed.items() if self.is_work(path)}
        now = self._content_ids(at_head) if at_head else {}
        for name, data in state.rewritten.items() if state.tree else ():
            # Git knows a file by its own name, and not by that of a link to it.
            path = state.stored_name(name)
            if self.is_work(path) and not state.git.ignored([path]):
                # A file that is not listed is as HEAD has it.
                if path not in at_head:
                    at_head[path] = self._content_ids([path])[path]
                now[path] = short(state.git.content_id(data, path) or UNREADABLE)
        return {path: Change(before, now[path]) for path, before in at_head.items() if before != now[path]}

    def since(self, base: str | None) -> dict[str, Change] | None:
        """What differs from a commit, or from nothing at all. None when this clone lacks the commit."""
        head = self._state.tree.head if self._state.tree else None
        if base not in self._since:
            self._since[base] = {} if base == head else self._committed(base, head) if head else None
        if (known := self._since[base]) is None:
            return None
        since = {path: Change(known.get(path, new).before, new.after) for path, new in self.uncommitted.items()}
        return {path: change for path, change in (known | since).items() if change.before != change.after}

    def _committed(self, base: str | None, head: str) -> dict[str, Change] | None:
        # Years of packages would be most of the listing.
        packages = f"{pattern(self._state.paths.handoffs)}/[0-9][0-9][0-9][0-9]-*.md"
        found = self._state.git.differences(base, head, but=packages)
        if found is None:
            return None
        return {path: Change(*map(short, ids)) for path, ids in found.items() if self.is_work(path)}

    @cached_property
    def _known(self) -> WhileUnchanged:
        return WhileUnchanged(self._state.root, self._state.cache, "content-ids")

    def _content_ids(self, paths: Iterable[str]) -> dict[str, str]:
        state, known = self._state, self._known
        ids: dict[str, str] = {}
        regular = []
        for path in paths:
            place = state.root / path
            if remembered := known.get(path, path):
                ids[path] = remembered
            elif place.is_symlink():
                ids[path] = short(state.git.content_id(os.fsencode(os.readlink(place))) or UNREADABLE)
            elif place.is_file():
                regular.append(path)
            else:
                is_repository = (place / ".git").exists()
                ids[path] = short(Git(place).head() or UNREADABLE) if is_repository else ABSENT
        for path, content_id in zip(regular, state.git.content_ids(regular), strict=True):
            ids[path] = short(content_id or UNREADABLE)
            known.put(path, ids[path])
        known.save()
        return ids

    def lf_id(self, path: str) -> str | None:
        """The id that a text file with CRLF line ends would have with LF; None for any other file."""
        place = self._state.root / path
        try:
            data = place.read_bytes() if not place.is_symlink() and place.stat().st_size < 1 << 22 else b""
        except OSError:
            return None
        if b"\r\n" not in data or b"\0" in data:
            return None
        content_id = self._state.git.content_id(data.replace(b"\r\n", b"\n"))
        return content_id and short(content_id)
