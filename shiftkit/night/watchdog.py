"""A process that outlives a killed supervisor just long enough to end all that it had started."""

import os
import subprocess
import sys
from contextlib import suppress

from shiftkit.base import process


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
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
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


def _watch(marker: str) -> None:
    leader = 0
    for line in sys.stdin:
        leader = int(line)
    if leader:
        process.end_tree(leader, marker=marker)
    process.end_marked(marker)


if __name__ == "__main__":
    _watch(sys.argv[1])
