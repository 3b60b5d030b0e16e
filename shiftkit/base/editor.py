"""Reading and replacing a file that a person's editor may be saving at the same moment."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from shiftkit.base import files

PATIENCE_SECONDS = 2.0
# An editor that keeps a backup moves the file away, and then writes a new one.
_GAP_SECONDS = 0.2
_PAUSE_SECONDS = 0.005
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def read_saved(path: Path, name: str, had_content: Callable[[], bool]) -> bytes | None:
    """The file's bytes once no save is under way, or as they are when patience runs out."""
    started, earlier = time.monotonic(), None
    while True:
        stamp = _stamp(path)
        data, is_open = files.read_bytes(path, name), _is_open_for_writing(path)
        waited = time.monotonic() - started
        if is_open or stamp != _stamp(path):
            is_whole = False
        elif not data:
            is_whole = (data is None and waited > _GAP_SECONDS) or not had_content()
        elif stamp and abs(time.time() - stamp[0]) < _GAP_SECONDS:
            is_whole = data.rstrip(b"\0").endswith((b"\n", b"\r")) and (is_open is False or data == earlier)
        else:
            is_whole = True
        if is_whole or waited > PATIENCE_SECONDS:
            return data
        earlier = data
        time.sleep(_PAUSE_SECONDS)


def replace_seen(
    path: Path,
    data: bytes,
    seen: bytes | None,
    aside: Path,
    *,
    sync: bool = True,
    redo: Callable[[bytes], bytes] | None = None,
) -> bytes | None:
    """Replace a file, unless it no longer holds what was `seen`. Returns what it was given.

    A save that slips in at the last moment is left at `aside`, where the editor may still be writing it. Where others
    can be kept from opening the new file, `redo` makes its bytes anew from that save: an editor that reloaded the file
    without its own last line would lose that line for good.
    """
    files.write_new(aside, data, like=path, sync=sync)
    if files.read_bytes(path, path.name, sys.maxsize) != seen:
        files.patiently(aside.unlink)
        return None
    path.parent.mkdir(parents=True, exist_ok=True)
    with _kept_shut(aside) as new:
        if not _exchanged(aside, path):
            _exchange_in_steps(aside, path)
        is_taken_in = not _is_open_for_writing(aside) and files.read_bytes(aside, path.name, sys.maxsize) == seen
        if not is_taken_in and new and redo and (saved := read_saved(aside, path.name, lambda: True)):
            data = redo(saved)
            new.write(data)
            new.truncate()
            os.fsync(new.fileno())
            is_taken_in = not _is_open_for_writing(aside) and _is_at(new, path)
    if is_taken_in:
        files.patiently(lambda: aside.unlink(missing_ok=True))
    return data


def _is_at(file: BinaryIO, path: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    return False


def _stamp(path: Path) -> tuple[float, int, int] | None:
    with suppress(OSError):
        info = path.stat()
        return info.st_mtime, info.st_size, info.st_ino
    return None


def _lease(file: BinaryIO, *, exclusive: bool) -> bool | None:
    """Linux grants a lease while no one else has the file open: at all, or for writing. None where there are none."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            # Whoever opens the file during the lease sends us a signal, and the usual one would end this process.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK if exclusive else fcntl.F_RDLCK)
            except BlockingIOError:
                return False
            return True
    return None


def _is_open_for_writing(path: Path) -> bool | None:
    """None where that cannot be asked."""
    with suppress(OSError), path.open("rb") as file:
        granted = _lease(file, exclusive=False)
        return None if granted is None else not granted
    return None


@contextmanager
def _kept_shut(path: Path) -> Iterator[BinaryIO | None]:
    """The file, open for writing, while anyone else who opens it has to wait. None where they cannot be made to."""
    with ExitStack() as stack:
        held = None
        with suppress(OSError):
            file = stack.enter_context(path.open("r+b"))
            held = file if _lease(file, exclusive=True) else None
        if held is None:
            # Windows renames no file that is open.
            stack.close()
        yield held


def _exchanged(one: Path, other: Path) -> bool:
    """Swap two files in one step, which only Linux can, on most file systems."""
    if sys.platform == "linux":
        with suppress(ImportError, AttributeError, OSError):
            import ctypes

            names = (_AT_FDCWD, os.fsencode(one), _AT_FDCWD, os.fsencode(other))
            return not ctypes.CDLL(None).renameat2(*names, _RENAME_EXCHANGE)
    return False


def _exchange_in_steps(new: Path, path: Path) -> None:
    old = new.with_name(f"{new.name}.old")
    with suppress(OSError):
        os.link(path, old)
    try:
        files.rename(new, path)
    finally:
        with suppress(OSError):
            files.rename(old, new)
