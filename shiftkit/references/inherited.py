"""The baseline of a line that was typed by hand, for the write that first records it."""

from collections.abc import Sequence
from contextlib import suppress

from shiftkit.git.timed import OutOfTime, Timed
from shiftkit.references.baselines import baselines
from shiftkit.references.model import Baseline, Note
from shiftkit.references.ties import terms_of, ties_of
from shiftkit.references.trees import Past, Tree
from shiftkit.store.secrets import mask
from shiftkit.workspace.state import State

_BUDGET = 2.0
_MOST_TIES = 16


def inherited(state: State, notes: Sequence[Note]) -> list[Baseline]:
    """For notes of one file: as of the commit that wrote each, or of now. Empty where the time ran out."""
    git = Timed(state.root, _BUDGET)
    found: dict[Note, Baseline] = {}
    with suppress(OutOfTime):
        lines = git.origins(notes[0].file) if state.tree and state.tree.head else []
        by_origin: dict[str, list[Note]] = {}
        for note in notes:
            commits = set(lines[note.line - 1 : max(note.line, note.last)]) if note.line else set()
            origin = min(commits, default="") if len(commits) < 2 or "" in commits else git.newest(commits)
            by_origin.setdefault(origin, []).append(note)
        if new := by_origin.pop("", []):
            found.update(zip(new, baselines(state, [note.text for note in new]), strict=True))
        now = Tree(state, git)
        for origin, its in by_origin.items():
            past = Past(now, origin)
            past.search(terms_of(its))
            found.update((note, _as_of(origin, note, past)) for note in its)
    return [found.get(note, {}) for note in notes]


def _as_of(origin: str, note: Note, past: Past) -> Baseline:
    ties = [tie for tie in ties_of(note, past) if mask(tie.value) == tie.value and "".join(tie).isprintable()]
    return {"at": origin[:12]} | ({"ties": [list(filter(None, tie)) for tie in ties[:_MOST_TIES]]} if ties else {})
