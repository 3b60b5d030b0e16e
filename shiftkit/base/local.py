"""`.shiftkit/`: marks, caches and logs of one working tree. It ignores itself and may vanish at any time."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from shiftkit.base import files
from shiftkit.base.errors import BadInput, ShiftkitError
from shiftkit.base.messages import msg

FOLDER = ".shiftkit"
# What a write is about to do. It is there until that is done.
PLAN_FILE = "write/plan.json"
# Prettier reads only the top .gitignore. With these settings it passes over every file here.
_KEEP_OUT = {".gitignore": b"*\n", ".prettierrc": b"requirePragma: true\nparser: yaml\n"}
_LIMIT = 256 * files.MEGABYTE


class LocalFolder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, name: str) -> Path:
        """Where `name` lives. The file and its folder may not exist.

        No link is followed, since what is in here gets overwritten and deleted without a thought.
        """
        path = files.inside(self.root, f"{FOLDER}/{name}")
        if path != self.root / FOLDER / name:
            message = msg("{folder}/{name} leads through a link; delete {folder}/", folder=FOLDER, name=name)
            raise BadInput(message, code="outside")
        return path

    def prepare(self, name: str) -> Path:
        """Like `path`, with the folders made and git told to ignore them."""
        path = self.path(name)
        with files.machine_errors(msg("cannot write to {folder}/", folder=FOLDER)):
            path.parent.mkdir(parents=True, exist_ok=True)
            for sign, data in _KEEP_OUT.items():
                if not os.path.exists(place := f"{self.root}/{FOLDER}/{sign}") or not os.path.getsize(place):
                    self.path(sign).write_bytes(data)
        return path

    def load(self, name: str) -> dict[str, Any]:
        """A JSON object saved earlier; empty when it is missing or damaged."""
        try:
            value = json.loads(files.read_bytes(self.path(name), name, _LIMIT) or b"{}")
        except (ShiftkitError, ValueError, RecursionError):
            return {}
        return value if isinstance(value, dict) else {}

    def save(self, name: str, value: dict[str, Any], *, sync: bool = False) -> None:
        files.replace(self.prepare(name), json.dumps(value, separators=(",", ":")).encode(), sync=sync)

    def try_save(self, name: str, value: dict[str, Any]) -> None:
        """Save what is only nice to have: readers must also work on a read-only checkout."""
        with suppress(ShiftkitError):
            self.save(name, value)

    def remove(self, name: str) -> None:
        with suppress(ShiftkitError, OSError):
            files.patiently(self.path(name).unlink)

    def names(self, folder: str) -> list[str]:
        """The files in a sub-folder, as names that `load` takes."""
        try:
            return sorted(f"{folder}/{path.name}" for path in self.path(folder).iterdir() if path.name[0] != ".")
        except (ShiftkitError, OSError):
            return []
