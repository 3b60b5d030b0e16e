"""A notes file as the briefing tells it: in its own order and words, with marks on its lines."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import pairwise

from shiftkit.base.assets import template
from shiftkit.base.errors import Place
from shiftkit.base.messages import Language
from shiftkit.base.text import one_line
from shiftkit.shift.render.budget import Line, Need, Topic
from shiftkit.status.document import Document
from shiftkit.status.outline import HEADINGS, Block
from shiftkit.status.syntax import ADDED, GLANCE, LITERAL, indent_of

# Stems, so that one serves many forms. A heading that is missed is still shown, where it fits.
_RULES_AND_PROBLEMS = """
constrain rule invariant principle decision convention important warning caution critical issue problem blocker
limitation pitfall gotcha lesson risk don't never must
约束 約束 规则 規則 规范 约定 原则 不变 决策 決策 决定 決定 注意 重要 禁止 红线 坑 问题 問題 制約 課題 ルール
결정 규칙 주의 решени правил важн проблем entscheid regel wichtig decis regla regra décision règle
"""
_MARKER = r"\s*(?:(?:[-*+•>]|\d+[.)]|#+)\s+|\|\s*)*(?:\[.\] )?"


class FileLines:
    """What is set here, by the 0-based number of a note's first line, shows in `lines`."""

    def __init__(self, name: str, document: Document) -> None:
        self.name, self.document = name, document
        self.marks: dict[int, list[str]] = defaultdict(list)
        self.needs: dict[int, Need] = {}
        self.stand_ins: dict[int, str] = {}
        """Words in place of a note that has been said above."""
        self._hidden: set[int] = set()
        self._hints = {line for say in Language for line in template(say, "STATUS.md").splitlines() if "<!--" in line}

    def mark(self, line: int, text: str) -> None:
        """A marked note is needed."""
        if text:
            self.marks[line].append(text.strip())
            self.needs.setdefault(line, Need.WHOLE)

    def hide(self, start: int, end: int) -> None:
        self._hidden.update(range(start, end))

    def lines(self, title: str, place_of: Callable[[int], Place]) -> list[Line]:
        """Each note takes the lines up to the next one, so that none is missed."""
        notes = {block.start: (block, above) for block, above in self.document.outline.walk()}
        starts = sorted({0, *notes, len(self.document.lines)})
        topic = Topic("", self.name, 0)
        head = Line(title, Need.LEAD_IN, topic)
        made: dict[int, Line] = {}
        table: Line | None = None
        for start, end in pairwise(starts):
            block, above = notes.get(start, (None, ()))
            if block and block.kind == "heading" and not block.is_label:
                topic = Topic(block.plain, self.name, start)
            table = table if block and block.kind == "row" else None
            if text := self._text(block, start, end):
                parent = table or next((made[each.start] for each in above[::-1] if each.start in made), head)
                own = [self.needs[number] for number in range(start, end) if number in self.needs]
                need = min(own) if own else self._need(block, above)
                file, first = place_of(start + 1)
                length = max(block.text_end - start, 1) if block else end - start
                span = range(first - 1, first - 1 + length) if first else range(0)
                made[start] = Line(text, need, topic._replace(source=file), parent, span)
                if table and table.need != Need.FIRST:
                    table.need = Need.LEAD_IN
                table = table or (made[start] if block and block.kind == "row" else None)
        return [head, *made.values()]

    def _text(self, block: Block | None, start: int, end: int) -> str:
        """Without what only spaces the page or steers shiftkit."""
        numbers = [number for number in range(start, end) if number not in self._hidden]
        raw = (self.document.lines[number].lstrip("\ufeff").rstrip() for number in numbers)
        kept = [line for line in raw if line not in self._hints and not line.endswith((ADDED, GLANCE))]
        if block and block.kind in ("row", "rule"):
            kept = [re.sub(r"(?<=\S) {2,}", " ", line) for line in kept if line.strip("|-:*_= ")]
        text = "\n".join(" " * indent_of(line) + one_line(line.removesuffix(LITERAL)) for line in kept if line.strip())
        marks = dict.fromkeys(mark for number in numbers for mark in self.marks.get(number, ()))
        if text and (marks or start in self.stand_ins):
            lead = "".join(re.findall(f"^{_MARKER}", text))
            return lead + " ".join((*marks, self.stand_ins.get(start) or text[len(lead) :]))
        return text

    def _need(self, block: Block | None, above: tuple[Block, ...]) -> Need:
        if block is None:
            return Need.NOTE
        headings = [each for each in (*above, block) if each.kind == "heading" and each.text != self.document.title]
        if block.kind == "heading" and (block.children or _is_ours(block) or not headings):
            return Need.LEAD_IN
        if any(each.state == "step" for each in (*above, block)) and not block.done:
            return Need.WHOLE
        if block.done and (block.box or block.role == "next"):
            return Need.HISTORY
        if block.role in ("next", "pitfalls", "decisions") or block.state == "gap" or not headings:
            return Need.WHOLE
        if _binds([each.text for each in headings if not each.done]):
            return Need.WHOLE
        return Need.HISTORY if block.done and block.state == "history" else Need.NOTE


def _is_ours(heading: Block) -> bool:
    return heading.role is not None and heading.text in HEADINGS[heading.role]


def _binds(headings: Collection[str]) -> bool:
    text = " ".join(headings).casefold().replace("do not", "don't").replace("⚠", " warning ")
    text = " " + re.sub(r"[^\w']+", " ", text)
    return any((f" {stem}" if stem < "\u3000" else stem) in text for stem in _RULES_AND_PROBLEMS.split())
