"""Entries of the file index whose file is gone."""

import os
import re
from typing import NamedTuple

from shiftkit.drift.contents import Contents
from shiftkit.folds.ledger import Edit
from shiftkit.workspace.state import State

_MOST_TRACED = 5


class GoneFile(NamedTuple):
    path: str
    line: int
    renamed_to: str | None = None


def indexed_path(entry: str) -> str:
    """The path that an index entry is about: its first code span, its link, or its first word."""
    found = re.match(r"\W{0,3}`([^`]+)`|\[[^]]*]\(([^)#]+)|([^\s:：]+)", entry)
    return (found[1] or found[2] or found[3]).removeprefix("./") if found else ""


def gone_files(state: State, contents: Contents, changed: tuple[str, ...]) -> list[GoneFile]:
    """People index globs, folders elsewhere and bare names too, so only a file known to have been there counts."""
    gone: list[GoneFile] = []
    for item in state.status.items("index"):
        path = indexed_path(item.text)
        if not path or os.path.lexists(f"{state.root}/{path}") or re.search(r"^[/~]|[*?{<:]|\.\./", path):
            continue
        was_there = path in changed or path in contents.uncommitted
        is_ours = state.ledger.is_ours(Edit("add", "index", item.text).label)
        # An ignored file is missing from every fresh clone, and a planned one has never been.
        if was_there or (is_ours and (state.tree is None or state.git.last_commit(path))):
            new_name = _new_name(state, contents, path) if len(gone) < _MOST_TRACED else None
            gone.append(GoneFile(path, item.start + 1, new_name))
    return gone


def _new_name(state: State, contents: Contents, path: str) -> str | None:
    if change := contents.uncommitted.get(path):
        moved = (name for name, other in contents.uncommitted.items() if other == (change.after, change.before))
        if name := next(moved, None):
            return name
    removal = None if change else state.git.last_commit(path)
    return state.git.renames_since(f"{removal}^" if removal else "HEAD").get(path)
