"""What one edit, or one commit, means for the notes."""

from collections.abc import Collection, Sequence

from shiftkit.evidence.model import Mark, Note, is_within
from shiftkit.evidence.review import review
from shiftkit.workspace.state import State

_BUDGET = 0.5


def outdated_by(state: State, notes: Sequence[Note], paths: Collection[str], budget: float = _BUDGET) -> list[Mark]:
    """The notes that are outdated by what now stands in these files."""
    marks = review(state, notes, budget=budget, scope="events").marks
    return [mark for mark in marks if mark.grade == "outdated" and any(_bears(mark, path) for path in paths)]


def _bears(mark: Mark, path: str) -> bool:
    return any(is_within(path, each) for each in mark.paths)


def steps_like(state: State, notes: Sequence[Note], commit: str = "HEAD", budget: float = _BUDGET) -> list[Mark]:
    """The steps that this commit may have finished."""
    wanted = state.tree.head if state.tree and commit == "HEAD" else state.git.commit_id(commit)
    marks = review(state, notes, budget=budget, scope="events").marks if wanted else []
    return [mark for mark in marks if mark.grade == "maybe_done" and mark.note.role == "step" and mark.commit == wanted]
