"""`night plan`: the agenda, the base and the limits, with nothing started and no probe run."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.messages import msg
from shiftkit.base.phrases import labelled, noted
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip, some_of
from shiftkit.evidence.probes import occasions
from shiftkit.night.agenda import KINDS, agenda
from shiftkit.night.agents import Agent
from shiftkit.night.approval import awaiting_approval
from shiftkit.night.history import AgendaItem
from shiftkit.night.limits import IDLE_ROUNDS, NightLimits
from shiftkit.night.protection import load_rules
from shiftkit.workspace.state import State

_MOST_SHOWN = 12
_MOST_LISTED = 200
_NO_TESTS = msg("Claude Code will be unable to run any test: add a probe, or list the command in `[night] allow`")


class NightPlan(NamedTuple):
    """`base` is the commit that the night would start from, with the `uncommitted` files on top of it."""

    agenda: tuple[AgendaItem, ...]
    base: str | None
    uncommitted: tuple[str, ...]
    limits: NightLimits
    goal: str | None
    probes: tuple[str, ...]
    protect: tuple[str, ...]
    lines: tuple[str, ...]


def plan(state: State, agents: Sequence[Agent], limits: NightLimits, goal: str) -> NightPlan:
    say, rules = state.say, load_rules(state.settings)
    # The night works in a tree of its own, so a step that is taken here is someone else's.
    me = state.me._replace(name=agents[0].name, tree="night")
    state = State(state.root, state.caller, settings=state.settings, git=state.git, me=me)
    last = {result.name: result.last_state or "" for result in occasions.run_for(state, "night", enabled=False)}
    items = []
    for item in islice(agenda(state, last, goal), _MOST_LISTED):
        if item in items:
            break
        items.append(item)
    head = state.tree.head if state.tree else None
    dirty = tuple(path for path in (state.tree.changed if state.tree else ()) if not state.paths.is_state(path))
    names = tuple(probe.name for probe in rules.probes)
    probes = some_of(names, 6)
    base = f"{(state.tree and state.tree.branch) or 'HEAD'} {head[:7]}" if head else say("no commit yet")
    is_listed = not all(agent.shell and agent.shell.sandboxed for agent in agents)
    lines = [
        say("Base: {base}, with uncommitted {files}", base=base, files=some_of(dirty))
        if dirty
        else say("Base: {base}", base=base),
        _limits_line(state, limits),
        say("Probes: {names}", names=probes) if names else say("Probes: none, so the work will be unchecked"),
        *([say.render(_NO_TESTS)] if is_listed and not (names or rules.allow or rules.skip_permissions) else []),
        *([say("Protected: {paths}", paths=some_of(rules.protect, 6))] if rules.protect else []),
        *([say("Goal: {goal}", goal=goal)] if goal else []),
        *(f"{place}. {say.render(_item_line(item))}" for place, item in enumerate(items[:_MOST_SHOWN], 1)),
    ]
    if (left := len(items) - _MOST_SHOWN) > 0:
        lines.append(say("+{left} more: `{command}`", left=left, command="shiftkit night plan --json"))
    shown = tuple(clip(mask(line), 160) for line in lines)
    if waiting := awaiting_approval(state.root, rules):
        shown += (mask(say.render(waiting)),)
    return NightPlan(tuple(items), head, dirty, limits, goal or None, names, rules.protect, shown)


def _item_line(item: AgendaItem) -> str:
    return labelled(KINDS[item.kind], noted(item.title, msg("maybe done, so checked first") if item.maybe_done else ""))


def _limits_line(state: State, limits: NightLimits) -> str:
    until, seconds = times.local_stamp(limits.until), limits.round_timeout
    each = msg("{count}s", count=seconds) if seconds % 60 else msg("{count}m", count=seconds // 60)
    return state.say.plural(
        "Limits: until {until}, {count} round of {each}, {idle} in a row without progress",
        "Limits: until {until}, {count} rounds of {each}, {idle} in a row without progress",
        limits.rounds,
        until=until,
        each=each,
        idle=IDLE_ROUNDS,
    ) + (f"{state.say(', ')}${limits.max_cost:g}" if limits.max_cost else "")
