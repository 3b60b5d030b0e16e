"""Ties to what a folder holds: `list`, for a note that names a folder and everything in it."""

import re
from collections.abc import Iterator

from shiftkit.evidence.mentions import Mention
from shiftkit.evidence.model import Mark, Note, Tie
from shiftkit.evidence.ties.paths import places
from shiftkit.evidence.ties.trial import TieKind, Trial
from shiftkit.evidence.trees import Tree

_FEWEST, _MOST_TOLD = 3, 5
_SOME_ONLY = r"(?i)\b(?:etc|e\.g|such as|like|including|includes?|more|others)\b|\.\.\.|…|等|例如"


def _listed(note: Note) -> set[str]:
    """The entries of its lists, which commas part."""
    text = re.sub(r"[`*]|(?<=[`\w]) \([^(),]*\)(?=[,.]| and)", "", note.text)
    lists = re.findall(r"[\w./-]+(?:(?:,|,? and|、) ?[\w./-]+){2,}", text) if not re.search(_SOME_ONLY, text) else ()
    return {name.rstrip("./") for each in lists for name in re.findall(r"[\w./-]+", each)} - {"and"}


def _subfolders(folder: str, tree: Tree) -> set[str]:
    return {name[:-1] for name in tree.children(folder) if name.endswith("/") and name[0] not in "._"}


def _holds(note: Note, mention: Mention, now: Tree) -> bool:
    return not mention.text.endswith("/") or len(_listed(note)) < _FEWEST


def _find(note: Note, mention: Mention, tree: Tree) -> Iterator[Tie]:
    for folder in () if _holds(note, mention, tree) else places(mention.text, note, tree)[:1]:
        if _subfolders(folder, tree) == _listed(note):
            yield Tie("list", mention.text, folder)


def _test(tie: Tie, trial: Trial) -> Mark | None:
    listed, there = _listed(trial.note), _subfolders(tie.path, trial.now)
    if not there or listed == there:
        return None
    names = sorted(listed - there or there - listed)
    git, first = trial.now.git, f"{tie.path}{names[0]}/"
    commit = (
        (git.removal(first) if listed - there else git.arrival("", first, trial.since)) if trial.has_history else None
    )
    told = ", ".join(f"`{name}`" for name in names[:_MOST_TOLD]) + ", …" * (len(names) > _MOST_TOLD)
    return Mark(trial.note, "shrank" if listed - there else "grew", tie.name, told, (tie.path,), commit)


KIND = TieKind(("path",), _holds, _find, {"list": _test}, {})
