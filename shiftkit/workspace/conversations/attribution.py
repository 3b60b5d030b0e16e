"""Which conversation changed which file."""

import os
from collections.abc import Iterable
from functools import cached_property

from shiftkit.base import times
from shiftkit.base.snapshot import Snapshot
from shiftkit.workspace.contents import Contents
from shiftkit.workspace.conversations.conversation import Conversation
from shiftkit.workspace.conversations.roster import LONGEST_SILENCE, STILL_RUNNING, everyone, find
from shiftkit.workspace.state import State

# A file's time comes from a coarser clock than ours.
_TICK = 0.02
_MOST_MOVES = 200
_MAKES_A_COMMIT = ("commit", "cherry-pick", "revert", "am")


class Attribution:
    """A file is put down to a conversation by an edit event, or else because it differs from its snapshot."""

    def __init__(self, state: State, contents: Contents) -> None:
        self._state, self._contents = state, contents
        self.present = everyone(state)
        self.own = find(state, self.present, state.me)
        self._changed: dict[str, set[str] | None] = {}
        self._times: dict[str, float | None] = {}

    def own_files(self, since_relay: Iterable[str] = ()) -> list[str]:
        """The caller's shift's files. For one that never opened, it began at the last relay."""
        own, since_relay = self.own, set(since_relay)
        changed = self._changed_by(own) if own else None
        since = own.since if own and changed is not None else self._last_relay_time
        others = [each for each in self.present if each is not own and not self._is_callers_parent(each)]
        unclaimed = {
            path
            for path in (since_relay if changed is None else changed)
            if not any(each.edited.get(path, 0) > since and self._claims(each, path) for each in others)
        }
        return sorted(unclaimed | (self._edited(own, since_relay) if own else set()))

    def uncaptured(self) -> list[str]:
        """The caller's files that changed after its last capture. A deleted one gets the benefit of the doubt."""
        saved = self.own.captured if self.own else 0
        return [path for path in self.own_files() if not saved or (self.written(path) or 0) > saved]

    def left_by(self, conversation: Conversation, unsaved: set[str]) -> list[str]:
        """What it edited after the caller did, and those of the unsaved files that no other could have changed."""
        found = self._edited(conversation, unsaved)
        found |= {path for path in unsaved - found if self._suspects(path) == [conversation]}
        own = self.own.edited if self.own and self.own is not conversation else {}
        return sorted(path for path in found if own.get(path, 0) <= conversation.edited.get(path, 0))

    def written(self, path: str) -> float | None:
        """None for a file that is gone."""
        if path not in self._times:
            try:
                self._times[path] = os.lstat(f"{self._state.root}/{path}").st_mtime
            except (OSError, ValueError):
                self._times[path] = None
        return self._times[path]

    def _claims(self, conversation: Conversation, path: str) -> bool:
        """An edit event holds until a relay takes it in, and after that while the file stays as it is."""
        at = conversation.edited.get(path, 0)
        return at > conversation.saved or (at > 0 and (self.written(path) or 0) <= conversation.saved + _TICK)

    def _is_callers_parent(self, conversation: Conversation) -> bool:
        return bool(conversation.session) and conversation.session == self._state.me.session

    @cached_property
    def _last_relay_time(self) -> float:
        moments = (times.parse_stamp(relay["at"]) for relay in self._state.last_relays())
        return max((moment.timestamp() for moment in moments if moment), default=0.0)

    def _suspects(self, path: str) -> list[Conversation]:
        """Those that the hooks saw at work come before those that were only on shift."""
        if editors := [each for each in self.present if each.edited.get(path, 0) > each.saved]:
            return editors
        at_work = (each for each in self.present if each.phase == "at_work" and self._may_have_written(each, path))
        possible = [each for each in at_work if path in (self._changed_by(each) or ())]
        possible = [each for each in possible if not any(self._came_after(new, each, path) for new in possible)]
        watched = [each for each in possible if each.worked]
        return [each for each in possible if each.worked or each is self.own] if watched else possible

    def _may_have_written(self, conversation: Conversation, path: str) -> bool:
        now, written = self._state.now, self.written(path)
        # The hooks have not yet seen the end of the command that is calling.
        if written is None or (conversation is self.own and conversation.worked):
            return True
        if conversation.worked or conversation.turn == "ended":
            # A command that was cut short has no event.
            slack = STILL_RUNNING.total_seconds() if conversation.turn == "open" else _TICK
            return written <= conversation.last + slack
        reach = min(times.parse_stamp(conversation.seen) or now, now) + LONGEST_SILENCE
        return written <= reach.timestamp() or written >= now.timestamp() + 1

    def _came_after(self, new: Conversation, old: Conversation, path: str) -> bool:
        """Whether `new` began after `old` fell silent. A moved file's old time shows no overlap."""
        is_moved = (self.written(path) or old.since) < old.since - _TICK
        seen = times.parse_stamp(old.seen) or self._state.now
        silent_from = old.seen if is_moved else times.stamp(seen + STILL_RUNNING)
        return old is not self.own and new.since > old.since and new.began >= silent_from

    def _edited(self, conversation: Conversation, unsaved: set[str]) -> set[str]:
        """What it edited with a tool since its last relay, less what git ignores or has as it was."""
        contents = self._contents
        paths = {path for path, at in conversation.edited.items() if at > conversation.saved and contents.is_work(path)}
        if not paths or self._state.tree is None:
            return paths
        return paths & (unsaved | contents.uncommitted.keys() | (self._changed_by(conversation) or set()))

    def _changed_by(self, conversation: Conversation) -> set[str] | None:
        """Since its snapshot, if it has one that can be compared. What a pull or a checkout brought is left out."""
        if conversation.key not in self._changed:
            start, changed = conversation.start, None
            if start and (changed := self._contents.changed_since(then := Snapshot(*start))):
                has_moved = self._state.tree and then.base and self._state.tree.head != then.base
                if has_moved and (made := self._committed_here(then.base, conversation.since)) is not None:
                    changed &= made | self._contents.uncommitted.keys()
            self._changed[conversation.key] = changed
        return self._changed[conversation.key]

    @cached_property
    def _moves(self) -> list[tuple[str, str]]:
        return self._state.git.head_moves(_MOST_MOVES) if self._state.tree and self._state.tree.head else []

    def _committed_here(self, head: str | None, since: float) -> set[str] | None:
        """The paths of the commits made in this working tree since then. None where the reflog cannot tell."""
        visits = [place for place, (commit, _) in enumerate(self._moves) if commit == head]
        if not visits:
            return None
        made = {c: at for at, (c, how) in enumerate(self._moves[: visits[-1]]) if how.startswith(_MAKES_A_COMMIT)}
        commits = [c for c in self._state.git.commits(list(made)) if made[c.id] < visits[0] or c.time >= int(since)]
        return {path for commit in commits for path in commit.files}
