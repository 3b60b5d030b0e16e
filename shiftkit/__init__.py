"""Let coding agents work in shifts. `Project` does all that the command line does."""

from typing import TYPE_CHECKING

from shiftkit.errors import BadInput, MachineError, Problem, Refused, ShiftkitError

if TYPE_CHECKING:
    from shiftkit.project import Project

__version__ = "0.1.0"
__all__ = ["BadInput", "MachineError", "Problem", "Project", "Refused", "ShiftkitError"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that a hook with nothing to say pays for none of it.
    if name == "Project":
        from shiftkit.project import Project

        return Project
    raise AttributeError(f"module 'shiftkit' has no attribute {name!r}")
