"""The git merge driver for STATUS.md and FACTS.yaml."""

from functools import partial
from pathlib import Path

from shiftkit.base import files
from shiftkit.base.cache import Cache
from shiftkit.base.local import LocalFolder
from shiftkit.base.messages import msg
from shiftkit.status.document import read_plain
from shiftkit.workspace.attributes import MERGE_DRIVER
from shiftkit.workspace.logs.log_reader import decode_log
from shiftkit.workspace.outlines import Outlines
from shiftkit.workspace.paths import load_paths
from shiftkit.workspace.settings import SETTINGS_FILE, Settings, load_settings
from shiftkit.workspace.state import State


def register_driver(state: State) -> None:
    if state.git.location:
        state.git.declare_merge_drivers(MERGE_DRIVER)


def merge_files(base: Path, ours: Path, theirs: Path, path: Path) -> int:
    """Leave the merge in `ours`, and count its conflicts. `path` is the file's place in the working tree."""
    from shiftkit.status.merge import merge
    from shiftkit.status.reconcile import pick
    from shiftkit.workspace.merge.logs import merge_log
    from shiftkit.workspace.merge.markers import settled_base

    folder, settings = _project_of(path.absolute())
    paths = load_paths(folder, settings)
    is_log = folder / paths.facts == path.absolute()
    with files.machine_errors(msg("cannot read a version of {file}", file=path.name)):
        versions = [version.read_bytes() for version in (base, ours, theirs)]
    old, mine, other = (decode_log(data) if is_log else files.decode(data, path.name) for data in versions)
    if is_log:
        merged = merge_log(old.text, mine.text, other.text, paths.facts)
    else:
        outlines = Outlines(settings, Cache(LocalFolder(folder), writable=False))
        merger = partial(merge, read=outlines.read if folder / paths.status == path.absolute() else read_plain)
        merged = merger(settled_base(old.text, mine.text, other.text, merger), mine.text, other.text)
    form = pick(*(version._replace(text="") for version in (old, mine, other)))
    files.replace(ours, form.encode(merged.text), sync=False)
    return merged.conflicts


def _project_of(path: Path) -> tuple[Path, Settings]:
    """Git runs the driver at the top of the repository, and the settings that count are those of the file's project."""
    for folder in path.parents:
        if (folder / SETTINGS_FILE).is_file():
            settings = load_settings(folder)
            paths = load_paths(folder, settings)
            if path in (folder / paths.status, folder / paths.facts):
                return folder, settings
        if (folder / ".git").exists():
            break
    return path.parent, load_settings(path.parent)
