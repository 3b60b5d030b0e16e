"""The card: the few questions that the owner should answer next."""

from collections.abc import Iterator
from typing import NamedTuple

from shiftkit.base.messages import Language
from shiftkit.base.text import clip
from shiftkit.owner.decisions import numbers, questions
from shiftkit.owner.decisions.blocks import Block
from shiftkit.owner.decisions.layout import Option, due_text, label, option_text
from shiftkit.owner.decisions.questions import Question
from shiftkit.store.records import text_of
from shiftkit.store.secrets import mask
from shiftkit.workspace.workspace import Workspace

CARD_SIZE = 4


class CardQuestion(NamedTuple):
    """`worktree` is set for a question that waits in a sibling worktree."""

    id: str
    number: int
    title: str
    details: str
    decide: str
    options: tuple[Option, ...]
    recommendation: str
    due: str | None
    overdue: bool
    worktree: str | None


class Card(NamedTuple):
    """`more` counts the open questions that are not on it."""

    questions: tuple[CardQuestion, ...]
    more: int
    lines: tuple[str, ...]


def card(ws: Workspace, *, everything: bool = False) -> Card:
    say, waiting = ws.say, questions.waiting(ws)
    if not questions.edited_at_night(ws):
        # Those answered in the file go last: they only wait to be booked.
        waiting.sort(key=lambda each: each.home is ws and bool(questions.ticked(each)))
    numbered = list(
        zip(numbers.for_card(ws, waiting, len(waiting) if everything else CARD_SIZE), waiting, strict=False)
    )
    lines = [mask(line) for number, question in numbered for line in _lines(ws, number, question)]
    if more := len(waiting) - len(numbered):
        lines.append(say(f"+{more} more: `shiftkit decide --all`", f"另有 {more} 项：`shiftkit decide --all`"))
    if numbered:
        number, first = numbered[0]
        sample = f"{number}{first.block.options[0].letter}" if first.block.options else f'{number} "..."'
        lines.append(say(f"To answer: `shiftkit decide {sample}`", f"答复方式：`shiftkit decide {sample}`"))
    shown = tuple(_entry(ws, number, question) for number, question in numbered)
    return Card(shown, more, tuple(lines) or (say("No open questions.", "没有待拍板的问题。"),))


def _entry(ws: Workspace, number: int, question: Question) -> CardQuestion:
    block = question.block
    best = next((option for option in block.options if option.recommended), None)
    return CardQuestion(
        block.id,
        number,
        mask(block.title),
        mask(block.parts.get("details", "")),
        mask(block.parts.get("decide", "")),
        tuple(option._replace(text=mask(option.text)) for option in block.options),
        best.letter if best else mask(block.parts.get("recommendation", "")),
        block.due or None,
        questions.is_overdue(ws, block),
        None if question.home is ws else str(question.home.root),
    )


def block_lines(block: Block, say: Language) -> Iterator[str]:
    yield from (f"  {label(part, say)}{text}" for part, text in block.parts.items())
    yield from (f"  {option_text(option, say)}" for option in block.options)
    yield from (f"  {clip(note, 200)}" for note in block.notes)


def _lines(ws: Workspace, number: int, question: Question) -> Iterator[str]:
    say, block = ws.say, question.block
    tags = [say(" [overdue]", " [已逾期]")] if questions.is_overdue(ws, block) else []
    if question.home is not ws:
        tags.append(say(f" [in {question.home.root.name}]", f" [在 {question.home.root.name}]"))
    yield f"{number}. {block.title}{due_text(block.due, say)}{''.join(tags)}"
    yield from block_lines(block, say)
    if question.earlier:
        yield f"  {label('before', say)}{text_of(question.earlier, 'answer')} ({question.earlier['at'][:10]})"
    if (found := questions.marks(block)) and not questions.edited_at_night(question.home):
        yield say("  Ticked in the file: ", "  文件中已勾选：") + " + ".join(each.letter or each.text for each in found)
