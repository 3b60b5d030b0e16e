"""Let coding agents work in shifts. `Project` does all that the command line does."""

from importlib import import_module
from typing import TYPE_CHECKING

from shiftkit.base.errors import BadInput, MachineError, Problem, Refused, ShiftkitError
from shiftkit.version import __version__

if TYPE_CHECKING:
    from shiftkit.facts.doubt import Fact
    from shiftkit.items.steps import Step
    from shiftkit.probes.results import ProbeResult
    from shiftkit.project import Project
    from shiftkit.render.summary import Relay
    from shiftkit.shift.capture import Capture
    from shiftkit.shift.opening import Briefing, Report

__all__ = [
    "BadInput",
    "Briefing",
    "Capture",
    "Fact",
    "MachineError",
    "ProbeResult",
    "Problem",
    "Project",
    "Refused",
    "Relay",
    "Report",
    "ShiftkitError",
    "Step",
    "__version__",
]

# Loaded on first use, so that a hook with nothing to say pays for none of them.
_HOMES = {
    "Briefing": "shift.opening",
    "Capture": "shift.capture",
    "Fact": "facts.doubt",
    "ProbeResult": "probes.results",
    "Project": "project",
    "Relay": "render.summary",
    "Report": "shift.opening",
    "Step": "items.steps",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'shiftkit' has no attribute {name!r}")
    return getattr(import_module(f"shiftkit.{_HOMES[name]}"), name)
