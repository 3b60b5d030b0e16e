"""Text that carries its own digest, so that any clone can tell a user's edit from an older version."""

import hashlib
import re
from typing import NamedTuple

from shiftkit.base.files import newline_of
from shiftkit.base.messages import msg
from shiftkit.setup.description import Presence
from shiftkit.workspace import migrate

_STAMP = re.compile(r"^(?:<!--|#|//) shiftkit setup ([0-9a-f]{12})(?: -->)?[ \t]*\r?$\n?", re.MULTILINE)
_BEGIN = re.compile(r"^<!-- shiftkit:begin ?(\w*) -->[ \t]*\r?$", re.MULTILINE)
_END = re.compile(r"^<!-- shiftkit:end -->[ \t]*\r?$\n?", re.MULTILINE)
_FRONT_MATTER = re.compile(r"---\r?\n\w[\w-]*:.*?\n---\r?\n", re.DOTALL)
# What git and formatters change: space, the rules of tables, marks of lists, emphasis and escapes, and punctuation.
_LAYOUT = re.compile(r"""<!-- markdownlint-[\w-]+ -->|[\s\-*_\\"';,()]""")


def digest(text: str) -> str:
    return hashlib.sha256(_LAYOUT.sub("", text).encode()).hexdigest()[:12]


def _judge(stamp: str, found: str, wanted: str | None) -> Presence:
    if wanted is not None and digest(found) == digest(wanted):
        return "current" if stamp == digest(wanted) else "outdated"
    is_ours = digest(found) == stamp or migrate.is_earlier_text(found, stamp, digest(found))
    return "outdated" if is_ours else "edited"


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
        comments = {".md": f"<!-- markdownlint-disable-file -->\n<!-- {stamp} -->", ".js": f"// {stamp}"}
        comment = comments.get(self.suffix, f"# {stamp}")
        return f"{self.content.rstrip()}\n\n{comment}\n".replace("\n", newline_of(text or ""))

    def take(self, text: str) -> str | None:
        return None


class InstructionBlock(NamedTuple):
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
        body = f"<!-- markdownlint-disable -->\n\n{self.body.strip()}\n\n<!-- markdownlint-restore -->"
        block = f"<!-- shiftkit:begin {digest(self.body)} -->\n{body}\n<!-- shiftkit:end -->\n".replace("\n", newline)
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
