"""`open` and `context`."""

from typing import NamedTuple

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.evidence.drift.changes import Drift
from shiftkit.evidence.probes import occasions
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.notes.steps import Step
from shiftkit.notes.takes import given_to_others
from shiftkit.shift.checks.stale import Stale
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.interrupted import Interrupted
from shiftkit.shift.render.report import news_of, own_relays, report_lines
from shiftkit.workspace.conversations import roster
from shiftkit.workspace.conversations.conversation import Conversation
from shiftkit.workspace.feature import DEFAULT_BUDGET, Notice
from shiftkit.workspace.folds.shifts import LastRelay
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import all_located, current_stream, goal_of, stay_in_stream

_LEAST_BUDGET = 100


class Report(NamedTuple):
    """`lines` is the report as printed. `next` has the caller's open steps, `others` those of someone else.

    `waiting` has the steps that cannot start yet, and `stale` the marks on notes. `status_file` is the file that was
    read as the project's notes, if there is one. `stream` is None on the main line of work.
    """

    lines: tuple[str, ...]
    goal: str | None
    relays: tuple[LastRelay, ...]
    next: tuple[Step, ...]
    others: tuple[Step, ...]
    probes: tuple[ProbeResult, ...]
    drift: Drift
    interrupted: Interrupted | None
    notices: tuple[Notice, ...]
    briefing: str | None = None
    waiting: tuple[Step, ...] = ()
    stale: tuple[Stale, ...] = ()
    status_file: str | None = None
    stream: str | None = None


class Briefing(NamedTuple):
    """`left_out` counts the entries that did not fit, by the title of their part."""

    text: str
    left_out: dict[str, int]
    next: tuple[Step, ...]
    drift: Drift
    interrupted: Interrupted | None
    waiting: tuple[Step, ...] = ()
    stale: tuple[Stale, ...] = ()
    status_file: str | None = None
    stream: str | None = None


def open_shift(state: State, *, probes: bool, full: bool) -> Report:
    # A file that cannot be read should say so before the probes take their time.
    goal, stream = goal_of(state), current_stream(state)
    results = occasions.run_for(state, "open", enabled=probes)
    own, is_briefed = None, (caller := roster.callers(state)) and caller.is_briefed
    while own is None:
        found = Survey(state, results)
        with state.git.reading_ahead():
            news = news_of(found)
        report = report_lines(found, news, with_notes=full and not is_briefed)
        own = _begin(found)
    stay_in_stream(state)
    text = None
    if full:
        from shiftkit.shift.render.briefing import briefing

        text = briefing(found, news, DEFAULT_BUDGET, report=report).text
        if own.is_briefed:
            text = _only_new(state, own, text)
    roster.note_shown(own, "\n".join((*report.lines, text or "")))
    return Report(
        lines=tuple(report.lines),
        goal=goal,
        relays=own_relays(state),
        next=all_located(state, found.steps.mine),
        others=all_located(state, found.steps.others),
        probes=results,
        drift=found.drift,
        interrupted=found.interrupted,
        notices=tuple(news.notices),
        briefing=text,
        waiting=all_located(state, found.steps.waiting),
        stale=all_located(state, found.stale),
        status_file=news.notes.status_file,
        stream=stream or None,
    )


def _only_new(state: State, own: Conversation, text: str) -> str:
    label, _, rest = text.partition("\n")
    new = roster.unseen_lines(own, rest)
    end = state.say("The rest is in the briefing that this conversation was given; `shiftkit context` prints it all.")
    return "\n".join([label, *new, end]) if new else end


def _begin(found: Survey) -> Conversation | None:
    """None if a conversation that opened at the same moment got the first step, so that another must be found."""
    state, step = found.state, next((step.text for step in found.steps.mine), "")
    return roster.begin_shift(state, found.contents, step, lambda: bool(step) and step in given_to_others(state))


def context(state: State, *, budget: int = DEFAULT_BUDGET, about: str | None = None, mark: bool = False) -> Briefing:
    from shiftkit.shift.render.briefing import briefing

    if budget < _LEAST_BUDGET:
        raise BadInput(msg("--budget is in characters, and must be at least {least}", least=_LEAST_BUDGET))
    about = about if about and about.strip() else None
    found = Survey(state, all_facts=budget > DEFAULT_BUDGET)
    news = news_of(found)
    text, left_out = briefing(found, news, budget, about)
    own = _begin(found) if mark else roster.callers(state)
    if mark and own is None:
        return context(state, budget=budget, about=about, mark=mark)
    roster.note_shown(own, text)
    stay_in_stream(state)
    steps, file, stream = found.steps, news.notes.status_file, current_stream(state) or None
    mine, waiting = all_located(state, steps.mine), all_located(state, steps.waiting)
    return Briefing(
        text, left_out, mine, found.drift, found.interrupted, waiting, all_located(state, found.stale), file, stream
    )
