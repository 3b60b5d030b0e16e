"""Questions in the report, the briefing and every write."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from shiftkit.base.errors import Problem
from shiftkit.base.text import clip, plural
from shiftkit.owner.decisions import questions
from shiftkit.owner.decisions.layout import due_text, render
from shiftkit.owner.decisions.questions import ANSWER, ASK, Question
from shiftkit.store.records import Record, text_of
from shiftkit.workspace.feature import BriefingOrder, BriefingSection, Feature, Notice, Shown, Urgency
from shiftkit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from shiftkit.workspace.transaction import Transaction


class DecisionFeature(Feature):
    def notices(self, ws: Workspace) -> list[Notice]:
        typed = (notice for each in questions.in_file(ws) for notice in _file_notices(ws, each))
        return [*typed, *_waiting_notices(ws, _open(ws))]

    def briefing(self, ws: Workspace) -> list[BriefingSection]:
        entries = [each.block.title + due_text(each.block.due, ws.say) for each in _open(ws)]
        title = ws.say("Waiting for the owner, not settled", "待用户拍板，尚未确定")
        # A lone question is named in full by its notice.
        return [
            BriefingSection(BriefingOrder.WAITING, title, entries if entries[1:] else [], "`shiftkit decide --all`")
        ]

    def before_write(self, tx: "Transaction") -> None:
        from shiftkit.owner.decisions.answering import book_file

        book_file(tx)

    def after_write(self, tx: "Transaction") -> None:
        from shiftkit.owner.decisions.answering import disarm

        disarm(tx)

    def problems(self, ws: Workspace) -> list[Problem]:
        return [
            Problem(ws.paths.status, question.block.item.start + 1, notice.text, warning=True)
            for question in questions.in_file(ws)
            for notice in _file_notices(ws, question)
            if notice.code in ("two_ticks", "question_returned")
        ]

    def show(self, ws: Workspace, record: Record) -> Shown | None:
        if record["kind"] != ASK:
            return None
        history = [each for each in questions.everywhere(ws, ANSWER) if each.get("question") == record["id"]]
        is_open = any(each.id == record["id"] for each in questions.waiting(ws))
        state = "open" if is_open else "answered" if history else "removed"
        title = text_of(record, "summary")
        body = render(record, ws.say)[1:]
        lines = (f"{record['id']} [{state}] {title}", *body, *(text_of(each, "summary") for each in history))
        return Shown(record["id"], ASK, state, title, record, (record, *history), lines)


def _open(ws: Workspace) -> list[Question]:
    waiting = questions.waiting(ws, typed_elsewhere=False)
    return [each for each in waiting if not questions.ticked(each) or questions.edited_at_night(each.home)]


def _file_notices(ws: Workspace, question: Question) -> Iterator[Notice]:
    say, block, found = ws.say, question.block, questions.marks(question.block)
    title = clip(block.title, 60)
    if not question.ours or (found and questions.edited_at_night(ws)):
        return
    if earlier := question.earlier:
        answer = clip(text_of(earlier, "answer"), 50)
        if earlier in ws.trail.records:
            text = say(
                f"An answered question came back: {title} → {answer}", f"已答复的问题又出现了：{title} → {answer}"
            )
            yield Notice(Urgency.RETURNED, "question_returned", text)
        else:
            text = say(f"Answered in another worktree: {title} → {answer}", f"已在别的工作树答复：{title} → {answer}")
            yield Notice(Urgency.COLLISION, "answered", text)
    elif found[1:]:
        letters = say(" and ", " 和 ").join(choice.letter for choice in found)
        text = say(
            f"Both {letters} are ticked; ask the owner which: {title}", f"{letters} 都勾了，请问用户选哪个：{title}"
        )
        yield Notice(Urgency.COLLISION, "two_ticks", text)
    elif found:
        answer = clip(f"{found[0].letter}. {found[0].text}" if found[0].letter else found[0].text, 70)
        text = say(f"Ticked in the file: {title} → {answer}", f"文件中已勾选：{title} → {answer}")
        yield Notice(Urgency.COLLISION, "ticked", text)
    elif block.notes and (block.marked or block.options):
        note = clip(block.notes[0], 50)
        text = say(
            f'Typed under "{clip(title, 30)}": {note} (an answer starts with `Answer:`)',
            f"“{clip(title, 30)}”下写着：{note}（答复请以“答复：”开头）",
        )
        yield Notice(Urgency.QUESTION, "question_note", text)


def _waiting_notices(ws: Workspace, waiting: Sequence[Question]) -> Iterator[Notice]:
    if not waiting:
        return
    say, first, count = ws.say, waiting[0].block, len(waiting)
    which = f"{clip(first.title, 70)}{due_text(first.due, say)}"
    if late := sum(questions.is_overdue(ws, each.block) for each in waiting):
        rest = f" +{count - 1}" if count > 1 else ""
        text = say(f"{plural(late, 'overdue question')}: {which}{rest}", f"{late} 个问题已逾期：{which}{rest}")
        yield Notice(Urgency.OVERDUE, "overdue", f"{text}; `shiftkit decide`")
    else:
        text = say(f"{plural(count, 'question')} for the owner: {which}", f"{count} 个问题待拍板：{which}")
        yield Notice(Urgency.QUESTION, "questions", f"{text}; `shiftkit decide`")
