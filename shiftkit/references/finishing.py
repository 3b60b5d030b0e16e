"""Whether a later commit looks like a step. It is a hint, from the words that the two share."""

import re
from functools import cached_property

from shiftkit.base.terms import terms
from shiftkit.git.timed import Commit
from shiftkit.references.baselines import MOST_SEEN, SEEN_LENGTH
from shiftkit.references.model import Evidence, Note
from shiftkit.references.trees import Tree

_MOST_COMMITS = 300


def words_of(text: str) -> set[str]:
    return {word for word in terms(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)) if len(word) > 1}


class Later:
    """The latest commits."""

    def __init__(self, now: Tree, start: str = "HEAD") -> None:
        self._now = now
        self._start = start

    @cached_property
    def commits(self) -> list[Commit]:
        return self._now.git.latest(_MOST_COMMITS, self._start)

    def full_id(self, prefix: str) -> str:
        """Of a commit that is among these, or older than them."""
        if not prefix:
            return ""
        found = next((commit.id for commit in self.commits if commit.id.startswith(prefix)), "")
        is_older = not found and len(self.commits) == _MOST_COMMITS and self._now.git.is_ancestor(prefix)
        return prefix if is_older else found

    def after(self, since: str, seen: str) -> list[Commit]:
        older = {since}
        for commit in self.commits:
            if commit.id in older:
                older.update(commit.parents)
        return [commit for commit in self.commits if commit.id not in older and self._is_new_work(commit, seen)]

    def _is_new_work(self, commit: Commit, seen: str) -> bool:
        known = {seen[at : at + SEEN_LENGTH] for at in range(0, len(seen), SEEN_LENGTH)}
        work = [blob[:SEEN_LENGTH] in known for path, (_, blob) in commit.files.items() if self._now.is_searched(path)]
        return bool(work) and not (any(work) if len(known) >= MOST_SEEN else all(work))

    def matches(self, note: Note, since: str, seen: str = "") -> list[Evidence]:
        wanted = words_of(note.text)
        for commit in self.after(since, seen):
            shared = wanted & words_of(commit.subject)
            if len(shared) >= 2 and len(shared) >= 0.6 * len(wanted):
                return [Evidence("commit", commit.subject, "", list(commit.files)[:20], commit.id)]
        return []
