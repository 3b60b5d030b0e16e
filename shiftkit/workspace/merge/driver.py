"""The git merge driver for STATUS.md."""

from functools import partial
from pathlib import Path

from shiftkit.base import files
from shiftkit.base.cache import Cache
from shiftkit.base.local import LocalFolder
from shiftkit.base.messages import msg
from shiftkit.status.document import Read, read_plain
from shiftkit.workspace.attributes import MERGE_DRIVER
from shiftkit.workspace.outlines import Outlines
from shiftkit.workspace.paths import load_paths
from shiftkit.workspace.settings import SETTINGS_FILE, load_settings
from shiftkit.workspace.state import State


def register_driver(state: State) -> None:
    if state.git.location:
        state.git.declare_merge_drivers(MERGE_DRIVER)


def merge_files(base: Path, ours: Path, theirs: Path, path: Path) -> int:
    """Leave the merge in `ours`, and count its conflicts. `path` is the file's place in the working tree."""
    from shiftkit.status.merge import merge
    from shiftkit.status.reconcile import pick
    from shiftkit.workspace.merge.markers import settled_base

    with files.machine_errors(msg("cannot read a version of {file}", file=path.name)):
        old, mine, other = (files.decode(version.read_bytes(), path.name) for version in (base, ours, theirs))
    merger = partial(merge, read=_reader_for(path.absolute()))
    merged = merger(settled_base(old.text, mine.text, other.text, merger), mine.text, other.text)
    form = pick(*(version._replace(text="") for version in (old, mine, other)))
    files.replace(ours, form.encode(merged.text), sync=False)
    return merged.conflicts


def _reader_for(status: Path) -> Read:
    """Git runs the driver at the top of the repository, and the `[headings]` are those of the file's own project."""
    for folder in status.parents:
        if (folder / SETTINGS_FILE).is_file():
            cache = Cache(LocalFolder(folder), writable=False)
            settings = load_settings(folder)
            if folder / load_paths(folder, settings).status == status:
                return Outlines(settings, cache).read
        if (folder / ".git").exists():
            break
    return read_plain
