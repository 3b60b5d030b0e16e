"""The briefing: what an agent needs in order to carry on, most needed first."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from shiftkit.base import times
from shiftkit.base.findings import Urgency
from shiftkit.base.phrases import labelled, noted
from shiftkit.base.records import texts_of
from shiftkit.base.text import clip, some_of
from shiftkit.notes.identity import identify
from shiftkit.shift.checks import stale
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.render.ages import age_mark
from shiftkit.shift.render.budget import Entry, Fit, Part, bullet, fit
from shiftkit.shift.render.finished import finished_handoffs
from shiftkit.shift.render.known import Known, own_items
from shiftkit.shift.render.notes_file import NotesFile
from shiftkit.shift.render.relay_line import typed_words
from shiftkit.shift.render.relevance import Subject
from shiftkit.shift.render.report import (
    News,
    ReportLines,
    has_inbox,
    next_line,
    own_relays,
    relayed_by,
    relayed_elsewhere,
    unverified_line,
)
from shiftkit.shift.render.since import since_part
from shiftkit.shift.render.step_parts import step_parts
from shiftkit.status.outline import UNVERIFIED
from shiftkit.workspace.feature import BriefingOrder, BriefingSection, Notice
from shiftkit.workspace.folds.shifts import as_last_relay
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import current_stream, goal_of, is_worth_naming

_MOST_PROGRESS = 5
_MOST_ASKED_FOR = 20
_MOST_BEARING = 8
_MOST_FILES = 12
_MOST_MARKS = 8
_PURPOSE_LIMIT = 400
_TAIL_LINES = 8
_RECORD_ID = r"\b[qh]-[0-9a-z]{10}\b"
_WEIGHTS = {BriefingOrder.INBOX: 10, BriefingOrder.RULES: 50, BriefingOrder.WAITING: 4}
# Each of these has a part of its own, or is marked on the note.
_TOLD_ELSEWHERE = ("added", "doubt", "outdated", "streams")


def briefing(
    found: Survey, news: News, budget: int, about: str | None = None, *, report: ReportLines | None = None
) -> Fit:
    """Where the `report` stands above the briefing, what it shows whole is not said twice."""
    state, said = found.state, report.whole if report else set()
    say, main = state.say, NotesFile(found, state.paths.status, state.status, news.added)
    files = {main.name: main} | {name: NotesFile(found, name, each) for name, each in news.notes.read_only.items()}
    step = next((" ".join((step.text, *step.notes)) for step in found.steps.mine), goal_of(state))
    asked, in_hand = about and Subject(_as_recorded(state, about), loose=True), step and Subject(step)
    subject, known, order = asked or in_hand or None, Known(found, main), BriefingOrder
    head = _head(found, news, list(files.values()), report)
    parts = list(step_parts(found, files, said))
    if state.status.streams:
        from shiftkit.shift.render.streams import streams_part

        parts.append(streams_part(state, main))
    if asked:
        title = say("About {topic}", topic=clip(about or "", 40))
        parts.append(Part(order.ABOUT, title, known.bearing_on(asked, _MOST_ASKED_FOR), "`shiftkit search`"))
    if in_hand:
        bearing = known.bearing_on(in_hand, _MOST_BEARING)
        parts.append(Part(order.BEARING, say("Bears on the work in hand"), bearing, "`shiftkit search`"))
    sections = [section for feature in state.features() for section in feature.briefing(state)]
    unreported = [notice for notice in news.besides_checkpoint if notice not in said]
    parts += [*_status_parts(found, main, unreported, sections), *known.parts()]
    parts += [_from_feature(section, subject) for section in sections]
    parts += [*since_part(found, news.notes.status_file), _marks_elsewhere(found, set(files)), _handed_back(state)]
    parts.append(Part(order.ADDED, say("Added by hand since the last relay"), main.take_added(), main.name))
    for file in files.values():
        parts += [*(() if found.steps.mine else file.take_candidates()), *file.rest(subject)]
        file.ages.save()
    # Until a relay says where the work stands, the file's account of what is done is the only one.
    return fit(
        head, parts, budget, say, spare=0 if found.relays else budget // 3, quoted=() if report else news.checkpoint
    )


def _as_recorded(state: State, about: str) -> str:
    """A path as notes spell it."""
    if not about.isprintable() or " " in about or not re.search(r"[./\\]", about):
        return about
    path = state.typed_path(about)
    return f"{path}/" if (state.root / path).is_dir() else path


def _head(found: Survey, news: News, files: list[NotesFile], report: ReportLines | None) -> list[str]:
    """The lines above the parts, less what the report has said."""
    state, said = found.state, report.whole if report else set()
    say, lines = state.say, []
    if file := next((each for each in files if each.document.purpose), None):
        purpose = file.document.purpose
        if len(purpose) <= _PURPOSE_LIMIT and not file.added:
            file.claim_purpose()
            lines += [purpose] if purpose not in said else []
    stream = current_stream(state)
    if not report and is_worth_naming(state, stream):
        lines.append(say("Stream: {name}", name=stream))
    goals = (goal_of(state) or "", *(each.document.field("goal") or "" for each in files[1:]))
    lines += [say("Goal: {goal}", goal=goal) for goal in goals if goal and goal not in said]
    for relay in own_relays(state)[::-1][:3]:
        if not report or (relay.summary and relay.summary not in said):
            lead = say("Last relay {when_and_who}", when_and_who=relayed_by(state, relay))
            lines.append(say.render(labelled(lead, relay.summary)))
    for record in () if stream else state.last_relays()[-1:]:
        if record.get("stream") and (relay := as_last_relay(record)) not in own_relays(state):
            since = say("Since then, stream {name} relayed {when}", name=record["stream"], when=state.age(relay.at))
            lines.append(say.render(labelled(since, relay.summary)))
    if typed_words(state).strip(" ,，") and (not report or own_relays(state)):
        lines.append(
            say("Last relay: {line}", line=re.sub(r"\[[^]]*\]\([^)]*\)", "", state.status.field("relay", stream) or ""))
        )
    if relayed_elsewhere(found) and not report:
        lines.append(say("That was on another branch, {branch}.", branch=found.drift.branch))
    if not found.steps.mine and not report and not has_inbox(news.notices):
        lines.append(next_line(found.state, found.steps))
    if others := news.notes.passed_over:
        lines.append(say("Notes: {file}. Not read: {others}", file=news.notes.status_file, others=some_of(others, 5)))
    return lines


def _from_feature(section: BriefingSection, subject: Subject | None) -> Part:
    texts = list(section.entries)
    if subject and section.order == BriefingOrder.RULES:
        scores = dict(zip(texts, subject.scores(texts), strict=True))
        texts.sort(key=lambda text: -scores[text])
    entries = [bullet(text, _WEIGHTS.get(section.order, 1)) for text in texts]
    return Part(section.order, section.title, entries, section.rest)


def _status_parts(
    found: Survey, file: NotesFile, unreported: Sequence[Notice], sections: Sequence[BriefingSection]
) -> Iterator[Part]:
    """The lists that shiftkit keeps. Its ticked steps and its questions need no telling here."""
    state, order = found.state, BriefingOrder
    say, status, told = state.say, state.status, {name for each in sections for name in each.about}
    # A question in someone's own list stays in the file once it is answered, and must not read as open.
    answered = {texts_of(record, "lines") for record in state.trail.of_kind("question.answer")}
    for item in status.items("decisions") if answered else ():
        if tuple(status.block(item).strip().splitlines()) in answered:
            file.claim(item.start, item.end)
    steps = status.steps()
    for item in status.outline.items:
        ids = re.findall(_RECORD_ID, status.block(item)) if item.role in ("decisions", "handoffs") else []
        is_closed = item.role == "next" and item.done and not any(item.start < s.start < item.end for s in steps)
        if is_closed or (ids and (item.role == "decisions" or ids[0] in told)):
            file.claim(item.start, item.end)
    unverified = [item for item in status.items("progress") if item.text.startswith(UNVERIFIED)]
    attention = _attention(found, unreported)
    for item in unverified:
        attention.append(bullet(unverified_line(item.text, say), 4, file.claim(item.start, item.text_end)))
    yield Part(order.WAITING, say("Attention"), attention, "`shiftkit open --json`")
    index = [item for item in own_items(state, "index") if not file.is_added(item)]
    entries = [bullet(file.in_one_line(item, dated=False), 1, file.claim(item.start, item.end)) for item in index]
    yield Part(order.FILES, say("Files"), entries, file.name, most=_MOST_FILES)
    # A list from before shiftkit may be a whole changelog, and is told with the rest of the file.
    names = identify(state, "progress").names.items()
    ours = [item for item, name in names if state.ledger.is_ours(name.label) and not file.is_added(item)]
    summaries = {relay.summary for relay in own_relays(state)}
    claimed = [(item, file.claim(item.start, item.end)) for item in ours[::-1] if item not in unverified]
    entries = [bullet(file.in_one_line(i, dated=False), 1, lines) for i, lines in claimed if i.text not in summaries]
    yield Part(order.PROGRESS, say("Done lately"), entries, file.name, most=_MOST_PROGRESS)


def _attention(found: Survey, unreported: Sequence[Notice]) -> list[Entry]:
    texts = [n.text for n in unreported if n.code not in _TOLD_ELSEWHERE and n.urgency != Urgency.INBOX]
    for result in found.probes:
        if result.red and len(tail := result.tail.strip().splitlines()) > 1:
            texts.append(found.state.say.render(labelled(result.name, " ⏎ ".join(tail[-_TAIL_LINES:])[-380:])))
    return [bullet(text, _WEIGHTS[BriefingOrder.WAITING] * 2) for text in texts]


def _handed_back(state: State) -> Part:
    """What other agents did and had verified, since a week before the last relay."""
    relayed = times.parse_stamp(max((relay["at"] for relay in state.last_relays()), default=""))
    since = times.stamp(relayed - timedelta(days=7)) if relayed else ""
    done = [each for each in finished_handoffs(state, since) if each.ended == "verified"]
    entries = [
        bullet(state.say.render(noted(labelled(age_mark(state, each.at) + each.by, each.summary), each.id)), 2)
        for each in done
    ]
    return Part(BriefingOrder.PROGRESS, state.say("Handoffs verified"), entries, "`shiftkit log`", most=_MOST_PROGRESS)


def _marks_elsewhere(found: Survey, carried: set[str]) -> Part:
    """Those on files that the briefing does not carry, such as AGENTS.md. A fact has its own."""
    state = found.state
    marks = (each for each in found.stale if each.file not in carried and not each.file.endswith(".yaml"))
    entries = [bullet(f"{m.file}:{m.line} {stale.mark(m, state.say)}{clip(m.text, 120)}", 4) for m in marks]
    return Part(BriefingOrder.WAITING, state.say("Stale in other notes"), entries, "`shiftkit check`", most=_MOST_MARKS)
