"""The questions that wait: STATUS.md says which are there, and the trail which were answered."""

import re
from functools import partial
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.records import Record, text_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import normalized, one_line
from shiftkit.status.document import Document
from shiftkit.status.outline import HEADINGS
from shiftkit.team.decisions.blocks import QuestionBlock, read_blocks
from shiftkit.team.decisions.layout import AS_RECOMMENDED, day_of, render
from shiftkit.workspace.authority import NIGHT_MARK, at_night
from shiftkit.workspace.state import State

ASK, ANSWER = "question.ask", "question.answer"


class Choice(NamedTuple):
    """An answer. `letter` is empty for one given only in words."""

    letter: str
    text: str


class Question(NamedTuple):
    """`ours` is false in a list that someone keeps under a heading of their own, which is never rewritten.

    `branch` names the unmerged branch that asked it. Its `home` then has only such questions for a status file.
    """

    block: QuestionBlock
    home: State
    ours: bool
    earlier: Record | None
    branch: str | None = None

    @property
    def id(self) -> str:
        return self.block.id


def everywhere(state: State, kind: str) -> list[Record]:
    """The records of this kind here and elsewhere, in order."""
    return state.known.of_kind(kind)


def as_asked(state: State, name: str) -> Record:
    """The record that asked this question. Empty for one that was typed."""
    return next((record for record in everywhere(state, ASK) if record["id"] == name), {})


def answers(state: State) -> dict[str, Record]:
    """The latest answer to each question."""
    given = everywhere(state, ANSWER)
    replaced = {text_of(record, "replaces") for record in given}
    return {text_of(record, "question"): record for record in given if record["id"] not in replaced}


def in_file(state: State) -> list[Question]:
    """The questions in this working tree's STATUS.md, answered or not."""
    return _in_file(state, answers(state))


def _in_file(home: State, answered: dict[str, Record]) -> list[Question]:
    mapped = (heading for heading, role in home.outlines.headings.items() if role == "decisions")
    names = [normalized(name) for name in (*HEADINGS["decisions"], *mapped)]
    sections = home.status.sections("decisions")
    own = [each for each in sections if any(name in normalized(each.heading) for name in names)]

    def is_ours(block: QuestionBlock) -> bool:
        return block.marked or any(each.start <= block.item.start < each.end for each in own)

    today = home.now.astimezone().date()
    blocks = (b._replace(due=b.due or day_of(b.parts.get("deadline", ""), today)) for b in read_blocks(home.status))
    return [Question(block, home, is_ours(block), answered.get(block.id)) for block in blocks]


def choose(block: QuestionBlock, words: str) -> Choice:
    """The option that these words name by letter, by text or as recommended; otherwise the words themselves."""
    wanted = normalized(words).rstrip(".。")
    if re.fullmatch(AS_RECOMMENDED, wanted):
        advised = (Choice(option.letter, option.text) for option in block.options if option.recommended)
        return next(advised, Choice("", block.parts.get("recommendation", words)))
    for letter, text, *_ in block.options:
        spellings = [normalized(each) for each in (letter, text, f"{letter}. {text}", f"{letter} {text}")]
        if wanted.removeprefix("选") in spellings or wanted == normalized(text):
            return Choice(letter, text)
        if hedged := re.match(rf"{re.escape(letter)}(?:[,;，；]\s*|\s*(?=(?:but|only if)\b|但))(?=\S\S)", words):
            # The letter means nothing once the question has left the file. With no letter, no option takes effect.
            return Choice("", f"{text}; {words[hedged.end() :]}")
    return Choice("", words)


def marks(block: QuestionBlock) -> list[Choice]:
    """What the file says in answer. More than one is a question back."""
    named = [*(letter for _, letter in block.ticks), *(words for _, words in block.answers)]
    choices = list(dict.fromkeys(choose(block, words) for words in named))
    lettered = [choice for choice in choices if choice.letter]
    if len(lettered) > 1 or not choices:
        return lettered
    said = (*(choice.text for choice in choices), *block.conditions)
    return [Choice(lettered[0].letter if lettered else "", "; ".join(said))]


def ticked(question: Question) -> Choice | None:
    """The answer in the file that is ready to be recorded."""
    found = marks(question.block)
    return found[0] if question.ours and not question.earlier and len(found) == 1 else None


def is_leftover(state: State, question: Question) -> bool:
    """Whether the block only repeats a question that has its answer, as after a merge."""
    block, earlier = question.block, question.earlier
    if earlier is None:
        return False
    if not question.ours:
        return True
    found = [choice.text for choice in marks(block)]
    if found == [text_of(earlier, "answer")]:
        return all(note in text_of(earlier, "summary") for note in block.notes)
    # Without an id, it may be someone asking again on purpose.
    return not found and not block.notes and (block.marked or earlier not in state.trail.of_kind(ANSWER))


def edited_at_night(state: State) -> bool:
    """Also true past the deadline of a night that nobody has ended, until the file is edited again."""
    if at_night(state):
        return True
    until, file = times.parse_stamp(state.local.load(NIGHT_MARK).get("until")), state.path(state.paths.status)
    return until is not None and file.exists() and file.stat().st_mtime <= until.timestamp()


def waiting(state: State, *, typed_elsewhere: bool = True) -> list[Question]:
    """The open questions here, in sibling worktrees and on unmerged branches, the earliest deadline first."""
    answered = answers(state)
    here = _in_file(state, answered)
    found = [question for question in here if not is_leftover(state, question)]
    # One that was asked here and is no longer in this file was deleted here.
    seen = {question.id for question in here} | {record["id"] for record in state.trail.of_kind(ASK)} | answered.keys()
    for sibling in state.other_trees:
        if typed_elsewhere or any(record["id"] not in seen for record in sibling.trail.of_kind(ASK)):
            new = [question for question in _in_file(sibling, answered) if question.id not in seen]
            seen.update(question.id for question in new)
            found += [question for question in new if question.block.marked or (typed_elsewhere and question.ours)]
    found += _on_branches(state, seen)
    unique = {question.id: question for question in reversed(found)}
    return sorted((each for each in found if unique[each.id] is each), key=lambda each: each.block.sort_day)


def _on_branches(state: State, seen: set[str]) -> list[Question]:
    """As they were asked."""
    branches, lines = {}, [f"## {HEADINGS['decisions'][0]}"]
    for branch in state.known.branches:
        for asked in branch.trail.of_kind(ASK):
            if asked["id"] in branch.open_questions and asked["id"] not in seen:
                branches[asked["id"]] = branch.name
                lines += (one_line(mask(line)) for line in render(asked, state.file_language))
    if not branches:
        return []
    home = state.planned(status=Document("\n".join([*lines, ""]), partial(state.outlines.of, "other branches")))
    return [each._replace(branch=branches[each.id]) for each in _in_file(home, {}) if each.id in branches]


def is_overdue(state: State, block: QuestionBlock) -> bool:
    return bool(block.due) and block.due < state.now.astimezone().date().isoformat()
