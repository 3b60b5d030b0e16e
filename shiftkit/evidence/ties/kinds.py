"""The kinds of tie that are found in a note's own words. To add one, give it a module and a place in `KINDS`."""

import re
from collections.abc import Collection, Iterable

from shiftkit.base.secrets import MASK
from shiftkit.evidence import cues, literals
from shiftkit.evidence.mentions import (
    NAMING,
    Mention,
    is_asked_for,
    is_only_cited,
    is_searched_for,
    live_mentions,
    mentions_in,
)
from shiftkit.evidence.model import TREE, Mark, Note, Tie, whole
from shiftkit.evidence.ties import commands, lists, names, paths, slips, tools, values
from shiftkit.evidence.ties.trial import TieKind, Trial
from shiftkit.evidence.trees import Tree

# Of the ties to one name, the first that broke speaks for all.
KINDS = (paths.KIND, lists.KIND, commands.KIND, values.KIND, names.PLACES, names.KIND, tools.KIND)
_TESTS = {name: test for kind in KINDS for name, test in (kind.tests | kind.wishes).items()}
_WISHES = {name for kind in KINDS for name in kind.wishes}
# Stands for any manifest among a note's words.
MANIFEST = "\0"

Doubt = tuple[TieKind, Mention]


def words_of(note: Note) -> set[str]:
    """What a file must hold, in its text or its path, to bear on the note."""
    mentions = paths.claimed(note) if note.is_ticked else live_mentions(note)
    return {MANIFEST if each.kind == "tool" else each.word for each in mentions if each.kind != "pattern"}


def ties_of(note: Note, tree: Tree) -> list[Tie]:
    """What the note says that is real in this tree, in the order of its text. Only these can break later."""
    found = (
        tie for kind in KINDS for each in live_mentions(note, *kind.mentions) for tie in kind.find(note, each, tree)
    )
    return in_order(note, found)


def in_order(note: Note, ties: Iterable[Tie]) -> list[Tie]:
    return sorted(dict.fromkeys(ties), key=lambda tie: (note.text.find(tie.name), list(_TESTS).index(tie.kind)))


def doubts_of(note: Note, now: Tree) -> list[Doubt]:
    """The mentions that the working tree does not bear out. Most never were real, which only the history can tell."""
    said = ((kind, each) for kind in KINDS for each in live_mentions(note, *kind.mentions))
    return [(kind, each) for kind, each in said if is_asked_for(note, each) or not kind.holds(note, each, now)]


def lost_words(note: Note, mentions: Iterable[Mention], now: Tree) -> set[str]:
    """The names that only a search of old files can find."""
    named = (each for each in mentions if each.kind in NAMING and is_searched_for(note, each))
    return {each.term for each in named if is_asked_for(note, each) or _may_have_left(note, each, now)}


def _may_have_left(note: Note, mention: Mention, now: Tree) -> bool:
    """A definition whose value is in doubt may also have moved."""
    is_valued = literals.said_after(note.text[mention.end :]) and not mention.word.islower()
    return bool(is_valued) or names.is_lost(note, mention, now)


def recorded(baseline: object) -> tuple[str, list[Tie]]:
    """A baseline's commit and ties. A record can be edited, so what is malformed is passed over."""
    fields = baseline if isinstance(baseline, dict) else {}
    at, ties = str(fields.get("at")), fields.get("ties")
    lists = [each for each in ties if isinstance(each, list) and 2 <= len(each) <= 4] if isinstance(ties, list) else []
    texts = (each for each in lists if all(isinstance(f, str) and f.strip() and f.isprintable() for f in each))
    whole = (Tie("path", each[1], each[1]) if each[0] == "path" and len(each) == 2 else Tie(*each) for each in texts)
    known = (tie for tie in whole if tie.kind in _TESTS and (tie.path or tie.kind in _WISHES))
    inside = [tie for tie in known if not re.search(r"(?:^|/)\.\./|^/", tie.path)]
    return at if re.fullmatch("[0-9a-f]{7,64}", at) else "", inside


def still_meant(note: Note, ties: Iterable[Tie]) -> list[Tie]:
    """Recorded ties were made without knowing whether the note is a step, or tells history."""
    if note.is_ticked:
        return [tie for tie in ties if tie.kind == "no path"]
    live = {each.text: each for each in live_mentions(note)}
    past = {each.text for each in mentions_in(note.text)} - live.keys()
    said = (tie for tie in ties if tie.name in live or (tie.name in note.text and tie.name not in past))
    asked = {name for name, each in live.items() if is_asked_for(note, each)}
    return [tie for tie in said if tie.kind not in _WISHES or (note.role == "step" if tie.path else tie.name in asked)]


def marks_of(trial: Trial, ties: Collection[Tie]) -> list[Mark]:
    """At most one for each name, the outdated first."""
    found: dict[str, Mark] = {}
    for tie in ties:
        if tie.name not in found and (mark := _TESTS[tie.kind](tie, trial)):
            grade = "maybe_done" if _is_asked_for(mark) else mark.grade
            mark = mark._replace(grade=grade, detail=literals.shown(tie.name, mark.detail))
            found[tie.name] = _with_mending(mark, tie)
    # A note with a baseline was looked at when it was saved or settled.
    if trial.note.baseline is None and trial.has_history:
        for mark in (*slips.slips(trial.note, trial.now), *tools.slips(trial.note, trial.now)):
            found.setdefault(mark.subject, mark)
    is_fulfilled = all(tie.name in found for tie in ties if tie.kind in _WISHES)
    marks = [each for each in found.values() if (is_fulfilled if each.grade == "maybe_done" else _matters(each))]
    # A name that went along with its file is the same news.
    files = {each.paths[0]: each for each in marks if each.paths[0].endswith(each.subject)}
    marks = [each for each in marks if each.change not in ("moved", "left") or files.get(each.paths[0], each) is each]
    return sorted(marks, key=lambda each: each.grade != "outdated")


def _matters(mark: Mark) -> bool:
    return mark.change in ("changed", "unmade") or not is_only_cited(mark.note, mark.subject)


def _with_mending(mark: Mark, tie: Tie) -> Mark:
    """A value is mended only where the note spells it once, and just as the code did: a unit would need thought."""
    if mark.grade != "outdated" or mark.change not in ("renamed", "changed") or mark.detail == MASK:
        return mark
    if mark.note.context == TREE and "/" in mark.detail.rstrip("/"):
        return mark
    old, new = (tie.name, mark.detail) if mark.change == "renamed" else map(literals.bare, (tie.value, mark.detail))
    count = len(re.findall(whole(old), mark.note.text)) if old and new else 0
    return mark._replace(old=old, new=new) if count == 1 or (count and mark.change == "renamed") else mark


def _is_asked_for(mark: Mark) -> bool:
    """A change that a step asks for does not outdate the step, and may finish it."""
    text = mark.note.text
    start, end = cues.clause_at(text, max(text.find(mark.subject), 0))
    clause = cues.without_code(text)[start:end]
    if mark.note.role != "step" or cues.FORBIDDING.search(clause):
        return False
    if mark.change == "changed":
        return literals.states(text, mark.detail) or bool(cues.SETTING.search(clause))
    # In "remove the retry from `net.py`", the file is only where the work is.
    is_site = mark.change != "gone" and re.search(r"\b(?:in|from|of) (?:the )?`?$", text[: text.find(mark.subject)])
    return bool(cues.REPLACING.search(clause) or (cues.REMOVING.search(clause) and not is_site))
