"""The git merge driver for STATUS.md."""

from functools import partial
from pathlib import Path

from shiftkit.settings import SETTINGS_FILE, load_settings
from shiftkit.status.document import Read, read_plain
from shiftkit.store import files
from shiftkit.store.cache import Cache
from shiftkit.store.local import LocalFolder
from shiftkit.workspace.attributes import MERGE_DRIVER
from shiftkit.workspace.outlines import Outlines
from shiftkit.workspace.paths import load_paths
from shiftkit.workspace.workspace import Workspace

MERGED, CONFLICT = "merged", "conflict"
# Git takes any failure of a driver for a conflict, and leaves our side with no markers. A crash exits 1 just as a
# conflict does, so the driver answers in a word; with no answer (shiftkit is absent or broken) git's own merge runs.
_COMMAND = (
    'case "$(shiftkit merge-driver -- %O %A %B %P 2>/dev/null)" in '
    f"{MERGED}*) ;; {CONFLICT}*) exit 1 ;; "
    "*) git merge-file -L ours -L base -L theirs %A %O %B || exit 1 ;; esac"
)


# Git's union drops a line that the base has twice, as a criss-cross one can, when each side kept another copy.
# So for our logs such lines are first taken out of the base. Any other file gets git's union as it is.
_UNION = (
    "if grep -q '^# shiftkit log' %A; then "
    "once=$(awk 'NR == FNR { seen[$0]++; next } seen[$0] == 1' %O %O) && printf '%%s\\n' \"$once\" >%O; fi; "
    "git merge-file --union %A %O %B || exit 1"
)


def register_driver(ws: Workspace) -> None:
    """Declare the drivers in this clone. Where `.git` is read-only, git's own merges stay in place."""
    if ws.git.location is None:
        return
    key = f"merge.{MERGE_DRIVER}.driver"
    if ws.git.read("config", "--local", key) != _COMMAND:
        ws.git.attempt("config", "--local", key, _COMMAND)
    # Someone's own union driver is left alone.
    if ws.git.read("config", "merge.union.driver") is None:
        ws.git.attempt("config", "--local", "merge.union.driver", _UNION)


def merge_files(base: Path, ours: Path, theirs: Path, path: Path) -> int:
    """Leave the merge in `ours`, and count its conflicts. `path` is the file's place in the working tree."""
    from shiftkit.merge.markers import settled_base
    from shiftkit.status.merge import merge
    from shiftkit.status.reconcile import pick

    with files.machine_errors(f"read a version of {path.name}"):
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
            settings = load_settings(folder, cache)
            if folder / load_paths(folder, settings).status == status:
                return Outlines(settings.table("headings"), cache).read
        if (folder / ".git").exists():
            break
    return read_plain
