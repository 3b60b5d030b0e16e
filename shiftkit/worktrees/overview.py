"""`open --all`: one line for each working tree. It runs no probe, and marks no shift as begun."""

from pathlib import Path
from typing import NamedTuple

from shiftkit.base.errors import ShiftkitError
from shiftkit.base.text import clip, columns, plural, some_of
from shiftkit.checks.survey import LastRelay, age, as_last_relay
from shiftkit.render.report import MAX_COLUMNS
from shiftkit.store.records import map_of
from shiftkit.store.secrets import mask
from shiftkit.workspace.workspace import Workspace
from shiftkit.worktrees.elsewhere import on_shift, place_name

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


class Overview(NamedTuple):
    """The caller's own working tree comes first."""

    worktrees: tuple[Worktree, ...]
    lines: tuple[str, ...]


def overview(ws: Workspace) -> Overview:
    start = ws if ws.git.location else _first_worktree(ws) or ws
    others = [Workspace(folder, ws.caller, visiting=True) for folder in start.git.worktrees()]
    trees = [_describe(tree, tree is ws) for tree in (start, *others)]
    return Overview(tuple(trees), tuple(_line(ws, tree) for tree in trees))


def _first_worktree(ws: Workspace) -> Workspace | None:
    """For a call from a bare repository, which has no working tree of its own."""
    listed = (
        Path(field.removeprefix("worktree "))
        for field in ws.git.read_fields("worktree", "list", "--porcelain", "-z")
        if field.startswith("worktree ")
    )
    trees = (Workspace(top.resolve(), ws.caller, visiting=True) for top in listed)
    return next((tree for tree in trees if tree.git.location), None)


def _describe(tree: Workspace, current: bool) -> Worktree:
    known = Worktree(str(tree.root), place_name(tree), current)
    try:
        relay = next(reversed(tree.last_relays()), None)
        conflict = tree.status_conflict(unmerged=bool(tree.tree and tree.paths.status in tree.tree.unmerged))
        return known._replace(
            goal=tree.status.field("goal"),
            last_relay=as_last_relay(relay) if relay else None,
            probes={name: str(state) for name, state in map_of(relay or {}, "probes").items()},
            questions=sum(not item.done for item in tree.status.items("decisions")),
            on_shift=tuple(shift.agent for shift in on_shift(tree)),
            problem=str(conflict) if conflict else None,
        )
    except ShiftkitError as error:
        return known._replace(problem=error.message)


def _line(ws: Workspace, tree: Worktree) -> str:
    say, relay = ws.say, tree.last_relay
    when = age(ws, relay.at) if relay else ""
    parts = [
        tree.problem,
        say(f"relayed {when} by {relay.by}", f"{when} {relay.by} 交班")
        if relay
        else say("no relay yet", "还没有交过班"),
        _probes(ws, tree.probes or {}),
        tree.questions and say(plural(tree.questions, "question"), f"{tree.questions} 个问题待拍板"),
        tree.on_shift and say("on shift: ", "在班：") + some_of(tree.on_shift),
    ]
    lead, rest = f"{'*' if tree.current else ' '} {clip(tree.name, 40)}: ", " | ".join(map(str, filter(None, parts)))
    about = tree.goal or (relay.summary if relay else "")
    room = max(MAX_COLUMNS - columns(f"{lead} | {rest}"), _LEAST_GOAL_COLUMNS)
    return lead + clip(mask(f"{clip(mask(about), room)} | {rest}" if about else rest), MAX_COLUMNS - columns(lead))


def _probes(ws: Workspace, states: dict[str, str]) -> str:
    """As they stood at the relay."""
    if not states:
        return ""
    if set(states.values()) == {"not_run"}:
        return ws.say("probes not run", "探针未运行")
    rest = [f"{name} {state}" for name, state in states.items() if state != "pass"]
    score = ws.say("probes ", "探针 ") + f"{len(states) - len(rest)}/{len(states)}"
    return score + (f" ({some_of(rest, 2)})" if rest else "")
