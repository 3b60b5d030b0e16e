"""The contents of a working tree, as git's content ids. Nothing is written to the repository."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from shiftkit.git.repository import Git, pattern
from shiftkit.store.unchanged import WhileUnchanged
from shiftkit.workspace.workspace import Workspace

ID_LENGTH = 10
ABSENT = ""
_UNREADABLE = "?"
_BATCH = 100
# By the length of an id: SHA-1, then SHA-256.
_EMPTY_TREES = {
    40: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    64: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
# In these, a STATUS.md alone is a page about the project and not a project of its own.
_DOCUMENTS = ("doc", "docs", "documentation", "notes", "wiki")


class Change(NamedTuple):
    """A path's content id before and after; `ABSENT` where there is no such file."""

    before: str
    after: str


def short(content_id: str) -> str:
    return content_id[:ID_LENGTH] if content_id.strip("0") else ABSENT


class Contents:
    """The project's own work: not shiftkit's files, and not a project nested inside it."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._nested: dict[str, bool] = {}
        self._since: dict[str | None, dict[str, Change] | None] = {}

    def is_work(self, path: str) -> bool:
        folders = (path[:at] for at, char in enumerate(path) if char == "/")
        return not self._ws.paths.is_state(path) and not any(map(self._is_project, folders))

    def _is_project(self, folder: str) -> bool:
        if folder not in self._nested:
            status = f"{folder}/STATUS.md"
            names = ("STATUS.md", "FACTS.yaml") if folder.rpartition("/")[2].lower() in _DOCUMENTS else ("STATUS.md",)
            marked = all(os.path.exists(f"{self._ws.root}/{folder}/{name}") for name in names)
            self._nested[folder] = marked and status != self._ws.paths.status
        return self._nested[folder]

    @cached_property
    def uncommitted(self) -> dict[str, Change]:
        """What differs from HEAD, untracked files included."""
        listed = self._ws.tree.changed if self._ws.tree else {}
        at_head = {path.rstrip("/"): short(content_id) for path, content_id in listed.items() if self.is_work(path)}
        now = self._content_ids(at_head) if at_head else {}
        return {path: Change(before, now[path]) for path, before in at_head.items() if before != now[path]}

    def since(self, base: str | None) -> dict[str, Change] | None:
        """What differs from a commit, or from nothing at all. None when this clone lacks the commit."""
        head = self._ws.tree.head if self._ws.tree else None
        if base not in self._since:
            self._since[base] = {} if base == head else self._committed(base, head)
        if (known := self._since[base]) is None:
            return None
        committed = dict(known)
        for path, change in self.uncommitted.items():
            committed[path] = Change(committed[path].before if path in committed else change.before, change.after)
        return {path: change for path, change in committed.items() if change.before != change.after}

    def _committed(self, base: str | None, head: str | None) -> dict[str, Change] | None:
        git = self._ws.git
        if head is None:
            return None
        # Years of packages would be most of the listing.
        packages = f":(exclude,glob){pattern(self._ws.paths.handoffs)}/[0-9][0-9][0-9][0-9]-*.md"
        options = ("--no-literal-pathspecs", "diff-tree", "-r", "-z", "--no-renames", "--relative", "--end-of-options")
        listing = git.read(*options, base or _EMPTY_TREES[len(head)], head, "--", ".", packages)
        if listing is None:
            return None
        fields = listing.split("\0")
        pairs = zip(fields[0::2], fields[1::2], strict=False)
        return {path: Change(*map(short, info.split()[2:4])) for info, path in pairs if self.is_work(path)}

    def _content_ids(self, paths: Iterable[str]) -> dict[str, str]:
        ws = self._ws
        known = WhileUnchanged(ws.root, ws.cache, "content-ids")
        ids: dict[str, str] = {}
        regular = []
        for path in paths:
            place = ws.root / path
            if remembered := known.get(path, path):
                ids[path] = remembered
            elif place.is_symlink():
                ids[path] = short(ws.git.read("hash-object", "--stdin", stdin=os.readlink(place)) or _UNREADABLE)
            elif place.is_file():
                regular.append(path)
            else:
                is_repository = (place / ".git").exists()
                ids[path] = short(Git(place).read("rev-parse", "HEAD") or _UNREADABLE) if is_repository else ABSENT
        rest = iter(regular)
        while batch := list(islice(rest, _BATCH)):
            for path, content_id in zip(batch, _hash(ws.git.read, batch), strict=True):
                ids[path] = content_id
                known.put(path, content_id)
        known.save()
        return ids

    def lf_id(self, path: str) -> str | None:
        """The id that a text file with CRLF line ends would have with LF; None for any other file."""
        place = self._ws.root / path
        try:
            data = place.read_bytes() if not place.is_symlink() and place.stat().st_size < 1 << 22 else b""
        except OSError:
            return None
        if b"\r\n" not in data or b"\0" in data:
            return None
        content_id = self._ws.git.read_bytes("hash-object", "--stdin", stdin=data.replace(b"\r\n", b"\n"))
        return short(content_id.decode()) if content_id else None


def _hash(read: Callable[..., str | None], paths: list[str]) -> list[str]:
    """Through git, so that its line-end and other filters apply as they would in a commit."""
    output = read("hash-object", "--", *paths)
    if output is not None:
        return [short(line) for line in output.split("\n")]
    return [_UNREADABLE] if len(paths) == 1 else [each for path in paths for each in _hash(read, [path])]
