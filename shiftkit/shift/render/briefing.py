"""The briefing: what the notes cannot know, and then the notes."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from shiftkit.base import times
from shiftkit.base.errors import Place
from shiftkit.base.findings import Urgency
from shiftkit.base.phrases import labelled, noted
from shiftkit.base.text import clip, some_of
from shiftkit.shift.checks import stale
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.render import ages, labels
from shiftkit.shift.render.budget import Fit, Line, Need, Topic, fit, listed
from shiftkit.shift.render.file_lines import FileLines
from shiftkit.shift.render.finished import finished_handoffs
from shiftkit.shift.render.recall import Subject, bearing_on, fact_entry
from shiftkit.shift.render.relay_line import typed_words
from shiftkit.shift.render.report import (
    SHOWN_ON_THE_NOTE,
    News,
    ReportLines,
    has_inbox,
    next_line,
    own_relays,
    relayed_by,
    relayed_elsewhere,
)
from shiftkit.shift.render.since import commits_since
from shiftkit.workspace.folds.shifts import as_last_relay
from shiftkit.workspace.plan import Plan
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import current_stream, goal_of, is_worth_naming

_MOST_ASKED_FOR = 20
_MOST_LISTED = 8
_HEAD_COLUMNS = 400
_TAIL_LINES = 8
# Each of these has a list of its own, or is marked on the note.
_TOLD_ELSEWHERE = (*SHOWN_ON_THE_NOTE, "doubt", "outdated", "streams")


def briefing(
    found: Survey, news: News, budget: int, about: str | None = None, *, report: ReportLines | None = None
) -> Fit:
    """What a `report` above it shows whole is not said twice."""
    state, say = found.state, found.state.say
    told: set[object] = {*(report.whole if report else ()), *(relay.summary for relay in own_relays(state))}
    main = FileLines(state.paths.status, state.status)
    files = [main, *(FileLines(name, each) for name, each in news.notes.read_only.items())]
    head = Topic("", "`shiftkit open`")
    lines = [Line(text, Need.FIRST, head) for text in (() if report else news.checkpoint)]
    lines += [Line(clip(text, _HEAD_COLUMNS), Need.FIRST, head) for text in _head(found, news, report)]
    if about:
        lines += _about(found, main, about := _as_recorded(state, about), told)
    work = " ".join((about or _in_hand(found), *(state.tree.changed if state.tree else ())))
    sections = (each for it in state.features() for each in (*it.briefing(state), *it.for_work(state, work)))
    for section in sections:
        lines += listed(section.title, section.entries, section.rest, say)
        told.update(section.about)
    lines += listed(say("Attention"), _attention(found, news, told), "`shiftkit open --json`", say)
    lines += _marks_elsewhere(found, [file.name for file in files], told)
    lines += commits_since(found, news.notes.status_file)
    if state.status.streams:
        from shiftkit.shift.render.streams import other_streams

        lines += other_streams(state, main)
    lines += [*_facts(found, told), *_handed_back(state)]
    _mark_status_file(found, news, main, told)
    if plan := news.notes.plan:
        files += [] if plan.name in news.notes.read_only else [_excerpt(found, plan)]
    for file in files:
        lines += _told(found, file, told)
    return fit(lines, budget, say)


def _head(found: Survey, news: News, report: ReportLines | None) -> Iterator[str]:
    """Where the work stands, less what the report has said."""
    state, say, stream = found.state, found.state.say, current_stream(found.state)
    if not report and is_worth_naming(state, stream):
        yield say("Stream: {name}", name=stream)
    for relay in own_relays(state)[::-1][:3]:
        if not report or (relay.summary and relay.summary not in report.whole):
            lead = say("Last relay {when_and_who}", when_and_who=relayed_by(state, relay))
            yield say.render(labelled(lead, relay.summary))
    for record in () if stream else state.last_relays()[-1:]:
        if record.get("stream") and (relay := as_last_relay(record)) not in own_relays(state):
            since = say("Since then, stream {name} relayed {when}", name=record["stream"], when=state.age(relay.at))
            yield say.render(labelled(since, relay.summary))
    if not report and relayed_elsewhere(found):
        yield say("That was on another branch, {branch}.", branch=found.drift.branch)
    if not report and not found.steps.mine and not has_inbox(news.notices):
        yield next_line(state, found.steps, with_notes=True)
    if plan := news.notes.plan:
        count = len(plan.boxes)
        yield say.plural(
            "Plan in use: {file}, {count} open box", "Plan in use: {file}, {count} open boxes", count, file=plan.name
        )
    if others := news.notes.passed_over:
        yield say("Notes: {file}. Not read: {others}", file=news.notes.status_file, others=some_of(others, 5))


def _attention(found: Survey, news: News, told: set[object]) -> Iterator[str]:
    for notice in news.besides_checkpoint:
        if notice not in told and notice.code not in _TOLD_ELSEWHERE and notice.urgency != Urgency.INBOX:
            yield notice.text
    for result in found.probes:
        if result.red and len(tail := result.tail.strip().splitlines()) > 1:
            yield found.state.say.render(labelled(result.name, " ⏎ ".join(tail[-_TAIL_LINES:])[-380:]))


def _marks_elsewhere(found: Survey, carried: Sequence[str], told: set[object]) -> list[Line]:
    """Those on files that the briefing does not carry, such as AGENTS.md. A fact has its own."""
    say = found.state.say
    marks = [each for each in found.stale if each.file not in carried and not each.file.endswith(".yaml")]
    entries = [f"{m.file}:{m.line} {stale.mark(m, say, told)}{clip(m.text, 120)}" for m in marks[:_MOST_LISTED]]
    return listed(say("Stale in other notes"), entries, "`shiftkit check`", say, unlisted=len(marks) - len(entries))


def _as_recorded(state: State, about: str) -> str:
    """A path as notes spell it."""
    if not about.isprintable() or " " in about or not re.search(r"[./\\]", about):
        return about
    path = state.typed_path(about)
    return path + "/" * (state.root / path).is_dir()


def _in_hand(found: Survey) -> str:
    return next((" ".join((step.text, *step.notes)) for step in found.steps.mine), goal_of(found.state) or "")


def _about(found: Survey, main: FileLines, about: str, told: set[object]) -> list[Line]:
    state, pitfalls = found.state, main.document.items("pitfalls")
    subject = Subject(about, loose=True)
    for at in subject.best([main.document.block(item) for item in pitfalls], _MOST_ASKED_FOR):
        main.needs[pitfalls[at].start] = Need.FIRST
    entries = bearing_on(found, subject, _MOST_ASKED_FOR, told)
    told.update(entries)
    title = state.say("About {topic}", topic=clip(about, 40))
    return listed(title, entries.values(), "`shiftkit search`", state.say, Need.FIRST)


def _facts(found: Survey, told: set[object]) -> list[Line]:
    """Of those that the file does not show: what bears on the step, is in doubt or was decided, and the newest."""
    say, shown = found.state.say, found.notebook.shown
    step = _in_hand(found)
    bearing = bearing_on(found, Subject(step), _MOST_LISTED, {*told, *shown}) if step else {}
    rest = [fact for fact in found.facts[::-1] if fact.id not in told and fact.id not in shown | bearing]
    rest.sort(key=lambda fact: (fact.state != "doubtful", "decision" not in fact.tags))
    most = sum(fact.state == "doubtful" for fact in rest) + _MOST_LISTED
    entries = [fact_entry(found, fact) for fact in rest[:most]]
    older = sum(name.startswith("f-") and name not in found.statements for name in bearing)
    unlisted = max(len(rest) - len(entries) + found.older_facts - older, 0)
    return [
        *listed(say("Bears on the work in hand"), bearing.values(), "`shiftkit search`", say),
        *listed(say("Facts"), entries, "`shiftkit fact list`", say, unlisted=unlisted),
    ]


def _handed_back(state: State) -> list[Line]:
    """What other agents did and had verified, since a week before the last relay."""
    relayed = times.parse_stamp(max((relay["at"] for relay in state.last_relays()), default=""))
    since = times.stamp(relayed - timedelta(days=7)) if relayed else ""
    done = [each for each in finished_handoffs(state, since) if each.ended == "verified"]
    entries = [noted(labelled(ages.age_mark(state, each.at) + each.by, each.summary), each.id) for each in done[:5]]
    title, say = state.say("Handoffs verified"), state.say
    return listed(title, map(say.render, entries), "`shiftkit log`", say, Need.NOTE, len(done) - len(entries))


def _mark_status_file(found: Survey, news: News, main: FileLines, told: set[object]) -> None:
    state = found.state
    labels.mark_facts(found, main, told)
    labels.mark_records(found, main, told)
    if any(notice.code == "questions" for notice in news.notices):
        for section in state.status.sections("decisions"):
            main.mark(section.start, state.say("[the owner has not settled these; `shiftkit decide`]"))
    for line in news.added:
        main.mark(line, state.say("[just added]"))
        main.needs[line] = Need.FIRST
    for field in state.status.outline.fields:
        is_said = field.name == "relay" and own_relays(state) and not typed_words(state).strip(" ,，")
        if is_said or field.name == "read" or field.stream not in ("", current_stream(state)):
            main.hide(field.line, field.line + 1)


def _excerpt(found: Survey, plan: Plan) -> FileLines:
    """Of a plan, only the section that holds the box on offer."""
    file, end = FileLines(plan.name, plan.document), len(plan.document.lines)
    offered = [step.line - 1 for step in found.steps.mine if step.file == plan.name][:1]
    above = next((above for block, above in plan.document.outline.walk() if block.start in offered), ())
    if headings := [each for each in above if each.kind == "heading"]:
        file.hide(headings[-1].end, end)
        for outer, inner in zip([-1, *(each.start for each in headings)], headings, strict=False):
            file.hide(outer + 1, inner.start)
    elif not offered:
        file.hide(0, end)
    return file


def _told(found: Survey, file: FileLines, told: set[object]) -> list[Line]:
    """The file's age is said once, and a step's or a pitfall's only where it is of an earlier month."""
    state, written = found.state, ages.written(found.state)
    stamp = ages.last_changed(state, file.name) if file.document.text else ""
    if file.name != state.paths.status:
        labels.hide_settled(found, file)
    labels.mark_steps(found, file, told)
    labels.mark_stale(found, file, told)
    for item in (*file.document.steps(), *file.document.items("pitfalls")):
        if (at := written.get(item.text)) and at[:7] != stamp[:7]:
            file.mark(item.start, ages.age_mark(state, at))
    title = ages.age_mark(state, stamp) + state.say("{heading}:", heading=file.name)
    return file.lines(title, state.place if file.name == state.paths.status else lambda line: Place(file.name, line))
