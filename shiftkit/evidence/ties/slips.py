"""What needs no history to be wrong: a path that is not there, beside the one file that it must have meant."""

import posixpath
import re
from collections.abc import Iterator

from shiftkit.evidence import cues
from shiftkit.evidence.mentions import EXTENSIONS, Mention, live_mentions
from shiftkit.evidence.model import FENCED, TREE, Mark, Note
from shiftkit.evidence.ties.paths import bases
from shiftkit.evidence.trees import Tree

_SPELT_ALIKE = 0.8
_FOLDER_MODULES = ("index", "mod", "__init__")


def slips(note: Note, now: Tree) -> Iterator[Mark]:
    for mention in live_mentions(note, "path") if note.role == "note" else ():
        is_run = note.context == FENCED and mention.start == 0 and note.text.startswith("./")
        is_sure = is_run or note.context == TREE or note.text[: mention.start].endswith(("`", "]("))
        is_known = any(not (is_run and path.endswith("/")) for path in now.find(mention.word))
        if not is_sure or is_known or _is_imagined(note, mention):
            continue
        meant = _same_words(mention, now) or _spelt_alike(note, mention, now, is_run=is_run)
        if len(meant) == 1 and (is_run or not _is_made_later(mention.word, meant[0], now)):
            yield Mark(note, "misspelt", mention.text, meant[0], meant)


def _is_imagined(note: Note, mention: Mention) -> bool:
    start, _ = cues.clause_at(note.text, mention.start)
    return cues.IMAGINED.search(cues.without_code(f"{note.context} {note.text[start : mention.start]}")) is not None


def _same_words(mention: Mention, now: Tree) -> list[str]:
    """Such as `data/load.py` or `data_load/__init__.py`, for `data_load.py`."""
    *words, ending = re.split(r"[/_.-]", mention.text)
    if len(words) < 2 or ending not in EXTENSIONS or not re.search("[_-]", mention.word):
        return []
    pattern = rf"(?:^|/){'[/_.-]'.join(map(re.escape, words))}(?:/(?:{'|'.join(_FOLDER_MODULES)}))?\.{ending}$"
    return [path for path in now.paths if words[-1] in path and re.search(pattern, path)]


def _spelt_alike(note: Note, mention: Mention, now: Tree, *, is_run: bool) -> list[str]:
    """In the folder that the note gives. Another number is another file."""
    folder = posixpath.dirname(mention.text.rstrip("/"))
    stem, ending = posixpath.splitext(mention.word)
    starts = bases(note, now) if folder or note.folder else [now.package_of(note.file)]
    homes = (now.has(posixpath.normpath(base + folder)) if folder else base for base in starts)
    home = next((each for each in homes if each is not None), None)
    if home is None or not (is_run or note.context == TREE or (folder and ending)):
        return []
    import difflib

    names = (name for name in now.children(home) if name.endswith("/") == mention.text.endswith("/"))
    stems = {posixpath.splitext(name.rstrip("/")): name for name in names}
    others = [other for other, its in stems if its == ending and re.sub(r"\d", "", other) != re.sub(r"\d", "", stem)]
    return [home + stems[other, ending] for other in difflib.get_close_matches(stem, others, 2, _SPELT_ALIKE)]


def _is_made_later(name: str, meant: str, now: Tree) -> bool:
    """Code that spells the name may write the file when it runs, and git may be told to ignore it."""
    path = posixpath.join(posixpath.dirname(meant.rstrip("/")), name)
    return bool(now.is_on_disk(path) or now.git.ignored([path, f"{path}/"]) or now.holders(name))
