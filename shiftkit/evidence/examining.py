"""A review that the cache cannot answer. A note's verdict is kept until a file that holds one of its words changes."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from shiftkit.base.git.repository import Git
from shiftkit.base.git.runner import OutOfTime
from shiftkit.base.records import digest
from shiftkit.evidence.baselines import recorded, with_role
from shiftkit.evidence.fates import Fates
from shiftkit.evidence.finishing import Later
from shiftkit.evidence.mentions import MOST_CHARACTERS
from shiftkit.evidence.model import Evidence, Note
from shiftkit.evidence.origins import Origins
from shiftkit.evidence.ties import WISHES, live_mentions, terms_of, ties_of
from shiftkit.evidence.trees import Past, Tree, as_text
from shiftkit.evidence.wording import OUTDATED
from shiftkit.workspace.state import State

# Of the budget, what is kept for loading this module and for saving the result.
_OVERHEAD = 0.1
# With more changed files than this, it is quicker to start again than to find the verdicts that still hold.
_MOST_CHANGED = 200
_MOST_READ_FIRST = 300


def examine(
    state: State, notes: Sequence[Note], tree: dict[str, Any], cached: dict[str, Any], budget: float
) -> dict[str, Any]:
    """What to cache. `found` has each piece of evidence with the index of its note."""
    git = state.git.within(budget * (1 - _OVERHEAD))
    work = _Examination(state, [with_role(_clipped(note)) for note in notes], cached, git)
    with suppress(OutOfTime):
        work.run(tree)
    verdicts = {index: work.verdicts[key] for index, key in work.keys.items() if key in work.verdicts}
    return {
        "found": [[index, each] for index in sorted(verdicts) for each in verdicts[index]],
        "unreached": len(work.wanted) - len(verdicts),
        "advanced": work.advanced or work.origins.found != cached.get("origins", {}),
        "blind": work.blind,
        "untold": work.untold,
        "tree": tree,
        "held": work.held,
        "origins": work.origins.found,
        "verdicts": {key: work.verdicts[key] for key in work.keys.values() if key in work.verdicts},
    }


def _clipped(note: Note) -> Note:
    return note._replace(text=note.text[:MOST_CHARACTERS]) if len(note.text) > MOST_CHARACTERS else note


class _Examination:
    def __init__(self, state: State, notes: list[Note], cached: dict[str, Any], git: Git) -> None:
        self.state = state
        self.notes = notes
        self.cached = cached
        self.git = git
        self.now = Tree(state, self.git)
        self.later = Later(self.now)
        self.head = (state.tree and state.tree.head) or ""
        self.words = cache(lambda index: _words(notes[index]))
        # Reading a long log for what it names takes longer than to see that nothing has changed since.
        log = state.paths.facts if len(notes) > _MOST_READ_FIRST else None
        self.wanted = [
            index
            for index, note in enumerate(notes)
            if note.role != "note" or (note.file == log and note.baseline is None) or self.words(index)
        ]
        self.keys: dict[int, str] = {}
        self.verdicts: dict[str, list[Any]] = {}
        self.origins = Origins(self.now, cached.get("origins"))
        self.held: dict[str, list[str]] = {}
        self.blind = ""
        self.untold: list[str] = []
        self.advanced = False

    def run(self, tree: dict[str, Any]) -> None:
        touched = self._touched_words(tree)
        has_moved = self.cached.get("tree", {}).get("head") != tree["head"]
        by_origin: dict[str, list[int]] = {}
        by_record: list[int] = []
        # Recorded baselines come first: they need no history, and steps matter most.
        for index in sorted(
            self.wanted, key=lambda at: (self.notes[at].baseline is None, self.notes[at].role != "step")
        ):
            note = self.notes[index]
            origin = self.origins.of(note) if note.baseline is None else ""
            key = self.keys[index] = digest([note.file, note.text, note.role, note.context, note.baseline, origin])
            known = self.cached.get("verdicts", {}).get(key)
            is_dated = has_moved and (known or note.role != "note")
            is_touched = touched is None or (touched and not touched.isdisjoint(self.words(index)))
            if known is not None and not is_dated and not is_touched:
                self.verdicts[key] = known
            elif note.baseline is not None:
                by_record.append(index)
            else:
                by_origin.setdefault(origin, []).append(index)
        overtaken = (its for origin, its in by_origin.items() if self._has_changed_since(origin))
        self.now.expect(terms_of(self.notes[index] for its in (by_record, *overtaken) for index in its))
        for index in by_record:
            self._settle(index, self._by_record(self.notes[index]))
        # The first step is the one on offer. Then, the later a line was written, the sooner it is checked.
        first = next((index for index in self.wanted if self.notes[index].role == "step"), None)
        for origin in sorted(by_origin, key=lambda each: (by_origin[each][0] != first, self.origins.age(each))):
            self._by_history(origin, by_origin[origin])
        unknown = (file for file, (_, stretches) in self.origins.found.items() if not stretches)
        self.untold = [file for file in unknown if file not in self.now.uncommitted]
        typed = {self.notes[index].file for index in self.wanted if self.notes[index].baseline is None}
        if self.state.tree is None and by_origin:
            self.blind = "no git"
        elif self.state.git.is_shallow() and any(its[1] for file, its in self.origins.found.items() if file in typed):
            self.blind = "shallow"

    def _settle(self, index: int, found: list[Evidence]) -> None:
        self.verdicts[self.keys[index]] = sorted(found, key=lambda each: each.kind not in OUTDATED)
        self.advanced = True

    def _by_record(self, note: Note) -> list[Evidence]:
        at, seen, ties = recorded(note.baseline)
        # The ties were made without knowing whether the note is a step, or tells history.
        live = {mention.text for mention in live_mentions(note)}
        ties = [tie for tie in ties if tie.name in live and (note.role != "note" or tie.kind not in WISHES)]
        found = Fates(note, self.now, at).of(ties)
        if note.role == "note" or not self.head or at == self.head[: len(at) or None]:
            return found
        # After a squash or a rebase, the commit that brought the line in stands for the one that is gone.
        since = self.later.full_id(at) or self.origins.of(note)
        return self._with_commit(note, found, since, seen)

    def _has_changed_since(self, origin: str) -> bool:
        return bool(origin and (origin != self.head or self.now.uncommitted))

    def _by_history(self, origin: str, indexes: list[int]) -> None:
        past = Past(self.now, origin, only_changed=True) if self._has_changed_since(origin) else None
        if past:
            past.search(terms_of(self.notes[index] for index in indexes))
        for index in indexes:
            note = self.notes[index]
            found = Fates(note, self.now, origin).of(ties_of(note, past)) if past else []
            self._settle(index, self._with_commit(note, found, origin))

    def _with_commit(self, note: Note, found: list[Evidence], since: str, seen: str = "") -> list[Evidence]:
        if note.role == "note" or since in ("", self.head) or any(each.kind not in OUTDATED for each in found):
            return found
        return found + self.later.matches(note, since, seen)

    def _touched_words(self, tree: dict[str, Any]) -> set[str] | None:
        """The notes' words in the files that changed since the last review, before or after. None if unknown."""
        before = self.cached.get("tree")
        if self.head and before == tree:
            self.held = self.cached["held"]
            return set()
        if not self.head or len(tree["files"]) > _MOST_CHANGED:
            return None
        if not before and not tree["files"]:
            return None
        words = {word for index in self.wanted for word in self.words(index)}
        self.held = {path: sorted(self._among(words, path, self.now.text(path))) for path in tree["files"]}
        if not before or not before["head"] or before["files"].keys() != self.cached["held"].keys():
            return None
        committed = {} if before["head"] == self.head else self.git.differences(before["head"], "HEAD")
        if committed is None or len(committed) > _MOST_CHANGED:
            return None
        edited = {path for path, _ in before["files"].items() ^ tree["files"].items()}
        old = self.git.contents(before["head"], paths := sorted(edited.union(committed)))
        touched = {word for path in edited for word in self.cached["held"].get(path, ())}
        for path in paths:
            touched |= self._among(words, path, f"{as_text(old.get(path, b''))}\n{self.now.text(path)}")
        return touched

    def _among(self, words: set[str], path: str, text: str) -> set[str]:
        text = f"{path}\n{text}" if self.now.is_searched(path) else path
        return {word for word in words if word in text or word.replace("-", "_") in text or path.endswith(".gitignore")}


def _words(note: Note) -> set[str]:
    """What a file must hold, in its text or its path, to bear on the note."""
    if note.baseline is not None:
        ties = recorded(note.baseline)[2] if "ties" in note.baseline else ()
        return {tie.name.split()[-1].strip("-/").rpartition("/")[2] for tie in ties}
    return {mention.word for mention in live_mentions(note)}
