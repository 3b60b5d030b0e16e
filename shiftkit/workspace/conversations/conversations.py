"""What the hooks keep of each conversation, in `.shiftkit/`, where its user alone can read it.

This is loaded on every tool call, so it goes without `typing` and `pathlib`, and so without `LocalFolder`.
"""

from __future__ import annotations

import json
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ACTIVITY = "activity"
CHECKPOINTS = "checkpoints"
KEPT_SECONDS = 14 * 24 * 3600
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


class Conversation:
    """`key` is the conversation's tag. In a `with` block it is locked, and what was changed is saved at the end.

    `checkpoint` has all the words. `activity` has none: only what was edited when, and which notes were told.
    """

    def __init__(self, root: str, key: str) -> None:
        self.root, self.key = root, key
        self.activity: dict[str, Any] = {}
        self.checkpoint: dict[str, Any] = {}
        self._stored: dict[str, bytes] = {}
        self._lock: int | None = None

    def load(self) -> Conversation:
        self.activity, self.checkpoint = self._read(ACTIVITY), self._read(CHECKPOINTS)
        return self

    def _read(self, folder: str) -> dict[str, Any]:
        """Empty for a file that is damaged, or that came with a clone."""
        self._stored[folder] = data = read_local(self.root, folder, f"{self.key}.json")
        try:
            value = json.loads(data or b"{}")
        except (ValueError, RecursionError):
            return {}
        return value if isinstance(value, dict) and value.pop("seal", None) == self._seal(value) else {}

    def _seal(self, value: dict[str, Any]) -> str:
        return short_tag(self.root + json.dumps(value))

    def __enter__(self) -> Conversation:
        folder = _prepare(self.root, ACTIVITY)
        if sys.platform == "win32":
            # Windows cannot lock a folder.
            self._lock = os.open(local_path(self.root, "activity.lock"), os.O_RDONLY | os.O_CREAT)
        else:
            self._lock = os.open(folder, os.O_RDONLY)
        # Tool calls run side by side. A hook never holds up its agent, so after a second it goes on unlocked.
        for _ in range(_TRIES):
            if not _must_wait(self._lock):
                break
            time.sleep(0.01)
        return self.load()

    def __exit__(self, *_: object) -> None:
        try:
            for folder, value in ((CHECKPOINTS, self.checkpoint), (ACTIVITY, self.activity)):
                text = json.dumps(value | {"seal": self._seal(value)}, ensure_ascii=False, separators=(",", ":"))
                if not value:
                    remove_local(self.root, folder, f"{self.key}.json")
                elif (data := text.encode("utf-8", "backslashreplace")) != self._stored[folder]:
                    write_local(self.root, folder, f"{self.key}.json", data)
        finally:
            if self._lock is not None:
                os.close(self._lock)

    def forget(self) -> None:
        for folder in (CHECKPOINTS, ACTIVITY):
            remove_local(self.root, folder, f"{self.key}.json")
        self.forget_briefing()

    @property
    def briefing(self) -> str:
        """What the conversation was shown. It is among the caches, which a redaction clears."""
        return read_local(self.root, "cache", f"shown-{self.key}").decode("utf-8", "replace")

    def add_to_briefing(self, text: str) -> None:
        known = self.briefing.split("\n")
        lines = [*known, *(line for line in text.split("\n") if line not in known)]
        write_local(self.root, "cache", f"shown-{self.key}", "\n".join(lines[-1000:]).encode("utf-8", "replace"))

    def forget_briefing(self) -> None:
        remove_local(self.root, "cache", f"shown-{self.key}")


def short_tag(text: str) -> str:
    """The same as `store.records.tag`, which is too heavy to import here."""
    import zlib

    return f"{zlib.crc32(text.encode('utf-8', 'replace')):08x}"
