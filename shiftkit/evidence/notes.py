"""The blocks of a notes file that can be checked against the code."""

import re
from collections.abc import Iterator, Sequence

from shiftkit.evidence.model import FENCED, TREE, Note
from shiftkit.status.outline import Block, Outline, Standing, item_key
from shiftkit.workspace.state import State

_SHELLS = ("", "sh", "bash", "shell", "console", "zsh", "text", "txt", "plaintext", "tree")
_LOGS = ("changelog", "changes", "history", "news", "releases")
_INSTRUCTIONS = (
    r"(?i)(?:^|/)(?:(?:agents?|claude|gemini|skill|contributing)(?:\.\w+)?\.md|\.\w+rules)$|instructions\.md$|\.mdc$"
    r"|(?:^|/)(?:\.\w+/(?:\w*rules|commands|agents|prompts|steering)|skills|\.clinerules)/|_template\b"
)
_EVERY_TIME = (
    r"(?i)\b(?:review|release|pr|commit|merge)\b.*checklist|\bbefore (?:you|each|every|\w+ing)\b|definition of done"
)
# The line of a folder in a list or a heading: "`core/`: the library", or "The library (`core/`)".
_FOLDER = r"^[\W\d]*?([\w.@-][\w.@/-]*/)(?![\w<{*]\w|[<{])|\(`?([\w.@/-]+/)`?\)"


def notes_in(state: State, file: str, text: str) -> list[Note]:
    """In the order of the file's lines."""
    if file == state.paths.status:
        return notes_of(file, state.outlines.read(text))
    return notes_of(file, state.outlines.of(file, text), are_rules=re.search(_INSTRUCTIONS, file) is not None)


def notes_of(file: str, outline: Outline, *, are_rules: bool = False) -> list[Note]:
    notes: list[Note] = []
    for block, above in outline.walk():
        role = _role(block, above, are_rules=are_rules)
        if block.kind == "code":
            notes += _code_lines(file, block, role)
        elif block.children or role == "step" or re.search(r"\w", block.plain):
            context = above[-1].plain if above else ""
            note = Note(file, block.start + 1, block.plain, role, block.text_end, None, context, block.key)
            is_ticked = block.box in ("x", "X") and not are_rules and "~~" not in block.plain
            notes.append(note._replace(folder=_folder(above), is_ticked=is_ticked))
    if file.rpartition("/")[2].partition(".")[0].lower() in _LOGS:
        return [note if note.role == "step" else note._replace(role="history") for note in notes]
    return notes


def _role(block: Block, above: Sequence[Block], *, are_rules: bool) -> Standing:
    """Rules and standing checklists hold no steps, and what they say of a changelog is how to write one."""
    if block.state == "history":
        is_how_to = are_rules and any(re.search(r"(?i)change ?log|release", each.plain) for each in (*above, block))
        return "note" if is_how_to else "history"
    is_standing = block.box is not None and any(re.search(_EVERY_TIME, each.plain) for each in above[-1:])
    return "note" if are_rules or is_standing else block.state


def _folder(above: Sequence[Block]) -> str:
    named = (re.search(_FOLDER, each.plain) for each in reversed(above) if "/" in each.plain)
    return next((found[1] or found[2] for found in named if found), "").removeprefix("./")


def _code_lines(file: str, code: Block, role: Standing) -> Iterator[Note]:
    """Commands and layout trees. A sample in another language may well be made up."""
    language = None
    # The entries that the line may stand under, each with its column.
    parents: list[tuple[int, str]] = []
    for number, line in enumerate(code.text.split("\n"), code.start + 1):
        text = line.strip()
        if text.startswith(("```", "~~~")):
            language = text.lstrip("`~ ").lower() if language is None else None
        elif language in _SHELLS and (entry := re.match(r"([\s│├└─|`+-]*)(\S*\w\S*)", line)):
            column, name = entry.end(1), entry[2].removeprefix("./")
            parents = [each for each in parents if each[0] < column]
            if parents or name.endswith("/") or (re.search("─|--", entry[1]) and entry[1].endswith(" ")):
                folder = "".join(name for _, name in parents)
                yield Note(file, number, text, role, number, None, TREE, item_key(text), folder=folder)
                parents.append((column, name.rstrip("/") + "/"))
                continue
        if language in _SHELLS and re.search(r"\w", text) and not text.startswith(("```", "~~~", "│")):
            yield Note(file, number, text, role, number, None, FENCED, item_key(text))
