"""The state of every stage of every unit, from the files alone."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import joined, msg
from shiftkit.base.snapshot import is_litter, matching
from shiftkit.base.text import some_of
from shiftkit.base.times import in_digits
from shiftkit.team.review.gate import has_passed
from shiftkit.workspace.feature import Feature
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
    """What keeps a stage from starting is `files` that are missing, and earlier stages whose `gates` are shut.

    `outputs` are from the project's root. `newer` has the inputs that changed after the output was made.
    """

    rule: StageRule
    state: StageState
    files: tuple[str, ...]
    gates: tuple["Progress", ...]
    outputs: tuple[str, ...]
    newer: tuple[str, ...]
    is_shut: bool


def unit_names(state: State) -> list[str]:
    """In counting order. With no `units` setting, the project's own folder is the one unit."""
    found = {name for pattern in state.settings[schema.PIPELINE_UNITS] for name in _matches(state, ".", pattern)}
    return sorted((name for name in found if (state.root / name).is_dir()), key=_counting_order)


def progress_of(state: State, unit: str) -> list[Progress]:
    stages: list[Progress] = []
    for rule in state.settings[schema.PIPELINE_STAGES]:
        inputs, lacking = _look_for(state, unit, rule.needs)
        outputs, unmade = _look_for(state, unit, rule.makes)
        gates = tuple(each for each in stages if each.is_shut and not inputs.keys().isdisjoint(each.outputs))
        newer = () if unmade else _newer(state, inputs, outputs)
        is_shut = rule.review and bool(outputs) and not has_passed(state, list(outputs))
        standing: StageState = "stale" if newer else "review" if is_shut else "done"
        if unmade:
            standing = "blocked" if lacking or gates else "ready"
        stages.append(Progress(rule, standing, lacking, gates, tuple(sorted(outputs)), newer, is_shut))
    return stages


def _look_for(state: State, unit: str, names: Iterable[str]) -> tuple[dict[str, int], tuple[str, ...]]:
    """The files of all these names, and the names that have none."""
    found = {name: _files(state, unit, name) for name in names}
    changed_at = {path: time for each in found.values() for path, time in each.items()}
    return changed_at, tuple(name for name in found if not found[name])


def _matches(state: State, folder: str, pattern: str) -> list[str]:
    """A name that exists stands for itself, even with brackets in it."""
    base = state.root / folder
    names = [pattern] if os.path.exists(base / pattern) else glob.glob(pattern, root_dir=base, recursive=True)
    return [os.path.normpath(os.path.join(folder, name)).replace(os.sep, "/") for name in names]


def _files(state: State, unit: str, pattern: str) -> dict[str, int]:
    """The files that a name stands for, each with the time of its last change. An empty one is a placeholder."""
    names = (name for name in matching(state.root / unit, pattern) if _is_meant(name, pattern))
    paths = (os.path.normpath(os.path.join(unit, name)) for name in names)
    found = {path.replace(os.sep, "/"): (state.root / path).stat() for path in paths}
    return {path: info.st_mtime_ns for path, info in found.items() if info.st_size}


def _is_meant(path: str, pattern: str) -> bool:
    """Litter and a file such as `.gitignore` count only where the pattern asks for the like."""
    name, asked = os.path.basename(path), os.path.basename(pattern)
    return (not is_litter(name) or is_litter(asked)) and (not name.startswith(".") or asked.startswith("."))


def _newer(state: State, inputs: dict[str, int], outputs: dict[str, int]) -> tuple[str, ...]:
    made = min(outputs.values())
    newer = sorted(path for path, time in inputs.items() if time > made and path not in outputs)
    return () if newer and _only_checked_out(state, newer, outputs) else tuple(newer)


def _only_checked_out(state: State, inputs: Iterable[str], outputs: Iterable[str]) -> bool:
    """A clone or a switch of branch sets the times anew. For committed files, the order of the commits counts."""
    paths = [*inputs, *outputs]
    if state.tree is None or not state.tree.changed.keys().isdisjoint(paths) or state.git.tracked(paths) != set(paths):
        return False
    return state.git.last_commit(*paths) == state.git.last_commit(*outputs)


def _counting_order(name: str) -> list[str | int]:
    """`ep2` before `ep10`, and `第九集` before `第十集`."""
    parts = re.split(rf"(\d+|[{_NUMERALS}十]+)", name)
    return [int(in_digits(part)) if position % 2 else part for position, part in enumerate(parts)]


class PipelineFeature(Feature):
    def findings(self, state: State) -> Iterator[Finding]:
        counts = Counter(stage.state for unit in unit_names(state) for stage in progress_of(state, unit))
        parts = [
            msg("{count} {state}", count=counts[key], state=word) for key, word in STATE_WORDS.items() if counts[key]
        ]
        if parts:
            text = msg("Pipeline: {counts} (`shiftkit pipeline`)", counts=joined(msg(", "), parts))
            yield Finding("pipeline", Urgency.DOUBT if counts["stale"] else Urgency.OTHERS, text)

    def next_work(self, state: State) -> str | None:
        for unit in unit_names(state):
            for stage in progress_of(state, unit):
                if stage.state == "ready":
                    files = some_of(stage.rule.makes)
                    return msg("{unit} {stage}, which makes {files}", unit=unit, stage=stage.rule.name, files=files)
        return None
