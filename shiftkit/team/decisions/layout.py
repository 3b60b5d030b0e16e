"""The parts of a question, as shiftkit writes them and as people do. Labels are read back, so they are format."""

import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.text import normalized
from shiftkit.status.syntax import escape

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
LABELS = {
    "what": ("What: ", "是什么："),
    "deadline": ("Deadline: ", "期限："),
    "options": ("Options: ", "选项："),
    "details": ("Details: ", "详情："),
    "decide": ("To decide: ", "要拍板："),
    "recommendation": ("Recommendation: ", "建议："),
    "before": ("Asked before: ", "以前问过："),
    "suggested": ("Suggested at night, not an answer: ", "夜班建议，不算答复："),
}
# What people call each part, as a label or as a table's column.
_NAMES = {
    "number": r"#|no\.?|nr\.?|id|编号|序号|号",
    "deadline": "due(?: date)?|deadline|by|when|期限|截止(?:日期|时间)?|时限",
    "what": "what(?: it is| is it)?|question|topic|title|item|是什么|问题|事项|议题|标题",
    "details": "details?|background|context|细节|详情|背景|说明",
    "decide": "to decide|decide|拍什么|要?拍板什么|要拍板|待拍板|待决定",
    "options": "options?|choices?|选项|可选",
    "recommendation": "recommend(?:ation|ed)?|suggest(?:ion|ed)|建议|推荐",
    "answer": "answer|reply|答案|答复|回答|回复|拍板结果",
}
_DAY = r"(?<!\d)(?:(\d{4})\s*[-/.年]\s*)?(\d\d?)\s*[-/.月]\s*(\d\d?)(?!\d)"
_DEADLINE = rf"\s*[(（]\s*(?:(?:{_NAMES['deadline']})[:：\s]+([^()（）]+)|([^()（）]*\d[-/.月]\d[^()（）]*前))[)）]"
AS_RECOMMENDED = (
    r"(?:都|全部?|all )?就?(?:(?:按照?|照|听|同意|采纳)你?的?(?:建议|推荐)的?(?:办|来|做|执行)?吧?|听你的"
    r"|(?:go with |follow |take |as )(?:the |your )?(?:recommend(?:ed|ation)|suggest(?:ed|ion)))[.。!！]?"
)


class QuestionOption(NamedTuple):
    letter: str
    text: str
    recommended: bool = False
    why: str = ""


def label(part: str, say: Language) -> str:
    return say.pick(LABELS[part])


def due_text(due: str, say: Language) -> str:
    return say.pick((f" (due {due})", f"（截止 {due}）")) if due else ""


def option_text(option: QuestionOption, say: Language) -> str:
    why = say.pick((": ", "：")) + option.why if option.why else ""
    hint = say.pick((f" (recommended{why})", f"（推荐{why}）")) if option.recommended else ""
    return f"{option.letter}. {option.text}{hint}"


def render(asked: Record, language: Language) -> list[str]:
    """The block for a `question.ask` record, whose recommended option is its first."""
    title = escape(text_of(asked, "summary"), boxed=True) + due_text(text_of(asked, "due"), language)
    lines = [f"- {label(part, language)}{text}" for part in LABELS if (text := text_of(asked, part))]
    for letter, text in zip(LETTERS, texts_of(asked, "options"), strict=False):
        recommended = letter == "A" and "recommend" in asked
        lines.append(f"- [ ] {option_text(QuestionOption(letter, text, recommended, text_of(asked, 'why')), language)}")
    heading = f"### {asked.get('number', 0)}. {title} <!-- {asked['id']} -->"
    return [heading, *(escape(line, boxed=True) for line in lines)]


def part_called(label: str) -> str | None:
    words = normalized(label).strip("*_ ")
    return next((part for part, names in _NAMES.items() if re.fullmatch(names, words)), None)


def labelled(words: str) -> tuple[str, str] | None:
    """`**细节：** 88 元` as its part and its text."""
    found = re.fullmatch(r"([^:：]{1,24})[:：][*_]*\s*(.*)", words)
    part = part_called(found[1]) if found else None
    return (part, found[2]) if found and part and part not in ("number", "answer") else None


def row_parts(lines: tuple[str, ...], row: int) -> dict[str, str]:
    """A row's cells by what their columns are called. One that we do not know counts among the details."""
    rules = (n for n in range(row - 1, 0, -1) if "-" in lines[n] and not lines[n].strip().strip("|-: "))
    rule = next(rules, None)
    parts: dict[str, str] = {}
    for heading, cell in zip(_cells(lines[rule - 1]), _cells(lines[row]), strict=False) if rule else ():
        if cell.strip("-—/ "):
            part = part_called(heading)
            told = cell if part else f"{heading} {cell}"
            parts[part or "details"] = " ".join(filter(None, (parts.get(part or "details"), told)))
    return parts


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", re.sub(r"<br\s*/?>", " ", line).strip().strip("|"))]


def split_deadline(title: str) -> tuple[str, str]:
    """`Renew it（12-28 前）` as the title and the deadline."""
    found = re.search(_DEADLINE, title, re.IGNORECASE)
    return (title[: found.start()] + title[found.end() :], found[1] or found[2]) if found else (title, "")


def day_of(deadline: str, today: date) -> str:
    """The day that a deadline names, if any. With no year, it is the nearest such day."""
    found = re.search(_DAY, deadline)
    if found:
        year, month, day = found.groups()
        # Spelt this way, the month and the day cannot be taken for each other.
        with suppress(BadInput):
            return times.parse_date(f"{year + '年' if year else ''}{month}月{day}日", today=today).isoformat()
    return ""


def options_in(text: str, *, unlettered: bool) -> list[QuestionOption]:
    """`A 接 / B 不接`, `A. Yes B. No` or, where `unlettered` will do, `接 / 不接`."""
    marks = list(re.finditer(r"(?<![A-Za-z0-9])([A-F])(?:[.)、．）:：]\s*|\s+(?![a-z])|(?=[\u4e00-\u9fff]))", text))
    if len(marks) > 1 and LETTERS.startswith("".join(mark[1] for mark in marks)):
        ends = [*(mark.start() for mark in marks[1:]), len(text)]
        texts = [text[mark.end() : end].strip(" /／|,，;；、()（）") for mark, end in zip(marks, ends, strict=True)]
    else:
        texts = re.split(r"\s+/\s+|\s*／\s*", text) if unlettered else []
    lettered = zip(LETTERS, texts, strict=False)
    return [QuestionOption(letter, each) for letter, each in lettered] if len(texts) > 1 and all(texts) else []


def with_recommended(options: list[QuestionOption], recommendation: str) -> list[QuestionOption]:
    """`A，比赛数量多` recommends an option by its letter, and `接，比赛数量多` by its words."""
    first = re.split(r"[,，;；:：。(（]|\.\s", normalized(recommendation))[0].removeprefix("选").strip()

    def is_meant(option: QuestionOption) -> bool:
        letter, text = normalized(option.letter), normalized(option.text)
        return first.rstrip(".") in (letter, text, f"{letter} {text}", letter + text)

    return [option._replace(recommended=True) if is_meant(option) else option for option in options]
