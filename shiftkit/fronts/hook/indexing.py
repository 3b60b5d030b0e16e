"""Builds the hooks' index: which notes name which file, and which quote an error."""

import builtins
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

from shiftkit.base.errors import ShiftkitError
from shiftkit.base.secrets import mask
from shiftkit.base.text import one_line
from shiftkit.evidence.mentions import paths_in
from shiftkit.fronts.hook.index import ERRORS, PATTERNS, RULES, TIES, signature
from shiftkit.fronts.hook.notes import DEAD_END, FACT, PITFALL, RULE
from shiftkit.fronts.hook.tripwires import fingerprint
from shiftkit.fronts.hook.verdicts import note_id, tied_names
from shiftkit.notes.conditions import TRIED
from shiftkit.notes.facts.doubt import describe, plain_fact
from shiftkit.notes.facts.typed import typed_lines
from shiftkit.notes.hand_edits import is_past
from shiftkit.notes.vanished import newly_vanished
from shiftkit.shift.checks.losses import about_vanished
from shiftkit.shift.checks.stale import mark
from shiftkit.shift.checks.survey import Survey
from shiftkit.team.rules.standing import rules_in
from shiftkit.workspace.folds.facts import fold_facts
from shiftkit.workspace.folds.ledger import edits_of
from shiftkit.workspace.other_notes import read_only_notes
from shiftkit.workspace.settings import SETTINGS_FILE, schema
from shiftkit.workspace.state import State

_MOST_PER_NAME = 40
# A bare name that more files than this have, such as `__init__.py`, names none of them.
_MOST_NAMESAKES = 2
_QUOTED = re.compile(r"`([^`]+)`|\"([^\"]+)\"|“([^”]+)”|「([^」]+)」|‘([^’]+)’|(?<!\w)'(.+?)'(?!\w)")
_SOUNDS_WRONG = re.compile(
    r"(?i)error|exception|fail|fatal|denied|refused|not found|no such|cannot|can't|could not|unable|invalid|timed? ?out"
    r"|exceeded|too many|already|missing|locked|fault|killed|错误|失败|无法|超时|拒绝"
)
_LEADS_TO_QUOTE = re.compile(
    r"(?i)(?:(?:fail|die|crash|exit)\w* with|error|says|gives|raises|throws|报错?|提示)\W{0,3}$"
)
_ERROR_NAME = re.compile(
    r"\b(?:[A-Z]\w+(?:Error|Exception)|ERR_[A-Z_]+|E(?:CONN|ADDR|HOST|NET)[A-Z]+|(?:TS|CS|E|ORA-)\d{4,5}|SIG(?:SEGV|BUS)"
    r"|E(?:ACCES|NOSPC|MFILE|NOMEM|TIMEDOUT|RESOLVE|NOTFOUND|PERM|BUSY|PIPE|INTEGRITY))\b",
    re.ASCII,
)


class _IndexedNote(NamedTuple):
    """`words` are as its writer put them, and `ties` are the paths that were given with it. A rule has a `scope`."""

    rank: int
    words: str
    line: str
    ties: tuple[str, ...] = ()
    scope: Sequence[str] = ()


def build_index(state: State) -> tuple[dict[str, Any], dict[str, list[Any]]]:
    """The header and the entries. Files that cannot be read give no notes; settings that cannot, no checkpoint."""
    sources = signature([str(state.root / SETTINGS_FILE)])
    header: dict[str, Any] = {"sources": sources, "checkpoint": False, "language": "en"}
    entries: dict[str, list[Any]] = {}
    with suppress(ShiftkitError):
        header["checkpoint"], paths = state.settings[schema.HOOKS_CHECKPOINT], state.paths
        own = (SETTINGS_FILE, paths.status, paths.facts, paths.trail, paths.unbooked, *state.unbooked_files)
        sources |= signature(str(state.path(name)) for name in (*own, *state.settings[schema.CHECK_NOTES]))
        sources |= signature(str(state.path(name)) for name in read_only_notes(state))
        header["language"] = state.say.value
        survey = Survey(state)
        entries = _entries(state, list(_notes(survey)))
        if gone := newly_vanished(state):
            line = state.say.render(about_vanished(state, gone))
            header["vanished"] = [[note_id(line), line]]
        header["has_steps"] = bool(state.status.steps())
        tied = [(path, sorted(names)) for path, names in tied_names(survey).items()]
        entries[TIES] = [[path, names, fingerprint(f"{state.root}/{path}", names)] for path, names in tied]
    return header, entries


def _notes(survey: Survey) -> Iterator[_IndexedNote]:
    """The newest of each kind first."""
    state, say, status = survey.state, survey.state.say, survey.state.status
    marks = {each.line: mark(each, say) for each in survey.stale if each.file == state.paths.status}
    for rule in reversed(rules_in(state)):
        if rule.state == "active":
            yield _IndexedNote(RULE, rule.text, say("Rule: {text}", text=rule.text), scope=rule.patterns)
    for item in reversed(status.items("pitfalls")):
        if not is_past(state, item):
            text = " — ".join((item.text, *item.children))
            yield _IndexedNote(PITFALL, text, say("Pitfall: {text}", text=marks.get(item.start + 1, "") + text))
    for document in read_only_notes(state).values():
        for item in (item for item in document.items("pitfalls") if not item.done):
            yield _IndexedNote(PITFALL, item.text, say("Pitfall: {text}", text=item.text))
    notes = (note for step in status.items("next") for note in step.children)
    tried = [note.removeprefix(label) for note in notes for label in TRIED if note.startswith(label)]
    # Closing a step takes its dead ends out of the file.
    records = state.trail.everything() if state.trail.may_mention("tried") else []
    tried += [edit.text for record in reversed(records) for edit in edits_of(record) if edit.op == "tried"]
    for text in dict.fromkeys(tried):
        yield _IndexedNote(DEAD_END, text, say("Dead end: {text}", text=text))
    typed = typed_lines(state)
    yield from (_IndexedNote(FACT, each.words, say("Fact: {text}", text=each.words)) for each in typed)
    edited = {each.corrects.id for each in typed if each.corrects}
    # Those beyond the working set are watched by nothing, so they need no assessing.
    statements = fold_facts(state.facts.everything() if survey.older_facts else [])
    older = [
        plain_fact(each) for each in statements.values() if each.state == "current" and each.id not in state.statements
    ]
    for fact in reversed([*older, *survey.facts]):
        if fact.id not in edited:
            line = say("Fact {id}: {text}", id=fact.id, text=describe(fact, say))
            yield _IndexedNote(FACT, fact.text, line, (*fact.watch, *fact.evidence))


def _meaning(state: State, namesakes: Callable[[], Counter[str]], name: str) -> tuple[str, str] | None:
    """The index's key, and the path: from the root if it starts with a slash, or else the end of one."""
    name = name.replace("\\", "/").removeprefix("./")
    place, last = f"{state.root}/{name}", name.rstrip("/").rpartition("/")[2]
    if "*" in name:
        return (PATTERNS, name) if re.search(r"\w/|\*\.\w", name) else None
    if not last.strip(".") or name.startswith("/"):
        return None
    if os.path.isfile(place):
        return last, f"/{name}"
    if "/" in name and (name.endswith("/") or os.path.isdir(place)):
        return PATTERNS, name.rstrip("/") + "/*"
    if "/" in name:
        return last, name
    # With no extension, a word counts as a file's name only if exactly one file has it.
    is_telling = namesakes()[name] <= _MOST_NAMESAKES if "." in name else namesakes()[name] == 1
    return (last, name) if is_telling else None


def _entries(state: State, notes: list[_IndexedNote]) -> dict[str, list[Any]]:
    namesakes = cache(lambda: Counter(path.rpartition("/")[2] for path in state.git.unignored_files() or ()))
    meaning = cache(partial(_meaning, state, namesakes))
    entries: dict[str, list[Any]] = {}
    for note in notes:
        named = {found for name in _names_in(note.words) if (found := meaning(name))}
        # Every fact about a folder would be told with each of its files.
        named = {found for found in named if found[0] != PATTERNS or note.rank != FACT}
        for tie in (re.split(r"#|:\d", tie)[0] for tie in note.ties):
            named |= {found for found in [meaning(tie)] if found and found[0] != PATTERNS}
        named |= {(PATTERNS, pattern) for pattern in note.scope}
        if not named and note.rank == FACT:
            continue
        words = mask(one_line(note.words))
        entry = [note_id(note.words), note.rank, words[:120], mask(one_line(note.line))[:600]]
        for key, path in sorted(named):
            if len(listed := entries.setdefault(key, [])) < _MOST_PER_NAME or note.rank != FACT:
                listed.append([path, *entry])
        if note.rank == RULE:
            entries.setdefault(RULES, []).append(entry)
        if note.rank in (PITFALL, DEAD_END):
            entries.setdefault(ERRORS, []).append([_errors_quoted(words), " ".join(words.lower().split()), *entry])
    return entries


def _names_in(text: str) -> set[str]:
    """The folder in `lib/*.py` is not named as a whole."""
    named = paths_in(text)
    patterns = [each for each in named if each.kind == "pattern"]
    alone = (each for each in named if not any(other.start <= each.start < other.end for other in patterns))
    return {each.text for each in (*patterns, *alone)}


def _errors_quoted(text: str) -> list[str]:
    """In lower case. A quoted command or name is no error, and `ValueError` alone is too common to be this one."""
    quotes = _ERROR_NAME.findall(text)
    for found in _QUOTED.finditer(text):
        quote = found[found.lastindex or 0].strip(" .…")
        is_phrase = " " in quote or not quote.isascii()
        if _LEADS_TO_QUOTE.search(text[: found.start()][-30:]) or (is_phrase and _SOUNDS_WRONG.search(quote)):
            quotes.append(quote)
    # A name that comes with its message counts only with it.
    alone = [quote for quote in quotes if not any(other.startswith(f"{quote}: ") for other in quotes)]
    usable = (quote for quote in alone if len(quote.encode()) >= 5 and not hasattr(builtins, quote))
    return [" ".join(quote.lower().split()) for quote in usable]
