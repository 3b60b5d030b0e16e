"""`pipeline`: every unit against every stage, or whether one stage can start."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language, msg
from shiftkit.base.text import shell_word, some_of
from shiftkit.team.pipeline.progress import STATE_WORDS, Progress, StageState, progress_of, unit_names
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State


class PipelineStage(NamedTuple):
    """`missing` has the files and the gates that it waits for. A gate is named `UNIT/STAGE`."""

    name: str
    state: StageState
    missing: tuple[str, ...]


class PipelineUnit(NamedTuple):
    """`spending` has what the unit's attempts cost or still hold, by unit of money."""

    name: str
    stages: tuple[PipelineStage, ...]
    spending: dict[str, str]


class Pipeline(NamedTuple):
    """`ok` is false only when a stage was asked about that cannot start."""

    units: tuple[PipelineUnit, ...]
    ok: bool
    lines: tuple[str, ...]


def pipeline(state: State, unit: str | None, stage: str | None) -> Pipeline:
    rules, say = state.settings[schema.PIPELINE_STAGES], state.say
    if not rules:
        raise state.settings.error(
            msg("there is no pipeline; add [[pipeline.stages]] with `name` and `makes`"), "pipeline"
        )
    wanted = _named(stage, [rule.name for rule in rules])
    units, lines, ok = [], [], True
    for name in _named(unit and posixpath.normpath(unit.replace("\\", "/")), unit_names(state)):
        stages = [each for each in progress_of(state, name) if each.rule.name in wanted]
        units.append(PipelineUnit(name, tuple(_entry(name, each) for each in stages), _spending(state, name)))
        if stage is None:
            lines.append(_unit_line(units[-1], stages, say))
        else:
            lines += [line for each in stages for line in _verdict(name, each, say)]
            ok = ok and not any(each.files or each.gates for each in stages)
    nothing = say("No folder matches {pattern}.", pattern=some_of(state.settings[schema.PIPELINE_UNITS]))
    return Pipeline(tuple(units), ok and bool(units or stage is None), tuple(lines or [nothing]))


def _named(typed: str | None, names: Sequence[str]) -> Sequence[str]:
    if typed is None:
        return names
    if typed in names:
        return [typed]
    if found := [name for name in names if fnmatchcase(name, typed) or name.rpartition("/")[2] == typed]:
        return found
    reason = msg("the pipeline has nothing called {name}; it has: {names}", name=typed, names=some_of(names, 8))
    raise BadInput(reason, code="unknown_name")


def _gate_name(unit: str, stage: Progress) -> str:
    return f"{unit}/{stage.rule.name}".removeprefix("./")


def _entry(unit: str, stage: Progress) -> PipelineStage:
    gates = (*stage.gates, *([stage] if stage.state == "review" else []))
    missing = () if stage.state == "done" else (*stage.files, *(_gate_name(unit, each) for each in gates))
    return PipelineStage(stage.rule.name, stage.state, missing)


def _unit_line(unit: PipelineUnit, stages: Sequence[Progress], say: Language) -> str:
    """Only the first stage that is blocked says why: the later ones wait for it."""
    first_blocked, parts = next((each for each in stages if each.state == "blocked"), None), []
    for stage, entry in zip(stages, unit.stages, strict=True):
        text = say("{stage} {state}", stage=entry.name, state=STATE_WORDS[entry.state])
        if stage is first_blocked:
            text = say("{stage} (needs {missing})", stage=text, missing=some_of(entry.missing))
        elif stage.newer:
            text = say("{stage} ({files} changed)", stage=text, files=some_of(stage.newer))
        parts.append(text)
    if spent := [f"{amount} {money}" for money, amount in unit.spending.items()]:
        parts.append(say("spent {amounts}", amounts=say(", ").join(spent)))
    return say("{unit}: {stages}", unit=unit.name, stages=" | ".join(parts))


def _verdict(unit: str, stage: Progress, say: Language) -> Iterator[str]:
    names = {"unit": unit, "stage": stage.rule.name}
    if not (stage.files or stage.gates):
        yield say("{unit} {stage} can start; it is {state} now.", state=STATE_WORDS[stage.state], **names)
    if stage.files:
        yield say("{unit} {stage} cannot start: {files} is missing.", files=some_of(stage.files, 8), **names)
    for earlier in stage.gates:
        gate, products = _gate_name(unit, earlier), " ".join(map(shell_word, earlier.outputs))
        command = f"shiftkit review request {shell_word(gate)} --product {products}"
        yield say(
            "{unit} {stage} cannot start: the gate {gate} is shut. `{command}`", gate=gate, command=command, **names
        )


def _spending(state: State, unit: str) -> dict[str, str]:
    """An attempt belongs to a unit whose name stands in its item or its gate. `ep1` is not in `ep10`."""
    if not (state.trail.of_kind("spend.reserve") or state.local.names("spend")):
        return {}
    from shiftkit.team.spend.ledger import OPEN, ZERO, spell
    from shiftkit.team.spend.statement import read_accounts

    accounts = read_accounts(state)
    gates = {record["id"]: record.get("gate") for record in accounts.records}
    name = rf"(?<![A-Za-z0-9]){re.escape(unit.rpartition('/')[2])}(?![A-Za-z0-9])" if unit != "." else ""
    costs = [
        (each.unit, each.cost if each.state in OPEN else each.charge or ZERO)
        for each in accounts.attempts.values()
        if each.state in (*OPEN, "settled") and re.search(name, f"{each.item} {gates.get(each.id) or ''}")
    ]
    return {money: spell(sum((cost for kind, cost in costs if kind == money), ZERO)) for money, _ in costs}
