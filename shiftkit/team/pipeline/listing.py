"""`pipeline`: every unit against every stage, or whether one stage can start."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language, msg
from shiftkit.base.text import some_of
from shiftkit.team.handoffs.ledger import HandoffLedger
from shiftkit.team.pipeline.origins import in_unit, record_origins
from shiftkit.team.pipeline.progress import STATE_WORDS, Progress, StageState, progress_of, unit_names
from shiftkit.team.pipeline.starting import handoff_of, obstacles, units_in
from shiftkit.team.spend.ledger import Attempt, spell, totals
from shiftkit.team.spend.statement import read_accounts
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State


class PipelineStage(NamedTuple):
    """`missing` has the files and the earlier stages, named `UNIT/STAGE`, that it waits for."""

    name: str
    state: StageState
    missing: tuple[str, ...]


class PipelineUnit(NamedTuple):
    """By unit of money: what is `spent`, what open attempts have `held`, and their sum, `spending`."""

    name: str
    stages: tuple[PipelineStage, ...]
    spending: dict[str, str]
    spent: dict[str, str]
    held: dict[str, str]


class Pipeline(NamedTuple):
    """`ok` is false only when a stage was asked about that cannot start."""

    units: tuple[PipelineUnit, ...]
    ok: bool
    lines: tuple[str, ...]


def pipeline(state: State, unit: str | None, stage: str | None, *, confirm: bool = False) -> Pipeline:
    rules, say, every = state.settings[schema.PIPELINE_STAGES], state.say, unit_names(state)
    if not rules:
        reason = msg("there is no pipeline; add [[pipeline.stages]] with `name` and `makes`")
        raise state.settings.error(reason, "pipeline")
    wanted = _named(stage, [rule.name for rule in rules])
    asked = _named(unit and in_unit(".", unit.replace("\\", "/")), every)
    found = {name: [each for each in progress_of(state, name) if each.rule.name in wanted] for name in asked}
    if confirm:
        stale = [each for stages in found.values() for each in stages if each.changed]
        if stage is None or not stale:
            raise BadInput(msg("--confirm needs a UNIT and a STAGE that is stale; see `shiftkit pipeline`"))
        record_origins(state, [{"stage": s.name, "needs": s.inputs.ids, "makes": s.outputs.ids} for s in stale])
        return pipeline(state.reread(), unit, None)
    attempts = [(each, units_in(f"{each.item} {each.gate}", every)) for each in read_accounts(state).attempts.values()]
    ledger, units, lines, ok = HandoffLedger(state), [], [], bool(found or stage is None)
    for name, stages in found.items():
        units.append(_unit(name, stages, [attempt for attempt, owners in attempts if name in owners]))
        lines += [_unit_line(units[-1], stages, say)] if stage is None else []
        for each in stages if stage else ():
            names, reasons = {"unit": name, "stage": each.rule.name}, list(obstacles(each))
            if handoff := handoff_of(ledger, each):
                reasons.append(msg("{unit} {stage} is handed off: {handoff}", handoff=handoff, **names))
            ok = ok and not reasons
            free = msg("{unit} {stage} can start; it is {state} now.", state=STATE_WORDS[each.state], **names)
            lines += map(say.render, reasons or [free])
    nothing = say("No folder matches {pattern}.", pattern=some_of(state.settings[schema.PIPELINE_UNITS]))
    return Pipeline(tuple(units), ok, tuple(lines or [nothing]))


def _named(typed: str | None, names: Sequence[str]) -> Sequence[str]:
    if typed is None:
        return names
    if typed in names:
        return [typed]
    if found := [name for name in names if fnmatchcase(name, typed) or name.rpartition("/")[2] == typed]:
        return found
    reason = msg("the pipeline has nothing called {name}; it has: {names}", name=typed, names=some_of(names, 8))
    raise BadInput(reason, code="unknown_name")


def _unit(name: str, stages: Sequence[Progress], attempts: Sequence[Attempt]) -> PipelineUnit:
    entries = []
    for stage in stages:
        earlier = (each.name for each in (*stage.waits_for, *([stage] if stage.state == "review" else [])))
        missing = () if stage.state == "done" else (*stage.inputs.lacking, *earlier)
        entries.append(PipelineStage(stage.rule.name, stage.state, missing))
    sums = {each.unit: totals(attempts, each.unit) for each in attempts}
    spending = {money: spell(spent + held) for money, (spent, held) in sums.items() if spent or held}
    spent, held = ({money: spell(pair[part]) for money, pair in sums.items() if pair[part]} for part in (0, 1))
    return PipelineUnit(name, tuple(entries), spending, spent, held)


def _unit_line(unit: PipelineUnit, stages: Sequence[Progress], say: Language) -> str:
    """Only the first stage that is blocked says why: the later ones wait for it."""
    first_blocked, parts = next((each for each in stages if each.state == "blocked"), None), []
    for stage, entry in zip(stages, unit.stages, strict=True):
        text = say("{stage} {state}", stage=entry.name, state=STATE_WORDS[entry.state])
        if stage is first_blocked:
            text = say("{stage} (needs {missing})", stage=text, missing=some_of(entry.missing))
        elif stage.changed:
            text = say("{stage} ({files} changed)", stage=text, files=some_of(stage.changed))
        parts.append(text)
    parts += [say("spent {amounts}", amounts=f"{amount} {money}") for money, amount in unit.spent.items()]
    parts += [say("held {amounts}", amounts=f"{amount} {money}") for money, amount in unit.held.items()]
    return say("{unit}: {stages}", unit=unit.name, stages=" | ".join(parts))
