"""`project.decisions`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from shiftkit.base.errors import Refused
from shiftkit.base.terms import likeness, terms
from shiftkit.base.text import as_texts, clip
from shiftkit.owner.decisions import numbers, questions
from shiftkit.owner.decisions.asking import already_open, answered_before, ask_in
from shiftkit.owner.decisions.blocks import read_blocks
from shiftkit.owner.decisions.card import Card, block_lines, card
from shiftkit.owner.decisions.deciding import book_replies
from shiftkit.owner.decisions.layout import due_text
from shiftkit.store.records import Record, text_of, texts_of
from shiftkit.workspace.authority import owner_authority
from shiftkit.workspace.transaction import Transaction, write
from shiftkit.workspace.workspace import Workspace

_NEARLY_THE_SAME = 0.6


class Asked(NamedTuple):
    id: str
    number: int | None
    lines: tuple[str, ...]


class Answer(NamedTuple):
    """`id` is the fact that holds the decision. `letter` is None for an answer in words."""

    id: str
    question: str
    title: str
    letter: str | None
    answer: str
    authority: str


class Decided(NamedTuple):
    """`id` is the first answer's."""

    id: str
    answers: tuple[Answer, ...]
    lines: tuple[str, ...]


class Decisions:
    def __init__(self, workspace: Callable[[], Workspace]) -> None:
        self._workspace = workspace

    def ask(
        self,
        title: str,
        *,
        details: str | None = None,
        decide: str | None = None,
        options: Sequence[str] = (),
        recommend: str | None = None,
        why: str | None = None,
        due: str | None = None,
        again: bool = False,
        idempotency_key: str | None = None,
    ) -> Asked:
        """Add a question to STATUS.md. The recommended option becomes A. One that was answered needs `again`."""
        ws = self._workspace()
        with write(ws, key=idempotency_key, request=[title, details, decide, options, recommend, why, due]) as tx:
            if tx.repeat:
                return asked(tx, tx.repeat)
            same, earlier = already_open(ws, title), answered_before(ws, title)
            if earlier and not again and not same:
                raise Refused(
                    f"the owner answered this on {earlier['at'][:10]}: {clip(text_of(earlier, 'answer'), 80)} "
                    f"({earlier.get('fact')}); if things have changed, say how in --details and pass --again",
                    code="answered",
                )
            record = ask_in(
                tx, title, details=details, decide=decide, options=options, recommend=recommend, why=why, due=due
            )
            if same and same is not record and not again:
                raise Refused(
                    f"{same['id']} already asks this; edit it in {ws.paths.status}, or pass --again", code="open"
                )
            if not earlier:
                _remark_on_likeness(tx, title)
            return asked(tx, record if record is same else tx.keyed(record))

    def card(self, *, all: bool = False) -> Card:
        """The four most urgent questions, here and in sibling worktrees."""
        return card(self._workspace(), everything=all)

    def decide(
        self, answers: str | Sequence[str], *, quote: str | None = None, idempotency_key: str | None = None
    ) -> Decided:
        """Book the owner's answers, such as `1A 2C` or `3: only after June`: all of them, or none."""
        ws = self._workspace()
        typed = as_texts(answers)
        authority = owner_authority(ws, "answer a decision", quote)
        with write(ws, key=idempotency_key, request=[typed, quote]) as tx:
            if tx.repeat:
                wanted = (*texts_of(tx.repeat, "together"), tx.repeat["id"])
                records = [each for each in questions.everywhere(ws, questions.ANSWER) if each["id"] in wanted]
            else:
                records = book_replies(tx, typed, authority)
                if new := [each for each in records if each in ws.trail.added]:
                    others = [each["id"] for each in records if each is not new[-1]]
                    tx.keyed(new[-1]).update({"together": others} if others and idempotency_key else {})
            lines = (f"{text_of(each, 'summary')} ({each.get('fact')})" for each in records)
            return Decided(text_of(records[0], "fact"), tuple(map(_as_answer, records)), (*lines, *tx.remarks))


def asked(tx: Transaction, record: Record) -> Asked:
    say = tx.ws.say
    block = next((each for each in read_blocks(tx.status) if each.id == record["id"]), None)
    lines = [say("Asked ", "已提问 ") + record["id"]]
    if block and block.number:
        numbers.remember(tx.ws, {block.number: block.id})
        lines += [f"{block.number}. {block.title}{due_text(block.due, say)}", *block_lines(block, say)]
    return Asked(record["id"], record.get("number"), (*lines, *tx.remarks))


def _remark_on_likeness(tx: Transaction, title: str) -> None:
    wanted = set(terms(title))
    for earlier in questions.answers(tx.ws).values():
        if likeness(wanted, set(terms(text_of(earlier, "title")))) >= _NEARLY_THE_SAME:
            lead = tx.ws.say("A similar question was answered. ", "类似的问题已有答复。")
            tx.remarks.append(f"{lead}{text_of(earlier, 'summary')} ({earlier.get('fact')})")


def _as_answer(record: Record) -> Answer:
    fact, question, title, letter, answer, authority = (
        text_of(record, key) for key in ("fact", "question", "title", "letter", "answer", "authority")
    )
    return Answer(fact, question, title, letter or None, answer, authority)
