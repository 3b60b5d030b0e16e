"""A question's lines in STATUS.md: how they read after people have edited them."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from shiftkit.base.messages import Language
from shiftkit.base.records import content_id
from shiftkit.base.text import normalized
from shiftkit.status.document import Document
from shiftkit.status.outline import Item
from shiftkit.status.syntax import indent_of, parse_bullet, unescape, without_comments
from shiftkit.team.decisions import layout
from shiftkit.team.decisions.layout import LABELS, LETTERS, QuestionOption, label

_ANSWER_LABELS = "answer|answered|my answer|decision|decided|reply|owner|答|答案|答复|回答|回复|决定|拍板|结论|选择"
_ANSWER = rf"(?i)[>\s*_]*(?:(?:{_ANSWER_LABELS})[*_\s]*[:：][*_]*|→|->|=>)\s*(.*)"
_ID = r"<!--\s*(q-[0-9a-z]{10})\s*-->"
_DUE = r"(?i)(?<!\s)\s*[(（](?:due|截止)[:：\s]*(\d{4})[-/.](\d\d?)[-/.](\d\d?)[)）]"
_RECOMMENDED = r"(?i)(?<!\s)\s*[(（](?:recommended|推荐)(?:[:：]\s*+(.{0,2000}))?[)）]"
# `#3`, `Q3`, `问题 3` or `**3.**` at the start of a title.
_OWN_NUMBER = r"(?i)^[*\[【(（]*(?:#|[qd]-?|no\.\s*|问题\s*|决策\s*|(?=\d+[.)、\]】）]))(\d{1,6})(?![\w-]|\.\d)"
_TICK = r"[\[［【]\s*[xX✓✔√✅]\s*[\]］】]"


class QuestionBlock(NamedTuple):
    """One question as the file has it. `marked` says that it carries its id; a typed one's comes from its title.

    `ticks` has the line and letter of each ticked option, and `answers` the line and words of each typed answer.
    `conditions` are those of the `notes` that stand under a ticked option.
    """

    id: str
    marked: bool
    item: Item
    number: int | None
    title: str
    due: str
    parts: dict[str, str]
    options: list[QuestionOption]
    ticks: list[tuple[int, str]]
    answers: list[tuple[int, str]]
    notes: list[str]
    conditions: list[str]

    @property
    def sort_day(self) -> str:
        """A question with no deadline goes after those that have one."""
        return self.due or date.max.isoformat()


def read_blocks(document: Document) -> list[QuestionBlock]:
    """The questions that nobody has struck out or ticked off, in the order of the file."""
    found = []
    for whole in sorted(document.items("decisions"), key=lambda item: item.start):
        for item in _apart(document, whole):
            block = _read(document, item)
            struck = block.title.startswith(("~~", "✅")) or block.title.endswith(("~~", "✅"))
            if not (struck if block.marked else item.done and not block.ticks and not block.answers):
                found.append(block)
    return found


def _apart(document: Document, item: Item) -> Iterator[Item]:
    """Markdown puts a question typed at the end of the section under the last heading, but it is one of its own."""
    strays = []
    if re.search(_ID, document.lines[item.start]):
        for text, (start, end) in zip(item.children, item.child_spans, strict=True):
            if text.endswith(("?", "？")) and not _is_known(document.lines[start]):
                strays.append(Item("decisions", text, start, end, False, text_end=start + 1))
            elif _is_known(document.lines[start]):
                strays.clear()
    yield item._replace(end=strays[0].start) if strays else item
    yield from strays


def _words(line: str) -> str:
    bullet = parse_bullet(line)
    return unescape(without_comments(bullet.text if bullet else line.strip()), boxed=True)


def _part(words: str) -> tuple[str, str] | None:
    starts = ((part, name.rstrip()) for part, names in LABELS.items() for name in names)
    return next(
        ((part, words[len(name) :].strip()) for part, name in starts if words.startswith(name)), layout.labelled(words)
    )


def _lettered(words: str) -> re.Match[str] | None:
    return re.fullmatch(r"(?:\[[ xX]{2,3}\]\s*)?\**([A-Z])(?:[.):]\**\s|[、．）：]\**)\s*(.+)", words)


def _is_known(line: str) -> bool:
    words = _words(line)
    return bool(_part(words) or _lettered(words) or re.fullmatch(_ANSWER, words))


def _read(document: Document, item: Item) -> QuestionBlock:
    first = document.lines[item.start]
    # Markdown takes options and labelled lines straight under a title for the rest of that title.
    own_lines = range(item.start + 1, item.text_end)
    if item.form == "bullet" and (cut_at := next((n for n in own_lines if _is_known(document.lines[n])), None)):
        item = item._replace(text=" ".join(map(_words, document.lines[item.start : cut_at])), text_end=cut_at)
    number, title, due = _heading(item, first)
    answers = []
    if (cut := re.search(r"[?？]\s*(?=\S)", title)) and (said := re.fullmatch(_ANSWER, title[cut.end() :])):
        title, answers = title[: cut.start() + 1], [(item.start, said[1])]
    marked = re.search(_ID, first)
    name = marked[1] if marked else content_id("q", normalized(title))
    block = QuestionBlock(name, bool(marked), item, number, title, due, {}, [], [], answers, [], [])
    body = range(max(item.text_end, item.start + 1), item.end)
    if item.form == "row":
        block = _with_cells(block, layout.row_parts(document.lines, item.start))
    for line in body:
        if _is_condition(block, document.lines, line):
            block.notes.append(_words(document.lines[line]))
            block.conditions.append(block.notes[-1])
        else:
            _read_line(block, line, document.lines[line].rstrip())
    if block.answers:
        from shiftkit.status.words import is_placeholder

        # "No" and "none" are answers here, though they fill an empty list elsewhere.
        block.answers[:] = [
            (line, words)
            for line, words in block.answers
            if words.strip("_.…?？ ")
            and (normalized(words) in ("no", "none", "无", "没有") or not is_placeholder(words))
        ]
    if not marked:
        return _with_typed_parts(block)
    return block._replace(item=item._replace(end=_own_end(document.lines, body))) if body else block


def _with_cells(block: QuestionBlock, cells: dict[str, str]) -> QuestionBlock:
    number = re.search(r"\d{1,6}", cells.pop("number", ""))
    answer = cells.pop("answer", "")
    answers = [(block.item.start, answer)] if answer and not answer.startswith(LABELS["suggested"]) else []
    title = cells.pop("what", "") or cells.get("decide") or block.title
    return block._replace(number=int(number[0]) if number else None, title=title, parts=cells, answers=answers)


def _with_typed_parts(block: QuestionBlock) -> QuestionBlock:
    """The deadline in a typed title, and options that stand in one line."""
    title, deadline = layout.split_deadline(block.title.replace("**", ""))
    title = re.sub(rf"{_OWN_NUMBER}[.)、\]】）:：\s]*", "", title) if block.number else title
    parts = ({"deadline": deadline} if deadline else {}) | block.parts
    options = block.options
    for text, unlettered in ((parts.get("options", ""), True), (parts.get("decide", ""), True), (title, False)):
        options = options or layout.options_in(text, unlettered=unlettered)
    options = layout.with_recommended(options, parts.get("recommendation", ""))
    return block._replace(title=title.strip(), parts=parts, options=options)


def _heading(item: Item, line: str) -> tuple[int | None, str, str]:
    title = unescape(without_comments(item.text), boxed=True) if item.form == "heading" else item.text
    numbered = re.match(r"(\d{1,6})(?:[.)]\s|[、．）])\s*", title)
    number = numbered or re.match(_OWN_NUMBER, title) or re.match(r"\s*(\d{1,6})[.)、．）]", line)
    title = title[numbered.end() :] if numbered else title
    dates = list(re.finditer(_DUE, title))
    due = "{}-{:0>2}-{:0>2}".format(*dates[-1].groups()) if dates else ""
    title = title[: dates[-1].start()] + title[dates[-1].end() :] if dates else title
    return int(number[1]) if number else None, title.strip(), due


def _is_condition(block: QuestionBlock, lines: Sequence[str], number: int) -> bool:
    """Under a ticked option, whatever is indented belongs to it, and so does prose up to the next blank line."""
    if not block.ticks or block.ticks[-1][1] != block.options[-1].letter:
        return False
    tick, line = block.ticks[-1][0], lines[number]
    words, bullet = _words(line), parse_bullet(line)
    if not words.strip("-*_= ") or len(words) == 1 or _lettered(words) or re.fullmatch(_ANSWER, words):
        return False
    if indent_of(line) > indent_of(lines[tick]):
        return True
    is_prose = not _part(words) and not (bullet and bullet.box is not None)
    return is_prose and all(each.strip() for each in lines[tick:number])


def _read_line(block: QuestionBlock, number: int, line: str) -> None:
    words, bullet = _words(line), parse_bullet(line)
    lettered = _lettered(words)
    if part := _part(words):
        block.parts[part[0]] = " ".join(filter(None, (block.parts.get(part[0]), part[1])))
    elif not lettered and (said := re.fullmatch(_ANSWER, words)):
        block.answers.append((number, said[1]))
    elif words and (lettered or (bullet and bullet.box is not None)):
        if block.notes and not block.marked and not block.options:
            # Above the options of a typed question, prose describes it.
            block.parts["details"] = " ".join(filter(None, (block.parts.get("details"), *block.notes)))
            block.notes.clear()
        taken = {option.letter for option in block.options}
        letter = lettered[1] if lettered else next((each for each in LETTERS if each not in taken), "?")
        text = lettered[2] if lettered else words
        hint = re.search(_RECOMMENDED, text)
        bare = (text[: hint.start()] + text[hint.end() :] if hint else text).rstrip("✅ ")
        block.options.append(QuestionOption(letter, bare, bool(hint), (hint and hint[1]) or ""))
        if "[ ]" not in line[:8] and re.match(rf"[^\w\[［【]*(?:\d+\W\s*)?{_TICK}", line):
            block.ticks.append((number, letter))
    elif any(normalized(words).rstrip(".") == normalized(option.letter) for option in block.options):
        block.answers.append((number, words.rstrip(".")))
    elif words.strip("-*_= "):
        block.notes.append(words)


def _own_end(lines: Sequence[str], body: range) -> int:
    """What stands after a blank line below the last line that we know, such as a footer, is not ours to remove."""
    last = max((line for line in body if _is_known(lines[line]) or len(_words(lines[line])) == 1), default=body.start)
    return next((line for line in range(last, body.stop) if not lines[line].strip()), body.stop)


def disarmed(document: Document, block: QuestionBlock, language: Language) -> Document:
    """The document with this question's ticks and answers turned into suggestions. No other line moves."""
    changed = {line: re.sub(_TICK, "[ ]", document.lines[line].rstrip("\r\n"), count=1) for line, _ in block.ticks}
    for line, words in block.answers:
        text = document.lines[line].rstrip("\r\n")
        if block.item.form == "row":
            before, _, after = text.rpartition(words)
            changed[line] = f"{before}{label('suggested', language)}{words}{after}"
        elif line == block.item.start:
            # The answer follows the question mark, which a wrapped title has on a later line.
            mark = next((at for at in range(line, block.item.end) if re.search("[?？]", document.lines[at])), line)
            text = document.lines[mark].rstrip("\r\n")
            changed[mark] = re.sub(r"([?？])\s*", rf"\1 {label('suggested', language)}", text, count=1)
        else:
            changed[line] = f"{text[: len(text) - len(text.lstrip())]}- {label('suggested', language)}{words}"
    for line, text in changed.items():
        document = document.splice(line, line + 1, [text])
    # An answer that became a bullet can draw the line below it into the question.
    again = next((each for each in read_blocks(document) if each.item.start == block.item.start), None)
    return disarmed(document, again, language) if again and again.item.end > block.item.end else document
