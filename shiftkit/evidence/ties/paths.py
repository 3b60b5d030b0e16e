"""Ties to files and folders: `path`, and `no path` for one that is asked for."""

import os
import posixpath
from collections.abc import Iterator

from shiftkit.evidence.mentions import EXTENSIONS, is_asked_for, live_mentions
from shiftkit.evidence.model import Mark, Note, Tie, is_within
from shiftkit.evidence.ties.trial import TieKind, Trial
from shiftkit.evidence.trees import Tree, as_text

_MOST_RENAMES = 5
_ALIKE = 0.6


def places(spelt: str, note_file: str, tree: Tree) -> list[str]:
    """What a path may mean: the end of any path in the project, or one from the note's own folder."""
    if not spelt.startswith("../"):
        return tree.find(spelt)
    path = posixpath.normpath(posixpath.join(posixpath.dirname(note_file), spelt))
    return [each for each in tree.find(path) if each.rstrip("/") == path]


def _words(note: Note) -> Iterator[str]:
    return (each.word for each in live_mentions(note, "path"))


def _find(note: Note, tree: Tree) -> Iterator[Tie]:
    for mention in live_mentions(note, "path"):
        if found := places(mention.text, note.file, tree):
            yield Tie("path", mention.text, found[0])
        elif is_asked_for(note, mention) and (mention.text.rpartition(".")[2] in EXTENSIONS or "/" in mention.text):
            yield Tie("no path", mention.text)


def _test(tie: Tie, trial: Trial) -> Mark | None:
    now = trial.now
    is_there = now.is_on_disk(tie.path) and not (tie.path.endswith("/") and _is_husk(tie.path, now))
    if is_there or places(tie.name, trial.note.file, now):
        return None
    # An ignored file was only taken out of git, and may well be there when the project runs.
    if trial.has_history and now.state.git.ignored([tie.path]):
        return None
    path, commit = tie.path, None
    for _ in range(_MOST_RENAMES if trial.has_history else 0):
        path, step = _successor(path, now)
        commit = commit or step
        if not path:
            break
        if now.is_on_disk(path) or not step:
            # Say it as the note does, if that is still enough to find it.
            folder, name = posixpath.split(path)
            is_short = "/" not in tie.name and len(now.find(name)) == 1 and folder == posixpath.dirname(tie.path)
            return Mark(trial.note, "renamed", tie.name, name if is_short else path, (tie.path, path), commit)
    return Mark(trial.note, "gone", tie.name, "", (tie.path,), commit)


def _is_husk(folder: str, now: Tree) -> bool:
    """Git leaves a folder behind for the sake of the caches in it."""
    return all("__pycache__" in at or not names for at, _, names in os.walk(now.state.root / folder))


def _successor(path: str, now: Tree) -> tuple[str, str | None]:
    """The path's next name if it has one, and the commit that took it away."""
    pending = [each for each, at_head in now.uncommitted.items() if at_head and is_within(each, path)]
    commit = None if pending else now.git.removal(path)
    renames = now.git.renames_in(commit) if commit else _uncommitted_renames(pending[:20], now)
    if not path.endswith("/"):
        return renames.get(path, ""), commit
    inside = {old[len(path) :]: new for old, new in renames.items() if old.startswith(path)}
    folders = {new.removesuffix(rest) for rest, new in inside.items() if new.endswith(f"/{rest}")}
    return folders.pop() if len(folders) == 1 else "", commit


def _uncommitted_renames(paths: list[str], now: Tree) -> dict[str, str]:
    """Git knows nothing of a move that is not staged."""
    added = [path for path, at_head in now.uncommitted.items() if not at_head][:200]
    renames = {}
    for path, data in now.git.contents("HEAD", paths).items():
        old = set(as_text(data).split())
        shares = {new: len(old & (words := set(now.text(new).split()))) / len(old | words) for new in added if old}
        if shares and max(shares.values()) >= _ALIKE:
            renames[path] = max(shares, key=shares.__getitem__)
    return renames


def _arrival(tie: Tie, trial: Trial) -> Mark | None:
    return trial.arrived(tie, next(iter(places(tie.name, trial.note.file, trial.now)), None))


KIND = TieKind(_words, _find, {"path": _test}, {"no path": _arrival})
