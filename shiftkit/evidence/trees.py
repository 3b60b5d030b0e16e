"""The project's files as they are now, and as they were at a commit. Each is read when it is first needed."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property

from shiftkit.base import files
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.snapshot import walk
from shiftkit.evidence.definitions import ASSIGNED, Sighting, is_code, is_test, sightings, without_comments
from shiftkit.evidence.model import Note
from shiftkit.workspace.state import State

_LARGEST_FILE = 2 * files.MEGABYTE
# A name that more files hold is an everyday word of the project.
MOST_HOLDERS = 200
# Without git there are no ignore rules to go by.
_NOT_OURS = frozenset(("target", "dist", "build", "vendor"))


class Listing:
    """Paths, to be found by how they end."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        folders = set()
        for path in paths:
            folder, _, name = path.rpartition("/")
            self._by_name.setdefault(name, []).append(path)
            while folder and folder not in folders:
                folders.add(folder)
                parent, _, name = folder.rpartition("/")
                self._by_name.setdefault(name, []).append(folder + "/")
                folder = parent

    def find(self, spelt: str) -> list[str]:
        """The files and folders that a note may mean by this. A folder ends in a slash."""
        endings = (f"/{spelt}", f"/{spelt}/")
        return [
            path for path in self._by_name.get(spelt.rstrip("/").rpartition("/")[2], ()) if f"/{path}".endswith(endings)
        ]


class Tree:
    """The working tree, with what is not committed. Once `seconds` are up, any question raises `OutOfTime`."""

    def __init__(self, state: State, seconds: float) -> None:
        self.state = state
        self.git = state.git.within(seconds)
        self._sightings: dict[tuple[str, str], list[Sighting]] = {}
        self._texts: dict[str, str] = {}
        self._holders: dict[str, set[str]] = {}
        self._expected: set[str] = set()
        self._blobs: dict[str, set[str]] = {}

    @cached_property
    def uncommitted(self) -> dict[str, str]:
        return self.state.tree.changed if self.state.tree else {}

    @cached_property
    def paths(self) -> set[str]:
        if self.state.tree is None:
            return set(walk(self.state.root, wanted=self._is_ours))
        present = {path for path in self.uncommitted if self.is_on_disk(path)}
        return self._tracked.keys() - self.uncommitted.keys() | present

    @cached_property
    def _tracked(self) -> dict[str, bool]:
        return self.git.tracked_files() if self.state.tree else {}

    def _is_ours(self, path: str) -> bool:
        self.git.time_left()
        return not path.endswith("/") or path.split("/")[-2] not in _NOT_OURS

    @cached_property
    def _listing(self) -> Listing:
        return Listing(self.paths)

    def find(self, spelt: str) -> list[str]:
        return sorted(self._listing.find(spelt), key=lambda path: (len(path), path))

    def is_on_disk(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.state.root, path))

    def text(self, path: str) -> str:
        """Nothing for a file that is missing, binary, huge, ignored or outside the project."""
        if path not in self._texts:
            self.git.time_left()
            self._texts[path] = as_text(self._read(path))
        return self._texts[path]

    def _read(self, path: str) -> bytes:
        # A path may come from a stranger's record.
        if self.state.tree and path not in self.uncommitted and path not in self._tracked:
            return b""
        if not self.is_on_disk(path) and self._tracked.get(path):
            return self.git.contents("HEAD", [path]).get(path, b"")
        with suppress(ShiftkitError, OSError, ValueError):
            return files.read_bytes(files.inside(self.state.root, path), path, _LARGEST_FILE) or b""
        return b""

    def is_unread(self, path: str) -> bool:
        """A file that cannot be read may still hold anything."""
        return self.is_on_disk(path) and not self.text(path) and os.lstat(self.state.root / path).st_size > 4

    def is_searched(self, path: str) -> bool:
        return is_code(path) and not self.state.paths.is_state(path)

    def expect(self, words: Iterable[str]) -> None:
        """A search for one word takes as long as a search for many, so the first one will take these along."""
        if more := {form for word in words for form in _spellings(word)} - self._expected:
            self._expected |= more
            self._blobs.clear()

    def words_in(self, blobs: Collection[str], words: Iterable[str]) -> dict[str, set[str]]:
        """Which of the expected words these old versions of files hold. Several commits often share a version."""
        self.expect(words)
        if unread := sorted(set(blobs) - self._blobs.keys()):
            found = self.git.holders(self._expected, unread)
            self._blobs |= {blob: set() for blob in unread}
            for word, its in found.items():
                for blob in its:
                    self._blobs[blob.rpartition("/")[2]].add(word)
        return self._blobs

    def search(self, words: Iterable[str]) -> None:
        """Look for many words in one pass, ahead of `holders`."""
        if wanted := {form for word in words for form in _spellings(word)} - self._holders.keys():
            wanted |= self._expected - self._holders.keys()
            self._holders |= {
                word: set(filter(self.is_searched, paths)) for word, paths in self._search(wanted).items()
            }

    def _search(self, words: set[str]) -> dict[str, set[str]]:
        found = self.git.holders(words) if self.state.tree else {word: set() for word in words}
        if sparse := {path for path, is_left_out in self._tracked.items() if is_left_out}:
            committed = self.git.holders(words, ["HEAD"])
            found = {word: paths | ({each[5:] for each in committed[word]} & sparse) for word, paths in found.items()}
        untracked = [path for path, at_head in self.uncommitted.items() if not at_head]
        for path in filter(self.is_searched, untracked if self.state.tree else self.paths):
            for word in filter(self.text(path).__contains__, words):
                found[word].add(path)
        return found

    def holders(self, word: str) -> list[str]:
        """The code files that may hold the word, with the tests last."""
        self.search([word])
        return sorted(set().union(*map(self._holders.__getitem__, _spellings(word))), key=lambda p: (is_test(p), p))

    def code(self, path: str) -> str:
        return without_comments(path, self.text(path))

    def sightings(self, word: str, path: str) -> list[Sighting]:
        if (word, path) not in self._sightings:
            self.git.time_left()
            self._sightings[word, path] = sightings(word, path, self.code(path))
        return self._sightings[word, path]

    def definitions(self, word: str, paths: Iterable[str]) -> list[tuple[str, Sighting]]:
        """The strongest first. Those in tests and examples count only when there are no others."""
        found = [(path, each) for path in paths for each in self.sightings(word, path) if each.strength >= ASSIGNED]
        found = [each for each in found if not is_test(each[0])] or found
        return sorted(found, key=lambda each: -each[1].strength)


class Past(Tree):
    """A commit. To tell what has broken since, it is enough to search `only_changed` files."""

    def __init__(self, now: Tree, commit: str, *, only_changed: bool = False) -> None:
        super().__init__(now.state, now.git.time_left())
        self.now = now
        self.commit = commit
        self._only_changed = only_changed
        # The content id that each changed path had. Nothing for a new one.
        committed = now.git.differences(commit, "HEAD") or {}
        self.changes = now.uncommitted | {path: change.before for path, change in committed.items()}
        self.changed = {path for path, blob in self.changes.items() if blob}

    @cached_property
    def _listing(self) -> Listing:
        return Listing(self.changed)

    @cached_property
    def _added(self) -> Listing:
        return Listing(self.changes.keys() - self.changed)

    def find(self, spelt: str) -> list[str]:
        kept = [path for path in self.now.find(spelt) if path not in self.changes and not self._is_new_folder(path)]
        return sorted({*kept, *self._listing.find(spelt)}, key=lambda path: (len(path), path))

    def _is_new_folder(self, path: str) -> bool:
        if not path.endswith("/") or not self._added.find(path):
            return False
        return all(each in self.changes for each in self.now.paths if each.startswith(path))

    def _read(self, path: str) -> bytes:
        return self.git.contents(self.commit, [path]).get(path, b"") if path in self.changes else self.now._read(path)

    def _search(self, words: set[str]) -> dict[str, set[str]]:
        among = [path for path in self.changed if self.is_searched(path)]
        held = self.now.words_in([self.changes[path] for path in among], words)
        found: dict[str, set[str]] = {word: set() for word in words}
        for path in among:
            for word in held[self.changes[path]] & words:
                found[word].add(path)
        self.load({path for paths in found.values() for path in sorted(paths)[:MOST_HOLDERS]})
        if not self._only_changed:
            self.now.search(words)
            found = {word: paths.union(self.unchanged_holders(word)) for word, paths in found.items()}
        return found

    def load(self, paths: Collection[str]) -> None:
        unread = [path for path in paths if path not in self._texts]
        self._texts |= {path: as_text(data) for path, data in self.git.contents(self.commit, unread).items()}

    def unchanged_holders(self, word: str) -> list[str]:
        return [path for path in self.now.holders(word) if path not in self.changes]


class Origins:
    """Which commit wrote a note."""

    def __init__(self, now: Tree) -> None:
        self._now = now
        self._lines: dict[str, dict[int, str]] = {}
        self._newest: dict[frozenset[str], str] = {}

    def of(self, note: Note) -> str | None:
        """The last to change one of its lines. Empty while one is not committed, and None if git cannot tell."""
        state, git = self._now.state, self._now.git
        if not (state.tree and state.tree.head) or note.line < 1:
            return ""
        if note.file not in self._lines:
            blamed = git.blame(note.file)
            self._lines[note.file] = {at + each.start: each.commit for each in blamed for at in range(each.length)}
        lines, is_changed = self._lines[note.file], note.file in self._now.uncommitted
        if not lines:
            return "" if is_changed else None
        # To git, a file with CR line ends is one line.
        beyond = lines[1] if len(lines) == 1 and not is_changed else ""
        its = frozenset(lines.get(at, beyond) for at in range(note.line, max(note.line, note.last) + 1))
        if len(its) == 1 or "" in its:
            return min(its)
        if its not in self._newest:
            self._newest[its] = git.newest(its)
        return self._newest[its]


def as_text(data: bytes) -> str:
    encoding = files.encoding_of(data[:4])
    text = "" if len(data) > _LARGEST_FILE else data.decode(encoding, "replace").removeprefix("\ufeff")
    return "" if "\0" in text else text


def _spellings(word: str) -> set[str]:
    return {word[2:], word[2:].replace("-", "_")} if word.startswith("--") else {word}
