"""The three-way merge of a log, entry by entry. No entry is lost, and each keeps the lines that it was typed on."""

from collections import Counter
from typing import NamedTuple

from shiftkit.base.errors import BadInput
from shiftkit.base.files import newline_of
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, digest
from shiftkit.status.merge import CLOSING, DIVIDER, OPENING, Merged
from shiftkit.status.reconcile import pick
from shiftkit.workspace.logs.log_layout import find_layout, without_empty_list
from shiftkit.workspace.logs.log_reader import parse_log
from shiftkit.workspace.logs.log_writer import with_records


class _Entry(NamedTuple):
    """`lines` include the comments that follow it. A damaged entry has no `record`."""

    record: Record | None
    lines: list[str]


class _LogVersion:
    def __init__(self, text: str, name: str) -> None:
        self.data = text.encode("utf-8", "surrogateescape")
        self.layout = layout = find_layout(text)
        self.parsed = parse_log(self.data, name)
        records = {entry.line: entry.record for entry in self.parsed.entries}
        lines = [line.removesuffix("\r") for line in layout.lines[: -1 if not layout.lines[-1] else None]]
        starts = [chunk.line - 1 for chunk in layout.chunks if chunk.line <= layout.end]
        self.head, self.tail = lines[: starts[0] if starts else layout.end], lines[layout.end :]
        self.entries: dict[tuple[str, int], _Entry] = {}
        copies: Counter[str] = Counter()
        for start, end in zip(starts, [*starts[1:], layout.end], strict=False):
            record = records.get(start + 1)
            entry = _Entry(record, [line.removeprefix(layout.indent) for line in lines[start:end]])
            key = record["id"] if record else digest(entry.lines)
            self.entries[key, copies[key]] = entry
            copies[key] += 1


def merge_log(base: str, ours: str, theirs: str, name: str) -> Merged:
    """Only an entry that both sides rewrote is a conflict. One that a side removed stays, as in a union merge."""
    old, mine, other = (_LogVersion(text, name) for text in (base, ours, theirs))
    if mine.layout.flow or other.layout.flow:
        return _merge_bracketed(mine, other, name)
    frame = mine if mine.entries else other
    comments = [line for line in (*mine.head, *other.head) if line.startswith("#") and line not in old.head]
    lines = [*dict.fromkeys(line for line in comments if line not in frame.head), *map(without_empty_list, frame.head)]
    conflicts = 0
    for key in mine.entries | other.entries:
        our_entry = mine.entries.get(key) or other.entries[key]
        their_entry = other.entries.get(key, our_entry)
        merged = _merge_entry(old.entries.get(key), our_entry, their_entry)
        if merged is None:
            conflicts += 1
            lines += [
                OPENING,
                *_indented(our_entry.lines, frame),
                DIVIDER,
                *_indented(their_entry.lines, frame),
                CLOSING,
            ]
        else:
            lines += _indented(merged, frame)
    newline = newline_of(ours or theirs)
    return Merged("".join(line + newline for line in (*lines, *pick(old.tail, mine.tail, other.tail))), conflicts)


def _indented(lines: list[str], frame: _LogVersion) -> list[str]:
    return [line and frame.layout.indent + line for line in lines]


def _merge_entry(base: _Entry | None, ours: _Entry, theirs: _Entry) -> list[str] | None:
    if ours.record != theirs.record:
        blank = next((entry for entry in (ours, theirs) if entry.record and entry.record.get("redacted")), None)
        if blank is None and (base is None or base.record not in (ours.record, theirs.record)):
            return None
        kept = blank or (theirs if base and base.record == ours.record else ours)
    else:
        kept = theirs if base == ours else ours
    known = {*kept.lines, *(base.lines if base else ())}
    return kept.lines + [line for line in (*ours.lines, *theirs.lines) if line.startswith("#") and line not in known]


def _merge_bracketed(mine: _LogVersion, other: _LogVersion, name: str) -> Merged:
    """A list in brackets cannot be cut into lines, so the other side's records are added as a writer would."""
    if other.parsed.damage:
        raise BadInput(msg("the other side's version of {file} is damaged", file=name), code="damaged")
    known = [entry.record for entry in mine.parsed.entries]
    new = [entry.record for entry in other.parsed.entries if entry.record not in known]
    return Merged((with_records(mine.data, new, name) if new else mine.data).decode("utf-8", "surrogateescape"), 0)
