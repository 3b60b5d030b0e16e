"""Facts, pitfalls and dead ends: first those that bear on the work in hand, then the newest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shiftkit.base.phrases import noted
from shiftkit.base.records import maps_of
from shiftkit.base.terms import likeness, terms
from shiftkit.notes.facts.doubt import Fact, assess, assess_quickly, describe
from shiftkit.notes.facts.recording import split_line
from shiftkit.notes.facts.typed import typed_lines, under_own_heading
from shiftkit.notes.hand_edits import is_past
from shiftkit.notes.identity import identify
from shiftkit.notes.steps import TRIED
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.render.ages import age_mark
from shiftkit.shift.render.budget import Entry, Part, bullet
from shiftkit.shift.render.notes_file import NotesFile
from shiftkit.shift.render.relevance import Subject
from shiftkit.status.outline import Item, Role
from shiftkit.workspace.feature import BriefingOrder
from shiftkit.workspace.folds.facts import Statement, fold_facts
from shiftkit.workspace.folds.ledger import edits_of
from shiftkit.workspace.state import State

_NEWEST_FACTS = 8
_MOST_PITFALLS = 25
_MOST_DATED = 100
_REPEATS = 0.6
_BEARING, _PITFALL, _DOUBTFUL, _DECIDED = 10, 4, 5, 10


class _DeadEnd(NamedTuple):
    text: str
    at: str


_Note = Item | _DeadEnd | Fact


def own_items(state: State, role: Role) -> list[Item]:
    """Those that shiftkit wrote, or that stand under its heading. The others are told under their own."""
    ours = set(under_own_heading(state, role))
    names = identify(state, role).names.items()
    return [item for item, name in names if item in ours or state.ledger.is_ours(name.label)]


def _weight_of(fact: Fact) -> float:
    return _DECIDED if "decision" in fact.tags else _DOUBTFUL if fact.state == "doubtful" else 2


class Known:
    """Each note is told once: `bearing_on` takes it out of the lists that `parts` gives."""

    def __init__(self, found: Survey, file: NotesFile) -> None:
        self._found, self._state, self._file = found, found.state, file
        state = found.state
        pitfalls = own_items(state, "pitfalls")
        self._pitfalls = [item for item in pitfalls[::-1] if not is_past(state, item) and not file.is_added(item)]
        self._typed = [each for each in typed_lines(state) if not file.is_added(each.item)]
        edited = {each.corrects.id for each in self._typed if each.corrects}
        self._facts = [fact for fact in found.facts[::-1] if fact.id not in edited]
        self._older, self._told = found.older_facts, {fact.id for fact in found.facts}
        booked = (item for item in state.status.items("facts") if split_line(item.text)[1] or self._cites(item))
        for item in booked:
            file.claim(item.start, item.text_end)
        for item in (*(each for each in pitfalls if not file.is_added(each)), *(each.item for each in self._typed)):
            file.claim(item.start, item.end)

    def _cites(self, item: Item) -> bool:
        """Whether a hand-kept line only repeats a recorded fact, which it names by that fact's own id."""
        name = re.match(r"\W*([A-Za-z]+-\d+)", item.text)
        fact = name and self._state.statements.get(name[1])
        return bool(fact and likeness(set(terms(fact.text)), set(terms(item.text))) >= _REPEATS)

    def bearing_on(self, subject: Subject, most: int) -> list[Entry]:
        recalled = self._recalled(subject)
        old_facts = [fact for fact in assess_quickly(self._state, recalled)[::-1] if fact.holds]
        notes: list[_Note] = [*self._pitfalls, *self._dead_ends(subject), *self._facts, *old_facts]
        scores = subject.scores([self._words(note) for note in notes])
        ranked = sorted((at for at, score in enumerate(scores) if score), key=lambda at: -scores[at])
        chosen = [notes[at] for at in ranked[:most]]
        older = [note.id for note in chosen if isinstance(note, Fact) and note.id not in self._told]
        if older:
            # Only those that are told are worth checking against the code.
            checked = {fact.id: fact for fact in assess(self._state, {name: recalled[name] for name in older})}
            chosen = [checked.get(note.id, note) if isinstance(note, Fact) else note for note in chosen]
        self._told.update(older, (note.text for note in chosen))
        self._older -= len(older)
        self._pitfalls = [item for item in self._pitfalls if item not in chosen]
        self._facts = [fact for fact in self._facts if fact not in chosen]
        return [self._entry(note, _BEARING)._replace(lines=range(0)) for note in chosen]

    def parts(self) -> Iterator[Part]:
        say, file = self._state.say, self._file
        pitfalls = [self._entry(item, _PITFALL, dated=at < _MOST_DATED) for at, item in enumerate(self._pitfalls)]
        yield Part(BriefingOrder.PITFALLS, say("Pitfalls"), pitfalls, file.name, most=_MOST_PITFALLS)
        facts = sorted(self._facts, key=lambda fact: fact.state != "doubtful")
        entries = [bullet(each.words, _DOUBTFUL) for each in self._typed]
        most = len(entries) + sum(fact.state == "doubtful" for fact in facts) + _NEWEST_FACTS
        # Only a larger budget reaches further down the list.
        listed = facts[:most] if self._found.older_facts else facts
        entries += [self._entry(fact, _weight_of(fact)) for fact in listed]
        unlisted = self._older + len(facts) - len(listed)
        yield Part(BriefingOrder.FACTS, say("Facts"), entries, "`shiftkit fact list`", unlisted, most)

    def _words(self, note: _Note) -> str:
        if isinstance(note, Fact):
            return " ".join((note.text, *note.tags, *note.evidence, *note.watch)).replace("#", " ")
        return self._file.document.block(note) if isinstance(note, Item) else note.text

    def _entry(self, note: _Note, weight: float, *, dated: bool = True) -> Entry:
        state = self._state
        if isinstance(note, Item):
            return bullet(self._file.in_one_line(note, dated=dated), weight, range(note.start, note.end))
        if isinstance(note, _DeadEnd):
            return bullet(age_mark(state, note.at) + state.say.pick(TRIED) + note.text, weight)
        checked = state.statements[note.id].checked["at"] if note.id in state.statements else note.at
        return bullet(state.say.render(noted(age_mark(state, checked) + describe(note, state.say), note.id)), weight)

    def _recalled(self, subject: Subject) -> dict[str, Statement]:
        """Facts that are too old for the working set."""
        if not self._found.older_facts:
            return {}
        statements = fold_facts(subject.recall(self._state.facts))
        return {name: each for name, each in statements.items() if name not in self._told and each.state == "current"}

    def _dead_ends(self, subject: Subject) -> list[_DeadEnd]:
        """Those that no longer stand under the step in hand."""
        trail = self._state.trail
        older = subject.recall(trail, b'"tried"') if trail.has_older and trail.may_mention('"tried"') else []
        records = (r for r in (*older, *trail.recent()) if any(e.get("op") == "tried" for e in maps_of(r, "edits")))
        tried = {edit.text: record["at"] for record in records for edit in edits_of(record) if edit.op == "tried"}
        standing = "\n".join(note for step in self._found.steps.mine[:5] for note in step.notes)
        return [
            _DeadEnd(*each) for each in reversed(tried.items()) if each[0] not in standing and each[0] not in self._told
        ]
