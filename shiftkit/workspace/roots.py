"""Which project is this? The one answer for the command line, the hooks and MCP. Nothing here runs git."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from shiftkit.base import files
from shiftkit.base.errors import ShiftkitError
from shiftkit.workspace.paths import STATUS_NAMES
from shiftkit.workspace.settings import SETTINGS_FILE, load_settings, schema

_TRAIL = "handoffs/TRAIL.yaml"
_OWN_STATE = (SETTINGS_FILE, "FACTS.yaml", _TRAIL, "handoffs/unbooked")


def find_root(start: Path) -> Path:
    """The nearest folder at or above `start` that has shiftkit's state.

    Failing that, the repository's outermost status file, or its top. A submodule is part of the repository around it.
    """
    folders = list(_within_repository(start))
    for at, folder in enumerate(folders):
        if has_own_state(folder) or state_home(folder) != folder:
            return next((outer for outer in folders[at + 1 :] if _keeps_state_in(outer, folder)), folder)
    pages = [folder for folder in folders if _has(folder, *STATUS_NAMES)]
    top = next((folder for folder in folders if _has(folder, ".git")), None)
    # Outside a repository, nothing says that a page further up is about this folder.
    return (pages[-1] if top else pages[0]) if pages else top or start


def has_own_state(folder: Path) -> bool:
    """What makes a project inside another. A status page alone does not."""
    return _has(folder, *_OWN_STATE)


def state_home(root: Path) -> Path:
    """Where a project's state files are: in `root`, unless that is a linked worktree of a private clone."""
    home = private_home(root)
    settings = _text(home / SETTINGS_FILE) if home != root else ""
    if not (settings and re.search(r"(?m)^\s*private\s*=\s*true", settings)):
        return root
    # A trail that a worktree already has stays in use, unless it is the tracked one that private state stands beside.
    return root if _has(root, _TRAIL) and "paths.handoffs" not in settings else home


def private_home(root: Path) -> Path:
    """Where private state outlives every linked worktree: the main one, or git's own folder if there is none."""
    top = None if _has(root, SETTINGS_FILE) else working_tree_of(root)
    common = top and _common_dir(top)
    if not (top and common):
        return root
    named = re.search(r"(?m)^\s*worktree = (.*?)\s*$", _text(common / "config"))
    main = common / named[1] if named else common.parent if common.name == ".git" else common / "shiftkit/project"
    return (main / root.relative_to(top)).resolve()


def working_tree_of(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if _has(folder, ".git")), None)


def _has(folder: Path, *names: str) -> bool:
    return any(os.path.lexists(f"{folder}/{name}") for name in names)


def _text(path: Path) -> str:
    with suppress(ShiftkitError):
        return file.text if (file := files.read_text(path, path.name)) else ""
    return ""


def _within_repository(start: Path) -> Iterator[Path]:
    for folder in (start, *start.parents):
        yield folder
        if _has(folder, ".git") and not _is_submodule(folder):
            return


def _is_submodule(folder: Path) -> bool:
    outer = working_tree_of(folder.parent)
    paths = re.findall(r'(?m)^\s*path\s*=\s*"?(.*?)"?\s*$', _text(outer / ".gitmodules")) if outer else ()
    return any(outer and outer / path == folder for path in paths)


def _common_dir(top: Path) -> Path | None:
    """The repository's own folder, if `top` is a linked worktree."""
    link = _text(top / ".git") if (top / ".git").is_file() else ""
    git_dir = top / link.removeprefix("gitdir:").strip()
    common = link and _text(git_dir / "commondir").strip()
    return (git_dir / common).resolve() if common else None


def _keeps_state_in(outer: Path, folder: Path) -> bool:
    """Whether what `folder` holds is only where the `[paths]` of `outer` lead."""
    with suppress(ShiftkitError):
        if _has(outer, SETTINGS_FILE) and not _has(folder, SETTINGS_FILE):
            settings = load_settings(outer)
            return any((outer / settings[each]).parent == folder for each in (schema.FACTS_PATH, schema.HANDOFFS_PATH))
    return False
