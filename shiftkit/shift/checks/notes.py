"""Checks of what the notes say: facts, steps and figures."""

from collections.abc import Container, Iterator

from shiftkit.base import files
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.findings import Finding, Listed, Urgency
from shiftkit.base.messages import msg, msg_plural
from shiftkit.base.phrases import noted
from shiftkit.base.records import REDACTED, texts_of
from shiftkit.base.text import clip, some_of
from shiftkit.base.trust import UNAPPROVED
from shiftkit.notes.conditions import title_of
from shiftkit.notes.facts.recording import split_line
from shiftkit.notes.waiting import circle
from shiftkit.shift.checks.survey import Survey
from shiftkit.workspace.other_notes import named_notes
from shiftkit.workspace.settings import SETTINGS_FILE, schema
from shiftkit.workspace.state import State

OVERGROWN_LINES = 200
OVERGROWN_CHARACTERS = 16_000


def contradictions(survey: Survey) -> Iterator[Finding]:
    families = {frozenset((fact.id, *fact.contradicts)): fact for fact in reversed(survey.facts) if fact.contradicts}
    for fact in reversed(families.values()):
        message = Listed(
            lambda ids: msg(
                "Contradiction: two branches corrected one fact differently ({ids}); `shiftkit fact retract` one",
                ids=ids,
            ),
            ", ".join((fact.id, *fact.contradicts)),
        )
        place = survey.state.facts.place_of(fact.contradicts[-1])
        yield Finding("contradiction", Urgency.COLLISION, message, place, "shiftkit fact retract")


def doubtful_facts(survey: Survey, but: Container[str] = ()) -> Iterator[Finding]:
    if doubtful := [f for f in survey.facts if f.state == "doubtful" and not f.contradicts and f.id not in but]:
        message = msg_plural(
            "{count} doubtful fact: {text} ({id}): {reason}",
            "{count} doubtful facts: {text} ({id}): {reason}",
            len(doubtful),
            text=clip(doubtful[-1].text, 50),
            id=doubtful[-1].id,
            reason=doubtful[-1].reason,
        )
        yield Finding("doubt", Urgency.DOUBT, message)


def returned_steps(survey: Survey) -> Iterator[Finding]:
    state = survey.state
    back = [step for group in survey.steps for step in group if step.closed_on]
    if back and not state.status.conflict_line:
        which = some_of([noted(clip(step.text, 50), step.closed_on) for step in back], 1)
        message = msg("A closed step came back: {step}; `capture --close` it, or `--next` to reopen", step=which)
        yield Finding("step_returned", Urgency.RETURNED, message, Place(state.paths.status, back[0].line))


def steps_in_a_circle(survey: Survey) -> Iterator[Finding]:
    if steps := circle(survey.state):
        listed = " → ".join(clip(title_of(step), 40) for step in steps)
        message = msg("Steps wait for each other in a circle: {steps}; take out one condition", steps=listed)
        line = next((step.start + 1 for step in survey.state.status.steps() if step.text in steps), 0)
        yield Finding("step_circle", Urgency.COLLISION, message, Place(survey.state.paths.status, line))


def unapproved_notes(survey: Survey) -> Iterator[Finding]:
    """Notes that the status file names, and that the briefing must leave out."""
    for name in named_notes(survey.state):
        try:
            survey.state.path(name)
        except BadInput as error:
            if error.code == UNAPPROVED:
                yield Finding(UNAPPROVED, Urgency.DOUBT, error.reason, error.place, warning=True)


def overgrown_status(survey: Survey) -> Iterator[Finding]:
    name, status = survey.state.paths.status, survey.state.status
    if len(status.lines) > OVERGROWN_LINES or len(status.text) > OVERGROWN_CHARACTERS:
        message = msg(
            "has grown to {count} lines; `shiftkit tidy` moves out what is finished or old", count=len(status.lines)
        )
        yield Finding("overgrown", Urgency.HINT, message, Place(name), "shiftkit tidy", warning=True)


def redactions_undone(survey: Survey) -> Iterator[Finding]:
    """A merge can bring a redacted fact's line back into STATUS.md."""
    state = survey.state
    redacted = {name for record in state.facts.of_kind("redact") for name in texts_of(record, "of")}
    for item in state.status.items("facts"):
        words, name = split_line(item.text)
        if name in redacted and REDACTED not in words:
            place, mend = Place(state.paths.status, item.start + 1), f"shiftkit fact redact {name}"
            yield Finding("redaction_undone", Urgency.DAMAGE, msg("a redacted fact came back"), place, mend)


def figure_texts(state: State) -> dict[str, str | None]:
    """The text of each file that may hold tied figures; None for one that is missing."""
    names: tuple[str, ...] = state.settings[schema.FIGURES_FILES]
    listed = {name: files.read_text(state.path(name), name) for name in names}
    return {name: f.text if f else None for name, f in listed.items()} | {state.paths.status: state.status.text}


def stale_figures(survey: Survey) -> Iterator[Finding]:
    from shiftkit.evidence.drift import figures

    for name, text in figure_texts(survey.state).items():
        if text is None:
            message = msg("[figures] lists {file}, which does not exist", file=name)
            yield Finding("figure", Urgency.DAMAGE, message, Place(SETTINGS_FILE))
        else:
            yield from figures.refresh(survey.state, name, text).findings
