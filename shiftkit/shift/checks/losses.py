"""Notes that vanished from the status file, and writes that git took away."""

from collections.abc import Iterator, Sequence

from shiftkit.base.errors import Place
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import msg, msg_plural
from shiftkit.base.records import Record, text_of
from shiftkit.base.text import clip, some_of
from shiftkit.notes.vanished import vanished
from shiftkit.shift.checks.survey import Survey
from shiftkit.workspace.folds.ledger import Edit, edits_of
from shiftkit.workspace.kept_writes import lost_writes
from shiftkit.workspace.state import State

_MEND = "shiftkit check --restore"


def about_vanished(state: State, edits: Sequence[Edit]) -> str:
    names = [msg("the goal") if edit.role == "goal" else clip(edit.text, 50) for edit in edits]
    return msg_plural(
        "{count} note is gone from {file} (`{mend}` if not meant): {notes}",
        "{count} notes are gone from {file} (`{mend}` if not meant): {notes}",
        len(edits),
        file=state.paths.status,
        mend=_MEND,
        notes=some_of(names, 8),
    )


def vanished_notes(survey: Survey) -> Iterator[Finding]:
    """A hand edit wins, so this only warns, and only until the next relay."""
    state = survey.state
    if edits := vanished(state, state.unrelayed()):
        message = about_vanished(state, edits)
        yield Finding("vanished", Urgency.DAMAGE, message, Place(state.paths.status), _MEND, warning=True)


def writes_taken_away(survey: Survey) -> Iterator[Finding]:
    state = survey.state
    if records := [record for lost in lost_writes(state) for record in (*lost.trail, *lost.facts)]:
        said = [clip(text, 50) for text in dict.fromkeys(text for record in records for text in _said(record)) if text]
        message = msg(
            "A stash or reset took away saved notes (`{mend}` if not meant): {notes}",
            mend=_MEND,
            notes=some_of(said or [record["id"] for record in records], 8),
        )
        yield Finding("writes_lost", Urgency.DAMAGE, message, Place(state.paths.trail), _MEND, warning=True)


def _said(record: Record) -> list[str]:
    edits = (edit.text for edit in edits_of(record) if edit.op in ("add", "first", "tried"))
    return [*(text_of(record, key) for key in ("summary", "text", "goal")), *edits]
