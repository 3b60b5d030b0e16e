"""`project.decisions`. It stands above `decisions` and `spend`, since an answer can authorise spending."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

from shiftkit.base import times
from shiftkit.base.errors import Refused
from shiftkit.base.messages import msg
from shiftkit.base.phrases import noted
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.terms import likeness, terms
from shiftkit.base.text import as_texts, clip
from shiftkit.team.decisions import questions
from shiftkit.team.decisions.asking import already_open, answered_before, ask_in
from shiftkit.team.decisions.card import Asked, DecisionCard, asked, card
from shiftkit.team.decisions.deciding import record_replies
from shiftkit.team.wording import Authority
from shiftkit.workspace.authority import owner_authority
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write
from shiftkit.workspace.folds.ledger import edits_in
from shiftkit.workspace.state import State

_NEARLY_THE_SAME = 0.6


class Answer(NamedTuple):
    """`id` is the fact that holds the decision. `letter` is None for an answer in words."""

    id: str
    question: str
    title: str
    letter: str | None
    answer: str
    authority: Authority


class Decided(NamedTuple):
    """`id` is the first answer's. `dropped` has the steps that an answer removed."""

    id: str
    answers: tuple[Answer, ...]
    lines: tuple[str, ...]
    dropped: tuple[str, ...] = ()


class Decisions:
    def __init__(self, read: Callable[[], State]) -> None:
        self._read = read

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
        request = [title, details, decide, options, recommend, why, due]
        with write(self._read(), key=idempotency_key, request=request) as changes:
            if changes.repeat:
                return asked(changes, changes.repeat)
            same, earlier = already_open(changes.state, title), answered_before(changes.state, title)
            if earlier and not again and not same:
                reason = msg(
                    "the owner answered this on {day}: {answer} ({fact}); "
                    "if things have changed, say how in --details and pass --again",
                    day=times.local_day(earlier["at"]),
                    answer=clip(text_of(earlier, "answer"), 80),
                    fact=earlier.get("fact"),
                )
                raise Refused(reason, code="answered")
            record = ask_in(
                changes, title, details=details, decide=decide, options=options, recommend=recommend, why=why, due=due
            )
            if same and same is not record and not again:
                where = {"id": same["id"], "file": changes.state.paths.status}
                reason = msg("{id} already asks this; edit it in {file}, or pass --again", **where)
                raise Refused(reason, code="open")
            if not earlier:
                _remark_on_likeness(changes, title)
            record = record if record is same else changes.keyed(record)
        return asked(changes, record)

    def card(self, *, all: bool = False) -> DecisionCard:
        """The four most urgent questions, here and in sibling worktrees."""
        return card(self._read(), everything=all)

    def decide(
        self, answers: str | Sequence[str], *, quote: str | None = None, idempotency_key: str | None = None
    ) -> Decided:
        """Record the owner's answers, such as `1A 2C` or `3: only after June`: all of them, or none."""
        state = self._read()
        typed = as_texts(answers)
        authority = owner_authority(state, msg("answer a decision"), quote)
        with write(state, key=idempotency_key, request=[typed, quote]) as changes:
            if changes.repeat:
                wanted = (*texts_of(changes.repeat, "together"), changes.repeat["id"])
                given = questions.everywhere(changes.state, questions.ANSWER)
                records = [each for each in given if each["id"] in wanted]
            else:
                records = record_replies(changes, typed, authority)
                for record in records:
                    _grant_if_proposed(changes, record, authority)
                if new := [each for each in records if each in changes.state.trail.added]:
                    keyed = changes.keyed(new[-1])
                    if idempotency_key and (others := [each["id"] for each in records if each is not keyed]):
                        keyed["together"] = others
        lines = (changes.state.say.render(noted(text_of(each, "summary"), text_of(each, "fact"))) for each in records)
        edits = edits_in(changes.state.trail.added)
        dropped = tuple(edit.text for edit in edits if (edit.op, edit.role) == ("drop", "next") and not edit.hand)
        answered = tuple(map(_as_answer, records))
        return Decided(text_of(records[0], "fact"), answered, (*lines, *changes.remarks), dropped)


def _grant_if_proposed(changes: Changes, answer: Record, authority: Record) -> None:
    proposal = questions.as_asked(changes.state, text_of(answer, "question"))
    if "spend" in proposal and answer["id"] in changes.drafted:
        from shiftkit.team.spend.recording import follow_answer

        follow_answer(changes, proposal, answer, authority)


def _remark_on_likeness(changes: Changes, title: str) -> None:
    wanted = set(terms(title))
    for earlier in questions.answers(changes.state).values():
        if likeness(wanted, set(terms(text_of(earlier, "title")))) >= _NEARLY_THE_SAME:
            decision = noted(text_of(earlier, "summary"), text_of(earlier, "fact"))
            changes.remarks.append(changes.state.say("A similar question was answered. {decision}", decision=decision))


def _as_answer(record: Record) -> Answer:
    fact, question, title, letter, answer, authority = (
        text_of(record, key) for key in ("fact", "question", "title", "letter", "answer", "authority")
    )
    return Answer(fact, question, title, letter or None, answer, cast(Authority, authority))
