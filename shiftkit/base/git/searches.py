"""Searches of the code and its history. They can take long, so callers give them a deadline with `Git.within`."""

import re
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import NamedTuple

from shiftkit.base.git.runner import Runner, fields_of

# So many ids fit on any command line.
_OBJECTS_AT_ONCE = 2000
_QUICK_REACH = 1000


class Blamed(NamedTuple):
    """Lines of a working file, with the commit that wrote them and its author's time. `commit` is empty for none.

    `path` is the name that the file had then, from the top of the repository.
    """

    commit: str
    start: int
    length: int
    time: int
    path: str


class Patch(NamedTuple):
    """The lines around a commit's changes to some files, before and after."""

    commit: str
    before: bytes
    after: bytes


def _either(words: Sequence[str]) -> str:
    """A pattern for any of these sorted words. Shared beginnings are written once, which makes it much quicker."""
    if len(words) == 1:
        return re.escape(words[0])
    groups = groupby(filter(None, words), key=lambda word: word[0])
    branches = (re.escape(first) + _either([word[1:] for word in its]) for first, its in groups)
    return f"(?:{'|'.join(branches)}){'?' if '' in words else ''}"


class Searches(Runner):
    def blame(self, path: str) -> list[Blamed]:
        """Latest first. Spacing and order do not count."""
        options = ("--incremental", "--root", "-w", "-M", "--ignore-revs-file=", "--no-textconv")
        listing = self.read("blame", *options, "--", path) or ""
        times: dict[str, int] = {}
        found = []
        entries = re.findall(r"(?ms)^([0-9a-f]{40,64}) \d+ (\d+) (\d+)\n(.*?)^filename ([^\n]*)", listing)
        for commit, start, length, about, name in entries:
            # Git describes a commit only the first time.
            if written := re.search(r"(?m)^author-time (\d+)", about):
                times[commit] = int(written[1])
            own = commit if commit.strip("0") else ""
            found.append(Blamed(own, int(start), int(length), times.get(commit, 0), name))
        return found

    def patches(self, paths: Collection[str], limit: int) -> list[Patch]:
        """Of the latest commits that changed these files, latest first."""
        options = (f"-{limit}", "--format=%x00%H", "-p", "-U2", "--text", "--no-renames", "--no-ext-diff")
        found = []
        for entry in (self.read_bytes("log", *options, "--no-textconv", "--", *paths) or b"").split(b"\n\0"):
            commit, *lines = entry.lstrip(b"\0").split(b"\n")
            lines = [line for line in lines if line[:4] not in (b"--- ", b"+++ ")]
            sides = (b"\n".join(line for line in lines if line[:1] in signs) for signs in (b" -", b" +"))
            found.append(Patch(commit.decode(errors="replace"), *sides))
        return found

    def steps_back(self, commits: Collection[str]) -> dict[str, dict[str, str]]:
        """Latest first: the content id of each path that differs from the commit before in this list, or from HEAD."""
        asked = "".join(f"{commit}\n" for commit in commits).encode()
        chain = (self.read("rev-list", "--no-walk", "--stdin", stdin=asked) or "").split()
        pairs = zip(chain, [self.read("rev-parse", "HEAD"), *chain], strict=False)
        options = ("--stdin", "-r", "-z", "--no-renames", "--relative")
        output = self.read("diff-tree", *options, stdin="".join(f"{one} {other}\n" for one, other in pairs).encode())
        found: dict[str, dict[str, str]] = {commit: {} for commit in chain}
        fields, commit = iter(fields_of(output)), ""
        for field in fields:
            if field.startswith(":"):
                found[commit][next(fields)] = "" if field.endswith("D") else field.split()[3]
            else:
                commit = field
        return found

    def sizes(self, blobs: Collection[str]) -> dict[str, int]:
        """Of those that this clone has."""
        output = self.read("cat-file", "--batch-check", stdin="".join(f"{blob}\n" for blob in blobs).encode()) or ""
        return {blob: int(size) for blob, size in re.findall(r"(?m)^(\w+) blob (\d+)$", output)}

    def holders(
        self, words: Collection[str], objects: Sequence[str] = (), but: Sequence[str] = ()
    ) -> dict[str, set[str]]:
        """For each word, the tracked files that hold it; or those of these objects, with a commit's as `ID:PATH`.

        Tracked files that match a pattern of `but` are left out.
        """
        options = (
            "--no-literal-pathspecs",
            "grep",
            "-I",
            "-z",
            "-o",
            "--no-line-number",
            "--no-column",
            "--no-color",
            "--no-full-name",
        )
        # One expression is many times faster than a list of words, but git may be built without it.
        either = _either(sorted(words))
        found: dict[str, set[str]] = {word: set() for word in words}
        pieces = [[*objects[at : at + _OBJECTS_AT_ONCE], "--"] for at in range(0, len(objects), _OBJECTS_AT_ONCE)]
        for piece in pieces or [["--", ".", *(f":(exclude){pattern}" for pattern in but)]]:
            where = ("-f", "-", "--no-recurse-submodules", *piece)
            code, output, _ = self._query(*options, "-P", *where, stdin=rf"\b(?:{either})\b".encode(errors="replace"))
            if code > 1:
                listed = "\n".join(sorted(words)).encode(errors="replace")
                code, output, _ = self._query(*options, "-wF", *where, stdin=listed)
            for line in set(output.split(b"\n")):
                place, _, word = line.decode("utf-8", "surrogateescape").partition("\0")
                if word in found:
                    found[word].add(place)
        return found

    def removal(self, path: str) -> str | None:
        """The latest commit that took this file away, or a file in this folder."""
        return self.read("log", "-1", "--format=%H", "--no-renames", "--diff-filter=D", "--", path) or None

    def ever_had(self, part: str) -> bool:
        """Whether any branch ever had a path with this in it, in any case."""
        pattern = ":(icase)*" + re.sub(r"\W", "?", part) + "*"
        return self.read("--no-literal-pathspecs", "rev-list", "-1", "--all", "--full-history", "--", pattern) != ""

    def renames_in(self, commit: str) -> dict[str, str]:
        options = ("-r", "-M", "-l1000", "--no-commit-id", "--name-status", "--diff-filter=R", "-z", "--relative")
        fields = self.read_fields("diff-tree", *options, commit, "--")
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def edits(self, word: str, paths: Collection[str], since: str, limit: int) -> list[tuple[str, str]]:
        """The latest commits that changed a line with this word, each with its patch. A first commit is not one."""
        options = (f"-{limit}", "--min-parents=1", "--format=%x00%H", "-p", "-U0", "--no-ext-diff", "--no-textconv")
        wanted = "-G" + re.sub(r"[^\w -]", ".", word)
        walked = ("--ignore-missing", "HEAD", *([f"^{since}"] if since else []))
        # Git compares every commit down to `since` before it prints one, so a quick look stops sooner.
        floor = [f"^HEAD~{_QUICK_REACH}"] if limit == 1 else []
        output = self.read("log", *options, "--text", "--no-renames", wanted, *walked, *floor, "--", *paths)
        return [(commit, patch) for commit, _, patch in (each.partition("\n") for each in fields_of(output))]

    def arrival(self, word: str, path: str, since: str = "") -> str | None:
        """The first commit that brought the word into this file or, with no word, the file itself."""
        wanted = f"-S{word}" if word else "--diff-filter=A"
        walked = ("--ignore-missing", "HEAD", *([f"^{since}"] if since else []))
        output = self.read("log", "--min-parents=1", "--format=%H", "--no-renames", wanted, *walked, "--", path)
        return output.split()[-1] if output else None
