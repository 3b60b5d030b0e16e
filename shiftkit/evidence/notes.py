"""The blocks of a notes file that can be checked against the code."""

import re
from collections.abc import Iterator

from shiftkit.evidence.model import FENCED, Note
from shiftkit.status.outline import Block, Outline, item_key
from shiftkit.workspace.state import State

_SHELLS = ("", "sh", "bash", "shell", "console", "zsh", "text")
_LOGS = ("changelog", "changes", "history", "news", "releases")


def notes_in(state: State, file: str, text: str) -> list[Note]:
    """In the order of the file's lines."""
    outline = state.outlines.read(text) if file == state.paths.status else state.outlines.of(file, text)
    return notes_of(file, outline)


def notes_of(file: str, outline: Outline) -> list[Note]:
    notes: list[Note] = []
    for block, above in outline.walk():
        if block.kind == "code":
            notes += _commands(file, block)
        elif block.children or block.state == "step" or re.search(r"\w", block.plain):
            context = above[-1].plain if above else ""
            notes.append(
                Note(file, block.start + 1, block.plain, block.state, block.text_end, None, context, block.key)
            )
    if file.rpartition("/")[2].partition(".")[0].lower() in _LOGS:
        return [note if note.role == "step" else note._replace(role="history") for note in notes]
    return notes


def _commands(file: str, code: Block) -> Iterator[Note]:
    """The lines of shell blocks. A sample in another language may well be made up."""
    language = None
    for number, line in enumerate(map(str.strip, code.text.split("\n")), code.start + 1):
        if line.startswith(("```", "~~~")):
            language = line.lstrip("`~ ").lower() if language is None else None
        elif language in _SHELLS and re.search(r"\w", line):
            yield Note(file, number, line, code.state, number, None, FENCED, item_key(line))
