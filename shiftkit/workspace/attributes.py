"""The lines that tell git how to merge the state files, and a forge which of them to fold away in a review."""

from pathlib import Path

from shiftkit.base import files
from shiftkit.base.git.repository import pattern
from shiftkit.workspace.paths import ATTRIBUTES_FILE
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State

MERGE_DRIVER = "shiftkit"
GENERATED = "linguist-generated=true"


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
    lines = [f"{pattern(prefix + name)} merge={how}" for name, how in merges.items()]
    if driver and not state.settings[schema.PRIVATE]:
        lines.append(f"{pattern(state.paths.trail)} {GENERATED}")
        if state.settings[schema.RELAY_ON_BRANCH] == "package":
            # A branch's page tells the reviewer what its logs and its relays' packages hold.
            folders = pattern(state.paths.unbooked), pattern(state.paths.handoffs)
            lines += [f"{folders[0]}/*.yaml {GENERATED}", f"{folders[1]}/*-r-??????????.md {GENERATED}"]
    contents = files.with_lines(path, lines)
    return None if contents is None else (path, contents)


def ensure_attributes(state: State, *, driver: bool = False) -> None:
    if change := attributes_change(state, driver=driver):
        files.replace(*change)
