"""The git merge driver for STATUS.md."""

from shiftkit.workspace.attributes import MERGE_DRIVER
from shiftkit.workspace.workspace import Workspace

# A driver that is declared and not installed would leave our side only, with no markers.
_COMMAND = (
    "if command -v shiftkit >/dev/null 2>&1; then shiftkit merge-driver %O %A %B %P; "
    "else git merge-file -L ours -L base -L theirs %A %O %B; fi"
)


def register_driver(ws: Workspace) -> None:
    """Declare the driver in this clone. Where `.git` is read-only, git's own merge stays in place."""
    key = f"merge.{MERGE_DRIVER}.driver"
    if ws.git.location and ws.git.read("config", "--local", key) != _COMMAND:
        ws.git.attempt("config", "--local", key, _COMMAND)
