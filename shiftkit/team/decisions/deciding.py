"""From what the owner said to the questions that it answers."""

import re
from collections.abc import Sequence

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.messages import msg
from shiftkit.base.phrases import names
from shiftkit.base.quoting import shell_word
from shiftkit.base.records import Record, find, text_of, texts_of
from shiftkit.base.text import clip, normalized
from shiftkit.status.document import Document
from shiftkit.status.outline import HEADINGS
from shiftkit.team.decisions import card, questions, replies
from shiftkit.team.decisions.answering import record_answer
from shiftkit.team.decisions.blocks import read_blocks
from shiftkit.team.decisions.layout import AS_RECOMMENDED, render
from shiftkit.team.decisions.questions import Choice, Question
from shiftkit.team.wording import TICKED
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.state import State


def record_replies(changes: Changes, typed: Sequence[str], authority: Record) -> list[Record]:
    """The record of each answer. One that was already given is not recorded again."""
    waiting = questions.waiting(changes.state)
    said = replies.parse(typed, card.in_use(changes.state, waiting))
    if len(said) == 1 and not said[0].which and re.fullmatch(AS_RECOMMENDED, words := normalized(said[0].words)):
        # With no number, it can only mean the one question there is, or expressly all of them.
        meant = waiting if len(waiting) == 1 or words.startswith(("都", "全", "all")) else []
        said = [replies.Said(each.id, words) for each in meant] or said
    names = [_question(changes.state, each.which).id for each in said]
    if len(set(names)) < len(names):
        raise BadInput(msg("one question is answered twice; ask the owner which answer holds"))
    return [_answer(changes, name, each.words, authority) for name, each in zip(names, said, strict=True)]


def _question(state: State, which: str) -> Question:
    """An open question, or one that has its answer, as it was asked."""
    waiting, answered = questions.waiting(state), questions.answers(state)
    if which.isdecimal():
        name = card.meant_by(state, waiting, int(which))
    elif which:
        known = [{"id": name} for name in (*(each.id for each in waiting), *answered)]
        name = find(known, which, msg("question"), "shiftkit decide --json")["id"]
    else:
        raise BadInput(
            msg('start with the number of the question, as in `shiftkit decide 1A` or `shiftkit decide 1 "..."`')
        )
    if found := next((each for each in waiting if each.id == name), None):
        return found
    if name not in answered:
        file = state.paths.status
        reason = msg("question {which} is no longer in {file}; see `shiftkit decide`", which=which, file=file)
        raise Refused(reason, code="gone")
    return _as_answered(state, answered[name])


def _answer(changes: Changes, name: str, words: str, authority: Record) -> Record:
    question = _question(changes.state, name)
    choice, earlier = _choice(question, words), question.earlier
    # The owner's own word may confirm or overrule a tick.
    if earlier and earlier.get("authority") != TICKED and not any(b.id == name for b in read_blocks(changes.status)):
        if choice.text == earlier.get("answer"):
            return earlier
        reason = msg(
            "{title} was answered: {answer}; to change that, use `shiftkit fact correct {fact}` or `shiftkit "
            "ask --again`",
            title=repr(clip(question.block.title, 60)),
            answer=clip(text_of(earlier, "answer"), 60),
            fact=shell_word(earlier.get("fact")),
        )
        raise Refused(reason, code="answered")
    return record_answer(changes, question, choice, authority)


def _choice(question: Question, words: str) -> Choice:
    block = question.block
    choice = questions.choose(block, words.rstrip(",，"))
    letter = normalized(choice.text)
    if not choice.letter and re.fullmatch(AS_RECOMMENDED, letter):
        raise BadInput(msg("{title} has no recommendation; answer in words", title=repr(clip(block.title, 60))))
    if not choice.letter and len(letter) == 1 and letter.isascii() and letter.isalpha():
        got = {"title": repr(clip(block.title, 60)), "letter": letter.upper()}
        if offered := names(option.letter for option in block.options):
            raise BadInput(msg("{title} has no option {letter}; it has {offered}", offered=offered, **got))
        raise BadInput(msg("{title} has no option {letter}; it has no options; answer in words", **got))
    return choice


def _as_answered(state: State, answer: Record) -> Question:
    """A question that has left the file, read back from its records."""
    name = text_of(answer, "question")
    asked = questions.as_asked(state, name)
    lines = texts_of(answer, "lines") or (render(asked, state.file_language) if asked else ())
    found = read_blocks(Document("\n".join((f"## {HEADINGS['decisions'][0]}", *lines, ""))))
    if not found:
        reason = msg("{name} was answered: {answer}", name=name, answer=clip(text_of(answer, "answer"), 80))
        raise Refused(reason, code="answered")
    return Question(found[0]._replace(id=name, item=found[0].item._replace(end=0)), state, False, answer)
