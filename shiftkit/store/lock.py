"""The write lock: held by the operating system, so it dies with its process."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shiftkit.base.errors import MachineError
from shiftkit.base.messages import msg
from shiftkit.store.files import machine_errors

_CANNOT_LOCK = msg("cannot take the write lock")


def _timed_out(seconds: float) -> MachineError:
    message = msg("another shiftkit command has held the lock for {seconds:g}s; try again", seconds=seconds)
    return MachineError(message, code="lock_timeout")


if sys.platform == "win32":

    @contextmanager
    def locked(folder: Path, seconds: float) -> Iterator[None]:
        """Windows cannot lock a folder, so a file in it stands in."""
        import filelock

        lock = filelock.FileLock(folder / ".shiftkit.lock")
        with machine_errors(_CANNOT_LOCK):
            try:
                lock.acquire(timeout=seconds)
            except filelock.Timeout:
                raise _timed_out(seconds) from None
        try:
            yield
        finally:
            lock.release()

else:
    import fcntl

    @contextmanager
    def locked(folder: Path, seconds: float) -> Iterator[None]:
        """Lock the folder itself: that needs no write access, and there is no lock file to delete."""
        deadline = time.monotonic() + seconds
        with machine_errors(_CANNOT_LOCK):
            descriptor = os.open(folder, os.O_RDONLY)
        try:
            while not _try_lock(descriptor):
                if time.monotonic() > deadline:
                    raise _timed_out(seconds)
                time.sleep(0.02)
            yield
        finally:
            os.close(descriptor)

    def _try_lock(descriptor: int) -> bool:
        with machine_errors(_CANNOT_LOCK):
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
        return True
