"""Shut gates in the report."""

from collections.abc import Iterator
from datetime import timedelta

from shiftkit.base import times
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import msg
from shiftkit.base.phrases import labelled
from shiftkit.base.records import Record, maps_of, text_of
from shiftkit.team.review.gate import RULING, Stage, fold_stages, gate, is_pass, stage_of, unworded_gate
from shiftkit.team.wording import glossed
from shiftkit.workspace.feature import Feature, Shown
from shiftkit.workspace.state import State

# Work moves on from a stage that passed, and its files then change for good reason.
_WATCHED_FOR = timedelta(days=7)
_QUICK_FOLDER_BYTES = 8 << 20


class ReviewFeature(Feature):
    def findings(self, state: State) -> Iterator[Finding]:
        for stage in fold_stages(state.trail.of_family("review")).values():
            if not _is_worth_a_look(state, stage):
                continue
            try:
                found, mend = unworded_gate(state, text_of(stage.records[-1], "stage"))
            except BadInput as damage:
                yield Finding("damage", Urgency.DAMAGE, damage.message, Place(state.paths.trail))
                continue
            if found.next:
                standing, advice = found.lines[:2]
                if found.next != "owner" and not found.changed:
                    # The report names its reviewer, and the line has no room for both.
                    standing = labelled(found.stage, glossed(found.state))
                text = msg("Review of {standing}. {advice}", standing=standing, advice=advice)
                yield Finding("review", Urgency.QUESTION if found.next == "owner" else Urgency.OTHERS, text, mend=mend)

    def show(self, state: State, record: Record) -> Shown | None:
        if not record["kind"].startswith("review."):
            return None
        name = text_of(record, "stage")
        found, history = gate(state, name), stage_of(state, name).records
        told = (
            f"  {each['at']} {each['id']} {text_of(each, 'summary')} {text_of(each, 'package')}" for each in history
        )
        lines = (*found.lines, *(line.rstrip() for line in told))
        return Shown(record["id"], record["kind"], found.state, text_of(record, "summary"), record, history, lines)


def _is_worth_a_look(state: State, stage: Stage) -> bool:
    """A large folder would have to be read on every `open`, so once it has passed it is left to `review check`."""
    last, deciding = stage.records[-1], stage.deciding
    has_opened = deciding is not None and (is_pass(deciding) or deciding["kind"] == RULING)
    if stage.request and (stage.limit or last is stage.request or not has_opened):
        return True
    sizes = (each.get("size") for each in maps_of(last, "files") if each.get("kind") == "folder")
    recent = state.now - (times.parse_stamp(last["at"]) or state.now) < _WATCHED_FOR
    return recent and sum(size for size in sizes if isinstance(size, int)) <= _QUICK_FOLDER_BYTES
