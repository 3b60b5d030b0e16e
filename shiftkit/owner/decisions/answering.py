"""Book an answer as a fact, and clear its question."""

from shiftkit.facts import booking
from shiftkit.owner.decisions import questions
from shiftkit.owner.decisions.blocks import disarmed, read_blocks
from shiftkit.owner.decisions.questions import ANSWER, ASK, Choice, Question
from shiftkit.owner.wording import TICKED, on_whose_word
from shiftkit.store.records import Record, text_of
from shiftkit.store.secrets import mask
from shiftkit.workspace.transaction import Transaction


def book_answer(tx: Transaction, question: Question, choice: Choice, authority: Record) -> Record:
    ws, block, say = tx.ws, question.block, tx.ws.file_language
    source = on_whose_word(authority | {"by": ws.me.name}, say)
    notes = say("; notes: ", "；备注：") + "; ".join(block.notes) if block.notes else ""
    title = mask(block.title)
    text = say(f"Decided ({source}): ", f"已拍板（{source}）：") + f"{title} → {choice.text}{mask(notes)}"
    earlier = question.earlier or {}
    old = booking.statements(ws, needing=[text_of(earlier, "fact")]).get(text_of(earlier, "fact")) if earlier else None
    ended = [old.record] if old and old.state == "current" else []
    fact = booking.book_fact(
        tx, text, corrects=[each["id"] for each in ended], tags=["decision"], question=block.id, **authority
    )
    booking.replace_lines(tx, ended, fact)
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
        # The block is about to go, and no other record holds what was typed into it.
        lines=None if _is_as_asked(tx, question) else mask(question.home.status.block(block.item)).splitlines(),
        **authority,
    )
    if question.ours:
        _clear(tx, block.id)
    return tx.add(ws.trail, record)


def _is_as_asked(tx: Transaction, question: Question) -> bool:
    block = question.block
    asked = next((each for each in questions.everywhere(tx.ws, ASK) if each["id"] == block.id), {})
    same = all(asked.get(part) == text for part, text in block.parts.items())
    return bool(asked) and same and asked.get("options", []) == [option.text for option in block.options]


def _clear(tx: Transaction, question_id: str) -> None:
    tx.status = tx.status.remove(block.item for block in read_blocks(tx.status) if block.id == question_id)


def book_file(tx: Transaction) -> None:
    """Book what was ticked or typed, and clear the questions that were answered elsewhere."""
    ws, at_night = tx.ws, questions.edited_at_night(tx.ws)
    for name in dict.fromkeys(block.id for block in read_blocks(tx.status)):
        copies = [each for each in questions.in_file(ws, questions.answers(ws)) if each.id == name]
        question = next((each for each in copies if questions.marks(each.block)), copies[0])
        if question.earlier and question.ours and all(questions.is_leftover(ws, each) for each in copies):
            _fetch(tx, question.earlier)
            _clear(tx, name)
        elif (choice := questions.ticked(question)) and not at_night:
            record = book_answer(tx, question, choice._replace(text=mask(choice.text)), {"authority": TICKED})
            tx.remarks.append(f"{record['summary']} ({record['fact']})")
            if any(each["id"] == name and "spend" in each for each in ws.trail.of_kind(ASK)):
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
        booking.show_facts(tx, [tx.add(ws.facts, fact)])
    tx.remarks.append(text_of(answer, "summary"))


def disarm(tx: Transaction) -> None:
    """An answer that is still unbooked as a write ends was made at night, or came in with a night's file."""
    for question in questions.in_file(tx.ws, questions.answers(tx.ws)):
        if questions.ticked(question):
            tx.status = disarmed(tx.status, question.block, tx.ws.file_language)
            tx.remarks.append(
                tx.ws.say(
                    f"An answer made at night does not count; still open: {question.block.title}",
                    f"夜班里的答复不算数，仍待拍板：{question.block.title}",
                )
            )
