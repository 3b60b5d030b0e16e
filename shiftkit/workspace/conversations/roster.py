"""Who is at work in this working tree, and what `open`, a capture and a relay do to each of them."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from shiftkit.base import times
from shiftkit.base.records import Record, map_of, text_of, texts_of
from shiftkit.base.snapshot import Snapshot
from shiftkit.workspace import migrate
from shiftkit.workspace.contents import Contents
from shiftkit.workspace.conversations.conversation import FOLDER, SUFFIX, Conversation, key_of
from shiftkit.workspace.conversations.storage import local_path, names_in, remove_local, short_tag
from shiftkit.workspace.identity import Party
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State

# A conversation that showed signs of life this recently may still be running. Process ids mislead inside sandboxes.
STILL_RUNNING = timedelta(minutes=30)
# An agent may work for hours between two calls. A file changed any later is someone else's doing.
LONGEST_SILENCE = timedelta(hours=8)
CHECKPOINT_LASTS = timedelta(days=14)
# Starts each line of a briefing that quotes a checkpoint.
QUOTED = "  > "
_MOST_KEPT = 20


def everyone(state: State) -> list[Conversation]:
    """Oldest first."""
    root = str(state.root)
    if migrate.CONVERSATION_FOLDERS.intersection(names_in(root, "")):
        with suppress(OSError):
            for fields in migrate.conversations(state.local, state.tree_tag):
                with Conversation(root, key_of(fields["agent"], fields["session"])) as conversation:
                    conversation.put_behind(fields)
            migrate.remove_conversations(state.local)
    found = (Conversation(root, name.removesuffix(SUFFIX)).load() for name in names_in(root, FOLDER))
    return sorted((each for each in found if each.agent), key=lambda each: (each.began, each.since))


def party_of(state: State, conversation: Conversation) -> Party:
    return Party(conversation.agent, conversation.session, state.tree_tag)


def find(state: State, among: list[Conversation], party: Party) -> Conversation | None:
    if party.session:
        named = (each for each in among if each.key == key_of(party.name, party.session))
        alike = (each for each in among if not each.session and party_of(state, each).same(party))
        return next(named, None) or next(alike, None)
    # Some shells tell their hooks which conversation it is, and not its commands.
    live = [each for each in among if party_of(state, each).same(party) and each.turn != "ended"]
    return max(live, key=lambda each: (each.seen, each.last), default=None)


def callers(state: State) -> Conversation | None:
    return find(state, everyone(state), state.me)


def author_of(state: State, among: list[Conversation], record: Record) -> Conversation:
    """The one that wrote a record. Where none here can have, all that is known of it is the record."""
    party = Party.of(record)
    found = find(state, among, party) if party.tree == state.tree_tag else None
    if found is None or not (party.session or found.seen <= reach(state, record["at"])):
        found = Conversation(str(state.root), "", party.name, party.session)
    found.seen = max(found.seen, record["at"])
    return found


def is_running(state: State, conversation: Conversation) -> bool:
    is_over = conversation.turn == "ended" or conversation.phase == "closed"
    return not is_over and not _is_silent_for(state, conversation, STILL_RUNNING)


def _is_silent_for(state: State, conversation: Conversation, span: timedelta) -> bool:
    return conversation.seen < times.stamp(state.now - span)


def reach(state: State, seen: str) -> str:
    """Until when one that was last seen then may have been at work."""
    return times.stamp(min(times.parse_stamp(seen) or state.now, state.now) + LONGEST_SILENCE)


def has_checkpoint(state: State, conversation: Conversation) -> bool:
    is_kept = state.settings[schema.HOOKS_CHECKPOINT] and not _is_silent_for(state, conversation, CHECKPOINT_LASTS)
    return bool(is_kept and conversation.checkpoint)


def _make_move(state: State, own: Conversation, move: str) -> None:
    own.move(move)
    own.seen = times.stamp(state.now)
    if own.turn == "ended":
        own.turn = "open"


def _start_from(state: State, conversation: Conversation, snapshot: Snapshot | None) -> None:
    conversation.start = snapshot
    conversation.began, conversation.since, conversation.captured = times.stamp(state.now), time.time(), 0.0


def begin_shift(state: State, contents: Contents, step: str, is_given: Callable[[], bool]) -> Conversation | None:
    """The caller is on shift, and gets `step` unless that `is_given` by now. Opening again keeps the shift's start."""
    present, me = everyone(state), state.me
    own = find(state, present, me) or Conversation(str(state.root), key_of(me.name, me.session), me.name, me.session)
    is_new = own.phase not in ("at_work", "overtaken") or own.start is None
    snapshot = contents.snapshot(quick=True) if is_new else None
    with suppress(OSError), own:
        if is_new:
            _start_from(state, own, snapshot)
        _make_move(state, own, "open")
        own.step = "" if is_given() else step
        if own.step != step:
            return None
    _prune(state, own, [each for each in present if each.key != own.key])
    return own


def _prune(state: State, own: Conversation, others: list[Conversation]) -> None:
    """Of too many, those go first that have no checkpoint."""
    for each in (each for each in (own, *others) if each.checkpoint and not has_checkpoint(state, each)):
        with suppress(OSError), each:
            each.checkpoint = None
    for each in sorted(others, key=lambda each: (bool(each.checkpoint), each.seen), reverse=True)[_MOST_KEPT:]:
        each.forget()
    # What is damaged, and what a killed hook left.
    for name in set(names_in(own.root, FOLDER)) - {each.key + SUFFIX for each in (own, *others)}:
        with suppress(OSError):
            if os.stat(local_path(own.root, FOLDER, name)).st_mtime < time.time() - CHECKPOINT_LASTS.total_seconds():
                remove_local(own.root, FOLDER, name)


def note_shown(own: Conversation | None, text: str) -> None:
    """The caller has read this, so the hooks need not tell it the same notes."""
    if own and own.turn:
        with suppress(OSError):
            own.add_to_briefing("\n".join(map(_as_remembered, text.split("\n"))))


def _as_remembered(line: str) -> str:
    """The user's words are kept in their checkpoint alone, so that they go when it does."""
    return short_tag(line) if line.lstrip().startswith(QUOTED.lstrip()) else line


def unseen_lines(own: Conversation, text: str) -> list[str]:
    """Those that the caller has not read yet, each under its heading."""
    shown, heading = {"", *own.briefing.split("\n")}, ""
    lines: list[str] = []
    for line in text.split("\n"):
        is_heading = line.startswith("#") or line.endswith((":", "："))
        if _as_remembered(line) not in shown:
            lines += [heading, line] if heading and not is_heading else [line]
            heading = ""
        elif is_heading:
            heading = line
    return lines


def note_capture(state: State, record: Record | None) -> None:
    """Someone has carried on, so no earlier shift in this tree is waiting for that any more."""
    present = everyone(state) if record else []
    own = find(state, present, state.me)
    for each in present:
        if each is own:
            with suppress(OSError), each:
                _make_move(state, each, "capture")
                each.captured = time.time()
        elif each.phase == "at_work" and not (each.session and each.session == state.me.session):
            with suppress(OSError), each:
                _note_takeover(state, each, own)
                each.move("overtake")


def _was_shown(conversation: Conversation, to: Conversation | None) -> bool:
    return to is not None and to.since > conversation.worked


def _note_takeover(state: State, other: Conversation, own: Conversation | None) -> None:
    """Only one that was cut off has work to take over. A neighbour at work, or a chat that is done, has none."""
    if other.checkpoint and other.checkpoint.asked and _was_shown(other, own) and not is_running(state, other):
        other.taken_over_by = state.me.name


def end_shifts(state: State, relay: Record) -> None:
    """A relay records the whole tree. A conversation may go on after it, and a neighbour at work keeps its start."""
    present, closed_for = everyone(state), text_of(relay, "for")
    own = find(state, present, state.me)
    others = [each for each in present if each is not own]
    named = (each for each in others if each.phase != "relayed" and party_of(state, each).is_named(closed_for))
    closed = max(named, key=lambda each: (has_checkpoint(state, each), each.seen), default=None)
    files = list(texts_of(relay, "changed") if "changed" in relay else map_of(relay, "files"))
    snapshot = Contents(state).snapshot() if present else None
    for each in (each for each in others if each is not closed and not (closed_for and each.phase == "closed")):
        if each.phase in ("relayed", "passed") and _is_silent_for(state, each, LONGEST_SILENCE):
            # Should it go on after all, its shift began at the last relay.
            each.forget()
            continue
        with suppress(OSError), each:
            _pass_by(state, each, None if closed_for else own)
            if each.phase != "overtaken" and not is_running(state, each):
                _hand_in(state, each, snapshot, [])
    if closed:
        with suppress(OSError), closed:
            closed.move("close")
            closed.edited, closed.taken_over_by = {}, state.me.name
            _hand_in(state, closed, snapshot, files)
    if own:
        with suppress(OSError), own:
            # One that closes another's shift has its own request still to answer.
            own.checkpoint, own.taken_over_by = own.checkpoint if closed_for else None, ""
            _make_move(state, own, "capture" if own.checkpoint else "relay")
            _hand_in(state, own, snapshot, files)


def _pass_by(state: State, other: Conversation, relayer: Conversation | None) -> None:
    """A checkpoint that the relayer was shown stays for its own conversation, which may yet go on."""
    _note_takeover(state, other, relayer)
    if other.phase == "closed":
        other.checkpoint = None
    is_awaited = other.checkpoint and (other.checkpoint.asked or is_running(state, other))
    other.move("overtake" if is_awaited and not _was_shown(other, relayer) else "pass")


def _hand_in(state: State, conversation: Conversation, snapshot: Snapshot | None, files: list[str]) -> None:
    """Its next shift starts here. The `files` that the relay put down to it are then no neighbour's."""
    now = time.time()
    conversation.note_edits(files, now)
    conversation.saved, conversation.reminded, conversation.step = now, False, ""
    _start_from(state, conversation, snapshot)


def blank_checkpoints(state: State, blank: Callable[[str], str]) -> None:
    """Put each text that a conversation keeps through `blank`."""
    for each in everyone(state):
        with each:
            each.step = blank(each.step)
            if seen := each.checkpoint:
                seen.requests, seen.commits = list(map(blank, seen.requests)), list(map(blank, seen.commits))
                seen.message, seen.command, seen.output = map(blank, (seen.message, seen.command, seen.output))
                seen.todos = [[name, blank(text), status] for name, text, status in seen.todos]
