"""Which project a tool call is about. A server stays where it was started, while its conversation moves on."""

import time
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from shiftkit.base.errors import BadInput
from shiftkit.base.git.repository import Git
from shiftkit.base.messages import msg
from shiftkit.base.records import tag
from shiftkit.workspace.conversations.conversation import Conversation
from shiftkit.workspace.paths import keeps_state
from shiftkit.workspace.roots import find_root, state_home, working_tree_of


class Whereabouts:
    """A server that was started for another project than that of its folder follows only to its worktrees."""

    def __init__(self, start: Path) -> None:
        self.start = start
        self._is_pinned = find_root(Path.cwd().resolve()) != start
        self._by_roots: Path | None = None
        self._roots_moved = 0.0

    def root(self, named: str | None, uris: Sequence[str], conversation: str | None) -> Path:
        """The folder that the call names; else where the hooks or the client's roots last said that the work is."""
        if named:
            folder = (self.start / Path(named).expanduser()).resolve()
            if not folder.is_dir():
                raise BadInput(msg("`project`: {path} is not a folder", path=named), code="no_project")
            return find_root(folder)
        trees = [self.start, *Git(self.start).worktrees()]
        by_roots = self._among_roots(uris, trees)
        if self._by_roots not in (None, by_roots):
            self._roots_moved = time.time()
        self._by_roots = by_roots
        if conversation:
            when, by_hooks = max((_last_hook(tree, conversation), tree) for tree in trees)
            # A hook that ran where the server started says no more than the server knew.
            if when > self._roots_moved and by_hooks != self.start:
                return by_hooks
        return by_roots

    def _among_roots(self, uris: Sequence[str], trees: list[Path]) -> Path:
        paths = (Path(url2pathname(urlsplit(uri).path)).resolve() for uri in uris if uri.startswith("file:"))
        folders = [path for path in paths if path.is_dir()]
        tops = {working_tree_of(folder) for folder in folders}
        for tree in trees:
            if (top := working_tree_of(tree)) and top in tops:
                return tree
        if self._is_pinned or not folders:
            return self.start
        projects = [find_root(folder) for folder in folders]
        if any(self.start.is_relative_to(folder) for folder in (*folders, *projects)):
            return self.start
        return next((each for each in projects if keeps_state(state_home(each))), projects[0])


def _last_hook(root: Path, conversation: str) -> float:
    """When a hook last saw the conversation in this working tree; zero for never."""
    return Conversation(str(root), tag(conversation)).load().last
