"""Which project is this? The one answer for the command line, the hooks and MCP. Nothing here runs git.

The tool hook has no time to import `pathlib`, so a folder comes back as it was given: as text, or as a `Path`.
"""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path
    from typing import TypeVar

    Place = TypeVar("Place", str, Path)

STATUS_NAMES = ("STATUS.md", "HANDOFF.md")
_SETTINGS, _TRAIL = "shiftkit.toml", "handoffs/TRAIL.yaml"
_OWN_STATE = (_SETTINGS, "FACTS.yaml", _TRAIL, "handoffs/unbooked")
_LARGEST_FILE = 1 << 20


def find_root(start: Place) -> Place:
    """The nearest folder at or above `start` that has shiftkit's state.

    Failing that, the repository's outermost status file, or its top. A submodule is part of the repository around it.
    """
    folders = list(_within_repository(str(start)))
    for at, folder in enumerate(folders):
        if has_own_state(folder) or state_home(folder) != folder:
            return type(start)(next((outer for outer in folders[at + 1 :] if _keeps_state_in(outer, folder)), folder))
    pages = list(filter(has_status_page, folders))
    top = next((folder for folder in folders if _has(folder, ".git")), None)
    # Outside a repository, nothing says that a page further up is about this folder.
    return type(start)((pages[-1] if top else pages[0]) if pages else top or start)


def is_in_project(root: str | Path) -> bool:
    """A repository is one before `init`, and so is a bare one, whose working trees may have state."""
    return has_state(root) or bool(working_tree_of(str(root))) or (_has(root, "HEAD") and _has(root, "objects"))


def has_state(folder: str | Path) -> bool:
    """Whether anything has been written down for the project with this root."""
    return has_own_state(folder) or has_status_page(folder) or state_home(str(folder)) != str(folder)


def has_own_state(folder: str | Path) -> bool:
    """What makes a project inside another. A status page alone does not."""
    return _has(folder, *_OWN_STATE)


def has_status_page(folder: str | Path) -> bool:
    return _has(folder, *STATUS_NAMES)


def state_home(root: Place) -> Place:
    """Where a project's state files are: in `root`, unless that is a linked worktree of a private clone."""
    home = private_home(root)
    settings = _text(home, _SETTINGS) if home != root else ""
    if not ("private" in settings and re.search(r"(?m)^\s*private\s*=\s*true", settings)):
        return root
    # A trail that a worktree already has stays in use, unless it is the tracked one that private state stands beside.
    return root if _has(root, _TRAIL) and "paths.handoffs" not in settings else home


def private_home(root: Place) -> Place:
    """Where private state outlives every linked worktree: the main one, or git's own folder if there is none."""
    top = None if _has(root, _SETTINGS) else working_tree_of(str(root))
    common = top and _common_dir(top)
    if not (top and common):
        return root
    config = _text(common, "config")
    named = re.search(r"(?m)^\s*worktree = (.*?)\s*$", config) if "worktree = " in config else None
    main = named[1] if named else ".." if os.path.basename(common) == ".git" else "shiftkit/project"
    return type(root)(os.path.realpath(os.path.join(common, main, os.path.relpath(root, top))))


def working_tree_of(start: Place) -> Place | None:
    return next((type(start)(folder) for folder in _upward(str(start)) if _has(folder, ".git")), None)


def _upward(folder: str) -> Iterator[str]:
    yield folder
    while (parent := os.path.dirname(folder)) not in (folder, ""):
        yield (folder := parent)


def _has(folder: str | Path, *names: str) -> bool:
    return any(os.path.lexists(f"{folder}/{name}") for name in names)


def _text(folder: str | Path, name: str) -> str:
    """Empty for anything but a file that can be read."""
    try:
        if not os.path.isfile(path := f"{folder}/{name}"):
            return ""
        with open(path, "rb") as file:
            return file.read(_LARGEST_FILE).decode("utf-8", "surrogateescape").removeprefix("\ufeff")
    except OSError:
        return ""


def _within_repository(start: str) -> Iterator[str]:
    for folder in _upward(start):
        yield folder
        if _has(folder, ".git") and not _is_submodule(folder):
            return


def _is_submodule(folder: str) -> bool:
    outer = working_tree_of(os.path.dirname(folder))
    if not (outer and (modules := _text(outer, ".gitmodules"))):
        return False
    paths = re.findall(r'(?m)^\s*path\s*=\s*"?(.*?)"?\s*$', modules)
    return any(os.path.normpath(os.path.join(outer, path)) == folder for path in paths)


def _common_dir(top: str) -> str | None:
    """The repository's own folder, if `top` is a linked worktree."""
    link = _text(top, ".git")
    git_dir = os.path.join(top, link.removeprefix("gitdir:").strip())
    common = link and _text(git_dir, "commondir").strip()
    return os.path.realpath(os.path.join(git_dir, common)) if common else None


def _keeps_state_in(outer: str, folder: str) -> bool:
    """Whether what `folder` holds is only where the `[paths]` of `outer` lead."""
    if _has(folder, _SETTINGS) or "paths" not in _text(outer, _SETTINGS):
        return False
    from pathlib import Path

    from shiftkit.base.errors import ShiftkitError
    from shiftkit.workspace.settings import load_settings, schema

    try:
        settings = load_settings(Path(outer))
    except ShiftkitError:
        return False
    return any(Path(outer, settings[each]).parent == Path(folder) for each in (schema.FACTS_PATH, schema.HANDOFFS_PATH))
