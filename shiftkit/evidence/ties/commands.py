"""Ties to make targets and package scripts: `command`, and `no command` for one that is asked for."""

import re
from collections.abc import Iterator

from shiftkit.evidence.mentions import is_asked_for, live_mentions
from shiftkit.evidence.model import Mark, Note, Tie
from shiftkit.evidence.ties.trial import TieKind, Trial
from shiftkit.evidence.trees import Past, Tree

# Where each runner keeps its commands. Any other is one of Node's.
_FILES = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "composer": ("composer.json",),
    "deno": ("deno.json", "deno.jsonc"),
}


def _place(command: str, tree: Tree) -> str | None:
    runner, name = command.split()[0], command.split()[-1]
    paths = [path for file in _FILES.get(runner, ("package.json",)) for path in tree.find(file)]
    if runner == "make":
        paths += sorted(path for path in (tree.now if isinstance(tree, Past) else tree).paths if path.endswith(".mk"))
    return next((path for path in paths if _has_command(name, path, tree.text(path))), None)


def _has_command(name: str, path: str, text: str) -> bool:
    if ".json" in path:
        scripts = re.search(r'"(?:scripts|tasks)"\s*:\s*\{((?:"(?:[^"\\]|\\.)*"|[^}"])*)', text)
        return scripts is not None and re.search(rf'"{re.escape(name)}"\s*:', scripts[1]) is not None
    return re.search(rf"(?m)^(?:[\w./-]+ +)*@?{re.escape(name)}(?: [^:=\n]*)?:(?!=)", text) is not None


def _words(note: Note) -> Iterator[str]:
    return (each.word for each in live_mentions(note, "command"))


def _find(note: Note, tree: Tree) -> Iterator[Tie]:
    for mention in live_mentions(note, "command"):
        if path := _place(mention.text, tree):
            yield Tie("command", mention.text, path)
        elif is_asked_for(note, mention):
            yield Tie("no command", mention.text)


def _test(tie: Tie, trial: Trial) -> Mark | None:
    return None if _place(tie.name, trial.now) else trial.gone(tie, tie.name.split()[-1])


def _arrival(tie: Tie, trial: Trial) -> Mark | None:
    return trial.arrived(tie, _place(tie.name, trial.now), tie.name.split()[-1])


KIND = TieKind(_words, _find, {"command": _test}, {"no command": _arrival})
