"""A question keeps its number for good, and no other gets it. The card lends one where that is not enough."""

from collections import Counter
from collections.abc import Sequence

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.text import some_of
from shiftkit.owner.decisions.blocks import read_blocks
from shiftkit.owner.decisions.questions import ANSWER, ASK, Question, everywhere
from shiftkit.workspace.workspace import Workspace

_SEEN = "card.json"


def _seen(ws: Workspace) -> dict[int, str]:
    """What each number stood for when it was last shown."""
    return {int(number): str(name) for number, name in ws.local.load(_SEEN).items() if number.isdecimal()}


def remember(ws: Workspace, shown: dict[int, str]) -> None:
    """Outside git, so that another branch in this working tree does not use these numbers again."""
    seen = _seen(ws)
    if seen | shown != seen:
        ws.local.try_save(_SEEN, {str(number): name for number, name in (seen | shown).items()})


def next_number(ws: Workspace) -> int:
    recorded = (record.get("number") for kind in (ASK, ANSWER) for record in everywhere(ws, kind))
    written = (block.number for each in (ws, *ws.siblings) for block in read_blocks(each.status))
    return 1 + max((each for each in (*recorded, *written, *_seen(ws)) if isinstance(each, int)), default=0)


def _holders(ws: Workspace, questions: Sequence[Question]) -> list[Question]:
    """The questions that their written number can mean. This working tree's file comes first."""
    here = {question.block.number for question in questions if question.home is ws}
    return [each for each in questions if each.block.number and (each.home is ws or each.block.number not in here)]


def in_use(ws: Workspace, questions: Sequence[Question]) -> set[int]:
    """The numbers that these questions have, or were lent."""
    names = {question.id for question in questions}
    lent = {number for number, name in _seen(ws).items() if name in names}
    return lent | {question.block.number for question in questions if question.block.number}


def for_card(ws: Workspace, questions: Sequence[Question], shown: int) -> list[int]:
    """The numbers of the first `shown` questions, which are remembered."""
    holders, seen, fresh = _holders(ws, questions), _seen(ws), next_number(ws)
    written = Counter(question.block.number for question in holders)
    own = {each.id: each.block.number for each in holders if written[each.block.number] == 1}
    lent = {name: number for number, name in seen.items() if number not in written}
    numbers = {}
    for question in questions[:shown]:
        number = own.get(question.id) or lent.get(question.id) or fresh
        fresh += number == fresh
        numbers[number] = question.id
    remember(ws, numbers)
    return list(numbers)


def meant_by(ws: Workspace, questions: Sequence[Question], number: int) -> str:
    """The id of the only question, open or answered, that the owner can have seen under this number."""
    names = {question.id for question in _holders(ws, questions) if question.block.number == number}
    names.update(name for each, name in _seen(ws).items() if each == number)
    names = names or {str(each.get("question")) for each in everywhere(ws, ANSWER) if each.get("number") == number}
    if not names:
        raise BadInput(f"no open question has the number {number}; `shiftkit decide` shows them", code="unknown_id")
    if len(names) > 1:
        raise Refused(
            f"{number} can mean more than one question ({some_of(sorted(names))}); "
            "show the owner a new card with `shiftkit decide`, or answer by id",
            code="ambiguous",
        )
    return names.pop()
