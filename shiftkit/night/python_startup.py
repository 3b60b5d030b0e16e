"""The `sitecustomize` of any Python that a night starts: a module of the owner's checkout comes from the worktree.

It runs in the project's own interpreter, so it imports nothing of shiftkit.
"""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location


def _twin(path: str) -> str:
    checkout, _, worktree = os.environ.get("SHIFTKIT_TWINS", "").partition(os.pathsep)
    real = os.path.realpath(path)
    twin = worktree + real[len(checkout) :]
    return twin if worktree and (real + os.sep).startswith(checkout + os.sep) and os.path.exists(twin) else path


class _TwinFinder:
    """Some editable installs are an import hook, and not an entry of `sys.path`."""

    def find_spec(self, name: str, path: "Sequence[str] | None" = None, _target: object = None) -> "ModuleSpec | None":
        others = (each for each in sys.meta_path if hasattr(each, "find_spec") and not isinstance(each, _TwinFinder))
        spec = next(filter(None, (finder.find_spec(name, path) for finder in others)), None)
        if spec and spec.origin and spec.has_location and _twin(spec.origin) != spec.origin:
            return spec_from_file_location(name, _twin(spec.origin))
        return spec


if __name__ == "sitecustomize":
    sys.path[:] = [_twin(entry) for entry in sys.path if entry != os.path.dirname(__file__)]
    sys.meta_path.insert(0, _TwinFinder())
    # The interpreter may have one of its own, which this one hides.
    hidden = PathFinder.find_spec(__name__)
    if hidden and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))
