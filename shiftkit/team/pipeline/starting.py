"""Which stage may start or be paid for, and how the pipeline takes part in the loop."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import product

from shiftkit.base.errors import Refused, ShiftkitError
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.git.fingerprints import is_within
from shiftkit.base.messages import msg
from shiftkit.base.phrases import clauses
from shiftkit.base.records import texts_of
from shiftkit.base.text import normalized, shell_word, some_of
from shiftkit.team.handoffs.ledger import HandoffLedger
from shiftkit.team.pipeline.origins import MADE, in_unit, record_origins
from shiftkit.team.pipeline.progress import STATE_WORDS, Progress, progress_of, unit_names
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.feature import Feature
from shiftkit.workspace.state import State


def obstacles(stage: Progress) -> Iterator[str]:
    whys = [msg("{files} is missing.", files=some_of(stage.inputs.lacking, 8))] if stage.inputs.lacking else []
    for why in (*whys, *map(_why_it_holds_back, stage.waits_for)):
        yield msg("{unit} {stage} cannot start: {why}", unit=stage.unit, stage=stage.rule.name, why=why)


def _why_it_holds_back(stage: Progress) -> str:
    if stage.changed:
        command = f"shiftkit pipeline {shell_word(stage.unit)} {shell_word(stage.rule.name)} --confirm"
        said = {"stage": stage.name, "files": some_of(stage.changed), "command": command}
        return msg("{stage} is stale ({files} changed). Redo it, or if it still holds, `{command}`", **said)
    products = " ".join(f"--product {shell_word(path)}" for path in stage.outputs.paths)
    command = f"shiftkit review request {shell_word(stage.name)} {products}"
    return msg("the gate {gate} is shut. `{command}`", gate=stage.name, command=command)


def _place_in(text: str, name: str) -> int:
    """Where a name stands as a word, or -1: `ep1` is not in `ep10`, but `shot` is in `shot3`."""
    after = "(?![a-z0-9])" if name[-1:].isdigit() else "(?![a-z])"
    found = re.search(f"(?<![a-z0-9]){re.escape(normalized(name))}{after}", normalized(text))
    return found.start() if found else -1


def units_in(text: str, units: Sequence[str]) -> list[str]:
    """A unit is named by its path or, where none is, by its folder's own name."""
    by_path = [unit for unit in units if unit == "." or _place_in(text, unit) >= 0]
    return by_path or [unit for unit in units if _place_in(text, unit.rpartition("/")[2]) >= 0]


def handoff_of(ledger: HandoffLedger, stage: Progress) -> str:
    """The agent and the id of the handoff that promises this stage's output, if it is another's to do."""
    for each in ledger.live:
        pairs = product(texts_of(each.offer, "outputs"), (in_unit(stage.unit, name) for name in stage.rule.makes))
        is_it = any(fnmatchcase(path, name) or is_within(path, name) or is_within(name, path) for path, name in pairs)
        if is_it and not each.plays(ledger.state.me, "holder" if each.holder else "receiver"):
            return f"{each.holder.name if each.holder else each.to} {each.id}"
    return ""


def _every_stage(state: State) -> Iterator[Progress]:
    return (stage for unit in unit_names(state) for stage in progress_of(state, unit))


def _note_new_outputs(state: State) -> None:
    """The write before this is done, and must not seem to fail. The next one tries again."""
    with suppress(ShiftkitError, OSError):
        if origins := [stage.unrecorded for stage in _every_stage(state.reread()) if stage.unrecorded]:
            record_origins(state, origins)


class PipelineFeature(Feature):
    def findings(self, state: State) -> Iterator[Finding]:
        counts = Counter(stage.state for stage in _every_stage(state))
        parts = [msg("{count} {state}", count=counts[k], state=word) for k, word in STATE_WORDS.items() if counts[k]]
        if parts:
            text = msg("Pipeline: {counts} (`shiftkit pipeline`)", counts=clauses(parts))
            yield Finding("pipeline", Urgency.DOUBT if counts["stale"] else Urgency.OTHERS, text)

    def next_work(self, state: State) -> str | None:
        ledger = HandoffLedger(state)
        for stage in _every_stage(state):
            if stage.state == "ready" and not handoff_of(ledger, stage):
                files = some_of(stage.rule.makes)
                return msg("{unit} {stage}, which makes {files}", unit=stage.unit, stage=stage.rule.name, files=files)
        return None

    def after_write(self, changes: Changes) -> None:
        # Reading video is slow, so it waits until the lock is free.
        if any(record["kind"] != MADE for record in changes.state.trail.added):
            changes.afterwards.append(lambda: _note_new_outputs(changes.before))

    def before_payment(self, state: State, item: str) -> list[str]:
        warnings = []
        for unit in units_in(item, unit_names(state)):
            stages = progress_of(state, unit)
            # `ep01/shot-3` is one of the `shots`.
            places = {_place_in(item, name): s for s in stages for name in (s.rule.name.removesuffix("s"), s.rule.name)}
            if named := [stage for place, stage in sorted(places.items()) if place >= 0]:
                if obstacle := next(obstacles(named[0]), None):
                    raise Refused(obstacle, code="gate")
            elif why := next((text for each in stages if each.waits_for for text in obstacles(each)), None):
                warnings.append(state.say("{item} names no stage, so no gate was checked. {why}", item=item, why=why))
        return warnings
