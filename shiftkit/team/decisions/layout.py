"""How a question is written, in STATUS.md and on the card. `blocks` reads these labels back, so they are format."""

from typing import NamedTuple

from shiftkit.base.messages import Language
from shiftkit.base.records import Record, text_of, texts_of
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
