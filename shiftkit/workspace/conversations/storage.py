"""Files in `.shiftkit/` that their user alone can read.

This is loaded on every tool call, so it goes without `typing` and `pathlib`, and so without `LocalFolder`.
"""

import os
import sys
import time

_TRIES = 100


def local_path(root: str, folder: str, name: str = "") -> str:
    """No link is followed, since what is in here gets overwritten and deleted without a thought."""
    path = root
    for part in filter(None, (".shiftkit", folder, name)):
        path = os.path.join(path, part)
        if os.path.islink(path):
            raise OSError(f"{path} is a link")
    return path


def read_local(root: str, folder: str, name: str) -> bytes:
    """Empty where there is no such file."""
    try:
        path = local_path(root, folder, name)
        if not os.path.isfile(path):
            return b""
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _prepare(root: str, folder: str) -> str:
    path, ignore = local_path(root, folder), local_path(root, ".gitignore")
    os.makedirs(path, 0o700, exist_ok=True)
    if not os.path.exists(ignore) or not os.path.getsize(ignore):
        with open(ignore, "wb") as file:
            file.write(b"*\n")
    return path


def write_local(root: str, folder: str, name: str, data: bytes) -> None:
    path = os.path.join(_prepare(root, folder), name)
    temporary = f"{path}.{os.getpid()}.tmp"
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
        # Windows refuses while a command is reading the file.
        for _ in range(_TRIES if sys.platform == "win32" else 0):
            try:
                return os.replace(temporary, path)
            except PermissionError:
                time.sleep(0.01)
        return os.replace(temporary, path)
    finally:
        remove_local(root, folder, os.path.basename(temporary))


def remove_local(root: str, folder: str, name: str) -> None:
    try:
        os.unlink(local_path(root, folder, name))
    except OSError:
        return


def names_in(root: str, folder: str) -> list[str]:
    try:
        return sorted(os.listdir(local_path(root, folder)))
    except OSError:
        return []


def _must_wait(descriptor: int) -> bool:
    """Take the lock, unless another process has it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return sys.platform == "win32" or isinstance(error, BlockingIOError)
    return False


def lock(root: str, folder: str) -> int:
    """A descriptor that holds the folder's lock until it is closed."""
    path = _prepare(root, folder)
    if sys.platform == "win32":
        # Windows cannot lock a folder.
        descriptor = os.open(local_path(root, f"{folder}.lock"), os.O_RDONLY | os.O_CREAT)
    else:
        descriptor = os.open(path, os.O_RDONLY)
    # Tool calls run side by side. A hook never holds up its agent, so after a second it goes on unlocked.
    for _ in range(_TRIES):
        if not _must_wait(descriptor):
            break
        time.sleep(0.01)
    return descriptor


def short_tag(text: str) -> str:
    """The same as `base.records.tag`, which is too heavy to import here."""
    import zlib

    return f"{zlib.crc32(text.encode('utf-8', 'replace')):08x}"
