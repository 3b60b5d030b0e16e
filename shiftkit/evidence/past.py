"""When a note was written, and what the project held then. All commits are read together, which is far quicker."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from shiftkit.base.git.searches import Patch
from shiftkit.evidence import cues
from shiftkit.evidence.definitions import manifests_among
from shiftkit.evidence.mentions import Mention
from shiftkit.evidence.model import Note
from shiftkit.evidence.trees import MOST_HOLDERS, Listing, Tree, as_text, spellings

# An old file that is larger than this was generated, and is not searched.
_LARGEST_SOURCE = 500_000
# Beyond so many bytes of old files, only every second or third version of each is searched.
_MOST_SEARCHED = 30_000_000
_BLAMES_AT_ONCE = 4
_MOST_PATCHES = 1000
# So many words on each side of a mention tell that a line says the same of it.
_WORDS_AROUND = 3
_NO_PUNCTUATION = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))


class Dates:
    """The commits that wrote these notes."""

    def __init__(self, now: Tree, notes: Iterable[Note]) -> None:
        self._now = now
        files = {note.file for note in notes if note.line > 0} if now.state.tree and now.state.tree.head else ()
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(_BLAMES_AT_ONCE) as pool:
            self._blamed = dict(zip(files, pool.map(now.git.blame, files), strict=True))

    def last(self, note: Note) -> str:
        """The last to change one of its lines. Nothing while one is not committed, or if git cannot tell."""
        blamed = self._blamed.get(note.file, []) if note.line > 0 else []
        last = max(note.line, note.last)
        # To git, a file with CR line ends is one line.
        is_one_line = [each.length for each in blamed] == [1]
        its = [each for each in blamed if is_one_line or note.line - each.length < each.start <= last]
        return its[0].commit if its and all(each.commit for each in its) else ""

    def names(self, file: str) -> list[str]:
        """The paths that the file has had, the present one first."""
        return list(dict.fromkeys([file, *(each.path for each in self._blamed.get(file, ()))]))

    def first(self, note: Note, mention: Mention) -> str:
        """The first to say this of the mention, however the line was reformatted, moved or restored since.

        A step may be asked for anew, so it dates from the last time that its words came.
        """
        if not self._blamed.get(note.file):
            return ""
        start, end = cues.clause_at(note.text, mention.start)
        before, after = _words(note.text[start : mention.start].encode()), _words(note.text[mention.end : end].encode())
        around = [*before[-_WORDS_AROUND:], *_words(note.text[mention.start : mention.end].encode())]
        words = _words(note.text.encode()) if note.role == "step" else [*around, *after[:_WORDS_AROUND]]
        said = b" %s " % b" ".join(words)
        for patch, held in self._patches if note.role == "step" else reversed(self._patches):
            if held.issuperset(words) and patch.after.count(said) > patch.before.count(said):
                return patch.commit
        return ""

    @cached_property
    def _patches(self) -> list[tuple[Patch, set[bytes]]]:
        """Each with its words. Of all the files, under each name that they had, since a line may move between them."""
        names = {name for file in self._blamed for name in self.names(file)}
        names |= {posixpath.join(posixpath.dirname(name), "CLAUDE.md") for name in names if name.endswith("AGENTS.md")}
        patches = self._now.git.patches(names - {self._now.state.paths.facts} or names, _MOST_PATCHES)
        plain = (Patch(commit, _open_words(before), _open_words(after)) for commit, before, after in patches)
        return [(each, set(each.after.split())) for each in plain]


def _words(text: bytes) -> list[bytes]:
    return text.translate(_NO_PUNCTUATION).split()


def _open_words(text: bytes) -> bytes:
    """Without the ticked lines, so that a step which is opened again is new."""
    return b" %s " % b" ".join(_words(re.sub(rb"\[[xX]\].*", b"", text)))


class History:
    """The project at each commit of `lost`, with the words that its notes name and that the code now lacks.

    Only those words are searched for in old files. Any other is looked for in the files that hold it now.
    """

    def __init__(self, now: Tree, lost: Mapping[str, Collection[str]]) -> None:
        self.now = now
        self.at: dict[str, Past] = {}
        changes = dict(now.uncommitted)
        for commit, step in now.git.steps_back(lost).items() if lost else ():
            changes = changes | step
            self.at[commit] = Past(self, commit, changes)
        self.listing = Listing(changes)
        self.texts: dict[str, str] = {}
        self.manifests = manifests_among(now.paths | changes.keys())
        self.load(past.changes.get(path, "") for past in self.at.values() for path in self.manifests)
        words = {form for its in lost.values() for word in its for form in spellings(word)}
        searched = [past for commit, past in self.at.items() if lost[commit]]
        self.holders = self._search(words, searched, sorted(filter(now.is_searched, changes))) if searched else {}

    def _search(self, words: set[str], pasts: list["Past"], paths: list[str]) -> dict[str, set[str]]:
        """For each word, the files that once held it."""
        versions = {path: list({past.changes.get(path, ""): None for past in reversed(pasts)}) for path in paths}
        sizes = self.now.git.sizes({blob for its in versions.values() for blob in its if blob})
        sizes = {blob: size for blob, size in sizes.items() if size < _LARGEST_SOURCE}
        stride = 1 + sum(sizes.values()) // _MOST_SEARCHED
        versions = {path: [blob for blob in its if blob in sizes][::stride] for path, its in versions.items()}
        blobs = list(dict.fromkeys(blob for its in versions.values() for blob in its))
        found = self.now.git.holders(words, blobs) if blobs else {word: set() for word in words}
        owners: dict[str, list[str]] = {}
        for path, its in versions.items():
            for blob in its:
                owners.setdefault(blob, []).append(path)
        # In a subfolder, git puts the way to the top before each id.
        return {word: {path for at in its for path in owners[at.rpartition("/")[2]]} for word, its in found.items()}

    def load(self, blobs: Iterable[str]) -> None:
        unread = sorted(set(blobs) - self.texts.keys() - {""})
        self.texts |= dict.fromkeys(unread, "") | {
            blob: as_text(data) for blob, data in self.now.git.blobs(unread).items()
        }


class Past(Tree):
    """A commit. `changes` has the content id of each path that may differ from now, and nothing for a later one."""

    def __init__(self, history: History, commit: str, changes: dict[str, str]) -> None:
        super().__init__(history.now.state, history.now.git.time_left())
        self._history, self.now = history, history.now
        self.commit = commit
        self.changes = changes

    @cached_property
    def paths(self) -> set[str]:
        return self.now.paths - self.changes.keys() | {path for path, blob in self.changes.items() if blob}

    def has(self, path: str) -> str | None:
        if self.changes.get(path, path in self.now.paths):
            return path
        folder = path.rstrip("/") + "/"
        if folder not in self._history.listing.folders:
            return folder if self.now.has(folder) else None
        return folder if any(each.startswith(folder) for each in self.paths) else None

    def find(self, spelt: str) -> list[str]:
        found = {*self.now.find(spelt), *self._history.listing.find(spelt)}
        return sorted((path for path in found if self.has(path) == path), key=lambda path: (len(path), path))

    @cached_property
    def manifests(self) -> list[str]:
        return [path for path in self._history.manifests if self.changes.get(path, True)]

    def text(self, path: str) -> str:
        if path not in self.changes:
            return self.now.text(path)
        self._history.load([self.changes[path]])
        return self._history.texts.get(self.changes[path], "")

    def _search(self, words: set[str]) -> dict[str, set[str]]:
        return {word: self._holders_of(word) for word in words}

    def _holders_of(self, word: str) -> set[str]:
        if word not in self._history.holders:
            return set(self.now.holders(word))
        # What has not changed has not broken, but one such file shows that the word is not new.
        unchanged = [path for path in self.now.holders(word) if path not in self.changes]
        old = sorted(path for path in self._history.holders[word] if self.changes.get(path))[:MOST_HOLDERS]
        return {path for path in self.loaded(old) if word in self.text(path)}.union(unchanged[:1])

    def loaded(self, paths: Sequence[str]) -> Sequence[str]:
        self._history.load(self.changes.get(path, "") for path in paths)
        return paths
