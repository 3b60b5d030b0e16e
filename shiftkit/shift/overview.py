"""`open --all`: one line for each working tree and each stream. It runs no probe, and signs nobody in."""

from collections.abc import Iterator
from typing import NamedTuple

from shiftkit.base.errors import ShiftkitError
from shiftkit.base.messages import Language
from shiftkit.base.phrases import noted, word
from shiftkit.base.records import map_of, text_of
from shiftkit.base.text import MAX_COLUMNS, clip, columns, some_of
from shiftkit.shift.elsewhere import on_shift, place_name
from shiftkit.workspace import obstacles
from shiftkit.workspace.folds.shifts import LastRelay, as_last_relay
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import arrived, branch_stream, relays_of

_LEAST_GOAL_COLUMNS = 30


class Worktree(NamedTuple):
    """`probes` has each probe's state at the last relay. `problem` says why the tree could not be read."""

    path: str
    name: str
    current: bool
    goal: str | None = None
    last_relay: LastRelay | None = None
    probes: dict[str, str] | None = None
    questions: int = 0
    on_shift: tuple[str, ...] = ()
    problem: str | None = None


class Stream(NamedTuple):
    """A line of work with a section in the status file of the working tree at `path`. `steps` are the open ones."""

    name: str
    is_branch: bool
    path: str
    goal: str | None
    steps: tuple[str, ...]
    last_relay: LastRelay | None


class WorktreeOverview(NamedTuple):
    """The caller's own working tree comes first."""

    worktrees: tuple[Worktree, ...]
    lines: tuple[str, ...]
    streams: tuple[Stream, ...] = ()


def overview(state: State) -> WorktreeOverview:
    # A bare repository has no working tree of its own, so a call from there starts at its first.
    tops = (State(top, state.caller, visiting=True) for top in state.git.worktree_tops())
    start = state if state.git.location else next((tree for tree in tops if tree.git.location), state)
    others = [State(folder, state.caller, visiting=True) for folder in start.git.worktrees()]
    trees = [_describe(tree, tree is state) for tree in (start, *others)]
    readable = [each for each, tree in zip((start, *others), trees, strict=True) if not tree.problem]
    found = [(each, stream) for each in readable for stream in _streams(each)]
    streams: dict[str, Stream] = {}
    # Of several copies, the branch's own working tree has the latest.
    for _, stream in sorted(found, key=lambda pair: pair[1].name != branch_stream(pair[0])):
        streams.setdefault(stream.name, stream)
    # A working tree's line already tells of its branch.
    told = set(map(branch_stream, readable))
    lines = [_line(state, tree) for tree in trees]
    lines += (_stream_line(state, stream) for stream in streams.values() if stream.name not in told)
    return WorktreeOverview(tuple(trees), tuple(lines), tuple(streams.values()))


def _streams(tree: State) -> Iterator[Stream]:
    merged = arrived(tree)
    for name, is_branch, *_ in (stream for stream in tree.status.streams if stream not in merged):
        relays = [as_last_relay(relay) for relay in relays_of(tree, name) if text_of(relay, "stream") == name]
        goal, steps = tree.status.field("goal", name), tuple(step.text for step in tree.status.steps(name))
        yield Stream(name, is_branch, str(tree.root), goal, steps, relays[-1] if relays else None)


def _stream_line(state: State, stream: Stream) -> str:
    say, relay = state.say, stream.last_relay
    parts = [
        clip(stream.goal or (relay.summary if relay else ""), 2 * _LEAST_GOAL_COLUMNS),
        say.plural("{count} open step", "{count} open steps", len(stream.steps)),
        say("relayed {when} by {who}", when=state.age(relay.at), who=relay.by) if relay else say("no relay yet"),
    ]
    line = say("stream {name}: {state}", name=stream.name, state=" | ".join(filter(None, parts)))
    return "  " + clip(line, MAX_COLUMNS - 2)


def _describe(tree: State, current: bool) -> Worktree:
    known = Worktree(str(tree.root), place_name(tree), current)
    try:
        stream = branch_stream(tree)
        relay = next(reversed(relays_of(tree, stream)), None)
        conflict = next(obstacles.conflicts(tree, tree.tree.unmerged if tree.tree else ()), None)
        return known._replace(
            goal=tree.status.field("goal", stream) or tree.status.field("goal"),
            last_relay=as_last_relay(relay) if relay else None,
            probes={name: str(state) for name, state in map_of(relay or {}, "probes").items()},
            questions=sum(not item.done for item in tree.status.items("decisions")),
            on_shift=tuple(on_shift(tree)),
            problem=conflict.message if conflict else None,
        )
    except ShiftkitError as error:
        return known._replace(problem=error.message)


def _line(state: State, tree: Worktree) -> str:
    say, relay = state.say, tree.last_relay
    parts = [
        tree.problem and say.render(tree.problem),
        say("relayed {when} by {who}", when=state.age(relay.at), who=relay.by) if relay else say("no relay yet"),
        _probes(say, tree.probes or {}),
        tree.questions and say.plural("{count} question", "{count} questions", tree.questions),
        tree.on_shift and say("on shift: {agents}", agents=some_of(tree.on_shift)),
    ]
    lead, rest = (
        say("{label}: {value}", label=f"{'*' if tree.current else ' '} {clip(tree.name, 40)}", value=""),
        " | ".join(map(str, filter(None, parts))),
    )
    about = tree.goal or (relay.summary if relay else "")
    room = max(MAX_COLUMNS - columns(f"{lead} | {rest}"), _LEAST_GOAL_COLUMNS)
    return lead + clip(f"{clip(about, room)} | {rest}" if about else rest, MAX_COLUMNS - columns(lead))


def _probes(say: Language, states: dict[str, str]) -> str:
    """As they stood at the relay."""
    if not states:
        return ""
    if set(states.values()) == {"not_run"}:
        return say("probes not run")
    rest = [f"{name} {say.render(word(state))}" for name, state in states.items() if state != "pass"]
    score = say("probes {passed}/{total}", passed=len(states) - len(rest), total=len(states))
    return say.render(noted(score, some_of(rest, 2)))
