"""Ties to what the code defines or reads.

- `name`, which it defines; `place`, the same in the file that the note names; `use`, a key that it reads;
- `word`, a function or a constant whose name any local variable may also have;
- `no name`, for one that is asked for.
"""

import re
from collections.abc import Iterator

from shiftkit.evidence import cues
from shiftkit.evidence.definitions import ASSIGNED, DECLARED, QUOTED, USED, Sighting, is_settings, is_test, sightings
from shiftkit.evidence.mentions import (
    EXTENSIONS,
    NAMING,
    Mention,
    is_asked_for,
    is_called_code,
    live_mentions,
    paths_in,
    span_at,
)
from shiftkit.evidence.model import Mark, Note, Tie
from shiftkit.evidence.ties.paths import places
from shiftkit.evidence.ties.trial import TieKind, Trial, side
from shiftkit.evidence.trees import MOST_HOLDERS, Tree

# A word that more files hold does not live in their comments alone, nor in tests that were forgotten.
_MOST_NAMESAKES, _MOST_TESTS = 5, 20


def candidates(word: str, note: Note, tree: Tree) -> list[str]:
    """The files that may define it: those of the note's own package, if any holds the word."""
    holders, package = tree.holders(word), tree.package_of(note.file)
    return ([path for path in holders if path.startswith(package)] or holders)[:MOST_HOLDERS]


def placed(note: Note, mention: Mention, tree: Tree) -> list[tuple[str, Sighting]]:
    """Its definitions in the files that its clause names."""
    named = (path for each in _named_paths(note, mention) for path in places(each, note, tree)[:_MOST_NAMESAKES])
    return tree.definitions(mention.term, list(filter(tree.is_searched, named)))


def _named_paths(note: Note, mention: Mention) -> list[str]:
    start, end = cues.clause_at(note.text, mention.start)
    files = (each for each in live_mentions(note, "path") if each.word.rpartition(".")[2] in EXTENSIONS)
    return [each.text for each in files if start <= each.start < end]


def is_alive(word: str, note: Note, now: Tree) -> bool:
    """Whether the note's package still defines or uses it."""
    package = now.package_of(note.file)
    holders = [path for path in now.holders(word) if path.startswith(package)]
    if len(holders) > _MOST_TESTS or sum(not is_test(path) for path in holders) > _MOST_NAMESAKES:
        return True
    least = QUOTED if word.isupper() else USED
    found = ((path, each.strength) for path in holders for each in now.sightings(word, path))
    return any(strength >= (DECLARED if is_test(path) else least) for path, strength in found)


def is_lost(note: Note, mention: Mention, now: Tree) -> bool:
    """Whether it may be gone. An everyday word needs more to be alive than a use, and less in another package."""
    if len(now.holders(mention.term)) > _MOST_TESTS:
        return mention.kind == "name" and not is_alive(mention.term, note, now)
    return _is_word(note, mention) or not is_alive(mention.term, note, now)


def _holds(note: Note, mention: Mention, now: Tree) -> bool:
    return mention.kind == "setting" or not is_lost(note, mention, now)


def _is_in_place(note: Note, mention: Mention, now: Tree) -> bool:
    return not (_may_be_placed(note, mention) and _named_paths(note, mention)) or bool(placed(note, mention, now))


def _may_be_placed(note: Note, mention: Mention) -> bool:
    """Any word may stand in a sentence with a file."""
    return mention.kind != "setting" or mention.word.isupper() or bool(cues.FILE_AFTER.match(note.text[mention.end :]))


def _is_everyday(word: str) -> bool:
    return word.isalpha() and word.islower()


def _is_word(note: Note, mention: Mention) -> bool:
    return _is_everyday(mention.word) and is_called_code(note.text, mention.start, mention.end)


def _is_meant(note: Note, mention: Mention, strength: int) -> bool:
    """A plain word is not some local variable that happens to share it."""
    is_prose = _is_everyday(mention.word) and not span_at(note.text, mention.start)
    return strength == DECLARED or not (mention.kind == "setting" or is_prose)


def _find_place(note: Note, mention: Mention, tree: Tree) -> Iterator[Tie]:
    for path, each in placed(note, mention, tree)[:1] if _may_be_placed(note, mention) else ():
        is_named = mention.kind != "word" or each.strength == DECLARED or not mention.word.islower()
        if is_named and _is_meant(note, mention, each.strength):
            yield Tie("place", mention.term, path)


def _find(note: Note, mention: Mention, tree: Tree) -> Iterator[Tie]:
    if mention.kind == "setting" or any(_find_place(note, mention, tree)):
        return
    if not (defined := tree.definitions(mention.term, candidates(mention.term, note, tree))):
        yield from filter(None, [_undefined(note, mention, tree)])
    elif _is_meant(note, mention, strength := defined[0][1].strength):
        yield Tie("word" if strength == DECLARED and _is_word(note, mention) else "name", mention.term, defined[0][0])


def _undefined(note: Note, mention: Mention, tree: Tree) -> Tie | None:
    word = mention.term
    holders = candidates(word, note, tree)
    # A variable of the environment, or a key. Any other name that is used and not defined is some library's.
    # A key inside a longer piece of code is some other program's.
    is_key = " " not in span_at(note.text, mention.start)
    for path in holders if mention.kind == "name" else ():
        if any(word.isupper() or (is_key and each.strength == QUOTED) for each in tree.sightings(word, path)):
            return Tie("use", word, path)
    is_code = mention.kind != "word" or note.text[mention.end :].startswith(("`", "(")) or mention.word[0].islower()
    return Tie("no name", word) if not holders and is_code and is_asked_for(note, mention) else None


def _test(tie: Tie, trial: Trial) -> Mark | None:
    here = max((each.strength for each in trial.now.sightings(tie.name, tie.path)), default=0)
    if here >= {"use": QUOTED, "word": DECLARED}.get(tie.kind, ASSIGNED) or trial.now.is_unread(tie.path):
        return None
    if tie.kind == "place":
        return _displaced(tie, trial, is_used_here=here >= USED)
    return loss(tie, trial)


def loss(tie: Tie, trial: Trial) -> Mark | None:
    """The mark for a name that is gone. A namesake in another package does not keep it alive."""
    package, holders = trial.now.package_of(trial.note.file), trial.now.holders(tie.name)
    own = [path for path in holders if path.startswith(package) or not tie.path.startswith(package)]
    if _survives(tie, own, trial.now) or _needs_no_spelling(tie.name, trial.now):
        return None
    if not _survives(tie, holders, trial.now):
        return trial.gone(tie, tie.name)
    # A file that had no such name before is where it moved to. Packages share the variables of the environment.
    before = trial.now.git.contents(trial.since, holders) if trial.since and tie.kind != "use" else {}
    if is_settings(tie.path) or not all(tie.name.encode() in before.get(path, b"") for path in holders):
        return None
    mark = trial.gone(tie, tie.name)
    return mark._replace(change="left", detail=package) if mark.change == "gone" else mark


def _needs_no_spelling(name: str, now: Tree) -> bool:
    """A module has the name of its file, and a program may put a variable's name together from a prefix and a key."""
    if name.islower():
        return any(now.find(name + ending) for ending in ("/", ".py", ".rs"))
    prefix, _, key = name.lower().partition("_") if name.isupper() else ("", "", "")
    paths = (path for spelt in {key, key.replace("_", "-")} if key for path in now.holders(spelt)[:MOST_HOLDERS])
    return any(re.search(rf"""(?i)prefix.*["']{prefix}_?["']""", now.text(path)) for path in paths)


def _survives(tie: Tie, holders: list[str], now: Tree) -> bool:
    """A definition does not live on in a string, nor in a test that still calls it."""
    for path in holders:
        least = QUOTED if tie.kind == "use" or tie.name.isupper() or is_settings(tie.path) else USED
        if is_test(path) and not is_test(tie.path):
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
    anywhere = now.definitions(tie.name, candidates(tie.name, note, now))
    defined = [each for each in anywhere if is_test(each[0]) <= is_test(tie.path)]
    homes = list(dict.fromkeys(path for path, each in defined if each.strength == defined[0][1].strength))
    named = {path for each in paths_in(note.text) for path in places(each.text, note, now)}
    if any(path in named for path, _ in defined) and not (note.role == "step" and cues.REPLACING.search(note.text)):
        return None
    if is_used_here and (not homes or re.search(r"(?i)import|export|\bcall|\buse|导入|导出|调用", note.text)):
        return None
    if not homes and (lost := loss(tie, trial)):
        return lost
    commit, _ = trial.edit(tie.name, [tie.path], lambda patch: _takes_definition(patch, tie.name, tie.path))
    if len(homes) == 1 and (commit is None or trial.edit(tie.name, homes, lambda patch: True)[0]):
        return Mark(note, "moved", tie.name, homes[0], (tie.path, homes[0]), commit)
    return Mark(note, "left", tie.name, tie.path, (tie.path,), commit)


def _takes_definition(patch: str, word: str, path: str) -> bool:
    return any(each.strength >= ASSIGNED for each in sightings(word, path, "\n".join(side(patch, "-"))))


def _arrival(tie: Tie, trial: Trial) -> Mark | None:
    defined = trial.now.definitions(tie.name, candidates(tie.name, trial.note, trial.now))
    path = next((path for path, _ in defined if not is_test(path) or "test" in tie.name.lower()), None)
    return trial.arrived(tie, path, tie.name.lstrip("-"))


PLACES = TieKind(NAMING, _is_in_place, _find_place, {"place": _test}, {})
KIND = TieKind(NAMING, _holds, _find, dict.fromkeys(("name", "use", "word"), _test), {"no name": _arrival})
