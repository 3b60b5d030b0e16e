"""Refs, commits and what they hold. Paths are relative to the folder that git runs in; ids are never abbreviated."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from shiftkit.base.git.runner import Runner, fields_of

NIGHT_BRANCHES = "night/"
ABSENT = ""
# By the length of an id: SHA-1, then SHA-256.
_EMPTY_TREES = {
    40: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    64: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
_BY_PATH = ("-z", "--no-renames", "--relative")
_WITH_FILES = ("--raw", "--no-abbrev", *_BY_PATH)
_FIRST_REACH = 200


class Change(NamedTuple):
    """A path's content id before and after; `ABSENT` where there is no such file."""

    before: str
    after: str


class Logged(NamedTuple):
    """A commit. `time` is when it was committed."""

    id: str
    parents: list[str]
    time: int
    author: str
    subject: str
    body: str
    files: dict[str, Change]


class Patched(NamedTuple):
    """A commit, and for each file the lines that it added (`+`) and removed (`-`)."""

    id: str
    time: int
    patches: dict[str, str]


def _change(entry: str) -> Change:
    """From a line of git's raw diff."""
    return Change(*(each if each.strip("0") else ABSENT for each in entry.split()[2:4]))


class Commits(Runner):
    def head(self) -> str | None:
        return self.read("rev-parse", "--verify", "--quiet", "HEAD")

    def commit_id(self, revision: str) -> str | None:
        """What a name that the user typed stands for."""
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def has_object(self, object_id: str) -> bool:
        return self.read("cat-file", "-e", object_id) is not None

    def merge_base(self, one: str, other: str) -> str | None:
        return self.read("merge-base", one, other)

    def merge_bases(self, *commits: str) -> tuple[str, ...]:
        """More than one after a criss-cross merge."""
        return tuple((self.ask("merge-base", "--all", *commits) or "").split())

    def is_ancestor(self, commit: str, of: str = "HEAD") -> bool:
        return self.read("merge-base", "--is-ancestor", commit, of) is not None

    def last_commit(self, *paths: str, first_parent: bool = False) -> str | None:
        """The latest that changed one of the paths. With `first_parent`, the one that brought the change here."""
        return self.read("rev-list", "-1", *(["--first-parent"] if first_parent else []), "HEAD", "--", *paths) or None

    def last_written(self, path: str) -> int:
        """When the latest change to a file was authored, or 0."""
        return int(self.read("log", "-1", "--format=%at", "--", path) or 0)

    def changed_lines(self, pattern: str, paths: Sequence[str], reach: int) -> list[Patched]:
        """For each of the latest `reach` commits that added or removed a line like `pattern`, latest first."""
        walked = (f"-{reach}", "--no-merges", "--ignore-missing", "HEAD", f"^HEAD~{reach}")
        shape = ("--format=%x00%H %ct", "--patch", "--unified=0", "--no-prefix", "--no-ext-diff", "--no-textconv")
        options = ("--text", "--relative", "--find-renames", "--diff-filter=AMR", f"-G{pattern}")
        output = self.read("--no-literal-pathspecs", "log", *shape, *options, *walked, "--", *paths) or ""
        commits = []
        for text in output.split("\0")[1:]:
            head, *files = re.split(r"\ndiff --git .*\n(?:.*\n)*?\+\+\+ (.*?)\t?\n", text)
            name, time = head.split()[:2]
            commits.append(Patched(name, int(time), dict(zip(files[::2], files[1::2], strict=True))))
        return commits

    def last_author(self, path: str) -> str | None:
        return self.read("log", "-1", "--format=%an", "--", path)

    def commits_since(self, *revisions: str) -> list[str]:
        """Those of HEAD that none of these has."""
        return (self.read("rev-list", "HEAD", *(f"^{revision}" for revision in revisions), "--") or "").split()

    def head_moves(self, limit: int) -> list[tuple[str, str]]:
        """HEAD's reflog, latest first: each commit, and how HEAD came to it."""
        lines = fields_of(self.read("log", "-g", f"-{limit}", "--format=%H %gs", "HEAD", "--"), "\n")
        return [(commit, how) for commit, _, how in (line.partition(" ") for line in lines)]

    def _log(self, *args: str) -> list[Logged]:
        output = self.read("log", "-z", "--format=%H %P%x00%ct%x00%an%x00%s%x00%b", *args)
        fields = iter((output or "").split("\0"))
        commits: list[Logged] = []
        for field in fields:
            if field.lstrip().startswith(":"):
                commits[-1].files[next(fields)] = _change(field)
            elif field.strip():
                (name, *parents), time = field.split(), int(next(fields) or 0)
                commits.append(Logged(name, parents, time, next(fields), next(fields), next(fields), {}))
        return commits

    def commits(self, ids: Sequence[str]) -> list[Logged]:
        return self._log(*_WITH_FILES, "--no-walk", *ids, "--") if ids else []

    def latest(self, limit: int) -> list[Logged]:
        """Children before their parents, and without their files."""
        # Without a floor, git would put the whole history in order first.
        return self._log(f"-{limit}", "--topo-order", "--ignore-missing", "HEAD", f"^HEAD~{limit}", "--")

    def files_of(self, commits: Collection[str]) -> dict[str, dict[str, Change]]:
        """What each commit changed. A merge has no files."""
        asked = "".join(f"{commit}\n" for commit in sorted(commits)).encode()
        output = self.read("diff-tree", "--stdin", "-r", "--root", *_WITH_FILES, stdin=asked) if commits else ""
        found: dict[str, dict[str, Change]] = {commit: {} for commit in commits}
        fields, commit = iter(fields_of(output)), ""
        for field in fields:
            if field.startswith(":"):
                found[commit][next(fields)] = _change(field)
            else:
                commit = field
        return found

    def commits_touching(self, paths: Sequence[str], *, since: Iterable[str], limit: int) -> list[Logged]:
        """Latest first, without merges. A commit of `since` that this clone lacks is passed over."""
        excluded = [f"^{commit}" for commit in since]
        walked = ("--ignore-missing", "HEAD", *excluded)
        # Given a commit to stop at, git compares every commit down to it before it prints the first. So stop sooner.
        reach = limit + _FIRST_REACH
        while True:
            count = excluded and self.read("rev-list", "--count", "--first-parent", *walked, f"^HEAD~{reach}", "--")
            floor = [f"^HEAD~{reach}"] if count == str(reach) else []
            found = self._log(*_WITH_FILES, f"-{limit}", "--no-merges", *walked, *floor, "--", *paths)
            if len(found) == limit or not floor:
                return found
            reach *= 4

    def versions(self, revisions: str, paths: Sequence[str]) -> set[tuple[str, str]]:
        """Each path, with each content id that it had up to a commit, or in a range."""
        commits = self._log(*_WITH_FILES, "--full-history", "-m", revisions, "--", *paths) if paths else []
        return {(path, change.after) for commit in commits for path, change in commit.files.items()}

    def paths_touched(self, commits: Iterable[str]) -> set[str]:
        """A merge touches only what differs from all of its parents."""
        options = ("--stdin", "-r", "-c", "--name-only", "--no-commit-id", *_BY_PATH)
        return set(fields_of(self.read("diff-tree", *options, stdin="\n".join([*commits, ""]).encode())))

    def before_removals(self, *paths: str) -> list[str] | None:
        """The parents of each commit that took lines out of these files, latest first. None if git cannot tell."""
        options = ("-m", "--full-history", "--format=%x00%P", "--numstat", "--no-renames", "--no-textconv")
        if (log := self.ask("log", *options, "--diff-algorithm=myers", "--", *paths)) is None:
            return None
        parents = []
        for commit in fields_of(log):
            header, *counts = commit.split("\n")
            if any(count.split("\t")[1] != "0" for count in counts if "\t" in count):
                parents += header.split()
        return list(dict.fromkeys(parents))

    def differences(self, base: str | None, commit: str, *, but: str = "") -> dict[str, Change] | None:
        """Each path that differs and that the glob `but` does not match.

        With no `base`, of every path. None when this clone lacks a commit.
        """
        trees = ("--end-of-options", base or _EMPTY_TREES[len(commit)], commit)
        paths = (".", *([f":(exclude,glob){but}"] if but else []))
        listing = self.read("--no-literal-pathspecs", "diff-tree", "-r", *_BY_PATH, *trees, "--", *paths)
        if listing is None:
            return None
        fields = listing.split("\0")
        return dict(zip(fields[1::2], map(_change, fields[0::2]), strict=False))

    def files_at(self, commit: str, *paths: str) -> dict[str, bytes] | None:
        """The files at or under these paths, as committed. None if git cannot read one, as in a partial clone."""
        listing = self.read("ls-tree", "-r", "-z", "--name-only", commit, "--", *paths)
        found = self.contents(commit, names := fields_of(listing))
        return found if listing is not None and len(found) == len(names) else None

    def blob(self, content_id: str) -> bytes | None:
        return self.read_bytes("cat-file", "blob", content_id)

    def file_at(self, revision: str, path: str) -> bytes | None:
        """As committed."""
        return self.blob(f"{revision}:./{path}")

    def contents(self, commit: str, paths: Sequence[str]) -> dict[str, bytes]:
        """Of those paths that the commit has."""
        found = self.blobs([f"{commit}:./{path}" for path in paths if "\n" not in path])
        return {name.removeprefix(f"{commit}:./"): data for name, data in found.items()}

    def blobs(self, names: Sequence[str]) -> dict[str, bytes]:
        """Of those that this clone has."""
        asked = "".join(f"{name}\n" for name in names).encode("utf-8", "surrogateescape")
        output = (asked and self.read_bytes("cat-file", "--batch", stdin=asked)) or b""
        found, at = {}, 0
        for name in names if output else ():
            end = output.index(b"\n", at)
            size, at = output[at:end].rpartition(b" ")[2], end + 1
            if size.isdigit():
                found[name], at = output[at : at + int(size)], at + int(size) + 1
        return found

    def checked_out(self, revision: str, path: str) -> bytes | None:
        """With the line ends that a checkout would give it. `:1` to `:3` are the versions of a conflict."""
        return self.ask_bytes("cat-file", "--filters", f"{revision}:./{path}")
