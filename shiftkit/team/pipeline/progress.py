"""The state of every stage of every unit."""

import glob
import os
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from shiftkit.base.messages import msg
from shiftkit.base.records import Record
from shiftkit.base.times import in_digits
from shiftkit.team.pipeline.origins import StageFiles, compare, in_unit, is_meant
from shiftkit.team.review.gate import has_passed
from shiftkit.workspace.settings import schema
from shiftkit.workspace.settings.kinds import StageRule
from shiftkit.workspace.state import State

StageState = Literal["done", "ready", "blocked", "stale", "review"]
STATE_WORDS: dict[StageState, str] = {
    "done": msg("done"),
    "ready": msg("ready"),
    "blocked": msg("blocked"),
    "stale": msg("stale"),
    "review": msg("in review"),
}
_NUMERALS = "零一二三四五六七八九"


class Progress(NamedTuple):
    """`name` is `UNIT/STAGE`. It `waits_for` earlier stages that are stale, or whose gates are shut.

    `changed` has the inputs that its outputs were not made from. `unrecorded` is what the trail has yet to learn.
    """

    unit: str
    name: str
    rule: StageRule
    state: StageState
    inputs: StageFiles
    outputs: StageFiles
    waits_for: tuple["Progress", ...]
    changed: list[str]
    is_shut: bool
    unrecorded: Record


def unit_names(state: State) -> list[str]:
    """In counting order. With no `units` setting, the project's own folder is the one unit."""
    found = {in_unit(".", name) for each in state.settings[schema.PIPELINE_UNITS] for name in _folders(state, each)}
    return sorted((name for name in found if (state.root / name).is_dir()), key=_counting_order)


def _folders(state: State, pattern: str) -> Iterator[str]:
    """A name that exists stands for itself, even with brackets in it. `**` follows no link, so a loop ends."""
    start, deep, rest = f"{pattern}/".partition("**/")
    for top in [start or "."] if (state.root / start).exists() else glob.glob(start, root_dir=state.root):
        yield from () if deep else [top]
        for folder, inner, _ in os.walk(state.root / top) if deep else ():
            inner[:] = [name for name in inner if is_meant(name, "*")]
            yield from _folders(state, os.path.join(os.path.relpath(folder, state.root), rest).rstrip("/"))


def progress_of(state: State, unit: str) -> list[Progress]:
    stages: list[Progress] = []
    for rule in state.settings[schema.PIPELINE_STAGES]:
        name, outputs = in_unit(unit, rule.name), StageFiles(state, unit, rule.makes)
        inputs = StageFiles(state, unit, rule.needs, but=outputs.paths)
        sources = [each for each in stages if set(inputs.paths).intersection(each.outputs.paths)]
        waits_for = {far.name: far for each in sources for far in each.waits_for if far.changed}
        waits_for |= {each.name: each for each in sources if each.changed or each.is_shut}
        changed, unrecorded = compare(state, name, inputs, outputs)
        is_shut = rule.review and bool(outputs.paths) and not has_passed(state, outputs.paths)
        standing: StageState = "stale" if changed else "review" if is_shut else "done"
        if outputs.lacking:
            standing = "blocked" if inputs.lacking or waits_for else "ready"
        earlier = tuple(waits_for.values())
        stages.append(Progress(unit, name, rule, standing, inputs, outputs, earlier, changed, is_shut, unrecorded))
    return stages


def _counting_order(name: str) -> list[str | int]:
    """`ep2` before `ep10`, and `第九集` before `第十集`."""
    parts = re.split(rf"(\d+|[{_NUMERALS}十]+)", name)
    return [int(in_digits(part)) if position % 2 else part for position, part in enumerate(parts)]
