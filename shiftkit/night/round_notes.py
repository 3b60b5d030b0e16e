"""What a round wrote into the notes and records, and what is left of it when its code is not kept."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.errors import ShiftkitError
from shiftkit.base.phrases import names
from shiftkit.base.records import Record, digest, text_of, texts_of
from shiftkit.base.secrets import find_credential
from shiftkit.base.text import clip
from shiftkit.night.history import Lesson
from shiftkit.night.lessons import lessons_of_round
from shiftkit.notes.facts import recording
from shiftkit.shift.capture import save_notes
from shiftkit.shift.notes import Notes
from shiftkit.status.document import Document
from shiftkit.status.outline import UNVERIFIED, Role, item_key, spelling_key
from shiftkit.team.decisions.asking import answered_before, ask_in
from shiftkit.team.decisions.blocks import read_blocks
from shiftkit.team.decisions.questions import answers
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.state import State


class NotesBefore(NamedTuple):
    """The notes as a round found them: STATUS.md, a digest of each record by id, and how many were damaged."""

    status: str
    records: dict[str, str]
    damaged: int

    @classmethod
    def of(cls, state: State) -> "NotesBefore":
        records = {record["id"]: digest(record) for log in (state.facts, state.trail) for record in log.everything()}
        return cls(state.status.text, records, _damaged(state))


class RoundNotes(NamedTuple):
    """`facts` are the ids that the round vouched for, `stated` their texts, and `done` its lines of progress.

    `questions` has the title of each by its id, apart from the `lessons`. `steps` and `pitfalls` are the new ones.
    """

    facts: tuple[str, ...]
    has_evidence: bool
    closed: tuple[str, ...]
    questions: dict[str, str]
    stated: tuple[str, ...]
    done: tuple[str, ...]
    unverified: tuple[str, ...]
    steps: tuple[str, ...]
    pitfalls: tuple[str, ...]
    lessons: tuple[Lesson, ...]


def _damaged(state: State) -> int:
    """A torn last line is only a write that was cut short, and the next writer mends it."""
    return sum(not damage.torn for log in (state.facts, state.trail) for damage in log.damage)


def new_records(state: State, before: NotesBefore) -> tuple[list[Record], list[Record]]:
    """Those of the facts log, and those of the trail."""
    facts, trail = (
        [r for r in log.everything() if r["id"] not in before.records] for log in (state.facts, state.trail)
    )
    return facts, trail


def is_intact(state: State, before: NotesBefore) -> bool:
    """False once earlier records are gone or changed, as after a `git reset --hard`, or STATUS.md is unusable."""
    try:
        now = {record["id"]: record for log in (state.facts, state.trail) for record in log.everything()}
        lost_status = bool(before.status.strip()) and not state.status.text.strip()
        typed = "\n".join(set(state.status.text.splitlines()) - set(before.status.splitlines()))
        if lost_status or state.status.conflict_line or find_credential(typed) or _damaged(state) > before.damaged:
            return False
    except ShiftkitError:
        return False
    kept = before.records.items()
    return all(name in now and (digest(now[name]) == was or now[name].get("redacted")) for name, was in kept)


def restore_questions(changes: Changes, before: NotesBefore) -> None:
    """Only an answer takes a question off the owner's list, so one that the round deleted comes back."""
    earlier, language = Document(before.status, changes.state.outlines.read), changes.state.file_language
    settled = {block.id for block in read_blocks(changes.status)} | answers(changes.state).keys()
    for block in (block for block in read_blocks(earlier) if block.marked and block.id not in settled):
        lines = earlier.block(block.item).rstrip().splitlines()
        changes.status = changes.status.insert_block("decisions", lines, language)


def read_notes(state: State, before: NotesBefore) -> RoundNotes:
    earlier, status = Document(before.status, state.outlines.read), state.status
    records = new_records(state, before)[0]
    facts = [record for record in records if record["kind"] == "fact" and "text" in record]
    confirmed = [name for record in records if record["kind"] == "confirm" for name in texts_of(record, "of")]
    asked = {block.id for block in read_blocks(earlier)} | before.records.keys()
    lessons, progress = lessons_of_round(state), _added(earlier, status, "progress")
    asked |= {lesson.question for lesson in lessons}
    unverified = [text for text in progress if text.startswith(UNVERIFIED)]
    return RoundNotes(
        facts=tuple(dict.fromkeys([*(record["id"] for record in facts), *confirmed])),
        has_evidence=any(
            not fact.get("assumption") and any(fact.get(tie) for tie in ("evidence", "watch", "probe"))
            for fact in facts
        ),
        closed=_closed(earlier, status),
        questions={block.id: block.title for block in read_blocks(status) if block.id not in asked},
        stated=tuple(text_of(fact, "text") for fact in facts),
        done=tuple(text for text in progress if text not in unverified),
        unverified=tuple(text.removeprefix(UNVERIFIED[0]).removeprefix(UNVERIFIED[1]) for text in unverified),
        steps=_added(earlier, status, "next"),
        pitfalls=_added(earlier, status, "pitfalls"),
        lessons=lessons,
    )


def _added(earlier: Document, status: Document, role: Role) -> tuple[str, ...]:
    known = {item_key(item.text) for item in earlier.items(role)}
    added = (item for item in status.items(role) if item_key(item.text) not in known)
    return tuple(item.text for item in added if not (role == "next" and item.done))


def _closed(earlier: Document, status: Document) -> tuple[str, ...]:
    """Steps that differ only in case are two steps, but one whose case was mended is still open."""
    before, after = ([step.text for step in document.steps()] for document in (earlier, status))
    fewer, spelt = Counter(map(item_key, before)) - Counter(map(item_key, after)), set(map(spelling_key, after))
    return tuple(text for text in before if item_key(text) in fewer and spelling_key(text) not in spelt)


def withdraw(
    changes: Changes, why: str, *, facts: Sequence[str], closed: Sequence[str], done: Sequence[str], gone: bool = True
) -> None:
    """Reopen a round's steps, and put its facts in doubt. Its claims are marked, or taken out if its code is `gone`."""
    mark = changes.state.file_language.pick(UNVERIFIED)
    known = recording.statements(changes.state, needing=facts)
    if standing := [name for name in facts if name in known and known[name].state == "current"]:
        follows = [*standing, *(known[name].checked["id"] for name in standing)]
        recording.add_record(changes, "doubt", follows=follows, of=standing, why=mark.lower() + why)
        recording.replace_lines(changes, [known[name].record for name in standing if gone])
    untrue = [item for item in changes.status.items("progress") if item.text in done]
    for item in sorted(untrue, key=lambda item: -item.start):
        changes.status = changes.status.retext(item, mark + item.text)
    claims = {label + text for label in UNVERIFIED for text in done if gone}
    dropped = tuple(item.text for item in changes.status.items("progress") if item.text in claims)
    if closed or untrue or dropped:
        save_notes(changes, Notes(summary=why, next=tuple(closed), drop=dropped))


def hold_proposals(changes: Changes, steps: Sequence[str], questions: dict[str, str]) -> dict[str, str]:
    """Make the steps that a round thought up wait for its questions, or for one of their own. Returns the questions."""
    say, asked = changes.state.file_language, dict(questions)
    for text in steps:
        awaited = list(questions)
        if not awaited:
            title = say("Add this step, which the night proposes? {step}", step=clip(text, 200))
            if answered_before(changes.state, title):
                save_notes(changes, Notes(drop=(text,)))
                continue
            awaited = [ask_in(changes, title, options=[say("Yes"), say("No")])["id"]]
            asked[awaited[0]] = title
        for item in [item for item in changes.status.steps() if item.text == text][:1]:
            waits = say("{step} (waits for {questions})", step=text, questions=names(awaited))
            changes.status = changes.status.retext(item, waits)
    save_notes(changes, Notes())
    return asked
