"""Ties to what the manifests declare: `tool`, a dependency; `version`, that of a dependency or of the toolchain."""

import re
from collections.abc import Iterator
from functools import lru_cache

from shiftkit.evidence import cues
from shiftkit.evidence.mentions import Mention, live_mentions
from shiftkit.evidence.model import Mark, Note, Tie, whole
from shiftkit.evidence.ties.trial import TieKind, Trial, side
from shiftkit.evidence.trees import Tree, folders_above

_OTHER_NAMES = {"golang": "go", "nodejs": "node", "requires-python": "python", "rust-version": "rust", "msrv": "rust"}
# The files that give one tool's version without its name.
_OWN_FILES = {".nvmrc": "node", "global.json": ".net", "rust-toolchain": "rust", "rust-toolchain.toml": "rust"}
_TOOLCHAINS = ("go", "node", "python", "rust", ".net")
_GIVE_THE_LEAST = ("go.mod", "package.json", "pyproject.toml", "Cargo.toml", "global.json")
# A manifest that is named within so many characters of a version is given as its source.
_BESIDE = 50
_VERSION = r"\d+(?:\.\d+)*"
# A name at the start of a line, a string or an image, and then a version or a range.
_DECLARED = (
    r"""(?m)(?:^[ \t]*(?:FROM (?:--\S+ )?)?|["'])(@?[A-Za-z][\w./-]*+)(?:\[[\w,-]*\])?["']?"""
    rf"""[ :=@,]*+(?:\{{ *version *= *)?["']?[\^~>=v ]*+(?:(?<=\W|v)({_VERSION})|catalog:)"""
)


def _name(spelt: str) -> str:
    name = spelt.lower().removesuffix(".js")
    return _OTHER_NAMES.get(name, name)


@lru_cache(4096)
def _declared(file: str, text: str) -> dict[str, set[str]]:
    """The versions that a manifest gives to each name. An empty one is kept in another file."""
    if tool := _OWN_FILES.get(file) or next(iter(re.findall(r"^\.(\w+)-version$", file)), None):
        return {tool: set(re.findall(_VERSION, re.sub("#.*", "", text))[:1])}
    found: dict[str, set[str]] = {}
    for name, version in re.findall(_DECLARED, text):
        found.setdefault(_name(name), set()).add(version)
    return {name: versions for name, versions in found.items() if name not in ("version", "edition", "resolver")}


def _versions(tool: str, note: Note, tree: Tree) -> list[tuple[str, str]]:
    """Each with its manifest: those of the note's package or, if they lack the tool, those above it."""
    package, above, name = tree.package_of(note.file), folders_above(note.file), _name(tool)
    own = [path for path in tree.manifests if path.startswith(package)]
    for paths in (own, [path for path in tree.manifests if folders_above(path)[0] in above]):
        given = ((path, _declared(path.rpartition("/")[2], tree.text(path)).get(name, ())) for path in paths)
        if found := [(path, version) for path, versions in given for version in sorted(versions)]:
            return found
    return []


def _said(spelt: str) -> tuple[str, str]:
    """The tool, and the version that is given to it, if any."""
    found = re.fullmatch(rf"(@?[\w./-]+)(?:\W.*?({_VERSION}))?", spelt)
    return (found[1], found[2] or "") if found else ("", "")


def _agrees(said: str, version: str) -> bool:
    return all(one == other for one, other in zip(said.split("."), version.split("."), strict=False))


def _holds(note: Note, mention: Mention, now: Tree) -> bool:
    return any(_find(note, mention, now))


def _find(note: Note, mention: Mention, tree: Tree) -> Iterator[Tie]:
    tool, said = _said(mention.text)
    for path, version in _versions(tool, note, tree):
        if not said or _agrees(said, version):
            yield Tie("version" if said else "tool", mention.text, path, said)
            return


def _test_version(tie: Tie, trial: Trial) -> Mark | None:
    """Only the tie's own manifest counts, and those above it: another package may well lag behind."""
    found = _versions(_said(tie.name)[0], trial.note, trial.now)
    here = [version for path, version in found if path == tie.path and version]
    beside = (version for path, version in found if version and folders_above(path)[0] in folders_above(tie.path))
    if not (here and tie.value) or any(_agrees(tie.value, version) for version in beside):
        return None
    version = ".".join(here[0].split(".")[: tie.value.count(".") + 1])
    commit, _ = trial.edit(tie.value, [tie.path], lambda patch: any(tie.value in line for line in side(patch, "-")))
    return Mark(trial.note, "changed", tie.name, version, (tie.path,), commit)


def _test_tool(tie: Tie, trial: Trial) -> Mark | None:
    """It is still in use while any manifest of the package has the word, in whatever way."""
    now, word = trial.now, tie.name.lower()
    package, above = now.package_of(trial.note.file), folders_above(tie.path)
    paths = (path for path in now.manifests if path.startswith(package) or folders_above(path)[0] in above)
    if _versions(word, trial.note, now) or any(re.search(whole(word), now.text(path).lower()) for path in paths):
        return None
    commit, _ = trial.edit(word, [tie.path], lambda patch: any(word in line for line in side(patch, "-")))
    return Mark(trial.note, "left", tie.name, tie.path, (tie.path,), commit)


def slips(note: Note, now: Tree) -> Iterator[Mark]:
    """Versions that are wrong whenever they were written: one cited from a manifest, or too old a toolchain."""
    for mention in live_mentions(note, "tool") if note.role == "note" else ():
        tool, said = _said(mention.text)
        found = [(path, version) for path, version in _versions(tool, note, now) if version] if said else []
        named = {each.text for each in live_mentions(note, "path") if abs(each.start - mention.start) < _BESIDE}
        cited = [each for each in found if each[0] in named]
        is_required = _name(tool) in _TOOLCHAINS and cues.REQUIRING.search(f"{note.context} {note.text}")
        least = [each for each in found if is_required and each[0].rpartition("/")[2] in _GIVE_THE_LEAST]
        given = cited or least
        if given and all(not _agrees(said, each) and _numbers(each) > _numbers(said) for _, each in given):
            yield Mark(note, "declared", mention.text, given[0][1], (given[0][0],))


def _numbers(version: str) -> list[int]:
    return [int(each) for each in version.split(".")]


KIND = TieKind(("tool",), _holds, _find, {"version": _test_version, "tool": _test_tool}, {})
