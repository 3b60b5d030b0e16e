"""Drift without git. A relay records one digest of the folder, and `.shiftkit/` keeps the listing behind it."""

import os
from collections.abc import Iterator, Mapping
from itertools import islice

from shiftkit.base.git.fingerprints import LARGE, content_of, digest_pieces
from shiftkit.base.records import Record, digest, map_of, text_of
from shiftkit.base.unchanged import WhileUnchanged
from shiftkit.workspace.contents import UNREADABLE, Contents, short
from shiftkit.workspace.state import State

MOST_FILES = 20_000
_SAVED = "listings"
# There are no ignore rules to go by. `~$` starts the name of Office's lock files.
_SKIPPED = frozenset(("node_modules", "__pycache__", "venv", "Thumbs.db", "desktop.ini"))
_SKIPPED_STARTS, _SKIPPED_ENDS = (".", "~$"), ("~", ".tmp")


def read_ahead(state: State) -> None:
    """Read the large files that are new, so that a relay need not do so under the lock."""
    _listing(state, Contents(state))


def listing_fields(state: State, contents: Contents) -> Record:
    """What a relay records. The last relay's listing is kept too, since this one may yet fail."""
    if (now := _listing(state, contents)) is None:
        return {}
    name = digest(now)
    if state.locked:
        wanted = {text_of(relay, "listing") for relay in state.last_relays()}
        kept = {key: value for key, value in state.local.load(_SAVED).items() if key in wanted}
        state.local.try_save(_SAVED, kept | {name: now})
    return {"listing": name}


def changed_in_folder(state: State, contents: Contents, relay: Record) -> tuple[set[str], str | None]:
    """The files that differ from what a relay saw, and why they cannot be named, if so."""
    name = text_of(relay, "listing")
    then = map_of(state.local.load(_SAVED), name)
    now = _listing(state, contents, then if (is_kept := digest(then) == name) else None)
    if now is None:
        return set(), state.say("without git, no more than {limit:,} files are compared", limit=MOST_FILES)
    if is_kept:
        changed = {path for path in then.keys() & now.keys() if then[path] not in (now[path], UNREADABLE)}
        return changed | (then.keys() ^ now.keys()), None
    if digest(now) == name:
        return set(), None
    return set(), state.say("some file changed, and the relay's list of files is not in this folder's .shiftkit/")


def _listing(state: State, contents: Contents, then: Mapping[str, str] | None = None) -> dict[str, str] | None:
    """An id for each file; None for too many. A file whose name or size shows that it is not as `then` is not read."""
    found = dict(islice(_walk(state, contents), MOST_FILES + 1))
    if len(found) > MOST_FILES:
        return None
    known, ids = WhileUnchanged(state.root, state.cache, "listing"), {}
    for path, entry in found.items():
        try:
            size = entry.stat(follow_symlinks=False).st_size
            # Only a small file is taken for text, whose size changes with its line ends.
            prefix = f"{size}:" if size >= LARGE else ""
            if then is not None and not (path in then and then[path].startswith(prefix)):
                ids[path] = prefix
            elif entry.is_symlink():
                ids[path] = _id_of(os.fsencode(os.readlink(entry)))
            else:
                ids[path] = known.get(path, path) or prefix + short(content_of(state.root, state.root / path).sha256_lf)
                known.put(path, ids[path])
        except OSError:
            # Windows lets a program keep others from reading the file that it has open.
            ids[path] = then.get(path, UNREADABLE) if then else UNREADABLE
    known.save()
    for name, data in state.rewritten.items():
        if (path := state.stored_name(name)) in ids:
            ids[path] = (f"{len(data)}:" if len(data) >= LARGE else "") + _id_of(data)
    return ids


def _id_of(data: bytes) -> str:
    return short(digest_pieces([data]).sha256_lf)


def _walk(state: State, contents: Contents) -> Iterator[tuple[str, os.DirEntry[str]]]:
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        try:
            entries = list(os.scandir(state.root / folder))
        except OSError:
            continue
        for entry in entries:
            name, path = entry.name, folder + entry.name
            if name in _SKIPPED or name.startswith(_SKIPPED_STARTS) or name.endswith(_SKIPPED_ENDS):
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting += [f"{path}/"] if contents.is_work(f"{path}/") else []
            elif (entry.is_symlink() or entry.is_file()) and contents.is_work(path):
                yield path, entry
