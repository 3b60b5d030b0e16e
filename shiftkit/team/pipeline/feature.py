"""The pipeline in `open`."""

from collections import Counter
from collections.abc import Iterator

from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import joined, msg
from shiftkit.base.text import some_of
from shiftkit.team.pipeline.progress import STATE_WORDS, progress_of, unit_names
from shiftkit.workspace.feature import Feature
from shiftkit.workspace.state import State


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
