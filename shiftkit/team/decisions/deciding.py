"""From what the owner types after `decide`, such as `1A 2C` or `2 only after June`, to the questions it answers."""

import re
import unicodedata
from collections.abc import Container, Sequence
from typing import NamedTuple

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.messages import msg
from shiftkit.base.phrases import names
from shiftkit.base.records import Record, find, text_of, texts_of
from shiftkit.base.text import clip, normalized, one_line, shell_word
from shiftkit.status.document import Document
from shiftkit.status.outline import HEADINGS
from shiftkit.team.decisions import card, questions
from shiftkit.team.decisions.answering import record_answer
from shiftkit.team.decisions.blocks import read_blocks
from shiftkit.team.decisions.layout import AS_RECOMMENDED, render
from shiftkit.team.decisions.questions import Choice, Question
from shiftkit.team.wording import TICKED
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.state import State

_WHICH = r"#?(\d{1,6}(?!\d)|[qQ]-[0-9a-z]+)"
_BETWEEN = r"[\s.:=)\-．：＝）、]*"
_PAIR = rf"#?(\d{{1,6}}){_BETWEEN}(?:选\s*)?([A-Za-z])(?![A-Za-z])[\s,;、。.]*"


def record_replies(changes: Changes, typed: Sequence[str], authority: Record) -> list[Record]:
    """The record of each answer. One that was already given is not recorded again."""
    waiting = questions.waiting(changes.state)
    said = parse(typed, card.in_use(changes.state, waiting))
    if len(said) == 1 and not said[0].which and re.fullmatch(AS_RECOMMENDED, words := normalized(said[0].words)):
        # With no number, it can only mean the one question there is, or expressly all of them.
        meant = waiting if len(waiting) == 1 or words.startswith(("都", "全", "all")) else []
        said = [Said(each.id, words) for each in meant] or said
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


class Said(NamedTuple):
    """`which` is a number, an id, or empty when the words name no question."""

    which: str
    words: str


def parse(arguments: Sequence[str], numbers: Container[int] = ()) -> list[Said]:
    """`1 wait 2 weeks` is one answer, unless 2 is among the `numbers` of open questions: that is not guessed."""
    found: list[Said] = []
    for argument in (piece for each in arguments for part in _apart(each, numbers) for piece in _pieces(part)):
        narrow = unicodedata.normalize("NFKC", argument)
        last = found[-1] if found else None
        start = re.match(rf"{_WHICH}{_BETWEEN}(.*)", argument)
        if last and not last.words:
            found[-1] = last._replace(words=argument)
        elif re.fullmatch(f"(?:{_PAIR})+", narrow):
            found += [Said(number, letter) for number, letter in re.findall(_PAIR, narrow)]
        elif start and (last is None or _is_complete(last) or re.match(rf"{_WHICH}(?:[:=](?!\d)|\W?\s)", narrow)):
            found.append(Said(unicodedata.normalize("NFKC", start[1]), start[2]))
        elif last:
            if start and start[1].isdecimal() and start[1] != last.which and int(start[1]) in numbers:
                reason = msg(
                    "{number} may start another answer; put each answer in quotes of its own, as in "
                    '`shiftkit decide "{which}: ..." "{number}: ..."`',
                    number=start[1],
                    which=last.which,
                )
                raise BadInput(reason, code="ambiguous")
            found[-1] = last._replace(words=f"{last.words} {argument}")
        else:
            found.append(Said("", argument))
    if not found or not all(said.words for said in found):
        raise BadInput(msg('give each question its answer, as in `shiftkit decide 1A "2: only after June"`'))
    return found


def _apart(argument: str, numbers: Container[int]) -> list[str]:
    """`1 按建议；2 不接`: after a semicolon or a line break, an open question's number starts its answer."""
    parts: list[str] = []
    for piece in re.split(r"(?<=[;；\n])\s*(?=#?\d+[\s:：.、])", argument):
        if parts and int(re.findall(r"\d+", piece)[0]) not in numbers:
            parts[-1] += piece if parts[-1].endswith("；") else f" {piece}"
        else:
            parts.append(piece)
    return [one_line(part).rstrip(";；") for part in parts]


def _pieces(argument: str) -> list[str]:
    """`1A, 2 only after June` comes as one argument when it is passed on as the owner wrote it."""
    lead = re.match(r"(?:\d{1,6}[A-Za-zＡ-Ｚａ-ｚ][\s,;，；、]+)+(?=\d)", argument)
    return [piece for piece in ((lead[0].strip(), argument[lead.end() :]) if lead else (argument,)) if piece]


def _is_complete(said: Said) -> bool:
    return len(said.words.rstrip(",，")) == 1
