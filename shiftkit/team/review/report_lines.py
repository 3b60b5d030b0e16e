"""A report's Markdown as lines of plain words, each in its section."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shiftkit.base.text import normalized

FINDINGS, CHECKLIST = "findings", "checklist"
_FENCES = ("```", "~~~")
_SECTION = (
    r"(?:\w{1,2}[.、)]\s*)?(?:"
    r"(?P<findings>(?:review |key )?(?:findings?|issues)(?: found)?"
    r"|(?:发现的?|复核|审查)?问题(?:清单|列表)?|(?:审查)?发现)"
    r"|checklist(?: \w+){0,2}|(?:检查)?清单(?:\w{2,4})?|检查项|逐项\w{2}"
    r")\s*(?:\([^)]*\))?:?"
)
_NO_HEADING = 7


class Line(NamedTuple):
    """`words` is the line normalized, with no Markdown. What is `quoted` or fenced is not the reviewer's word."""

    number: int
    raw: str
    words: str
    section: str
    is_heading: bool
    quoted: bool

    @property
    def is_listed(self) -> bool:
        return bool(re.match(r"[-*+]\s|\d+[.)、]|[A-Z]{1,2}-?\d+[.)、\s]", self.raw))

    @property
    def is_indented(self) -> bool:
        return self.quoted or self.raw[0].isspace()


def bare(line: str) -> str:
    words = re.sub(r"[*`【]|__|[✅✓✔❌]\ufe0f?", "", re.sub(r"】\s*:?", ":", normalized(line)))
    return re.sub(r"^(?:#+\s|[-+•|]?\s+|[-+•|]|\[[ x]\])+", "", words).strip()


def _unwrapped(lines: list[str]) -> list[str]:
    """Models often reply with the whole report in one fence."""
    filled = [place for place, line in enumerate(lines) if line.strip()]
    opens = filled[1:] and re.fullmatch(r"`{3,}\s*(?:markdown|md)", lines[filled[0]].strip())
    if opens and not lines[filled[-1]].strip("` "):
        lines[filled[0]] = lines[filled[-1]] = ""
    return lines


def read_lines(text: str) -> Iterator[Line]:
    """Blank lines, comments and the headings of the two sections are left out."""
    section, fenced, level = "", False, 0
    text = re.sub(r"(?s)<!--.*?-->|(<!--.*)", lambda found: found[1] or "\n" * found[0].count("\n"), text)
    for number, raw in enumerate(_unwrapped(text.splitlines()), 1):
        fence = raw.lstrip().startswith(_FENCES)
        fenced ^= fence
        if fence or not (words := bare(raw)):
            continue
        if fenced or raw.lstrip().startswith(">"):
            yield Line(number, raw, words, section, False, True)
            continue
        depth = len(raw) - len(raw.lstrip("#")) if re.match(r"#+\s", raw) else _NO_HEADING
        if named := re.fullmatch(_SECTION, words):
            section, level = FINDINGS if named[FINDINGS] else CHECKLIST, depth
            continue
        is_title = depth < _NO_HEADING or re.fullmatch(r"\*\*[^*]+\*\*:?|\w[\w ]*:", raw.strip())
        if depth <= level and is_title and not re.match(r"(?:finding|问题)\s*\d", words):
            section = ""
        yield Line(number, raw, words, section, depth < _NO_HEADING, False)
