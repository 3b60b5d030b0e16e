"""The values that go into a review of notes, and come out of it."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from shiftkit.base.records import texts_of

Grade = Literal["outdated", "maybe_done"]
# A `gap` tells of something missing or broken. `history` tells what happened, and so stays true.
Role = Literal["step", "gap", "note", "history"]
Baseline = dict[str, Any]
# The `context` of a line in a code block.
FENCED = "```"


class Note(NamedTuple):
    """`line` and `last` count from 1. Without a recorded `baseline`, git is asked when those lines were written.

    `context` is the text that the note stands under, and `key` is the caller's own name for it.
    """

    file: str
    line: int
    text: str
    role: Role = "note"
    last: int = 0
    baseline: Baseline | None = None
    context: str = ""
    key: str = ""


class Mark(NamedTuple):
    """One piece of evidence. Its `token` is the same in every clone, for as long as the evidence is.

    `paths` are the files that the evidence is in.
    """

    note: Note
    grade: Grade
    reason: str
    commit: str | None
    token: str
    paths: tuple[str, ...] = ()

    @property
    def is_kept(self) -> bool:
        """Whether someone has said that the note holds in spite of this evidence."""
        return self.token in texts_of(self.note.baseline or {}, "kept")


class Review(NamedTuple):
    """`unknown` says what could not be checked, once for each cause."""

    marks: list[Mark]
    unknown: list[str]


class Evidence(NamedTuple):
    """What became of `subject`, in a form that a cache can hold. `wording.reason` has the kinds."""

    kind: str
    subject: str
    detail: str = ""
    paths: Sequence[str] = ()
    commit: str | None = None


def is_within(path: str, place: str) -> bool:
    return path == place or (place.endswith("/") and path.startswith(place))
