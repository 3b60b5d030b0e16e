"""The shape of one line: bullets, checkboxes, and the escapes that keep text from becoming Markdown."""

import re
from typing import NamedTuple

ADDED = "<!-- added by shiftkit -->"
"""Precedes bullets that were added among entries written as prose, headings or a table."""
LITERAL = "<!-- as written -->"
"""Follows text that would otherwise be read as a placeholder or as finished."""
GLANCE = "<!-- at a glance -->"
"""Ends the line that counts what waits for the owner. Each write makes it anew, so it is never read."""

_BULLET = (
    r"(\s*)([-*+](?:\s+|$|(?=\[[\sxX]\]))|[•◦▪‣・●○－]\s*|\d{1,4}[.)](?:\s+|$|(?=[^\x00-\x7f]))"
    r"|\d{1,3}[、．）](?!\d)\s*|[(（]\d{1,2}[)）]\s*|(?=[①-⑳☐☑☒□✅⬜]|\[[\sxX]\]\s))"
    r"(?:[\[［【]([\sxX✓✔√✅~/>!?-]?)[\]］】](?![(\[:])\s*)?"
)
# What would start a block or a checkbox. The backslash goes between the digits, if any, and the mark.
_NUMBER_START = r"(\d+)\\*[.)](?:\s|$)"
_BLOCK_START = r"()\\*(?:#+(?:\s|$)|[><]|```|~~~|[-+*](?:\s|$)|[-*_\s]+$|\[.*\]:|[\[［【].?[\]］】])"


class Bullet(NamedTuple):
    """A list line in parts. `box` is what stands between the brackets, and None without a checkbox."""

    indent: str
    marker: str
    box: str | None
    text: str

    @property
    def ticked(self) -> bool:
        return self.box is not None and self.box in tuple("xX✓✔√✅-")


def parse_bullet(line: str) -> Bullet | None:
    found = re.match(_BULLET, line)
    if not found:
        return None
    # Text from a web page has a no-break space in its empty box, and Chinese a wide one.
    box = found[3] and (found[3].strip() or " ")
    return Bullet(found[1], found[2], box, line[found.end() :].strip())


def indent_of(line: str) -> int:
    margin = line[: len(line) - len(line.lstrip())]
    return len(margin.replace("\u3000", "  ").expandtabs(4))


def without_comments(text: str) -> str:
    if "<!--" not in text:
        return text
    # A comment that is never closed takes the rest with it, so that no later one scans that again.
    return re.sub(r"(`[^`]*`)|(?<!\s)\s*<!--.*?-->|(<!--.*)", lambda found: found[1] or found[2] or "", text).strip()


def escape(text: str, *, boxed: bool) -> str:
    """Text as it is written after a bullet. After a checkbox, nothing can start a block."""
    text = re.sub(r"<(\\*)!--", r"<\\\1!--", text)
    position = None if boxed else _escape_position(text)
    return text if position is None else f"{text[:position]}\\{text[position:]}"


def unescape(text: str, *, boxed: bool) -> str:
    if "\\" not in text:
        return text
    position = None if boxed else _escape_position(text)
    if position is not None and text[position] == "\\":
        text = text[:position] + text[position + 1 :]
    return re.sub(r"<\\(\\*)!--", r"<\1!--", text)


def _escape_position(text: str) -> int | None:
    found = re.match(_BLOCK_START, text) or re.match(_NUMBER_START, text)
    return found.end(1) if found else None
