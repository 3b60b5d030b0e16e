"""Append to a log so that it stays valid YAML, however it was typed. Nothing is ever dumped again."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from shiftkit.errors import BadInput
from shiftkit.store import files
from shiftkit.store.log_layout import find_layout, line_separator, without_empty_list
from shiftkit.store.log_reader import LOG_LIMIT, decode_log, parse_log
from shiftkit.store.records import Record, to_line

# In this order, these stop Prettier from splitting a record over several lines.
HEADER = "# shiftkit log\n# prettier-ignore\n"
TORN_PREFIX = "# torn: "

_PLAIN_START = re.compile(rb'(?:\xef\xbb\xbf)?(?:#[^\r\n]*\r?\n|\r?\n)*(?:- \{"|\Z)')


def is_plain(data: bytes) -> bool:
    """Whether a log starts and ends the way shiftkit writes one, so that a line can simply be added."""
    last_line = data[data.rfind(b"\n", 0, -1) + 1 :]
    return data.endswith(b"\n") and last_line.startswith((b'- {"', b"#")) and bool(_PLAIN_START.match(data))


def _is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


def with_records(data: bytes, records: Sequence[Record], name: str) -> bytes:
    """A log's bytes with records added."""
    data = data or HEADER.encode()
    if is_plain(data) and _is_utf8(data):
        newline = "\r\n" if data.endswith(b"\r\n") else "\n"
        return data + "".join(f"- {to_line(record)}{newline}" for record in records).encode()
    file = decode_log(data)
    layout = find_layout(file.text)
    if layout.flow:
        return file.encode(_into_flow_list(file.text, records, name))
    lines, separator = list(layout.lines), line_separator(file.text)
    if not layout.chunks:
        lines = [without_empty_list(line) for line in lines]
    if any(damage.torn for damage in parse_log(data, name).damage):
        lines[-1] = _commented_out(lines[-1])
    # UTF-8 added to a GBK file would leave it unreadable in both; ASCII suits either.
    ascii_only = not _is_utf8(separator.join(lines).encode("utf-8", "surrogateescape"))
    ending = "\r" if files.newline_of(file.text) == "\r\n" else ""
    if lines[-1]:
        lines[-1:] = [lines[-1].removesuffix("\r") + ending, ""]
    end = layout.end if layout.end < len(layout.lines) else len(lines) - 1
    lines[end:end] = [f"{layout.indent}- {to_line(record, ascii_only=ascii_only)}{ending}" for record in records]
    return file.encode(separator.join(lines))


def _commented_out(line: str) -> str:
    """Half a character, or the NULs that a crash leaves, would spoil the file even in a comment."""
    return TORN_PREFIX + "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line.rstrip("\r"))


def _into_flow_list(text: str, records: Sequence[Record], name: str) -> str:
    from shiftkit.store import yaml

    try:
        entries, end = yaml.load_list(text)
    except yaml.YamlError as error:
        raise BadInput(f"{name}:{error.line}: {error}; mend it before writing", code="damaged") from None
    newline = files.newline_of(text)
    head, tail = text[: end - 1].rstrip(" "), text[end - 1 :]
    added = f",{newline}".join(f"  {to_line(record)}" for record in records)
    # The comma goes on the new line, where a trailing comment cannot swallow it; the list may have one already.
    for comma in (" ,", "") if entries else ("",):
        longer = f"{head}{'' if head.endswith(newline) else newline}{comma}{added}{newline} {tail}"
        with suppress(yaml.YamlError):
            if len(yaml.load_list(longer)[0]) == len(entries) + len(records):
                return longer
    raise BadInput(f"{name}: cannot add to this list; write its entries as `- ` lines", code="damaged")


def append(path: Path, name: str, records: Sequence[Record], scratch: Path) -> None:
    """Add records and sync them. When the disk refuses, the file is left as it was."""
    before = files.read_bytes(path, name, LOG_LIMIT) or b""
    after = with_records(before, records, name)
    if not before or not after.startswith(before):
        files.replace(path, after, scratch=scratch)
        return
    with files.machine_errors(f"write {name}"), path.open("ab", buffering=0) as file:
        try:
            rest = memoryview(after)[len(before) :]
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(len(before))
            raise
