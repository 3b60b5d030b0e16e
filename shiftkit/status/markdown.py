"""The markdown-it adapter: which lines are headings, and which are code, comments or front matter."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from shiftkit.base.cache import checksum
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.status.outline import Scans
from shiftkit.status.syntax import ADDED, GLANCE

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MOST_LINES = 50_000
MOST_LEVELS = 32

_BULLET = "- text"
_WORDED_BULLET = r"- (?:\[[ xX]\] |`(?!``))?[^\W\d_]"
_CONFLICT_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
# Git's and Jujutsu's, of any length. A line of `=` or `-` may underline a heading.
_MARKER = re.compile(r"([<>|%+\\])\1{6,} ")


class Heading(NamedTuple):
    level: int
    text: str
    end: int


class Scanned(NamedTuple):
    """`lines` are those of `source`, one for one, with loose spellings put right."""

    source: Sequence[str]
    lines: list[str]
    headings: dict[int, Heading]
    hidden: set[int]
    body_start: int
    closer: str
    conflict_line: int | None
    body_end: int | None
    """The line of the fence that closes a file which is fenced as a whole."""
    generated: list[tuple[int, int]]
    """The lines [start, end) that some other tool rewrites, with its markers."""

    def generated_around(self, line: int) -> tuple[int, int] | None:
        """The stretch that would hold a line put in here."""
        return next(((start, end) for start, end in self.generated if start < line < end), None)


def past_limit(what: str) -> BadInput:
    return BadInput(
        msg("STATUS.md is past the limit of {what}; shorten it, or restore it from git", what=what),
        code="too_large",
    )


def lay_out(source: Sequence[str], scans: Scans | None = None) -> Scanned:
    """Lay out lines that have no line ends. `scans` is looked in, and added to."""
    if len(source) > MOST_LINES:
        raise past_limit(msg("{count:,} lines", count=MOST_LINES))
    body_start = _front_matter_end(source)
    conflicted = any(line.startswith("<<<<<<<") for line in source)
    lines = [
        "" if number < body_start or (conflicted and line.startswith(_CONFLICT_MARKERS)) else _mend(line)
        for number, line in enumerate(source)
    ]
    body_end = None
    if fences := _outer_fence(lines):
        body_start, body_end = fences[0] + 1, fences[1]
        lines[fences[0]] = lines[body_end] = ""
    headings, hidden, closer = _scan_once(lines, body_start, {} if scans is None else scans)
    markers = (n + 1 for n, line in enumerate(source) if _MARKER.match(line) and n not in hidden)
    return Scanned(
        source, lines, headings, hidden, body_start, closer, next(markers, None), body_end, _generated(lines, hidden)
    )


def _outer_fence(lines: list[str]) -> tuple[int, int] | None:
    """A model that is asked for a Markdown file sometimes wraps all of it in a fence."""
    first = next((number for number, line in enumerate(lines) if line.strip()), None)
    opening = None if first is None else re.fullmatch(r"(```+)(?:markdown|md)\s*", lines[first])
    if first is None or opening is None:
        return None
    fences = [number for number in range(first + 1, len(lines)) if lines[number].startswith(opening[1])]
    return (
        (first, fences[-1]) if len(fences) % 2 and not any(line.strip() for line in lines[fences[-1] + 1 :]) else None
    )


def _generated(lines: list[str], hidden: set[int]) -> list[tuple[int, int]]:
    """From each comment such as `<!-- TOC:START -->` or `<!-- BEGIN x -->` to the one that ends it."""
    spans = []
    opened: list[int] = []
    for number in sorted(hidden):
        if lines[number].lstrip().startswith("<!--"):
            said = re.findall("[a-z]+", lines[number].lower())
            telling = {*said[:4], *said[-1:]}
            if opened and (telling & {"end", "stop"} or re.match(r"\s*<!--\s*/", lines[number])):
                spans.append((opened.pop(), number + 1))
            elif telling & {"start", "begin"}:
                opened.append(number)
    return sorted(spans)


def _skeleton(lines: list[str]) -> tuple[list[str], list[int]]:
    """The lines without the words that cannot bear on the layout, and the line that each of them starts on."""
    skeleton: list[str] = []
    starts = []
    for number, line in enumerate(lines):
        is_alone = not any(lines[number - 1 : number] + lines[number + 1 : number + 2])
        if "--" not in line and re.match(_WORDED_BULLET, line):
            line = _BULLET
        elif "--" not in line and line[:1].isalpha() and is_alone:
            line = "text"
        if line is not _BULLET or skeleton[-1:] != [_BULLET]:
            skeleton.append(line)
            starts.append(number)
    return skeleton, [*starts, len(lines)]


def _scan_once(lines: list[str], offset: int, scans: Scans) -> tuple[dict[int, Heading], set[int], str]:
    """Adding a bullet to a list leaves the skeleton as it was, so most writes need not load the parser."""
    skeleton, starts = _skeleton(lines)
    key = checksum([offset, skeleton])
    if key not in scans:
        found, unread, closer = _scan(skeleton, offset)
        scans[key] = [[[start, *heading] for start, heading in found.items()], sorted(unread), closer]
    headings, hidden, closer = scans[key]
    return (
        {starts[start]: Heading(level, text, starts[end]) for start, level, text, end in headings},
        {number for start in hidden for number in range(starts[start], starts[start + 1])},
        closer,
    )


def _scan(lines: list[str], offset: int, unclosed: int = 0) -> tuple[dict[int, Heading], set[int], str]:
    if unclosed > MOST_LEVELS:
        raise past_limit(msg("{count} unclosed comments and code blocks", count=MOST_LEVELS))
    headings: dict[int, Heading] = {}
    hidden: set[int] = set()
    tokens = _parser().parse("".join(f"{line}\n" for line in lines[offset:]))
    for position, token in enumerate(tokens):
        # At its own limit the parser would drop the rest of the file without a word.
        if token.type == "list_item_open" and token.level > 2 * MOST_LEVELS:
            raise past_limit(msg("{count} levels in a list", count=MOST_LEVELS))
        if token.map is None:
            continue
        start, end = token.map[0] + offset, token.map[1] + offset
        if token.type == "heading_open" and token.level == 0 and _is_meant(token, tokens[position + 1].content):
            headings[start] = Heading(int(token.tag[1]), tokens[position + 1].content, end)
        elif token.type == "fence" or (token.type == "html_block" and token.content.lstrip().startswith("<!--")):
            closer = _missing_closer(token, end - start)
            # A forgotten closer must not hide the sections below it, even if a later comment supplies one.
            forgotten = closer or (
                token.type == "html_block" and token.content.count("<!--") > token.content.count("-->")
            )
            resume = next((n for n in range(start + 1, end) if forgotten and _starts_section(lines, n)), None)
            hidden.update(range(start, resume or end))
            if resume:
                later_headings, later_hidden, closer = _scan(lines, resume, unclosed + 1)
                return headings | later_headings, hidden | later_hidden, closer
            if closer:
                return headings, hidden, closer
    return headings, hidden, ""


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": 2 * MOST_LEVELS + 4}).disable(["inline", "reference"])


def _is_meant(opening: "Token", text: str) -> bool:
    """A rule typed straight under a sentence makes a heading that no one meant."""
    return opening.markup != "-" or not ("\n" in text or len(text) > 60 or text.endswith((".", "。", "|")))


def _missing_closer(token: "Token", length: int) -> str:
    if token.level > 0:
        return ""
    if token.type == "fence":
        return token.markup if token.content.count("\n") == length - 1 else ""
    return "" if "-->" in token.content else "-->"


def _starts_section(lines: list[str], number: int) -> bool:
    return lines[number].startswith(("## ", ADDED)) and not lines[number - 1].strip()


def _front_matter_end(lines: Sequence[str]) -> int:
    fence = lines[0].lstrip("\ufeff").rstrip() if lines else ""
    if fence not in ("---", "+++") or len(lines) < 3 or not re.match(r"[\w\"'-]+\s*[:=]", lines[1]):
        return 0
    return next((n + 1 for n in range(1, len(lines)) if lines[n].rstrip() in (fence, "...")), 0)


def _mend(line: str) -> str:
    line = line.lstrip("\ufeff")
    if line.rstrip().endswith(GLANCE):
        return ""
    if line.startswith(("#", "＃")):
        return re.sub(r"^(?:[#＃]{2,6}(?![#＃])|[#＃](?=\s|[^\x00-\x7f]))\s*", _hashes, line)
    if line.lstrip().startswith("<") and not line.lstrip().startswith("<!--") and "-->" not in line:
        # An HTML block would swallow the Markdown on the lines that follow it.
        line = re.sub(r"<h([1-6])\b[^<>]*>", lambda found: "#" * int(found[1]) + " ", line)
        bare = re.sub(r"</?[a-zA-Z][^<>]*>", "", line).rstrip()
        return f"**{bare.strip(' *')}**" if "<summary" in line and bare else bare
    return line


def _hashes(found: re.Match[str]) -> str:
    return "#" * len(found[0].strip()) + " "
