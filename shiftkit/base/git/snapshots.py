"""Snapshots of a working tree as git trees, made and compared without touching its index."""

import json
import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from shiftkit.base import files
from shiftkit.base.git.nights import plain_git
from shiftkit.base.git.repository import Git, Location
from shiftkit.base.git.runner import fields_of, succeeded
from shiftkit.base.messages import msg

_SUBMODULE = "160000"
# Tools leave these wherever they run. Even where git does not ignore them, they are no one's work.
_LITTER = frozenset(("__pycache__", ".DS_Store"))
_PATHS_A_CALL = 100
_TRIES = 10
_CANNOT_WRITE = msg("cannot write the night's snapshots")


class TreeChange(NamedTuple):
    """`path` starts at the top of the repository. `how` is git's letter: A for added, D for deleted."""

    path: str
    how: str


def is_ignore_file(path: str) -> bool:
    return path.rpartition("/")[2] == ".gitignore"


class Head(NamedTuple):
    """`ref` is empty for a detached HEAD, and `commit` before the first one."""

    ref: str
    commit: str

    @classmethod
    def on(cls, branch: str, commit: str) -> "Head":
        return cls(f"refs/heads/{branch}", commit)

    @property
    def branch(self) -> str:
        return self.ref.removeprefix("refs/heads/")


class Snapshots:
    """New objects go to `scratch`: that works where `.git` is read-only, and leaves nothing there but a `commit`."""

    def __init__(self, location: Location, scratch: Path) -> None:
        self.location = location
        self._git = Git(location.top)
        self._scratch = scratch
        # Named outright: without its `.git` file, a night's worktree would pass for a folder of the owner's checkout.
        self._own = plain_git() | {"GIT_DIR": str(location.git_dir), "GIT_WORK_TREE": str(location.top)}
        self._env = self._own | {"GIT_INDEX_FILE": str(scratch / "index"), "GIT_LITERAL_PATHSPECS": "1"}
        with files.machine_errors(_CANNOT_WRITE):
            (scratch / "objects" / "info").mkdir(parents=True, exist_ok=True)
            # Left by a git that was killed. Whoever gets here holds the night's lock.
            (scratch / "index.lock").unlink(missing_ok=True)
        files.replace(scratch / "objects/info/alternates", os.fsencode(location.common_dir / "objects"), sync=False)
        self._env["GIT_OBJECT_DIRECTORY"] = str(scratch / "objects")

    def _run(self, *args: str) -> str:
        return self._git.run(*args, env=self._env)

    def _run_on(self, paths: Iterable[str], *args: str) -> None:
        """The paths go in a file, since there may be more than a command line holds."""
        if listing := b"\0".join(map(os.fsencode, paths)):
            files.replace(self._scratch / "paths", listing, sync=False)
            self._run(*args, f"--pathspec-from-file={self._scratch / 'paths'}", "--pathspec-file-nul")

    def take(self, ignored_too: Sequence[str] = ()) -> str:
        """The files as they are now: all that git does not ignore, and these."""
        index = self._scratch / "index"
        with files.machine_errors(_CANNOT_WRITE):
            index.unlink(missing_ok=True)
            if (self.location.git_dir / "index").exists():
                shutil.copy2(self.location.git_dir / "index", index)
        self._add_all()
        entries = [entry.partition("\t") for entry in self._run("ls-files", "-z", "-v", "--stage").split("\0") if entry]
        self._reveal([path for info, _, path in entries if info[0] in "hsS"])
        submodules = tuple(f"{path}/" for info, _, path in entries if info.startswith(_SUBMODULE, 2))
        present = (p for p in ignored_too if not p.startswith(submodules) and _is_directly_in(self.location.top, p))
        self._run_on(present, "add", "--force")
        return self._run("write-tree")

    def _add_all(self) -> None:
        """Git gives up when a file vanishes under it, as an editor's or a build's may, so it gets several tries."""
        for _ in range(_TRIES):
            added = self._git.attempt("add", "--all", "--ignore-errors", env=self._env)
            # Code 1 means that a path was passed over, such as a nested repository with no commit.
            if added.code in (0, 1):
                return
        succeeded("add", added)

    def _reveal(self, hidden: Sequence[str]) -> None:
        """Git overlooks edits to a file marked `assume-unchanged` or `skip-worktree`, and would write over them."""
        if paths := [path for path in hidden if os.path.lexists(self.location.top / path)]:
            for start in range(0, len(paths), _PATHS_A_CALL):
                for flag in ("--no-assume-unchanged", "--no-skip-worktree"):
                    self._run("update-index", flag, "--", *paths[start : start + _PATHS_A_CALL])
            self._add_all()

    def paths(self, tree: str) -> list[str]:
        return fields_of(self._run("ls-tree", "-r", "-z", "--name-only", tree))

    def text(self, tree: str, path: str) -> str:
        """Empty for a file that `tree` lacks."""
        return self._git.attempt("cat-file", "blob", f"{tree}:{path}", env=self._env).stdout

    def ignored(self, tree: str, *, by: str) -> set[str]:
        """The paths of `tree` that the ignore files of the tree `by` cover."""
        rules = self._scratch / "rules"
        shutil.rmtree(rules, ignore_errors=True)
        self.export(by, [path for path in self.paths(by) if is_ignore_file(path)], rules)
        self._run("read-tree", tree)
        query = ("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
        return set(Git(rules).run(*query, env=self._env | {"GIT_WORK_TREE": str(rules)}).split("\0"))

    def export(self, tree: str, paths: Sequence[str], folder: Path) -> None:
        """Write these files of `tree` into another folder, as a checkout would."""
        with files.machine_errors(_CANNOT_WRITE):
            folder.mkdir(parents=True, exist_ok=True)
        self._run("read-tree", tree)
        for start in range(0, len(paths), _PATHS_A_CALL):
            some = paths[start : start + _PATHS_A_CALL]
            self._run("checkout-index", "--force", f"--prefix={folder.as_posix()}/", "--", *some)

    def changes(self, before: str, after: str) -> list[TreeChange]:
        if before == after:
            return []
        fields = self._run("diff-tree", "-r", "-z", "--no-renames", before, after).split("\0")
        entries = zip(fields[0::2], fields[1::2], strict=False)
        return [
            TreeChange(path, info[-1])
            for info, path in entries
            if _SUBMODULE not in info.lstrip(":").split()[:2] and _LITTER.isdisjoint(path.split("/"))
        ]

    def overlay(self, base: str, source: str, changes: Sequence[TreeChange]) -> str:
        """`base`, with these paths as they are in `source`."""
        self._run("read-tree", base)
        self._run_on((each.path for each in changes if each.how == "D"), "rm", "-qf", "--cached", "--ignore-unmatch")
        self._run_on((each.path for each in changes if each.how != "D"), "restore", "--staged", f"--source={source}")
        return self._run("write-tree")

    def restore(self, source: str, current: str, paths: Iterable[str]) -> None:
        """Make these files as they are in `source`. `current` is the snapshot that they differ in."""
        if listed := list(paths):
            self._run("read-tree", current)
            self._run_on(listed, "restore", "--worktree", f"--source={source}")

    def write_patch(self, before: str, after: str, patch: Path) -> None:
        self._run("diff-tree", "-r", "--patch", "--binary", "--full-index", f"--output={patch}", before, after)

    def patched(self, tree: str, patch: Path, *, reverse: bool = False) -> str | None:
        """`tree` with a patch merged in three ways, or None when they conflict."""
        self._run("read-tree", tree)
        options = ("--cached", "--3way", "--whitespace=nowarn", *(["--reverse"] if reverse else []))
        return None if self._git.attempt("apply", *options, str(patch), env=self._env).code else self._run("write-tree")

    def commit(self, tree: str, parent: str, message: str, author: str) -> str:
        """A commit in the repository itself, with the objects that it needs. No signing key is asked for."""
        who = {"NAME": author, "EMAIL": "night@shiftkit.invalid"}
        names = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()}
        parents = ("-p", parent) if parent else ()
        made = self._git.run("commit-tree", "--no-gpg-sign", *parents, "-m", message, tree, env=self._env | names)
        # In quotes, since a colon would part two folders.
        source = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": json.dumps(str(self._scratch / "objects"), ensure_ascii=False)}
        wanted = f"{made}\n^{parent}\n" if parent else f"{made}\n"
        command = ("pack-objects", "--quiet", "--revs", str(self.location.common_dir / "objects/pack/pack"))
        succeeded(command[0], self._git.attempt(*command, env=self._own | source, stdin=wanted.encode()))
        return made

    def empty(self) -> str:
        self._run("read-tree", "--empty")
        return self._run("write-tree")

    def head(self) -> Head:
        queries = (("symbolic-ref", "--quiet", "HEAD"), ("rev-parse", "--quiet", "--verify", "HEAD"))
        return Head(*(self._git.attempt(*query, env=self._own).stdout for query in queries))

    def move_head(self, head: Head) -> None:
        """Point HEAD and its branch here. The files and the index stay."""
        if head.ref:
            self._git.run("symbolic-ref", "HEAD", head.ref, env=self._own)
        target = ("--no-deref", head.ref or "HEAD", head.commit) if head.commit else ("-d", head.ref)
        self._git.run("update-ref", "-m", "shiftkit night", *target, env=self._own)

    def reset_index(self) -> None:
        self._git.run("reset", "--quiet", "--mixed", env=self._own)


def _is_directly_in(top: Path, path: str) -> bool:
    """Git refuses a path that leads through a symlink."""
    return os.path.lexists(top / path) and (top / path).parent.resolve() == (top.resolve() / path).parent
