"""What `capture` and `relay` answer."""

from collections.abc import Sequence

from shiftkit.base.messages import Language
from shiftkit.base.text import MAX_COLUMNS, clip
from shiftkit.folds.ledger import Edit, edits_of
from shiftkit.items.steps import Steps
from shiftkit.probes import occasions
from shiftkit.probes.results import ProbeResult
from shiftkit.render.report import more_in_briefing, next_line
from shiftkit.status.outline import UNVERIFIED
from shiftkit.store.records import Record, text_of
from shiftkit.store.secrets import mask
from shiftkit.workspace.state import State

MAX_LINES = 10


def capture_lines(record: Record | None, say: Language) -> list[str]:
    if record is None:
        return [say("Nothing new to save.")]
    counts = count_edits(edits_of(record), say)
    return [say("Saved {id}", id=record["id"]) + (f": {counts}" if counts else "")]


def relay_remarks(captures: list[Record], remarks: Sequence[str]) -> tuple[str, ...]:
    unverified = [edit.text for capture in captures for edit in edits_of(capture) if _is_unverified(edit)]
    return tuple(dict.fromkeys([*remarks, *unverified]))


def relay_lines(
    state: State,
    record: Record,
    captures: list[Record],
    results: tuple[ProbeResult, ...],
    remarks: Sequence[str],
    steps: Steps,
    reach: str,
) -> tuple[str, ...]:
    say, edits = state.say, [edit for capture in captures for edit in edits_of(capture)]
    saved = " | ".join(filter(None, (count_edits(edits, say), say.render(occasions.score(results)))))
    head = [say("Relayed {id}: {package}", id=record["id"], package=text_of(record, "package")), *filter(None, [saved])]
    no_step = say("Warning: no next step is recorded; add one with `shiftkit relay --next`")
    tail = [next_line(state, steps) if any(steps) else no_step, *filter(None, [reach])]
    room = MAX_LINES - len(head) - len(tail)
    if len(remarks) > room:
        remarks = [*remarks[: room - 1], more_in_briefing(len(remarks) - room + 1, say)]
    return tuple(clip(mask(line), MAX_COLUMNS) for line in (*head, *remarks, *tail))


def _is_unverified(edit: Edit) -> bool:
    return (edit.role, edit.op) == ("progress", "add") and edit.text.startswith(UNVERIFIED)


def count_edits(edits: list[Edit], say: Language) -> str:
    def count(role: str, *ops: str) -> int:
        return sum(edit.role == role and edit.op in ops for edit in edits)

    unverified = sum(map(_is_unverified, edits))
    parts = [
        (n := count("progress", "add") - unverified)
        and say.plural("{count} progress line", "{count} progress lines", n),
        unverified and say("{count} unverified", count=unverified),
        (n := count("next", "close")) and say("{count} closed", count=n),
        (n := count("next", "add", "first", "reopen")) and say.plural("{count} new step", "{count} new steps", n),
        (n := count("next", "take")) and say("{count} taken", count=n),
        (n := count("facts", "add")) and say.plural("{count} fact", "{count} facts", n),
        (n := count("pitfalls", "add")) and say.plural("{count} pitfall", "{count} pitfalls", n),
        (n := count("next", "tried")) and say.plural("{count} dead end", "{count} dead ends", n),
        (n := count("index", "add")) and say.plural("{count} file", "{count} files", n),
        (n := count("next", "drop") + count("pitfalls", "drop")) and say("{count} removed", count=n),
    ]
    return say(", ").join(part for part in parts if part)
