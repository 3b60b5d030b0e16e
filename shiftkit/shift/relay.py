"""`relay`: save the notes, run the probes with no lock held, then write the package."""

from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.findings import Finding
from shiftkit.base.records import Record, text_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import MAX_COLUMNS, clip, one_line
from shiftkit.evidence.drift.changes import find_drift
from shiftkit.evidence.drift.figures import refresh_figures
from shiftkit.evidence.drift.position import position, printable, without_repeats
from shiftkit.evidence.probes import occasions
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.notes.added import seen_fields
from shiftkit.notes.conditions import probes_of
from shiftkit.notes.fragments import closable
from shiftkit.notes.hand_edits import hand_edit
from shiftkit.notes.identity import identify
from shiftkit.notes.steps import Step, Steps, open_steps
from shiftkit.notes.takes import takes
from shiftkit.shift import publishing
from shiftkit.shift.capture import Proved, close_proven, recorded_facts, save_notes, shift_fields
from shiftkit.shift.checks import wording
from shiftkit.shift.checks.catalogue import findings
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.interrupted import files_of_relay, stand_in
from shiftkit.shift.note_writer import NoteWriter
from shiftkit.shift.notes import Notes
from shiftkit.shift.packaging import relay_package, sort_lines, with_open_steps_together
from shiftkit.shift.render import glance
from shiftkit.shift.render.counts import EndedNotes, count_edits, is_unverified
from shiftkit.shift.render.relay_line import relay_line
from shiftkit.shift.render.report import keep_command, more_in_briefing, next_line
from shiftkit.status.outline import UNVERIFIED
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import rehearse, write
from shiftkit.workspace.contents import Contents
from shiftkit.workspace.conversations import roster
from shiftkit.workspace.folds.ledger import edits_in
from shiftkit.workspace.identity import Party
from shiftkit.workspace.other_notes import all_notes
from shiftkit.workspace.retries import earlier_answer
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import all_located, current_stream, stay_in_stream

_MOST_CHANGED = 50
_MAX_LINES = 10


class Relay(NamedTuple):
    """`lines` is the summary as printed, and `remarks` has all that it may have had to cut. A dry run has a `diff`."""

    id: str | None
    package: str | None
    facts: tuple[str, ...]
    next: tuple[Step, ...]
    probes: tuple[ProbeResult, ...]
    committed: bool
    remarks: tuple[str, ...]
    lines: tuple[str, ...]
    diff: str | None = None
    stream: str | None = None
    closed: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()
    still_open: tuple[str, ...] = ()


class _Ended(NamedTuple):
    """A retry has no `captures`. `steps` are those left, with any that came back still flagged.

    `left` is the project as the shift left it, before the relay's own record.
    """

    record: Record
    captures: list[Record]
    steps: Steps
    left: State
    figures: Sequence[Finding] = ()


def relay(
    state: State,
    notes: Notes,
    *,
    probes: bool,
    commit: bool | None,
    stand_in_for: str | None,
    key: str | None,
    results: tuple[ProbeResult, ...] | None = None,
) -> Relay:
    """`results` are those of probes that the caller has just run, in place of a run of the relay's own."""
    commit = state.settings[schema.RELAY_COMMIT] if commit is None else commit
    request, remarks = [notes, stand_in_for], []
    saved: list[Record] = []
    proved, runs_due = Proved(), results is None and probes and bool(occasions.due(state, "relay"))
    saves_first = runs_due or (results is None and _may_need_proof(state, notes))
    if saves_first:
        # The notes are on disk before the first probe starts.
        with write(state, key=key, request=request) as saving:
            if not saving.repeat:
                (stand_in_for, saved), remarks = _save(saving, notes, stand_in_for), saving.remarks
                # Whatever would refuse the second write must refuse this one.
                occasions.budget_for(state, "relay")
                refresh_figures(Changes(saving.state))
        results = () if saving.repeat else occasions.run_for(saving.state, "relay", enabled=probes)
        proved = close_proven(saving.state, notes, saved, results, run=probes)
        saved, remarks = [*saved, *proved.records], [*proved.remarks, *remarks]
    elif results is None:
        results = occasions.run_for(state, "relay", enabled=False)
    if state.git.location is None:
        # Large files that are new are read now, and not under the lock.
        Contents(state).snapshot()
    with write(state, key=key, request=request) as changes, state.git.reading_ahead():
        if changes.repeat:
            ended, results = _Ended(changes.repeat, [], open_steps(changes.state), changes.state), ()
        else:
            if saves_first:
                # Someone may have edited the file while the probes ran.
                save_notes(changes, Notes())
            else:
                stand_in_for, saved = _save(changes, notes, stand_in_for)
            ended = _end(changes, results, stand_in_for)
    named = EndedNotes.by(saved)
    remarks = [*named.lines(changes.state.say), *remarks, *changes.remarks]
    if not changes.repeat:
        # The notes are reviewed only once the lock is free, with their lines where the relay has put them.
        survey = Survey(ended.left.planned(status=changes.status), results)
        remarks[:0] = _warnings(survey, ended)
        glance.recount(changes.state, survey)
        roster.end_shifts(changes.state, ended.record)
    stay_in_stream(changes.state)
    answer = _answer(changes.state, ended, results, remarks, commit)
    return answer._replace(**named._asdict(), still_open=proved.still_open)


def _may_need_proof(state: State, notes: Notes) -> bool:
    documents = all_notes(state).values() if notes.close else [state.status]
    steps = (step.text for each in documents for step in (*each.items("next"), *closable(each)))
    return any(probes_of(text, state.settings) for text in (*steps, *notes.next, *notes.next_first))


def preview_relay(state: State, notes: Notes, stand_in_for: str | None) -> Relay:
    """What a relay would write. No probe runs."""
    results = occasions.run_for(state, "relay", enabled=False)
    with rehearse(state) as changes:
        stand_in_for, saved = _save(changes, notes, stand_in_for)
        changes.remarks += close_proven(changes.state, notes, saved, run=False).remarks
        ended = _end(changes, results, stand_in_for)
    diff = publishing.diff_of(changes)
    lines = (*diff.splitlines(), state.say("Dry run: nothing was written, and no probe ran."))
    remarks, stream = (
        (*_warnings(Survey(ended.left, results), ended), *changes.remarks),
        current_stream(changes.state) or None,
    )
    return Relay(None, None, (), ended.steps.mine, results, False, remarks, lines, diff, stream)


def _warnings(survey: Survey, ended: _Ended) -> list[str]:
    found = [*findings(survey, "relay"), *ended.figures]
    return [notice.text for notice in wording.notices(found, survey.state.say)]


def _save(changes: Changes, notes: Notes, stand_in_for: str | None) -> tuple[str | None, list[Record]]:
    """Returns the name of the agent whose shift is being closed, as it spelt it, and the record of the notes."""
    if stand_in_for is not None:
        survey = Survey(changes.state)
        stand_in_for, left = stand_in(changes.state, survey.contents, survey.drift, stand_in_for)
        notes = notes._replace(unverified=(*notes.unverified, *left)) if left else Notes()
    record = save_notes(changes, notes)
    return stand_in_for, [record] if record else []


def _end(changes: Changes, results: tuple[ProbeResult, ...], stand_in_for: str | None) -> _Ended:
    refreshed = refresh_figures(changes)
    state, survey = changes.state, Survey(changes.state, results)
    drift = find_drift(state, survey.contents)
    # This relay has now reported the closed steps that are open again, and from here on the file wins.
    steps = identify(state, "next").names.items()
    back = [
        hand_edit("reopen", item, name) for item, name in steps if not item.done and name.key in state.ledger.closed
    ]
    pending = state.unrelayed()
    probed = {"probes": {result.name: result.state for result in results}} if results else {}
    earlier, stream = earlier_answer(state, probed, "relay"), current_stream(state)
    if (
        earlier
        and pending == [earlier]
        and text_of(earlier, "stream") == stream
        # A conversation hands on what it took by a relay of its own.
        and (Party.of(earlier).same(state.me) or not any(take.holder == state.me for take in takes(state).values()))
        and not (back or changes.key_fields or drift.files or drift.unknown)
    ):
        return _Ended(earlier, [], survey.steps, state, refreshed)

    captures = [record for record in pending if record["kind"] == "capture"]
    own = [capture for capture in captures if Party.of(capture).is_named(stand_in_for or state.me.name)]
    own = [capture for capture in own if text_of(capture, "stream") == stream] or (own if stand_in_for else [])
    said = next((text for capture in reversed(own) if (text := text_of(capture, "summary"))), "")
    writer = NoteWriter(changes)
    changed = files_of_relay(state, survey.contents, drift, stand_in_for)
    has_progress = any((edit.role, edit.op) == ("progress", "add") for edit in edits_in(captures))
    if said and not has_progress and not _only_moved_handoffs(state, changed):
        writer.add("progress", [said])
    flagging = changes.state.ledger
    edits = [edit.to_json() for edit in (*writer.edits, *back)]
    who = {"summary": said, "for": stand_in_for, "unverified": bool(stand_in_for)}
    lines = sort_lines(changes.state)
    record = changes.draft("relay", "r", **shift_fields(state), **who, edits=edits)
    whole = position(state, survey.contents)
    record |= without_repeats(state, survey.contents, whole) | seen_fields(changes.state, whole)
    record |= probed | {name: v for name, v in (("packaged", lines.digests), ("retired", list(lines.retired))) if v}
    if set(changed) != record.get("files", {}).keys():
        # `files` goes back to the branch's base; `log --path` needs what this shift itself changed.
        record["changed"] = [printable(path) for path in changed[:_MOST_CHANGED]]
    changes.package(record, relay_package(changes.state, record, captures, lines, changed, results, survey.steps))
    changes.add_to_trail(changes.keyed(record))
    line = relay_line(state, record, results)
    changes.status = changes.status.remove(lines.retired.values())
    changes.status = changes.status if stream else with_open_steps_together(changes.state)
    writer.set_field("relay", line)
    if stream:
        from shiftkit.notes.streams import end_stream, is_finished

        if is_finished(changes.status, stream):
            end_stream(changes, stream)
            changes.remarks.append(state.say("Stream {name} has no step left, and is closed.", name=stream))
    return _Ended(record, captures, open_steps(changes.state.planned(ledger=flagging)), state, refreshed)


def _only_moved_handoffs(state: State, changed: Sequence[str]) -> bool:
    """The Handoffs section tells of that. What a handoff built goes under Progress once it is verified."""
    own = [record for record in state.trail.recent() if Party.of(record).same_seat(state.me)]
    since = max((record["at"] for record in own if record["kind"] == "relay"), default="")
    moves = {record["kind"] for record in own if record["kind"].startswith("handoff.") and record["at"] >= since}
    return "handoff.complete" in moves or bool(moves and not changed)


def _answer(state: State, ended: _Ended, results: tuple[ProbeResult, ...], remarks: list[str], commit: bool) -> Relay:
    record, captures, steps, *_ = ended
    if commit:
        publishing.commit_state(state, record)
    after = state.reread()
    # Only a retry can find itself committed already.
    committed = (commit or not captures) and publishing.is_committed(after, record)
    told = tuple(dict.fromkeys([*remarks, *(edit.text for edit in edits_in(captures) if is_unverified(edit))]))
    lines = _lines(state, ended, results, told, publishing.reach(after, committed))
    package, facts, stream = text_of(record, "package"), recorded_facts(captures), text_of(record, "stream") or None
    return Relay(
        record["id"], package, facts, all_located(state, steps.mine), results, committed, told, lines, stream=stream
    )


def _lines(
    state: State, ended: _Ended, results: tuple[ProbeResult, ...], remarks: Sequence[str], reach: str
) -> tuple[str, ...]:
    say, (record, captures, steps, *_) = state.say, ended
    saved = " | ".join(filter(None, (count_edits(edits_in(captures), say), say.render(occasions.score(results)))))
    head = [say("Relayed {id}: {package}", id=record["id"], package=text_of(record, "package")), *filter(None, [saved])]
    no_step = say("Warning: no next step is recorded; add one with `shiftkit relay --next`")
    tail = [next_line(state, steps) if any(steps) else no_step, *filter(None, [reach])]
    room = _MAX_LINES - len(head) - len(tail)
    if len(remarks) > room:
        remarks = [*remarks[: room - 1], more_in_briefing(len(remarks) - room + 1, say)]
    remarks = [
        say("{claim} (once checked: `{command}`)", claim=clip(text), command=keep_command(text))
        if text.startswith(UNVERIFIED)
        else clip(text, 2 * MAX_COLUMNS)
        for text in remarks
    ]
    return tuple(mask(one_line(line)) for line in (*head, *remarks, *tail))
