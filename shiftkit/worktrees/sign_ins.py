"""Sign-ins: local notes that a shift began in this working tree, kept until someone captures or relays."""

from datetime import timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.text import normalized
from shiftkit.drift.contents import Contents
from shiftkit.store.records import Record, map_of, tag, text_of
from shiftkit.workspace.identity import Party
from shiftkit.workspace.state import State

# A shift that showed signs of life this recently may still be running. Process ids mislead inside sandboxes.
STILL_RUNNING = timedelta(minutes=30)
# An agent may work for hours between two calls. A file changed any later is someone else's doing.
LONGEST_SILENCE = timedelta(hours=8)
_FOLDER = "shifts"
_MOST_KEPT = 20


class SignIn(NamedTuple):
    """`files` has the content ids of the uncommitted files when the shift began; `seen` is its last call."""

    name: str
    party: Party
    at: str
    seen: str
    files: dict[str, str]


def still_running_since(state: State) -> str:
    return times.stamp(state.now - STILL_RUNNING)


def snapshot(contents: Contents) -> dict[str, str]:
    return {path: change.after for path, change in contents.uncommitted.items()}


def all_sign_ins(state: State) -> list[SignIn]:
    """Oldest first."""
    saved = [(name, state.local.load(name)) for name in state.local.names(_FOLDER)]
    begun = [
        SignIn(name, Party.of(value), text_of(value, "at"), text_of(value, "seen"), map_of(value, "files"))
        for name, value in saved
        if value.get("tree") == state.tree_tag and text_of(value, "by")
    ]
    return sorted(begun, key=lambda sign_in: (sign_in.at, sign_in.name))


def own_sign_in(state: State) -> SignIn | None:
    return next((sign_in for sign_in in all_sign_ins(state) if sign_in.party.same(state.me)), None)


def _save(state: State, sign_in: SignIn) -> None:
    party = {"by": sign_in.party.name, "session": sign_in.party.session, "tree": sign_in.party.tree}
    state.local.try_save(sign_in.name, party | {"at": sign_in.at, "seen": sign_in.seen, "files": sign_in.files})


def begin_shift(state: State, contents: Contents) -> None:
    """Note that the caller is on shift. Opening again in the same conversation keeps the first sign-in."""
    now, begun = times.stamp(state.now), all_sign_ins(state)
    if sign_in := next((sign_in for sign_in in begun if sign_in.party.same(state.me)), None):
        _save(state, sign_in._replace(seen=now))
        return
    numbers = [sign_in.name.split("/")[1][:6] for sign_in in begun]
    number = max(map(int, filter(str.isdecimal, numbers)), default=0)
    name = f"{_FOLDER}/{number + 1:06}-{tag(normalized(state.me.name) + state.me.session)}.json"
    _save(state, SignIn(name, state.me, now, now, snapshot(contents)))
    for old in begun[:-_MOST_KEPT]:
        state.local.remove(old.name)


def note_capture(state: State, record: Record | None) -> None:
    """Someone has carried on, so no earlier shift in this tree is waiting for that any more."""
    for sign_in in all_sign_ins(state) if record else ():
        if sign_in.party.same(state.me):
            _save(state, sign_in._replace(seen=times.stamp(state.now)))
        else:
            state.local.remove(sign_in.name)


def end_shifts(state: State) -> None:
    """A relay records the whole tree, so nothing that any shift left here is unsaved."""
    for name in state.local.names(_FOLDER):
        state.local.remove(name)
