"""What a notes file cannot know about its own lines, as marks on them."""

import re
from collections.abc import Container

from shiftkit.base.records import texts_of
from shiftkit.notes.facts.doubt import state_mark
from shiftkit.notes.facts.typed import typed_lines
from shiftkit.notes.fragments import closable, other_notes_in
from shiftkit.notes.steps import Step, answer_label, branch_label, own_step_keys
from shiftkit.shift.checks import stale
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.render.budget import Need
from shiftkit.shift.render.file_lines import FileLines
from shiftkit.shift.render.recall import redefined_mark
from shiftkit.shift.render.report import keep_command
from shiftkit.status.outline import UNVERIFIED, item_key

_LINES_IN_HAND = 15
_RECORD_ID = r"\bh-[0-9a-z]{10}\b"


def mark_steps(found: Survey, file: FileLines, said: Container[object]) -> None:
    """Where the report has `said` the next step, its line only points there."""
    say, steps = found.state.say, found.steps
    for step in (*steps.mine, *steps.waiting, *steps.others, *steps.deferred):
        if (step.file or found.state.paths.status) != file.name:
            continue
        if step in steps.deferred:
            file.needs[step.line - 1] = Need.NOTE
        if step in steps.mine[:1]:
            end = next((item.end for item in file.document.steps() if item.start == step.line - 1), step.line)
            file.needs |= dict.fromkeys(range(step.line - 1, min(end, step.line + _LINES_IN_HAND)), Need.FIRST)
            if step.text in said:
                file.stand_ins[step.line - 1] = say("(the next step, above)")
                continue
        file.mark(step.line - 1, _standing(found, step))
        file.mark(step.line - 1, say("[came back, closed on {day}]", day=step.closed_on) if step.closed_on else "")
        file.mark(step.line - 1, answer_label(step, say))


def _standing(found: Survey, step: Step) -> str:
    say, steps = found.state.say, found.steps
    if step in steps.mine[:1]:
        return say("[next]")
    if step in steps.waiting:
        return say("[refused by the owner: do not do, but drop]") if step.refused else say("[cannot start yet]")
    if step.branch and not step.night:
        return say("[{who}: {where}]", who=step.owner, where=branch_label(step, say))
    if step in steps.others:
        return say("[finished by the night, not adopted yet]") if step.night else say("[with {who}]", who=step.owner)
    return ""


def mark_stale(found: Survey, file: FileLines, told: Container[object]) -> None:
    """A fact's line gets the fact's own state, and the report has the mark of a step that it has said."""
    of_facts = found.notebook.shown.values() if file.name == found.state.paths.status else ()
    for each in found.stale:
        if each.file == file.name and each.line not in of_facts and each.line - 1 not in file.stand_ins:
            file.mark(each.line - 1, stale.mark(each, found.state.say, told))


def mark_facts(found: Survey, file: FileLines, told: Container[object]) -> None:
    """A fact that is `told` above, or holds no longer, is hidden. A line that someone has edited stands as it is."""
    state, facts = found.state, {fact.id: fact for fact in found.facts}
    edited = {typed.item for typed in typed_lines(state)}
    items = {item.start + 1: item for item in file.document.items("facts") if item not in edited}
    for name, line in found.notebook.shown.items():
        if line in items and name in facts and name not in told:
            file.mark(line - 1, state_mark(facts[name].state, facts[name].reason, state.say))
            file.mark(line - 1, redefined_mark(found, name))
        elif line in items and name in found.statements:
            file.hide(line - 1, items[line].text_end)


def mark_records(found: Survey, file: FileLines, told: Container[object]) -> None:
    """The status file's other lines that show a record."""
    state, status = found.state, file.document
    for item in status.items("progress"):
        if item.text.startswith(UNVERIFIED):
            file.mark(item.start, state.say("[once checked: `{command}`]", command=keep_command(item.text)))
        elif item.text in told:
            file.hide(item.start, item.text_end)
    for item in status.items("handoffs"):
        if any(name in told for name in re.findall(_RECORD_ID, item.text)[:1]):
            file.hide(item.start, item.end)
    # A question in someone's own list stays in the file once it is answered, and must not read as open.
    answered = {texts_of(record, "lines") for record in state.trail.of_kind("question.answer")}
    for item in status.items("decisions") if answered else ():
        if tuple(status.block(item).strip().splitlines()) in answered:
            file.hide(item.start, item.end)


def hide_settled(found: Survey, file: FileLines) -> None:
    """The status file has the last word on a line of notes that are only read."""
    if known := own_step_keys(found.state):
        for item in (*closable(file.document), *other_notes_in(file.document)):
            if item_key(item.text) in known:
                file.hide(item.start, max(item.text_end, item.start + 1))
