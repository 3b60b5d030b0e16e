"""Cut a notes file into passages, and judge how much a newcomer needs each."""

import re
from collections.abc import Iterator, Mapping

from shiftkit.base.assets import template
from shiftkit.base.messages import Language
from shiftkit.base.text import one_line
from shiftkit.shift.render.passages import Passage, Topic
from shiftkit.status.blocks import Block, block_tree
from shiftkit.status.document import Document
from shiftkit.status.headings import WEAK, is_finished, is_past, meaning_of, stamp_of
from shiftkit.status.markdown import lay_out
from shiftkit.status.outline import HEADINGS, Role, Scans
from shiftkit.status.words import looks_done

_HISTORY, _REFERENCE, _ORDINARY, _PRACTICAL, _BINDING = 0, 0.5, 1, 2, 3
_LEAST_IN_A_LOG = 3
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
_LOG_HEADING = r"change ?log|^\W*(?:\w+ )?history\W*$|release notes|变更日志|更新日志|更新记录|変更点|변경 사항"
_STRESS = r"""\b(?:never|don't|do\ not|must|always|avoid|important|warning|careful|requires?|cannot|can't)\b
    |[⚠🚫❗]|不要|不得|不能|不可|禁止|必须|必須|务必|切勿|拒绝|注意|必要|금지|반드시|нельзя|обязательно|важно|niemals|nunca"""


def read_topics(document: Document, mapped: Mapping[str, Role | None], scans: Scans) -> list[Topic]:
    return list(_Reader(document, mapped, scans).topics())


def _has_stem(heading: str, stems: str) -> bool:
    text = heading.casefold()
    words = re.findall(r"[\w']+", text)
    return any(any(w.startswith(s) for w in words) if s < "\u3000" else s in text for s in stems.split() if s in text)


class _Reader:
    def __init__(self, document: Document, mapped: Mapping[str, Role | None], scans: Scans) -> None:
        self._source = document.bare_lines(0, len(document.lines))
        self._layout, self._mapped = lay_out(self._source, scans), mapped
        self._title, self._fields = document.title, {field.line for field in document.outline.fields}
        self._hints = {line for language in Language for line in template(language, "STATUS.md").splitlines()}

    def topics(self) -> Iterator[Topic]:
        if (end := self._layout.body_start) > 2:
            matter = "\n".join(f"  {one_line(line)}" for line in self._source[1 : end - 1] if line.strip())
            yield Topic("", "", [Passage(1, end - 1, matter, 1, _REFERENCE)])
        yield from self._under(block_tree(self._layout), "", _PRACTICAL, is_top=True)

    def _under(self, heading: Block, outer: str, need: float, *, is_top: bool) -> Iterator[Topic]:
        """The lines above the first section say what the project is."""
        name = _plain(heading.text)
        sections = [child for child in heading.children if child.kind == "heading" and not child.is_label]
        if own := list(self._passages([child for child in heading.children if child not in sections], need)):
            yield Topic(name, outer, own)
        stamps = {section: stamp for section in sections if (stamp := stamp_of(section.text))}
        newest = max(stamps.values()) if len(stamps) >= _LEAST_IN_A_LOG and need < _BINDING else ()
        outer = "" if is_top else outer or name
        for section in sections:
            is_title = heading.start < 0 and section.text == self._title
            its_need = need if is_title else self._need(section.text, _ORDINARY if is_top else need)
            if stamps.get(section, newest) < newest:
                its_need = _HISTORY
            if section.children:
                yield from self._under(section, outer, its_need, is_top=is_title)
            elif not is_title and not meaning_of(section.text, self._mapped):
                # A heading with nothing under it is itself the note.
                yield Topic("", outer, [self._passage(section.start, section.end, section.start, its_need)])

    def _need(self, heading: str, inherited: float) -> float:
        meaning = meaning_of(heading, self._mapped)
        role = meaning.role if meaning else None
        if role in ("pitfalls", "decisions"):
            return _BINDING
        # Under shiftkit's own Progress, each line is judged with the trail's help.
        is_done = (
            meaning and role == "progress" and meaning.rank != WEAK and not _has_stem(heading, "current 当前 現在")
        )
        if is_done or is_past(heading) or is_finished(heading) or re.search(_LOG_HEADING, heading.casefold()):
            return _HISTORY if heading not in HEADINGS["progress"] else _REFERENCE
        if role == "next":
            return _ORDINARY
        if inherited == _HISTORY:
            return _HISTORY
        if _has_stem(heading, _BINDING_HEADING):
            return _BINDING
        if _has_stem(heading, _PRACTICAL_HEADING):
            return max(_PRACTICAL, inherited)
        return _REFERENCE if role == "index" else inherited

    def _passages(self, blocks: list[Block], need: float, group: int | None = None) -> Iterator[Passage]:
        lead = None
        for before, block in zip([None, *blocks], blocks, strict=False):
            if not (before and before.kind == block.kind and block.kind in ("row", "other")):
                lead = block.start
            if block.start in self._layout.hidden:
                yield from self._code(block.start, lead if group is None else group, need)
                continue
            yield from self._block(block, need, (lead or 0) if group is None else group)

    def _block(self, block: Block, need: float, group: int) -> Iterator[Passage]:
        if block.is_label:
            need = self._need(block.text, need)
        elif block.bullet and block.boxed:
            need = _HISTORY if block.bullet.ticked else need or _ORDINARY
        elif block.bullet and need < _BINDING and looks_done(block.text):
            need = _HISTORY
        if (
            block.kind not in ("other", "added")
            and (own := self._passage(block.start, block.text_end, group, need)).text
        ):
            yield own
        yield from self._passages(block.children, need, group)
        if block.bullet:
            # Paragraphs and code inside a bullet are no blocks of their own.
            inner = {number for child in block.children for number in range(child.start, child.end)}
            for number in (n for n in range(block.text_end, block.end) if n not in inner):
                if number in self._layout.hidden:
                    yield from self._code(number, group, need)
                elif (loose := self._passage(number, number + 1, group, need)).text:
                    yield loose

    def _passage(self, start: int, end: int, group: int, need: float) -> Passage:
        lines = [self._layout.lines[number] for number in range(start, end) if number not in self._fields]
        text = _plain(" ".join(line.strip().lstrip(">#") for line in lines))
        if not re.search(r"[^\W_]", text) or text.startswith(("![", "[![")):
            return Passage(start, end, "", group, need)
        if re.search(f"(?ix){_STRESS}", text):
            need = need * 2 or _REFERENCE
        depth = min((len(lines[0]) - len(lines[0].lstrip()) + 1) // 3, 3)
        text = re.sub(r"^[*+•] ", "- ", text)
        marked = text if re.match(r"- |\d+[.)] |\|", text) else f"- {text}"
        return Passage(start, end, "  " * depth + marked, group, need)

    def _code(self, start: int, group: int | None, need: float) -> Iterator[Passage]:
        """The fence or comment that starts on this line. A comment that is only a marker is no note."""
        hidden, end = self._layout.hidden, start
        if start - 1 in hidden:
            return
        while end in hidden:
            end += 1
        lines = [line for line in self._source[start:end] if line not in self._hints and one_line(line)]
        lines = [line for line in lines if not line.lstrip().startswith(("```", "~~~")) and not _is_marker(line)]
        if text := "\n".join("  " + re.sub(r" {2,}", " ", one_line(line)) for line in lines):
            yield Passage(start, end, text, start if group is None else group, need)


def _is_marker(line: str) -> bool:
    comment = re.fullmatch(r"\s*<!--(.*)-->\s*", line)
    return bool(comment and comment[1].isascii() and len(comment[1].split()) < 4)


def _plain(text: str) -> str:
    """Without what only decorates: bold marks, no-break spaces, and the padding of a table."""
    text = re.sub(r"(`[^`]*`)|\*\*|<!-- as written -->", lambda found: found[1] or "", one_line(text))
    return " ".join(text.split())
