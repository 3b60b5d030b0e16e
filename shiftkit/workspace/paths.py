"""Where a project is, and what its state files are called."""

import os
import posixpath
from pathlib import Path
from typing import NamedTuple

from shiftkit.base.messages import msg
from shiftkit.settings import SETTINGS_FILE, Settings, schema
from shiftkit.store import files
from shiftkit.store.local import FOLDER

ATTRIBUTES_FILE = ".gitattributes"
_STATUS_NAMES = ("STATUS.md", "HANDOFF.md")


class Paths(NamedTuple):
    """The state files, relative to the project's root."""

    status: str
    facts: str
    handoffs: str

    @property
    def trail(self) -> str:
        return f"{self.handoffs}/TRAIL.yaml"

    @property
    def unbooked(self) -> str:
        """The folder where a feature branch leaves its records, with `on_branch = "package"`."""
        return f"{self.handoffs}/unbooked"

    @property
    def state(self) -> tuple[str, ...]:
        """Everything that shiftkit writes and git may track."""
        return (self.status, self.facts, self.handoffs, SETTINGS_FILE, ATTRIBUTES_FILE)

    def is_state(self, path: str) -> bool:
        """A project may have a `handoffs/` folder of its own, so only dated Markdown there counts as a package."""
        folder, _, name = path.rpartition("/")
        is_package = folder == self.handoffs and name.endswith(".md") and name[:10].replace("-", "").isdecimal()
        return is_package or path in (*self.state, self.trail) or path.startswith((f"{self.unbooked}/", f"{FOLDER}/"))

    def link(self, path: str) -> str:
        """A project path as a Markdown link target in the status file."""
        relative = posixpath.relpath(path, posixpath.dirname(self.status) or ".")
        return relative.replace(" ", "%20").replace("(", "%28").replace(")", "%29")


def find_root(start: Path) -> Path:
    """The nearest project at or above `start`; without one, the top of the repository, or else `start`."""
    for folder in (start, *start.parents):
        if any(os.path.lexists(folder / name) for name in (*_STATUS_NAMES, SETTINGS_FILE, "FACTS.yaml", ".git")):
            return folder
    return start


def _existing_status(root: Path) -> str:
    with files.machine_errors(msg("cannot read the project folder")):
        names = sorted(os.listdir(root))
    matches = (name for wanted in _STATUS_NAMES for name in names if name.lower() == wanted.lower())
    return next(matches, _STATUS_NAMES[0])


def load_paths(root: Path, settings: Settings) -> Paths:
    status = settings[schema.STATUS_PATH] or _existing_status(root)
    paths = Paths(status, settings[schema.FACTS_PATH], settings[schema.HANDOFFS_PATH])
    for path in paths:
        files.inside(root, path)
    if len({*paths.state, paths.trail}) <= len(paths.state):
        raise settings.error(msg("[paths] gives one name to two files"), "paths")
    return paths
