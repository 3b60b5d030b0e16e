"""Run a command with a time limit, keep its output masked, and leave nothing running when it is cut short."""

import codecs
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from shiftkit.base import cmd, files
from shiftkit.base.secrets import mask, maskable_length
from shiftkit.base.text import strip_escapes

if TYPE_CHECKING:
    import psutil

TAIL_CHARACTERS = 4000
LOG_LIMIT = 64 * files.MEGABYTE
GRACE_SECONDS = 2.0

_POLL_SECONDS = 0.02
_DRAIN_SECONDS = 0.25
_NOT_FOUND, _NOT_RUNNABLE, _NOT_FOUND_BY_CMD = 127, 126, 9009
_ON_WINDOWS = sys.platform == "win32"


class Finished(NamedTuple):
    """`code` is None for a command that was cut short. `tail` ends both streams, `output` stdout alone."""

    code: int | None
    timed_out: bool
    seconds: float
    tail: str
    output: str = ""
    logged: bool = False

    @property
    def could_not_start(self) -> bool:
        return self.code in (_NOT_FOUND, _NOT_RUNNABLE, _NOT_FOUND_BY_CMD)


def run(
    command: str | Sequence[str],
    *,
    cwd: Path,
    timeout: float,
    log: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    grace: float = GRACE_SECONDS,
    stop: threading.Event | None = None,
    started: Callable[[int], None] | None = None,
) -> Finished:
    """Run `command`, through the shell if it is text. `env`, when given, is the whole environment.

    A time-out, a signal or `stop` ends all that it started, within `grace` more seconds. What a command that ends by
    itself leaves in the background, such as a build daemon, is left alone. A log that cannot be written is skipped.
    `started` is told the child's process id.
    """
    began = time.monotonic()
    marker = f"SHIFTKIT_RUN_{os.urandom(6).hex().upper()}"
    transcript, variables = _Transcript(log), {**(os.environ if env is None else env), marker: "1"}
    with deferred_signals() as signalled:
        try:
            child = _start(command, cwd, variables, bool(stdin))
        except (OSError, ValueError) as error:
            transcript.add(f"cannot start: {error}\n", is_stdout=False)
            code = _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE
            return transcript.finish(code, False, time.monotonic() - began)
        try:
            if started:
                started(child.pid)
            readers = _connect(child, stdin, transcript)
            timed_out = _wait(child, began + timeout, (signalled, stop or signalled))
        finally:
            seconds, exit_code = time.monotonic() - began, child.poll()
            if exit_code is None:
                end_tree(child.pid, marker=marker, grace=grace)
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_DRAIN_SECONDS)
        if exit_code == 1 and _ON_WINDOWS and isinstance(command, str) and cmd.lacks_program(command, cwd, variables):
            exit_code = _NOT_FOUND_BY_CMD
        transcript.drain(readers, grace)
        return transcript.finish(exit_code, timed_out and exit_code is None, seconds)


def _start(command: str | Sequence[str], cwd: Path, env: dict[str, str], fed: bool) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        cmd.as_one_line(command) if _ON_WINDOWS and isinstance(command, str) else command,
        shell=isinstance(command, str),
        cwd=cwd,
        env=env,
        bufsize=0,
        stdin=subprocess.PIPE if fed else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _connect(child: "subprocess.Popen[bytes]", stdin: bytes, transcript: "_Transcript") -> list[threading.Thread]:
    """Serve each pipe from a thread, since Windows cannot wait on several."""
    threads = [
        threading.Thread(target=transcript.read, args=(pipe, pipe is child.stdout), daemon=True)
        for pipe in (child.stdout, child.stderr)
    ]
    if child.stdin:
        threading.Thread(target=_feed, args=(child.stdin, stdin), daemon=True).start()
    for thread in threads:
        thread.start()
    return threads


def _feed(pipe: IO[bytes], data: bytes) -> None:
    rest = memoryview(data)
    with suppress(OSError), pipe:
        while rest:
            rest = rest[pipe.write(rest) :]


def _wait(child: "subprocess.Popen[bytes]", deadline: float, stops: Sequence[threading.Event]) -> bool:
    """Wait for the child, or to be told to stop. True when the time ran out first."""
    while child.poll() is None and not any(stop.is_set() for stop in stops):
        left = deadline - time.monotonic()
        if left <= 0:
            return True
        with suppress(subprocess.TimeoutExpired):
            child.wait(min(left, _POLL_SECONDS))
    return False


@contextmanager
def deferred_signals(event: threading.Event | None = None) -> Iterator[threading.Event]:
    """Hold back Ctrl-C, SIGTERM and SIGHUP until the block ends; the event says that one is waiting."""
    signalled = event or threading.Event()
    received: list[int] = []

    def hold(number: int, _frame: object) -> None:
        if not received:
            received.append(number)
            signalled.set()

    names = ("SIGINT", "SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {n: signal.signal(n, hold) for n in numbers if signal.getsignal(n) not in (signal.SIG_IGN, None)}
    try:
        yield signalled
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


def end_tree(pid: int, *, marker: str | None = None, grace: float = GRACE_SECONDS) -> None:
    """End a process that leads its own group, and all it started: TERM, then KILL after `grace` seconds.

    A descendant that left the group is found through its parents. One that also lost its parent is found by `marker`,
    the name of a variable that only this tree has in its environment. The caller still reaps `pid`.
    """
    if pid <= 1:
        raise ValueError(f"{pid} is not the id of a child process")
    members = _members(pid, marker)
    _send(pid, members, force=False)
    deadline = time.monotonic() + grace
    while any(map(_is_alive, members)) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    # A process may start another while it is being ended.
    for _ in range(5):
        members = set(filter(_is_alive, members | _members(pid, marker)))
        if not members:
            break
        _send(pid, members, force=True)
        time.sleep(_POLL_SECONDS)


def end_marked(marker: str) -> None:
    """End every process that has this variable in its environment, and all that it started."""
    import psutil

    for pid in set(psutil.pids()) - {0, 1, os.getpid()}:
        with suppress(psutil.Error, OSError):
            if marker in psutil.Process(pid).environ():
                end_tree(pid, marker=marker)


def _members(pid: int, marker: str | None) -> "set[psutil.Process]":
    import psutil

    found: set[psutil.Process] = set()
    with suppress(psutil.Error):
        leader = psutil.Process(pid)
        found = {leader, *leader.children(recursive=True)}
    for other in set(psutil.pids()) - {0, os.getpid()} - {member.pid for member in found}:
        with suppress(psutil.Error, OSError):
            in_session = sys.platform != "win32" and pid in (os.getsid(other), os.getpgid(other))
            if in_session or (marker and _may_be_orphan(other) and marker in psutil.Process(other).environ()):
                found.add(psutil.Process(other))
    return found


def _may_be_orphan(pid: int) -> bool:
    """What left our child's session cannot have joined ours."""
    return sys.platform == "win32" or os.getsid(pid) != os.getsid(0)


def _is_alive(member: "psutil.Process") -> bool:
    import psutil

    try:
        return member.is_running() and member.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _send(group: int, members: "set[psutil.Process]", *, force: bool) -> None:
    import psutil

    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL if force else signal.SIGTERM)
    for member in members:
        with suppress(psutil.Error, OSError):
            if force:
                member.kill()
            # Many programs take a second TERM as an order to skip their clean-up.
            elif sys.platform == "win32" or os.getpgid(member.pid) != group:
                member.terminate()


class _Transcript:
    """A command's output, masked as it arrives: all of it in the log, and the ends of it in memory."""

    def __init__(self, log: Path | None) -> None:
        self._lock = threading.Lock()
        self._pending = {True: "", False: ""}
        self._tail = self._output = ""
        self._size = 0
        self._finished = False
        self._log: IO[bytes] | None = None
        if log is not None:
            with suppress(OSError):
                files.write_new(log, b"", sync=False)
                self._log = log.open("ab", buffering=0)

    def read(self, pipe: IO[bytes], is_stdout: bool) -> None:
        other = cmd.console_encoding()
        decoder = codecs.getincrementaldecoder(other)("replace") if other == "utf-8" else cmd.MixedDecoder(other)
        with suppress(OSError), pipe:
            while chunk := pipe.read(1 << 16):
                self.add(decoder.decode(chunk), is_stdout=is_stdout)

    def add(self, text: str, *, is_stdout: bool) -> None:
        with self._lock:
            if not self._finished:
                text = self._pending[is_stdout] + text
                ready = maskable_length(text)
                self._pending[is_stdout] = text[ready:]
                self._keep(text[:ready], is_stdout)

    def _keep(self, raw: str, is_stdout: bool) -> None:
        text = mask(strip_escapes(raw).replace("\r\n", "\n"))
        self._tail = (self._tail + text)[-TAIL_CHARACTERS - 1 :]
        if is_stdout:
            self._output = (self._output + text)[-TAIL_CHARACTERS - 1 :]
        if self._size <= LOG_LIMIT:
            self._write(text)
        self._size += len(text)

    def _write(self, text: str) -> None:
        if self._log:
            with suppress(OSError):
                self._log.write(text.encode("utf-8", "replace"))

    def drain(self, readers: Sequence[threading.Thread], limit: float) -> None:
        """Wait for the rest of the output, but not for a background child that holds the pipes open."""
        deadline = time.monotonic() + limit
        while True:
            size, quiet_at = self._size, time.monotonic() + _DRAIN_SECONDS
            for reader in readers:
                reader.join(max(0, quiet_at - time.monotonic()))
            busy = self._lock.locked() or self._size != size
            if not busy or quiet_at > deadline or not any(reader.is_alive() for reader in readers):
                return

    def finish(self, code: int | None, timed_out: bool, seconds: float) -> Finished:
        self._finished = True
        with self._lock:
            for is_stdout, rest in self._pending.items():
                self._keep(rest and rest + "\n", is_stdout)
            if self._size > LOG_LIMIT:
                self._write(f"\n[the log stops here; the output had {self._size} characters and ended:]\n{self._tail}")
            if self._log:
                self._log.close()
        return Finished(code, timed_out, seconds, _whole_lines(self._tail), _whole_lines(self._output), bool(self._log))


def _whole_lines(tail: str) -> str:
    """Drop the line that the limit cut, unless it is the only one."""
    if len(tail) > TAIL_CHARACTERS:
        tail = tail.partition("\n")[2].strip() or tail[1:]
    return tail.strip("\n")
