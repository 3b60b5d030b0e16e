"""Facts as notes that check themselves: what they are tied to when written, and what became of that."""

import re
import zlib
from collections.abc import Iterable, Sequence

from shiftkit.base.errors import Place
from shiftkit.base.records import Record, map_of
from shiftkit.base.text import clip, one_line
from shiftkit.evidence.model import Baseline, Note
from shiftkit.evidence.ties import given
from shiftkit.status.outline import Item, split_lines
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.folds.facts import Statement
from shiftkit.workspace.state import State

# A review that is not patient looks this far back for facts whose ties only git knows.
_MOST_UNTIED = 400


def fresh_baselines(state: State, texts: Sequence[str]) -> list[Baseline]:
    if not texts:
        return []
    from shiftkit.evidence.baselines import baselines

    return baselines(state, [one_line(text) for text in texts])


def typed_baselines(state: State, lines: Sequence[tuple[Item, str]]) -> list[Baseline]:
    """For lines of the status file, with their words: as of the commit that brought each, or of now."""
    if not lines:
        return []
    from shiftkit.evidence.baselines import inherited

    # A write may have moved the lines already, and git knows them as they are stored.
    stored = {line: number for number, line in enumerate(split_lines(state.stored_text), 1)}
    notes = []
    for item, words in lines:
        line = stored.get(state.status.lines[item.start], 0)
        notes.append(Note(state.paths.status, line, words, "step", line + item.text_end - item.start - 1))
    return inherited(state, notes)


def remark_on_code(changes: Changes, texts: Sequence[str]) -> None:
    """Say what the code has, where these texts say otherwise."""
    # Plain prose names no file and gives no value, and need not load the rules that find them.
    texts = [text for text in texts if re.search(r"[`_/=\d]|\w\.\w|[A-Za-z][A-Z]", text)]
    if not texts:
        return
    from shiftkit.evidence.baselines import remarks

    say = changes.state.say
    for text, found in zip(texts, remarks(changes.state, [one_line(text) for text in texts]), strict=True):
        changes.remarks.extend(say("Saved, but {remark}: {text}", remark=each, text=clip(text, 50)) for each in found)


def fact_notes(state: State, statements: Iterable[Statement], *, patient: bool = False) -> list[Note]:
    """The current ones, keyed by id. One with no baseline stands where it was last vouched for, for git to date."""
    current = [each for each in statements if each.state == "current"]
    if not patient and len(current) > _MOST_UNTIED:
        older = current[:-_MOST_UNTIED]
        tied = [each for each in older if map_of(each.checked, "baseline").get("ties") or given.ties_of(each)]
        current = [*tied, *current[-_MOST_UNTIED:]]
    spans = _spans(state, [each.checked["id"] for each in current if not map_of(each.checked, "baseline")])
    notes = []
    for each in current:
        file, line, last = spans.get(each.checked["id"], (state.paths.facts, 0, 0))
        baseline = map_of(each.checked, "baseline") or (None if line else {})
        notes.append(Note(file, line, one_line(each.text), "note", last, baseline, "", each.id, given.ties_of(each)))
    return notes


def places(state: State, ids: Sequence[str]) -> dict[str, Place]:
    """Where these records stand in the log."""
    return {name: Place(file, line) for name, (file, line, _) in _spans(state, ids).items()}


def _spans(state: State, ids: Sequence[str]) -> dict[str, tuple[str, int, int]]:
    """The file and the lines of each stored record. Parsing the log for them would cost more than all of `open`."""
    log = state.facts
    wanted = set(ids) - {record["id"] for record in log.added}

    def find(earlier: Record | None) -> dict[str, tuple[str, int, int]]:
        wanted.update(earlier or ())
        lines, spans = log.data.splitlines(), {}
        for number, line in enumerate(lines, 1):
            if (own := re.match(rb'- \{"v": 1, "id": "([\w-]+)"', line)) and own[1].decode() in wanted:
                spans[own[1].decode()] = (log.name, number, number)
        for file, start, record in log.parsed.entries if wanted - spans.keys() else ():
            if record["id"] in wanted:
                spans.setdefault(record["id"], (file, start, _last_line(lines, start) if file == log.name else start))
        return spans

    if not wanted:
        return {}
    source = [zlib.crc32(log.data), *log.unbooked_files]
    spans = state.cache.memo("fact-lines", source, find, is_final=wanted.issubset)
    return {name: tuple(spans[name]) for name in ids if name in spans}


def _last_line(lines: Sequence[bytes], start: int) -> int:
    """A typed record goes on for as long as its lines are indented further than its first."""
    depths = [len(line) - len(line.lstrip()) for line in lines[start - 1 : start + 50]]
    return start + next((n for n, depth in enumerate(depths[1:]) if depth <= depths[0]), max(len(depths) - 1, 0))
