"""The card: the few questions that the owner should answer next, and their numbers.

A question keeps its number for good, and no other gets it. The card lends one where that is not enough.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.messages import Language, msg
from shiftkit.base.phrases import noted
from shiftkit.base.records import Record, text_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip, some_of
from shiftkit.team.decisions import questions
from shiftkit.team.decisions.blocks import QuestionBlock, read_blocks
from shiftkit.team.decisions.layout import QuestionOption, due_text, label, option_text
from shiftkit.team.decisions.questions import ANSWER, ASK, Question, everywhere
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.state import State

CARD_SIZE = 4
_SEEN = "card.json"


class CardQuestion(NamedTuple):
    """`worktree` is set for a question that waits in a sibling worktree, and `branch` for one on an unmerged branch."""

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
    branch: str | None = None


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
        remember(changes.state, {block.number: block.id})
        lines += [f"{block.number}. {block.title}{due_text(block.due, say)}", *_block_lines(block, say)]
    return Asked(record["id"], record.get("number"), (*lines, *changes.remarks))


def card(state: State, *, everything: bool = False) -> DecisionCard:
    say, waiting = state.say, questions.waiting(state)
    if not questions.edited_at_night(state):
        # Those answered in the file go last: they only wait to be recorded.
        waiting.sort(key=lambda each: each.home is state and bool(questions.ticked(each)))
    listed = waiting if everything else waiting[:CARD_SIZE]
    numbered = list(zip(for_card(state, waiting, len(listed)), listed, strict=False))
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
        None if question.home.root == state.root else str(question.home.root),
        question.branch,
    )


def _name_of(sibling: State, here: State) -> str:
    """A night's worktree has the same folder name as the project."""
    if sibling.root.name != here.root.name:
        return sibling.root.name
    return sibling.git.current_branch() or str(sibling.root)


def _block_lines(block: QuestionBlock, say: Language) -> Iterator[str]:
    yield from (
        f"  {label(part, say)}{text}" for part, text in block.parts.items() if not (part == "deadline" and block.due)
    )
    yield from (f"  {option_text(option, say)}" for option in block.options)
    yield from (f"  {clip(note, 200)}" for note in block.notes)


def _lines(state: State, number: int, question: Question) -> Iterator[str]:
    say, block = state.say, question.block
    tags = [say("[overdue]")] if questions.is_overdue(state, block) else []
    if question.branch:
        tags.append(say("[on {branch}]", branch=question.branch))
    elif question.home is not state:
        tags.append(say("[in {worktree}]", worktree=_name_of(question.home, state)))
    yield " ".join((f"{number}. {block.title}{due_text(block.due, say)}", *tags))
    yield from _block_lines(block, say)
    if question.earlier:
        day = times.local_day(question.earlier["at"])
        yield say.render(noted(f"  {label('before', say)}{text_of(question.earlier, 'answer')}", day))
    if (found := questions.marks(block)) and not questions.edited_at_night(question.home):
        yield "  " + say("Ticked in the file: {answer}", answer=" + ".join(each.letter or each.text for each in found))


def _seen(state: State) -> dict[int, str]:
    """What each number stood for when it was last shown."""
    return {int(number): str(name) for number, name in state.local.load(_SEEN).items() if number.isdecimal()}


def remember(state: State, shown: dict[int, str]) -> None:
    """Outside git, so that another branch in this working tree does not use these numbers again."""
    seen = _seen(state)
    if seen | shown != seen:
        state.local.try_save(_SEEN, {str(number): name for number, name in (seen | shown).items()})


def next_number(state: State) -> int:
    recorded = (record.get("number") for kind in (ASK, ANSWER) for record in everywhere(state, kind))
    written = (block.number for each in (state, *state.other_trees) for block in read_blocks(each.status))
    return 1 + max((each for each in (*recorded, *written, *_seen(state)) if isinstance(each, int)), default=0)


def _holders(state: State, questions: Sequence[Question]) -> list[Question]:
    """The questions that their written number can mean. This working tree's file comes first."""
    here = {question.block.number for question in questions if question.home is state}
    return [each for each in questions if each.block.number and (each.home is state or each.block.number not in here)]


def in_use(state: State, questions: Sequence[Question]) -> set[int]:
    """The numbers that these questions have, or were lent."""
    names = {question.id for question in questions}
    lent = {number for number, name in _seen(state).items() if name in names}
    return lent | {question.block.number for question in questions if question.block.number}


def for_card(state: State, questions: Sequence[Question], shown: int) -> list[int]:
    """The numbers of the first `shown` questions, which are remembered."""
    holders, seen, fresh = _holders(state, questions), _seen(state), next_number(state)
    written = Counter(question.block.number for question in holders)
    own = {each.id: each.block.number for each in holders if written[each.block.number] == 1}
    lent = {name: number for number, name in seen.items() if number not in written}
    numbers = {}
    for question in questions[:shown]:
        number = own.get(question.id) or lent.get(question.id) or fresh
        if number == fresh:
            fresh += 1
        numbers[number] = question.id
    remember(state, numbers)
    return list(numbers)


def meant_by(state: State, questions: Sequence[Question], number: int) -> str:
    """The id of the only question, open or answered, that the owner can have seen under this number."""
    names = {question.id for question in _holders(state, questions) if question.block.number == number}
    names.update(name for each, name in _seen(state).items() if each == number)
    names = names or {str(each.get("question")) for each in everywhere(state, ANSWER) if each.get("number") == number}
    if not names:
        reason = msg("no open question has the number {number}; `shiftkit decide` shows them", number=number)
        raise BadInput(reason, code="unknown_id")
    if len(names) > 1:
        reason = msg(
            "{number} can mean more than one question ({ids}); show the owner a new card with `shiftkit "
            "decide`, or answer by id",
            number=number,
            ids=some_of(sorted(names)),
        )
        raise Refused(reason, code="ambiguous")
    return names.pop()
