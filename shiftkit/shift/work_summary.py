"""`log --summary`: a branch's work, or that of some days, as Markdown for a pull request or an update."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.records import Record, map_of, text_of, texts_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import one_line
from shiftkit.evidence.probes.results import RED_STATES
from shiftkit.notes.identity import identify
from shiftkit.shift.render.finished import finished_handoffs
from shiftkit.shift.timeline import relay_named, up_to
from shiftkit.status.outline import UNVERIFIED
from shiftkit.status.syntax import escape
from shiftkit.workspace.folds.ledger import edits_of
from shiftkit.workspace.folds.shifts import SHIFT_KINDS
from shiftkit.workspace.other_branches import ids_at
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import branch_stream, goal_of

_A_WEEK = "7d"


class WorkSummary(NamedTuple):
    """`lines` have all the rest as Markdown."""

    goal: str | None
    built: tuple[str, ...]
    decided: tuple[str, ...]
    unverified: tuple[str, ...]
    left: tuple[str, ...]
    lines: tuple[str, ...]


def work_summary(state: State, since: str | None) -> WorkSummary:
    """With no `since`, of what the default branch lacks; on that branch, of the last week."""
    say, records = state.say, [*state.trail.everything(), *state.facts.everything()]
    default = None if since or not state.git.is_off_default_branch() else state.git.default_branch()
    lead = []
    if default:
        merged = ids_at(state.stored.site, default)
        own = [record for record in records if record["id"] not in merged and "tree" in record]
    else:
        start = relay_named(records, since) if since else None
        earliest = start["at"] if start else times.stamp(times.parse_since(since or _A_WEEK, now=state.now))
        before = up_to(state, start) if start else set()
        own = [record for record in records if record["at"] >= earliest and record["id"] not in before]
        lead = [say("Since {day}.", day=times.local_day(earliest)), ""]
    ids, notes = {record["id"] for record in own}, _progress(state, own)
    facts = [each for each in state.all_statements().values() if each.id in ids and each.state == "current"]
    ended = (each for each in finished_handoffs(state) if each.ended == "verified")
    touched = {name for record in own for name in texts_of(record, "of")}
    goal = goal_of(state)
    built = _once(
        [*(text for text in notes if not text.startswith(UNVERIFIED)), *(h.summary for h in ended if h.id in touched)]
    )
    decided = _once(fact.text for fact in facts if "decision" in texts_of(fact.record, "tags"))
    guesses = (say("Assumed: {text}", text=fact.text) for fact in facts if fact.record.get("assumption"))
    unverified = _once([*_unchecked(state, own, notes), *guesses])
    left = _once(_left(state, own if default else None))
    sections = ((say("Built"), built), (say("Decided"), decided), (say("Not checked"), unverified), (say("Left"), left))
    lines = [f"## {say('Goal')}", "", escape(one_line(mask(goal)), boxed=False), ""] if goal else []
    for heading, texts in sections:
        lines += [f"## {heading}", "", *(f"- {escape(text, boxed=False)}" for text in texts), ""] if texts else []
    lines = [*lead, *lines][:-1] if lines else [say("Nothing recorded.")]
    return WorkSummary(goal and mask(goal), built, decided, unverified, left, tuple(lines))


def _once(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(one_line(mask(text)) for text in texts if text))


def _progress(state: State, own: list[Record]) -> list[str]:
    """Closed steps, progress lines and the relays' summaries, less what was taken back or reworded later."""
    ids, told = {record["id"] for record in own}, {}
    for record in (each for each in state.trail.everything() if each["kind"] in SHIFT_KINDS):
        for edit in edits_of(record):
            if (edit.role, edit.op) in (("progress", "add"), ("next", "close")) and record["id"] in ids:
                told[edit.identity] = edit.text
            elif (edit.role, edit.op) in (("progress", "drop"), ("next", "reopen"), ("next", "add"), ("next", "first")):
                told.pop(edit.identity, None)
        if record["kind"] == "relay" and record["id"] in ids and not text_of(record, "for"):
            told[record["id"]] = text_of(record, "summary")
    return list(told.values())


def _unchecked(state: State, own: list[Record], notes: list[str]) -> Iterator[str]:
    yield from (text.removeprefix(mark) for text in notes for mark in UNVERIFIED if text.startswith(mark))
    relays = [record for record in own if record["kind"] == "relay"]
    yield from (text_of(relay, "summary") for relay in relays if text_of(relay, "for"))
    for name, result in map_of(relays[-1], "probes").items() if relays else ():
        if result in RED_STATES:
            yield state.say("Probe {name} did not pass at the last relay", name=name)


def _left(state: State, own: list[Record] | None) -> Iterator[str]:
    """Given a branch's `own` records, only what it added or took."""
    touched = {edit.identity for record in own or () for edit in edits_of(record) if not edit.hand}
    names, stream = identify(state, "next").names, branch_stream(state)
    for step in state.status.steps():
        if own is None or names[step].id in touched or (stream and step.stream == stream):
            yield step.text
    answered = {text_of(record, "question") for record in state.known.of_kind("question.answer")}
    for asked in state.trail.of_kind("question.ask"):
        if (own is None or asked in own) and asked["id"] not in answered and asked["id"] in state.status.text:
            yield state.say("Question for the owner: {title}", title=text_of(asked, "summary"))
