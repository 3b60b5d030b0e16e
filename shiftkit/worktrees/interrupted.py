"""A shift that was opened or captured, and never relayed."""

import os
from datetime import UTC, datetime
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.drift.changes import Drift
from shiftkit.drift.contents import Contents
from shiftkit.folds.ledger import edits_of
from shiftkit.folds.shifts import last_captures
from shiftkit.store.records import Record, text_of
from shiftkit.workspace.identity import Party
from shiftkit.workspace.state import State
from shiftkit.worktrees import sign_ins


class Interrupted(NamedTuple):
    """`at` is its last sign of life, and `running` is true while that is recent. `files` are those it left changed."""

    agent: str
    at: str
    running: bool
    last_capture: str | None
    files: tuple[str, ...]


def capture_gist(record: Record) -> str:
    """A capture in a few words."""
    texts = {(edit.role, edit.op): edit.text for edit in reversed(edits_of(record)) if edit.text}
    done = texts.get(("progress", "add"))
    other = next(
        (f"{op if op != 'add' else role}: {text}" for (role, op), text in reversed(texts.items())), record["id"]
    )
    return text_of(record, "summary") or done or other


def unfinished_shifts(state: State, contents: Contents, drift: Drift) -> list[tuple[Party, Interrupted]]:
    """Those that left something unsaved, and that nobody has carried on."""
    captures = last_captures(state.trail.records)
    unsaved = list(drift.uncommitted if drift.state in ("none", "changed") else contents.uncommitted)
    begun = sign_ins.all_sign_ins(state)
    found = []
    for record in captures:
        party = Party.of(record)
        calls = (sign_in.seen for sign_in in begun if sign_in.party.same(party))
        seen = max([record["at"], *(call for call in calls if party.session or call <= _reach(state, record["at"]))])
        before = next((sign_in.files for sign_in in begun if sign_in.party.same(party)), {})
        since = [path for path in unsaved if before.get(path) != contents.uncommitted[path].after]
        files = _within_reach(state, seen, since) if party.tree == state.tree_tag else {}
        files |= dict.fromkeys(_committed_by_it(state, drift, seen), "")
        found.append((party, _interrupted(state, party, seen, capture_gist(record), files)))
    # What changed between the start of one shift and the start of the next is the first one's.
    ends = [*(sign_in.files for sign_in in begun[1:]), sign_ins.snapshot(contents)]
    for sign_in, end in zip(begun, ends, strict=False):
        changed = [path for path in unsaved if path in end and sign_in.files.get(path) != end[path]]
        if (files := _within_reach(state, sign_in.seen, changed)) and not any(
            sign_in.party.same(party) for party, _ in found
        ):
            found.append((sign_in.party, _interrupted(state, sign_in.party, sign_in.seen, None, files)))
    return sorted(found, key=lambda pair: pair[1].at)


def find_interrupted(state: State, contents: Contents, drift: Drift) -> Interrupted | None:
    """The latest that is not the caller's own. With no conversation id, a long silence says that it is not."""
    others = [
        shift
        for party, shift in unfinished_shifts(state, contents, drift)
        if not party.same(state.me) or (not party.session and _reach(state, shift.at) < times.stamp(state.now))
    ]
    return others[-1] if others else None


def _reach(state: State, seen: str) -> str:
    return times.stamp(min(times.parse_stamp(seen) or state.now, state.now) + sign_ins.LONGEST_SILENCE)


def _within_reach(state: State, seen: str, paths: list[str]) -> dict[str, str]:
    """The files that a shift last heard of at `seen` can have changed, each with its time where that is known."""
    now = times.stamp(state.now)
    latest = _reach(state, seen)
    stamps = {path: stamp if (stamp := _modified(state, path)) <= now else "" for path in paths}
    return {path: stamp for path, stamp in stamps.items() if stamp <= latest}


def _committed_by_it(state: State, drift: Drift, seen: str) -> list[str]:
    """The drift that was committed soon enough, and under the same name as the shift's captures."""
    if not drift.commits or state.tree is None:
        return []
    git, reach = state.git, times.parse_stamp(_reach(state, seen)) or state.now
    author = git.user_name() if state.paths.trail in state.tree.changed else git.last_author(state.paths.trail)
    own = git.commits([commit.id for commit in drift.commits if commit.author == author])
    touched = {path for commit in own if commit.time <= reach.timestamp() for path in commit.files}
    return [path for path in drift.files if path in touched]


def _interrupted(state: State, party: Party, seen: str, gist: str | None, files: dict[str, str]) -> Interrupted:
    # A file's time says when the shift last worked, as long as nobody else has started here since.
    alone = not any(sign_in.at > seen and not sign_in.party.same(party) for sign_in in sign_ins.all_sign_ins(state))
    at = max([seen, *(files.values() if alone else ())])
    return Interrupted(party.name, at, at >= sign_ins.still_running_since(state), gist, tuple(files))


def _modified(state: State, path: str) -> str:
    try:
        return times.stamp(datetime.fromtimestamp(os.lstat(state.root / path).st_mtime, UTC))
    except (OSError, ValueError, OverflowError):
        return ""
