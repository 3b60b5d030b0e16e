"""Running git, so that neither the user's settings nor an enclosing git hook change what it says.

The daily commands `read` through `subprocess`, since importing GitPython costs more than all of their queries.
Everything else (`ask`, `attempt`, `run`) goes through GitPython's command layer.
"""

import math
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any, NamedTuple

from shiftkit.base.errors import MachineError
from shiftkit.base.messages import msg
from shiftkit.base.text import clip

# A git hook hands these down, and they would point every call at the hook's repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY")
_QUIET = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
_PLAIN_PATHSPECS = {f"GIT_{kind}_PATHSPECS": "0" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")}
# Fetching a missing object of a partial clone would touch the network.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1"}
_QUERY_OPTIONS = ("--literal-pathspecs", "-c", "diff.autoRefreshIndex=false")
_NEUTRAL = (
    "color.diff=false",
    "color.ui=false",
    "core.quotePath=false",
    "diff.ignoreSubmodules=none",
    f"diff.orderFile={os.devnull}",
    "diff.relative=false",
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "log.diffMerges=separate",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
)
_LONGEST_WAIT = 86400
NOT_STARTED = 127
NO_GIT = msg("git is not installed, or not on PATH")

Query = tuple[str, ...]


class OutOfTime(Exception):
    """The deadline has passed."""


class Outcome(NamedTuple):
    code: int
    stdout: str
    stderr: str


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """The environment for a child that may run git."""
    inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    return inherited | _QUIET | dict(extra or {})


def fields_of(output: str | None, separator: str = "\0") -> list[str]:
    return [field for field in (output or "").split(separator) if field]


class Runner:
    """Git, run in one folder. Only this package calls these methods. Queries answer None where git says no.

    Past the `deadline`, a moment of `time.monotonic`, a query raises `OutOfTime`.
    """

    def __init__(self, folder: Path, deadline: float = math.inf) -> None:
        self.folder = folder
        self._deadline = deadline
        self._started: dict[Query, subprocess.Popen[bytes] | None] = {}

    def time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise OutOfTime
        return left

    def command(self, *args: str, settings: Query = _NEUTRAL) -> list[str]:
        options = (part for setting in settings for part in ("-c", setting))
        return [_program(), "-C", str(self.folder), *options, *args]

    def _start(self, args: Query, env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes] | None:
        command, env = (
            self.command(*_QUERY_OPTIONS, *args),
            environment({**_PLAIN_PATHSPECS, **_OFFLINE, **(env or {})}),
        )
        try:
            return subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=env)
        except (OSError, ValueError):
            return None

    def _finish(self, process: subprocess.Popen[bytes] | None, stdin: bytes = b"") -> tuple[int, bytes, bytes]:
        """The exit code, the output and the errors."""
        if process is None:
            return NOT_STARTED, b"", b""
        # Waiting with a time limit polls, and that would slow every query.
        seconds = None if self._deadline == math.inf else min(self._deadline - time.monotonic(), _LONGEST_WAIT)
        with process:
            try:
                output, errors = process.communicate(stdin, timeout=seconds)
            except subprocess.TimeoutExpired:
                process.kill()
                raise OutOfTime from None
        return process.returncode, output, errors

    def _query(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> tuple[int, bytes, bytes]:
        self.time_left()
        return self._finish(self._started.pop(args, None) or self._start(args, env), stdin)

    def read_bytes(self, *args: str, stdin: bytes = b"") -> bytes | None:
        code, output, _ = self._query(*args, stdin=stdin)
        return None if code else output

    def read(self, *args: str, stdin: bytes = b"") -> str | None:
        output = self.read_bytes(*args, stdin=stdin)
        return None if output is None else _text(output)

    def read_fields(self, *args: str) -> list[str]:
        """The output of a query that was given `-z`."""
        return fields_of(self.read(*args))

    @contextmanager
    def _ahead(self, *queries: Query) -> Iterator[None]:
        """Let these run while the block does other work, which must not change what they see."""
        self._started |= {query: self._start(query) for query in queries if query not in self._started}
        try:
            yield
        finally:
            while self._started:
                self._finish(self._started.popitem()[1])

    def ask_bytes(self, *args: str, stdin: bytes = b"") -> bytes | None:
        """Like `read_bytes`, for a query that no daily command makes."""
        with suppress(MachineError, ValueError):
            code, output, _ = self._execute(self.command(*_QUERY_OPTIONS, *args), _OFFLINE, stdin)
            return None if code else output
        return None

    def ask(self, *args: str, stdin: bytes = b"") -> str | None:
        output = self.ask_bytes(*args, stdin=stdin)
        return None if output is None else _text(output)

    def attempt(
        self, *args: str, env: Mapping[str, str] | None = None, settings: Query = _NEUTRAL, stdin: bytes = b""
    ) -> Outcome:
        """Run a command that may change the repository, and report how it ended."""
        code, output, errors = self._execute(self.command(*args, settings=settings), env or {}, stdin)
        return Outcome(code, _text(output), _text(errors))

    def run(self, *args: str, env: Mapping[str, str] | None = None, settings: Query = _NEUTRAL) -> str:
        """Run a command that changes the repository and must succeed."""
        return succeeded(args[0], self.attempt(*args, env=env, settings=settings))

    def _execute(self, command: list[str], extra: Mapping[str, str], stdin: bytes) -> tuple[int, bytes, bytes]:
        try:
            import git
        except ImportError:
            # GitPython looks for git as it is imported.
            raise MachineError(NO_GIT) from None
        env = _QUIET | _PLAIN_PATHSPECS | dict(extra)
        try:
            with _outside_any_hook():
                started: Any = git.Git().execute(command, istream=PIPE, as_process=True, env=env)
        except git.GitCommandNotFound:
            raise MachineError(NO_GIT) from None
        return self._finish(started.proc, stdin)


def _program() -> str:
    """Windows would look in the current folder first, and so run a git.exe that came with a clone."""
    if sys.platform != "win32":
        return "git"
    places = (os.path.join(folder.strip('"'), "git.exe") for folder in os.get_exec_path())
    absent = os.path.join(sys.prefix, "git.exe")
    return next((place for place in places if os.path.isabs(place) and os.path.isfile(place)), absent)


def succeeded(name: str, outcome: Outcome) -> str:
    if outcome.code:
        reason = clip(outcome.stderr or outcome.stdout, 200) or outcome.code
        raise MachineError(msg("git {command} failed: {reason}", command=name, reason=reason), code="git")
    return outcome.stdout


def _text(output: bytes) -> str:
    return output.decode("utf-8", "surrogateescape").removesuffix("\n")


@contextmanager
def _outside_any_hook() -> Iterator[None]:
    """GitPython hands on the whole of our environment, and cannot leave a variable out."""
    hidden = {name: os.environ.pop(name) for name in _INHERITED if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)
