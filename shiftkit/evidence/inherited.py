"""The baseline of a line that was typed by hand, for the write that first records it."""

from collections.abc import Sequence
from contextlib import suppress

from shiftkit.base.git.runner import OutOfTime
from shiftkit.evidence.baselines import BUDGET, baselines, stored
from shiftkit.evidence.model import Baseline, Note
from shiftkit.evidence.origins import Origins
from shiftkit.evidence.ties import terms_of, ties_of
from shiftkit.evidence.trees import Past, Tree
from shiftkit.workspace.state import State


def inherited(state: State, notes: Sequence[Note]) -> list[Baseline]:
    """As of the commit that wrote each, or of now. Empty where the time ran out."""
    now = Tree(state, state.git.within(BUDGET))
    origins = Origins(now)
    found: dict[Note, Baseline] = {}
    with suppress(OutOfTime):
        by_origin: dict[str, list[Note]] = {}
        for note in notes:
            by_origin.setdefault(origins.of(note), []).append(note)
        if new := by_origin.pop("", []):
            found.update(zip(new, baselines(state, [note.text for note in new]), strict=True))
        now.expect(terms_of(note for its in by_origin.values() for note in its))
        for origin, its in by_origin.items():
            past = Past(now, origin)
            past.search(terms_of(its))
            found.update((note, stored(origin, "", ties_of(note, past))) for note in its)
    return [found.get(note, {}) for note in notes]
