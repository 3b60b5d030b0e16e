"""`log`: the timeline of shifts, and what has happened since one of them."""

import re
from heapq import merge
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language, msg
from shiftkit.base.phrases import word
from shiftkit.base.records import Record, find, map_of, text_of, texts_of
from shiftkit.base.secrets import mask
from shiftkit.base.terms import mentions
from shiftkit.base.text import clip, some_of
from shiftkit.evidence.drift.changes import changed_since
from shiftkit.evidence.drift.position import spelt_out
from shiftkit.notes.facts.doubt import skipped_remarks
from shiftkit.shift.interrupted import capture_gist
from shiftkit.shift.render.counts import count_edits
from shiftkit.shift.render.finished import finished_handoffs
from shiftkit.shift.show import gist
from shiftkit.workspace.contents import Contents
from shiftkit.workspace.folds.ledger import edits_in, edits_of
from shiftkit.workspace.folds.shifts import SHIFT_KINDS, unrelayed
from shiftkit.workspace.identity import Party
from shiftkit.workspace.state import State


class TimelineEvent(NamedTuple):
    """A relay, a capture that no relay has followed yet, or since a given relay any other record."""

    id: str
    at: str
    by: str
    kind: str
    summary: str
    files: tuple[str, ...] = ()
    package: str | None = None


class Timeline(NamedTuple):
    """`more` counts the events beyond the limit. `changed` has the files that differ from a given relay.

    `handoffs` has the finished handoffs. Their `kind` says how each ended, and `by` who did the work.
    """

    events: tuple[TimelineEvent, ...]
    more: int
    changed: tuple[str, ...]
    lines: tuple[str, ...]
    handoffs: tuple[TimelineEvent, ...] = ()


def timeline(state: State, *, since: str | None, author: str | None, path: str | None, limit: int) -> Timeline:
    if limit < 1:
        raise BadInput(msg("--limit must be 1 or more"))
    say, records = state.say, state.trail.everything()
    start = relay_named(records, since) if since else None
    shifts, ended = _shifts(state, records), _finished_handoffs(state)
    if start:
        shifts = _after(state, start, shifts)
        ended = [(event, text) for event, text in ended if event.at >= start["at"]]
    earliest = times.stamp(times.parse_since(since, now=state.now)) if since and not start else ""
    place = state.typed_path(path) if path else ""

    def newest_first(events: list[tuple[TimelineEvent, str]]) -> list[TimelineEvent]:
        return [
            event
            for event, text in reversed(events)
            if event.at >= earliest
            and (not author or _is_named(event.by, author))
            and (not path or _touches(event, text, place))
        ]

    newest, handoffs = newest_first(shifts), newest_first(ended)
    both = list(merge(newest, handoffs, key=lambda event: event.at, reverse=True))
    lines = [_line(event, say) for event in both[:limit]] or [say("Nothing recorded.")]
    if len(both) > limit:
        lines.append(say("+{count} earlier: raise --limit", count=len(both) - limit))
    lines += skipped_remarks(state)
    changed: list[str] = []
    if start and "base" in start and state.tree:
        paths, unknown, _ = changed_since(state, Contents(state), spelt_out(state, start))
        if changed := sorted(paths):
            lines.append(say("Files changed since: {files}", files=some_of(changed, 10)))
        if unknown:
            lines.append(say("Changes to files are unknown: {reason}", reason=unknown))
    return Timeline(tuple(newest[:limit]), len(newest[limit:]), tuple(changed), tuple(lines), tuple(handoffs[:limit]))


def _is_named(by: str, author: str) -> bool:
    """`claude` also names `claude:reviewer`."""
    return any(Party(name, "", "").is_named(author) for name in (by, by.partition(":")[0]))


def _finished_handoffs(state: State) -> list[tuple[TimelineEvent, str]]:
    """Oldest first."""
    events = (
        TimelineEvent(each.id, each.at, each.by, each.ended, mask(each.summary), package=each.package)
        for each in finished_handoffs(state)[::-1]
    )
    return [(event, event.summary) for event in events]


def relay_named(records: list[Record], since: str) -> Record | None:
    is_id = re.fullmatch(r"r-[0-9a-z]+|[0-9a-z]{10}", since) and not re.fullmatch(r"\d+[a-z]?", since)
    return find((r for r in records if r["kind"] == "relay"), since, msg("relay"), "shiftkit log") if is_id else None


def _shifts(state: State, records: list[Record]) -> list[tuple[TimelineEvent, str]]:
    """Each event with all the text of its shift."""
    captures: dict[str, list[Record]] = {}
    waiting = {record["id"] for record in unrelayed(records)}
    events = []
    for record in records:
        own = captures.setdefault(text_of(record, "shift"), [])
        if record["kind"] == "capture":
            own.append(record)
        if record["kind"] == "relay" or (record["kind"] == "capture" and record["id"] in waiting):
            covered = own if record["kind"] == "relay" else [record]
            edits = edits_in(covered)
            summary = gist(record) or (state.say.render(capture_gist(own[-1])) if own else "")
            # A capture with no words of its own has only its id for a gist.
            if own and summary == own[-1]["id"]:
                summary = count_edits(edits, state.say)
            files = texts_of(record, "changed") if "changed" in record else tuple(map_of(record, "files"))
            event = _event(record, summary)._replace(files=files, package=state.package_of(record))
            events.append((event, " ".join((summary, *(edit.text for edit in edits)))))
    return events


def up_to(state: State, relay: Record) -> set[str]:
    """The ids of the relay and of all that it follows."""
    before = {relay["id"]}
    for record in reversed(state.trail.everything()):
        if record["id"] in before:
            before.update(texts_of(record, "after"))
    return before


def _after(state: State, start: Record, shifts: list[tuple[TimelineEvent, str]]) -> list[tuple[TimelineEvent, str]]:
    """Shifts that the relay does not follow, whatever their clocks say, and other records by their time."""
    before = up_to(state, start)
    known = {edit.key for record in state.trail.everything() if record["id"] in before for edit in edits_of(record)}
    others = [
        (_event(record, gist(record)), gist(record))
        for record in (*state.facts.everything(), *state.trail.everything())
        if record["at"] >= start["at"] and record["id"] not in known and record["kind"] not in (*SHIFT_KINDS, "status")
    ]
    return sorted([*others, *(pair for pair in shifts if pair[0].id not in before)], key=lambda pair: pair[0].at)


def _event(record: Record, summary: str) -> TimelineEvent:
    kind = "assumption" if record.get("assumption") else "correction" if "corrects" in record else record["kind"]
    return TimelineEvent(record["id"], record["at"], record["by"], kind, mask(summary))


def _touches(event: TimelineEvent, text: str, path: str) -> bool:
    """It changed the file or something in the folder, or its notes name either."""
    changed = any(name == path or name.startswith(f"{path}/") for name in event.files)
    return changed or mentions(text, path) or bool(re.search(rf"(?a)(?<![\w/-]){re.escape(path)}/", text))


def _line(event: TimelineEvent, say: Language) -> str:
    moment = times.parse_stamp(event.at)
    kind = "" if event.kind == "relay" else f"[{say.render(word(event.kind))}] "
    when = times.local_stamp(moment)[:16] if moment else "?"
    return clip(say("{label}: {value}", label=f"{when} {event.id} {event.by}", value=kind + event.summary), 160)
