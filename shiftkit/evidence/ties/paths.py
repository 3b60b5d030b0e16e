"""Ties to files and folders: `path`, and `no path` for one that is asked for."""

import os
import posixpath
import re
from collections.abc import Iterator

from shiftkit.evidence import cues
from shiftkit.evidence.mentions import EXTENSIONS, Mention, is_asked_for, paths_in
from shiftkit.evidence.model import TREE, Mark, Note, Tie, is_within
from shiftkit.evidence.ties.trial import TieKind, Trial
from shiftkit.evidence.trees import Tree, as_text, folders_above

_MOST_RENAMES = 5
_ALIKE = 0.6


def bases(note: Note, tree: Tree) -> list[str]:
    """Where its paths start: in the folder that it is listed under, in that of its file, or further up."""
    above = folders_above(note.file)
    if not note.folder:
        return above
    outside = note._replace(folder="", context="")
    listed = places(note.folder, outside, tree)
    if note.context != TREE:
        return listed[:1] + above
    # The top of a tree is often the name of the project.
    rest = note.folder.partition("/")[2]
    return listed[:1] or (places(rest, outside, tree)[:1] if rest else above)


def places(spelt: str, note: Note, tree: Tree) -> list[str]:
    """What a path may mean: the one at the nearest of the note's bases, or else any in its package that ends so."""
    for base in bases(note, tree):
        if found := tree.has(posixpath.normpath(base + spelt)):
            return [found]
    if note.context == TREE and note.folder:
        return []
    package = tree.package_of(note.file)
    return [path for path in _ending_in(spelt, tree) if path.startswith(package)]


def _ending_in(spelt: str, tree: Tree) -> list[str]:
    """A test's data may have any path by chance."""
    return [path for path in tree.find(spelt) if not re.search(r"fixtures|testdata", path.removesuffix(spelt))]


def _holds(note: Note, mention: Mention, now: Tree) -> bool:
    return any(now.has(base + mention.text) for base in bases(note, now)[:1])


def _find(note: Note, mention: Mention, tree: Tree) -> Iterator[Tie]:
    if found := places(mention.text, note, tree):
        yield Tie("path", mention.text, found[0])
    elif is_asked_for(note, mention) and (mention.text.rpartition(".")[2] in EXTENSIONS or "/" in mention.text):
        yield Tie("no path", mention.text)


def _start(tie: Tie) -> str:
    """The folder that the note's spelling starts from."""
    return tie.path.rstrip("/").removesuffix(tie.name.rstrip("/"))


def _is_link(tie: Tie, note: Note) -> bool:
    return tie.name.startswith("../") or f"]({tie.name}" in note.text.replace("](./", "](")


def _lives_on(tie: Tie, note: Note, now: Tree) -> bool:
    """A name alone, or the end of a path, fits a file wherever in the package that is. A whole path fits only one."""
    if note.context == TREE:
        # Where a folder went, its own line says so.
        return bool(places(tie.name, note, now)) or not (_start(tie) == "" or now.has(_start(tie)))
    is_listed = bool(note.folder) and _start(tie).endswith(note.folder)
    is_entry = tie.name.endswith("/") and not re.search(r"\w", note.text.partition(tie.name)[0])
    is_whole = _start(tie) in folders_above(note.file) and (is_entry or "/" in tie.name.rstrip("/"))
    if is_listed or is_whole or _is_link(tie, note):
        return False
    package = now.package_of(note.file)
    return any(path.startswith(package) or not tie.path.startswith(package) for path in _ending_in(tie.name, now))


def _test(tie: Tie, trial: Trial) -> Mark | None:
    note, now = trial.note, trial.now
    is_there = now.has(tie.path) or (now.is_on_disk(tie.path) and not (tie.path[-1] == "/" and _is_husk(tie.path, now)))
    if is_there or _lives_on(tie, note, now):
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
            return Mark(note, "renamed", tie.name, _respelt(tie, path, note, now), (tie.path, path), commit)
    package = now.package_of(note.file)
    if package and _start(tie) != package and tie.path.startswith(package) and _ending_in(tie.name, now):
        return Mark(note, "left", tie.name, package, (tie.path,), commit)
    return Mark(note, "gone", tie.name, "", (tie.path,), commit)


def _respelt(tie: Tie, path: str, note: Note, now: Tree) -> str:
    """The new path as the note would spell it, if that is still enough to find it."""
    short = path.removeprefix(_start(tie))
    if _is_link(tie, note) and (_start(tie) or tie.name.startswith("../")):
        short = posixpath.relpath(path, posixpath.dirname(note.file) or ".")
    elif places(short, note, now) != [path]:
        short = path
    return short.rstrip("/") + "/" * tie.name.endswith("/")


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


def claimed(note: Note) -> list[Mention]:
    """The files that a ticked step was to create."""
    step = note._replace(role="step")
    files = (each for each in paths_in(note.text) if each.kind == "path" and each.text.rpartition(".")[2] in EXTENSIONS)
    return [each for each in files if cues.CREATING.match(note.text[: each.start]) and is_asked_for(step, each)]


def _arrival(tie: Tie, trial: Trial) -> Mark | None:
    if trial.note.is_ticked:
        return _unmade(tie, trial)
    return trial.arrived(tie, next(iter(places(tie.name, trial.note, trial.now)), None))


def _unmade(tie: Tie, trial: Trial) -> Mark | None:
    """The file may have been made in another folder or language, or have gone since."""
    now, stem = trial.now, posixpath.splitext(posixpath.basename(tie.name))[0].lower()
    is_claimed = trial.has_history and any(each.text == tie.name for each in claimed(trial.note))
    if not is_claimed or now.is_on_disk(tie.name) or any(stem in path.lower() for path in now.paths):
        return None
    git = now.state.git
    is_unknown = git.is_shallow() or git.ignored([tie.name]) or now.git.ever_had(stem)
    return None if is_unknown else Mark(trial.note, "unmade", tie.name, "", (tie.name,))


KIND = TieKind(("path",), _holds, _find, {"path": _test}, {"no path": _arrival})
