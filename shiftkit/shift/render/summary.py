"""What `relay` answers."""

from collections.abc import Sequence

from shiftkit.base.records import Record, text_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import MAX_COLUMNS, clip, one_line
from shiftkit.evidence.probes import occasions
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.notes.steps import Steps
from shiftkit.shift.render.counts import count_edits, is_unverified
from shiftkit.shift.render.report import keep_command, more_in_briefing, next_line
from shiftkit.status.outline import UNVERIFIED
from shiftkit.workspace.folds.ledger import edits_of
from shiftkit.workspace.state import State

MAX_LINES = 10


def relay_remarks(captures: list[Record], remarks: Sequence[str]) -> tuple[str, ...]:
    unverified = [edit.text for capture in captures for edit in edits_of(capture) if is_unverified(edit)]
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
    remarks = [
        say("{claim} (once checked: `{command}`)", claim=clip(text), command=keep_command(text))
        if text.startswith(UNVERIFIED)
        else clip(text, 2 * MAX_COLUMNS)
        for text in remarks
    ]
    return tuple(mask(one_line(line)) for line in (*head, *remarks, *tail))
