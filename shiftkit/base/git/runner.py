"""Running git, so that neither the user's settings nor an enclosing git hook change what it says.

The daily commands `read` through `subprocess`, since importing GitPython costs more than all of their queries.
Everything else (`ask`, `attempt`, `run`) goes through GitPython's command layer.
"""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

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

Query = tuple[str, ...]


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
    """Git, run in one folder. Only this package calls these methods. Queries answer None where git says no."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._started: dict[Query, subprocess.Popen[bytes] | None] = {}

    def command(self, *args: str, settings: Query = _NEUTRAL) -> list[str]:
        options = (part for setting in settings for part in ("-c", setting))
        return [_program(), "-C", str(self.folder), *options, *args]

    def _start(self, args: Query) -> subprocess.Popen[bytes] | None:
        command, env = self.command(*_QUERY_OPTIONS, *args), environment(_PLAIN_PATHSPECS | _OFFLINE)
        try:
            return subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=env)
        except (OSError, ValueError):
            return None

    def read_bytes(self, *args: str, stdin: bytes = b"") -> bytes | None:
        return _output(self._started.pop(args, None) or self._start(args), stdin)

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
                _output(self._started.popitem()[1])

    def ask_bytes(self, *args: str, stdin: bytes = b"") -> bytes | None:
        """Like `read_bytes`, for a query that no daily command makes."""
        with suppress(MachineError, ValueError):
            code, output, _ = _execute(self.command(*_QUERY_OPTIONS, *args), _OFFLINE, stdin)
            return None if code else output
        return None

    def ask(self, *args: str, stdin: bytes = b"") -> str | None:
        output = self.ask_bytes(*args, stdin=stdin)
        return None if output is None else _text(output)

    def attempt(self, *args: str, env: Mapping[str, str] | None = None, settings: Query = _NEUTRAL) -> Outcome:
        """Run a command that may change the repository, and report how it ended."""
        code, output, errors = _execute(self.command(*args, settings=settings), env or {}, b"")
        return Outcome(code, _text(output), _text(errors))

    def run(self, *args: str, env: Mapping[str, str] | None = None, settings: Query = _NEUTRAL) -> str:
        """Run a command that changes the repository and must succeed."""
        return succeeded(args[0], self.attempt(*args, env=env, settings=settings))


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


def _output(process: subprocess.Popen[bytes] | None, stdin: bytes = b"") -> bytes | None:
    """None unless the process started and succeeded."""
    if process is None:
        return None
    with process:
        output, _ = process.communicate(stdin)
    return output if process.returncode == 0 else None


def _execute(command: Sequence[str], extra: Mapping[str, str], stdin: bytes) -> tuple[int, bytes, bytes]:
    env = _QUIET | _PLAIN_PATHSPECS | dict(extra)
    # GitPython cannot unset a variable, nor be imported without git, unless the caller's own environment is changed.
    if not any(name in os.environ for name in _INHERITED):
        with suppress(ImportError):
            import git

            with suppress(git.GitCommandNotFound):
                started = git.Git().execute(list(command), istream=PIPE, as_process=True, env=env)
                output, errors = started.communicate(stdin)
                return started.returncode, output, errors
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, env=environment(env), check=False)
    except FileNotFoundError:
        raise MachineError(msg("git is not installed, or not on PATH")) from None
    return done.returncode, done.stdout, done.stderr
