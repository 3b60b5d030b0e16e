"""`open --all`: one line for each working tree, unmerged branch and stream. It runs no probe, and signs nobody in."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from shiftkit.base.errors import ShiftkitError
from shiftkit.base.messages import Language
from shiftkit.base.phrases import noted, word
from shiftkit.base.records import map_of, text_of, texts_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import MAX_COLUMNS, clip, columns, some_of
from shiftkit.notes.takes import takes
from shiftkit.shift.elsewhere import on_shift
from shiftkit.workspace import obstacles
from shiftkit.workspace.folds.ledger import edits_of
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


class Branch(NamedTuple):
    """An unmerged branch with records that no working tree has. `at` and `by` are those of its last one.

    `finished` and `taken` are steps. `questions` and `offers` count the open ones.
    """

    name: str
    at: str
    by: str
    goal: str | None
    last_relay: LastRelay | None
    finished: tuple[str, ...]
    taken: tuple[str, ...]
    questions: int
    offers: int


class WorktreeOverview(NamedTuple):
    """The caller's own working tree comes first."""

    worktrees: tuple[Worktree, ...]
    lines: tuple[str, ...]
    streams: tuple[Stream, ...] = ()
    branches: tuple[Branch, ...] = ()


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
    branches = list(_branches(start)) if start in readable else []
    lines += (_branch_line(state, branch) for branch in branches)
    lines += (_stream_line(state, stream) for stream in streams.values() if stream.name not in told)
    return WorktreeOverview(tuple(trees), tuple(lines), tuple(streams.values()), tuple(branches))


def _branches(state: State) -> Iterator[Branch]:
    """The latest first."""
    known = state.known
    taken = takes(state) if known.branches else {}
    answered = {text_of(record, "question") for record in known.of_kind("question.answer")}
    moves = (record for record in known.of_family("handoff") if record["kind"] != "handoff.offer")
    moved = {name for record in moves for name in texts_of(record, "of")}
    for branch in sorted(known.branches, key=lambda each: each.trail.recent()[-1]["at"], reverse=True):
        records, relays = branch.trail.recent(), branch.trail.of_kind("relay")
        steps = [edit for record in records for edit in edits_of(record) if edit.role == "next"]
        held = {key for key, take in taken.items() if take.record in records}
        yield Branch(
            branch.name,
            records[-1]["at"],
            records[-1]["by"],
            next(filter(None, (mask(text_of(record, "goal")) for record in reversed(records))), None),
            as_last_relay(relays[-1]) if relays else None,
            tuple(mask(step.text) for step in steps if step.op == "close" and step.item in branch.ledger.closed),
            tuple({mask(step.text): None for step in steps if step.op == "take" and step.identity in held}),
            len({r["id"] for r in branch.trail.of_kind("question.ask")}.intersection(branch.open_questions) - answered),
            sum(record["id"] not in moved for record in branch.trail.of_kind("handoff.offer")),
        )


def _branch_line(state: State, branch: Branch) -> str:
    say, relay = state.say, branch.last_relay
    parts = [
        say("relayed {when} by {who}", when=state.age(relay.at), who=relay.by) if relay else say("no relay yet"),
        branch.finished and say.plural("{count} step finished", "{count} steps finished", len(branch.finished)),
        branch.taken and say.plural("{count} step taken", "{count} steps taken", len(branch.taken)),
        branch.questions and say.plural("{count} question", "{count} questions", branch.questions),
        branch.offers and say.plural("{count} offer", "{count} offers", branch.offers),
    ]
    about = branch.goal or (relay.summary if relay else next(iter(branch.taken), ""))
    return _in_columns(say, "  " + say("branch {branch}", branch=clip(branch.name, 60)), about, parts)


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
    known = Worktree(str(tree.root), tree.stored.name, current)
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
    about = tree.goal or (relay.summary if relay else "")
    return _in_columns(say, f"{'*' if tree.current else ' '} {clip(tree.name, 40)}", about, parts)


def _in_columns(say: Language, label: str, about: str, parts: Iterable[object]) -> str:
    """What it is `about` gives way to the `parts`."""
    lead, rest = say("{label}: {value}", label=label, value=""), " | ".join(map(str, filter(None, parts)))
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
