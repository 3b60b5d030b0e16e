"""What only the page shows of a project. A part that the project does not use is empty."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Literal, NamedTuple

from shiftkit.base import times
from shiftkit.base.messages import Message
from shiftkit.base.phrases import clauses, labelled, names, word
from shiftkit.base.text import shell_word
from shiftkit.fronts.board.summary import BoardProject, nights_of
from shiftkit.night.history import NightHistory
from shiftkit.night.report import headline
from shiftkit.notes.facts.doubt import STATE_NAMES, Fact
from shiftkit.notes.fragments import fragment_for, rival_texts
from shiftkit.notes.steps import Steps, open_steps
from shiftkit.shift.checks.stale import GRADES
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.timeline import timeline
from shiftkit.status.outline import item_key
from shiftkit.team.handoffs.handoff import Handoff
from shiftkit.team.handoffs.ledger import HandoffLedger
from shiftkit.team.pipeline.listing import PipelineUnit, pipeline
from shiftkit.team.rules.standing import rules_in
from shiftkit.team.spend.statement import SpendStatement, read_accounts, statement
from shiftkit.workspace.folds.ledger import edits_of
from shiftkit.workspace.folds.shifts import as_last_relay
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State

DAYS = 14
_MOST_FACTS = _MOST_SHIFTS = 1000


class Told(NamedTuple):
    """A note that agents are given. `command` retires it."""

    kind: Literal["rule", "fact", "pitfall"]
    text: str
    at: str
    mark: str
    command: str
    scope: str = ""


class Moment(NamedTuple):
    """A point in an agent's lane of the timeline, or for a night a stretch."""

    agent: str
    kind: Literal["relay", "night", "cut", "live"]
    at: str
    text: str = ""
    until: str = ""


class Details(NamedTuple):
    """`more_facts` counts those that hold, and are not in `told`. `unchecked` says where a mark could be missing."""

    steps: Steps
    handoffs: list[Handoff]
    moments: list[Moment]
    night: NightHistory | None
    spending: SpendStatement | None
    pipeline: tuple[PipelineUnit, ...]
    told: list[Told]
    more_facts: int
    unchecked: list[str]


def details(state: State, project: BoardProject) -> Details:
    survey, nights = Survey(state, all_facts=True), nights_of(state)
    since, spending = times.stamp(state.now - timedelta(days=DAYS)), statement(state, read_accounts(state))
    facts = sorted(survey.facts, key=lambda fact: (fact.state != "current", fact.at), reverse=True)
    return Details(
        open_steps(state, everywhere=bool(state.status.streams)),
        [each for each in HandoffLedger(state).recent if each.is_open or each.last["at"] >= since],
        sorted((each for each in _moments(state, project, nights) if each.at >= since), key=lambda each: each.at),
        nights[-1] if nights else None,
        spending if spending.unit else None,
        pipeline(state, None, None).units if state.settings[schema.PIPELINE_STAGES] else (),
        [*_rules(state), *_pitfalls(survey), *map(_fact, facts[:_MOST_FACTS])],
        len(facts[_MOST_FACTS:]),
        survey.review.unknown,
    )


def _moments(state: State, project: BoardProject, nights: list[NightHistory]) -> Iterator[Moment]:
    logged = timeline(state, since=f"{DAYS}d", author=None, path=None, limit=_MOST_SHIFTS).events
    gists = {event.id: event.summary for event in logged}
    # The log has the older relays, and `known` those of other branches.
    records = (*(each for each in state.trail.everything() if each["id"] in gists), *state.known.of_kind("relay"))
    for relay in {each["id"]: as_last_relay(each) for each in records if each["kind"] == "relay"}.values():
        gist = gists.get(relay.id, relay.summary)
        yield Moment(relay.stands_in_for or relay.by, "cut" if relay.stands_in_for else "relay", relay.at, gist)
    for night in nights:
        agent = next((each.agent for each in night.rounds if each.agent), night.start["by"])
        began, ended = night.start["at"], (night.end or night.start)["at"]
        yield Moment(agent, "night", began, Message(partial(headline, night)), ended)
    yield from (Moment(shift.agent, "cut", shift.at) for shift in project.cut_off)
    yield from (Moment(shift.agent, "live", shift.at) for shift in project.on_shift)


def _rules(state: State) -> Iterator[Told]:
    written = {record["id"]: record["at"] for record in state.facts.of_kind("rule")}
    for rule in (rule for rule in rules_in(state) if rule.state in ("active", "pending") and not rule.night):
        command = f'shiftkit rule add "..." --replaces {shell_word(rule.id)}'
        mark = word(rule.state) if rule.state == "pending" else ""
        yield Told("rule", rule.text, written[rule.id], mark, command, names(rule.about))


def _pitfalls(survey: Survey) -> Iterator[Told]:
    """One that was typed since the last write has no age yet."""
    state, rivals = survey.state, rival_texts(survey.state)
    added = {
        edit.item: record["at"] for record in state.trail.everything() for edit in edits_of(record) if edit.op == "add"
    }
    marks = {
        each.line: labelled(GRADES[each.grade], each.reason) for each in survey.stale if each.file == state.paths.status
    }
    for item in (item for item in state.status.items("pitfalls") if not item.done):
        command = f"shiftkit capture --drop {fragment_for(item.text, rivals)}"
        yield Told("pitfall", item.text, added.get(item_key(item.text), ""), marks.get(item.start + 1, ""), command)


def _fact(fact: Fact) -> Told:
    doubt = "" if fact.state == "current" else labelled(STATE_NAMES[fact.state], fact.reason)
    mark = clauses((word("assumption") if fact.assumption else "", doubt))
    return Told("fact", fact.text, fact.at, mark, f'shiftkit fact retract {shell_word(fact.id)} --why "..."')
