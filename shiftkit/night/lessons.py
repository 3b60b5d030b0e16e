"""A lesson is a pitfall, a rule or a probe that a night proposes. It is a question, and the answer takes effect."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from shiftkit.base.errors import Refused
from shiftkit.base.messages import msg
from shiftkit.base.phrases import labelled, names, noted
from shiftkit.base.records import Record, map_of, text_of, texts_of
from shiftkit.base.text import clip
from shiftkit.base.trust import Approvals
from shiftkit.evidence.probes.definition import load_probes, shown_command
from shiftkit.evidence.probes.occasions import plan_probe
from shiftkit.night.history import LESSON_KINDS, Lesson, LessonKind, lesson_of, whole
from shiftkit.notes.facts import recording
from shiftkit.shift.capture import save_notes
from shiftkit.shift.notes import Notes
from shiftkit.team.decisions.asking import already_open, answered_before, ask_in
from shiftkit.team.decisions.questions import ASK, as_asked
from shiftkit.team.rules.api import set_rule
from shiftkit.workspace.authority import is_night_run
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write
from shiftkit.workspace.state import State

# In `.shiftkit/` of the night's working tree: the `name` of the round in hand, and the `records` that it learns from.
ROUND_IN_HAND = "night/round.json"
MOST_LESSONS = 3
ADOPT, REJECT = "A", "B"
_CITED = r"\s*[(（\[](?:[\s,，、;]*[a-z]-[0-9a-z]{10})+[)）\]]"


def is_learning(state: State) -> bool:
    return is_night_run(state) and bool(state.local.load(ROUND_IN_HAND).get("records"))


def lessons_of_round(state: State) -> tuple[Lesson, ...]:
    name = state.local.load(ROUND_IN_HAND).get("name")
    asked = (record for record in state.trail.of_kind(ASK) if "lesson" in record and record.get("round") == name)
    in_turn = sorted(asked, key=lambda record: whole(record, "number"))
    return tuple(lesson_of(map_of(record, "lesson") | {"question": record["id"]}) for record in in_turn)


def propose(changes: Changes, kind: LessonKind, text: str, cited: str, **fields: object) -> None:
    """The records behind it are those of its round that `cited` names, or else all of them."""
    state, say = changes.state, changes.state.file_language
    title, in_hand = say("Lesson: {text}", text=text), state.local.load(ROUND_IN_HAND)
    if already_open(state, title):
        return
    if earlier := answered_before(state, title):
        why = msg("the owner has answered this lesson already: {answer}", answer=clip(text_of(earlier, "answer"), 80))
        raise Refused(why, code="answered")
    if len(lessons_of_round(state)) >= MOST_LESSONS:
        raise Refused(msg("a round leaves at most {count} lessons", count=MOST_LESSONS), code="night")
    given = texts_of(in_hand, "records")
    records = [name for name in given if name in cited] or list(given)
    lesson = {key: value for key, value in ({"kind": kind, "text": text, "records": records} | fields).items() if value}
    what = noted(LESSON_KINDS[kind], names(texts_of(lesson, "about")) if lesson.get("about") else "")
    replaced = [text_of(r, "text") for r in state.facts.of_kind("rule") if r["id"] in texts_of(lesson, "replaces")]
    if replaced:
        what = say('{what}, in place of "{old}"', what=what, old=replaced[0])
    details = say("{what}, learnt from {records}", what=what, records=names(records)) if records else say.render(what)
    options = [say("Adopt"), say("Reject")]
    ask_in(changes, title, details=details, options=options, lesson=lesson, round=in_hand.get("name"))


def propose_rule(changes: Changes, rule: Record) -> None:
    text, source, old = text_of(rule, "text"), text_of(rule, "source"), texts_of(rule, "replaces")
    propose(changes, "rule", text, source, rule=[rule["id"]], about=rule.get("about"), replaces=list(old))


def propose_probe(state: State, name: str, command: str, **options: Any) -> None:
    """The ids of its records may follow the command, as a comment."""
    plain = re.sub(r"\s+#(?:[\s,]*[a-z]-[0-9a-z]{10})+\s*$", "", command).strip()
    plan_probe(Changes(state), name, plain, **options)
    with write(state) as changes:
        text = changes.state.file_language.render(labelled(name, shown_command(plain)))
        # A float is written as text, since YAML parsers disagree on some.
        given = {key: str(it) if key == "timeout" else list(it) for key, it in options.items() if it is not None}
        propose(changes, "probe", text, command, name=name, command=plain, options=given)


def propose_pitfalls(changes: Changes, texts: Sequence[str]) -> None:
    """A retrospective's pitfalls leave the file until they are adopted."""
    save_notes(changes, Notes(drop=tuple(texts)))
    for text in texts:
        with suppress(Refused):
            propose(changes, "pitfall", re.sub(_CITED, "", text), text)


def follow_answer(changes: Changes, answer: Record) -> None:
    asked = as_asked(changes.state, text_of(answer, "question"))
    if not (lesson := map_of(asked, "lesson")):
        return
    say, letter, text = changes.state.say, answer.get("letter"), text_of(lesson, "text")
    if letter not in (ADOPT, REJECT):
        changes.remarks.append(say("An answer in words adopts no lesson; record what the owner wants yourself."))
        return
    # As a fact, the answer would bring a rejected lesson, or a rule out of its scope, into every briefing.
    fact = changes.state.statements[answer["fact"]].record
    recording.add_record(changes, "retract", follows=[fact["id"]], of=[fact["id"]], lesson=answer["question"])
    recording.replace_lines(changes, [fact])
    # Only what the owner was shown takes effect: they may have edited it, and a record may have come with a clone.
    shown = text_of(answer, "title") if answer.get("lines") else text_of(asked, "summary")
    wanted = shown_command(text_of(lesson, "command")) if lesson.get("kind") == "probe" else text
    if letter == ADOPT and wanted not in shown:
        changes.remarks.append(say("The lesson was reworded, so it is not adopted; record it yourself."))
    elif lesson.get("kind") == "rule":
        authority = {key: answer[key] for key in ("authority", "quote") if key in answer}
        fields = authority | {"lesson": answer["question"], "rejected": letter == REJECT}
        old = texts_of(lesson, "rule") + (texts_of(lesson, "replaces") if letter == ADOPT else ())
        set_rule(changes, text, texts_of(lesson, "about"), old, source=" ".join(texts_of(lesson, "records")), **fields)
    elif letter == ADOPT and lesson.get("kind") == "pitfall":
        save_notes(changes, Notes(pitfalls=(text,)))
    elif letter == ADOPT and lesson.get("kind") == "probe":
        _add_probe(changes, lesson, approve=answer.get("authority") != "ticked")


def _add_probe(changes: Changes, lesson: Record, *, approve: bool) -> None:
    """A tick approves no command, since agents edit that file too."""
    name, command, options = text_of(lesson, "name"), text_of(lesson, "command"), map_of(lesson, "options")
    if any(probe.name == name for probe in load_probes(changes.state.settings)):
        changes.remarks.append(changes.state.say("There is a probe {name} already, and it stays.", name=name))
        return
    when, timeout = texts_of(options, "when") if "when" in options else None, float(options.get("timeout", 0)) or None
    plan_probe(changes, name, command, when=when, timeout=timeout, inputs=texts_of(options, "inputs"))
    changes.remarks.append(changes.state.say("Added probe {name}.", name=name))
    if approve:
        Approvals(changes.state.root).add("run", command)
