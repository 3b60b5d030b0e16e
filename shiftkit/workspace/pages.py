"""With `on_branch = "package"`, a branch keeps its changes to STATUS.md in a page, and its records in two logs."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from shiftkit.base import files
from shiftkit.base.records import Record, map_of, text_of
from shiftkit.status.document import Document, Read

Marks = dict[str, str]
HINT_START = "<!-- shiftkit: "
PACKAGES_FROM_PAGE = ".."


class Page(NamedTuple):
    """`was` marks the lines of STATUS.md that the page stands in place of, and those of it that are booked already."""

    name: str
    file: files.TextFile
    body: Document
    was: Marks

    @property
    def conflict_line(self) -> int | None:
        return self.body.conflict_line if "<<<<<<<" in self.body.text else None

    def onto(self, document: Document) -> Document:
        from shiftkit.status.excerpt import overlaid

        return document if self.conflict_line else overlaid(document, self.body, self.was)


def relinked(text: str, old: str, new: str) -> str:
    """With the links to packages leading through another folder."""
    return re.sub(rf"\]\({re.escape(old)}(/[^/)]+-[a-z]-[0-9a-z]{{10}}\.md)\)", lambda link: f"]({new}{link[1]})", text)


def read_pages(
    records: Iterable[Record], read: Callable[[str], files.TextFile | None], outline: Read, handoffs: str
) -> Iterator[Page]:
    """The pages that these `status` records name, each after those that it was written on top of."""
    was: dict[str, Marks] = {}
    booked: dict[str, Marks] = {}
    for record in records:
        name = text_of(record, "page")
        if "booked" in record:
            booked[name] = map_of(record, "booked")
        elif name:
            was.pop(name, None)
            was[name] = map_of(record, "was")
    for name, marks in was.items():
        if (file := read(name)) and file.text.strip():
            # A blank line stands for the hint, so that the lines keep their numbers.
            text = re.sub(rf"\A\ufeff?{HINT_START}.*?-->", "", file.text)
            body = Document(relinked(text, PACKAGES_FROM_PAGE, handoffs), outline)
            done = booked.get(name, {})
            yield Page(name, file, body, done | {place: mark for place, mark in marks.items() if place not in done})
