"""Ties to make targets and package scripts: `command`, and `no command` for one that is asked for."""

import re
from collections.abc import Iterator

from shiftkit.evidence.mentions import Mention, is_asked_for
from shiftkit.evidence.model import Mark, Note, Tie
from shiftkit.evidence.ties.trial import TieKind, Trial
from shiftkit.evidence.trees import Tree, folders_above

# Where each runner keeps its commands. Any other is one of Node's.
_FILES = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "composer": ("composer.json",),
    "deno": ("deno.json", "deno.jsonc"),
}


def _place(command: str, note: Note, tree: Tree) -> str | None:
    """In the note's own package or above it. Another package's is only a namesake."""
    runner, name = command.split()[0], command.split()[-1]
    paths = [path for file in _FILES.get(runner, ("package.json",)) for path in tree.find(file)]
    if runner == "make":
        paths += sorted(path for path in tree.paths if path.endswith(".mk"))
    package, above = tree.package_of(note.file), folders_above(note.file)
    near = [path for path in paths if path.startswith(package) or folders_above(path)[0] in above]
    near.sort(key=lambda path: not path.startswith(package))
    return next((path for path in near if _has_command(name, path, tree.text(path))), None)


def _has_command(name: str, path: str, text: str) -> bool:
    if ".json" in path:
        scripts = re.search(r'"(?:scripts|tasks)"\s*:\s*\{((?:"(?:[^"\\]|\\.)*"|[^}"])*)', text)
        return scripts is not None and re.search(rf'"{re.escape(name)}"\s*:', scripts[1]) is not None
    return re.search(rf"(?m)^(?:[\w./-]+ +)*@?{re.escape(name)}(?: [^:=\n]*)?:(?!=)", text) is not None


def _holds(note: Note, mention: Mention, now: Tree) -> bool:
    return _place(mention.text, note, now) is not None


def _find(note: Note, mention: Mention, tree: Tree) -> Iterator[Tie]:
    if path := _place(mention.text, note, tree):
        yield Tie("command", mention.text, path)
    elif is_asked_for(note, mention):
        yield Tie("no command", mention.text)


def _test(tie: Tie, trial: Trial) -> Mark | None:
    return None if _place(tie.name, trial.note, trial.now) else trial.gone(tie, tie.name.split()[-1])


def _arrival(tie: Tie, trial: Trial) -> Mark | None:
    return trial.arrived(tie, _place(tie.name, trial.note, trial.now), tie.name.split()[-1])


KIND = TieKind(("command",), _holds, _find, {"command": _test}, {"no command": _arrival})
