"""The lines that tell git how to merge the state files."""

from pathlib import Path

from shiftkit.git.repository import pattern
from shiftkit.settings import schema
from shiftkit.store import files
from shiftkit.workspace.paths import ATTRIBUTES_FILE
from shiftkit.workspace.state import State

MERGE_DRIVER = "shiftkit"


def attributes_change(state: State, *, driver: bool = False) -> tuple[Path, bytes] | None:
    """The attributes file with the missing lines added, or None when it has them all."""
    path, prefix = state.path(ATTRIBUTES_FILE), ""
    if state.settings[schema.PRIVATE]:
        if state.git.location is None:
            return None
        path, prefix = state.git.location.common_dir / "info" / "attributes", state.git.location.prefix
    merges = {state.paths.facts: "union", state.paths.trail: "union"}
    if driver:
        merges[state.paths.status] = MERGE_DRIVER
    contents = files.with_lines(path, [f"{pattern(prefix + name)} merge={how}" for name, how in merges.items()])
    return None if contents is None else (path, contents)


def ensure_attributes(state: State, *, driver: bool = False) -> None:
    if change := attributes_change(state, driver=driver):
        files.replace(*change)
