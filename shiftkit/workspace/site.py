"""Where a command runs and who calls it: what holds from its start to its end, whatever it writes."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, NamedTuple, TypedDict, Unpack

from shiftkit.base import files, trust
from shiftkit.base.cache import Cache
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.git.repository import Git
from shiftkit.base.local import FOLDER, PLAN_FILE, LocalFolder
from shiftkit.status.document import Document
from shiftkit.workspace.identity import Party, identify, tree_tag
from shiftkit.workspace.outlines import Outlines
from shiftkit.workspace.paths import Paths, load_paths
from shiftkit.workspace.roots import state_home
from shiftkit.workspace.settings import SETTINGS_FILE, Settings, load_settings, schema

if TYPE_CHECKING:
    from shiftkit.workspace.journal import Journal


class Caller(NamedTuple):
    """What a front knows of a call. Relative paths that the caller types start from `folder`.

    `features` gives the `Feature`s that a `State` uses. Both are built on this module, so it cannot name them.
    """

    folder: Path
    clock: Callable[[], datetime]
    features: Callable[[Any], list[Any]]
    agent: str | None = None
    conversation: str | None = None
    terminal: bool = False
    progress: Callable[[str], None] | None = None
    stream: str | None = None


class Given(TypedDict, total=False):
    """What the maker of a state may know better than the working tree does.

    One who is `visiting` is in someone else's working tree, and writes not even a cache there.
    """

    settings: Settings
    git: Git
    me: Party
    visiting: bool


class Site:
    def __init__(self, root: Path, caller: Caller, **given: Unpack[Given]) -> None:
        self.root: Final = root
        # The folder of the state files: `root`, but for the linked worktrees of a private clone, which share one.
        self.home: Final = state_home(root)
        self.caller: Final = caller
        self.git: Final = given.get("git") or Git(root)
        self.local: Final = LocalFolder(root)
        self.cache: Final = Cache(self.local, writable=not given.get("visiting"))
        self.tree_tag: Final = tree_tag(root)
        self._given = given
        self.git.named_default = lambda: self.settings[schema.DEFAULT_BRANCH]

    @cached_property
    def me(self) -> Party:
        return self._given.get("me") or identify(self.tree_tag, self.git, self.caller.agent, self.caller.conversation)

    @cached_property
    def settings(self) -> Settings:
        return self._given.get("settings") or load_settings(self.home, self.cache)

    @cached_property
    def paths(self) -> Paths:
        return load_paths(self.home, self.settings)

    @cached_property
    def outlines(self) -> Outlines:
        return Outlines(self.settings, self.cache)

    @cached_property
    def journal(self) -> "Journal":
        from shiftkit.workspace.journal import Journal

        return Journal(LocalFolder(self.home), tree_tag(self.home))

    def is_being_written(self) -> bool:
        """Whether a write is under way, or was killed. Only then does a reader need the journal."""
        return os.path.lexists(self.home / FOLDER / PLAN_FILE)

    def path(self, name: str) -> Path:
        """A project file. Any name but shiftkit's own is taken to come from the state files, and so from a stranger."""
        paths = self.paths
        is_own = paths.is_state(name) and not name.startswith(f"{FOLDER}/") and ".." not in name
        if is_own or name in (paths.unbooked, *schema.CHECK_NOTES.default):
            return trust.inside(self.folder_of(name), name)
        return trust.inside(self.folder_of(name), name, (paths.status, paths.facts, paths.handoffs, SETTINGS_FILE))

    def notes(self, name: str) -> Document | None:
        """Notes that are only read. A file that cannot be read is None: it must not stop the work."""
        with suppress(ShiftkitError):
            if file := files.read_text(self.path(name), name):
                self.outlines.of(name, file.text)
                return Document(file.text, partial(self.outlines.of, name))
        return None

    def folder_of(self, name: str) -> Path:
        """What a project file's name is relative to."""
        if self.home == self.root or name.startswith(f"{FOLDER}/"):
            return self.root
        return self.home if self.paths.is_state(name) or name == self.paths.unbooked else self.root
