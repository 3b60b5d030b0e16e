"""A review that the cache cannot answer. A note's verdict is kept until a file that holds one of its words changes."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from shiftkit.base.git.runner import OutOfTime
from shiftkit.evidence.mentions import terms_of, with_role
from shiftkit.evidence.model import Note, Tie
from shiftkit.evidence.ties import kinds
from shiftkit.evidence.ties.trial import Trial
from shiftkit.evidence.trees import Origins, Past, Tree, as_text
from shiftkit.workspace.state import State

# Of the budget, what is kept for loading this module and for saving the result.
_OVERHEAD = 0.1
# With more changed files than this, it is quicker to start again than to find the verdicts that still hold.
_MOST_CHANGED = 200


class _Verdict(NamedTuple):
    """`origin` is as `Origins` gives it, and `marks` are without their note."""

    file: str
    words: Sequence[str] = ()
    origin: str | None = ""
    marks: Sequence[Sequence[Any]] = ()


class Examination:
    """`code` is HEAD and a signature of each uncommitted file. `earlier` is the result for some other notes or code."""

    def __init__(
        self, state: State, notes: dict[str, Note], code: dict[str, Any], earlier: dict[str, Any] | None, budget: float
    ) -> None:
        self._notes, self._code, self._budget = notes, code, budget
        self._head: str = code["head"] or ""
        self._now = Tree(state, budget * (1 - _OVERHEAD))
        self._earlier = earlier if earlier and self._head and earlier["code"]["head"] else {}
        # Facts are also reviewed a few at a time, and other files whole.
        whole = {note.file for note in notes.values()} - {state.paths.facts}
        kept = ((key, _Verdict(*fields)) for key, fields in self._earlier.get("verdicts", {}).items())
        self._known = {key: each for key, each in kept if key in notes or each.file not in whole}
        self._verdicts: dict[str, _Verdict] = {}
        # For each uncommitted file, the words in it: once it changes, nothing else tells what it held.
        self._held: dict[str, list[str]] = {}

    def result(self) -> dict[str, Any]:
        for key, note in self._notes.items():
            if key not in self._known:
                self._known[key] = _Verdict(note.file, sorted(kinds.words_of(with_role(note))))
        self._verdicts = {key: each for key, each in self._known.items() if not each.words}
        waiting = self._notes.keys() - self._verdicts.keys()
        with suppress(OutOfTime):
            self._carry_over()
            waiting -= self._verdicts.keys()
            self._examine({key: with_role(note) for key, note in self._notes.items() if key in waiting})
        unreached = waiting - self._verdicts.keys()
        return {
            "code": self._code,
            "held": self._held,
            "verdicts": self._verdicts,
            "unreached": sorted(unreached),
            "in_vain": self._budget if unreached == waiting else 0,
        }

    def _carry_over(self) -> None:
        words = {word for each in self._known.values() for word in each.words}
        files = self._code["files"] if self._head and len(self._code["files"]) <= _MOST_CHANGED else ()
        self._held = {path: sorted(self._among(words, path, self._now.text(path))) for path in files}
        if not (self._earlier and words):
            return
        before = self._earlier["code"]["head"]
        has_moved = before != self._head
        touched = self._touched(words)
        is_dated = any(each.origin or each.marks for each in self._known.values())
        is_rewritten = has_moved and is_dated and not self._now.git.is_ancestor(before)
        for key in self._earlier["verdicts"].keys() & self._known.keys():
            each = self._known[key]
            # A line that was not committed may be by now, and after a rebase any commit may have another id.
            is_typed = key not in self._notes or self._notes[key].baseline is None
            if (is_rewritten and (is_typed or each.marks)) or (has_moved and is_typed and not each.origin):
                self._known[key] = each._replace(origin="")
            elif touched.isdisjoint(each.words):
                self._verdicts[key] = each

    def _touched(self, words: set[str]) -> set[str]:
        """The words in the files that changed since the earlier review, before or after. All, if that is unknown."""
        before, held, git = self._earlier["code"], self._earlier["held"], self._now.git
        if before == self._code:
            return set()
        committed = {} if before["head"] == self._head else git.differences(before["head"], "HEAD")
        edited = {path for path, _ in before["files"].items() ^ self._code["files"].items()}
        if committed is None or len(edited.union(committed)) > _MOST_CHANGED or held.keys() != before["files"].keys():
            return words
        paths = [path for path in edited.union(committed) if not self._now.state.paths.is_state(path)]
        old = git.contents(before["head"], list(filter(self._now.is_searched, paths)))
        touched = {word for path in edited for word in held.get(path, ())}
        for path in paths:
            touched |= self._among(words, path, f"{as_text(old.get(path, b''))}\n{self._now.text(path)}")
        return touched

    def _among(self, words: set[str], path: str, text: str) -> set[str]:
        text = f"{path}\n{text}" if self._now.is_searched(path) else path
        return {word for word in words if word in text or word.replace("-", "_") in text or path.endswith(".gitignore")}

    def _examine(self, notes: dict[str, Note]) -> None:
        """Recorded baselines come first, since they need no history; and steps, since they matter most."""
        order = sorted(notes, key=lambda key: notes[key].role != "step")
        self._now.expect(terms_of(notes.values()))
        for key in (key for key in order if notes[key].baseline is not None):
            at, ties = kinds.recorded(notes[key].baseline)
            self._judge(key, notes[key], kinds.still_meant(notes[key], ties), at)
        origins = Origins(self._now)
        by_origin: dict[str | None, list[str]] = {}
        for key in (key for key in order if notes[key].baseline is None):
            by_origin.setdefault(self._known[key].origin or origins.of(notes[key]), []).append(key)
        for origin, keys in by_origin.items():
            has_changed = origin != self._head or self._code["files"]
            past = Past(self._now, origin, only_changed=True) if origin and has_changed else None
            if past:
                past.search(terms_of(notes[key] for key in keys))
            for key in keys:
                self._judge(key, notes[key], kinds.ties_of(notes[key], past) if past else [], origin)

    def _judge(self, key: str, note: Note, ties: Collection[Tie], since: str | None) -> None:
        marks = [each[1:] for each in kinds.marks_of(Trial(note, self._now, since or ""), ties)]
        origin = since if note.baseline is None else ""
        self._verdicts[key] = self._known[key]._replace(origin=origin, marks=marks)
