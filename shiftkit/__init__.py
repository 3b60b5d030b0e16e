"""Let coding agents work in shifts. `Project` does all that the command line does."""

from shiftkit.base.version import __version__ as __version__

# Not from `typing`, which a hook has no time to import.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from shiftkit.base.errors import BadInput as BadInput
    from shiftkit.base.errors import MachineError as MachineError
    from shiftkit.base.errors import Refused as Refused
    from shiftkit.base.errors import ShiftkitError as ShiftkitError
    from shiftkit.fronts.project import Project as Project
    from shiftkit.fronts.results import *  # noqa: F403
else:
    # Hidden from type checkers, which would take any name for one that it gives.
    def __getattr__(name: str) -> object:
        """Names are loaded on first use, so that a hook with nothing to say pays for none of them."""
        from importlib import import_module

        if name in ("BadInput", "MachineError", "Refused", "ShiftkitError"):
            return getattr(import_module("shiftkit.base.errors"), name)
        if name == "Project":
            return import_module("shiftkit.fronts.project").Project
        # `from shiftkit import base` asks here first, and must not load every result.
        if name == "__all__" or name[:1].isupper():
            types = {
                key: value for key, value in vars(import_module("shiftkit.fronts.results")).items() if key[0].isupper()
            }
            own = ["BadInput", "MachineError", "Project", "Refused", "ShiftkitError", "__version__"]
            globals().update(types, __all__=sorted([*own, *types]))
            if name in globals():
                return globals()[name]
        raise AttributeError(f"module 'shiftkit' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__getattr__("__all__")})
