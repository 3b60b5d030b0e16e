"""Which shift changed which file."""

import os
from collections.abc import Iterable
from functools import cached_property

from shiftkit.base import times
from shiftkit.workspace.contents import Contents
from shiftkit.workspace.conversations.sign_ins import LONGEST_SILENCE, STILL_RUNNING, SignIn, all_sign_ins, find_sign_in
from shiftkit.workspace.state import State

# A file's time comes from a coarser clock than ours.
_TICK = 0.02
_MOST_MOVES = 200
_MAKES_A_COMMIT = ("commit", "cherry-pick", "revert", "am")


class Attribution:
    """The evidence is, strongest first: an edit tool's event, a command that ran at the file's time, being on shift."""

    def __init__(self, state: State, contents: Contents) -> None:
        self._state, self._contents = state, contents
        self.begun = all_sign_ins(state)
        self.own = find_sign_in(self.begun, state.me)
        self._changed: dict[str, set[str]] = {}
        self._times: dict[str, float | None] = {}

    def own_files(self, since_relay: Iterable[str] = ()) -> list[str]:
        """The caller's shift's files. For one that never opened, it began at the last relay."""
        own, since_relay = self.own, set(since_relay)
        changed = self._changed_since(own) if own and own.head else since_relay
        if own and own.head and self._state.tree is None:
            changed = {path for path in since_relay if (self.written(path) or own.since) >= own.since - _TICK}
        edited = self._edited(own, changed | since_relay) if own else set()
        return sorted(edited | {path for path in changed if not self._is_anothers(path)})

    def left_by(self, shift: SignIn, unsaved: Iterable[str]) -> list[str]:
        """Of the unsaved files, those that this shift changed, and that no other could have."""
        edited = self._edited(shift, set(unsaved))
        found = {path for path in unsaved if path not in edited and self.suspects(path) == [shift]} | edited
        own = self.own if self.own is not shift else None
        return sorted(path for path in found if not own or _edit_time(own, path) <= _edit_time(shift, path))

    def suspects(self, path: str) -> list[SignIn]:
        """Who could have made the file what it is."""
        written = self.written(path)
        if editors := [each for each in self.begun if _edit_time(each, path) and self._is_last_edit(each, path)]:
            return editors
        possible = [each for each in self.begun if self._was_at_work(each, path) and self._is_new_to(each, path)]
        if any(_ran_command(each, written) for each in possible):
            return [each for each in possible if _ran_command(each, written) or self._may_be_callers(each, written)]
        return possible

    def written(self, path: str) -> float | None:
        """None for a file that is gone."""
        if path not in self._times:
            try:
                self._times[path] = os.lstat(f"{self._state.root}/{path}").st_mtime
            except (OSError, ValueError):
                self._times[path] = None
        return self._times[path]

    def _is_last_edit(self, shift: SignIn, path: str) -> bool:
        written, edited = self.written(path), _edit_time(shift, path)
        return edited > shift.activity.get("saved", 0) and (written is None or written <= edited + _TICK)

    def _is_anothers(self, path: str) -> bool:
        own, written = self.own, self.written(path)
        others = [each for each in self.begun if each is not own and not self._is_callers_parent(each)]
        since = own.since if own else self._last_relay_time
        if edits := [at for each in others if (at := _edit_time(each, path)) > since]:
            return not (own and written and written > max(edits) + _TICK and _ran_command(own, written))
        if own is None or _ran_command(own, written) or self._may_be_callers(own, written):
            return False
        return any(_ran_command(each, written) for each in others)

    def _is_callers_parent(self, shift: SignIn) -> bool:
        return bool(shift.party.session) and shift.party.session == self._state.me.session

    @cached_property
    def _last_relay_time(self) -> float:
        moments = (times.parse_stamp(relay["at"]) for relay in self._state.last_relays())
        return max((moment.timestamp() for moment in moments if moment), default=0.0)

    def _may_be_callers(self, shift: SignIn, written: float | None) -> bool:
        """The hooks have not yet seen the end of the command that is calling, and may see none of its commands."""
        is_watched = "worked" in shift.activity
        return shift is self.own and (not is_watched or written is None or written > shift.activity["last"] - _TICK)

    def _was_at_work(self, shift: SignIn, path: str) -> bool:
        activity, now, written = shift.activity, self._state.now, self.written(path)
        if shift.is_resting or not shift.head:
            return _ran_command(shift, written) and (written or 0) > shift.rested
        if written is None:
            return True
        if "worked" in activity or activity.get("turn") == "ended":
            # A command that was cut short has no event.
            slack = STILL_RUNNING.total_seconds() if activity.get("turn") == "open" else _TICK
            return bool(written <= activity["last"] + slack or self._may_be_callers(shift, written))
        if self._was_overtaken(shift, path, written):
            return False
        reach = min(times.parse_stamp(shift.seen) or now, now) + LONGEST_SILENCE
        return written <= reach.timestamp() or written >= now.timestamp() + 1

    def _was_overtaken(self, shift: SignIn, path: str, written: float) -> bool:
        """Whether another began after it fell silent, before this change. A moved file's old time shows no overlap."""
        seen = times.parse_stamp(shift.seen) or self._state.now
        silent_from = shift.seen if written < shift.since - _TICK else times.stamp(seen + STILL_RUNNING)
        later = (each for each in self.begun if each.name and each.since > shift.since and each.at >= silent_from)
        return shift is not self.own and any(self._is_new_to(each, path) for each in later)

    def _is_new_to(self, shift: SignIn, path: str) -> bool:
        return not shift.head or path in self._changed_since(shift)

    def _edited(self, shift: SignIn, changed: set[str]) -> set[str]:
        """What it edited with a tool since its last relay, less what git ignores or has as it was."""
        saved, contents = shift.activity.get("saved", 0), self._contents
        paths = {path for path, at in shift.activity.get("edited", {}).items() if at > saved and contents.is_work(path)}
        if not paths or self._state.tree is None:
            return paths
        return paths & (changed | contents.uncommitted.keys() | (self._changed_since(shift) if shift.head else set()))

    def _changed_since(self, shift: SignIn) -> set[str]:
        """By contents. What a pull or a checkout brought is nobody's work here."""
        if shift.name not in self._changed:
            contents, head = self._contents, (self._state.tree and self._state.tree.head) or "none"
            now = contents.since(None if shift.head == "none" else shift.head) if shift.head != head else None
            now = contents.uncommitted if now is None else now
            changed = {path for path, change in now.items() if shift.files.get(path, change.before) != change.after}
            changed |= shift.files.keys() - now.keys()
            if shift.head != head and (made := self._committed_here(shift)) is not None:
                changed &= made | contents.uncommitted.keys()
            self._changed[shift.name] = changed
        return self._changed[shift.name]

    @cached_property
    def _moves(self) -> list[tuple[str, str]]:
        return self._state.git.head_moves(_MOST_MOVES) if self._state.tree and self._state.tree.head else []

    def _committed_here(self, shift: SignIn) -> set[str] | None:
        """The paths of the commits made in this working tree since the sign-in. None where the reflog cannot tell."""
        visits = [place for place, (commit, _) in enumerate(self._moves) if commit == shift.head]
        if not visits:
            return None
        made = {c: at for at, (c, how) in enumerate(self._moves[: visits[-1]]) if how.startswith(_MAKES_A_COMMIT)}
        since = int(shift.since)
        commits = [c for c in self._state.git.commits(list(made)) if made[c.id] < visits[0] or c.time >= since]
        return {path for commit in commits for path in commit.files}


def _edit_time(shift: SignIn, path: str) -> float:
    return float(shift.activity.get("edited", {}).get(path, 0))


def _ran_command(shift: SignIn, written: float | None) -> bool:
    return written is not None and any(start - _TICK <= written <= end for start, end in shift.activity.get("ran", ()))
