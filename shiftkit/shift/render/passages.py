"""A notes file as passages under their headings."""

from typing import NamedTuple


class Passage(NamedTuple):
    """A bullet, paragraph, row or code block on the 0-based lines [start, end).

    `group` is the first line of what it makes no sense without: its outermost bullet, its label or its table.
    `need` is how much a newcomer needs it: 1 for an ordinary line, and 0 for finished history.
    """

    start: int
    end: int
    text: str
    group: int
    need: float


class Topic(NamedTuple):
    """What stands directly under one heading. `outer` is the top section that holds it, if there is one."""

    heading: str
    outer: str
    passages: list[Passage]
