"""One notes file as the briefing tells it: each line once, with its marks and its age."""

import re
from collections.abc import Iterator, Mapping, Sequence

from shiftkit.base.phrases import noted
from shiftkit.base.text import one_line
from shiftkit.shift.checks import stale
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.render.ages import Ages, age_mark
from shiftkit.shift.render.budget import Entry, Part
from shiftkit.shift.render.passages import Passage, Topic, topics_of
from shiftkit.shift.render.relevance import Subject
from shiftkit.status.document import Document
from shiftkit.status.outline import Item
from shiftkit.status.syntax import indent_of
from shiftkit.workspace.feature import BriefingOrder

_PASSAGE_LIMIT = 1000
_FIRST_OF_ALL = 50
_CANDIDATE = 6
_OF_THE_STEP = 8
_LONG_LIST = 10


class NotesFile:
    """A part that tells some lines in its own way `claims` them. `rest` has whatever nothing claimed."""

    def __init__(self, found: Survey, name: str, document: Document, added: Sequence[int] = ()) -> None:
        self.name, self.document, self.added = name, document, set(added)
        self.ages = Ages(found.state, name, document)
        self._state = found.state
        self._topics = topics_of(document)
        self._starting = {each.start: each for topic in self._topics for each in topic.passages}
        self._marks = {each.line - 1: each for each in reversed(found.stale) if each.file == name}
        self._claimed: set[int] = set()

    def claim(self, start: int, end: int) -> range:
        self._claimed.update(range(start, end))
        return range(start, end)

    def pass_over(self, line: int) -> None:
        """Tell this line nowhere, since the status file has the last word on it. What stands under it is still told."""
        self._claimed.add(line)
        self._starting.pop(line, None)

    def claim_purpose(self) -> None:
        for passage in (each for topic in self._topics[:3] for each in topic.passages):
            if _letters(passage.text) == _letters(self.document.purpose) and not self.mark(passage.start, passage.end):
                self.claim(passage.start, passage.end)

    def mark(self, start: int, end: int) -> str:
        found = (self._marks[number] for number in range(start, end) if number in self._marks)
        return "".join(dict.fromkeys(stale.mark(each, self._state.say) for each in found))

    def is_added(self, item: Item) -> bool:
        return not self.added.isdisjoint(range(item.start, item.end))

    def shared_age(self, items: Sequence[Item]) -> str:
        """One age for several items of the same month."""
        stamps = [self.ages.of_item(item) for item in items]
        return age_mark(self._state, max(stamps)) if stamps[1:] and min(stamps)[:7] == max(stamps)[:7] else ""

    def marks_of(self, item: Item, *, dated: bool = True) -> str:
        age = age_mark(self._state, self.ages.of_item(item)) if dated else ""
        return self.mark(item.start, max(item.text_end, item.start + 1)) + age

    def below(self, item: Item) -> list[str]:
        """All that stands under an item, code and paragraphs too."""
        inside = (self._starting.get(number) for number in range(max(item.text_end, item.start + 1), item.end))
        return [self._marked(each) for each in inside if each and _letters(each.text) != _letters(item.text)]

    def in_one_line(self, item: Item, *, dated: bool = True) -> str:
        below = (one_line(text).removeprefix("- ") for text in self.below(item))
        return " — ".join((self.marks_of(item, dated=dated) + item.text, *below))

    def _marked(self, passage: Passage) -> str:
        mark = self.mark(passage.start, passage.end)
        return re.sub(r"^\s*(?:- |\d+[.)] )?", lambda found: found[0] + mark, passage.text) if mark else passage.text

    def _entry(self, passage: Passage, weight: float) -> Entry:
        return Entry(
            self._marked(passage), weight, range(passage.start, passage.end), _PASSAGE_LIMIT, self._leads_in(passage)
        )

    def _leads_in(self, passage: Passage) -> bool:
        """Whether it is a label or a table's header, which says nothing without the lines after it."""
        below = "".join(self.document.lines[passage.end : passage.end + 1])
        return passage.text.endswith((":", "：")) or ("|" in below and "-" in below and not below.strip("|-: \r\n"))

    def _unclaimed(self, topic: Topic) -> list[Passage]:
        """Without a lead-in whose whole list is told elsewhere."""
        left: list[Passage] = []
        for at, each in reversed(list(enumerate(topic.passages))):
            if each.start not in self._claimed:
                has_list = self._leads_in(each) and _leads(each, topic.passages[at + 1 : at + 2])
                if not has_list or _leads(each, left[-1:]):
                    left.append(each)
        return left[::-1]

    def in_long_lists(self, starts: Sequence[int]) -> set[int]:
        """Those of these lines that stand with many others of them under one heading."""
        wanted = set(starts)
        lists = (wanted.intersection(each.start for each in topic.passages) for topic in self._topics)
        return {start for listed in lists if len(listed) > _LONG_LIST for start in listed}

    def take_added(self) -> list[Entry]:
        """Each with the heading that it was typed under."""
        entries = []
        for topic in self._topics if self.added else ():
            for passage in self._unclaimed(topic):
                if not self.added.isdisjoint(range(passage.start, passage.end)):
                    entry, is_titled = self._entry(passage, _FIRST_OF_ALL), topic.heading != self.document.title
                    where = self._state.say.render(noted("", topic.heading)) if topic.heading and is_titled else ""
                    entries.append(entry._replace(text=entry.text.lstrip() + where))
                    self.claim(passage.start, passage.end)
        return entries

    def take_candidates(self) -> Iterator[Part]:
        """Where the reader cannot tell what comes next."""
        say = self._state.say
        lead = say("The next step may be here, in {file}; you decide", file=self.name)
        for heading, start, end in self.document.passages:
            inside = [each for n in range(start, end) if n not in self._claimed and (each := self._starting.get(n))]
            self.claim(start, end)
            entries = [self._entry(each, _CANDIDATE) for each in inside]
            title = f"{one_line(heading)} (:{start + 1})".strip()
            yield Part(BriefingOrder.STEPS, title, entries, self.name, under=(lead, ""))

    def rest(self, subject: Subject | None) -> Iterator[Part]:
        """Under the file's own headings."""
        topics = [(topic, own) for topic in self._topics if (own := self._unclaimed(topic))]
        factors = self._factors(topics, subject)
        say, title = self._state.say, self.document.title
        stamps = [self.ages.newest(each.start for each in own) for _, own in topics]
        # The age of the whole is said once, and a heading's only where it differs.
        whole = age_mark(self._state, max(stamps, default=""))
        for (topic, own), stamp in zip(topics, stamps, strict=True):
            weights = self._weights(own, factors)
            entries = [self._entry(each, weights[each]) for each in sorted(own, key=lambda each: -weights[each])]
            age = "" if stamp[:7] == max(stamps)[:7] and whole else age_mark(self._state, stamp)
            heading = "" if topic.heading == title and self._state.last_relays() else topic.heading
            under = (whole + say("From {file}", file=self.name), topic.outer)
            yield Part(BriefingOrder.NOTES, heading and age + heading, entries, self.name, under=under)

    def _factors(self, topics: list[tuple[Topic, list[Passage]]], subject: Subject | None) -> dict[Passage, int]:
        """What bears on the subject, or carries a mark, is needed more. So is the section that the subject heads."""
        passages = [each for _, own in topics for each in own if each.need]
        factors = {each: 2 if self.mark(each.start, each.end) else 1 for each in passages}
        if subject is None or not passages:
            return factors
        scores = subject.scores([each.text for each in passages])
        factors |= {each: 2 for each, score in zip(passages, scores, strict=True) if score}
        scores = subject.scores(["" if topic.heading == self.document.title else topic.heading for topic, _ in topics])
        its_section = topics[scores.index(max(scores))][1] if max(scores) else []
        return factors | dict.fromkeys(its_section, _OF_THE_STEP)

    def _weights(self, passages: list[Passage], factors: Mapping[Passage, int]) -> dict[Passage, float]:
        """A group is needed as much as its most needed line, and a lead-in as much as what it leads to."""
        last = {each.group: each for each in passages}
        groups: dict[int, float] = dict.fromkeys(last, 0)
        for each in passages:
            if each is last[each.group] or not self._leads_in(each):
                groups[each.group] = max(groups[each.group], each.need * factors.get(each, 1))
        return {each: groups[each.group] if each.need or each.start == each.group else 0 for each in passages}


def _leads(lead: Passage, later: list[Passage]) -> bool:
    """A group's first line and a table's header lead the rest of it. Any other line leads what is indented further."""
    depth = -1 if lead.start == lead.group or lead.text.startswith("|") else indent_of(lead.text)
    return any(each.group == lead.group and indent_of(each.text) > depth for each in later)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
