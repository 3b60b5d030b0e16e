"""A status file as a value. Each edit returns a new one, and leaves every other line byte for byte."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from shiftkit.base.files import newline_of
from shiftkit.base.messages import Language
from shiftkit.base.text import one_line
from shiftkit.status.bullets import bullet_lines, child_line, with_box, with_text, with_tick
from shiftkit.status.outline import (
    FIELD_LABELS,
    HEADINGS,
    INLINE_LEVEL,
    LABEL_LEVEL,
    MORE,
    ROLES,
    TRADITIONAL,
    FieldName,
    Item,
    Outline,
    Role,
    Section,
    Slot,
    StreamSection,
    split_lines,
)
from shiftkit.status.syntax import ADDED, escape, parse_bullet

Read = Callable[[str], Outline]


def read_plain(text: str) -> Outline:
    """The outline by the vocabulary alone."""
    from shiftkit.status.reader import read_outline

    return read_outline(text, {})


class Document:
    """An item passed to an edit must come from this very document, since it carries line numbers."""

    def __init__(self, text: str, read: Read = read_plain) -> None:
        self.text = text
        self.read = read

    @cached_property
    def outline(self) -> Outline:
        return self.read(self.text)

    @cached_property
    def lines(self) -> tuple[str, ...]:
        return tuple(split_lines(self.text))

    @property
    def title(self) -> str:
        return self.outline.title

    @property
    def purpose(self) -> str:
        return self.outline.purpose

    @property
    def language(self) -> Language:
        return self.outline.language

    @property
    def conflict_line(self) -> int | None:
        return self.outline.conflict_line

    def field(self, name: FieldName, stream: str = "") -> str | None:
        return next((each.value for each in self.outline.fields if (each.name, each.stream) == (name, stream)), None)

    @property
    def streams(self) -> tuple[StreamSection, ...]:
        return self.outline.streams

    def stream(self, name: str) -> StreamSection | None:
        return next((stream for stream in self.streams if stream.name == name), None)

    def without_stream(self, name: str) -> "Document":
        stream = self.stream(name)
        return self.without_lines([(stream.start, stream.end)]) if stream else self

    def with_stream(self, heading: str) -> "Document":
        """Add an empty section for a new stream, below the steps."""
        steps = [each.end for each in self.sections("next") if each.level == 2 and each.heading in HEADINGS["next"]]
        return self._add_section([heading], max([each.end for each in self.streams] or steps[:1], default=None))

    def sections(self, role: Role) -> tuple[Section, ...]:
        return tuple(section for section in self.outline.sections if section.role == role)

    def section(self, role: Role, today: str = "") -> Section | None:
        """The section that is written to. A loose match, such as "Notes" for facts, is only read."""
        return next((each for each in self.sections(role) if each.writable and each.day in (None, today)), None)

    def items(self, role: Role) -> tuple[Item, ...]:
        return tuple(item for item in self.outline.items if item.role == role)

    def steps(self, stream: str | None = None) -> tuple[Item, ...]:
        """The open ones: of every stream, or of one. Main's come first, and it has the empty name."""
        return tuple(item for item in self.items("next") if not item.done and stream in (None, item.stream))

    @property
    def steps_source(self) -> Section | None:
        """The section of the first open step, or with no such step the best section for steps."""
        sections, steps = self.sections("next"), self._queue()
        holding = (each for each in sections if not steps or each.start <= steps[0].start < each.end)
        return next(holding, None)

    @property
    def is_unclear(self) -> bool:
        """Whether the file has more than finished or deferred work, but no list of steps, not even an empty one."""
        lists, items = self.sections("next"), self.items("next")
        if any(each.heading in HEADINGS["next"] for each in lists):
            return False
        if any(not item.deferred and (lists or not item.done) for item in items):
            return False
        others = (block for block, _ in self.outline.walk() if block.kind not in ("heading", "code") and not block.done)
        return any(all(not item.start <= block.start < item.end for item in items) for block in others)

    def also_reading(self, name: str, link: str, language: Language) -> "Document":
        """Point to notes that are only read, so that every clone goes on reading them."""
        return self.with_field("read", f"[{name}]({link})", language)

    def bare_lines(self, start: int, end: int) -> list[str]:
        """Without their line ends, as `splice` takes them."""
        return [line.rstrip("\r\n") for line in self.lines[start:end]]

    def block(self, item: Item) -> str:
        return "".join(self.lines[item.start : item.end])

    def with_field(self, name: FieldName, value: str, language: Language, stream: str = "") -> "Document":
        line = self._spelt(FIELD_LABELS[name], language) + escape(one_line(value), boxed=True)
        present = {field.name: field.line for field in self.outline.fields if field.stream == stream}
        if name in present:
            return self.splice(present[name], present[name] + 1, [line])
        own = self.stream(stream)
        end = max([own.start, *present.values()]) + 1 if own else self.outline.preamble_end
        return self._insert_apart(present.get("relay", end), [line])

    def add(
        self,
        role: Role,
        texts: Iterable[str],
        language: Language,
        *,
        first: bool = False,
        today: str = "",
        stream: str = "",
    ) -> "Document":
        """Steps go into the section of the `stream`, if it has one."""
        flat = [text for text in map(one_line, texts) if text]
        if not flat:
            return self
        own = self.stream(stream) if role == "next" else None
        slot = (own.head if first else own.tail) if own else self._slot(role, first, today)
        beside = None if slot is None or slot.beside is None else self._line(slot.beside)
        lines = bullet_lines(role, flat, beside, before=slot is not None and slot.line == slot.beside)
        if slot is None:
            # The mark keeps steps that were found without a heading on offer.
            loose = role == "next" and self._queue()
            return self._create(role, [ADDED, *lines] if loose else lines, language)
        if beside is not None:
            return self._insert(slot.line, lines, pad_before=False, pad_after=self._swallows(slot.line))
        if slot.under:
            name = language.pick(MORE)
            heading = f"**{name}**" if slot.under == LABEL_LEVEL else f"{'#' * slot.under} {name}"
            return self._insert_apart(slot.line, [heading, ADDED, *lines])
        if slot.announce:
            return self._insert_apart(slot.line, [ADDED, *lines])
        return self._insert_apart(slot.line, lines)

    def insert_block(
        self, role: Role, lines: Sequence[str], language: Language, *, before: Item | None = None
    ) -> "Document":
        section = self.section(role)
        if before:
            return self._insert_apart(before.start, lines)
        if section is None:
            return self._create(role, lines, language)
        ends = [item.end for item in self.items(role) if section.start <= item.start < section.end]
        return self._insert_apart(max([section.tail.line, *ends]), lines)

    def tick(self, item: Item) -> "Document":
        if item.done:
            return self
        if item.form == "bullet":
            return self._rewrite(item.start, with_box(self._line(item.start), "x"))
        return self._rewrite(item.text_end - 1, with_tick(self._line(item.text_end - 1)))

    def untick(self, item: Item) -> "Document":
        if not item.done:
            return self
        if item.form == "bullet":
            return self._rewrite(item.start, with_box(self._line(item.start), " "))
        return self._rewrite(item.text_end - 1, self._line(item.text_end - 1).replace(" ✅", ""))

    def retext(self, item: Item, text: str) -> "Document":
        return self.splice(item.start, item.text_end, [with_text(item, self._line(item.start), one_line(text))])

    def add_child(self, item: Item, text: str) -> "Document":
        """A table row has no place for a child, and stays as it is."""
        if item.form == "row":
            return self
        line = child_line(item, self.lines, one_line(text))
        at = item.child_spans[-1][1] if item.child_spans else item.end
        return self._insert(at, [line], pad_before=False, pad_after=self._swallows(at))

    def remove(self, items: Iterable[Item]) -> "Document":
        return self.without_lines((item.start, item.end) for item in items)

    def remove_children(self, item: Item, texts: Iterable[str]) -> "Document":
        unwanted = set(map(one_line, texts))
        return self.without_lines(
            span for span, text in zip(item.child_spans, item.children, strict=True) if text in unwanted
        )

    def drop_empty_section(self, role: Role) -> "Document":
        section = self.section(role)
        if section is None:
            return self
        body = (self._line(number) for number in range(section.start + 1, section.end))
        underline = "" if self._line(section.start).startswith("#") else "=-"
        return (
            self
            if any(line.strip().strip(underline) for line in body)
            else self.without_lines([(section.start, section.end)])
        )

    def splice(self, start: int, end: int, new_lines: Sequence[str]) -> "Document":
        """Replace the lines [start, end) with lines that have no line ends."""
        ending = newline_of(self.text)
        mark = "\ufeff" if self.text.startswith("\ufeff") else ""
        before, after = "".join(self.lines[:start]), "".join(self.lines[end:])
        if new_lines and before.removeprefix(mark) and not before.endswith(("\n", "\r")):
            before += ending
        text = before + "".join(line + ending for line in new_lines) + after.removeprefix(mark if end == 0 else "")
        return Document(mark + text.removeprefix(mark), self.read)

    def _spelt(self, spellings: tuple[str, str], language: Language) -> str:
        text = language.pick(spellings)
        return TRADITIONAL.get(text, text) if self.outline.traditional else text

    def _line(self, number: int) -> str:
        return self.lines[number].rstrip("\r\n").lstrip("\ufeff") if 0 <= number < len(self.lines) else ""

    def _rewrite(self, number: int, line: str) -> "Document":
        lines = list(self.lines)
        lines[number] = lines[number].replace(self._line(number), line, 1)
        return Document("".join(lines), self.read)

    def _queue(self) -> list[Item]:
        return [step for step in self.steps("") if not step.deferred]

    def _slot(self, role: Role, first: bool, today: str) -> Slot | None:
        section = self.section(role, today)
        if first and role == "next" and (steps := self._queue()):
            source = self.steps_source
            if source is None and steps[0].form == "bullet":
                return Slot(steps[0].start, steps[0].start)
            if source is None and steps[0].form == "row":
                above = (number for number in range(steps[0].start, -2, -1) if "|" not in self._line(number))
                return Slot(next(above) + 1, announce=True)
            if source is None:
                return Slot(steps[0].start, announce=True)
            if source.level == INLINE_LEVEL:
                return Slot(source.start, announce=True)
            if not source.writable or source.day:
                return source.head
            if section and source.start != section.start:
                return section.tail
        if section is None:
            return None
        return section.head if first else section.tail

    def _swallows(self, number: int) -> bool:
        """Whether this line would read as the rest of a bullet put above it."""
        line = self._line(number)
        return bool(line.strip()) and not line.startswith("#") and parse_bullet(line) is None

    def _insert(self, at: int, lines: Sequence[str], *, pad_before: bool, pad_after: bool) -> "Document":
        return self.splice(at, at, [*[""] * pad_before, *lines, *[""] * pad_after])

    def _insert_apart(self, at: int, lines: Sequence[str]) -> "Document":
        """Insert with a blank line on each side, except under a heading in a file that has none there."""
        above = self._line(at - 1)
        is_first = above.startswith("##") and any(each.start == at - 1 for each in self.outline.sections + self.streams)
        pad_before = bool(above.strip()) and not (is_first and self._is_snug)
        return self._insert(at, self._spaced(lines), pad_before=pad_before, pad_after=bool(self._line(at).strip()))

    @cached_property
    def _is_snug(self) -> bool:
        return any(re.match(r"#+ ", above) and line.strip() for above, line in pairwise(self.lines))

    def _spaced(self, lines: Sequence[str]) -> Sequence[str]:
        """With the blank line that formatters want under a heading, unless this file does without."""
        if self._is_snug or not "".join(lines[1:2]) or not lines[0].startswith("##"):
            return lines
        return [lines[0], "", *self._spaced(lines[1:])]

    def _create(self, role: Role, lines: Sequence[str], language: Language) -> "Document":
        """Add the section in its usual place among ours, or where the layout of the file has room."""
        ours = [each for each in self.outline.sections if each.heading in HEADINGS[each.role] and each.level == 2]
        later = [each.start for each in ours if ROLES.index(each.role) > ROLES.index(role)]
        section = [f"## {self._spelt(HEADINGS[role], language)}", *lines]
        if role != "next":
            # Above what an earlier day left under the same heading.
            dated = [each for each in self.sections(role) if each.day and each.writable and each.level == 2]
            later = [each.start for each in dated] or later
        else:
            later += [stream.start for stream in self.streams]
        return self._add_section(section, min(later, default=None))

    def _add_section(self, section: Sequence[str], at: int | None) -> "Document":
        at, section = self.outline.new_sections if at is None else at, self._spaced(section)
        if at is not None and at < len(self.lines):
            pad_before, pad_after = (bool(self._line(number).strip()) for number in (at - 1, at))
            return self._insert(at, section, pad_before=pad_before, pad_after=pad_after)
        closer = [self.outline.closer] if self.outline.closer else []
        gap = [""] if closer or self._line(len(self.lines) - 1).strip() else []
        return self.splice(len(self.lines), len(self.lines), [*closer, *gap, *section])

    def without_lines(self, spans: Iterable[tuple[int, int]]) -> "Document":
        """Remove lines, and the blank line that would be left doubled or trailing."""
        gone = {number for start, end in spans for number in range(start, end)}
        for start in sorted(number for number in gone if number - 1 not in gone):
            end = start
            while end in gone:
                end += 1
            above = next((number for number in range(start - 1, -1, -1) if number not in gone), None)
            if above is not None and not self._line(above).strip() and not self._line(end).strip():
                gone.add(above)
        return Document("".join(line for number, line in enumerate(self.lines) if number not in gone), self.read)
