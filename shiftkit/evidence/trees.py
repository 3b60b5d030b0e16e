"""The project's files as they are now. Each is read when it is first needed."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from shiftkit.base import files
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.snapshot import walk
from shiftkit.evidence.definitions import (
    ASSIGNED,
    BULKY,
    Sighting,
    is_code,
    is_test,
    manifests_among,
    sightings,
    without_comments,
)
from shiftkit.workspace.state import State

_LARGEST_FILE = 2 * files.MEGABYTE
# A name that more files hold is an everyday word of the project.
MOST_HOLDERS = 200
# Without git there are no ignore rules to go by.
_NOT_OURS = frozenset(("target", "dist", "build", "vendor"))
_PACKAGES = ("package.json", "Cargo.toml", "pyproject.toml", "go.mod", "pom.xml", "build.gradle", "build.gradle.kts")


class Listing:
    """Paths, to be found by how they end."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        self.folders: set[str] = set()
        for path in paths:
            folder, _, name = path.rpartition("/")
            self._by_name.setdefault(name, []).append(path)
            while folder and f"{folder}/" not in self.folders:
                self.folders.add(f"{folder}/")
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
        self._texts: dict[str, str] = {}
        self._holders: dict[str, set[str]] = {}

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

    def has(self, path: str) -> str | None:
        """This very file or folder, as `find` spells it."""
        if path in self.paths:
            return path
        folder = path.rstrip("/") + "/"
        return folder if folder in self._listing.folders else None

    def children(self, folder: str) -> set[str]:
        """The names in it. A folder's ends in a slash."""
        inside = (path[len(folder) :] for path in self.paths if path.startswith(folder))
        return {"".join(rest.partition("/")[:2]) for rest in inside}

    def package_of(self, file: str) -> str:
        """The nearest folder above the file that has a manifest of its own. Nothing for the root."""
        return next((each for each in folders_above(file) if any(self.has(each + name) for name in _PACKAGES)), "")

    @cached_property
    def manifests(self) -> list[str]:
        return manifests_among(self.paths)

    def is_on_disk(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.state.root, path))

    def text(self, path: str) -> str:
        """Nothing for a file that is missing, binary, huge, ignored or outside the project."""
        if path not in self._texts:
            self.git.time_left()
            self._texts[path] = as_text(self._read(path))
        return self._texts[path]

    def loaded(self, paths: Sequence[str]) -> Sequence[str]:
        """The same paths, for a tree that reads many files at once more quickly."""
        return paths

    def text_at(self, commit: str, path: str) -> str:
        if (name := f"{commit}\0{path}") not in self._texts:
            self._texts[name] = as_text(self.git.contents(commit, [path]).get(path, b""))
        return self._texts[name]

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

    def search(self, words: Iterable[str]) -> None:
        """Look for many words in one pass, ahead of `holders`."""
        if wanted := {form for word in words for form in spellings(word)} - self._holders.keys():
            found = self._search(wanted)
            searched = set(filter(self.is_searched, set().union(*found.values())))
            self._holders |= {word: paths & searched for word, paths in found.items()}

    def _search(self, words: set[str]) -> dict[str, set[str]]:
        found = self.git.holders(words, but=BULKY) if self.state.tree else {word: set() for word in words}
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
        return sorted(sorted(set().union(*map(self._holders.__getitem__, spellings(word)))), key=is_test)

    def code(self, path: str) -> str:
        return without_comments(path, self.text(path))

    def sightings(self, word: str, path: str) -> list[Sighting]:
        self.git.time_left()
        return sightings(word, path, self.code(path)) if spellings(word) != {word} or word in self.text(path) else []

    def definitions(self, word: str, paths: Sequence[str]) -> list[tuple[str, Sighting]]:
        """The strongest first. Those in tests and examples count only when there are no others."""
        found = [
            (path, each)
            for path in self.loaded(paths)
            for each in self.sightings(word, path)
            if each.strength >= ASSIGNED
        ]
        found = [each for each in found if not is_test(each[0])] or found
        return sorted(found, key=lambda each: -each[1].strength)


def folders_above(file: str) -> list[str]:
    """The nearest first, and the root, which is empty, last."""
    return [*(file[: at + 1] for at in reversed(range(len(file))) if file[at] == "/"), ""]


def as_text(data: bytes) -> str:
    encoding = files.encoding_of(data[:4])
    text = "" if len(data) > _LARGEST_FILE else data.decode(encoding, "replace").removeprefix("\ufeff")
    return "" if "\0" in text else text


def spellings(word: str) -> set[str]:
    return {word[2:], word[2:].replace("-", "_")} if word.startswith("--") else {word}
