"""Append to a log so that it stays valid YAML, however it was typed. What is there keeps its spelling."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from shiftkit.base import files
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, to_line
from shiftkit.workspace.logs.log_layout import Layout, find_layout, line_separator, without_empty_list
from shiftkit.workspace.logs.log_reader import LOG_LIMIT, decode_log, is_plain, parse_log

# In this order, these stop Prettier from splitting a record over several lines.
HEADER = "# shiftkit log\n# prettier-ignore\n"
TORN_PREFIX = "# torn: "

# For whether the file is valid, the first of a run of our own lines stands for them all.
_RUN_OF_RECORDS = r'(?m)^(( *)- \{"v": .*\}\r?\n)(?:\2- \{"v": .*\}\r?\n)++'


def _is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


def _plain_tail(data: bytes, records: Sequence[Record]) -> bytes | None:
    """The bytes to add to a log that is as shiftkit writes it; None for any other."""
    if not (is_plain(data) and _is_utf8(data)):
        return None
    newline = "\r\n" if data.endswith(b"\r\n") else "\n"
    return "".join(f"- {to_line(record)}{newline}" for record in records).encode()


def with_records(data: bytes, records: Sequence[Record], name: str) -> bytes:
    """A log's bytes with records added."""
    data = data or HEADER.encode()
    if tail := _plain_tail(data, records):
        return data + tail
    file = decode_log(data)
    before = parse_log(data, name)
    layout = find_layout(file.text)
    if layout.flow:
        text = _into_flow_list(file.text, records, name)
    else:
        text = _into_block_list(file.text, layout, records, torn=any(damage.torn for damage in before.damage))
    longer = file.encode(text)
    # YAML has more forms than the layout knows, so the result is proved before it is written.
    wanted = {entry.record["id"] for entry in before.entries} | {record["id"] for record in records}
    lost = wanted - {entry.record["id"] for entry in parse_log(longer, name).entries}
    if lost or (not _is_yaml(text) and _is_yaml(file.text)):
        raise _cannot_add(name)
    return longer


def _cannot_add(name: str) -> BadInput:
    message = msg("cannot add to it as it is laid out; write its entries as `- ` lines")
    return BadInput(message, code="damaged", place=Place(name))


def _is_yaml(text: str) -> bool:
    from shiftkit.base import yaml

    try:
        yaml.load(re.sub(_RUN_OF_RECORDS, r"\1", text))
    except yaml.YamlError:
        return False
    return True


def _into_block_list(text: str, layout: Layout, records: Sequence[Record], *, torn: bool) -> str:
    lines, separator = list(layout.lines), line_separator(text)
    if not layout.chunks:
        lines = [without_empty_list(line) for line in lines]
    if torn:
        lines[-1] = _commented_out(lines[-1])
    # UTF-8 added to a file in a local encoding would leave it unreadable in both; ASCII suits either.
    ascii_only = not _is_utf8(separator.join(lines).encode("utf-8", "surrogateescape"))
    ending = "\r" if files.newline_of(text) == "\r\n" else ""
    if lines[-1]:
        lines[-1:] = [lines[-1].removesuffix("\r") + ending, ""]
    end = layout.end if layout.end < len(layout.lines) else len(lines) - 1
    lines[end:end] = [f"{layout.indent}- {to_line(record, ascii_only=ascii_only)}{ending}" for record in records]
    return separator.join(lines)


def _commented_out(line: str) -> str:
    """Half a character, or the NULs that a crash leaves, would spoil the file even in a comment."""
    return TORN_PREFIX + "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line.rstrip("\r"))


def _into_flow_list(text: str, records: Sequence[Record], name: str) -> str:
    from shiftkit.base import yaml

    try:
        entries, end = yaml.load_list(text)
    except yaml.YamlError as error:
        message = msg("{reason}; mend it before writing", reason=error.reason)
        raise BadInput(message, code="damaged", place=Place(name, error.line)) from None
    newline = files.newline_of(text)
    head, tail = text[: end - 1].rstrip(" "), text[end - 1 :]
    added = f",{newline}".join(f"  {to_line(record)}" for record in records)
    # The comma goes on the new line, where a trailing comment cannot swallow it; the list may have one already.
    for comma in (" ,", "") if entries else ("",):
        longer = f"{head}{'' if head.endswith(newline) else newline}{comma}{added}{newline} {tail}"
        with suppress(yaml.YamlError):
            if len(yaml.load_list(longer)[0]) == len(entries) + len(records):
                return longer
    raise _cannot_add(name)


def append(path: Path, name: str, records: Sequence[Record], scratch: Path) -> None:
    """Add records and sync them. When the disk refuses, the file is left as it was."""
    before = files.read_bytes(path, name, LOG_LIMIT) or b""
    if len(before) + sum(len(to_line(record).encode()) + 4 for record in records) > LOG_LIMIT:
        message = msg("the file would pass the limit of {size} MB", size=LOG_LIMIT // files.MEGABYTE)
        raise BadInput(message, code="too_large", place=Place(name))
    tail = _plain_tail(before, records)
    if tail is None:
        after = with_records(before, records, name)
        if not before or not after.startswith(before):
            files.replace(path, after, scratch=scratch)
            return
        tail = after[len(before) :]
    with files.machine_errors(msg("cannot write {file}", file=name)), path.open("ab", buffering=0) as file:
        try:
            rest = memoryview(tail)
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(len(before))
            raise
