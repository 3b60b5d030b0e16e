"""A shift that left work or a request behind, and never relayed."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.phrases import labelled, word
from shiftkit.base.quoting import shell_word
from shiftkit.base.records import Record, text_of
from shiftkit.evidence.drift.changes import Drift
from shiftkit.workspace.contents import Contents
from shiftkit.workspace.conversations import sign_ins
from shiftkit.workspace.conversations.attribution import Attribution
from shiftkit.workspace.conversations.checkpoints import Checkpoint, checkpoint_of, quoted_lines
from shiftkit.workspace.conversations.sign_ins import SignIn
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


def capture_gist(record: Record) -> str:
    """A capture in a few words, as a lazy message."""
    edits = [edit for edit in edits_of(record) if edit.text]
    done = (edit.text for edit in edits if (edit.role, edit.op) == ("progress", "add"))
    other = (labelled(word(edit.role if edit.op == "add" else edit.op), edit.text) for edit in edits)
    return text_of(record, "summary") or next(done, "") or next(other, record["id"])


def unfinished_shifts(state: State, contents: Contents, drift: Drift) -> list[tuple[Party, Interrupted]]:
    """Those that left something unsaved, and that nobody has carried on. Oldest first."""
    found = _shifts(state, Attribution(state, contents), contents, drift)
    return [(party, shift) for party, _, shift in found if not (shift.checkpoint and shift.checkpoint.closed)]


def find_interrupted(state: State, contents: Contents, drift: Drift) -> Interrupted | None:
    """The latest that is not the caller's own, or the latest of them that has a checkpoint."""
    work = Attribution(state, contents)
    shifts = _shifts(state, work, contents, drift)
    others = [shift for party, sign_in, shift in shifts if not _is_callers(state, work, party, sign_in, shift)]
    seen = [shift for shift in others if shift.checkpoint]
    earlier = tuple(shift.checkpoint for shift in seen[-2::-1] if shift.checkpoint)[:_MOST_EARLIER]
    return (seen or others)[-1]._replace(earlier=earlier) if others else None


def files_of_relay(state: State, contents: Contents, drift: Drift, stand_in_for: str | None) -> tuple[str, ...]:
    """What the shift that a relay ends has changed. `relay --for` also ends those that were cut off."""
    work = Attribution(state, contents)
    files = set() if stand_in_for and not work.own else set(work.own_files(_unsaved(contents, drift)))
    for party, _, shift in _shifts(state, work, contents, drift) if stand_in_for else ():
        if not (shift.checkpoint and shift.checkpoint.closed):
            files.update(shift.files if party.is_named(stand_in_for or "") or not shift.running else ())
    return tuple(dict.fromkeys([*(path for path in drift.files if path in files), *sorted(files)]))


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
            "{agent} was cut off, or may still be running ({when}); if it is over, `{command}`. "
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
        lines.append(say("{agent} was cut off earlier ({when}):", agent=other.agent, when=state.age(other.at)))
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


def _is_callers(state: State, work: Attribution, party: Party, sign_in: SignIn | None, shift: Interrupted) -> bool:
    """With no conversation id, a long silence says that it is not."""
    if party.session and state.me.session:
        return party.session == state.me.session
    if sign_in and party.session:
        return sign_in is work.own and (shift.running or "worked" not in sign_in.activity)
    return party.same(state.me) and (bool(party.session) or _reach(state, shift.at) >= times.stamp(state.now))


def _shifts(
    state: State, work: Attribution, contents: Contents, drift: Drift
) -> list[tuple[Party, SignIn | None, Interrupted]]:
    unsaved = _unsaved(contents, drift)
    found: list[tuple[Party, SignIn | None, Interrupted]] = []
    captured: dict[str, Record] = {}
    for record in last_captures(state.trail.records):
        party = Party.of(record)
        sign_in = sign_ins.find_sign_in(work.begun, party) if party.tree == state.tree_tag else None
        if sign_in and (party.session or sign_in.seen <= _reach(state, record["at"])):
            captured[sign_in.hooked.key] = record
            continue
        # It never opened here, so it may have changed whatever nobody else can have.
        here = [path for path in unsaved if path in contents.uncommitted] if party.tree == state.tree_tag else []
        files = [path for path in here if _modified(state, work, path) <= _reach(state, record["at"])]
        files = [path for path in (*files, *_committed_by_it(state, drift, record["at"])) if not work.suspects(path)]
        found.append((party, None, _interrupted(state, work, party, record["at"], record, files)))
    for sign_in in work.begun:
        if shift := _left_behind(state, work, sign_in, captured.get(sign_in.hooked.key), contents, drift):
            found.append((sign_in.party, sign_in, shift))
    return sorted(found, key=lambda each: (each[2].at, each[1].activity.get("last", 0) if each[1] else -1))


def _left_behind(
    state: State, work: Attribution, sign_in: SignIn, capture: Record | None, contents: Contents, drift: Drift
) -> Interrupted | None:
    """A conversation with no files, no capture and no unanswered request is no shift."""
    saved, seen = sign_in.hooked.checkpoint, max(sign_in.seen, capture["at"] if capture else "")
    is_awaited = saved and not saved.get("passed")
    if sign_in.is_resting and not is_awaited and not capture:
        return None
    unsaved = set(_unsaved(contents, drift))
    files = [path for path in work.left_by(sign_in, unsaved) if is_awaited or path in unsaved]
    if "worked" not in sign_in.activity and (committed := set(files) - contents.uncommitted.keys()):
        committed -= set(_committed_by_it(state, drift, seen))
        files = [path for path in files if path not in committed]
    checkpoint = checkpoint_of(state, sign_in, files) if is_awaited else None
    if checkpoint and checkpoint.answered and not (files or checkpoint.closed):
        checkpoint = None
    if not (files or capture or checkpoint):
        return None
    shift = _interrupted(state, work, Party.of(capture) if capture else sign_in.party, seen, capture, files)
    running = shift.running and sign_in.activity.get("turn") != "ended" and not (checkpoint and checkpoint.closed)
    return shift._replace(running=running, checkpoint=checkpoint, files=checkpoint.files if checkpoint else shift.files)


def _reach(state: State, seen: str) -> str:
    return times.stamp(min(times.parse_stamp(seen) or state.now, state.now) + sign_ins.LONGEST_SILENCE)


def _committed_by_it(state: State, drift: Drift, seen: str) -> list[str]:
    """The drift that was committed soon enough, and under the same name as the shift's captures."""
    if not drift.commits or state.tree is None:
        return []
    git, reach = state.git, times.parse_stamp(_reach(state, seen)) or state.now
    author = git.user_name() if state.paths.trail in state.tree.changed else git.last_author(state.paths.trail)
    own = git.commits([commit.id for commit in drift.commits if commit.author == author])
    touched = {path for commit in own if commit.time <= reach.timestamp() for path in commit.files}
    return [path for path in drift.files if path in touched]


def _interrupted(
    state: State, work: Attribution, party: Party, seen: str, capture: Record | None, files: list[str]
) -> Interrupted:
    # A file's time says when the shift last worked, as long as nobody else has started here since.
    alone = not any(sign_in.at > seen and not sign_in.party.same(party) for sign_in in work.begun)
    stamps = [_modified(state, work, path) for path in files if alone and state.tree and path in state.tree.changed]
    at = max([seen, *(stamp for stamp in stamps if stamp <= _reach(state, seen))])
    running = at >= times.stamp(state.now - sign_ins.STILL_RUNNING)
    gist = state.say.render(capture_gist(capture)) if capture else None
    return Interrupted(party.name, at, running, gist, tuple(dict.fromkeys(files)))


def _modified(state: State, work: Attribution, path: str) -> str:
    """Empty where that is unknown, or in the future."""
    written = work.written(path)
    is_known = written is not None and 0 <= int(written) <= state.now.timestamp()
    return times.stamp(datetime.fromtimestamp(written or 0, UTC)) if is_known else ""
