"""`night plan`: the agenda, the base and the limits, with nothing started and no probe run."""

from itertools import islice
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.text import clip, plural, some_of
from shiftkit.night.agenda import agenda
from shiftkit.night.limits import IDLE_ROUNDS, Limits, load_rules
from shiftkit.night.site import require_git
from shiftkit.night.story import Item
from shiftkit.probes import occasions
from shiftkit.probes.results import RED_STATES
from shiftkit.store.secrets import mask
from shiftkit.workspace.workspace import Workspace

_MOST_SHOWN = 12
_MOST_LISTED = 200


class Plan(NamedTuple):
    """`base` is the commit that the night would start from, with the `uncommitted` files on top of it."""

    agenda: tuple[Item, ...]
    base: str | None
    uncommitted: tuple[str, ...]
    limits: Limits
    goal: str | None
    probes: tuple[str, ...]
    protect: tuple[str, ...]
    lines: tuple[str, ...]


def plan(ws: Workspace, agent: str, limits: Limits, goal: str) -> Plan:
    require_git(ws)
    say, rules = ws.say, load_rules(ws.settings)
    # The night works in a tree of its own, so a step that is taken here is someone else's.
    ws.me = ws.me._replace(name=agent, tree="night")
    last = {r.name: r.last_state or "" for r in occasions.run_for(ws, "night", enabled=False)}
    items = []
    for item in islice(
        agenda(ws, {name: state for name, state in last.items() if state in RED_STATES}, goal), _MOST_LISTED
    ):
        if item in items:
            break
        items.append(item)
    head = ws.tree.head if ws.tree else None
    dirty = tuple(path for path in (ws.tree.changed if ws.tree else ()) if not ws.paths.is_state(path))
    names = tuple(probe.name for probe in rules.probes)
    lines = [
        say("Base: ", "起点：")
        + (f"{(ws.tree and ws.tree.branch) or 'HEAD'} {head[:7]}" if head else say("no commit yet", "还没有提交"))
        + (say(", with uncommitted ", "，加上未提交的 ") + some_of(dirty) if dirty else ""),
        _limits_line(ws, limits),
        say("Probes: ", "探针：")
        + (some_of(names, 6) or say("none, so the work will be unchecked", "没有，工作将未经检查")),
        *([say("Protected: ", "受保护：") + some_of(rules.protect, 6)] if rules.protect else []),
        *([say("Goal: ", "目标：") + goal] if goal else []),
        *(f"{place}. {item.kind}: {item.title}" for place, item in enumerate(items[:_MOST_SHOWN], 1)),
    ]
    if (left := len(items) - _MOST_SHOWN) > 0:
        lines.append(
            say(f"+{left} more: `shiftkit night plan --json`", f"另有 {left} 项：`shiftkit night plan --json`")
        )
    shown = tuple(clip(mask(line), 160) for line in lines)
    return Plan(tuple(items), head, dirty, limits, goal or None, names, rules.protect, shown)


def _limits_line(ws: Workspace, limits: Limits) -> str:
    until, seconds = times.local_stamp(limits.until), limits.round_timeout
    each = f"{seconds}s" if seconds % 60 else f"{seconds // 60}m"
    return ws.say(
        f"Limits: until {until}, {plural(limits.rounds, 'round')} of {each}, {IDLE_ROUNDS} in a row without progress",
        f"限制：到 {until}，最多 {limits.rounds} 轮，每轮 {each}，连续 {IDLE_ROUNDS} 轮无进展即停",
    ) + (f", ${limits.max_cost:g}" if limits.max_cost else "")
