"""Which of a note's mentions are real in a tree. Only these can break later."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from shiftkit.evidence import cues, values
from shiftkit.evidence.definitions import (
    ASSIGNED,
    DECLARED,
    QUOTED,
    Sighting,
    command_files,
    has_command,
    is_test,
)
from shiftkit.evidence.mentions import EXTENSIONS, Mention, is_called_code, mentions_in
from shiftkit.evidence.model import FENCED, Note, Role
from shiftkit.evidence.trees import MOST_HOLDERS, Past, Tree

WISHES = ("no path", "no command", "no name", "other")


class Tie(NamedTuple):
    """`name` is as the note spells it, and `path` is where it was found. The kinds:

    - `path` and `command`;
    - `use`, a key that the code reads; `name`, what it defines; `place`, the same in the file that the note names;
    - `word`, a function or a constant whose name any local variable may also have;
    - `value`, a definition whose value the note states; `other`, one that a step wants to have another value;
    - `no path`, `no command` and `no name`, for what the note asks for.
    """

    kind: str
    name: str
    path: str = ""
    value: str = ""


def term(mention: Mention) -> str:
    return mention.text if mention.kind == "flag" else mention.word


def live_mentions(note: Note) -> Sequence[Mention]:
    """Without those that tell how things were."""
    return _live_mentions(note.text, note.role, is_fenced=note.context == FENCED)


@lru_cache(1 << 15)
def _live_mentions(text: str, role: Role, *, is_fenced: bool) -> Sequence[Mention]:
    if role == "history" or not mentions_in(text):
        return ()
    prose = cues.without_code(text)
    if role != "step" and cues.HAPPENED.match(prose):
        return ()
    found = (each for each in mentions_in(text) if not is_fenced or each.kind in ("path", "command"))
    return tuple(each for each in found if not _is_past(prose, each))


def _is_past(prose: str, mention: Mention) -> bool:
    """In "LIMIT is 5, because 9 was too slow", what is said of LIMIT is not."""
    start, end = cues.clause_at(prose, mention.start)
    turn = cues.TURN.search(prose[mention.end : end])
    return cues.PAST.search(prose[start : mention.end + turn.start() if turn else end]) is not None


def terms_of(notes: Iterable[Note]) -> set[str]:
    return {term(each) for note in notes for each in live_mentions(note) if each.kind not in ("path", "command")}


def places(spelt: str, note_file: str, tree: Tree) -> list[str]:
    """What a path may mean: the end of any path in the project, or one from the note's own folder."""
    if not spelt.startswith("../"):
        return tree.find(spelt)
    path = posixpath.normpath(posixpath.join(posixpath.dirname(note_file), spelt))
    return [each for each in tree.find(path) if each.rstrip("/") == path]


def command_place(command: str, tree: Tree) -> str | None:
    paths = [path for name in command_files(command) for path in tree.find(name)]
    if command.startswith("make"):
        paths += sorted(path for path in (tree.now if isinstance(tree, Past) else tree).paths if path.endswith(".mk"))
    return next((path for path in paths if has_command(command.split()[-1], path, tree.text(path))), None)


def ties_of(note: Note, tree: Tree) -> list[Tie]:
    mentions = live_mentions(note)
    found = {each: places(each.text, note.file, tree) for each in mentions if each.kind == "path"}
    ties: list[Tie] = []
    for mention in mentions:
        if mention.kind == "path":
            ties += _path_ties(note, mention, found[mention])
        elif mention.kind != "command":
            ties += _name_ties(note, mention, found, [each.path for each in ties if each.kind == "name"], tree)
        elif path := command_place(mention.text, tree):
            ties.append(Tie("command", mention.text, path))
        elif is_asked_for(note, mention):
            ties.append(Tie("no command", mention.text))
    return list(dict.fromkeys(ties))


def is_asked_for(note: Note, mention: Mention) -> bool:
    """Whether the note wants this made, or says that it is missing."""
    prose = cues.without_code(note.text)
    start, end = cues.clause_at(prose, mention.start)
    if note.role not in ("step", "gap") or cues.FORBIDDING.search(prose[start : mention.start]):
        return False
    is_subject = not re.search(r"\w", note.text[: mention.start])
    asks = cues.ADDING.search(prose[start:end]) or cues.REPLACING.search(prose[start:end])
    return bool(is_subject or asks or cues.GAP.search(prose[start:end]))


def _path_ties(note: Note, mention: Mention, found: list[str]) -> Iterator[Tie]:
    if found:
        yield Tie("path", mention.text, found[0])
    elif is_asked_for(note, mention) and (mention.text.rpartition(".")[2] in EXTENSIONS or "/" in mention.text):
        yield Tie("no path", mention.text)


def definitions_of(word: str, paths: Iterable[str], tree: Tree) -> list[tuple[str, Sighting]]:
    """Those in tests and examples count only when there are no others."""
    found = [(path, each) for path in paths for each in tree.sightings(word, path) if each.strength >= ASSIGNED]
    found = [each for each in found if not is_test(each[0])] or found
    return sorted(found, key=lambda each: -each[1].strength)


def _name_ties(
    note: Note, mention: Mention, files: dict[Mention, list[str]], near: list[str], tree: Tree
) -> Iterator[Tie]:
    """`near` are the files that define the names before it, such as `wrap` in "wrap() has width 78"."""
    word = term(mention)
    holders = tree.holders(word)
    start, end = cues.clause_at(note.text, mention.start)
    named = [path for each, paths in files.items() if start <= each.start < end for path in paths if path[-1] != "/"]
    here = definitions_of(word, filter(tree.is_searched, named), tree)
    defined = here or definitions_of(word, holders[:MOST_HOLDERS], tree)
    beside = [] if here else definitions_of(word, near, tree)
    yield from _value_ties(note, mention, beside or defined, is_placed=bool(here))
    is_prose = mention.kind == "word" and word.isalpha() and word.islower() and not _is_quoted(note.text, mention)
    is_located = here and (word.isupper() or cues.FILE_AFTER.match(note.text[mention.end :]))
    if mention.kind == "setting" and not is_located:
        return
    if (is_prose or mention.kind == "setting") and defined and defined[0][1].strength < DECLARED:
        return
    if here and (mention.kind != "word" or here[0][1].strength == DECLARED or word != word.lower()):
        yield Tie("place", word, here[0][0])
    elif defined:
        is_everyday = word.isalpha() and word.islower() and defined[0][1].strength == DECLARED
        yield Tie(
            "word" if is_everyday and is_called_code(note.text, mention.start, mention.end) else "name",
            word,
            defined[0][0],
        )
    elif mention.kind == "name" and (user := next((path for path in holders if _is_key(word, path, tree)), None)):
        yield Tie("use", word, user)
    elif not holders and _is_new_name(note, mention) and not (isinstance(tree, Past) and tree.unchanged_holders(word)):
        yield Tie("no name", word)


def _is_quoted(text: str, mention: Mention) -> bool:
    return text.count("`", 0, mention.start) % 2 == 1


def _is_key(word: str, path: str, tree: Tree) -> bool:
    """A variable of the environment, or a key. Any other name that is used and not defined is some library's."""
    return any(word.isupper() or each.strength == QUOTED for each in tree.sightings(word, path))


def _is_new_name(note: Note, mention: Mention) -> bool:
    is_code = mention.kind != "word" or note.text[mention.end :].startswith(("`", "(")) or mention.word[0].islower()
    return is_code and is_asked_for(note, mention)


def _value_ties(note: Note, mention: Mention, defined: list[tuple[str, Sighting]], *, is_placed: bool) -> Iterator[Tie]:
    start, end = cues.clause_at(note.text, mention.start)
    said = values.said_after(note.text[mention.end :])
    # A value that follows the name is the one that is meant. A plain word needs that to count at all.
    is_plain = mention.kind == "setting" and not mention.word.isupper()
    text = note.text[mention.end : mention.end + 40] if is_plain else note.text[start:end]
    valued = [(path, each.value) for path, each in defined if each.value]
    stated = [each for each in valued if values.states(text, each[1])]
    if said:
        # Its unit may follow it.
        after = note.text[mention.end :].partition(said)[2]
        stated = [each for each in stated if values.states(said + re.split(r"\d", after[:16])[0], each[1])]
    # Among many values of one name, some will match by chance.
    if stated and len({values.plain(value) for _, value in valued}) <= (3 if said or is_placed else 1):
        yield Tie("value", term(mention), *stated[0])
    elif len(valued) == 1 and note.role == "step" and cues.SETTING.search(note.text[start:end]):
        yield Tie("other", term(mention), *valued[0])
