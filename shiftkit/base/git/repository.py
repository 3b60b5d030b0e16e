"""The git adapter that the rest of shiftkit uses. It needs git 2.34 or later."""

from contextlib import AbstractContextManager

from shiftkit.base.git.branches import Branches
from shiftkit.base.git.config import Config
from shiftkit.base.git.history import History
from shiftkit.base.git.runner import Outcome, environment
from shiftkit.base.git.working_tree import LOCATION, STATUS, Location, TreeStatus, pattern

__all__ = ["Git", "Location", "Outcome", "TreeStatus", "environment", "pattern"]


class Git(Branches, History, Config):
    """Git, run in one folder. Queries answer None or nothing where git is absent or says no."""

    def reading_ahead(self) -> AbstractContextManager[None]:
        """Start `status` now, to run while the block does other work. The block must not change the files."""
        location = [] if "location" in vars(self) else [LOCATION]
        return self._ahead(STATUS, *location)
