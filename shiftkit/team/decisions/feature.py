"""Questions in the report, the briefing and every write."""

from collections.abc import Iterator, Sequence

from shiftkit.base.errors import Place
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import Message, joined, msg, msg_plural
from shiftkit.base.phrases import word
from shiftkit.base.records import Record, text_of
from shiftkit.base.text import clip
from shiftkit.team.decisions import questions
from shiftkit.team.decisions.layout import due_text, render
from shiftkit.team.decisions.questions import ANSWER, ASK, Question
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.feature import Feature, RecordState, Shown
from shiftkit.workspace.state import State


class DecisionFeature(Feature):
    def findings(self, state: State) -> Iterator[Finding]:
        yield from _in_file(state)
        if waiting := _open(state):
            yield _of_waiting(state, waiting)

    def for_owner(self, state: State) -> int:
        # The count is committed, so it must not depend on what this clone has fetched.
        return sum(not each.branch for each in _open(state))

    def before_write(self, changes: Changes) -> None:
        from shiftkit.team.decisions.answering import record_file

        record_file(changes)

    def after_write(self, changes: Changes) -> None:
        from shiftkit.team.decisions.answering import disarm

        disarm(changes)

    def audit(self, state: State) -> list[Finding]:
        faults = (each for each in _in_file(state) if each.code in ("two_ticks", "question_returned"))
        return [each._replace(warning=True) for each in faults]

    def show(self, state: State, record: Record) -> Shown | None:
        if record["kind"] != ASK:
            return None
        history = [each for each in questions.everywhere(state, ANSWER) if each.get("question") == record["id"]]
        is_open = any(each.id == record["id"] for each in questions.waiting(state))
        stage: RecordState = "open" if is_open else "answered" if history else "removed"
        title = text_of(record, "summary")
        body = render(record, state.say)[1:]
        lines = (
            f"{record['id']} [{state.say.render(word(stage))}] {title}",
            *body,
            *(text_of(each, "summary") for each in history),
        )
        return Shown(record["id"], ASK, stage, title, record, (record, *history), lines)


def _open(state: State) -> list[Question]:
    waiting = questions.waiting(state, typed_elsewhere=False)
    return [each for each in waiting if not questions.ticked(each) or questions.edited_at_night(each.home)]


def _in_file(state: State) -> Iterator[Finding]:
    for question in questions.in_file(state):
        if question.ours and (finding := _of_block(state, question)):
            yield finding._replace(place=Place(state.paths.status, question.block.item.start + 1))


def _of_block(state: State, question: Question) -> Finding | None:
    block, found = question.block, questions.marks(question.block)
    title = clip(block.title, 60)
    if found and questions.edited_at_night(state):
        return None
    if earlier := question.earlier:
        answer = text_of(earlier, "answer")
        if earlier in state.trail.of_kind(ANSWER):
            text = msg("An answered question came back: {title} → {answer}", title=title, answer=answer)
            return Finding("question_returned", Urgency.RETURNED, text)
        place = state.known.place_of(earlier)
        text = msg("Answered on {place}: {title} → {answer}", place=place, title=title, answer=answer)
        return Finding("answered", Urgency.COLLISION, text)
    if found[1:]:
        letters = joined(msg(" and "), (choice.letter for choice in found))
        text = msg("Both {letters} are ticked; ask the owner which: {title}", letters=letters, title=title)
        return Finding("two_ticks", Urgency.COLLISION, text)
    if found:
        said = (found[0].text, *(note for note in block.notes if note not in block.conditions))
        answer = (f"{found[0].letter}. " if found[0].letter else "") + "; ".join(said)
        text = msg("Ticked in the file: {title} → {answer}", title=title, answer=answer)
        return Finding("ticked", Urgency.COLLISION, text)
    if block.notes and (block.marked or block.options):
        title, note = clip(title, 30), clip(block.notes[0], 50)
        text = msg('Typed under "{title}": {note} (an answer starts with `Answer:`)', title=title, note=note)
        return Finding("question_note", Urgency.QUESTION, text)
    return None


def _of_waiting(state: State, waiting: Sequence[Question]) -> Finding:
    first, count = waiting[0].block, len(waiting)
    which: str = Message(lambda say: clip(first.title.rstrip(":："), 70) + due_text(first.due, say))
    if waiting[0].branch:
        which = joined(" ", (which, msg("[on {branch}]", branch=waiting[0].branch)))
    if late := sum(questions.is_overdue(state, each.block) for each in waiting):
        which = msg("{names} +{left}", names=which, left=count - 1) if count > 1 else which
        text = msg_plural(
            "{count} overdue question: {which}; `shiftkit decide`",
            "{count} overdue questions: {which}; `shiftkit decide`",
            late,
            which=which,
        )
        return Finding("overdue", Urgency.OVERDUE, text, mend="shiftkit decide")
    text = msg_plural(
        "{count} question for the owner: {which}; `shiftkit decide`",
        "{count} questions for the owner: {which}; `shiftkit decide`",
        count,
        which=which,
    )
    # A briefing leaves it to the status file to tell of those that it has.
    code = "questions" if all(each.home is state for each in waiting) else "questions_elsewhere"
    return Finding(code, Urgency.QUESTION, text, mend="shiftkit decide")
