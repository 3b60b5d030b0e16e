"""A notes file as passages under their headings. Cached by content, so an unchanged file loads no parser."""

from typing import NamedTuple

from shiftkit.status.document import Document
from shiftkit.store.records import tag
from shiftkit.workspace.state import State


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


def topics_of(state: State, name: str, document: Document) -> list[Topic]:
    key, place = [len(document.text), tag(repr(state.outlines.headings) + document.text)], f"passages-{tag(name)}"
    if (cached := state.cache.get(place)).get("key") == key:
        return [Topic(heading, outer, [Passage(*each) for each in own]) for heading, outer, own in cached["topics"]]
    from shiftkit.render.passage_reader import read_topics

    topics = read_topics(document, state.outlines.headings, state.cache.get("scans"))
    if topics:
        state.cache.put(place, {"key": key, "topics": topics})
    return topics
