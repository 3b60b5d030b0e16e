"""Which lines of the status file someone typed since the last relay."""

import re
import zlib
from binascii import b2a_base64

from shiftkit.base.files import encoding_of
from shiftkit.base.records import Record, map_of, text_of
from shiftkit.evidence.drift.changes import commit_of
from shiftkit.notes.identity import identify
from shiftkit.status.outline import split_lines
from shiftkit.status.streams import FROM
from shiftkit.status.syntax import GLANCE
from shiftkit.workspace.folds.ledger import edits_of
from shiftkit.workspace.folds.shifts import unrelayed
from shiftkit.workspace.state import State

_KEY_LENGTH = 3
_MOST_LINES = 2000
_MOST_SPELT = 40
_OUR_ID = r"\b[fqh]-[0-9a-z]{10}\b"


def line_key(line: str) -> str:
    """The same however the line is ticked, numbered, indented or emphasised. Empty for one with no words."""
    words = re.sub(r"^\W*(?:\d+[.)、]\s)?\W*(?:[xX]\])?|\W+", "", line)
    return b2a_base64(zlib.crc32(words.encode("utf-8", "replace")).to_bytes(4))[:_KEY_LENGTH].decode() if words else ""


def _keys(lines: list[str]) -> str:
    return "".join(dict.fromkeys(line_key(line) for line in lines if not line.startswith("## ")))


def _split(keys: str) -> list[str]:
    return [keys[at : at + _KEY_LENGTH] for at in range(0, len(keys), _KEY_LENGTH)]


def _keys_at(state: State, commit: str | None) -> str:
    data = state.git.file_at(commit, state.paths.status) if commit else None
    return _keys(split_lines(data.decode(encoding_of(data), "replace") if data else ""))


def seen_fields(state: State, relay: Record) -> Record:
    """What a relay records of the file as it leaves it. Of a long file, only the lines that its base commit lacks."""
    keys = _keys(list(state.status.lines)) if len(state.status.lines) <= _MOST_LINES else ""
    if len(keys) > _MOST_SPELT * _KEY_LENGTH and (committed := set(_split(_keys_at(state, commit_of(relay, "base"))))):
        return {"seen_more": "".join(key for key in _split(keys) if key not in committed)}
    return {"seen": keys} if keys else {}


def added_lines(state: State) -> list[int]:
    """0-based. Nothing, where it is not known what the last relay left."""
    known = [_seen_by(state, relay) for relay in state.last_relays()]
    if not known or not all(known) or state.status.conflict_line:
        return []
    seen = {key for keys in known for key in _split(keys)} | {""}
    status = state.status
    new = {number: line for number, line in enumerate(status.lines) if line_key(line) not in seen}
    ours = {field.line for field in status.outline.fields} | {section.start for section in status.outline.sections}
    if new.keys() <= ours:
        return []
    edits = (edit for record in unrelayed(state.trail.records) for edit in edits_of(record))
    written = {words for edit in edits if not edit.hand and (words := re.sub(r"\W+", "", edit.text))}
    for item in status.outline.items:
        if item.done or (item.role in ("facts", "decisions", "handoffs") and re.search(_OUR_ID, status.block(item))):
            ours.update(range(item.start, item.text_end if item.role == "facts" else item.end))

    ours |= _reworded(state)

    def is_typed(line: str) -> bool:
        words = re.sub(r"^\W*(?:\d+[.)、]\s)?\W*(?:Tried: |试过：)?|<!--.*?-->|\W+", "", line)
        is_ours = not words or words in written or "Tried" + words in written or "试过" + words in written
        is_ours |= line.lstrip(" \t-*+").startswith(FROM)
        return not (is_ours or line.rstrip().endswith(GLANCE) or re.match(r"#+ ", line))

    return [number for number, line in new.items() if number not in ours and is_typed(line)]


def _reworded(state: State) -> set[int]:
    """The steps that were there before, in other words or with another number."""
    steps = identify(state, "next")
    ids, texts = {name.id for name in steps.reworded}, {re.sub(r"\d+", "", entry.text) for entry in steps.gone.values()}
    return {
        item.start for item, name in steps.names.items() if name.id in ids or re.sub(r"\d+", "", item.text) in texts
    }


def _seen_by(state: State, relay: Record) -> str:
    """An older relay recorded nothing, but left the file as the commit with its package has it."""
    if "seen" in relay or not (package := state.package_of(relay)) or not (state.tree and state.tree.head):
        return text_of(relay, "seen")
    source = commit_of(map_of(relay, "fork") or relay, "base") if "seen_more" in relay else None
    key = [relay["id"], source or state.tree.head]
    if (cached := state.cache.get("seen")).get("key") != key:
        cached = {"key": key, "seen": _keys_at(state, source or state.git.last_commit(package))}
        state.cache.put("seen", cached)
    return cached["seen"] and f"{cached['seen']}{text_of(relay, 'seen_more')}"
