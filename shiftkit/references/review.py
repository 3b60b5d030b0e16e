"""Check notes against the code. While neither has changed, the answer comes from the cache and costs no git call."""

import json
import os
import time
import zlib
from collections.abc import Sequence
from typing import Any

from shiftkit.base.messages import msg, msg_plural
from shiftkit.references.model import Evidence, Note, Review
from shiftkit.workspace.state import State

BUDGET = 2.0
# A file changed twice within one tick of a coarse clock has the same times, so a fresh one is told by its contents.
_SETTLING_NS = 2 * 10**9
_LARGEST_READ = 2**20


def notes_in(state: State, file: str, text: str) -> list[Note]:
    """Any Markdown file as notes, in the order of its lines."""
    name = f"notes-{_checksum(file)}"
    cached, version = state.cache.get(name), [file, _checksum(text)]
    if cached.get("version") != version:
        from shiftkit.references.notes import split

        cached = {"version": version, "notes": split(file, text)}
        state.cache.put(name, cached)
    return [Note(*fields) for fields in cached["notes"]]


def review(state: State, notes: Sequence[Note], *, budget: float = BUDGET, scope: str = "notes") -> Review:
    """Spend at most `budget` seconds. The next call with this `scope` goes on from where this one stopped."""
    notes = [note for note in notes if note.role != "history"]
    if not notes:
        return Review([], [])
    name = f"references-{_checksum(scope)}"
    cached = state.cache.get(name)
    tree = _tree_version(state)
    unrecorded = sorted({note.file for note in notes if note.baseline is None})
    version = _checksum([tree, [note[:-1] for note in notes], [signature(state, file) for file in unrecorded]])
    is_current = state.tree is not None and cached.get("version") == version
    if not is_current or (cached["unreached"] and (cached["advanced"] or budget > cached["budget"])):
        from shiftkit.references.examining import examine

        cached = examine(state, notes, tree, cached, budget) | {"version": version, "budget": budget}
        state.cache.put(name, cached)
    return _answer(notes, cached)


def _answer(notes: Sequence[Note], result: dict[str, Any]) -> Review:
    marks = []
    if result["found"]:
        from shiftkit.references.wording import mark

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
    return Review(marks, unknown)


def _tree_version(state: State) -> dict[str, Any]:
    """HEAD, and how each uncommitted file stands. Writing the notes down changes neither."""
    changed = state.tree.changed if state.tree else {}
    files = {path: signature(state, path) for path in changed if not state.paths.is_state(path)}
    return {"head": state.tree and state.tree.head, "files": files}


def signature(state: State, path: str) -> str:
    try:
        info = os.lstat(place := os.path.join(state.root, path))
        is_fresh = time.time_ns() - info.st_ctime_ns < _SETTLING_NS
        if is_fresh and info.st_size <= _LARGEST_READ and os.path.isfile(place) and not os.path.islink(place):
            with open(place, "rb") as file:
                return f"{info.st_size} {zlib.crc32(file.read())}"
    except (OSError, ValueError):
        return ""
    return f"{info.st_size} {info.st_mtime_ns} {info.st_ctime_ns} {info.st_ino}"


def _checksum(value: object) -> str:
    data = json.dumps(value, default=str).encode()
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"
