"""Ties to what the code defines or reads.

- `name`, which it defines; `place`, the same in the file that the note names; `use`, a key that it reads;
- `word`, a function or a constant whose name any local variable may also have;
- `no name`, for one that is asked for.
"""

import re
from collections.abc import Iterator

from shiftkit.evidence import cues
from shiftkit.evidence.definitions import ASSIGNED, DECLARED, QUOTED, USED, Sighting, is_settings, is_test, sightings
from shiftkit.evidence.mentions import NAMING, Mention, is_asked_for, is_called_code, live_mentions, paths_in
from shiftkit.evidence.model import Mark, Note, Tie
from shiftkit.evidence.ties.paths import places
from shiftkit.evidence.ties.trial import TieKind, Trial, side
from shiftkit.evidence.trees import MOST_HOLDERS, Past, Tree


def words(note: Note) -> Iterator[str]:
    return (each.word for each in live_mentions(note, *NAMING))


def resolved(note: Note, mention: Mention, tree: Tree) -> tuple[list[tuple[str, Sighting]], bool]:
    """The definitions that a mention means, and whether they are in a file that its clause names."""
    start, end = cues.clause_at(note.text, mention.start)
    spelt = (each.text for each in live_mentions(note, "path") if start <= each.start < end)
    named = [path for each in spelt for path in places(each, note.file, tree) if path[-1] != "/"]
    here = tree.definitions(mention.term, filter(tree.is_searched, named))
    return here or tree.definitions(mention.term, tree.holders(mention.term)[:MOST_HOLDERS]), bool(here)


def _find(note: Note, tree: Tree) -> Iterator[Tie]:
    return filter(None, (_tie(note, mention, tree) for mention in live_mentions(note, *NAMING)))


def _tie(note: Note, mention: Mention, tree: Tree) -> Tie | None:
    word = mention.term
    defined, is_placed = resolved(note, mention, tree)
    is_located = is_placed and (word.isupper() or cues.FILE_AFTER.match(note.text[mention.end :]))
    if mention.kind == "setting" and not is_located:
        return None
    if not defined:
        return _undefined(note, mention, tree)
    path, is_declared = defined[0][0], defined[0][1].strength == DECLARED
    is_everyday, is_quoted = word.isalpha() and word.islower(), note.text.count("`", 0, mention.start) % 2 == 1
    if not is_declared and (mention.kind == "setting" or (mention.kind == "word" and is_everyday and not is_quoted)):
        return None
    if is_placed and (mention.kind != "word" or is_declared or word != word.lower()):
        return Tie("place", word, path)
    is_word = is_everyday and is_declared and is_called_code(note.text, mention.start, mention.end)
    return Tie("word" if is_word else "name", word, path)


def _undefined(note: Note, mention: Mention, tree: Tree) -> Tie | None:
    word = mention.term
    holders = tree.holders(word)
    # A variable of the environment, or a key. Any other name that is used and not defined is some library's.
    for path in holders if mention.kind == "name" else ():
        if any(word.isupper() or each.strength == QUOTED for each in tree.sightings(word, path)):
            return Tie("use", word, path)
    is_code = mention.kind != "word" or note.text[mention.end :].startswith(("`", "(")) or mention.word[0].islower()
    is_new = not holders and is_code and is_asked_for(note, mention)
    return Tie("no name", word) if is_new and not (isinstance(tree, Past) and tree.unchanged_holders(word)) else None


def _test(tie: Tie, trial: Trial) -> Mark | None:
    here = max((each.strength for each in trial.now.sightings(tie.name, tie.path)), default=0)
    if here >= {"use": QUOTED, "word": DECLARED}.get(tie.kind, ASSIGNED) or trial.now.is_unread(tie.path):
        return None
    if tie.kind == "place":
        return _displaced(tie, trial, is_used_here=here >= USED)
    return None if survives(tie, trial.now) else trial.gone(tie, tie.name)


def survives(tie: Tie, now: Tree) -> bool:
    """A definition does not live on in a string, nor in a test that still calls it."""
    for path in now.holders(tie.name):
        least = QUOTED if tie.kind == "use" or tie.name.isupper() or is_settings(tie.path) else USED
        if tie.kind != "use" and is_test(path) and not is_test(tie.path):
            least = DECLARED
        if tie.kind == "word":
            # It may now come from a library, or be defined in a way that is not known here.
            name = re.escape(tie.name)
            is_called = re.search(rf"(?m)(?<![\w.]){name}\(|^\s*(?:from|import) .*\b{name}\b", now.code(path))
            least = least if is_called else DECLARED
        if any(each.strength >= least for each in now.sightings(tie.name, path)):
            return True
    return False


def _displaced(tie: Tie, trial: Trial, *, is_used_here: bool) -> Mark | None:
    note, now = trial.note, trial.now
    anywhere = now.definitions(tie.name, now.holders(tie.name))
    defined = [each for each in anywhere if is_test(each[0]) <= is_test(tie.path)]
    homes = list(dict.fromkeys(path for path, each in defined if each.strength == defined[0][1].strength))
    named = {path for each in paths_in(note.text) for path in places(each.text, note.file, now)}
    if any(path in named for path, _ in defined) and not (note.role == "step" and cues.REPLACING.search(note.text)):
        return None
    if is_used_here and (not homes or re.search(r"(?i)import|export|\bcall|\buse|导入|导出|调用", note.text)):
        return None
    if not homes and not survives(tie, now):
        return trial.gone(tie, tie.name)
    commit, _ = trial.edit(tie.name, [tie.path], lambda patch: _takes_definition(patch, tie.name, tie.path))
    if len(homes) == 1 and (commit is None or trial.edit(tie.name, homes, lambda patch: True)[0]):
        return Mark(note, "moved", tie.name, homes[0], (tie.path, homes[0]), commit)
    return Mark(note, "left", tie.name, tie.path, (tie.path,), commit)


def _takes_definition(patch: str, word: str, path: str) -> bool:
    return any(each.strength >= ASSIGNED for each in sightings(word, path, "\n".join(side(patch, "-"))))


def _arrival(tie: Tie, trial: Trial) -> Mark | None:
    defined = trial.now.definitions(tie.name, trial.now.holders(tie.name))
    path = next((path for path, _ in defined if not is_test(path) or "test" in tie.name.lower()), None)
    return trial.arrived(tie, path, tie.name.lstrip("-"))


KIND = TieKind(words, _find, dict.fromkeys(("name", "place", "use", "word"), _test), {"no name": _arrival})
