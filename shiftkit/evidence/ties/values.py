"""Ties to values: `value`, a definition whose value the note states; `other`, one that a step wants changed."""

import re
from collections.abc import Iterator

from shiftkit.evidence import cues
from shiftkit.evidence.definitions import Sighting
from shiftkit.evidence.literals import plain, said_after, states
from shiftkit.evidence.mentions import NAMING, Mention, live_mentions, paths_in
from shiftkit.evidence.model import Mark, Note, Tie
from shiftkit.evidence.ties import names
from shiftkit.evidence.ties.trial import TieKind, Trial, side
from shiftkit.evidence.trees import Tree


def _find(note: Note, tree: Tree) -> Iterator[Tie]:
    # The files that define the names before it, such as `wrap_text` in "wrap_text has width 78".
    near: list[str] = []
    for mention in live_mentions(note, *NAMING):
        defined, is_placed = names.resolved(note, mention, tree)
        beside = [] if is_placed else tree.definitions(mention.term, near)
        yield from _ties(note, mention, beside or defined, is_placed=is_placed)
        if defined and not is_placed and mention.kind != "setting":
            near.append(defined[0][0])


def _ties(note: Note, mention: Mention, defined: list[tuple[str, Sighting]], *, is_placed: bool) -> Iterator[Tie]:
    if not (valued := [(path, each.value) for path, each in defined if each.value]):
        return
    start, end = cues.clause_at(note.text, mention.start)
    said = said_after(note.text[mention.end :])
    # A value that follows the name is the one that is meant. A plain word needs that to count at all.
    is_plain = mention.kind == "setting" and not mention.word.isupper()
    text = note.text[mention.end : mention.end + 40] if is_plain else note.text[start:end]
    stated = [each for each in valued if states(text, each[1])]
    if said:
        # Its unit may follow it.
        after = note.text[mention.end :].partition(said)[2]
        stated = [each for each in stated if states(said + re.split(r"\d", after[:16])[0], each[1])]
    # Among many values of one name, some will match by chance.
    if stated and len({plain(value) for _, value in valued}) <= (3 if said or is_placed else 1):
        yield Tie("value", mention.term, *stated[0])
    elif len(valued) == 1 and note.role == "step" and cues.SETTING.search(note.text[start:end]):
        # The present value matters only where the step has it too. Even its digest would give a PIN away.
        path, value = valued[0]
        yield Tie("other", mention.term, path, value if states(note.text, value) else "")


def _test(tie: Tie, trial: Trial) -> Mark | None:
    note, now = trial.note, trial.now
    defined = now.definitions(tie.name, [tie.path])
    if (tie.kind == "value" and not tie.value) or _gives(defined, tie.value) or now.is_unread(tie.path):
        return None
    if not (defined and any(tie.path.endswith(each.text) for each in paths_in(note.text))):
        anywhere = now.definitions(tie.name, now.holders(tie.name))
        if _gives(anywhere, tie.value):
            return None
        if not anywhere and not names.survives(tie, now):
            return trial.gone(tie, tie.name) if tie.kind == "value" else None
        defined = defined or (anywhere if len(anywhere) == 1 else [])
    valued = [(path, each.value) for path, each in defined if each.value]
    if len({plain(value) for _, value in valued}) != 1:
        return None
    path, value = valued[0]
    if tie.kind == "other" and not states(note.text, value):
        return None
    commit, _ = trial.edit(tie.name, [path], lambda patch: _sets(patch, tie.name, value))
    return Mark(note, "changed", tie.name, value, (path,), commit)


def _sets(patch: str, word: str, value: str) -> bool:
    added, removed = ([line for line in side(patch, sign) if word in line and value in line] for sign in "+-")
    return len(added) > len(removed) or (bool(added) and not any(states(line, value) for line in removed))


def _gives(defined: list[tuple[str, Sighting]], wanted: str) -> bool:
    """A value that became the default of an expression still holds."""
    found = (plain(each.value) == plain(wanted) if each.value else states(each.source, wanted) for _, each in defined)
    return bool(wanted) and any(found)


KIND = TieKind(names.words, _find, {"value": _test}, {"other": _test})
