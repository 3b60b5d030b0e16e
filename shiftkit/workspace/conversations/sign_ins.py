"""Who is at work in this working tree: a sign-in says how a shift found the tree, and the hooks add what it did."""

import time
from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.records import Record, map_of, tag, text_of, texts_of
from shiftkit.base.text import normalized
from shiftkit.workspace.contents import Contents
from shiftkit.workspace.conversations import conversations
from shiftkit.workspace.conversations.conversations import Conversation
from shiftkit.workspace.identity import Party
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State

# A shift that showed signs of life this recently may still be running. Process ids mislead inside sandboxes.
STILL_RUNNING = timedelta(minutes=30)
# An agent may work for hours between two calls. A file changed any later is someone else's doing.
LONGEST_SILENCE = timedelta(hours=8)
# Starts each line of a briefing that quotes a checkpoint.
QUOTED = "  > "
_FOLDER = "shifts"
_MOST_KEPT = 20


class SignIn(NamedTuple):
    """`head` and `files`, the content ids of the uncommitted files, are the tree when the shift began.

    `seen` is its last sign of life. With no `name`, only the hooks know of it. The numbers go by the clock that files
    go by: when it began, when a relay or someone's capture last took over what it had left, and when it last captured.
    """

    name: str
    party: Party
    at: str
    seen: str
    files: dict[str, str]
    head: str
    since: float
    rested: float
    relayed: bool
    hooked: Conversation
    captured: float = 0.0

    @property
    def activity(self) -> dict[str, Any]:
        return self.hooked.activity

    @property
    def is_resting(self) -> bool:
        """Until its next request or edit."""
        return bool(self.rested > self.activity.get("woke", 0))

    @property
    def is_idle(self) -> bool:
        """Resting, and with no event at all since then."""
        return bool(self.rested > self.activity.get("last", 0))


def snapshot(contents: Contents) -> dict[str, str]:
    return {path: change.after for path, change in contents.uncommitted.items()}


def conversation_of(state: State, party: Party) -> Conversation:
    return Conversation(str(state.root), party.session or tag(party.name))


def _seconds(value: Record, key: str) -> float:
    return value[key] if isinstance(value.get(key), float) else 0.0


def all_sign_ins(state: State) -> list[SignIn]:
    """Oldest first."""
    keys = [name.removesuffix(".json") for name in conversations.names_in(str(state.root), conversations.ACTIVITY)]
    hooked = {key: each for key in keys if (each := Conversation(str(state.root), key).load()).activity}
    begun = []
    for name in state.local.names(_FOLDER):
        value = state.local.load(name)
        if value.get("tree") == state.tree_tag and text_of(value, "by"):
            party = Party.of(value)
            unseen = conversation_of(state, party)
            own = hooked.pop(unseen.key, unseen)
            seen = max(text_of(value, "seen"), _last_event(own))
            found = map_of(value, "files"), text_of(value, "head"), _seconds(value, "since"), _seconds(value, "rested")
            ended = bool(value.get("relayed")), own, _seconds(value, "captured")
            begun.append(SignIn(name, party, text_of(value, "at"), seen, *found, *ended))
    for each in hooked.values():
        party, seen = Party(each.activity["by"], each.activity["session"], state.tree_tag), _last_event(each)
        since, rested = each.activity["first"], each.activity.get("saved", 0.0)
        begun.append(SignIn("", party, seen, seen, {}, "", since, rested, False, each))
    return sorted(begun, key=lambda sign_in: (sign_in.at, sign_in.name))


def _last_event(conversation: Conversation) -> str:
    moment = times.parse_stamp(conversation.activity.get("seen"))
    return times.stamp(moment) if moment else ""


def is_running(state: State, sign_in: SignIn) -> bool:
    return sign_in.seen >= times.stamp(state.now - STILL_RUNNING) and sign_in.activity.get("turn") != "ended"


def find_sign_in(begun: list[SignIn], party: Party) -> SignIn | None:
    """A conversation may call itself by another name than its shell's. A subagent, as in `claude:checker`, is apart."""
    if party.session:
        same = [each for each in begun if each.party.session == party.session]
        named = [each for each in same if each.party.is_named(party.name) or ":" not in party.name + each.party.name]
        return next(iter(named or [each for each in begun if not each.party.session and each.party.same(party)]), None)
    # Some shells tell their hooks which conversation it is, and not its commands.
    alike = [each for each in begun if each.party.same(party) and each.activity.get("turn") != "ended"]
    return max(alike, key=lambda each: (each.seen, each.activity.get("last", 0)), default=None)


def own_sign_in(state: State) -> SignIn | None:
    return find_sign_in(all_sign_ins(state), state.me)


def _save(state: State, sign_in: SignIn) -> None:
    party = sign_in.party
    name = sign_in.name or _new_name(state, party)
    fields = {key: value for key, value in sign_in._asdict().items() if key not in ("name", "party", "hooked")}
    state.local.try_save(name, {"by": party.name, "session": party.session, "tree": party.tree} | fields)


def _new_name(state: State, party: Party) -> str:
    numbers = [name.split("/")[1][:6] for name in state.local.names(_FOLDER)]
    number = max(map(int, filter(str.isdecimal, numbers)), default=0)
    return f"{_FOLDER}/{number + 1:06}-{tag(normalized(party.name) + party.session)}.json"


def _from_here(state: State, contents: Contents, sign_in: SignIn) -> SignIn:
    head = (state.tree and state.tree.head) or "none"
    now = times.stamp(state.now)
    return sign_in._replace(at=now, files=snapshot(contents), head=head, since=time.time(), captured=0.0)


def begin_shift(state: State, contents: Contents) -> SignIn:
    """Note that the caller is on shift. Opening again in the same shift keeps the first sign-in."""
    now, begun = times.stamp(state.now), all_sign_ins(state)
    own = find_sign_in(begun, state.me)
    if own is None:
        own = SignIn("", state.me, now, now, {}, "", 0.0, 0.0, False, conversation_of(state, state.me))
    if not own.head or (own.relayed and own.is_resting):
        own = _from_here(state, contents, own)
    _save(state, own._replace(seen=now, rested=0.0, relayed=False))
    _prune(state, [each for each in begun if each.hooked.key != own.hooked.key])
    return own


def _prune(state: State, others: list[SignIn]) -> None:
    """Of too many, those go first that have no checkpoint."""
    oldest = times.stamp(state.now - timedelta(seconds=conversations.KEPT_SECONDS))
    ranked = sorted(others, key=lambda each: (bool(each.hooked.checkpoint), each.seen), reverse=True)
    for place, each in enumerate(ranked):
        is_old = each.seen < oldest
        if is_old or place >= _MOST_KEPT:
            each.hooked.forget()
        if each.name and (place >= _MOST_KEPT or (is_old and each.activity)):
            state.local.remove(each.name)
    # Also what is damaged, what a killed hook left, and what was kept before checkpoints were turned off.
    for name in (*state.local.names(conversations.CHECKPOINTS), *state.local.names(conversations.ACTIVITY)):
        is_unwanted = name.startswith(conversations.CHECKPOINTS) and not state.settings[schema.HOOKS_CHECKPOINT]
        with suppress(OSError, ShiftkitError):
            if is_unwanted or state.local.path(name).stat().st_mtime < time.time() - conversations.KEPT_SECONDS:
                state.local.remove(name)


def note_shown(own: SignIn | None, text: str) -> None:
    """The caller has read this, so the hooks need not tell it the same notes."""
    if own and own.activity:
        with suppress(OSError):
            own.hooked.add_to_briefing(without_quotes(text))


def without_quotes(text: str) -> str:
    """The user's words are kept in their checkpoint alone, so that they go when it does."""
    return "\n".join(line for line in text.split("\n") if not line.lstrip().startswith(QUOTED.lstrip()))


def note_capture(state: State, record: Record | None) -> None:
    """Someone has carried on, so no earlier shift in this tree is waiting for that any more."""
    begun = all_sign_ins(state) if record else []
    own = find_sign_in(begun, state.me)
    for sign_in in (each for each in begun if each.name or each is own):
        if sign_in is own:
            _save(state, sign_in._replace(seen=times.stamp(state.now), rested=0.0, relayed=False, captured=time.time()))
        elif not sign_in.is_idle and not (sign_in.party.session and sign_in.party.session == state.me.session):
            _save(state, sign_in._replace(rested=time.time()))


def end_shifts(state: State, relay: Record | None = None) -> None:
    """A relay records the whole tree. A conversation may go on after it, and a neighbour at work keeps its start."""
    begun, contents = all_sign_ins(state), Contents(state)
    own, closed_for = find_sign_in(begun, state.me), text_of(relay or {}, "for")
    named = [each for each in begun if closed_for and each is not own and each.party.is_named(closed_for)]
    closed = max(named, key=lambda each: (bool(each.hooked.checkpoint), each.seen), default=None)
    for each in begun:
        if each is not own and each is not closed and _is_long_over(state, each):
            _sign_out(state, each)
            continue
        is_over = each is own or each is closed or not is_running(state, each)
        if each.activity:
            with suppress(OSError), each.hooked as hooked:
                if each is closed and relay and hooked.checkpoint:
                    files = texts_of(relay, "changed") if "changed" in relay else map_of(relay, "files")
                    hooked.checkpoint["closed"] = list(files)[:12]
                elif not closed_for:
                    _after_ordinary_relay(each, own)
                # A request that nobody has seen yet keeps its files.
                is_awaited = hooked.checkpoint.get("asked") and not hooked.checkpoint.keys() & {"passed", "closed"}
                if is_over and (each is own or not is_awaited):
                    hooked.activity |= {"saved": time.time(), "reminded": False}
        if not (each.party.session or each.activity):
            _sign_out(state, each)
        elif each.name or is_over:
            kept = _from_here(state, contents, each) if is_over else each
            _save(state, kept._replace(rested=time.time(), relayed=True))


def _is_long_over(state: State, sign_in: SignIn) -> bool:
    """Silent for hours, with all that it left taken over. Keeping such ones up would cost every relay a write each."""
    is_taken_over = sign_in.activity.get("saved", 0) >= sign_in.activity.get("last", 0)
    is_awaited = sign_in.hooked.checkpoint and "passed" not in sign_in.hooked.checkpoint
    return is_taken_over and not is_awaited and sign_in.seen < times.stamp(state.now - LONGEST_SILENCE)


def _sign_out(state: State, sign_in: SignIn) -> None:
    """Should it go on after all, its shift began at the last relay. A checkpoint stays, for that case."""
    if sign_in.name:
        state.local.remove(sign_in.name)
    if not sign_in.hooked.checkpoint:
        sign_in.hooked.forget()


def _after_ordinary_relay(sign_in: SignIn, own: SignIn | None) -> None:
    hooked = sign_in.hooked
    if sign_in is own or "closed" in hooked.checkpoint:
        hooked.checkpoint, hooked.activity["quiet"] = {}, True
    elif hooked.checkpoint and own and own.since > hooked.activity.get("worked", 0):
        # The relayer was shown it. It stays for its own conversation, which may yet go on.
        hooked.checkpoint["passed"] = True
