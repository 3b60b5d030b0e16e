"""What a kind of tie is, and what its tests may ask of the code and its history."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from shiftkit.evidence.definitions import declared_in
from shiftkit.evidence.mentions import Mention, MentionKind
from shiftkit.evidence.model import Mark, Note, Tie
from shiftkit.evidence.trees import Tree


class Trial:
    """One note against the working tree. `since` is the commit of its baseline, which this clone may lack."""

    def __init__(self, note: Note, now: Tree, since: str) -> None:
        self.note = note
        self.now = now
        self.since = since
        self.has_history = bool(now.state.tree and now.state.tree.head)

    def gone(self, tie: Tie, word: str) -> Mark:
        """The mark for a word that its file no longer defines: renamed, if the edit shows that."""
        commit, patch = self.edit(word, [tie.path], lambda patch: any(word in line for line in side(patch, "-")))
        if not patch and self.has_history:
            patch = self._uncommitted_patch(tie.path)
        if other := self._new_name(word, tie.path, patch):
            return Mark(self.note, "renamed", tie.name, tie.name.replace(word, other), (tie.path,), commit)
        return Mark(self.note, "gone", tie.name, "", (tie.path,), commit)

    def arrived(self, tie: Tie, path: str | None, word: str = "") -> Mark | None:
        """The mark for a wish that `path` has met: by holding this word or, with none, by being there."""
        if path is None:
            return None
        is_committed = self.has_history and self.now.uncommitted.get(path, "tracked")
        commit = self.now.git.arrival(word, path, self.since) if is_committed else None
        return Mark(self.note, "exists", tie.name, "", (path,), commit, "maybe_done")

    def edit(self, word: str, paths: Sequence[str], is_it: Callable[[str], bool]) -> tuple[str | None, str]:
        """The commit whose patch `is_it`, and that patch. None while the change is not committed."""
        if not self.has_history or any(is_it(self._uncommitted_patch(p)) for p in paths if p in self.now.uncommitted):
            return None, ""
        # It is most often the latest, and git then need not walk the rest of the history.
        edits = (each for limit in (1, 20) for each in self.now.git.edits(word, paths, self.since, limit))
        return next((each for each in edits if is_it(each[1])), (None, ""))

    def _new_name(self, word: str, path: str, patch: str) -> str | None:
        """The name on a line that took the place of its definition, and differs in nothing else."""
        for hunk in patch.split("\n@@"):
            old, new = side(hunk, "-"), side(hunk, "+")
            for line in old:
                if declared_in(line, path) == word and len(old) == len(new):
                    other = declared_in(new[old.index(line)], path)
                    is_same = other and line.replace(word, other, 1) == new[old.index(line)]
                    if other and is_same and other not in "\n".join(old).split() and self.now.sightings(other, path):
                        return other
        return None

    def _uncommitted_patch(self, path: str) -> str:
        import difflib

        old = self.now.text_at("HEAD", path) if path in self.now.uncommitted else ""
        return "\n".join(difflib.unified_diff(old.splitlines(), self.now.text(path).splitlines(), n=0)) if old else ""


TieTest = Callable[[Tie, Trial], Mark | None]


class TieKind(NamedTuple):
    """`find` gives a mention's ties in a tree: the working tree, or a commit that wrote the note.

    If a mention `holds` in the working tree, no tie of it can have broken, and so the history is not read.
    By `Tie.kind`, `tests` tell whether one broke, and `wishes` whether what a step or a gap asks for has come.
    """

    mentions: tuple[MentionKind, ...]
    holds: Callable[[Note, Mention, Tree], bool]
    find: Callable[[Note, Mention, Tree], Iterable[Tie]]
    tests: dict[str, TieTest]
    wishes: dict[str, TieTest]


def side(patch: str, sign: str) -> list[str]:
    """The lines that a patch adds, with `+`, or takes away, with `-`."""
    return [line[1:] for line in patch.splitlines() if line[:1] == sign and line[:4] not in ("--- ", "+++ ")]
