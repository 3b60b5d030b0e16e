"""The card: the few questions that the owner should answer next."""

from collections.abc import Iterator
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.messages import Language
from shiftkit.base.phrases import noted
from shiftkit.base.records import Record, text_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip
from shiftkit.team.decisions import numbers, questions
from shiftkit.team.decisions.blocks import Block, read_blocks
from shiftkit.team.decisions.layout import QuestionOption, due_text, label, option_text
from shiftkit.team.decisions.questions import Question
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.state import State

CARD_SIZE = 4


class CardQuestion(NamedTuple):
    """`worktree` is set for a question that waits in a sibling worktree."""

    id: str
    number: int
    title: str
    details: str
    decide: str
    options: tuple[QuestionOption, ...]
    recommendation: str
    due: str | None
    overdue: bool
    worktree: str | None


class DecisionCard(NamedTuple):
    """`more` counts the open questions that are not on it."""

    questions: tuple[CardQuestion, ...]
    more: int
    lines: tuple[str, ...]


class Asked(NamedTuple):
    id: str
    number: int | None
    lines: tuple[str, ...]


def asked(changes: Changes, record: Record) -> Asked:
    say = changes.state.say
    block = next((each for each in read_blocks(changes.status) if each.id == record["id"]), None)
    lines = [say("Asked {id}", id=record["id"])]
    if block and block.number:
        numbers.remember(changes.state, {block.number: block.id})
        lines += [f"{block.number}. {block.title}{due_text(block.due, say)}", *_block_lines(block, say)]
    return Asked(record["id"], record.get("number"), (*lines, *changes.remarks))


def card(state: State, *, everything: bool = False) -> DecisionCard:
    say, waiting = state.say, questions.waiting(state)
    if not questions.edited_at_night(state):
        # Those answered in the file go last: they only wait to be recorded.
        waiting.sort(key=lambda each: each.home is state and bool(questions.ticked(each)))
    listed = waiting if everything else waiting[:CARD_SIZE]
    numbered = list(zip(numbers.for_card(state, waiting, len(listed)), listed, strict=False))
    lines = [mask(line) for number, question in numbered for line in _lines(state, number, question)]
    if more := len(waiting) - len(numbered):
        lines.append(say("+{more} more: `shiftkit decide --all`", more=more))
    if numbered:
        number, first = numbered[0]
        sample = f"{number}{first.block.options[0].letter}" if first.block.options else f'{number} "..."'
        lines.append(say("To answer: `shiftkit decide {sample}`", sample=sample))
    shown = tuple(_entry(state, number, question) for number, question in numbered)
    return DecisionCard(shown, more, tuple(lines) or (say("No open questions."),))


def _entry(state: State, number: int, question: Question) -> CardQuestion:
    block = question.block
    best = next((option for option in block.options if option.recommended), None)
    return CardQuestion(
        block.id,
        number,
        mask(block.title),
        mask(" — ".join(block.parts[part] for part in ("what", "details") if part in block.parts)),
        mask(block.parts.get("decide", "")),
        tuple(option._replace(text=mask(option.text)) for option in block.options),
        best.letter if best else mask(block.parts.get("recommendation", "")),
        block.due or None,
        questions.is_overdue(state, block),
        None if question.home is state else str(question.home.root),
    )


def _name_of(sibling: State, here: State) -> str:
    """A night's worktree has the same folder name as the project."""
    if sibling.root.name != here.root.name:
        return sibling.root.name
    return sibling.git.current_branch() or str(sibling.root)


def _block_lines(block: Block, say: Language) -> Iterator[str]:
    yield from (
        f"  {label(part, say)}{text}" for part, text in block.parts.items() if not (part == "deadline" and block.due)
    )
    yield from (f"  {option_text(option, say)}" for option in block.options)
    yield from (f"  {clip(note, 200)}" for note in block.notes)


def _lines(state: State, number: int, question: Question) -> Iterator[str]:
    say, block = state.say, question.block
    tags = [say("[overdue]")] if questions.is_overdue(state, block) else []
    if question.home is not state:
        tags.append(say("[in {worktree}]", worktree=_name_of(question.home, state)))
    yield " ".join((f"{number}. {block.title}{due_text(block.due, say)}", *tags))
    yield from _block_lines(block, say)
    if question.earlier:
        day = times.local_day(question.earlier["at"])
        yield say.render(noted(f"  {label('before', say)}{text_of(question.earlier, 'answer')}", day))
    if (found := questions.marks(block)) and not questions.edited_at_night(question.home):
        yield "  " + say("Ticked in the file: {answer}", answer=" + ".join(each.letter or each.text for each in found))
