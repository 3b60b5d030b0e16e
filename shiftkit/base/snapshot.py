"""What files hold: listing them, giving each an id by its contents, and comparing two such lists."""

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from shiftkit.base.cache import Cache
from shiftkit.base.files import MEGABYTE
from shiftkit.base.local import FOLDER, LocalFolder
from shiftkit.base.records import tag
from shiftkit.base.unchanged import WhileUnchanged

ID_LENGTH = 10
UNREADABLE = "?"
# From this size on, a file is read once for as long as it is untouched.
LARGE = 4 * MEGABYTE
NEVER_LISTED = (".git", FOLDER)

# What tools, editors and file managers leave behind. `~$` starts the name of Office's lock files.
_LITTER = frozenset(
    (
        *(".hg", ".jj", ".svn", ".idea", ".vs", ".DS_Store", "Thumbs.db", "desktop.ini"),
        *("node_modules", "__pycache__", "venv", ".venv", ".tox", ".cache", ".gradle", ".next"),
    )
)
_LITTER_STARTS, _LITTER_ENDS = ("~$", "._", ".#", ".~lock."), ("~", ".tmp", ".swp")
# A cache or a virtual environment says so itself, whatever its name.
_LITTER_TAGS = ("CACHEDIR.TAG", "pyvenv.cfg")


class Snapshot(NamedTuple):
    """An id for what each path holds. With a `base` commit, `files` has only the paths that differ from that."""

    files: Mapping[str, str]
    base: str | None = None

    def diff(self, other: "Snapshot") -> set[str]:
        """The paths that were added, changed or removed between two snapshots of the same base."""
        return {path for path, _ in self.files.items() ^ other.files.items()}

    @classmethod
    def take(
        cls,
        root: Path,
        paths: Iterable[str],
        known: WhileUnchanged,
        then: "Snapshot | None" = None,
        *,
        quick: bool = False,
    ) -> "Snapshot":
        """Line ends do not count. A file whose name or size shows that it is not as `then` is not read.

        A `quick` one reads no large file: unless it is `known`, only its size counts, now and later.
        """
        ids = {}
        for path in paths:
            try:
                size = _size_part(os.lstat(f"{root}/{path}").st_size)
                was = then.files.get(path) if then else None
                if then is not None and (was is None or not was.startswith(size) or (size and was == size)):
                    ids[path] = size
                elif quick and size:
                    ids[path] = known.get(path, path) or size
                else:
                    ids[path] = known.get(path, path) or size + content_of(root, root / path).sha256_lf[:ID_LENGTH]
                    known.put(path, ids[path])
            except OSError:
                # Windows lets a program keep others from reading the file that it has open.
                ids[path] = then.files.get(path, UNREADABLE) if then else UNREADABLE
        known.save()
        return cls(ids)


def id_of(data: bytes) -> str:
    """What `Snapshot.take` gives a file with these bytes."""
    return _size_part(len(data)) + _digest([data]).sha256_lf[:ID_LENGTH]


def _size_part(size: int) -> str:
    """Only a small file is taken for text, whose size changes with its line ends."""
    return f"{size}:" if size >= LARGE else ""


# Listing


def walk(folder: Path, *, whole: bool = False, wanted: Callable[[str], bool] = bool) -> Iterator[str]:
    """The regular files and links under a folder; no link is followed. `wanted` is asked of folders too, with a slash.

    Litter, and a folder that cannot be read, are passed over. The `whole` has the one, and fails on the other.
    """
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        try:
            entries = list(os.scandir(folder / prefix))
        except OSError:
            if whole:
                raise
            continue
        if not whole and prefix and any(entry.name in _LITTER_TAGS for entry in entries):
            continue
        for entry in entries:
            path = prefix + entry.name
            if entry.name in NEVER_LISTED or (not whole and is_litter(entry.name)):
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting += [f"{path}/"] if wanted(f"{path}/") else []
            elif (entry.is_symlink() or entry.is_file()) and wanted(path):
                yield path


def is_litter(name: str) -> bool:
    return name in _LITTER or name.startswith(_LITTER_STARTS) or name.endswith(_LITTER_ENDS)


def matching(root: Path, pattern: str, files_in: Callable[[Path], Iterable[str]] = walk) -> Iterator[str]:
    """The files that a glob names, and those that `files_in` finds in the folders that it names."""
    import glob

    parts = pattern.replace("\\", "/").rstrip("/").split("/")
    split = next((index for index, part in enumerate(parts) if "**" in part), len(parts))
    start, rest = "/".join(parts[:split]) or ".", parts[split:]
    if rest and rest[0] != "**":
        rest.insert(0, "**")
    # A name such as `app/[id]/page.tsx` means itself.
    found = [start] if (root / start).exists() else glob.glob(start, root_dir=root, include_hidden=True)
    for name in found:
        if (root / name).is_dir():
            inner = (each for each in files_in(root / name) if _matches(each.split("/"), rest))
            yield from (f"{name}/{each}" for each in inner if os.path.isfile(root / name / each))
        elif not rest and (root / name).is_file():
            yield name


def _matches(path: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether the pattern names this file, or a folder that it is in."""
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_matches(path[skip:], pattern[1:]) for skip in range(len(path)))
    return bool(path) and fnmatchcase(path[0], pattern[0]) and _matches(path[1:], pattern[1:])


# Reading


class Content(NamedTuple):
    size: int
    sha256: str
    size_lf: int
    sha256_lf: str


def content_of(root: Path, file: Path, deadline: float = math.inf) -> Content:
    """The digests of a file. Those of a large one are kept in the cache of the project at `root`."""
    if file.is_symlink():
        # Its target's name, which is also what git checks out where there are no links.
        return _digest([os.fsencode(os.readlink(file))])
    if file.stat().st_size < LARGE:
        return _digest(_chunks(file, deadline))
    real = Path(os.path.realpath(file))
    known = WhileUnchanged(real.parent, Cache(LocalFolder(root)), f"content-{tag(str(real))}")
    if remembered := known.get(real.name, str(real)):
        size, sha256, size_lf, sha256_lf = remembered.split()
        return Content(int(size), sha256, int(size_lf), sha256_lf)
    content = _digest(_chunks(real, deadline))
    known.put(str(real), " ".join(map(str, content)))
    known.save()
    return content


def _digest(pieces: Iterable[bytes]) -> Content:
    """Digest bytes as they are and with LF line ends. As for git, a NUL makes them binary, and then the two agree."""
    import hashlib

    exact, normal = hashlib.sha256(), None
    size = dropped = 0
    binary, held = False, b""
    for piece in pieces:
        binary = binary or b"\0" in piece
        if not binary and normal is None and b"\r" in piece:
            normal = exact.copy()
        if not binary and normal is not None:
            text = held + piece
            held = b"\r" if text.endswith(b"\r") else b""
            dropped += text.count(b"\r\n")
            normal.update(text.removesuffix(held).replace(b"\r\n", b"\n"))
        exact.update(piece)
        size += len(piece)
    if binary or normal is None:
        return Content(size, exact.hexdigest(), size, exact.hexdigest())
    normal.update(held)
    return Content(size, exact.hexdigest(), size - dropped, normal.hexdigest())


def _chunks(path: Path, deadline: float) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(MEGABYTE):
            if time.monotonic() > deadline:
                raise TimeoutError
            yield chunk
