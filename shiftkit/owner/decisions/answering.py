"""Book an answer as a fact, and clear its question."""

from shiftkit.facts import recording
from shiftkit.owner.decisions import questions
from shiftkit.owner.decisions.blocks import Block, disarmed, read_blocks
from shiftkit.owner.decisions.layout import render
from shiftkit.owner.decisions.questions import ANSWER, Choice, Question
from shiftkit.owner.wording import TICKED, on_whose_word
from shiftkit.store.records import Record, text_of, texts_of
from shiftkit.store.secrets import mask
from shiftkit.workspace.transaction import Transaction
from shiftkit.workspace.workspace import Workspace


def book_answer(tx: Transaction, question: Question, choice: Choice, authority: Record) -> Record:
    ws, block, say = tx.ws, question.block, tx.ws.file_language
    # Read first: booking the fact moves the lines of the file.
    lines = _typed_lines(ws, question) or texts_of(question.earlier or {}, "lines")
    source = on_whose_word(authority | {"by": ws.me.name}, say)
    notes = say("; notes: ", "；备注：") + "; ".join(block.notes) if block.notes else ""
    title = mask(block.title)
    text = say(f"Decided ({source}): ", f"已拍板（{source}）：") + f"{title} → {choice.text}{mask(notes)}"
    earlier = question.earlier or {}
    old = (
        recording.statements(ws, needing=[text_of(earlier, "fact")]).get(text_of(earlier, "fact")) if earlier else None
    )
    ended = [old.record] if old and old.state == "current" else []
    fact = recording.book_fact(
        tx, text, corrects=[each["id"] for each in ended], tags=["decision"], question=block.id, **authority
    )
    recording.replace_lines(tx, ended, fact)
    if ws.siblings and not ended:
        # A sibling copies this record, and may lack the one before it.
        fact.pop("after", None)
    record = tx.draft(
        ANSWER,
        "q",
        summary=text,
        question=block.id,
        number=block.number,
        title=title,
        answer=choice.text,
        letter=choice.letter,
        fact=fact["id"],
        replaces=earlier.get("id"),
        lines=lines,
        **authority,
    )
    if question.ours:
        _clear(tx, block)
    return tx.add(ws.trail, record)


def _typed_lines(ws: Workspace, question: Question) -> list[str]:
    """The block, unless it is as it was asked. It is about to go, and no other record holds what was typed into it."""
    lines = question.home.status.block(question.block.item).strip().splitlines()
    asked = questions.as_asked(ws, question.id)
    unticked = [line.replace("- [x] ", "- [ ] ", 1) for line in lines]
    return [] if asked and unticked == render(asked, question.home.file_language) else list(map(mask, lines))


def _clear(tx: Transaction, gone: Block) -> None:
    """Remove the block and its copies. One of the same title that says something else stays."""
    copies = (
        each
        for each in read_blocks(tx.status)
        if (each.id, each.parts, each.options) == (gone.id, gone.parts, gone.options)
        and set(each.notes) <= set(gone.notes)
        and {words for _, words in each.answers} <= {words for _, words in gone.answers}
    )
    tx.status = tx.status.remove(each.item for each in copies)


def book_file(tx: Transaction) -> None:
    """Book what was ticked or typed, and clear the questions that were answered elsewhere."""
    ws, at_night = tx.ws, questions.edited_at_night(tx.ws)
    for name in dict.fromkeys(block.id for block in read_blocks(tx.status)):
        copies = [each for each in questions.in_file(ws) if each.id == name]
        question = next((each for each in copies if questions.marks(each.block)), copies[0])
        if question.earlier and question.ours and all(questions.is_leftover(ws, each) for each in copies):
            _fetch(tx, question.earlier)
            _clear(tx, question.block)
        elif (choice := questions.ticked(question)) and not at_night:
            record = book_answer(tx, question, choice._replace(text=mask(choice.text)), {"authority": TICKED})
            tx.remarks.append(f"{record['summary']} ({record['fact']})")
            if "spend" in questions.as_asked(ws, name):
                tx.remarks.append(
                    ws.say(
                        "A tick authorises no spending: that takes the owner's `shiftkit spend authorize`.",
                        "勾选不构成花费授权：需要用户运行 `shiftkit spend authorize`。",
                    )
                )


def _fetch(tx: Transaction, answer: Record) -> None:
    """Copy an answer from the sibling where it was given. After a merge, a record that is there twice counts once."""
    ws = tx.ws
    if answer in ws.trail.records:
        return
    tx.add(ws.trail, answer)
    facts = (record for sibling in ws.siblings for record in sibling.facts.records)
    fact = next((record for record in facts if record["id"] == answer.get("fact")), None)
    if fact and "after" not in fact and not ws.facts.holds(fact["id"]):
        recording.show_facts(tx, [tx.add(ws.facts, fact)])
    tx.remarks.append(text_of(answer, "summary"))


def disarm(tx: Transaction) -> None:
    """An answer that is still unbooked as a write ends was made at night, or came in with a night's file."""
    for question in questions.in_file(tx.ws):
        if questions.ticked(question):
            tx.status = disarmed(tx.status, question.block, tx.ws.file_language)
            tx.remarks.append(
                tx.ws.say(
                    f"An answer made at night does not count; still open: {question.block.title}",
                    f"夜班里的答复不算数，仍待拍板：{question.block.title}",
                )
            )
