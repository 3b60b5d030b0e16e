"""Which stream a call is in. The main line of work has the empty name."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeVar, cast

from shiftkit.base.errors import BadInput
from shiftkit.base.files import TextFile, encoding_of
from shiftkit.base.git.branches import MAIN_NAMES
from shiftkit.base.git.history import NIGHT_BRANCHES
from shiftkit.base.git.repository import Git
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, map_of, text_of
from shiftkit.base.secrets import refuse_credentials
from shiftkit.base.text import normalized, one_line
from shiftkit.status.outline import StreamSection, split_lines
from shiftkit.status.streams import parse_heading
from shiftkit.workspace.state import State

_Placed = TypeVar("_Placed", bound=tuple[object, ...])

_CHOSEN = "streams.json"
_NAME_LIMIT = 64
_MOST_REMEMBERED = 100


def located(state: State, thing: _Placed) -> _Placed:
    """A named tuple with a `file` and a `line`, as it is shown: a line that came from a page is told as that page's."""
    shown: Any = thing
    if not shown.line or shown.file not in (None, state.paths.status):
        return thing
    file, line = state.place(shown.line)
    return cast(_Placed, shown._replace(file=shown.file if file == state.paths.status else file, line=line))


def all_located(state: State, things: Iterable[_Placed]) -> tuple[_Placed, ...]:
    return tuple(located(state, each) for each in things)


def branch_stream(state: State) -> str:
    """The checked-out branch, if its work is to be merged into another. A night's branch is adopted instead."""
    branch = _checked_out(state)
    is_work = branch not in ("", *MAIN_NAMES) and not branch.startswith(NIGHT_BRANCHES)
    return branch if is_work and state.git.is_off_default_branch() else ""


def _checked_out(state: State) -> str:
    return state.git.current_branch() or ""


def current_stream(state: State) -> str:
    """The one that the call names, else the one that its conversation last named, else the branch."""
    if state.caller.stream is not None:
        return _named(state, state.caller.stream)
    chosen = state.local.load(_CHOSEN)
    own = map_of(chosen, state.me.session) if chosen else {}
    if own and own.get("on") in (None, _checked_out(state)):
        return text_of(own, "name")
    return branch_stream(state)


def is_worth_naming(state: State, stream: str) -> bool:
    """Main is not, nor is the checked-out branch until it has a section."""
    return bool(stream and (state.status.stream(stream) or stream != branch_stream(state)))


def stay_in_stream(state: State) -> None:
    """Keep the conversation in the stream that this call named. A choice of main or a branch ends at a checkout."""
    if state.caller.stream is None or not state.me.session:
        return
    name = current_stream(state)
    known = state.status.stream(name)
    own: Record = {"name": name}
    if name in ("", branch_stream(state)) or (known and known.is_branch):
        own["on"] = _checked_out(state)
    others = [pair for pair in state.local.load(_CHOSEN).items() if pair[0] != state.me.session]
    state.local.try_save(_CHOSEN, dict([*others[-_MOST_REMEMBERED:], (state.me.session, own)]))


def goal_of(state: State) -> str | None:
    """A stream with no goal of its own works towards the project's."""
    own = state.status.field("goal", current_stream(state)) if state.status.streams else None
    return own or state.status.field("goal")


def relays_of(state: State, stream: str) -> list[Record]:
    """The stream's last relays, oldest first. One that has none yet starts from main's."""
    last = state.last_relays()
    for name in dict.fromkeys((stream, "")):
        if own := [relay for relay in last if text_of(relay, "stream") == name]:
            return own
        if own := [relay for relay in state.trail.of_kind("relay") if text_of(relay, "stream") == name]:
            return own[-1:]
    # Where all work is done on branches, main stands where the merged ones left it.
    apart = {each.name for each in state.status.streams} - set(streams_in_reach(state))
    return [relay for relay in last if text_of(relay, "stream") not in apart]


def streams_in_reach(state: State) -> list[str]:
    """Those whose steps the caller is offered, in that order: its own, main, and the branches that were merged."""
    if not state.status.streams:
        return [""]
    own = [current_stream(state), branch_stream(state)]
    if _checked_out(state).startswith(NIGHT_BRANCHES):
        # A night carries on the work of the branch that it was started from.
        own[:0] = filter(state.status.stream, map(branch_stream, state.other_trees))
    merged = [stream.name for stream in arrived(state)]
    apart = [stream.name for stream in state.status.streams if stream.is_branch and stream.name not in own + merged]
    # No merge ever brings a private file's section to another branch.
    is_private = apart and _staged(state.git, state.paths.status, state.status_file) is None
    return list(dict.fromkeys([*own, "", *merged, *(apart if is_private else ())]))


def arrived(state: State) -> list[StreamSection]:
    """The other branches whose work is here. A section that a checkout only carried along, uncommitted, is not."""
    branches = [each for each in state.status.streams if each.is_branch]
    own = branch_stream(state) if branches else ""
    others = [each for each in branches if each.name != own]
    if not others:
        return []
    staged = _names_in(_staged(state.git, state.paths.status, state.status_file) or "")
    uncommitted = {each.name for each in others} & _names_in(state.stored_text) - staged
    carried = {name for name in uncommitted if state.git.has_object(f"refs/heads/{name}")}
    return [each for each in others if each.name not in carried]


@lru_cache(maxsize=4)
def _staged(git: Git, name: str, _present: TextFile | None) -> str | None:
    """The file in git's index. It is asked for once in a command, while the file stays the same."""
    data = git.file_at("", name)
    return None if data is None else data.decode(encoding_of(data), "replace")


def _names_in(text: str) -> set[str]:
    headings = (parse_heading(line[3:].strip()) for line in split_lines(text) if line.startswith("## "))
    return {named[0] for named in headings if named}


def _named(state: State, typed: str) -> str:
    name, branch = typed.strip(), branch_stream(state)
    if name and name == branch:
        return name
    if not name or name != one_line(name) or len(name) > _NAME_LIMIT or "`" in name or "<!--" in name:
        reason = msg(
            "a stream's name is one line of 1 to {limit} characters with no backtick, not {name!r:.80}",
            limit=_NAME_LIMIT,
            name=name,
        )
        raise BadInput(reason)
    refuse_credentials(name)
    if normalized(name) == "main" or name == (state.git.default_branch_name() or _checked_out(state)):
        return ""
    known = [stream.name for stream in state.status.streams]
    return name if name in known else next((each for each in known if normalized(each) == normalized(name)), name)
