"""Unfinished work that failed twice becomes a question for the owner, whose answer then takes effect."""

from collections.abc import Iterable

from shiftkit.base.messages import joined, msg
from shiftkit.base.phrases import noted
from shiftkit.base.text import clip
from shiftkit.night.folder import NightFolder, known_rounds, patch_name
from shiftkit.night.history import LISTED_ELSEWHERE, NightRound, failures
from shiftkit.notes.identity import identify
from shiftkit.shift.capture import save_notes
from shiftkit.shift.notes import Notes
from shiftkit.team.decisions.asking import ask_in
from shiftkit.team.decisions.questions import ANSWER, answers, waiting
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.state import State

FAILURES_TO_PARK = 2
_BY_DAY, _DROP = "A", "C"


def park(changes: Changes, folder: NightFolder, result: NightRound) -> NightRound:
    attempts = failures(result.item, [*folder.history.rounds, result])
    if not (result.failed and result.item.is_unfinished_work) or len(attempts) < FAILURES_TO_PARK:
        return result
    say = changes.state.file_language
    title = say("Failed twice at night: {title}", title=clip(result.item.title, 120))
    tries = (
        noted(
            msg("round {number}: {text}", number=each.number, text=each.why),
            f"`{folder.shown(patch_name(each.number))}`" if each.changed else "",
        )
        for each in attempts
    )
    options = [say("Do it by day"), say("Try another night")]
    if result.item.key.startswith("step:"):
        # Only a step of the status file can be dropped by an answer.
        options.append(say("Drop it"))
    question = ask_in(
        changes,
        title,
        details=say.render(joined(msg("; "), tries)),
        decide=say("how to go on"),
        options=options,
        recommend=_BY_DAY,
        why=say("another unattended try would likely fail too"),
    )
    return result._replace(parked=question["id"], questions=(*result.questions, title))


def not_for_the_night(state: State, earlier: Iterable[NightRound]) -> set[str]:
    """The keys of the items whose question is open, and of the steps that the owner wants done by day."""
    if not (parked := {each.item.key: each.parked for each in earlier if each.parked}):
        return set()
    by_day = {name for name, answer in answers(state).items() if answer.get("letter") == _BY_DAY}
    asked = {question.id for question in waiting(state)}
    steps = ("step:", LISTED_ELSEWHERE)
    return {key for key, name in parked.items() if name in asked or (name in by_day and key.startswith(steps))}


def drop_as_answered(changes: Changes) -> None:
    """Drop the steps for which this write records the answer "Drop it". Their night need not be adopted yet."""
    state = changes.state
    chosen = {r.get("question") for r in state.trail.added if r["kind"] == ANSWER and r.get("letter") == _DROP}
    keys = {each.item.key for each in known_rounds(state) if each.parked and each.parked in chosen} if chosen else ()
    if not keys:
        return
    names = identify(state, "next").names
    if steps := tuple(item.text for item in state.status.steps() if f"step:{names[item].id}" in keys):
        save_notes(changes, Notes(drop=steps))
        changes.remarks += [state.say("Dropped the step: {text}", text=text) for text in steps]
