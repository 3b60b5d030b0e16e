"""Unfinished work that failed twice becomes a question for the owner, whose answer then takes effect."""

from collections.abc import Iterable

from shiftkit.base.messages import joined, msg
from shiftkit.base.phrases import noted
from shiftkit.base.text import clip
from shiftkit.night.folder import NightFolder, night_folders, patch_name
from shiftkit.night.history import NightRound, failures, fold_nights
from shiftkit.notes.identity import identify
from shiftkit.shift.capture import save_notes
from shiftkit.shift.notes import Notes
from shiftkit.team.decisions.asking import ask_in
from shiftkit.team.decisions.questions import ANSWER, answers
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
    parked = {each.item.key: each for each in earlier if each.parked}
    given = answers(state) if parked else {}
    return {
        key
        for key, each in parked.items()
        if (each.parked or "") in state.status.text
        or (each.item.kind == "step" and given.get(each.parked or "", {}).get("letter") == _BY_DAY)
    }


def drop_as_answered(changes: Changes) -> None:
    """Drop the steps for which this write records the answer "Drop it". Their night need not be adopted yet."""
    state = changes.state
    chosen = {r.get("question") for r in state.trail.added if r["kind"] == ANSWER and r.get("letter") == _DROP}
    if not chosen:
        return
    nights = [*fold_nights(state.trail.of_family("night")), *(folder.history for folder in night_folders(state.root))]
    keys = {each.item.key for night in nights for each in night.rounds if each.parked and each.parked in chosen}
    if not keys:
        return
    names = identify(state, "next").names
    if steps := tuple(item.text for item in state.status.steps() if f"step:{names[item].id}" in keys):
        save_notes(changes, Notes(drop=steps))
        changes.remarks += [state.say("Dropped the step: {text}", text=text) for text in steps]
