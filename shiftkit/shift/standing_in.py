"""`relay --for`: what is written down for a shift that ended with no relay."""

from shiftkit.base.errors import Refused
from shiftkit.base.messages import Language, msg
from shiftkit.base.records import text_of
from shiftkit.base.text import clip, normalized, some_of
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.interrupted import Interrupted, capture_gist, unfinished_shifts
from shiftkit.shift.notes import Notes
from shiftkit.workspace.folds.shifts import unrelayed
from shiftkit.workspace.identity import Party
from shiftkit.workspace.retries import earlier_answer
from shiftkit.workspace.state import State


def notes_for_interrupted(state: State, agent: str, notes: Notes) -> tuple[str, Notes]:
    """The agent's name as it spelt it, and the notes with what it left marked as unverified."""
    survey = Survey(state)
    shifts = unfinished_shifts(state, survey.contents, survey.drift)
    shift = next((shift for party, shift in reversed(shifts) if party.is_named(agent)), None)
    resumed = [r for r in unrelayed(state.trail.records) if r["kind"] == "capture" and Party.of(r).is_named(agent)]
    if shift is None and not resumed:
        closed_for = text_of(earlier_answer(state, {}, "relay") or {}, "for")
        if closed_for and normalized(closed_for) == normalized(agent):
            return closed_for, Notes()
        agent, others = clip(agent, 64), some_of([each.agent for _, each in shifts])
        raise Refused(
            msg("{agent} left no unrelayed shift here; there is one by {others}", agent=agent, others=others)
            if others
            else msg("{agent} left no unrelayed shift here; run `shiftkit relay`", agent=agent),
            code="no_shift",
        )
    named = shift or Interrupted(resumed[-1]["by"], resumed[-1]["at"], False, capture_gist(resumed[-1]), ())
    # A relay ends every shift in its tree, so each that was cut off is written down.
    cut_off = [each for party, each in shifts if each is not shift and not each.running and not party.same(state.me)]
    lines = dict.fromkeys(_left_by(each, state.file_language) for each in (*cut_off, named))
    return named.agent, notes._replace(unverified=(*notes.unverified, *lines))


def _left_by(shift: Interrupted, say: Language) -> str:
    clauses = [
        say("{agent}'s shift ended with no relay", agent=shift.agent),
        shift.last_capture and say("its last capture: {gist}", gist=shift.last_capture),
        shift.files and say("it changed {files}", files=some_of([f"`{path}`" for path in shift.files], 8)),
    ]
    return say("; ").join(clause for clause in clauses if clause)
