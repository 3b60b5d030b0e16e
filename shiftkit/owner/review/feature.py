"""Shut gates in the report."""

from datetime import timedelta

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.owner.review.gate import gate, stage_of
from shiftkit.owner.review.rounds import Stage, fold_stages, is_pass
from shiftkit.store.records import Record, maps_of, text_of
from shiftkit.workspace.feature import Feature, Notice, Shown, Urgency
from shiftkit.workspace.workspace import Workspace

# Work moves on from a stage that passed, and its files then change for good reason.
_WATCHED_FOR = timedelta(days=7)
_QUICK_FOLDER_BYTES = 8 << 20


class ReviewFeature(Feature):
    def notices(self, ws: Workspace) -> list[Notice]:
        notices = []
        for stage in fold_stages(ws.trail.records).values():
            name = text_of(stage.records[-1], "stage")
            if not _is_worth_a_look(ws, stage):
                continue
            try:
                found = gate(ws, name, ws.say)
            except BadInput as damage:
                notices.append(Notice(Urgency.DAMAGE, "damage", f"{ws.paths.trail}: {damage.message}"))
                continue
            if not found.open:
                text = ws.say("Review of ", "审查 ") + ws.say(". ", "。").join(found.lines[:2])
                notices.append(Notice(Urgency.QUESTION if found.next == "owner" else Urgency.OTHERS, "review", text))
        return notices

    def show(self, ws: Workspace, record: Record) -> Shown | None:
        if not record["kind"].startswith("review."):
            return None
        name = text_of(record, "stage")
        found, history = gate(ws, name, ws.say), stage_of(ws, name).records
        steps = (
            f"  {each['at']} {each['id']} {text_of(each, 'summary')} {text_of(each, 'package')}" for each in history
        )
        lines = (*found.lines, *(step.rstrip() for step in steps))
        return Shown(record["id"], record["kind"], found.state, text_of(record, "summary"), record, history, lines)


def _is_worth_a_look(ws: Workspace, stage: Stage) -> bool:
    """A large folder would have to be read on every `open`, so once it has passed it is left to `review check`."""
    last = stage.records[-1]
    settled = not stage.limit and last is not stage.request
    if not (settled and stage.deciding and (is_pass(stage.deciding) or "verdict" not in stage.deciding)):
        return True
    sizes = (each.get("size") for each in maps_of(last, "files") if each.get("kind") == "folder")
    recent = ws.now - (times.parse_stamp(last["at"]) or ws.now) < _WATCHED_FOR
    return recent and sum(size for size in sizes if isinstance(size, int)) <= _QUICK_FOLDER_BYTES
