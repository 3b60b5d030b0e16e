"""Packages: Markdown files with front matter, written once."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from shiftkit.base import files
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, to_line
from shiftkit.base.text import one_line
from shiftkit.base.times import local_day
from shiftkit.status.formatters import unformatted

_FENCES = r"(?ms)---[ \t]*\n.*?^---[ \t]*$"
# What would start a heading, a rule, a fence, a quote or HTML, even inside a bullet.
_BLOCK_START = ("#", ">", "<", "```", "~~~", "---", "===")
# At the start of a line: the marks of lists and quotes, an item's number, and a heading's underline.
_LAYOUT = r"(?m)^(?:[ \t=:|-]++$|(?:[ \t]*+(?:(?:[-+*]|\d++[.)])(?=\s)|>))++)"
# Formatters put spaces and line breaks between Chinese characters, so outside ASCII each character is a word.
_WORD = r"[A-Za-z0-9]+|[<>=+%$/&^@-]|!(?=[=\w])|[^\x00-\x7f\s\ufeff。，；：！]"


def file_name(record: Record, suffix: str = ".md") -> str:
    """`2026-03-02-claude-r-k3x9m2q7ae.md`: safe on every file system, whatever the agent is called."""
    agent = re.sub(r"[\W_]+", "-", record["by"]).strip("-")[:32] or "agent"
    return f"{local_day(record['at'])}-{agent}-{record['id']}{suffix}"


def bullet(text: str) -> str:
    """Free text as one list item that cannot forge a section."""
    return f"- {paragraph(text)}"


def paragraph(text: str) -> str:
    line = one_line(text)
    return f"\\{line}" if line.startswith(_BLOCK_START) else line


def render(meta: Mapping[str, Any], title: str, sections: Sequence[tuple[str, Sequence[str]]]) -> str:
    """A package's text. Empty values and sections are left out; a section with no heading is the lead."""
    # JSON values, because YAML dumpers leave `no` and `12:30` unquoted for other parsers to misread.
    front = [f"{key}: {to_line({'': value})[5:-1]}" for key, value in meta.items() if value not in (None, "", [], {})]
    if not all(re.fullmatch(r'\w+: (?:"[^"\\]*"|\w+)', line) for line in front):
        # In this order, these stop Prettier from rewriting any of the values.
        front[:0] = ["#shiftkit", "#prettier-ignore"]
    body = [f"# {one_line(title)}"]
    for heading, lines in sections:
        if lines:
            body += ["", f"## {heading}", "", *lines] if heading else ["", *lines]
    return "\n".join(["---", *front, "---", "", *unformatted(body), ""])


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def digest(text: str) -> str:
    """What the trail holds of a package. Line ends do not count, since a checkout may convert them."""
    import hashlib

    return hashlib.sha256(_with_lf(text).encode("utf-8", "replace")).hexdigest()


def words_digest(text: str) -> str:
    """Stands for a package's words and signs, in order. What a Markdown formatter changes does not count."""
    text = re.sub(_LAYOUT, " ", _with_lf(text)).replace("\\", "").replace("[X]", "[x]")
    if "&" in text:
        import html

        text = html.unescape(html.unescape(text))
    text = re.sub(r"<([^\s<>]*[:@][^\s<>]*|www\.[^\s<>]*)>", r"\1", text)
    text = re.sub(
        r"(?:%[0-9A-F]{2})+", lambda run: bytes.fromhex(run[0].replace("%", "")).decode(errors="replace"), text
    )
    return digest(" ".join(re.findall(_WORD, re.sub(r"-{3,}", " ", text))))[:32]


def split(file: files.TextFile, name: str) -> tuple[dict[str, Any], str]:
    """A Markdown file's front matter and body."""
    import frontmatter
    from frontmatter.default_handlers import YAMLHandler

    from shiftkit.base import yaml

    class Handler(YAMLHandler):
        def load(self, fm: str, **kwargs: object) -> Any:
            return yaml.load(fm)

    text = _with_lf(file.text).lstrip()
    # With a handler given, the library would take any two rules in the text for fences.
    if not re.match(_FENCES, text):
        return {}, text
    try:
        return frontmatter.parse(text, handler=Handler())
    except yaml.YamlError as error:
        message = msg("in the front matter: {reason}", reason=error.reason)
        raise BadInput(message, place=Place(name, error.line)) from None
