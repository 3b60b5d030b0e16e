"""What `relay` answers."""

from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.text import clip
from shiftkit.folds.shifts import edits_of
from shiftkit.items.steps import Step, open_steps
from shiftkit.probes import occasions
from shiftkit.probes.results import ProbeResult
from shiftkit.render.report import MAX_COLUMNS, next_line
from shiftkit.shift import publishing
from shiftkit.shift.capture import booked_facts, count_edits
from shiftkit.shift.notes import UNVERIFIED
from shiftkit.store.records import Record, text_of
from shiftkit.store.secrets import mask
from shiftkit.workspace.workspace import Workspace

MAX_LINES = 10


class Relay(NamedTuple):
    """`lines` is the summary as printed, and `remarks` has all that it may have had to cut. A dry run has a `diff`."""

    id: str | None
    package: str | None
    facts: tuple[str, ...]
    next: tuple[Step, ...]
    probes: tuple[ProbeResult, ...]
    committed: bool
    remarks: tuple[str, ...]
    lines: tuple[str, ...]
    diff: str | None = None


class Outlook(NamedTuple):
    """The steps that a relay leaves, and the line that tells of them."""

    steps: tuple[Step, ...]
    line: str


def outlook(ws: Workspace) -> Outlook:
    steps = open_steps(ws)
    no_step = ws.say(
        "Warning: no next step is recorded; add one with `shiftkit relay --next`",
        "警告：没有记录下一步；用 `shiftkit relay --next` 补上",
    )
    return Outlook(steps.mine, next_line(ws, steps) if steps.mine or steps.others else no_step)


def summarise(
    ws: Workspace,
    record: Record,
    captures: list[Record],
    results: tuple[ProbeResult, ...],
    remarks: Sequence[str],
    ahead: Outlook,
    committed: bool,
) -> Relay:
    say, package = ws.say, text_of(record, "package")
    edits = [edit for capture in captures for edit in edits_of(capture)]
    saved = " | ".join(filter(None, (count_edits(edits, say), occasions.score(results, say))))
    head = [say(f"Relayed {record['id']}: {package}", f"已交班 {record['id']}：{package}"), *filter(None, [saved])]
    tail = [ahead.line, *filter(None, [publishing.reach(ws, committed)])]
    unverified = [edit.text for edit in edits if edit.op == "add" and edit.text.startswith(UNVERIFIED)]
    middle = shown = list(dict.fromkeys([*remarks, *unverified]))
    room = MAX_LINES - len(head) - len(tail)
    if len(middle) > room:
        more = len(middle) - room + 1
        shown = [
            *middle[: room - 1],
            say(f"+{more} more: `shiftkit open --full`", f"另有 {more} 项：`shiftkit open --full`"),
        ]
    lines = tuple(clip(mask(line), MAX_COLUMNS) for line in (*head, *shown, *tail))
    return Relay(record["id"], package, booked_facts(captures), ahead.steps, results, committed, tuple(middle), lines)
