"""`capture`: save as the work goes."""

from functools import partial
from typing import NamedTuple

from shiftkit.base.records import Record, heads, new_id, text_of
from shiftkit.notes.approvals import vetted
from shiftkit.notes.facts.typed import record_typed
from shiftkit.notes.hand_edits import hand_edits
from shiftkit.shift.keeping import is_news, typed_baselines, written_baselines
from shiftkit.shift.note_writer import NoteWriter
from shiftkit.shift.notes import Notes
from shiftkit.shift.render.counts import EndedNotes, capture_lines
from shiftkit.workspace import obstacles
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write
from shiftkit.workspace.conversations import roster
from shiftkit.workspace.folds.ledger import baseline_fields, edits_of
from shiftkit.workspace.folds.shifts import SHIFT_KINDS
from shiftkit.workspace.identity import Party
from shiftkit.workspace.retries import call_fields, earlier_answer
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import current_stream, goal_of, stay_in_stream


class Capture(NamedTuple):
    """`id` is None when there was nothing to save. `facts` are the ids of those it recorded."""

    id: str | None
    facts: tuple[str, ...]
    lines: tuple[str, ...]
    stream: str | None = None
    closed: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()


def capture(state: State, notes: Notes, key: str | None) -> Capture:
    with write(state, key=key, request=notes) as changes:
        record = changes.repeat or save_notes(changes, notes)
        if record and record in changes.state.trail.added:
            changes.keyed(record)
    roster.note_capture(changes.state, record)
    stay_in_stream(changes.state)
    lines = (*capture_lines(record, changes.state.say), *changes.remarks)
    records, stream = [record] if record else [], current_stream(changes.state) or None
    return Capture(record["id"] if record else None, recorded_facts(records), lines, stream, *EndedNotes.by(records))


def recorded_facts(records: list[Record]) -> tuple[str, ...]:
    edits = (edit for record in records for edit in edits_of(record))
    return tuple(edit.key for edit in edits if (edit.op, edit.role) == ("add", "facts"))


def shift_fields(state: State) -> Record:
    """What places a new capture, relay or tidy in the trail: its shift and stream, and the records it follows."""
    own = [r for r in state.unrelayed() if r["kind"] == "capture" and Party.of(r).same(state.me)]
    shift = text_of(own[-1], "shift") if own else new_id("s")
    after = [record["id"] for record in heads(state.trail.of_kind(*SHIFT_KINDS))]
    return {"shift": shift, "after": after, "stream": current_stream(state)}


def save_notes(changes: Changes, notes: Notes, *, kind: str = "capture") -> Record | None:
    """Record the hand edits and the notes. Returns the record that holds them: an earlier one, for a retry."""
    status_name = changes.state.paths.status
    obstacles.refuse(f for f in obstacles.missing_files(changes.state) if f.place and f.place.file == status_name)
    by_hand = hand_edits(changes.state)
    baselines = typed_baselines(changes.state, by_hand.edits, by_hand.adopted)
    typed = [*by_hand.edits, *record_typed(changes)]
    for feature in changes.state.features():
        feature.on_capture(changes)
    if not (typed or by_hand.adopted or any(notes)):
        return None
    earlier = earlier_answer(changes.state, _call(changes.state, notes), "capture") if any(notes) else None
    if earlier and not typed and not (notes.keep and is_news(changes.state, notes.keep)):
        return earlier
    writer = NoteWriter(changes)
    writer.enter(typed, by_hand.adopted)
    told = _vetted(changes, notes)
    writer.apply(told)
    fields: Record = {"found": by_hand.adopted, "edits": [edit.to_json() for edit in writer.edits]}
    fields |= baseline_fields(baselines | written_baselines(changes, writer.edits) | writer.kept)
    said = {"summary": told.summary, "goal": told.goal} | (_call(changes.state, notes) if any(notes) else {})
    return changes.add_to_trail(changes.draft(kind, "c", **shift_fields(changes.state), **fields, **said))


def _vetted(changes: Changes, notes: Notes) -> Notes:
    vet = partial(vetted, changes)
    return notes._replace(
        summary=vet(notes.summary),
        goal=vet(notes.goal),
        done=tuple(map(vet, notes.done)),
        next=tuple(map(vet, notes.next)),
        next_first=tuple(map(vet, notes.next_first)),
        pitfalls=tuple(map(vet, notes.pitfalls)),
        facts=tuple(vet(each) if isinstance(each, str) else each | {"text": vet(each["text"])} for each in notes.facts),
    )


def _call(state: State, notes: Notes) -> Record:
    """The notes, with what a hand edit can change and the trail does not track: the goal and the order of steps."""
    steps = [step.text for step in state.status.steps()]
    # The same words mean something else in another stream, and so do a take and a dead end in another conversation.
    where = [current_stream(state), state.me.session if notes.take or notes.tried else ""]
    return call_fields(state, [notes, goal_of(state), steps, *filter(None, where)])
