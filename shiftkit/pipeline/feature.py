"""The pipeline in `open`."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import joined, msg
from shiftkit.base.text import some_of
from shiftkit.pipeline.listing import state_word
from shiftkit.pipeline.progress import StageState, progress_of, unit_names
from shiftkit.workspace.feature import Feature
from shiftkit.workspace.state import State


class PipelineFeature(Feature):
    def findings(self, state: State) -> Iterator[Finding]:
        counts = Counter(stage.state for unit in unit_names(state) for stage in progress_of(state, unit))
        present = [each for each in get_args(StageState) if counts[each]]
        parts = [msg("{count} {state}", count=counts[each], state=state_word(each)) for each in present]
        if parts:
            text = msg("Pipeline: {counts} (`shiftkit pipeline`)", counts=joined(msg(", "), parts))
            yield Finding("pipeline", Urgency.DOUBT if counts["stale"] else Urgency.OTHERS, text)

    def next_work(self, state: State) -> str | None:
        stages = ((unit, stage) for unit in unit_names(state) for stage in progress_of(state, unit))
        for unit, stage in (pair for pair in stages if pair[1].state == "ready"):
            names = {"unit": unit, "stage": stage.rule.name, "files": some_of(stage.rule.makes)}
            return msg("{unit} {stage}, which makes {files}", **names)
        return None
