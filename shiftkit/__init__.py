"""Let coding agents work in shifts. `Project` does all that the command line does."""

from typing import TYPE_CHECKING

from shiftkit.errors import BadInput, MachineError, Problem, Refused, ShiftkitError
from shiftkit.version import __version__

if TYPE_CHECKING:
    from shiftkit.project import Project

__all__ = ["BadInput", "MachineError", "Problem", "Project", "Refused", "ShiftkitError", "__version__"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that a hook with nothing to say pays for none of it.
    if name == "Project":
        from shiftkit.project import Project

        return Project
    raise AttributeError(f"module 'shiftkit' has no attribute {name!r}")
