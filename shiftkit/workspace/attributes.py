"""The lines that tell git how to merge the state files."""

from pathlib import Path

from shiftkit.git.repository import pattern
from shiftkit.store import files
from shiftkit.workspace.paths import ATTRIBUTES_FILE
from shiftkit.workspace.workspace import Workspace

MERGE_DRIVER = "shiftkit"


def attributes_change(ws: Workspace, *, driver: bool = False) -> tuple[Path, bytes] | None:
    """The attributes file with the missing lines added, or None when it has them all."""
    path, prefix = ws.path(ATTRIBUTES_FILE), ""
    if ws.settings.flag("private"):
        if ws.git.location is None:
            return None
        path, prefix = ws.git.location.common_dir / "info" / "attributes", ws.git.location.prefix
    merges = {ws.paths.facts: "union", ws.paths.trail: "union"} | ({ws.paths.status: MERGE_DRIVER} if driver else {})
    contents = files.with_lines(path, [f"{pattern(prefix + name)} merge={how}" for name, how in merges.items()])
    return None if contents is None else (path, contents)


def ensure_attributes(ws: Workspace, *, driver: bool = False) -> bool:
    """Add the missing lines, and say whether there were any."""
    change = attributes_change(ws, driver=driver)
    if change:
        files.replace(*change)
    return change is not None
