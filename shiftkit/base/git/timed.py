"""Searches of the code and its history, which can take long and so have a deadline."""

import os
import posixpath
import re
import subprocess
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from shiftkit.base.git.runner import Runner, fields_of
from shiftkit.base.records import digest

_BY_PATH = ("-z", "--relative", "--no-abbrev")
# So many ids fit on any command line.
_OBJECTS_AT_ONCE = 2000
# No one query should outlast a deadline, so long ones go in pieces of so many commits, or files.
_COMMITS_AT_ONCE = 1000
_FILES_AT_ONCE = 6000
_MOST_PATHSPECS = 10
_SLOW_SECONDS = 0.01
_LARGEST_ANSWER = 1 << 18


class OutOfTime(Exception):
    """The deadline has passed."""


class Commit(NamedTuple):
    """`files` has git's letter for each path, such as `A` for added, and its new content id."""

    id: str
    parents: list[str]
    subject: str
    body: str
    files: dict[str, tuple[str, str]]


class Timed(Runner):
    """Any query may raise `OutOfTime`. With an earlier one's `answers` for the same tree, it gets further."""

    def __init__(self, folder: Path, seconds: float, answers: Mapping[str, tuple[int, str]] | None = None) -> None:
        super().__init__(folder)
        self.answers = dict(answers or {})
        self._tracked: dict[str, bool] | None = None
        self._deadline = time.monotonic() + seconds

    def time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise OutOfTime
        return left

    def _finished(self, args: Sequence[str], stdin: bytes = b"") -> tuple[int, bytes]:
        question, started = digest([args, stdin.decode("latin-1")], 32), time.monotonic()
        if question in self.answers:
            return self.answers[question][0], self.answers[question][1].encode("latin-1")
        code, output = self._afresh(args, stdin)
        if time.monotonic() - started > _SLOW_SECONDS and len(output) < _LARGEST_ANSWER:
            self.answers[question] = code, output.decode("latin-1")
        return code, output

    def _afresh(self, args: Sequence[str], stdin: bytes = b"") -> tuple[int, bytes]:
        left = self.time_left()
        if (process := self._start(tuple(args))) is None:
            return 128, b""
        with process:
            try:
                output, _ = process.communicate(stdin, timeout=min(left, 86400))
            except subprocess.TimeoutExpired:
                process.kill()
                raise OutOfTime from None
        return process.returncode, output

    def read_bytes(self, *args: str, stdin: bytes = b"") -> bytes | None:
        code, output = self._finished(args, stdin)
        return None if code else output

    def tracked_files(self) -> dict[str, bool]:
        """Each with whether a sparse checkout leaves it out."""
        if self._tracked is None:
            self._tracked = {entry[2:]: entry[0] == "S" for entry in self.read_fields("ls-files", "-z", "-t")}
        return self._tracked

    def origins(self, path: str) -> list[tuple[str, int, int]]:
        """Who wrote a working file, latest first: the commit or nothing, the first line, and how many lines.

        Spacing and order do not count.
        """
        found: list[tuple[str, int, int]] = []
        # For each version still to be traced, which lines of the working file its own lines became.
        waiting: dict[tuple[str, str], dict[int, list[int]]] = {("", path): {}}
        while waiting:
            lines = waiting.pop(version := next(iter(waiting)))
            for commit, file, source, start, count in self._blamed(*version):
                for at in range(count):
                    became = lines.get(start + at, []) if version[0] else [start + at]
                    if file and became:
                        waiting.setdefault((commit, file), {}).setdefault(source + at, []).extend(became)
                    else:
                        found += [(commit if commit.strip("0") else "", line, 1) for line in became]
        return found

    def _blamed(self, commit: str, path: str) -> Iterator[tuple[str, str, int, int, int]]:
        """Each stretch's commit, its first line there and here, and its length; with a path, if it is older still."""
        options = ("--incremental", "--root", "-w", "-M", "--ignore-revs-file=", "--no-textconv", "--ignore-missing")
        walked = (*([commit] if commit else []), f"^{commit or 'HEAD'}~{_COMMITS_AT_ONCE}")
        # What was said of a working file may no longer hold.
        code, output = (self._finished if commit else self._afresh)(("blame", *options, *walked, "--", path))
        entry = r"(?ms)^([0-9a-f]{40,64}) (\d+) (\d+) (\d+)\n(.*?)^filename (.*?)$"
        older = set()
        for name, source, start, count, about, file in re.findall(entry, "" if code else os.fsdecode(output)):
            if "\nboundary\n" in about and name != commit:
                older.add(name)
            # Git gives the path from the top, and quotes an odd one.
            file = name in older and (path if file[0] == '"' else posixpath.relpath(f"/{file}", f"/{self._prefix}"))
            yield name, file or "", int(source), int(start), int(count)

    @cached_property
    def _prefix(self) -> str:
        return self.read("rev-parse", "--show-prefix") or ""

    def newest(self, commits: Collection[str]) -> str:
        independent = (self.read("merge-base", "--independent", *commits) or "").split() or list(commits)
        return independent[0] if len(independent) == 1 else self.read("rev-list", "-1", *independent, "--") or ""

    def changes_since(self, commit: str) -> dict[str, str] | None:
        """The content id that each path had then, if it differs at HEAD. None when this clone lacks the commit."""
        listing = self.read("diff-tree", "-r", "--no-renames", *_BY_PATH, commit, "HEAD", "--")
        fields = fields_of(listing)
        old = (entry.split()[2] if entry[1:7] != "000000" else "" for entry in fields[0::2])
        return None if listing is None else dict(zip(fields[1::2], old, strict=True))

    def contents(self, commit: str, paths: Sequence[str]) -> dict[str, bytes]:
        """Of those paths that the commit has."""
        paths = [path for path in paths if "\n" not in path]
        asked = "".join(f"{commit}:./{path}\n" for path in paths).encode("utf-8", "surrogateescape")
        output = (asked and self.read_bytes("cat-file", "--batch", stdin=asked)) or b""
        found, at = {}, 0
        for path in paths if output else ():
            end = output.index(b"\n", at)
            size, at = output[at:end].rpartition(b" ")[2], end + 1
            if size.isdigit():
                found[path], at = output[at : at + int(size)], at + int(size) + 1
        return found

    def holders(self, words: Collection[str], objects: Sequence[str] = ()) -> dict[str, set[str]]:
        """For each word, the tracked files that hold it; or those of these objects, with a commit's as `ID:PATH`."""
        search = ("--no-literal-pathspecs", "grep", "-I", "-z", "-o")
        options = (*search, "--no-line-number", "--no-column", "--no-color", "--no-full-name")
        # One expression is many times faster than a list of words, but git may be built without it.
        either = "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))
        found: dict[str, set[str]] = {word: set() for word in words}
        pieces = [[*objects[at : at + _OBJECTS_AT_ONCE], "--"] for at in range(0, len(objects), _OBJECTS_AT_ONCE)]
        for piece in pieces or [["--", *paths] for paths in _in_pieces(self.tracked_files())]:
            where = ("-f", "-", "--no-recurse-submodules", *piece)
            code, output = self._finished([*options, "-P", *where], rf"\b(?:{either})\b".encode(errors="replace"))
            if code > 1:
                code, output = self._finished(
                    [*options, "-wF", *where], "\n".join(sorted(words)).encode(errors="replace")
                )
            for line in set(output.split(b"\n")):
                place, _, word = line.decode("utf-8", "surrogateescape").partition("\0")
                if word in found:
                    found[word].add(place)
        return found

    def latest(self, limit: int) -> list[Commit]:
        """Children before their parents, and as yet without their files."""
        options = (f"-{limit}", "--topo-order", "-z", "--format=%H %P%x00%s%x00%b")
        # Without a floor, git would put the whole history in order first.
        fields = (self.read("log", *options, "--ignore-missing", "HEAD", f"^HEAD~{limit}", "--") or "").split("\0")
        rows = zip(map(str.split, fields[0::3]), fields[1::3], fields[2::3], strict=False)
        return [Commit(commit, parents, subject, body, {}) for (commit, *parents), subject, body in rows]

    def files_of(self, commits: Collection[str]) -> dict[str, dict[str, tuple[str, str]]]:
        """What each commit changed. A merge has no files."""
        if not commits:
            return {}
        asked = "".join(f"{commit}\n" for commit in sorted(commits)).encode()
        output = self.read("diff-tree", "--stdin", "-r", "--root", "--no-renames", *_BY_PATH, stdin=asked)
        found: dict[str, dict[str, tuple[str, str]]] = {commit: {} for commit in commits}
        fields, commit = iter(fields_of(output)), ""
        for field in fields:
            if field.startswith(":"):
                found[commit][next(fields)] = (field.split()[4], field.split()[3])
            else:
                commit = field
        return found

    def removal(self, path: str) -> str | None:
        """The latest commit that took this file away, or a file in this folder."""
        return self.read("log", "-1", "--format=%H", "--no-renames", "--diff-filter=D", "--", path) or None

    def renames_in(self, commit: str) -> dict[str, str]:
        options = ("-r", "-M", "-l1000", "--no-commit-id", "--name-status", "--diff-filter=R", *_BY_PATH)
        fields = self.read_fields("diff-tree", *options, commit, "--")
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def edits(self, word: str, paths: Collection[str], since: str, limit: int) -> list[tuple[str, str]]:
        """The latest commits that changed a line with this word, each with its patch. A first commit is not one."""
        options = (f"-{limit}", "--min-parents=1", "--format=%x00%H", "-p", "-U0", "--no-ext-diff", "--no-textconv")
        wanted = "-G" + re.sub(r"[^\w -]", ".", word)
        walked = ("--ignore-missing", "HEAD", *([f"^{since}"] if since else []))
        # Git compares every commit down to `since` before it prints one, so a quick look stops sooner.
        floor = [f"^HEAD~{_COMMITS_AT_ONCE}"] if limit == 1 else []
        output = self.read("log", *options, "--no-renames", wanted, *walked, *floor, "--", *paths)
        return [(commit, patch) for commit, _, patch in (each.partition("\n") for each in fields_of(output))]

    def arrival(self, word: str, path: str, since: str = "") -> str | None:
        """The first commit that brought the word into this file or, with no word, the file itself."""
        wanted = f"-S{word}" if word else "--diff-filter=A"
        walked = ("--ignore-missing", "HEAD", *([f"^{since}"] if since else []))
        output = self.read("log", "--min-parents=1", "--format=%H", "--no-renames", wanted, *walked, "--", path)
        return output.split()[-1] if output else None

    def is_ancestor(self, commit: str) -> bool:
        return self.read("merge-base", "--is-ancestor", commit, "HEAD") is not None


def _in_pieces(paths: Collection[str]) -> list[list[str]]:
    """Lists of patterns that together cover these files. One empty list stands for all."""
    pieces: list[list[str]] = [[]]
    size = 0
    for name, count in _parts(paths, "") if len(paths) > _FILES_AT_ONCE else ():
        if pieces[-1] and (size + count > _FILES_AT_ONCE or len(pieces[-1]) == _MOST_PATHSPECS):
            pieces.append([])
            size = 0
        pieces[-1].append(name)
        size += count
    return pieces


def _parts(paths: Iterable[str], start: str) -> Iterator[tuple[str, int]]:
    """Patterns for paths that all begin with `start`, each with about how many it matches."""
    inner: dict[str, list[str]] = {}
    for path in paths:
        inner.setdefault(path[: len(start) + 1], []).append(path)
    for longer, its in inner.items():
        if len(its) > _FILES_AT_ONCE:
            yield from _parts(its, longer)
        else:
            yield "./" + re.sub(r"[][*\\]", "?", longer) + ("*" if longer != start else ""), len(its)
