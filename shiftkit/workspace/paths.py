"""Where a project is, and what its state files are called."""

import os
import posixpath
from pathlib import Path
from typing import NamedTuple

from shiftkit.base import files, trust
from shiftkit.base.local import FOLDER
from shiftkit.base.messages import msg
from shiftkit.status.outline import FIELD_LABELS
from shiftkit.workspace.settings import SETTINGS_FILE, Settings, schema

ATTRIBUTES_FILE = ".gitattributes"
STATUS_NAMES = ("STATUS.md", "HANDOFF.md")
# How a branch's own files end.
FACTS_SUFFIX, TRAIL_SUFFIX, PAGE_SUFFIX = ".facts.yaml", ".trail.yaml", ".md"


class Paths(NamedTuple):
    """The state files, relative to the project's root."""

    status: str
    facts: str
    handoffs: str
    read_only: str = ""
    """Notes that are not ours to write, such as TODO.md, in a project that has no status file yet."""

    @property
    def trail(self) -> str:
        return f"{self.handoffs}/TRAIL.yaml"

    @property
    def unbooked(self) -> str:
        """The folder where a feature branch leaves its records, with `on_branch = "package"`."""
        return f"{self.handoffs}/unbooked"

    @property
    def streams(self) -> str:
        """The folder of those branches' pages."""
        return f"{self.handoffs}/streams"

    @property
    def state(self) -> tuple[str, ...]:
        """Everything that shiftkit writes and git may track."""
        return (self.status, self.facts, self.handoffs, SETTINGS_FILE, ATTRIBUTES_FILE)

    def is_state(self, path: str) -> bool:
        """A project may have a `handoffs/` folder of its own, so only dated Markdown there counts as a package."""
        folder, _, name = path.rpartition("/")
        is_package = folder == self.handoffs and name.endswith(".md") and name[:10].replace("-", "").isdecimal()
        is_inside = f"{path}/".startswith((f"{self.unbooked}/", f"{self.streams}/")) or path.startswith(f"{FOLDER}/")
        return is_package or is_inside or path in (*self.state, self.trail)

    def link(self, path: str) -> str:
        """A project path as a Markdown link target in the status file."""
        relative = posixpath.relpath(path, posixpath.dirname(self.status) or ".")
        return relative.replace(" ", "%20").replace("(", "%28").replace(")", "%29")


def _find_status(root: Path, trail: str) -> tuple[str, str]:
    """The file to write, and the one to read while that does not exist."""
    with files.machine_errors(msg("cannot read the project folder")):
        names = sorted(os.listdir(root))
    usual = [name for wanted in STATUS_NAMES for name in names if name.lower() == wanted.lower()]
    in_use = _written_before(root) if ATTRIBUTES_FILE in names else []
    if present := [name for name in in_use if os.path.lexists(root / name)]:
        return present[0], ""
    if usual:
        return usual[0], ""
    from shiftkit.workspace.status_search import candidates, kept_up

    found = candidates(root)
    if in_use or os.path.lexists(root / trail):
        # The file was renamed, or else it is missing, and someone's other notes must not take its place.
        renamed = (each.name for each in found if each.writable and _has_relay_line(root, each.name))
        return next(renamed, (*in_use, STATUS_NAMES[0])[0]), ""
    best = kept_up(root, found) if found else None
    return (best.name, "") if best and best.writable else (STATUS_NAMES[0], best.name if best else "")


def _written_before(root: Path) -> list[str]:
    """The first write gives the status file its merge driver, which leaves its name on record in every clone."""
    try:
        text = (root / ATTRIBUTES_FILE).read_text("utf-8-sig", "replace") if (root / ATTRIBUTES_FILE).is_file() else ""
    except OSError:
        return []
    names = [line.split()[0].replace("?", " ") for line in text.splitlines() if line.split()[1:] == ["merge=shiftkit"]]
    names = [name for name in names if name.lower().endswith(".md")]
    if all(name in STATUS_NAMES for name in names):
        return names
    from shiftkit.workspace.status_search import is_written

    return list(filter(is_written, names))


def _has_relay_line(root: Path, name: str) -> bool:
    data = files.read_bytes(trust.inside(root, name), name) or b""
    return any(f"\n{label}20".encode() in data for label in FIELD_LABELS["relay"])


def load_paths(root: Path, settings: Settings) -> Paths:
    paths = Paths(settings[schema.STATUS_PATH], settings[schema.FACTS_PATH], settings[schema.HANDOFFS_PATH])
    chosen = {paths.status, paths.facts, paths.handoffs} - {
        *STATUS_NAMES,
        schema.FACTS_PATH.default,
        schema.HANDOFFS_PATH.default,
    }
    if not paths.status:
        status, read_only = _find_status(root, paths.trail)
        paths = paths._replace(status=status, read_only=read_only)
    for path in (paths.status, paths.facts, paths.handoffs):
        trust.inside(root, path, [SETTINGS_FILE] if path in chosen else ())
    if len({*paths.state, paths.trail}) <= len(paths.state):
        raise settings.error(msg("[paths] gives one name to two files"), "paths")
    return paths


def keeps_state(root: Path) -> bool:
    """Whether the hooks have anything to say in this folder. A lone status file is enough."""
    usual = load_paths(root, Settings())
    return any(os.path.lexists(root / name) for name in (usual.status, usual.facts, SETTINGS_FILE))
