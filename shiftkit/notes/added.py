"""Which lines of the status file someone typed since the last relay."""

import re
from collections.abc import Iterable

from shiftkit.base.files import encoding_of
from shiftkit.base.records import Record, map_of, text_of
from shiftkit.evidence.drift.changes import commit_of
from shiftkit.notes.conditions import TRIED
from shiftkit.notes.identity import identify
from shiftkit.status.diff import diff
from shiftkit.status.outline import item_key, split_lines
from shiftkit.status.streams import FROM
from shiftkit.status.syntax import GLANCE, parse_bullet, without_comments
from shiftkit.workspace.folds.ledger import edits_of
from shiftkit.workspace.kept_writes import status_as_left
from shiftkit.workspace.state import State

_MOST_LINES = 2000
_MOST_SPELT = 30
_OUR_ID = r"\b[fqh]-[0-9a-z]{10}\b"


def line_key(line: str) -> str:
    """The key of a line's words alone: the same however it is ticked, numbered or formatted. Empty if it has none."""
    bare = without_comments(line.lstrip("\ufeff> "))
    words = re.sub(r"[\W_]+", "", bullet.text if (bullet := parse_bullet(bare)) else bare)
    return item_key(words) if words else ""


def _distinct_keys(lines: Iterable[str]) -> list[str]:
    return list(filter(None, dict.fromkeys(map(line_key, lines))))


def _keys_at(state: State, commit: str | None) -> list[str]:
    data = (state.git.file_at(commit, state.paths.status) if commit else None) or b""
    return _distinct_keys(split_lines(data.decode(encoding_of(data), "replace")))


def _typable(state: State) -> dict[int, str]:
    """The lines that can be news, by number: no heading, and none that shiftkit makes."""
    status = state.status
    ours = {field.line for field in status.outline.fields} | {section.start for section in status.outline.sections}
    for item in status.outline.items:
        if item.role in ("facts", "decisions", "handoffs") and re.search(_OUR_ID, status.block(item)):
            ours.update(range(item.start, item.text_end if item.role == "facts" else item.end))
    return {
        number: line
        for number, line in enumerate(status.lines)
        if number not in ours and not re.match(r"\ufeff?#+ ", line)
        if not (line.rstrip().endswith(GLANCE) or line.lstrip(" \t-*+").startswith(FROM))
    }


def seen_fields(state: State, relay: Record) -> Record:
    """What a relay records of the file as it leaves it. Of a long file, only the lines that its base commit lacks."""
    keys = _distinct_keys(_typable(state).values()) if len(state.status.lines) <= _MOST_LINES else None
    if keys and keys[_MOST_SPELT:] and (committed := set(_keys_at(state, commit_of(relay, "base")))):
        return {"more_lines": "".join(key for key in keys if key not in committed)}
    return {} if keys is None else {"lines": "".join(keys)}


def added_lines(state: State) -> list[int]:
    """0-based. Nothing, where it is not known what the last relay left."""
    if state.unrelayed() == state.last_relays() and status_as_left(state) == state.status.text:
        return []
    left = [_left_by(state, relay) for relay in state.last_relays()]
    if not left or None in left or state.status.conflict_line:
        return []
    edits = [edit for record in state.unrelayed() for edit in edits_of(record) if not edit.hand]
    written = (label + edit.text for edit in edits for label in ("", *TRIED))
    before = {key: key for keys in (*left, _distinct_keys(written)) for key in keys or ()}
    now = {number: key for number, line in _typable(state).items() if (key := line_key(line))}
    # A second copy of a line is no news.
    new = [number for number in diff(before, now).added if now[number] not in before]
    if not new:
        return []
    steps, items = identify(state, "next"), state.status.outline.items
    known = {item.start for item in (*steps.reworded.values(), *steps.in_doubt.values())}
    known.update(number for item in items if item.done for number in range(item.start, item.end))
    return [number for number in new if number not in known]


def _left_by(state: State, relay: Record) -> list[str] | None:
    """The keys of the file's lines. A relay that recorded none left the file as the commit with its package has it."""
    spelt = re.findall("[0-9a-f]{8}", text_of(relay, "lines") or text_of(relay, "more_lines"))
    if "lines" in relay:
        return spelt
    if state.pages and "more_lines" not in relay:
        # What it left on a branch's page is not in that file.
        return None
    if not (package := state.package_of(relay)) or not (state.tree and state.tree.head):
        return None
    base = commit_of(map_of(relay, "fork") or relay, "base") if "more_lines" in relay else None
    key = [relay["id"], base or state.tree.head]
    committed = state.cache.memo("lines", key, lambda _: _keys_at(state, base or state.git.last_commit(package)))
    return [*committed, *spelt] if committed else None
