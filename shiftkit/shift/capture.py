"""`capture`: save as the work goes."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from shiftkit.base.records import Record, heads, new_id, text_of, texts_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.notes.approvals import vetted
from shiftkit.notes.conditions import probes_of, title_of
from shiftkit.notes.facts.typed import record_typed
from shiftkit.notes.fragments import closable
from shiftkit.notes.hand_edits import hand_edits
from shiftkit.notes.steps import follow_step_in_hand
from shiftkit.shift.keeping import is_news, typed_baselines, written_baselines
from shiftkit.shift.note_writer import NoteWriter
from shiftkit.shift.notes import Notes
from shiftkit.shift.render.counts import EndedNotes, capture_lines
from shiftkit.workspace import obstacles
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write
from shiftkit.workspace.conversations import roster
from shiftkit.workspace.folds.ledger import baseline_fields, edits_in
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
    still_open: tuple[str, ...] = ()


class Proved(NamedTuple):
    """What came of the probes of the steps that a call was to close. `records` has the one that closed some."""

    records: Sequence[Record] = ()
    still_open: tuple[str, ...] = ()
    remarks: Sequence[str] = ()


def capture(state: State, notes: Notes, key: str | None) -> Capture:
    with write(state, key=key, request=notes) as changes:
        record = changes.repeat or save_notes(changes, notes)
        if record and record in changes.state.trail.added:
            changes.keyed(record)
    roster.note_capture(changes.state, record)
    stay_in_stream(changes.state)
    records, stream = [record] if record else [], current_stream(changes.state) or None
    proved = close_proven(changes.state, notes, records)
    records += proved.records
    follow_step_in_hand(state.reread() if proved.records else changes.state, edits_in(records))
    lines = (*capture_lines(records, changes.state.say), *proved.remarks, *changes.remarks)
    name = record["id"] if record else None
    return Capture(name, recorded_facts(records), lines, stream, *EndedNotes.by(records), proved.still_open)


def close_proven(
    state: State, notes: Notes, saved: Sequence[Record], just_run: Sequence[ProbeResult] = (), *, run: bool = True
) -> Proved:
    """Once the notes are `saved` and the lock is free: close the steps whose probes pass. A tick by hand stands."""
    ticked = [edit.text for edit in edits_in(saved) if edit.hand and edit.op == "close"]
    asked = _awaiting_proof(state, saved)
    if not any(probes_of(text, state.settings) for text in [*asked, *ticked]):
        return Proved()
    from shiftkit.notes.proof import still_open, unproven

    failed, say = unproven(state, [*asked, *ticked], just_run, None if run else lambda _: ()), state.say
    remarks = [
        still_open(step, why, say)
        if step in asked
        else say("Ticked by hand, but not shown: {step}. {why}", step=clip(title_of(step), 60), why=why)
        for step, why in failed.items()
    ]
    record = None
    if shown := [step for step in asked if step not in failed]:
        with write(state) as changes:
            record = save_notes(changes, Notes(close=_awaiting_proof(changes.state, saved)), shown=shown, call=notes)
        remarks += changes.remarks
    return Proved([record] if record else [], tuple(step for step in asked if step in failed), remarks)


def _awaiting_proof(state: State, saved: Sequence[Record]) -> tuple[str, ...]:
    asked = [text for record in saved for text in texts_of(record, "unproven")]
    return tuple(dict.fromkeys(s.text for s in closable(state.status) if mask(s.text) in asked)) if asked else ()


def recorded_facts(records: list[Record]) -> tuple[str, ...]:
    edits = edits_in(records)
    return tuple(edit.key for edit in edits if (edit.op, edit.role) == ("add", "facts"))


def shift_fields(state: State) -> Record:
    """What places a new capture, relay or tidy in the trail: its shift and stream, and the records it follows."""
    own = [r for r in state.unrelayed() if r["kind"] == "capture" and Party.of(r).same(state.me)]
    shift = text_of(own[-1], "shift") if own else new_id("s")
    after = [record["id"] for record in heads(state.trail.of_kind(*SHIFT_KINDS))]
    return {"shift": shift, "after": after, "stream": current_stream(state)}


def save_notes(
    changes: Changes, notes: Notes, *, kind: str = "capture", shown: Sequence[str] = (), call: Notes | None = None
) -> Record | None:
    """Record the hand edits and the notes. Returns the record that holds them: an earlier one, for a retry.

    A step that names a probe is closed only if it is among those `shown`. `call` is the one that these notes finish.
    """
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
    if earlier and not (typed or shown) and not (notes.keep and is_news(changes.state, notes.keep)):
        return earlier
    writer = NoteWriter(changes, shown)
    writer.enter(typed, by_hand.adopted)
    told = _vetted(changes, notes)
    writer.apply(told)
    fields: Record = {"found": by_hand.adopted, "edits": [edit.to_json() for edit in writer.edits]}
    fields |= baseline_fields(baselines | written_baselines(changes, writer.edits) | writer.kept)
    fields["unproven"] = list(map(mask, writer.unproven))
    said = {"summary": told.summary, "goal": told.goal} | (_call(changes.state, call or notes) if any(notes) else {})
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
