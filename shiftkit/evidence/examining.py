"""A review that the cache cannot answer. A note's verdict is kept until a file that holds one of its words changes."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from shiftkit.base.git.runner import OutOfTime
from shiftkit.evidence.definitions import is_manifest
from shiftkit.evidence.mentions import terms_of
from shiftkit.evidence.model import Note, Tie
from shiftkit.evidence.past import Dates, History, Past
from shiftkit.evidence.ties import kinds
from shiftkit.evidence.ties.paths import claimed
from shiftkit.evidence.ties.trial import Trial
from shiftkit.evidence.ties.values import redefinitions
from shiftkit.evidence.trees import Tree, as_text
from shiftkit.workspace.state import State

# Of the budget, what is kept for loading this module and for saving the result.
_OVERHEAD = 0.1
# With more changed files than this, it is quicker to start again than to find the verdicts that still hold.
_MOST_CHANGED = 200


class _Verdict(NamedTuple):
    """`origin` is a commit that has the typed note: empty while none has, and None if git does not track its file.

    `marks` are without their note.
    """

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
                self._known[key] = _Verdict(note.file, sorted(kinds.words_of(note)))
        self._verdicts = {key: each for key, each in self._known.items() if not each.words}
        waiting = self._notes.keys() - self._verdicts.keys()
        with suppress(OutOfTime):
            self._carry_over()
            waiting -= self._verdicts.keys()
            self._examine({key: note for key, note in self._notes.items() if key in waiting})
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
        text += kinds.MANIFEST * is_manifest(path)
        return {word for word in words if word in text or word.replace("-", "_") in text or path.endswith(".gitignore")}

    def _examine(self, notes: dict[str, Note]) -> None:
        """The history is read last, and only for the mentions that the working tree does not bear out."""
        now = self._now
        now.search(terms_of(notes.values()))
        doubted: dict[str, list[kinds.Doubt]] = {}
        for key, note in sorted(notes.items(), key=lambda each: each[1].role != "step"):
            if note.baseline is not None:
                at, ties = kinds.recorded(note.baseline)
                self._judge(key, note, kinds.still_meant(note, ties), at)
            elif note.is_ticked:
                self._judge(key, note, [Tie("no path", each.text) for each in claimed(note)], "", self._head)
            elif not (self._head and note.file in now.paths):
                self._judge(key, note, [], "", None if self._head else "")
            elif doubts := kinds.doubts_of(note, now):
                doubted[key] = doubts
            else:
                self._judge(key, note, [], "", self._head)
        dates = Dates(now, (notes[key] for key in doubted))
        dated = {key: _dated(notes[key], doubts, dates) for key, doubts in doubted.items()}
        lost: dict[str, set[str]] = {}
        for key, its in dated.items():
            for commit, doubt in its:
                lost.setdefault(commit, set()).update(kinds.lost_words(notes[key], [doubt[1]], now))
        history = History(now, lost)
        for key, its in dated.items():
            note = notes[key]
            found = [(at, tie) for at, doubt in its for tie in _ties_then(note, doubt, history.at[at], dates)]
            ties = kinds.in_order(note, (tie for _, tie in found))
            self._judge(key, note, ties, found[-1][0] if found else "", dates.last(note))

    def _judge(self, key: str, note: Note, ties: Collection[Tie], since: str, origin: str | None = "") -> None:
        trial = Trial(note, self._now, since)
        marks = [each[1:] for each in kinds.marks_of(trial, ties) or redefinitions(trial, ties)]
        self._verdicts[key] = self._known[key]._replace(origin=origin, marks=marks)


def _ties_then(note: Note, doubt: kinds.Doubt, past: Past, dates: Dates) -> Iterator[Tie]:
    """Notes that moved along with their package now speak of its new folder."""
    kind, mention = doubt
    file = next(filter(past.has, dates.names(note.file)), note.file)
    old, new = past.package_of(file), past.now.package_of(note.file)
    for tie in kind.find(note._replace(file=file), mention, past):
        has_moved = file != note.file and old and tie.path.startswith(old)
        yield tie._replace(path=new + tie.path.removeprefix(old)) if has_moved else tie


def _dated(note: Note, doubts: list[kinds.Doubt], dates: Dates) -> list[tuple[str, kinds.Doubt]]:
    """Each doubt with the commits at which it is tied: that of the note's lines, and then that of its words."""
    last = [(dates.last(note), doubt) for doubt in doubts]
    first = [(dates.first(note, doubt[1]), doubt) for doubt in doubts]
    return [each for each in (*last, *(each for each in first if each not in last)) if each[0]]
