"""The blocks of a notes file as passages under their headings, with how much a newcomer needs each."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shiftkit.base.assets import template
from shiftkit.base.messages import Language
from shiftkit.base.text import one_line
from shiftkit.status.document import Document
from shiftkit.status.outline import HEADINGS, Block, Role
from shiftkit.status.syntax import indent_of, parse_bullet

_HISTORY, _REFERENCE, _ORDINARY, _PRACTICAL, _BINDING = 0, 0.5, 1, 2, 3
# Headings are matched by stems, so that one entry serves many forms. One that is missed is still shown, if it fits.
_BINDING_HEADING = """
constrain rule decision convention important warning caution critical owner issue problem blocker limitation don't never
约束 約束 规则 規則 规范 决策 決策 决定 決定 注意 重要 禁止 红线 坑 问题 問題 制約 課題 결정 규칙
решени правил важн проблем entscheid regel wichtig decis regla regra décision règle
"""
_PRACTICAL_HEADING = """
run setup install start command environment build test verif deploy stack architect learn current
运行 運行 启动 啟動 命令 环境 環境 验证 测试 部署 架构 当前 実行 現在 실행 환경 запуск стек архитект
"""
_STRESS = r"""\b(?:never|don't|do\ not|must|always|avoid|important|warning|careful|requires?|cannot|can't)\b
    |[⚠🚫❗]|不要|不得|不能|不可|禁止|必须|必須|务必|切勿|拒绝|注意|必要|금지|반드시|нельзя|обязательно|важно|niemals|nunca"""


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


def topics_of(document: Document) -> list[Topic]:
    return list(_Topics(document).all()) if document.text else []


class _Topics:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._fields = {field.line for field in document.outline.fields}
        self._roles = {section.start: section.role for section in document.outline.sections}
        self._hints = {line for language in Language for line in template(language, "STATUS.md").splitlines()}

    def all(self) -> Iterator[Topic]:
        if (end := self._document.outline.body_start) > 2:
            matter = "\n".join(f"  {one_line(line)}" for line in self._document.lines[1 : end - 1] if line.strip())
            yield Topic("", "", [Passage(1, end - 1, matter, 1, _REFERENCE)])
        yield from self._under(None, "", _PRACTICAL, is_top=True)

    def _under(self, heading: Block | None, outer: str, need: float, *, is_top: bool) -> Iterator[Topic]:
        """The lines above the first section say what the project is."""
        name, blocks = (_plain(heading.text), heading.children) if heading else ("", self._document.outline.blocks)
        own = [block for block in blocks if block.kind != "heading" or block.is_label]
        if passages := list(self._passages(own, need, is_over=bool(heading and heading.done))):
            yield Topic(name, outer, passages)
        outer = "" if is_top else outer or name
        for section in (block for block in blocks if block.kind == "heading" and not block.is_label):
            is_title = not heading and section.text == self._document.title
            its_need = (
                need if is_title else _need(section, self._roles.get(section.start), _ORDINARY if is_top else need)
            )
            if section.children:
                yield from self._under(section, outer, its_need, is_top=is_title)
            elif not is_title and not section.role:
                # A heading with nothing under it is itself the note.
                yield Topic("", outer, [self._passage(section, section.start, its_need)])

    def _passages(
        self, blocks: Sequence[Block], around: float, group: int | None = None, *, is_over: bool
    ) -> Iterator[Passage]:
        """`is_over` says that `around` already allows for the blocks being done."""
        lead = 0
        for before, block in zip([None, *blocks], blocks, strict=False):
            lead = lead if before and before.kind == block.kind == "row" else block.start
            need, its_group = around, lead if group is None else group
            if block.is_label:
                need = _need(block, self._roles.get(block.start), around)
            elif block.box is not None and block.state == "step":
                need = around or _ORDINARY
            elif block.done and not is_over and block.kind == "bullet" and (around < _BINDING or block.box):
                need = _HISTORY
            if (passage := self._passage(block, its_group, need)).text:
                yield passage
            yield from self._passages(block.children, need, its_group, is_over=block.done)

    def _passage(self, block: Block, group: int, need: float) -> Passage:
        text = _code(block, self._hints) if block.kind == "code" else self._line(block)
        if block.kind != "code" and re.search(f"(?ix){_STRESS}", text):
            need = need * 2 or _REFERENCE
        return Passage(block.start, block.text_end, text, group, need)

    def _line(self, block: Block) -> str:
        text, first = _plain(block.text), self._document.lines[block.start].lstrip("\ufeff")
        is_field = block.start in self._fields and block.text_end == block.start + 1
        if is_field or not re.search(r"[^\W_]", text) or text.startswith(("![", "[![")):
            return ""
        bullet = parse_bullet(first) if block.kind == "bullet" else None
        number = bullet.marker.strip() if bullet and re.search(r"\d", bullet.marker) else ""
        lead = f"{number or '-'} {'' if block.box is None else f'[{block.box}] '}"
        is_marked = not bullet and re.match(r"- |\d+[.)] |\|", text)
        return "  " * min((indent_of(first) + 1) // 3, 3) + ("" if is_marked else lead) + text


def _need(heading: Block, role: Role | None, inherited: float) -> float:
    if role in ("pitfalls", "decisions"):
        return _BINDING
    if heading.done:
        # Under shiftkit's own Progress, each line is judged with the trail's help.
        return _REFERENCE if heading.text in HEADINGS["progress"] else _ORDINARY if inherited == _BINDING else _HISTORY
    if role == "next":
        return _ORDINARY
    if _has_stem(heading.text, _BINDING_HEADING):
        return _BINDING
    if _has_stem(heading.text, _PRACTICAL_HEADING):
        return max(_PRACTICAL, inherited)
    return _REFERENCE if role == "index" else inherited


def _has_stem(heading: str, stems: str) -> bool:
    text = heading.casefold()
    words = re.findall(r"[\w']+", text)
    return any(any(w.startswith(s) for w in words) if s < "\u3000" else s in text for s in stems.split() if s in text)


def _code(block: Block, hints: set[str]) -> str:
    """A fence or a comment. One that is only a marker, or a hint of the template's, is no note."""
    lines = [line for line in block.text.split("\n") if line not in hints and one_line(line)]
    lines = [line for line in lines if not line.lstrip().startswith(("```", "~~~")) and not _is_marker(line)]
    return "\n".join("  " + re.sub(r" {2,}", " ", one_line(line)) for line in lines)


def _is_marker(line: str) -> bool:
    comment = re.fullmatch(r"\s*<!--(.*)-->\s*", line)
    return bool(comment and comment[1].isascii() and len(comment[1].split()) < 4)


def _plain(text: str) -> str:
    """Without what only decorates: bold marks, no-break spaces, and the padding of a table."""
    text = re.sub(r"(`[^`]*`)|\*\*|<!-- as written -->", lambda found: found[1] or "", one_line(text))
    return " ".join(text.split())
