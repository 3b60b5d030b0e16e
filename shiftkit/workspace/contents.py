"""What a working tree holds, as snapshots. With git the ids are git's, and nothing is written to the repository."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from shiftkit.base.git.history import ABSENT as ABSENT
from shiftkit.base.git.history import Change as Change
from shiftkit.base.git.repository import Git, pattern
from shiftkit.base.snapshot import ID_LENGTH, UNREADABLE, Snapshot, id_of, walk
from shiftkit.base.unchanged import WhileUnchanged
from shiftkit.workspace.roots import find_root, has_own_state
from shiftkit.workspace.state import State

# The base of a snapshot from before the first commit.
NO_COMMIT = "none"
MOST_FILES = 20_000
_MOST_CRLF_CHECKS = 50


def short(content_id: str) -> str:
    return content_id[:ID_LENGTH]


def printable(path: str) -> str:
    """A file name that is not UTF-8, spelt so that a record can hold it."""
    return path.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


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

    def snapshot(self, *, quick: bool = False) -> Snapshot | None:
        """HEAD and what is uncommitted; without git, every file. None where git fails, or the files are too many."""
        if tree := self._state.tree:
            return self.against(tree.head or NO_COMMIT)
        return self._listing(None, quick=quick)

    def against(self, base: str) -> Snapshot | None:
        """With another base than HEAD. None when this clone lacks that commit."""
        changes = self.since(base)
        return None if changes is None else Snapshot({printable(path): c.after for path, c in changes.items()}, base)

    def changed_since(self, then: Snapshot) -> set[str] | None:
        """The paths that hold something else now; other line ends do not count. None where that cannot be told."""
        if then.base is None:
            if (now := self._listing(then)) is None:
                return None
            # A file that could not be read then, or that has come to be litter, changed only if it is gone.
            blind = (path for path, each in then.files.items() if each == UNREADABLE or path not in now.files)
            return then.diff(now) - {path for path in blind if os.path.isfile(f"{self._state.root}/{path}")}
        if self._state.tree is None or (now := self.against(then.base)) is None:
            return None
        changed = then.diff(now)
        resaved = sorted(changed & now.files.keys() & self.uncommitted.keys())
        at_base = self.since(then.base) or {}
        was = {path: then.files.get(path, at_base[path].before) for path in resaved if path in at_base}
        checked = islice(filter(was.get, was), _MOST_CRLF_CHECKS)
        same = {path for path in checked if self.lf_id(path) == was[path]}
        # A scratch file that was there then, and that git has since been told to ignore.
        return changed - same - self._state.git.ignored(changed - now.files.keys())

    def _listing(self, then: Snapshot | None, *, quick: bool = False) -> Snapshot | None:
        state = self._state
        if state.tree or state.git.refusal():
            return None
        paths = list(islice(walk(state.root, wanted=self.is_work), MOST_FILES + 1))
        if len(paths) > MOST_FILES:
            return None
        known = WhileUnchanged(state.root, state.cache, "listing")
        found = Snapshot.take(state.root, paths, known, then, quick=quick).files
        planned = {state.stored_name(name): data for name, data in state.rewritten.items()}
        return Snapshot({**found, **{path: id_of(data) for path, data in planned.items() if path in found}})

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
        # It may come from a record, and anything but a commit id is never handed to git.
        base = base if base and re.fullmatch(r"[0-9a-f]{40,64}", base) else None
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
