"""The git adapter that the rest of shiftkit uses. It needs git 2.34 or later."""

from contextlib import AbstractContextManager
from functools import cached_property
from typing import NamedTuple

from shiftkit.git.config import Config
from shiftkit.git.history import DEFAULT_BRANCH, History
from shiftkit.git.runner import Outcome, Query, environment
from shiftkit.git.working_tree import STATUS, Location, TreeStatus, WorkingTree, pattern

__all__ = ["DEFAULT_BRANCH", "STATUS", "Git", "Location", "Outcome", "TreeStatus", "environment", "pattern"]

RECENT_COMMITS: Query = ("rev-list", "-300", "--format=%H %at %as %s", "HEAD", "--")


class Authored(NamedTuple):
    """What a rebased or cherry-picked copy of a commit has in common with it."""

    time: int
    day: str
    subject: str


class Git(WorkingTree, History, Config):
    """Git, run in one folder. Queries answer None or nothing where git is absent or says no."""

    def reading_ahead(self, *, default_branch: bool = False) -> AbstractContextManager[None]:
        """Start `status` now, to run while the block does other work. The block must not change the files."""
        return self.ahead(STATUS, *([DEFAULT_BRANCH] if default_branch else []))

    @cached_property
    def recent_commits(self) -> dict[str, Authored]:
        rows = (line.split(" ", 3) for line in (self.read(*RECENT_COMMITS) or "").split("\n"))
        return {row[0]: Authored(int(row[1]), *row[2:]) for row in rows if len(row) == 4 and row[1].isdecimal()}
