"""Writing bullets in the style of those around them, and changing one line of an item."""

import re
from collections.abc import Sequence

from shiftkit.status.outline import Item, Role
from shiftkit.status.syntax import LITERAL, escape, parse_bullet


def bullet_lines(role: Role, texts: Sequence[str], beside: str | None, *, before: bool) -> list[str]:
    """One line per text. `beside` is the line of the neighbouring bullet."""
    model = parse_bullet(beside) if beside else None
    indent, marker = (model.indent, model.marker.strip() or "-") if model else ("", "-")
    number = re.search(r"\d+", marker)
    lines = []
    for position, text in enumerate(texts):
        own = marker.replace(number[0], str(int(number[0]) + position + (not before))) if number else marker
        lines.append(f"{indent}{own} {'[ ] ' if role == 'next' else ''}{written(role, text, boxed=role == 'next')}")
    return lines


def written(role: Role, text: str, *, boxed: bool) -> str:
    """Text in the form that reads back as itself, and as an open item of this role."""
    if boxed:
        return escape(text, boxed=True)
    from shiftkit.status.words import is_placeholder, looks_done

    misread = is_placeholder(text) or (role != "progress" and looks_done(text))
    if role == "progress" and not misread:
        from shiftkit.status.headings import announces_step

        misread = announces_step(text)
    return escape(text, boxed=False) + (f" {LITERAL}" if misread else "")


def child_line(item: Item, lines: Sequence[str], text: str) -> str:
    """A bullet under the item, lined up with the children that it has."""
    if item.child_spans and (sibling := parse_bullet(lines[item.child_spans[-1][0]])):
        indent = sibling.indent
    elif parent := parse_bullet(lines[item.start]):
        indent = parent.indent + " " * max(2, len(parent.marker))
    else:
        indent = "" if item.form == "heading" else "  "
    return f"{indent}- {escape(text, boxed=False)}"


def with_box(line: str, box: str) -> str:
    """The bullet's line with this character in its checkbox, which is added if need be."""
    bullet = parse_bullet(line)
    if bullet is None:
        return line
    lead = bullet.indent + bullet.marker
    rest = line[len(lead) :]
    if bullet.box is None:
        return f"{lead}[{box}] {rest}"
    return f"{lead}[{box}]{rest[len(bullet.box) + 2 :]}"


def with_tick(line: str) -> str:
    """A heading, a table row or a line of prose, marked as done."""
    body = re.sub(r"(?:\s*<!--.*-->|\s*\||\s+#+)?\s*$", "", line, count=1)
    return f"{body} ✅{line[len(body) :]}"


def with_text(item: Item, line: str, text: str) -> str:
    """The item's first line with other words, keeping its marker, checkbox and comment."""
    bullet = parse_bullet(line)
    if bullet and item.form == "bullet":
        lead = line.rstrip().removesuffix(bullet.text)
        return lead + written(item.role, text, boxed=bullet.box is not None)
    if item.form == "row":
        return f"| {' | '.join(part.replace('|', '&#124;') for part in text.split(': ', 1))} |"
    if item.text in line:
        return line.replace(item.text, escape(text, boxed=line.startswith("#")), 1)
    return escape(text, boxed=False)
