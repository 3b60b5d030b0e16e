"""Check notes against the code. While neither has changed, the answer comes from the cache and costs no git call."""

import json
import zlib
from collections.abc import Sequence
from typing import Any

from shiftkit.base.messages import msg, msg_plural
from shiftkit.evidence.model import Evidence, Note, Review
from shiftkit.evidence.versions import signature, tree_version
from shiftkit.workspace.state import State

BUDGET = 2.0


def review(state: State, notes: Sequence[Note], *, budget: float = BUDGET, scope: str = "notes") -> Review:
    """Spend at most `budget` seconds. The next call with this `scope` goes on from where this one stopped."""
    notes = [note for note in notes if note.role != "history"]
    if not notes:
        return Review([], [])
    name = f"references-{_checksum(scope)}"
    cached = state.cache.get(name)
    tree = tree_version(state)
    unrecorded = sorted({note.file for note in notes if note.baseline is None})
    version = _checksum([tree, [_version(note) for note in notes], [signature(state, file) for file in unrecorded]])
    is_current = state.tree is not None and cached.get("version") == version
    if not is_current or (cached["unreached"] and (cached["advanced"] or budget > cached["budget"])):
        from shiftkit.evidence.examining import examine

        cached = examine(state, notes, tree, cached, budget) | {"version": version, "budget": budget}
        state.cache.put(name, cached)
    return _answer(notes, cached)


def _version(note: Note) -> object:
    """A recorded note is the same wherever its line has moved."""
    return note[:-1] if note.baseline is None else (note.file, note.text, note.role, note.baseline)


def _answer(notes: Sequence[Note], result: dict[str, Any]) -> Review:
    marks = []
    if result["found"]:
        from shiftkit.evidence.wording import mark

        marks = [mark(notes[index], Evidence(*fields)) for index, fields in result["found"]]
    unknown: list[str] = []
    if result["unreached"]:
        unknown.append(
            msg_plural(
                "{count} note was not checked in the time allowed; `shiftkit check` goes on from there",
                "{count} notes were not checked in the time allowed; `shiftkit check` goes on from there",
                result["unreached"],
            )
        )
    if result["blind"] == "no git":
        unknown.append(msg("without git, notes that were typed by hand are not checked against the code"))
    elif result["blind"] == "shallow":
        unknown.append(msg("this clone is shallow, so notes typed by hand are checked only as far back as it reaches"))
    if result["untold"]:
        files = ", ".join(result["untold"])
        unknown.append(msg("git has no history of {files}, so lines typed there are not checked", files=files))
    return Review(marks, unknown)


def _checksum(value: object) -> str:
    data = json.dumps(value, default=str).encode()
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"
