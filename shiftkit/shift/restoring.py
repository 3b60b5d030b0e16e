"""`check --restore`: bring back the writes that git took away, and the notes that vanished."""

from collections.abc import Sequence

from shiftkit.base.records import Record, text_of
from shiftkit.notes.streams import begin_stream
from shiftkit.notes.vanished import vanished
from shiftkit.shift.capture import save_notes
from shiftkit.shift.notes import Notes
from shiftkit.status.document import Document
from shiftkit.status.merge import merge
from shiftkit.status.outline import Role
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.folds.ledger import Edit, edits_of
from shiftkit.workspace.folds.shifts import SHIFT_KINDS, unrelayed
from shiftkit.workspace.kept_writes import lost_writes
from shiftkit.workspace.streams import current_stream


def restore_losses(changes: Changes, *, has_restored: bool) -> tuple[list[str], list[str]]:
    """Returns the ids of the records and the texts of the notes that it brought back.

    Where nothing else is missing, it goes back past a relay that nothing has followed, which may have told of a loss.
    """
    found = _restore_writes(changes, before_relay=False), _restore_notes(changes, changes.state.unrelayed())
    shifts = changes.state.trail.of_kind(*SHIFT_KINDS)
    if any(found) or has_restored or not shifts or shifts[-1]["kind"] != "relay":
        return found
    return _restore_writes(changes, before_relay=True), _restore_notes(changes, unrelayed(shifts[:-1]))


def _restore_writes(changes: Changes, *, before_relay: bool) -> list[str]:
    restored: list[str] = []
    for lost in lost_writes(changes.state, before_relay=before_relay):
        state, read = changes.state, changes.state.outlines.read
        records = [*lost.facts, *lost.trail]
        changes.copy_in(
            facts=[record for record in lost.facts if not state.facts.has(record["id"])],
            trail=[record for record in lost.trail if not state.trail.has(record["id"])],
        )
        for package in filter(None, map(state.package_of, records)):
            if not state.path(package).exists() and (text := text_of(lost.packages, package)):
                changes.packages[package] = text
        before = lost.before if lost.before or not lost.after else changes.status.text
        merged = merge(before, changes.status.text, lost.after, read, prefer_ours=True)
        changes.status = Document(merged.text, read)
        restored += [record["id"] for record in records]
    return restored


def _restore_notes(changes: Changes, records: Sequence[Record]) -> list[str]:
    state = changes.state
    if not (edits := vanished(state, records)):
        return []
    homes = {
        e.label: text_of(r, "stream") for r in state.trail.recent() for e in edits_of(r) if e.op in ("add", "first")
    }
    for edit in edits:
        _put_back(changes, edit, homes.get(edit.label, "") if edit.role == "next" else "")
    # A step whose loss was recorded counts as closed until a command opens it again.
    steps = tuple(edit.text for edit in edits if edit.role == "next" and edit.item in state.ledger.closed)
    save_notes(changes, Notes(next=steps))
    return [edit.text for edit in edits]


def _put_back(changes: Changes, edit: Edit, stream: str) -> None:
    language = changes.state.file_language
    if edit.role == "goal":
        changes.status = changes.status.with_field("goal", edit.text, language)
        return
    role: Role = "next" if edit.role == "next" else "pitfalls"
    begin_stream(changes, stream if stream == current_stream(changes.state) else "")
    status = changes.status.add(role, [edit.text], language, stream=stream)
    item = next((each for each in status.items(role) if each.text == edit.text), None)
    changes.status = status.splice(item.end, item.end, edit.below.splitlines()) if item and edit.below else status
