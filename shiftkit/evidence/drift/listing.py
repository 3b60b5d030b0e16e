"""Drift without git."""

from shiftkit.workspace.contents import Contents
from shiftkit.workspace.state import State


def read_ahead(state: State) -> None:
    """Read the large files that are new, so that a relay need not do so under the lock."""
    Contents(state).snapshot()
