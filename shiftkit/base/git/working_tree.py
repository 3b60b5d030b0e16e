"""The working tree and the index. Paths are relative to the folder that git runs in."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from shiftkit.base.git.runner import Query, Runner, fields_of

STATUS: Query = ("status", "--porcelain=v2", "--branch", "-z", "--no-renames", "--untracked-files=all", "--", ".")
LOCATION: Query = ("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-prefix")
_HASHED_AT_ONCE = 100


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


def pattern(path: str) -> str:
    """A path as a pattern in an attributes file, an ignore file or a pathspec."""
    return "".join("?" if char == " " else f"\\{char}" if char in "*?[#!" else char for char in path)


class WorkingTree(Runner):
    @cached_property
    def location(self) -> Location | None:
        """None outside a working tree, and without git."""
        output = self.read(*LOCATION)
        if output is None:
            return None
        top, git_dir, common_dir, prefix = output.split("\n")[:4]
        return Location(Path(top), Path(git_dir), (self.folder / common_dir).resolve(), prefix)

    def is_unreadable(self) -> bool:
        """Whether there is a repository here that git is absent for, or will not open, as when another user owns it."""
        return self.location is None and any(
            (folder / ".git/HEAD").exists() for folder in (self.folder, *self.folder.parents)
        )

    def is_shallow(self) -> bool:
        return bool(self.location and (self.location.common_dir / "shallow").exists())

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

    def tracked(self, paths: Sequence[str]) -> set[str]:
        """The tracked files that are, or are under, one of these paths."""
        return set(self.read_fields("ls-files", "-z", "--", *paths) if paths else ())

    def is_tracked(self, path: str) -> bool:
        return bool(self.tracked([path]))

    def unignored_files(self) -> set[str] | None:
        """Tracked or not. A nested repository is one entry. None outside a repository."""
        listed = self.read("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return None if listed is None else set(fields_of(listed)) - {"./"}

    def ignored(self, paths: Iterable[str], *, even_if_tracked: bool = False) -> set[str]:
        # `check-ignore` takes no literal pathspecs, and the leading `./` keeps a name from reading as magic.
        names = "".join(f"./{path}\0" for path in paths)
        options = ("-z", "--stdin", *(["--no-index"] if even_if_tracked else []))
        output = names and self.read(
            "--no-literal-pathspecs", "check-ignore", *options, stdin=names.encode("utf-8", "surrogateescape")
        )
        return {name.removeprefix("./") for name in fields_of(output)}

    def conflicts(self, *paths: str) -> dict[str, str]:
        """Each conflicted path, with the numbers of its versions in the index: 1 base, 2 ours, 3 theirs."""
        stages: dict[str, str] = {}
        for entry in self.read_fields("ls-files", "--unmerged", "-z", "--", *paths) if self.location else ():
            info, _, name = entry.partition("\t")
            stages[name] = stages.get(name, "") + info[-1]
        return stages

    def content_id(self, data: bytes, path: str | None = None) -> str | None:
        """With a `path`, git's line-end and other filters apply as they would in a commit of that file."""
        return self.read("hash-object", "--stdin", *([f"--path={path}"] if path else []), stdin=data)

    def content_ids(self, paths: Sequence[str]) -> list[str | None]:
        """Of regular files, as a commit would hold them. None for one that cannot be read."""
        if len(paths) <= _HASHED_AT_ONCE:
            output = self.read("hash-object", "--", *paths) if paths else ""
            if output is not None or len(paths) == 1:
                return [None] if output is None else [*output.split()]
        size = _HASHED_AT_ONCE if len(paths) > _HASHED_AT_ONCE else 1
        return [each for at in range(0, len(paths), size) for each in self.content_ids(paths[at : at + size])]

    def worktree_tops(self) -> list[Path]:
        """Every working tree of the repository, the main one first."""
        return list(self.worktree_heads())

    def worktree_heads(self) -> dict[Path, tuple[str, str]]:
        """By its top, the commit and the branch of each. Either is empty where there is none."""
        # Git 2.34 has no `-z` here, so a path ends where the next attribute starts.
        listing = self.read("worktree", "list", "--porcelain") or ""
        found = re.findall(r"(?ms)^worktree (.*?)\n(?:HEAD ([0-9a-f]+)(?:\nbranch refs/heads/(\S+))?|bare)$", listing)
        return {Path(top).resolve(): (head if head.strip("0") else "", branch) for top, head, branch in found}

    def worktrees(self) -> list[Path]:
        """This folder's counterparts in the repository's other working trees."""
        here = self.location
        if here is None or not (here.common_dir / "worktrees").is_dir():
            return []
        tops = (top for top in self.worktree_tops() if top != here.top.resolve() and (top / ".git").exists())
        return [top / here.prefix for top in tops if (top / here.prefix).is_dir()]

    def stage(self, paths: Sequence[str]) -> None:
        """Even those that an ignore rule covers."""
        self.run("add", "--force", "--", *(f":(literal){path}" for path in paths))

    def commit_only(self, paths: Sequence[str], message: str) -> None:
        """Commit these paths, and leave whatever else is staged as it is. A refusal leaves the index as it was."""
        known = self.tracked(paths)
        new = [f":(literal){path}" for path in paths if path not in known and os.path.lexists(self.folder / path)]
        options = ("--quiet", "--only", "-m", message, "--", *(f":(literal){path}" for path in paths))
        try:
            if new:
                self.run("add", "--intent-to-add", "--sparse", "--", *new)
            # The user's hooks inherit what is set here, so the other settings stay the user's.
            self.run("commit", *options, settings=("i18n.commitEncoding=UTF-8",))
        except BaseException:
            if new:
                self.attempt("rm", "--cached", "--force", "--quiet", "--ignore-unmatch", "--sparse", "--", *new)
            raise
