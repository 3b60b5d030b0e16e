"""The one way to marks. While neither the notes nor the code have changed, it costs no git call."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from shiftkit.base import files
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.messages import msg, msg_plural
from shiftkit.base.unchanged import signature
from shiftkit.evidence.model import Mark, Marks, Note
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.evidence.ties import given
from shiftkit.workspace.state import State

# In seconds: for any command, and for one whose whole job is to check.
BUDGET, PATIENCE = 2.0, 60.0
# The verdicts on files that only `check` reads are kept apart, so that no daily command loads them.
DAILY, OCCASIONAL = "marks", "more-marks"


def review(
    state: State,
    notes: Sequence[Note],
    probes: Sequence[ProbeResult] = (),
    *,
    budget: float = BUDGET,
    memo: str = DAILY,
) -> Marks:
    """Spend at most `budget` seconds on the code; the next call goes on from there.

    `probes` are results newer than any on disk. Pass all the notes of a Markdown file, or none.
    """
    found, unknown, _ = _against_code(state, _by_key(notes), budget, memo)
    marks = [each for each in found if each.change != "redefined"]
    redefined = [each for each in found if each.change == "redefined"]
    return Marks([*marks, *given.marks_on(state, notes, probes)], unknown, redefined)


def _by_key(notes: Iterable[Note]) -> dict[str, Note]:
    """Those that may rest on the code. A note keeps its key wherever its line moves."""
    keyed: dict[str, Note] = {}
    twins: Counter[str] = Counter()
    for note in notes:
        if (note.role != "history" or note.is_ticked) and (note.baseline is None or "ties" in note.baseline):
            data = ascii((note.file, note.text, note.role, note.context, note.folder, note.key, note.baseline)).encode()
            key = f"{zlib.crc32(data):x}{zlib.adler32(data):x}"
            keyed[f"{key}{twins[key]}"] = note
            twins[key] += 1
    return keyed


def _against_code(state: State, notes: dict[str, Note], budget: float, memo: str) -> Marks:
    if not notes:
        return Marks([], [])
    changed = (path for path in state.tree.changed if not state.paths.is_state(path)) if state.tree else ()
    code = {"head": state.tree and state.tree.head, "files": {path: _signature(state, path) for path in changed}}

    def examine(earlier: dict[str, Any] | None) -> dict[str, Any]:
        from shiftkit.evidence.examining import Examination

        return Examination(state, notes, code, earlier, budget).result()

    def is_final(kept: dict[str, Any]) -> bool:
        """A try that got nowhere is not made again, but with more time."""
        waiting = notes.keys() - kept["verdicts"].keys()
        is_hopeless = budget <= kept["in_vain"] and waiting.issubset(kept["unreached"])
        return state.tree is not None and (not waiting or is_hopeless)

    verdicts = state.cache.memo(memo, code, examine, is_final=is_final)["verdicts"]
    reached = [(note, verdicts[key]) for key, note in notes.items() if key in verdicts]
    marks = [Mark(note, *fields) for note, (*_, found) in reached for fields in found]
    typed = [(note.file, origin) for note, (_, words, origin, _) in reached if words and note.baseline is None]
    return Marks(marks, list(_unknown(state, len(notes) - len(reached), typed)))


def _unknown(state: State, unreached: int, typed: list[tuple[str, str | None]]) -> Iterator[str]:
    """`typed` has the file and the origin of each note that only git can date."""
    if unreached:
        yield msg_plural(
            "{count} note was not checked in the time allowed; `shiftkit check` goes on from there",
            "{count} notes were not checked in the time allowed; `shiftkit check` goes on from there",
            unreached,
        )
    if typed and state.tree is None:
        yield msg("without git, notes that were typed by hand are not checked against the code")
    elif any(origin for _, origin in typed) and state.git.is_shallow():
        yield msg("this clone is shallow, so notes typed by hand are checked only as far back as it reaches")
    if untold := dict.fromkeys(file for file, origin in typed if origin is None):
        yield msg("git has no history of {files}, so lines typed there are not checked", files=", ".join(untold))


def _signature(state: State, path: str) -> str:
    """A file that is too fresh to be told by its times is told by its contents."""
    place = f"{state.root}/{path}"
    if not (settled := signature(place, settled=True)):
        with suppress(ShiftkitError):
            data = files.read_bytes(files.inside(state.root, path), path, files.MEGABYTE)
            return "" if data is None else f"{len(data)} {zlib.crc32(data)}"
    return settled or signature(place)
