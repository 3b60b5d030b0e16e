"""Any Markdown file as notes: each bullet, paragraph, table row and heading, and whether it is a step."""

import re
from collections.abc import Iterator

from shiftkit.evidence import cues
from shiftkit.evidence.model import FENCED, Note, Role
from shiftkit.status.blocks import Block, block_tree, is_label, split_lead
from shiftkit.status.headings import STRONG, is_finished, is_past, meaning_of
from shiftkit.status.markdown import Layout, lay_out
from shiftkit.status.outline import Scans, split_lines
from shiftkit.status.syntax import without_comments
from shiftkit.status.words import is_placeholder, looks_done

_SHELLS = ("", "sh", "bash", "shell", "console", "zsh", "text")


def split(file: str, text: str, scans: Scans | None = None) -> list[Note]:
    layout = lay_out([line.rstrip("\r\n") for line in split_lines(text.removeprefix("\ufeff"))], scans)
    found = [*_under(block_tree(layout), _role_of_file(file), file), *_commands(layout, file)]
    return list(_with_history(found))


def _role_of_file(file: str) -> Role:
    name = file.rpartition("/")[2].partition(".")[0].lower()
    if name in ("changelog", "changes", "history", "news", "releases"):
        return "history"
    return "step" if name in ("next", "todo", "todos", "backlog", "tasks", "待办") else "note"


def _with_history(notes: list[Note]) -> Iterator[Note]:
    """A line of a code block is history if the note above it is."""
    role: Role = "note"
    for note in sorted(notes, key=lambda each: each.line):
        role = role if note.context == FENCED else note.role
        yield note._replace(role="history") if role == "history" else note


def _under(parent: Block, around: Role, file: str) -> Iterator[Note]:
    for block in parent.children:
        text = without_comments(block.text)
        if not re.search(r"\w", text) and not block.children:
            continue
        if block.kind == "heading":
            inner = _role_of_heading(text, around, is_title=block.level == 1)
            # A heading is a step only as an entry of a list of steps, and not as its title.
            role: Role = "history" if inner == "history" else "note"
            if inner == "step" and block.level > 1 and _is_entry(block, text, around):
                role = "step"
        else:
            role = inner = _role_of_entry(block, text, around)
            if role == "step" and not block.boxed and block.children and not cues.ORDER.match(text):
                role = "note"  # The title of a group of steps.
            elif role == "gap":
                inner = "note"
            elif role == "note" and block.children and is_label(text) and cues.PLAN_HEADING.search(text):
                inner = "step"
        yield Note(file, block.start + 1, text, role, block.text_end, None, without_comments(parent.text))
        yield from _under(block, inner, file)


def _is_entry(heading: Block, text: str, around: Role) -> bool:
    if meaning_of(text, {}) is None:
        return around == "step" and (not heading.is_label or cues.ORDER.match(text) is not None)
    lead = split_lead(text)
    return lead is not None and not heading.is_label and meaning_of(lead[1], {}) is None


def _role_of_heading(text: str, around: Role, *, is_title: bool) -> Role:
    meaning = meaning_of(text, {})
    if is_past(text) and not is_title:
        return "history"
    if (meaning and meaning.role == "next") or (cues.PLAN_HEADING.search(text) and not is_title):
        return "history" if is_finished(text) else "step"
    if cues.GAP_HEADING.search(text) and not is_title and not cues.MENDED.search(text):
        return "gap"
    if around == "step" and not is_finished(text) and cues.ORDER.match(text):
        return around
    if not is_title and (is_finished(text) or cues.LOG_HEADING.search(text) or cues.MENDED.search(text)):
        return "history"
    if meaning and meaning.exact and meaning.role == "progress" and meaning.rank == STRONG and not is_title:
        return "history"
    is_apart = meaning and meaning.exact and (around == "step" or meaning.role not in (None, "progress"))
    return "note" if is_apart else around


def _role_of_entry(block: Block, text: str, around: Role) -> Role:
    if block.bullet and block.bullet.box is not None:
        return "history" if block.bullet.ticked or looks_done(text) else "step"
    if block.kind == "row" and cues.OPEN_MARK.search(text) and not text.startswith("| ❌"):
        return "step" if around == "step" else "gap"
    if text.lstrip("* ").startswith("~~") or (around in ("step", "gap") and looks_done(text) and not _is_open(text)):
        return "history"
    if around == "note" and block.kind == "bullet" and "✅" not in text and looks_done(text):
        return "history"
    if around == "step" and (cues.HAPPENED.match(text) or text.rstrip("* ").endswith(("?", "？"))):
        return "note"
    lead = split_lead(text)
    if lead and (meaning := meaning_of(lead[0], {})) and meaning.exact and meaning.role == "next":
        return "step"
    return "note" if around != "history" and is_placeholder(text) else around


def _is_open(text: str) -> bool:
    """Before an order, as in "✅ Add a login page", a tick is an ornament."""
    return bool(cues.GAP.search(text) or (cues.ORDER.match(text) and not looks_done(text.lstrip("✅ "))))


def _commands(layout: Layout, file: str) -> Iterator[Note]:
    """The lines of shell blocks. A sample in another language may well be made up."""
    language = None
    for number in sorted(layout.hidden):
        line = layout.lines[number].strip()
        if line.startswith(("```", "~~~")):
            language = line.lstrip("`~ ").lower() if language is None else None
        elif language in _SHELLS and re.search(r"\w", line):
            yield Note(file, number + 1, line, "note", number + 1, None, FENCED)
