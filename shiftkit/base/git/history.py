"""Refs, commits and what they hold. Paths are relative to the folder that git runs in; ids are never abbreviated."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shiftkit.base.git.runner import Runner, fields_of

NIGHT_BRANCHES = "night/"
# By the length of an id: SHA-1, then SHA-256.
_EMPTY_TREES = {
    40: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    64: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
_BY_PATH = ("-z", "--no-renames", "--relative")
_FIRST_REACH = 200


class Logged(NamedTuple):
    """`time` is when it was committed. `files` has the content id that it gave each path: zeros for a removal."""

    id: str
    time: int
    author: str
    subject: str
    files: dict[str, str]


class History(Runner):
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

    def is_on_branch(self, commit: str, branch: str) -> bool:
        return self.read("merge-base", "--is-ancestor", commit, f"refs/heads/{branch}") is not None

    def last_commit(self, *paths: str, first_parent: bool = False) -> str | None:
        """The latest that changed one of the paths. With `first_parent`, the one that brought the change here."""
        return self.read("rev-list", "-1", *(["--first-parent"] if first_parent else []), "HEAD", "--", *paths) or None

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
        output = self.read("log", "--format=%H%x00%ct%x00%an%x00%s", "--raw", "--no-abbrev", *_BY_PATH, *args)
        fields = iter((output or "").split("\0"))
        commits: list[Logged] = []
        for field in fields:
            if field.lstrip().startswith(":"):
                commits[-1].files[next(fields)] = field.split()[3]
            elif field.strip():
                commits.append(Logged(field.strip(), int(next(fields) or 0), next(fields), next(fields), {}))
        return commits

    def commits(self, ids: Sequence[str]) -> list[Logged]:
        return self._log("--no-walk", *ids, "--") if ids else []

    def commits_touching(self, paths: Sequence[str], *, since: Iterable[str], limit: int) -> list[Logged]:
        """Latest first, without merges. A commit of `since` that this clone lacks is passed over."""
        excluded = [f"^{commit}" for commit in since]
        walked = ("--ignore-missing", "HEAD", *excluded)
        # Given a commit to stop at, git compares every commit down to it before it prints the first. So stop sooner.
        reach = limit + _FIRST_REACH
        while True:
            count = excluded and self.read("rev-list", "--count", "--first-parent", *walked, f"^HEAD~{reach}", "--")
            floor = [f"^HEAD~{reach}"] if count == str(reach) else []
            found = self._log(f"-{limit}", "--no-merges", *walked, *floor, "--", *paths)
            if len(found) == limit or not floor:
                return found
            reach *= 4

    def versions(self, revisions: str, paths: Sequence[str]) -> set[tuple[str, str]]:
        """Each path, with each content id that it had up to a commit, or in a range."""
        commits = self._log("--full-history", "-m", revisions, "--", *paths) if paths else []
        return {version for commit in commits for version in commit.files.items()}

    def paths_touched(self, commits: Iterable[str]) -> set[str]:
        """A merge touches only what differs from all of its parents."""
        options = ("--stdin", "-r", "-c", "--name-only", "--no-commit-id", *_BY_PATH)
        return set(fields_of(self.read("diff-tree", *options, stdin="\n".join([*commits, ""]).encode())))

    def before_removals(self, *paths: str) -> list[str]:
        """The parents of each commit that took lines out of these files, latest first."""
        options = ("-m", "--full-history", "--format=%x00%P", "--numstat", "--no-renames", "--no-textconv")
        parents = []
        for commit in fields_of(self.ask("log", *options, "--diff-algorithm=myers", "--", *paths)):
            header, *counts = commit.split("\n")
            if any(count.split("\t")[1] != "0" for count in counts if "\t" in count):
                parents += header.split()
        return list(dict.fromkeys(parents))

    def differences(self, base: str | None, commit: str, *, but: str = "") -> dict[str, tuple[str, str]] | None:
        """The content ids, before and after, of each path that differs and that the glob `but` does not match.

        With no `base`, of every path. None when this clone lacks a commit.
        """
        trees = ("--end-of-options", base or _EMPTY_TREES[len(commit)], commit)
        paths = (".", *([f":(exclude,glob){but}"] if but else []))
        listing = self.read("--no-literal-pathspecs", "diff-tree", "-r", *_BY_PATH, *trees, "--", *paths)
        if listing is None:
            return None
        fields = listing.split("\0")
        return {path: (ids[2], ids[3]) for ids, path in zip(map(str.split, fields[0::2]), fields[1::2], strict=False)}

    def lines_added_upstream(self, *paths: str) -> bytes:
        """Those that the upstream had in these files at the last fetch, and HEAD has not."""
        patch = self.read_bytes("diff-tree", "-U0", "--text", "HEAD", "@{upstream}", "--", *paths) or b""
        return b"".join(line[1:] + b"\n" for line in patch.splitlines() if line[:1] == b"+" and line[:4] != b"+++ ")

    def files_at(self, commit: str, folder: str) -> list[str]:
        return fields_of(self.read("ls-tree", "-r", "-z", "--name-only", commit, "--", folder))

    def blob(self, content_id: str) -> bytes | None:
        return self.read_bytes("cat-file", "blob", content_id)

    def file_at(self, revision: str, path: str) -> bytes | None:
        """As committed."""
        return self.blob(f"{revision}:./{path}")

    def checked_out(self, revision: str, path: str) -> bytes | None:
        """With the line ends that a checkout would give it. `:1` to `:3` are the versions of a conflict."""
        return self.ask_bytes("cat-file", "--filters", f"{revision}:./{path}")
