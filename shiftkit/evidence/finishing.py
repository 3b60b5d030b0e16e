"""Whether later work looks like a step: a commit that says the same, or a new file or definition named after it."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from shiftkit.base.git.history import Change, Logged
from shiftkit.base.terms import terms
from shiftkit.evidence import cues
from shiftkit.evidence.baselines import MOST_SEEN, SEEN_LENGTH
from shiftkit.evidence.definitions import declarations, is_test
from shiftkit.evidence.mentions import mentions_in
from shiftkit.evidence.model import Evidence, Note
from shiftkit.evidence.trees import Past, Tree

_MOST_COMMITS = 300
# Of the files that the latest commits changed, how many are read for new definitions.
_MOST_FILES = 400
_MOST_PATHS_SHOWN = 20
# The share of a step's title that a subject or a path must repeat.
_MOST_OF = 0.6
_EMPTY_WORDS = frozenset(terms(cues.EMPTY_WORDS))


@lru_cache(16384)
def words_of(text: str) -> tuple[str, ...]:
    """Those that say what is meant, with `camelCase` taken apart."""
    spaced = re.sub(rf"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{{2}})|{cues.EMPTY_CHINESE}", " ", text)
    return tuple(word for word in terms(spaced) if len(word) > 1 and word not in _EMPTY_WORDS and not word.isdigit())


class _Wish(NamedTuple):
    """The `title` is the first phrase of a step, and `head` the first word of that, which is most often its point.

    `site` has the words of the paths and names in the step. They say where the work is, and not what it is.
    """

    text: str
    head: str
    title: frozenset[str]
    words: frozenset[str]
    site: frozenset[str]

    @classmethod
    def all_in(cls, text: str) -> list["_Wish"]:
        # `GitHub` is a brand, and `fetchOrders` is code.
        named = (each for each in mentions_in(text) if each.kind not in ("setting", "command"))
        code = (each.text for each in named if each.kind != "word" or re.match("[a-z]+[A-Z]", each.text))
        site, words = frozenset(words_of(" ".join(code))), frozenset(words_of(text))
        title = next(filter(None, map(words_of, re.split(r"\*\*|\s[-—–]\s|[:：(（。;；|]|\. ", text))), ())
        wishes = [cls(text, title[0], frozenset(title), words, site)] if title else []
        # Notes in another script often stand beside commits in English, and share only the technical words.
        latin = frozenset(filter(str.isascii, words)) - site
        return wishes + ([cls(text, "", latin, latin, site)] if len(latin) > 1 and not "".join(words).isascii() else [])

    @property
    def is_for_tests(self) -> bool:
        return re.search(r"(?i)^[^:：(（.。]*(?:\btest(?:s|ing)?\b|测试)", self.text) is not None

    def is_mostly(self, words: Iterable[str], share: float = _MOST_OF) -> bool:
        return len(self.title.intersection(words)) >= max(2, share * len(self.title))


class Later:
    """The latest commits."""

    def __init__(self, now: Tree) -> None:
        self._now = now
        self._work: dict[tuple[str, str], _Work] = {}
        self._files: dict[str, dict[str, Change]] = {}

    @cached_property
    def commits(self) -> list[Logged]:
        return self._now.git.latest(_MOST_COMMITS)

    def full_id(self, prefix: str) -> str:
        """Nothing unless HEAD descends from that commit."""
        if not prefix:
            return ""
        found = next((commit.id for commit in self.commits if commit.id.startswith(prefix)), "")
        is_older = not found and len(self.commits) == _MOST_COMMITS and self._now.git.is_ancestor(prefix)
        return prefix if is_older else found

    def after(self, since: str, seen: str) -> list[Logged]:
        """Without those that were reverted, or only commit what was `seen`."""
        passed = {since}
        for commit in self.commits:
            if commit.id in passed:
                passed.update(commit.parents)
        for commit in self.commits:
            if commit.id not in passed and (undone := re.findall(r"This reverts commit (\w+)", commit.body)):
                passed.update([commit.id, *undone])
        later = [commit for commit in self.commits if commit.id not in passed]
        self._files |= self._now.git.files_of({commit.id for commit in later} - self._files.keys())
        whole = (commit._replace(files=self._files[commit.id]) for commit in later)
        return [commit for commit in whole if not self._was_seen(commit, seen)]

    def _was_seen(self, commit: Logged, seen: str) -> bool:
        known = {seen[at : at + SEEN_LENGTH] for at in range(0, len(seen), SEEN_LENGTH)}
        blobs = [blob for path, (_, blob) in commit.files.items() if blob and self._now.is_searched(path)]
        are_known = [blob[:SEEN_LENGTH] in known for blob in blobs]
        return any(are_known) and (all(are_known) or len(known) >= MOST_SEEN)

    def matches(self, note: Note, since: str, seen: str = "") -> list[Evidence]:
        """The best piece of evidence, if there is any."""
        is_wanting = note.role == "step" or cues.GAP.search(f"{note.text} {note.context}") or "|" in note.text
        if not is_wanting or cues.NO_WORK.match(note.text):
            return []
        if (since, seen) not in self._work:
            self._work[since, seen] = _Work(self._now, since, self.after(since, seen), note.file)
        work, wishes = self._work[since, seen], _Wish.all_in(note.text)
        searches = (work.told,) if cues.NOTHING_NEW.match(note.text) else (work.told, work.named)
        found = next(filter(None, (search(wish) for search in searches for wish in wishes)), None)
        return [found] if found else []


class _Work:
    """The commits since a note was written, oldest first, so that one more commit makes no new evidence."""

    def __init__(self, now: Tree, since: str, commits: list[Logged], notes_file: str) -> None:
        self._now = now
        self._since = since
        self._commits = commits[::-1]
        self._notes_file = notes_file

    def told(self, wish: _Wish) -> Evidence | None:
        fitting = [commit for commit in self._commits if self._fits(wish, commit)]
        best = max(fitting, key=lambda commit: len(wish.title.intersection(words_of(commit.subject))), default=None)
        return best and Evidence("commit", best.subject, "", list(best.files)[:_MOST_PATHS_SHOWN], best.id)

    def _fits(self, wish: _Wish, commit: Logged) -> bool:
        self._now.git.time_left()
        if not _says(wish, commit) or cues.UNFINISHED.search(commit.subject):
            return False
        if _only_repairs(wish, commit):
            return False
        if bool(cues.REMOVAL.match(wish.text)) != bool(cues.REMOVAL.match(commit.subject)):
            return bool(cues.REMOVING.search(wish.text) and cues.REMOVING.search(commit.subject))
        paths = [p for p in commit.files if p != self._notes_file and not self._now.state.paths.is_state(p)]
        if cues.DOCUMENTING.search(wish.text):
            return bool(paths and cues.DOCUMENTING.search(" ".join([commit.subject, *paths])))
        if wish.is_for_tests:
            return bool(paths and {"test", "测试"} & set(words_of(commit.subject)))
        # A commit of prose alone plans the work, or tells of it.
        return any(map(self._now.is_searched, paths)) and not commit.subject.lower().startswith(("docs:", "docs("))

    @cached_property
    def _changed(self) -> list[str]:
        paths = dict.fromkeys(path for commit in reversed(self._commits) for path in commit.files)
        return [path for path in paths if self._now.is_searched(path) and ".config." not in path][:_MOST_FILES]

    @cached_property
    def _past(self) -> Past:
        return Past(self._now, self._since)

    @cached_property
    def _old_names(self) -> set[frozenset[str]]:
        """The words of each name that the changed files had, and of each path that the project had."""
        had = [path for path in self._changed if path in self._past.changed]
        self._past.load(had)
        names = {name for path in had for name in declarations(self._past.text(path))}
        paths = (self._now.paths - self._past.changes.keys()) | self._past.changed
        parts = {re.sub(r"\d+", " ", part) for path in paths if self._now.is_searched(path) for part in path.split("/")}
        return {frozenset(words_of(name)) for name in names | parts}

    @cached_property
    def _names(self) -> list[tuple[str, str]]:
        """The new files, then what the changed files define: each name, and its file."""
        added = {path for commit in self._commits for path, change in commit.files.items() if not change.before}
        present = [path for path in reversed(self._changed) if self._now.text(path)]
        stems = [(path.rpartition("/")[2].partition(".")[0], path) for path in present if path in added]
        return stems + [(name, path) for path in present for name in declarations(self._now.text(path))]

    def named(self, wish: _Wish) -> Evidence | None:
        for name, path in self._candidates(wish):
            is_file = path.rpartition("/")[2].startswith(f"{name}.")
            commit = self._now.git.arrival("" if is_file else name, path, self._since)
            if any(commit == each.id and not cues.UNFINISHED.search(each.subject) for each in self._commits):
                return Evidence("exists", path if is_file else name, "", (path,), commit)
        return None

    def _candidates(self, wish: _Wish) -> Iterator[tuple[str, str]]:
        self._now.git.time_left()
        for name, path in self._names if wish.head else ():
            words = frozenset(words_of(name))
            shared = words & wish.words
            if not shared or (is_test(path) or "test" in words) != wish.is_for_tests or shared == {"test"}:
                continue
            is_file = path.rpartition("/")[2].startswith(f"{name}.")
            # One word says enough as the name of a file or a type, but not as that of a variable.
            is_spelt = shared == words and (len(words) > 1 or (words <= wish.title and (is_file or name.istitle())))
            is_half = 2 * len(shared & wish.title) >= max(len(wish.title), len(words))
            is_placed = is_file and shared & wish.title and wish.is_mostly(words_of(path))
            if is_placed or ((is_spelt or is_half) and not any(shared <= old for old in self._old_names)):
                yield name, path


def _only_repairs(wish: _Wish, commit: Logged) -> bool:
    """A fix that is mostly about something else touches the subject of a step, and does not finish it."""
    if not cues.REPAIR.match(commit.subject) or cues.FAULT.search(wish.text):
        return False
    subject = set(words_of(commit.subject))
    return 2 * len(subject & wish.words) < len(subject)


def _says(wish: _Wish, commit: Logged) -> bool:
    subject = set(words_of(commit.subject[:150]))
    if wish.title - wish.site and (wish.title - wish.site).isdisjoint([*subject, *words_of(commit.body[:2000])]):
        return False
    if not wish.head:
        return wish.is_mostly(subject, 0.5)
    if wish.head not in subject and wish.head not in words_of(" ".join([commit.body[:2000], *commit.files][:50])):
        return False
    if wish.is_mostly(subject, 0.5) and len(wish.words & {*subject, *words_of(commit.body[:2000])}) >= max(
        4, _MOST_OF * len(wish.words)
    ):
        return True
    if len(wish.title) == 1 and wish.head in subject and cues.ADDING.search(commit.subject):
        return len(subject) <= 3
    if wish.is_mostly(subject) or (len(subject) > 1 and subject <= wish.words):
        return True
    return any(wish.is_mostly(words_of(line), 0.75) for line in commit.body[:2000].split("\n"))
