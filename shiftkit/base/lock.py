"""The write lock: held by the operating system, so it dies with its process."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from shiftkit.base.errors import MachineError
from shiftkit.base.files import machine_errors, patiently
from shiftkit.base.messages import msg


@contextmanager
def locked(folder: Path, seconds: float) -> Iterator[None]:
    deadline = time.monotonic() + seconds
    with ExitStack() as held:
        with machine_errors(msg("cannot take the write lock")):
            descriptor = held.enter_context(_opened(folder))
            while not _try_lock(descriptor):
                if time.monotonic() > deadline:
                    why = msg("another shiftkit command has held the lock for {seconds:g}s; try again", seconds=seconds)
                    raise MachineError(why, code="lock_timeout")
                time.sleep(0.02)
        yield


if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def _opened(folder: Path) -> Iterator[int]:
        """Windows cannot lock a folder, so a file in it stands in.

        In git's folder the file stays, and is opened only to read, for the sandboxes that make that folder read-only.
        """
        path = folder / ".shiftkit.lock"
        descriptor = patiently(lambda: os.open(path, os.O_RDONLY | os.O_CREAT))
        try:
            yield descriptor
        finally:
            with suppress(OSError):
                msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
            os.close(descriptor)
            if not (folder / "HEAD").exists():
                # Windows refuses this while another process waits for the lock.
                with suppress(OSError):
                    path.unlink()

    def _try_lock(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError:
            return False
        return True

else:
    import fcntl

    @contextmanager
    def _opened(folder: Path) -> Iterator[int]:
        """The folder itself is locked: that needs no write access, and there is no lock file to delete."""
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            yield descriptor
        finally:
            os.close(descriptor)

    def _try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True
