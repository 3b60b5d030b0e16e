"""From what the owner said to the questions that it answers."""

from collections.abc import Sequence

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.text import clip, normalized
from shiftkit.owner.decisions import numbers, questions, replies
from shiftkit.owner.decisions.answering import book_answer
from shiftkit.owner.decisions.blocks import read_blocks
from shiftkit.owner.decisions.layout import render
from shiftkit.owner.decisions.questions import Choice, Question
from shiftkit.owner.wording import TICKED
from shiftkit.status.document import Document
from shiftkit.status.outline import HEADINGS
from shiftkit.store.records import Record, find, text_of, texts_of
from shiftkit.workspace.transaction import Transaction
from shiftkit.workspace.workspace import Workspace


def book_replies(tx: Transaction, typed: Sequence[str], authority: Record) -> list[Record]:
    """The record of each answer. One that was already given is not booked again."""
    said = replies.parse(typed, numbers.in_use(tx.ws, questions.waiting(tx.ws)))
    names = [_question(tx.ws, each.which).id for each in said]
    if len(set(names)) < len(names):
        raise BadInput("one question is answered twice; ask the owner which answer holds")
    return [_answer(tx, name, each.words, authority) for name, each in zip(names, said, strict=True)]


def _question(ws: Workspace, which: str) -> Question:
    """An open question, or one that has its answer, as it was asked."""
    waiting, answered = questions.waiting(ws), questions.answers(ws)
    if which.isdecimal():
        name = numbers.meant_by(ws, waiting, int(which))
    elif which:
        known = [{"id": name} for name in (*(each.id for each in waiting), *answered)]
        name = find(known, which, "question", "shiftkit decide --json")["id"]
    else:
        raise BadInput('start with the number of the question, as in `shiftkit decide 1A` or `shiftkit decide 1 "..."`')
    if found := next((each for each in waiting if each.id == name), None):
        return found
    if name not in answered:
        raise Refused(f"question {which} is no longer in {ws.paths.status}; see `shiftkit decide`", code="gone")
    return _as_answered(ws, answered[name])


def _answer(tx: Transaction, name: str, words: str, authority: Record) -> Record:
    question = _question(tx.ws, name)
    choice, earlier = _choice(question, words), question.earlier
    # The owner's own word may confirm or overrule a tick.
    if earlier and earlier.get("authority") != TICKED and not any(b.id == name for b in read_blocks(tx.status)):
        if choice.text == earlier.get("answer"):
            return earlier
        raise Refused(
            f"{clip(question.block.title, 60)!r} was answered: {clip(text_of(earlier, 'answer'), 60)}; "
            f"to change that, use `shiftkit fact correct {earlier.get('fact')}` or `shiftkit ask --again`",
            code="answered",
        )
    record = book_answer(tx, question, choice, authority)
    proposal = questions.as_asked(tx.ws, name)
    if "spend" in proposal:
        from shiftkit.owner.spend.proposal import follow_answer

        follow_answer(tx, proposal, record, authority)
    return record


def _choice(question: Question, words: str) -> Choice:
    block = question.block
    choice = questions.choose(block, words.rstrip(",，"))
    letter = normalized(choice.text)
    if not choice.letter and len(letter) == 1 and letter.isascii() and letter.isalpha():
        offered = ", ".join(option.letter for option in block.options) or "no options; answer in words"
        raise BadInput(f"{clip(block.title, 60)!r} has no option {letter.upper()}; it has {offered}")
    return choice


def _as_answered(ws: Workspace, answer: Record) -> Question:
    """A question that has left the file, read back from its records."""
    name = text_of(answer, "question")
    asked = questions.as_asked(ws, name)
    lines = texts_of(answer, "lines") or (render(asked, ws.file_language) if asked else ())
    found = read_blocks(Document("\n".join((f"## {HEADINGS['decisions'][0]}", *lines, ""))))
    if not found:
        raise Refused(f"{name} was answered: {clip(text_of(answer, 'answer'), 80)}", code="answered")
    return Question(found[0]._replace(id=name, item=found[0].item._replace(end=0)), ws, False, answer)
