"""Ties to values: `value`, a definition whose value the note states; `other`, one that a step wants changed."""

import re
from collections.abc import Collection, Iterator, Sequence

from shiftkit.evidence import cues
from shiftkit.evidence.definitions import DECLARED, Sighting, is_test, may_give_value, sightings, without_comments
from shiftkit.evidence.literals import plain, said_after, states
from shiftkit.evidence.mentions import NAMING, Mention, is_searched_for, live_mentions, paths_in
from shiftkit.evidence.model import Mark, Note, Tie
from shiftkit.evidence.ties import names
from shiftkit.evidence.ties.trial import TieKind, Trial, side
from shiftkit.evidence.trees import Tree

_MOST_HOLDERS = 40


def _definitions(note: Note, mention: Mention, tree: Tree) -> tuple[list[tuple[str, Sighting]], bool]:
    """Those that a mention means, and whether they are in a file that its clause names."""
    if (here := names.placed(note, mention, tree)) or not is_searched_for(note, mention):
        return here, True
    holders = [path for path in _few(mention.term, note, tree) if may_give_value(mention.term, path, tree.text(path))]
    # The files that define the names before it, such as `wrap_text` in "wrap_text has width 78".
    before = [each.term for each in live_mentions(note, "name", "word") if each.start < mention.start][-1:]
    near = [path for term in before if len(holders) > 1 for path in holders if _declares(term, path, tree)]
    return tree.definitions(mention.term, near) or tree.definitions(mention.term, holders), False


def _declares(word: str, path: str, tree: Tree) -> bool:
    return any(each.strength == DECLARED for each in tree.sightings(word, path))


def _few(word: str, note: Note, tree: Tree) -> Sequence[str]:
    """Its holders. A word that many files hold has many values, and one of them would match by chance."""
    holders = names.candidates(word, note, tree)
    own = [path for path in holders if not is_test(path)] or holders
    return tree.loaded(own) if len(own) <= _MOST_HOLDERS else []


def _claim(note: Note, mention: Mention) -> str:
    """The text that may give it a value. A value that follows the name is the one that is meant."""
    after = note.text[mention.end :]
    if said := said_after(after):
        # Its unit may follow it.
        return said + re.split(r"\d", after.partition(said)[2][:16])[0]
    if mention.kind == "setting" and not mention.word.isupper():
        return after[:40]
    start, end = cues.clause_at(note.text, mention.start)
    return f"{note.text[start : mention.start]} {note.text[mention.end : end]}"


def _holds(note: Note, mention: Mention, now: Tree) -> bool:
    """Only a name that the code still gives a value to can have another one."""
    claim, after = _claim(note, mention), note.text[mention.end :]
    if not (re.search(r"""(?i)\b\d|"|\b(?:true|false)\b""", claim) or cues.WORD_AFTER.match(after)):
        return note.role != "step"
    valued = [each.value for _, each in _definitions(note, mention, now)[0] if each.value]
    if not valued:
        # Whether any other name is gone is not asked here.
        return not (mention.kind == "setting" and mention.word.isupper() and said_after(after))
    return note.role != "step" and any(states(claim, value) for value in valued)


def _find(note: Note, mention: Mention, tree: Tree) -> Iterator[Tie]:
    defined, is_placed = _definitions(note, mention, tree)
    valued = [(path, each.value) for path, each in defined if each.value]
    stated = [each for each in valued if states(_claim(note, mention), each[1])]
    is_direct = is_placed or said_after(note.text[mention.end :])
    clause = note.text[slice(*cues.clause_at(note.text, mention.start))]
    # Among many values of one name, some will match by chance.
    if stated and len({plain(value) for _, value in valued}) <= (3 if is_direct else 1):
        yield Tie("value", mention.term, *stated[0])
    elif len(valued) == 1 and note.role == "step" and cues.SETTING.search(clause):
        # The present value matters only where the step has it too. Even its digest would give a PIN away.
        path, value = valued[0]
        yield Tie("other", mention.term, path, value if states(note.text, value) else "")


def _test(tie: Tie, trial: Trial) -> Mark | None:
    note, now = trial.note, trial.now
    defined = now.definitions(tie.name, [tie.path])
    if (tie.kind == "value" and not tie.value) or _gives(defined, tie.value) or now.is_unread(tie.path):
        return None
    if not (defined and any(tie.path.endswith(each.text) for each in paths_in(note.text))):
        anywhere = now.definitions(tie.name, names.candidates(tie.name, note, now))
        if _gives(anywhere, tie.value):
            return None
        if not anywhere:
            # A plain word with a value may be any library's option.
            is_plain = tie.name.isalpha() and tie.name.islower()
            return names.loss(tie, trial) if tie.kind == "value" and not is_plain else None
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


def redefinitions(trial: Trial, ties: Collection[Tie]) -> Iterator[Mark]:
    """For a fact that names a constant and states no value of it."""
    note, now = trial.note, trial.now
    if note.file != now.state.paths.facts or not (trial.has_history and trial.since):
        return
    stated = {tie.name for tie in ties if tie.kind == "value"}
    for tie in (tie for tie in ties if tie.kind in ("name", "place") and tie.name.isupper() and tie.name not in stated):
        if _differs(tie, trial.since, now):
            # The line may have been changed before the fact was written, and committed with it.
            written = now.git.arrival(note.key, note.file, trial.since)
            is_later = written is None and _changed_at(tie.path, now) > _changed_at(note.file, now)
            if is_later or (written and _differs(tie, written, now)):
                yield Mark(note, "redefined", tie.name, paths=(tie.path,))


def _differs(tie: Tie, commit: str, now: Tree) -> bool:
    old = without_comments(tie.path, now.text_at(commit, tie.path))
    sides = (sightings(tie.name, tie.path, old), now.sightings(tie.name, tie.path))
    before, after = ({re.sub(r"[\s'\";]", "", each.source) for each in its if each.source} for its in sides)
    return bool(before and after) and before.isdisjoint(after)


def _changed_at(path: str, now: Tree) -> int:
    return (now.state.root / path).stat().st_mtime_ns if now.is_on_disk(path) else 0


KIND = TieKind(NAMING, _holds, _find, {"value": _test}, {"other": _test})
