"""With `on_branch = "package"`, a branch keeps its stream in a page of its own, and its records in two logs."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from shiftkit.base import files
from shiftkit.base.errors import Place
from shiftkit.base.records import Record, text_of
from shiftkit.status.document import Document
from shiftkit.status.outline import split_lines
from shiftkit.status.parts import words_key
from shiftkit.status.streams import parse_heading

PACKAGES_FROM_PAGE = ".."


class Page(NamedTuple):
    """`record` is the last one that says what the stream does to the lines of others. A typed page has none."""

    name: str
    file: files.TextFile
    record: Record

    @property
    def conflict_line(self) -> int | None:
        return Document(self.file.text).conflict_line if "<<<<<<<" in self.file.text else None


def relinked(text: str, old: str, new: str) -> str:
    """With the links to packages leading through another folder."""
    return re.sub(rf"\]\({re.escape(old)}(/[^/)]+-[a-z]-[0-9a-z]{{10}}\.md)\)", lambda link: f"]({new}{link[1]})", text)


def read_pages(
    names: Iterable[str], records: Sequence[Record], read: Callable[[str], files.TextFile]
) -> Iterator[Page]:
    """Each after those that it was written on top of. Other Markdown in the folder is no page."""
    last = {text_of(record, "page"): at for at, record in enumerate(records)}
    for name in sorted(names, key=lambda name: (last.get(name, -1), name)):
        file = read(name)
        first = re.search(r"(?m)^(?:# (.*\S)|<!-- shiftkit: )", file.text.lstrip("\ufeff"))
        if file.text.strip() and (name in last or (first and (not first[1] or parse_heading(first[1])))):
            yield Page(name, file, records[last[name]] if name in last else {})


def places(status: Document, sources: dict[str, str], handoffs: str) -> dict[int, Place]:
    """Where each line of the folded status stands in `sources`: the texts of the status file and then of the pages."""
    from difflib import SequenceMatcher

    def keys(text: str) -> list[str]:
        lines = split_lines(relinked(text, PACKAGES_FROM_PAGE, handoffs))
        return [words_key(line) if line.strip() else "" for line in lines]

    shown = keys(status.text)
    found: dict[int, Place] = {}
    anywhere: dict[str, Place] = {}
    for name, text in sources.items():
        stored, left = keys(text), ["\n" if at in found else key for at, key in enumerate(shown, 1)]
        anywhere |= {key: Place(name, at) for at, key in enumerate(stored, 1)}
        for start, other, size in SequenceMatcher(None, left, stored, autojunk=False).get_matching_blocks():
            found |= {start + step: Place(name, other + step) for step in range(1, size + 1)}
    return {at: anywhere[key] for at, key in enumerate(shown, 1) if key and key in anywhere} | found
