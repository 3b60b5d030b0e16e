"""Ask the system not to sleep, and say whether it agreed. The request dies with this process."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    import ctypes

    _CONTINUOUS, _SYSTEM_REQUIRED = 0x80000000, 0x1

    @contextmanager
    def kept_awake() -> Iterator[bool]:
        try:
            yield bool(ctypes.windll.kernel32.SetThreadExecutionState(_CONTINUOUS | _SYSTEM_REQUIRED))
        finally:
            ctypes.windll.kernel32.SetThreadExecutionState(_CONTINUOUS)

else:
    from contextlib import suppress
    from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

    _INHIBIT = ("systemd-inhibit", "--why=shiftkit night", "--what=idle:sleep")
    _HOLDER = ("caffeinate", "-i") if sys.platform == "darwin" else _INHIBIT

    @contextmanager
    def kept_awake() -> Iterator[bool]:
        child = None
        with suppress(OSError, TimeoutExpired):
            child = Popen([*_HOLDER, "cat"], stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
            # A request that is refused ends the holder at once.
            child.wait(0.3)
        try:
            yield child is not None and child.poll() is None
        finally:
            if child:
                child.terminate()
                child.communicate()
