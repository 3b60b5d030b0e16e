"""The steps that a step comes after."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from shiftkit.base.errors import BadInput
from shiftkit.notes.conditions import Clause, order_clauses
from shiftkit.notes.fragments import GONE, holds, match
from shiftkit.status.outline import Item
from shiftkit.workspace.folds.ledger import edits_of
from shiftkit.workspace.folds.shifts import SHIFT_KINDS
from shiftkit.workspace.other_notes import read_only_notes
from shiftkit.workspace.state import State


def named_steps(state: State, text: str, notes: Sequence[str] = ()) -> dict[Clause, Item | None]:
    """The step that each order clause names, open or finished. Words that fit none, or several open ones, name none."""
    # Under a step, only a line that is nothing but the clause speaks for the whole of it.
    below = (clause for note in notes for clause in order_clauses(note) if note.lstrip("*").startswith(clause.whole))
    return {clause: _named(state, clause.words, text) for clause in (*order_clauses(text), *below)}


def _named(state: State, words: str, own: str) -> Item | None:
    steps = [step for step in _listed(state) if step.text != own]
    with suppress(BadInput):
        return match(words, steps, prefer=[step for step in steps if not step.done]) or match(
            words, _ended(state, words)
        )
    return None


def _listed(state: State) -> Iterator[Item]:
    """Of two with one text the first counts, so the status file has the last word on a step that it copied."""
    for notes in (state.status, *read_only_notes(state).values()):
        yield from sorted(notes.items("next"), key=lambda step: step.done)


def _ended(state: State, words: str) -> list[Item]:
    """A closed step leaves the file after a day, and a dropped one at once."""
    edits = (edit for record in state.trail.of_kind(*SHIFT_KINDS) for edit in edits_of(record))
    ended = (edit.text for edit in edits if edit.role == "next" and edit.op in ("close", "drop"))
    return [Item("next", text, GONE, GONE, done=True) for text in ended if holds(text, words)]


def circle(state: State) -> list[str]:
    """Open steps that wait for one another, the first of them again at the end. Empty if there are none."""
    named = {step.text: named_steps(state, step.text, step.children) for step in _listed(state) if not step.done}
    earlier = {text: [step.text for step in each.values() if step] for text, each in named.items() if each}
    if earlier:
        from graphlib import CycleError, TopologicalSorter

        try:
            TopologicalSorter(earlier).prepare()
        except CycleError as error:
            return list(reversed(error.args[1]))
    return []
