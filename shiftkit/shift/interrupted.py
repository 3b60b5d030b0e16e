"""A shift that left work or a request behind, and never relayed."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import Refused
from shiftkit.base.messages import Language, msg
from shiftkit.base.phrases import labelled, word
from shiftkit.base.records import Record, text_of
from shiftkit.base.text import clip, normalized, shell_word, some_of
from shiftkit.evidence.drift.changes import Drift, find_drift
from shiftkit.workspace.contents import Contents
from shiftkit.workspace.conversations import roster
from shiftkit.workspace.conversations.attribution import Attribution
from shiftkit.workspace.conversations.checkpoints import Checkpoint, checkpoint_of, quoted_lines
from shiftkit.workspace.conversations.conversation import Conversation
from shiftkit.workspace.folds.ledger import edits_of
from shiftkit.workspace.folds.shifts import last_captures
from shiftkit.workspace.identity import Party
from shiftkit.workspace.state import State

_MOST_EARLIER = 2


class Interrupted(NamedTuple):
    """`at` is its last sign of life, and `running` is true while that is recent. `files` are those it left changed.

    `earlier` has the checkpoints of other conversations that were cut off too, latest first.
    """

    agent: str
    at: str
    running: bool
    last_capture: str | None
    files: tuple[str, ...]
    checkpoint: Checkpoint | None = None
    earlier: tuple[Checkpoint, ...] = ()


class _Unfinished(NamedTuple):
    party: Party
    conversation: Conversation
    shift: Interrupted


def capture_gist(record: Record) -> str:
    """A capture in a few words, as a lazy message."""
    edits = [edit for edit in edits_of(record) if edit.text]
    done = (edit.text for edit in edits if (edit.role, edit.op) == ("progress", "add"))
    other = (labelled(word(edit.role if edit.op == "add" else edit.op), edit.text) for edit in edits)
    return text_of(record, "summary") or next(done, "") or next(other, record["id"])


def find_interrupted(state: State, contents: Contents, drift: Drift) -> Interrupted | None:
    """The latest that is not the caller's own, or the latest of them that has a checkpoint."""
    work = Attribution(state, contents)
    others = [each.shift for each in _unfinished(state, work, contents, drift) if not _is_callers(state, work, each)]
    seen = [shift for shift in others if shift.checkpoint]
    earlier = tuple(shift.checkpoint for shift in seen[-2::-1] if shift.checkpoint)[:_MOST_EARLIER]
    return (seen or others)[-1]._replace(earlier=earlier) if others else None


def cut_off_shifts(state: State) -> list[Interrupted]:
    """All that have gone silent and that `relay --for` can still close, whoever asks. Oldest first."""
    contents = Contents(state)
    found = _unfinished(state, Attribution(state, contents), contents, find_drift(state, contents))
    return [each.shift for each in found if each.conversation.phase != "closed" and not each.shift.running]


def files_of_relay(state: State, contents: Contents, drift: Drift, stand_in_for: str | None) -> tuple[str, ...]:
    """What the shift that a relay ends has changed. `relay --for` also ends those that were cut off."""
    work = Attribution(state, contents)
    files = set() if stand_in_for and not work.own else set(work.own_files(_unsaved(contents, drift)))
    for party, conversation, shift in _unfinished(state, work, contents, drift) if stand_in_for else ():
        if conversation.phase != "closed" and (party.is_named(stand_in_for or "") or not shift.running):
            files.update(shift.files)
    return tuple(dict.fromkeys([*(path for path in drift.files if path in files), *sorted(files)]))


def stand_in(state: State, contents: Contents, drift: Drift, agent: str) -> tuple[str, tuple[str, ...]]:
    """For `relay --for`: the agent's name as it spelt it, and what is noted as unverified. A retry notes nothing."""
    from shiftkit.workspace.retries import earlier_answer

    found = _unfinished(state, Attribution(state, contents), contents, drift)
    shifts = [(party, shift) for party, conversation, shift in found if conversation.phase != "closed"]
    shift = next((shift for party, shift in reversed(shifts) if party.is_named(agent)), None)
    resumed = [r for r in state.unrelayed() if r["kind"] == "capture" and Party.of(r).is_named(agent)]
    if shift is None and not resumed:
        closed_for = text_of(earlier_answer(state, {}, "relay") or {}, "for")
        if closed_for and normalized(closed_for) == normalized(agent):
            return closed_for, ()
        agent, others = clip(agent, 64), some_of([each.agent for _, each in shifts])
        raise Refused(
            msg("{agent} left no unrelayed shift here; there is one by {others}", agent=agent, others=others)
            if others
            else msg("{agent} left no unrelayed shift here; run `shiftkit relay`", agent=agent),
            code="no_shift",
        )
    named = shift or Interrupted(resumed[-1]["by"], resumed[-1]["at"], False, capture_gist(resumed[-1]), ())
    # A relay ends every shift in its tree, so each that was cut off is written down.
    cut_off = [each for party, each in shifts if each is not shift and not each.running and not party.same(state.me)]
    return named.agent, tuple(dict.fromkeys(_left_by(each, state.file_language) for each in (*cut_off, named)))


def _left_by(shift: Interrupted, say: Language) -> str:
    clauses = [
        say("{agent}'s shift ended with no relay", agent=shift.agent),
        shift.last_capture and say("its last capture: {gist}", gist=shift.last_capture),
        shift.files and say("it changed {files}", files=some_of([f"`{path}`" for path in shift.files], 8)),
    ]
    return say("; ").join(clause for clause in clauses if clause)


def checkpoint_lines(state: State, shift: Interrupted | None) -> list[str]:
    """What a report leads with. Nothing for a shift with no checkpoint."""
    if shift is None or shift.checkpoint is None:
        return []
    say, about = state.say, {"agent": shift.agent, "when": state.age(shift.at)}
    command = f"shiftkit relay --for {shell_word(shift.agent)}"
    if shift.checkpoint.closed:
        lead = say("{agent} was cut off ({when}), and its shift is closed. Observed by hooks, not verified:", **about)
    elif shift.running:
        lead = say(
            "{agent} may still be at work here ({when}); only if it is over, `{command}`. "
            "Observed by hooks, not verified:",
            command=command,
            **about,
        )
    else:
        lead = say(
            "Interrupted: {agent} never relayed ({when}); `{command}`. Observed by hooks, not verified:",
            command=command,
            **about,
        )
    lines = [lead, *quoted_lines(shift.checkpoint, say)]
    for other in shift.earlier:
        lines.append(say("{agent} has not relayed either ({when}):", agent=other.agent, when=state.age(other.at)))
        lines += quoted_lines(other, say, briefly=True)
    return lines


def own_checkpoint_lines(state: State) -> list[str]:
    """For a conversation that a compaction has made forget."""
    work = Attribution(state, Contents(state))
    checkpoint = work.own and checkpoint_of(state, work.own, work.own_files())
    lines = quoted_lines(checkpoint, state.say) if checkpoint else []
    lead = state.say("This conversation before it was compacted. Observed by hooks, not verified:")
    return [lead, *lines] if lines else []


def _unsaved(contents: Contents, drift: Drift) -> Sequence[str]:
    return drift.files if drift.state in ("none", "changed") else list(contents.uncommitted)


def _is_callers(state: State, work: Attribution, unfinished: _Unfinished) -> bool:
    """With no conversation id, a long silence says that it is not."""
    party, conversation, shift = unfinished
    if party.session and state.me.session:
        return party.session == state.me.session
    if party.session and conversation in work.present:
        return conversation is work.own and (shift.running or not conversation.worked)
    return party.same(state.me) and (bool(party.session) or roster.reach(state, shift.at) >= times.stamp(state.now))


def _unfinished(state: State, work: Attribution, contents: Contents, drift: Drift) -> list[_Unfinished]:
    """Those that left files, a capture or a request, and that nobody has carried on. Oldest first."""
    unsaved, found = set(_unsaved(contents, drift)), []
    captures = {roster.author_of(state, work.present, record): record for record in last_captures(state.trail.recent())}
    for each in dict.fromkeys([*captures, *work.present]):
        capture, is_awaited = captures.get(each), each.checkpoint and each.phase != "passed"
        if not (each.phase == "at_work" or is_awaited or capture):
            continue
        files = [path for path in work.left_by(each, unsaved) if is_awaited or path in unsaved]
        checkpoint = checkpoint_of(state, each, files) if is_awaited else None
        if checkpoint and checkpoint.answered and not (files or checkpoint.closed):
            checkpoint = None
        if files or capture or checkpoint:
            party = Party.of(capture) if capture else roster.party_of(state, each)
            each.seen = _last_sign(state, work, each, files)
            gist = state.say.render(capture_gist(capture)) if capture else None
            left = checkpoint.files if checkpoint else tuple(files)
            shift = Interrupted(party.name, each.seen, roster.is_running(state, each), gist, left, checkpoint)
            found.append(_Unfinished(party, each, shift))
    return sorted(found, key=lambda each: (each.shift.at, each.conversation.last))


def _last_sign(state: State, work: Attribution, conversation: Conversation, files: list[str]) -> str:
    """A file's time says when it last worked, as long as nobody else has started here since."""
    seen = conversation.seen
    if state.tree is None or any(each.began > seen for each in work.present if each is not conversation):
        return seen
    moments = (work.written(path) or -1 for path in files if path in state.tree.changed)
    stamps = (times.stamp(datetime.fromtimestamp(at, UTC)) for at in moments if 0 <= int(at) <= state.now.timestamp())
    return max([seen, *(stamp for stamp in stamps if stamp <= roster.reach(state, seen))])
