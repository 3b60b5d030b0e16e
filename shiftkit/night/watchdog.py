"""What runs beside a supervisor: one process to clear up if it is killed, and one to keep the machine awake."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE

from shiftkit.base import process

_INHIBIT = ("systemd-inhibit", "--why=shiftkit night", "--what=idle:sleep")
_AWAKE = ("caffeinate", "-i") if sys.platform == "darwin" else _INHIBIT


class Watchdog:
    """Every process of the night has `marker` in its environment. The watchdog acts when its stdin closes."""

    def __init__(self) -> None:
        self.marker = f"SHIFTKIT_NIGHT_{os.urandom(6).hex().upper()}"
        # What `[night] setup` started, such as a database, lasts the night. What an agent started does not.
        self.agent_marker = f"{self.marker}_AGENT"
        self._leader = 0
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self.marker],
            bufsize=0,
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def follow(self, pid: int) -> None:
        """Also watch this process group, whose members may have emptied their environment."""
        self._leader = pid
        with suppress(OSError):
            assert self._child.stdin is not None
            self._child.stdin.write(b"%d\n" % pid)

    def end_followed(self) -> None:
        """End what the followed process left behind, and forget its id, which the system may use again."""
        if self._leader:
            process.end_tree(self._leader, marker=self.agent_marker)
            self.follow(0)

    def close(self) -> None:
        """Do its work here, which is quicker, and only then let it go."""
        process.end_marked(self.marker)
        self._child.kill()
        self._child.communicate()


@contextmanager
def kept_awake() -> Iterator[bool]:
    """Whether the system agreed not to sleep. The request dies with this process."""
    if sys.platform == "win32":
        import ctypes

        continuous, system_required = 0x80000000, 0x1
        try:
            yield bool(ctypes.windll.kernel32.SetThreadExecutionState(continuous | system_required))
        finally:
            ctypes.windll.kernel32.SetThreadExecutionState(continuous)
        return
    child = None
    with suppress(OSError, subprocess.TimeoutExpired):
        child = subprocess.Popen([*_AWAKE, "cat"], stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
        # A request that is refused ends the holder at once.
        child.wait(0.3)
    try:
        yield child is not None and child.poll() is None
    finally:
        if child:
            child.terminate()
            child.communicate()


def _watch(marker: str) -> None:
    leader = 0
    for line in sys.stdin:
        leader = int(line)
    if leader:
        process.end_tree(leader, marker=marker)
    process.end_marked(marker)


if __name__ == "__main__":
    _watch(sys.argv[1])
