"""A question keeps its number for good, and no other gets it. The card lends one where that is not enough."""

from collections import Counter
from collections.abc import Sequence

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.messages import msg
from shiftkit.base.text import some_of
from shiftkit.team.decisions.blocks import read_blocks
from shiftkit.team.decisions.questions import ANSWER, ASK, Question, everywhere
from shiftkit.workspace.state import State

_SEEN = "card.json"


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
    written = (block.number for each in (state, *state.siblings) for block in read_blocks(each.status))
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
