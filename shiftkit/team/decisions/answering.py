"""Record an answer as a fact, and clear its question."""

from shiftkit.base.phrases import noted
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.secrets import mask
from shiftkit.notes.facts import recording
from shiftkit.team.decisions import questions
from shiftkit.team.decisions.blocks import QuestionBlock, disarmed, read_blocks
from shiftkit.team.decisions.layout import render
from shiftkit.team.decisions.questions import ANSWER, Choice, Question
from shiftkit.team.wording import TICKED, on_whose_word
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.state import State


def record_answer(changes: Changes, question: Question, choice: Choice, authority: Record) -> Record:
    block, earlier, say = question.block, question.earlier or {}, changes.state.file_language
    # Read first: recording the fact moves the lines of the file.
    lines = _typed_lines(changes.state, question) or texts_of(earlier, "lines")
    source = on_whose_word(authority | {"by": changes.state.me.name}, say)
    title = mask(block.title)
    text = say("Decided ({source}): {title} → {answer}", source=source, title=title, answer=choice.text)
    if notes := [note for note in block.notes if mask(note) not in choice.text]:
        text = say("{decision}; notes: {notes}", decision=text, notes=mask(say("; ").join(notes)))
    name = text_of(earlier, "fact")
    old = recording.statements(changes.state, needing=[name]).get(name) if earlier else None
    ended = [old.record] if old and old.state == "current" else []
    fact = recording.record_fact(
        changes, text, corrects=[each["id"] for each in ended], tags=["decision"], question=block.id, **authority
    )
    recording.replace_lines(changes, ended, fact)
    if changes.state.known.sources and not ended:
        # A sibling copies this record, and may lack the one before it.
        fact.pop("after", None)
    record = changes.draft(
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
        _clear(changes, block)
    return changes.add_to_trail(record)


def _typed_lines(state: State, question: Question) -> list[str]:
    """The block, unless it is as it was asked. It is about to go, and no other record holds what was typed into it."""
    lines = question.home.status.block(question.block.item).strip().splitlines()
    asked = questions.as_asked(state, question.id)
    unticked = [line.replace("- [x] ", "- [ ] ", 1) for line in lines if line.strip()]
    return [] if asked and unticked == render(asked, question.home.file_language) else list(map(mask, lines))


def _clear(changes: Changes, gone: QuestionBlock) -> None:
    """Remove the block and its copies. One of the same title that says something else stays."""
    copies = (
        each
        for each in read_blocks(changes.status)
        if (each.id, each.parts, each.options) == (gone.id, gone.parts, gone.options)
        and set(each.notes) <= set(gone.notes)
        and {words for _, words in each.answers} <= {words for _, words in gone.answers}
    )
    changes.status = changes.status.remove(each.item for each in copies)


def record_file(changes: Changes) -> None:
    """Record what was ticked or typed, and clear the questions that were answered elsewhere."""
    say, at_night = changes.state.say, questions.edited_at_night(changes.state)
    for name in dict.fromkeys(block.id for block in read_blocks(changes.status)):
        copies = [each for each in questions.in_file(changes.state) if each.id == name]
        question = next((each for each in copies if questions.marks(each.block)), copies[0])
        if question.earlier and question.ours and all(questions.is_leftover(changes.state, each) for each in copies):
            _fetch(changes, question.earlier)
            _clear(changes, question.block)
        elif (choice := questions.ticked(question)) and not at_night:
            record = record_answer(changes, question, choice._replace(text=mask(choice.text)), {"authority": TICKED})
            changes.remarks.append(changes.state.say.render(noted(record["summary"], record["fact"])))
            if "spend" in questions.as_asked(changes.state, name):
                changes.remarks.append(
                    say("A tick authorises no spending: that takes the owner's `shiftkit spend authorize`.")
                )


def _fetch(changes: Changes, answer: Record) -> None:
    """Copy an answer from the sibling where it was given. After a merge, a record that is there twice counts once."""
    if answer in changes.state.trail.of_kind(ANSWER):
        return
    changes.add_to_trail(answer)
    facts = (record for source in changes.state.known.sources for record in source.facts.recent())
    fact = next((record for record in facts if record["id"] == answer.get("fact")), None)
    if fact and "after" not in fact and not changes.state.facts.holds(fact["id"]):
        recording.show_facts(changes, [changes.add_to_facts(fact)])
    changes.remarks.append(text_of(answer, "summary"))


def disarm(changes: Changes) -> None:
    """An answer that is still unrecorded as a write ends was made at night, or came in with a night's file."""
    for question in questions.in_file(changes.state):
        if questions.ticked(question):
            changes.status = disarmed(changes.status, question.block, changes.state.file_language)
            say, title = changes.state.say, question.block.title
            changes.remarks.append(say("An answer made at night does not count; still open: {title}", title=title))
