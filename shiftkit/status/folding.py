"""Folding a stream's page into the status file. `paging` goes the other way."""

import re
from collections.abc import Collection, Mapping, Sequence, Set
from itertools import groupby
from typing import NamedTuple

from shiftkit.base.messages import Language
from shiftkit.status import streams
from shiftkit.status.bullets import with_box
from shiftkit.status.diff import KEPT_BY_HAND, likeness
from shiftkit.status.document import Document
from shiftkit.status.outline import Item, Role, item_key, relay_order
from shiftkit.status.parts import Part, is_ticked, laid_out, leads_from, parts_of, words_key
from shiftkit.status.syntax import parse_bullet

_PLACEHOLDER = "shiftkit-moving-notes"


class Bearing(NamedTuple):
    """What a stream does to lines that are not its own, which its page cannot say.

    `copies` has the keys of the page's steps that stand for someone else's, to tick it or add to it. `drops` has the
    digests of the notes that go, followed by the text for an open step. `first` has the keys of the steps that
    lead their lists, and `ends` the streams whose sections go.
    """

    copies: Sequence[str] = ()
    drops: Sequence[str] = ()
    first: Sequence[str] = ()
    ends: Sequence[str] = ()


class StepHistory(NamedTuple):
    """`identities` has each recorded step's identity by its key. `taken_in` has the keys and ids of the notes that
    reached the status file before, so that a page which a merge brings again adds only what is new.
    """

    identities: Mapping[str, str]
    taken_in: Set[str]


def folded(status: Document, page: Document, bearing: Bearing, history: StepHistory, language: Language) -> Document:
    """The status file with all that the page says. Its goal, relay and steps get the section of their stream."""
    own, is_branch = streams.parse_heading(page.title) or ("", False)
    are_branches = {each.name: each.is_branch for each in page.streams} | {own: is_branch}

    def stream_of(written: str) -> str:
        return "" if (written or own) == streams.MAIN else written or own

    def begun(document: Document, name: str) -> Document:
        is_missing = name and not document.stream(name)
        return document.with_stream(streams.heading(name, are_branches[name], language)) if is_missing else document

    parts = [part._replace(stream=stream_of(part.stream) * (part.role == "next")) for part in parts_of(page, status)]
    status = _without_dropped(status, bearing, history)
    for field in page.outline.fields:
        name = stream_of(field.stream)
        old = status.field(field.name, name)
        if old != field.value and (field.name != "relay" or relay_order(old or "")[0] <= relay_order(field.value)[0]):
            status = begun(status, name).with_field(field.name, field.value, language, name)
    present = {part.digest for part in parts_of(status, status)}
    status, new = _with_known(status, parts, present, bearing, history)
    for (role, name), run in groupby(new, key=lambda part: (part.role, part.stream)):
        group = list(run)
        if role:
            status = with_parts(begun(status, name), role, group, language, stream=name)
        elif not present.issuperset(part.digest for part in group):
            gap = [""] if status.lines[-1].strip() else []
            status = status.splice(len(status.lines), len(status.lines), [*gap, *laid_out(group)])
    for key in reversed(bearing.first):
        status = _with_first(status, key, language)
    return status


def _with_known(
    status: Document, parts: Sequence[Part], present: Collection[str], bearing: Bearing, history: StepHistory
) -> tuple[Document, list[Part]]:
    """Deal with the parts that the file has or had, and return the others."""
    new = []
    for part in parts:
        names = (part.key, *re.findall(r"\bf-\w{10}\b", part.lines[0]))
        step = part.step if part.role else None
        if step and (joined := _joined(status, part, step, part.key in bearing.copies, history)):
            status = joined
        elif (step or not part.role or part.digest not in present) and history.taken_in.isdisjoint(names):
            new.append(part)
    return status, new


def _with_first(status: Document, key: str, language: Language) -> Document:
    for part in parts_of(status, status):
        if part.key == key and part.is_bullet and part.step in status.steps(part.stream)[1:]:
            rest = status.without_lines([(part.start, part.end)])
            return with_parts(rest, "next", [part], language, stream=part.stream, first=True)
    return status


def with_parts(
    status: Document, role: Role, parts: Sequence[Part], language: Language, *, stream: str = "", first: bool = False
) -> Document:
    """Put them where new notes of this role go, in the style of the list there."""
    if role == "decisions":
        return status.insert_block(role, laid_out(parts), language)
    status = status.add(role, [_PLACEHOLDER], language, stream=stream, first=first)
    at = next(number for number, line in enumerate(status.lines) if line.rstrip().endswith(f" {_PLACEHOLDER}"))
    above = [""] if not parts[0].is_bullet and status.lines[at - 1].strip() else []
    below = [""] if not parts[-1].is_bullet and "".join(status.lines[at + 1 : at + 2]).strip() else []
    return status.splice(at, at + 1, [*above, *laid_out(parts, leads_from(status.lines[at])), *below])


def without_stream(status: Document, name: str, language: Language) -> Document:
    """All of its section but the goal and the relay line joins main's sections, as it was typed."""
    origin = streams.origin(name, language)
    # A branch that went on after a merge may have finished a step that it had left to main.
    finished = {item.text for item in status.items("next") if item.stream == name and item.done}
    status = status.remove(step for step in status.steps("") if step.text in finished and step.children == (origin,))
    on_main = {step.text for step in status.steps("")}
    status = status.remove(step for step in status.steps(name) if step.text in on_main and step.end == step.start + 1)
    for number in reversed(range(len(status.steps(name)))):
        status = status.add_child(status.steps(name)[number], origin)
    parts = [part for part in parts_of(status, status) if part.stream == name]
    status = status.without_stream(name)
    for role, run in groupby(parts, key=lambda part: part.role):
        status = with_parts(status, role or "next", list(run), language)
    return status


def _without_dropped(status: Document, bearing: Bearing, history: StepHistory) -> Document:
    """A note that someone has written into since then stays. If it is a step, it is ticked."""
    standing, gone, changed = [part for part in parts_of(status, status) if part.item], [], []
    for digest, _, text in (drop.partition(" ") for drop in bearing.drops):
        if part := next((each for each in standing if each.digest == digest and each not in gone), None):
            gone.append(part)
        elif text:
            changed.append(text)
    status = status.without_lines((part.start, part.end) for part in gone)
    for text in changed:
        if step := _successor(status, text, history):
            status = status.tick(step)
    for name in bearing.ends:
        if not any(part.stream == name for part in parts_of(status, status)):
            status = status.without_stream(name)
    return status


def _successor(status: Document, text: str, history: StepHistory) -> Item | None:
    """The step that had these words, however it reads now."""
    key, identities = item_key(text), history.identities
    steps = sorted(status.items("next"), key=lambda step: step.done)
    same = (step for step in steps if item_key(step.text) == key)
    recorded = (step for step in steps if identities.get(item_key(step.text)) == identities.get(key, key))
    typed = {step: likeness(text, step.text, KEPT_BY_HAND) for step in steps if item_key(step.text) not in identities}
    likest = max(filter(typed.get, typed), key=typed.__getitem__, default=None)
    return next(same, None) or next(recorded, None) or likest


def _joined(status: Document, part: Part, step: Item, is_copy: bool, history: StepHistory) -> Document | None:
    """With the step's tick and notes given to the one in the file that it stands for. None if there is none."""
    twins = (each for each in status.items("next") if item_key(each.text) == part.key)
    twin = next((each for each in twins if each.stream in ("", part.stream) and step.done >= each.done), None)
    twin = _successor(status, step.text, history) if is_copy else twin
    if twin is None:
        return _with_tick(status, part.key, 0, len(status.lines)) if is_copy and step.done else None
    known = set(map(words_key, status.lines[twin.text_end : twin.end]))
    for line in filter(is_ticked, part.below):
        status = _with_tick(status, words_key(line), twin.text_end, twin.end) or status
    margin = " " * (len(next(leads_from(status.lines[twin.start]))) - len("- "))
    if lacking := [margin + line for line in part.below if words_key(line) not in known]:
        status = status.splice(twin.end, twin.end, lacking)
    return status.tick(twin) if step.done else status


def _with_tick(status: Document, key: str, start: int, end: int) -> Document | None:
    """For a box that is no step, among the lines [start, end)."""
    for number, line in enumerate(status.bare_lines(start, end), start):
        if parse_bullet(line) and words_key(line) == key and not is_ticked(line):
            return status.splice(number, number + 1, [with_box(line, "x")])
    return None
