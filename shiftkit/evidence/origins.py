"""Which commit wrote a note."""

from typing import Any

from shiftkit.evidence.model import Note
from shiftkit.evidence.trees import Tree
from shiftkit.evidence.versions import signature


class Origins:
    """`known` is what an earlier one had `found`."""

    def __init__(self, now: Tree, known: dict[str, Any] | None = None) -> None:
        self._state = now.state
        self._git = now.git
        self._uncommitted = now.uncommitted
        self._known = known or {}
        self._newest: dict[frozenset[str], str] = {}
        self._lines: dict[str, dict[int, str]] = {}
        self._ages: dict[str, int] = {}
        self.found: dict[str, Any] = {}

    def of(self, note: Note) -> str:
        """The commit that last changed one of its lines. Nothing while one is not committed."""
        head = self._state.tree and self._state.tree.head
        if not head or note.line < 1:
            return ""
        if note.file not in self.found:
            version = [head, signature(self._state, note.file)]
            self.found[note.file] = [version, self._still_known(note.file, version) or self._git.blame(note.file)]
        if note.file not in self._lines:
            stretches = self.found[note.file][1]
            self._lines[note.file] = {
                at: each for each, start, count, _ in stretches for at in range(start, start + count)
            }
            self._ages |= {commit: age for age, (commit, *_) in enumerate(stretches)}
        lines = self._lines[note.file]
        # To git, a file with CR line ends is one line.
        beyond = lines[1] if len(lines) == 1 and note.file not in self._uncommitted else ""
        its = frozenset(lines.get(at, beyond) for at in range(note.line, max(note.line, note.last) + 1))
        if len(its) == 1 or "" in its:
            return min(its)
        if its not in self._newest:
            self._newest[its] = self._git.newest(its)
        return self._newest[its]

    def _still_known(self, file: str, version: list[str]) -> list[Any]:
        """Commits on top of an untouched file do not change who wrote it, once all of it is committed."""
        (head, stamp), stretches = self._known.get(file, (("", ""), []))
        is_committed = stretches and all(commit for commit, *_ in stretches)
        holds = stamp == version[1] and (head == version[0] or (is_committed and self._git.is_ancestor(head)))
        return stretches if holds else []

    def age(self, commit: str) -> int:
        """Lower for a later one."""
        return self._ages.get(commit, 0)
