"""Reading every package, of which a year leaves thousands."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from shiftkit.base.errors import BadInput
from shiftkit.store import files
from shiftkit.workspace.state import State


def package_texts(state: State, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Those of `State.package_files` that can be read, each with its text."""
    folder = state.path(state.paths.handoffs)
    for name in names:
        path = folder / name.rpartition("/")[2]
        with suppress(BadInput):
            # Only a link can lead out of a folder that is itself inside the project.
            if file := files.read_text(state.path(name) if os.path.islink(path) else path, name):
                yield name, file.text
