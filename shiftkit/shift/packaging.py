"""What a relay puts in its package, and which lines of STATUS.md it may then retire."""

from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.text import one_line
from shiftkit.drift.figures import figures_in
from shiftkit.drift.index import indexed_path
from shiftkit.facts.recording import split_line
from shiftkit.folds.shifts import edits_of
from shiftkit.items.hand_edits import slot_of
from shiftkit.items.steps import open_steps
from shiftkit.probes.results import ProbeResult
from shiftkit.shift.notes import UNVERIFIED
from shiftkit.status.outline import Item, item_key
from shiftkit.store import packages
from shiftkit.store.records import Record, map_of, tag, text_of
from shiftkit.store.secrets import mask
from shiftkit.workspace.workspace import Workspace

UNVERIFIED_DAYS = 7
_MOST_LISTED = 30


class Lines(NamedTuple):
    """The lines that go into this package, with their digests by slot; and those that leave the file."""

    packed: list[Item]
    digests: dict[str, str]
    retired: dict[str, Item]


def line_slot(item: Item) -> str:
    return f"facts:{split_line(item.text)[1]}" if item.role == "facts" else slot_of(item)


def raw_lines(ws: Workspace, item: Item) -> list[str]:
    """An item as it was typed, for a package."""
    lines = [line.rstrip("\r\n") for line in ws.status.lines[item.start : item.end]]
    return mask("\n".join(lines)).rstrip().split("\n")


def is_old(ws: Workspace, item: Item, packaged_at: str) -> bool:
    """Of an earlier day. Unverified work stays in sight for longer, and a tied figure is still kept fresh."""
    moment = times.parse_stamp(packaged_at)
    days = UNVERIFIED_DAYS if item.text.startswith(UNVERIFIED) else 1
    is_due = moment is not None and (ws.now.astimezone().date() - moment.astimezone().date()).days >= days
    return is_due and not any(figures_in(ws.status.block(item)))


def sort_lines(ws: Workspace) -> Lines:
    """A line retires once an earlier day's relay has packaged it exactly as it is, and there is newer work."""
    book, status = ws.book(), ws.status
    lines = Lines([], {}, {})
    for item in (*status.items("progress"), *status.items("facts"), *(i for i in status.items("next") if i.done)):
        slot = line_slot(item)
        if item.form != "bullet" or book.lines.get(slot, True):
            continue
        digest = tag("\n".join(raw_lines(ws, item)))
        packaged_digest, packaged_at = book.packaged.get(slot, ("", ""))
        if packaged_digest != digest:
            lines.packed.append(item)
            lines.digests.setdefault(slot, digest)
        elif is_old(ws, item, packaged_at):
            lines.retired[slot] = item
    return lines._replace(retired={s: i for s, i in lines.retired.items() if s not in lines.digests and lines.packed})


def _group(label: str, lines: Sequence[str]) -> list[str]:
    return [f"### {label}", "", *lines, ""] if lines else []


def _bullets(texts: Sequence[str], more: str = "") -> list[str]:
    extra = [f"- +{len(texts) - _MOST_LISTED} {more}".rstrip()] if len(texts) > _MOST_LISTED else []
    return [packages.bullet(mask(text)) for text in texts[:_MOST_LISTED]] + extra


def relay_package(
    ws: Workspace,
    record: Record,
    captures: list[Record],
    lines: Lines,
    changed: Sequence[str],
    probes: Sequence[ProbeResult],
) -> str:
    say, status = ws.file_language, ws.status
    edits = [edit for capture in captures for edit in edits_of(capture)]

    def packed(role: str, op: str) -> list[str]:
        """The lines as they stand, and what this shift wrote that no longer does or that is not ours to retire."""
        items = [item for item in lines.packed if item.role == role]
        keys = {item_key(item.text) for item in items}
        rest = {edit.item: edit.text for edit in edits if (edit.role, edit.op) == (role, op) and edit.text}
        return [line for item in items for line in raw_lines(ws, item)] + [
            packages.bullet(text) for key, text in rest.items() if key not in keys
        ]

    summary = text_of(record, "summary")
    earlier = [s for capture in captures if (s := text_of(capture, "summary")) and s != summary]
    lead = [packages.paragraph(summary)] if summary else []
    if name := text_of(record, "for"):
        warning = say(
            f"Unverified: closed for {name}, from its captures and its diff.",
            f"未验证：根据 {name} 的记录和改动代为交班。",
        )
        lead = [packages.paragraph(warning), *[""] * bool(lead), *lead]
    index = [item.text for item in status.items("index")]
    touched = [text for text in index if indexed_path(text) in changed]
    before = [f"`{package}`" for relay in ws.last_relays() if (package := text_of(relay, "package"))]
    inputs = _group(say("The relay before", "上一次交班"), _bullets(before))
    inputs += _group(say("New facts", "新增事实"), packed("facts", "add"))
    inputs += _group(say("New pitfalls", "新增环境坑"), packed("pitfalls", "add"))
    inputs += _group(say("Dead ends", "走不通的路"), _bullets([edit.text for edit in edits if edit.op == "tried"]))
    outputs = _group(say("Done", "已完成"), packed("progress", "add") + _bullets(earlier))
    outputs += _group(say("Steps closed", "已关闭的步骤"), packed("next", "close"))
    dropped = [f"{edit.text} {edit.below}" for edit in edits if edit.op == "drop" and edit.text]
    outputs += _group(say("Dropped", "已删除"), _bullets(dropped))
    outputs += _group(say("Files changed", "改动的文件"), _bullets([f"`{path}`" for path in changed], "(`git status`)"))
    outputs += _group(say("Probes", "探针"), _bullets([_probe(result) for result in probes]))
    steps = open_steps(ws)
    goal = status.field("goal")
    known = map_of(record, "files")
    meta = {key: record.get(key) for key in ("id", "kind", "by", "for", "at", "head", "branch", "base")}
    meta["fingerprints"] = {path: known[path] for path in changed[:_MOST_LISTED] if path in known}
    sections = [
        ("", lead),
        (say("Read first", "先读"), _bullets([f"`{ws.paths.status}`", *(touched or index[:5])])),
        (say("Goal", "目标"), [packages.paragraph(mask(goal))] if goal else []),
        (say("Input", "输入"), inputs[:-1]),
        (say("Output", "产出"), outputs[:-1]),
        (
            say("Scope", "范围"),
            _bullets([" — ".join((s.text, *s.notes)) for s in (*steps.mine, *steps.others)], ws.paths.status),
        ),
    ]
    return packages.render(meta, say(f"Relay by {record['by']}", f"{record['by']} 的交班"), sections)


def _probe(result: ProbeResult) -> str:
    last = one_line(result.tail.strip().rpartition("\n")[2])[:200] if result.red else ""
    return f"{result.name}: {result.state}" + (" (reused)" if result.reused else "") + (f": {last}" if last else "")
