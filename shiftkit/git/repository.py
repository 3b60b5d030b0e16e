"""The git adapter.

Queries go through `subprocess`, since every command makes a few and importing GitPython costs
more than all of them. Commands that change a repository go through GitPython's command layer.
"""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

from shiftkit.base.errors import MachineError
from shiftkit.base.text import clip

# A git hook hands these down, and they would point every call at the hook's repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY")
_QUIET = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
_DEFAULT_REFS = (
    *(f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master", "trunk")),
    *(f"refs/heads/{name}" for name in ("main", "master", "trunk")),
)

Query = tuple[str, ...]
STATUS: Query = ("status", "--porcelain=v2", "--branch", "-z", "--no-renames", "--untracked-files=all", "--", ".")
DEFAULT_BRANCH: Query = ("for-each-ref", "--format=%(refname) %(symref)", *_DEFAULT_REFS)
RECENT_COMMITS: Query = ("rev-list", "-300", "--format=%H %at %as %s", "HEAD", "--")


class Location(NamedTuple):
    """Where a folder sits in its repository. `prefix` is its path from `top`: empty, or ending in a slash."""

    top: Path
    git_dir: Path
    common_dir: Path
    prefix: str


class TreeStatus(NamedTuple):
    """One `git status` of the folder.

    `changed` maps each uncommitted or untracked path, relative to the folder, to its content id at HEAD, if any.
    """

    head: str | None
    branch: str | None
    upstream: str | None
    ahead: int
    behind: int
    changed: dict[str, str]
    unmerged: tuple[str, ...]


class Authored(NamedTuple):
    """What a rebased or cherry-picked copy of a commit has in common with it."""

    time: int
    day: str
    subject: str


class Outcome(NamedTuple):
    code: int
    stdout: str
    stderr: str


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """The environment for a child that may run git."""
    inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    return inherited | _QUIET | dict(extra or {})


def pattern(path: str) -> str:
    """A path as a pattern in an attributes file, an ignore file or a pathspec."""
    return "".join("?" if char == " " else f"\\{char}" if char in "*?[#!" else char for char in path)


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _output(process: subprocess.Popen[bytes] | None, stdin: bytes = b"") -> bytes | None:
    """None unless the process started and succeeded."""
    if process is None:
        return None
    with process:
        output, _ = process.communicate(stdin)
    return output if process.returncode == 0 else None


class Git:
    """Git, run in one folder. Queries answer None where git is absent or says no."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._started: dict[Query, subprocess.Popen[bytes] | None] = {}

    def _command(self, args: Sequence[str]) -> list[str]:
        return ["git", "-C", str(self.folder), "-c", "core.quotePath=false", *args]

    def _start(self, args: Sequence[str]) -> subprocess.Popen[bytes] | None:
        command = self._command(["--literal-pathspecs", "-c", "diff.autoRefreshIndex=false", *args])
        # Fetching a missing object of a partial clone would touch the network.
        env = environment({"GIT_NO_LAZY_FETCH": "1"})
        try:
            return subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=env)
        except (OSError, ValueError):
            return None

    def read_bytes(self, *args: str, stdin: bytes = b"") -> bytes | None:
        return _output(self._started.pop(args, None) or self._start(args), stdin)

    @contextmanager
    def ahead(self, *queries: Query) -> Iterator[None]:
        """Let these run while the block does other work. If it changes what they see, it must call `forget`."""
        self._started = {query: self._start(query) for query in queries}
        try:
            yield
        finally:
            self.forget()

    def forget(self) -> None:
        while self._started:
            _output(self._started.popitem()[1])

    def read(self, *args: str, stdin: str = "") -> str | None:
        output = self.read_bytes(*args, stdin=stdin.encode("utf-8", "surrogateescape"))
        return None if output is None else _text(output).removesuffix("\n")

    def read_fields(self, *args: str) -> list[str]:
        """The output of a query that was given `-z`."""
        return [field for field in (self.read(*args) or "").split("\0") if field]

    def attempt(self, *args: str, env: Mapping[str, str] | None = None) -> Outcome:
        """Run a command that may change the repository, and report how it ended."""
        os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
        import git

        # GitPython can set a variable but not unset one.
        hidden = {name: os.environ.pop(name) for name in _INHERITED if name in os.environ}
        try:
            code, stdout, stderr = git.Git().execute(
                self._command(args), with_extended_output=True, with_exceptions=False, env=_QUIET | dict(env or {})
            )
        except git.GitCommandNotFound:
            raise MachineError("git is not installed, or not on PATH") from None
        finally:
            os.environ.update(hidden)
        return Outcome(code, stdout, stderr)

    def run(self, *args: str, env: Mapping[str, str] | None = None) -> str:
        """Run a command that changes the repository and must succeed."""
        outcome = self.attempt(*args, env=env)
        if outcome.code:
            raise MachineError(
                f"git {args[0]} failed: {clip(outcome.stderr or outcome.stdout, 200) or outcome.code}", code="git"
            )
        return outcome.stdout

    @cached_property
    def location(self) -> Location | None:
        """None outside a working tree, and without git."""
        output = self.read("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-prefix")
        if output is None:
            return None
        top, git_dir, common_dir, prefix = output.split("\n")[:4]
        return Location(Path(top), Path(git_dir), (self.folder / common_dir).resolve(), prefix)

    def is_unreadable(self) -> bool:
        """Whether there is a repository here that git is absent for, or will not open, as when another user owns it."""
        return self.location is None and any(
            (folder / ".git/HEAD").exists() for folder in (self.folder, *self.folder.parents)
        )

    def status(self) -> TreeStatus | None:
        if self.location is None:
            return None
        headers: dict[str, str] = {}
        changed: dict[str, str] = {}
        unmerged: list[str] = []
        for entry in self.read_fields(*STATUS):
            if entry.startswith("# "):
                name, _, value = entry[2:].partition(" ")
                headers[name] = value
                continue
            *fields, path = entry.split(" ", {"1": 8, "u": 10}.get(entry[0], 1))
            path = path.removeprefix(self.location.prefix)
            at_head = {"1": fields[6:7], "u": fields[8:9]}.get(entry[0], [])
            changed.setdefault(path, at_head[0] if at_head and at_head[0].strip("0") else "")
            if entry[0] == "u":
                unmerged.append(path)
        head, branch = headers.get("branch.oid"), headers.get("branch.head")
        ahead, behind = (abs(int(count)) for count in headers.get("branch.ab", "0 0").split())
        return TreeStatus(
            head=None if head == "(initial)" else head,
            branch=None if branch == "(detached)" else branch,
            upstream=headers.get("branch.upstream"),
            ahead=ahead,
            behind=behind,
            changed=changed,
            unmerged=tuple(unmerged),
        )

    def default_branch(self) -> str | None:
        """The full ref that work is merged into: the remote's default branch if there is one."""
        found = dict(line.split(" ", 1) for line in (self.read(*DEFAULT_BRANCH) or "").splitlines())
        return next((found[ref] or ref for ref in _DEFAULT_REFS if ref in found), None)

    @cached_property
    def recent_commits(self) -> dict[str, Authored]:
        rows = (line.split(" ", 3) for line in (self.read(*RECENT_COMMITS) or "").split("\n"))
        return {row[0]: Authored(int(row[1]), *row[2:]) for row in rows if len(row) == 4 and row[1].isdecimal()}

    def file_at(self, revision: str, path: str) -> bytes | None:
        """A file as committed. `path` is relative to the folder."""
        return self.read_bytes("cat-file", "blob", f"{revision}:./{path}")

    def is_tracked(self, path: str) -> bool:
        return bool(self.read("ls-files", "--", path))

    def ignored(self, paths: Iterable[str]) -> set[str]:
        names = "".join(f"./{path}\0" for path in paths)
        output = names and self.read("--no-literal-pathspecs", "check-ignore", "-z", "--stdin", stdin=names)
        return {name.removeprefix("./") for name in (output or "").split("\0") if name}

    def worktrees(self) -> list[Path]:
        """This folder's counterparts in the repository's other working trees."""
        here = self.location
        if here is None or not (here.common_dir / "worktrees").is_dir():
            return []
        fields = self.read_fields("worktree", "list", "--porcelain", "-z")
        tops = [Path(field.removeprefix("worktree ")).resolve() for field in fields if field.startswith("worktree ")]
        others = [top / here.prefix for top in tops if top != here.top.resolve() and (top / ".git").exists()]
        return [folder for folder in others if folder.is_dir()]
