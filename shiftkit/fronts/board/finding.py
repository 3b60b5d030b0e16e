"""Which projects the board shows."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.phrases import names
from shiftkit.workspace.roots import find_root, has_state, is_in_project

_LEVELS = 2


def find_projects(own: Path, folders: Sequence[Path]) -> list[Path]:
    """With no folder named: the caller's `own` project, or else those below where the caller stands."""
    if not folders and has_state(own):
        return [own]
    for folder in folders:
        if not folder.is_dir():
            raise BadInput(msg("{path} is not a folder", path=folder), code="no_project")
    found = [root for folder in folders or [own] for root in _below(folder.resolve(), _LEVELS)]
    if not found and not folders and is_in_project(own):
        return [own]
    if not found:
        places = names(map(str, folders or [own]))
        raise BadInput(msg("no project in {places}, or up to two levels below", places=places), code="no_project")
    return list(dict.fromkeys(found))


def _below(folder: Path, levels: int) -> Iterator[Path]:
    """A folder that cannot be listed may be a project, and so is given too."""
    try:
        inner = sorted(folder.iterdir()) if levels else []
        inner = [each for each in inner if each.name[0] != "." and each.name != "node_modules" and os.path.isdir(each)]
    except OSError:
        yield folder
        return
    if has_state(folder) and find_root(folder) == folder:
        yield folder
    for each in inner:
        yield from _below(each.resolve(), levels - 1)
