"""Marked notes as findings: a line for each grade at `open`, each note in `check`, and a shift's own at its relay."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime

from shiftkit.base import times
from shiftkit.base.errors import Place
from shiftkit.base.findings import Finding, Listed, Urgency
from shiftkit.base.messages import msg, msg_plural
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip
from shiftkit.evidence.drift.changes import commit_of
from shiftkit.evidence.drift.index import indexed_path
from shiftkit.notes.fragments import closable
from shiftkit.shift.checks.notes import doubtful_facts
from shiftkit.shift.checks.stale import GRADES, HOW_TO_SETTLE, Stale
from shiftkit.shift.checks.survey import Survey
from shiftkit.workspace.conversations import roster
from shiftkit.workspace.other_notes import all_notes
from shiftkit.workspace.streams import located

_MOST_NAMED = 3
_EXCERPT = 60


def _gone_from_index(survey: Survey) -> dict[Stale, Finding]:
    state, found = survey.state, {}
    entries = {(state.paths.status, item.start + 1): indexed_path(item.text) for item in state.status.items("index")}
    for each, marks in survey.marked.items():
        path = entries.get((each.file, each.line), "").rstrip("/")
        gone = next((mark.paths for mark in marks if mark.paths[0].rstrip("/") == path), None)
        if gone and not os.path.lexists(state.root / path):
            name = " → ".join(gone)
            message = Listed(lambda names: msg("Indexed but gone: {files}", files=names), name)
            found[each] = Finding("index_gone", Urgency.DRIFT, message, Place(each.file, each.line), warning=True)
    return found


def _fact_of(survey: Survey, each: Stale) -> str | None:
    key = survey.marked[each][0].note.key
    return key if key in survey.notebook.facts else None


def in_brief(survey: Survey) -> Iterator[Finding]:
    """An outdated fact is told as a doubtful one."""
    gone = _gone_from_index(survey) if survey.stale else {}
    yield from gone.values()
    rest = [each for each in survey.stale if each not in gone and not _fact_of(survey, each)]
    if marked := [each for each in rest if each.grade == "outdated"]:
        message = msg_plural(
            "{count} outdated note (edit or `capture --keep` it): {place}: {reason}",
            "{count} outdated notes (edit or `capture --keep` each): {place}: {reason}",
            len(marked),
            place=located(survey.state, Place(*marked[0][:2])),
            reason=marked[0].reason,
        )
        yield Finding("outdated", Urgency.DOUBT, message, Place(*marked[0][:2]), warning=True)
    if marked := [each for each in rest if each.grade == "maybe_done"]:
        # The one that is named should be one that the agent will meet first.
        steps = _steps_among(survey, marked)
        first = (steps or marked)[0]
        place = Place(first.file, first.line)
        shown = located(survey.state, place)
        if steps:
            message = msg_plural(
                "{count} note looks done (`capture --close` or `--keep` it): {place}: {reason}",
                "{count} notes look done (`capture --close` or `--keep` the steps): {place}: {reason}",
                len(marked),
                place=shown,
                reason=first.reason,
            )
        else:
            message = msg_plural(
                "{count} note looks done (tick it in the file, or `capture --keep` it): {place}: {reason}",
                "{count} notes look done (tick each in the file, or `capture --keep` it): {place}: {reason}",
                len(marked),
                place=shown,
                reason=first.reason,
            )
        yield Finding("maybe_done", Urgency.RETURNED, message, place, warning=True)


def _steps_among(survey: Survey, marked: list[Stale]) -> list[Stale]:
    """Those that `--close` can close, in the order in which they are offered."""
    if not marked:
        return []
    by_place = {(each.file, each.line): each for each in marked}
    places = ((name, item.start + 1) for name, notes in all_notes(survey.state).items() for item in closable(notes))
    return [by_place[place] for place in dict.fromkeys(places) if place in by_place]


def unknown(survey: Survey) -> Iterator[Finding]:
    for reason in survey.review.unknown:
        yield Finding("stale_unknown", Urgency.HINT, reason, warning=True)


def _around(subject: str, text: str) -> str:
    """Of a long note, the part that the mark is about. It is masked first, since a cut can disguise a credential."""
    text = mask(text)
    at = text.find(subject)
    start = text.rfind(" ", 0, at - 15) + 1 if at > max(15, _EXCERPT - len(subject)) else 0
    return clip("…" * bool(start) + text[start:], _EXCERPT)


def in_full(survey: Survey) -> Iterator[Finding]:
    gone = _gone_from_index(survey) if survey.stale and not survey.only else {}
    for each in survey.stale:
        text = _around(survey.marked[each][0].subject, each.text)
        message = msg("{grade}: {reason}: {text}", grade=GRADES[each.grade], reason=each.reason, text=text)
        if fact := _fact_of(survey, each):
            message = msg("{reason} ({commit})", reason=message, commit=fact)
        yield gone.get(each) or Finding(each.grade, Urgency.DOUBT, message, Place(each.file, each.line), warning=True)


def _by_this_shift(survey: Survey) -> list[Stale]:
    """The notes whose evidence is uncommitted, or in a commit that the last relay did not have."""
    state = survey.state
    commits = {mark.commit for marks in survey.marked.values() for mark in marks if mark.commit}
    positions = (commit_of(relay, "head") or commit_of(relay, "base") for relay in state.last_relays())
    if heads := [head for head in positions if head and commits]:
        commits &= set(state.git.commits_since(*heads))
    elif commits and (own := roster.callers(state)):
        commits = {
            each.id
            for each in state.git.commits(sorted(commits))
            if times.stamp(datetime.fromtimestamp(each.time, UTC)) >= own.began
        }
    elif commits:
        # Nothing says when the shift began. What the default branch has already is no news of it.
        commits &= set(state.git.commits_since(state.git.default_branch() or "HEAD"))
    return [each for each in survey.stale if any(not m.commit or m.commit in commits for m in survey.marked[each])]


def at_relay(survey: Survey) -> Iterator[Finding]:
    """The agent that made the change knows best what the note should say now."""
    marked = _by_this_shift(survey)
    own = [each for each in marked if each.grade == "outdated"]
    for each in own[:_MOST_NAMED]:
        # The relay has yet to move the lines, so it names none.
        where = _fact_of(survey, each) or each.file
        message = msg("This shift outdated {place}: {reason}: {text}", place=where, reason=each.reason, text=each.text)
        yield Finding("outdated", Urgency.DOUBT, message, Place(each.file, each.line), warning=True)
    if own[_MOST_NAMED:]:
        message = msg_plural(
            "{count} more is outdated; `shiftkit check` lists it",
            "{count} more are outdated; `shiftkit check` lists them",
            len(own) - _MOST_NAMED,
        )
        yield Finding("outdated", Urgency.DOUBT, message, warning=True)
    if own:
        yield Finding("outdated", Urgency.DOUBT, HOW_TO_SETTLE, warning=True)
    if done := _steps_among(survey, [each for each in marked if each.grade == "maybe_done"]):
        text = clip(done[0].text, 50) + (f" +{len(done) - 1}" if done[1:] else "")
        message = msg(
            "Did this shift finish '{text}'? Then `capture --close` it: {reason}", text=text, reason=done[0].reason
        )
        yield Finding("maybe_done", Urgency.RETURNED, message, warning=True)
    yield from doubtful_facts(survey, but={survey.marked[each][0].note.key for each in own})
