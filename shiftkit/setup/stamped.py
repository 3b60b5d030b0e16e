"""Text that carries its own digest, so that any clone can tell a user's edit from an older version."""

import hashlib
import re
from typing import NamedTuple

from shiftkit.base.files import newline_of
from shiftkit.base.messages import msg
from shiftkit.setup.description import Presence

_STAMP = re.compile(r"^(?:<!--|#|//) shiftkit setup ([0-9a-f]{12})(?: -->)?[ \t]*\r?$\n?", re.MULTILINE)
_BEGIN = re.compile(r"^<!-- shiftkit:begin ?(\w*) -->[ \t]*\r?$", re.MULTILINE)
_END = re.compile(r"^<!-- shiftkit:end -->[ \t]*\r?$\n?", re.MULTILINE)
_FRONT_MATTER = re.compile(r"---\r?\n\w[\w-]*:.*?\n---\r?\n", re.DOTALL)


def digest(text: str) -> str:
    """Blank lines and line ends do not count, since git and formatters change them."""
    lines = (line.rstrip() for line in text.splitlines() if line.strip())
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]


def _judge(stamp: str, found: str, wanted: str | None) -> Presence:
    if wanted is not None and digest(found) == digest(wanted):
        return "current"
    return "outdated" if digest(found) == stamp else "edited"


def is_stamped(text: str) -> bool:
    return bool(_STAMP.search(text))


class OwnFile(NamedTuple):
    """A whole file, stamped on its last line. `content` is None for one that this version no longer ships."""

    content: str | None
    suffix: str = ".md"

    def state(self, text: str | None) -> Presence:
        if text is None:
            return "missing"
        if stamp := _STAMP.search(text):
            return _judge(stamp[1], _STAMP.sub("", text), self.content)
        return "copied" if self.content is not None and digest(text) == digest(self.content) else "foreign"

    def put(self, text: str | None) -> str | None:
        if self.content is None:
            return None
        stamp = f"shiftkit setup {digest(self.content)}"
        comment = {".md": f"<!-- {stamp} -->", ".js": f"// {stamp}"}.get(self.suffix, f"# {stamp}")
        return f"{self.content.rstrip()}\n\n{comment}\n".replace("\n", newline_of(text or ""))

    def take(self, text: str) -> str | None:
        return None


class Block(NamedTuple):
    """Lines between two markers, at the top of a Markdown file that is the user's."""

    body: str

    def state(self, text: str | None) -> Presence:
        markers = _markers(text or "")
        if text is None or markers is None:
            return "missing"
        begin, end = markers
        return _judge(begin[1], text[begin.end() : end.start()], self.body)

    def put(self, text: str | None) -> str | None:
        newline = newline_of(text or "")
        block = f"<!-- shiftkit:begin {digest(self.body)} -->\n\n{self.body.strip()}\n\n<!-- shiftkit:end -->\n"
        block = block.replace("\n", newline)
        if text is None:
            return block
        if markers := _markers(text):
            return text[: markers[0].start()] + block + text[markers[1].end() :]
        top = front.end() if (front := _FRONT_MATTER.match(text)) else 0
        # The blank line also tells a file that was there, empty, from one that we made.
        return text[:top] + block + newline + text[top:]

    def take(self, text: str) -> str | None:
        markers = _markers(text)
        if markers is None:
            return text
        before, after = text[: markers[0].start()], text[markers[1].end() :]
        return before + re.sub(r"\A\r?\n", "", after) if before or after else None


def _markers(text: str) -> tuple[re.Match[str], re.Match[str]] | None:
    begin = _BEGIN.search(text)
    if begin is None:
        return None
    end = _END.search(text, begin.end())
    if end is None:
        raise ValueError(msg("the shiftkit block has lost its last line, `<!-- shiftkit:end -->`"))
    return begin, end
