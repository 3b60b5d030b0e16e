"""The working tree and the index. Paths are relative to the folder that git runs in."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from shiftkit.base.git.runner import NO_GIT, NOT_STARTED, Query, Runner, fields_of
from shiftkit.base.text import clip

STATUS: Query = ("status", "--porcelain=v2", "--branch", "-z", "--no-renames", "--untracked-files=all", "--", ".")
LOCATION: Query = ("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-prefix")
_HASHED_AT_ONCE = 100

Operation = Literal["rebase", "bisect", "am", "merge", "cherry-pick", "revert"]
_MARKS: dict[str, Operation] = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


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


def text_in(path: Path) -> str:
    """One of git's own small files. Empty if it cannot be read."""
    with suppress(OSError, ValueError):
        return path.read_bytes().decode(errors="surrogateescape")
    return ""


class WorkingTree(Runner):
    _has_answered = False

    @cached_property
    def location(self) -> Location | None:
        """None outside a working tree, and without git."""
        output = self.read(*LOCATION)
        if output is None:
            return None
        top, git_dir, common_dir, prefix = output.split("\n")[:4]
        return Location(Path(top), Path(git_dir), (self.folder / common_dir).resolve(), prefix)

    @cached_property
    def _ref_folders(self) -> tuple[Path, Path] | None:
        """The working tree's own folder of git, and the common one; also where git will not say which they are."""
        if self.location:
            return self.location.git_dir, self.location.common_dir
        ceilings = os.environ.get("GIT_CEILING_DIRECTORIES", "").split(os.pathsep)
        for folder in (self.folder, *self.folder.parents):
            link = text_in(folder / ".git").strip()
            if link.startswith("gitdir:") or os.path.exists(folder / ".git/HEAD"):
                own = folder / (link.removeprefix("gitdir:").strip() or ".git")
                return own, own / text_in(own / "commondir").strip()
            if os.path.ismount(folder) or str(folder.parent) in ceilings:
                break
        return None

    def _has_reftable(self) -> bool:
        return bool(self._ref_folders and os.path.exists(self._ref_folders[1] / "reftable"))

    def refusal(self) -> str | None:
        """Why there is a repository here and no `status`, in git's words."""
        if self._has_answered or self._ref_folders is None:
            return None
        code, _, errors = self._query(*STATUS)
        if code == NOT_STARTED:
            return NO_GIT
        first, *rest = errors.decode(errors="replace").strip().split("\n")
        # For a folder that it distrusts, git goes on to give the command that mends it.
        mends = [f"`{line.strip()}`" for line in rest if line.startswith("\tgit ")]
        return "; ".join([clip(first.removeprefix("fatal: "), 300) or f"git status: {code}", *mends]) if code else None

    def is_shallow(self) -> bool:
        return bool(self.location and (self.location.common_dir / "shallow").exists())

    def is_partial(self) -> bool:
        """Whether the clone was made with `--filter`. Our queries never fetch what it lacks."""
        return bool(self.location and any(self.location.common_dir.glob("objects/pack/*.promisor")))

    def operation(self) -> Operation | None:
        """What git has begun here and not finished."""
        if self.location is None:
            return None
        begun = [name for mark, name in _MARKS.items() if (self.location.git_dir / mark).exists()]
        if not begun and self._has_reftable():
            refs = ("CHERRY_PICK_HEAD", "REVERT_HEAD")
            begun = [_MARKS[ref] for ref in refs if self.read("rev-parse", "--verify", "--quiet", ref)]
        return begun[0] if begun else None

    def status(self) -> TreeStatus | None:
        """None outside a repository, and where git fails: `refusal` tells the two apart."""
        listing = self.read(*STATUS) if self.location else None
        self._has_answered = listing is not None
        if self.location is None or listing is None:
            return None
        headers: dict[str, str] = {}
        changed: dict[str, str] = {}
        unmerged: list[str] = []
        for entry in fields_of(listing):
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

    def tracked_files(self, *paths: str) -> dict[str, bool]:
        """All, or those at or under these paths; each with whether a sparse checkout skips it."""
        return {entry[2:]: entry[0] == "S" for entry in self.read_fields("ls-files", "-z", "-t", "--", *paths)}

    def left_out(self, paths: Sequence[str]) -> list[str]:
        """The tracked files at or under these paths that a sparse checkout does not show."""
        if not (paths and self.location and (self.location.git_dir / "info/sparse-checkout").exists()):
            return []
        skipped = (name for name, is_skipped in self.tracked_files(*paths).items() if is_skipped)
        return [name for name in skipped if not (self.folder / name).exists()]

    def staged(self, paths: Sequence[str]) -> dict[str, str]:
        """The content id of each file at or under these paths, in the commit that is being made or would be."""
        here, index = self.location, os.environ.get("GIT_INDEX_FILE")
        env = None
        # `git commit -a` and `git commit PATH` hand their hooks an index of their own.
        if here and index and (here.top / index).resolve().parent == here.git_dir.resolve():
            env = {"GIT_INDEX_FILE": str(here.top / index)}
        _, output, _ = self._query("ls-files", "-z", "--stage", "--", *paths, env=env)
        entries = (entry.partition("\t") for entry in fields_of(output.decode("utf-8", "surrogateescape")))
        return {name: info.split()[1] for info, _, name in entries}

    def unignored_files(self) -> set[str] | None:
        """Tracked or not. A nested repository is one entry. None outside a repository."""
        listed = self.read("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return None if listed is None else set(fields_of(listed)) - {"./"}

    def matching(self, globs: Sequence[str], but: Sequence[str] = ()) -> list[str]:
        """The files that are tracked or not ignored, and that match one of the `globs` and none of those in `but`."""
        specs = [f":(glob){each}" for each in globs] + [f":(exclude,glob){each}" for each in but]
        options = ("-z", "--cached", "--others", "--exclude-standard")
        return sorted(set(self.read_fields("--no-literal-pathspecs", "ls-files", *options, "--", *specs)))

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

    def has_removed(self, tips: Sequence[str], paths: Sequence[str]) -> bool:
        """Whether a commit that one of these has, and HEAD lacks, deleted one of the files."""
        options = ("-1", "--format=%H", "--full-history", "--no-renames", "--diff-filter=D")
        return bool(tips and self.read("log", *options, *tips, "^HEAD", "--", *paths))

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
