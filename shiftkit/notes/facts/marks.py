"""Facts as notes that check themselves: what they are tied to when written, and what became of that."""

import re
import zlib
from collections.abc import Iterable, Sequence

from shiftkit.base.errors import Place
from shiftkit.base.messages import Language
from shiftkit.base.records import map_of, texts_of
from shiftkit.base.text import clip, one_line
from shiftkit.evidence.model import Baseline, Mark, Note, Review
from shiftkit.status.outline import Item, split_lines
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.folds.facts import Statement
from shiftkit.workspace.state import State

# In seconds, for a command whose whole job is to check.
_PATIENCE = 60.0
# Any other looks this far back for facts whose ties only git knows.
_MOST_UNTIED = 400


def reviewed(state: State, notes: Sequence[Note], scope: str, *, patient: bool = False) -> Review:
    """Without the marks that someone has settled."""
    if not notes:
        return Review([], [])
    from shiftkit.evidence.review import BUDGET, review

    found = review(state, notes, scope=scope, budget=_PATIENCE if patient else BUDGET)
    return found._replace(marks=[mark for mark in found.marks if not mark.is_kept])


def fresh_baselines(state: State, texts: Sequence[str]) -> list[Baseline]:
    if not texts:
        return []
    from shiftkit.evidence.baselines import baselines

    return baselines(state, [one_line(text) for text in texts])


def typed_baselines(state: State, lines: Sequence[tuple[Item, str]]) -> list[Baseline]:
    """For lines of the status file, with their words: as of the commit that brought each, or of now."""
    if not lines:
        return []
    from shiftkit.evidence.inherited import inherited

    # A write may have moved the lines already, and git knows them as they are stored.
    stored = {line: number for number, line in enumerate(split_lines(state.stored_text), 1)}
    notes = []
    for item, words in lines:
        line = stored.get(state.status.lines[item.start], 0)
        notes.append(Note(state.paths.status, line, words, "step", line + item.text_end - item.start - 1))
    return inherited(state, notes)


def settling(state: State, note: Note, marks: Iterable[Mark]) -> Baseline:
    """The baseline of a note that still holds, whatever the evidence so far."""
    kept = {*texts_of(note.baseline or {}, "kept"), *(mark.token for mark in marks)}
    return fresh_baselines(state, [note.text])[0] | ({"kept": sorted(kept)} if kept else {})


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
        tied = [each for each in current[:-_MOST_UNTIED] if map_of(each.checked, "baseline").get("ties")]
        current = [*tied, *current[-_MOST_UNTIED:]]
    spans = _spans(state, [each.checked["id"] for each in current if not map_of(each.checked, "baseline")])
    notes = []
    for each in current:
        file, line, last = spans.get(each.checked["id"], (state.paths.facts, 0, 0))
        baseline = map_of(each.checked, "baseline") or (None if line else {})
        notes.append(Note(file, line, one_line(each.text), last=last, baseline=baseline, key=each.id))
    return notes


def places(state: State, ids: Sequence[str]) -> dict[str, Place]:
    """Where these records stand in the log."""
    return {name: Place(file, line) for name, (file, line, _) in _spans(state, ids).items()}


def _spans(state: State, ids: Sequence[str]) -> dict[str, tuple[str, int, int]]:
    """The file and the lines of each stored record. Parsing the log for them would cost more than all of `open`."""
    if not ids:
        return {}
    log = state.facts
    source = [zlib.crc32(log.data), *log.unbooked_files]
    cached = state.cache.get("fact-lines")
    spans = cached["spans"] if cached.get("source") == source else {}
    if wanted := set(ids) - spans.keys() - {record["id"] for record in log.added}:
        lines = log.data.splitlines()
        for number, line in enumerate(lines, 1):
            if (own := re.match(rb'- \{"v": 1, "id": "([\w-]+)"', line)) and own[1].decode() in wanted:
                spans[own[1].decode()] = (log.name, number, number)
        for file, start, record in log.parsed.entries if wanted - spans.keys() else ():
            if record["id"] in wanted:
                spans.setdefault(record["id"], (file, start, _last_line(lines, start) if file == log.name else start))
        state.cache.put("fact-lines", {"source": source, "spans": spans})
    return {name: tuple(spans[name]) for name in ids if name in spans}


def _last_line(lines: Sequence[bytes], start: int) -> int:
    """A typed record goes on for as long as its lines are indented further than its first."""
    depths = [len(line) - len(line.lstrip()) for line in lines[start - 1 : start + 50]]
    return start + next((n for n, depth in enumerate(depths[1:]) if depth <= depths[0]), max(len(depths) - 1, 0))


def reason_of(mark: Mark, say: Language) -> str:
    """With its commit."""
    reason, commit = say.render(mark.reason), (mark.commit or "")[:7]
    return reason if commit in reason else say("{reason} ({commit})", reason=reason, commit=commit)
