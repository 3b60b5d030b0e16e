"""The report that `open` prints: where the work stands, what is wrong or waiting, and the next step."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.findings import Urgency
from shiftkit.base.messages import Language
from shiftkit.base.phrases import clauses, noted
from shiftkit.base.quoting import shell_word
from shiftkit.base.secrets import mask
from shiftkit.base.text import MAX_COLUMNS, clip, columns, one_line
from shiftkit.evidence.probes.occasions import score
from shiftkit.notes.added import added_lines
from shiftkit.notes.steps import Step, Steps, answer_label
from shiftkit.shift.checks import stale, wording
from shiftkit.shift.checks.catalogue import findings
from shiftkit.shift.checks.stale import Stale
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.interrupted import checkpoint_lines
from shiftkit.shift.render.shorten import shorten
from shiftkit.status.outline import HEADINGS
from shiftkit.status.streams import origin
from shiftkit.workspace.feature import Notice
from shiftkit.workspace.folds.shifts import LastRelay, as_last_relay
from shiftkit.workspace.other_notes import OtherNotes, all_notes, other_notes
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import current_stream, goal_of, is_worth_naming, relays_of

MAX_LINES = 5
_SEPARATOR = " | "
# Two notices share a line only while each keeps enough room to make its point.
_LEAST_COLUMNS = 48
_LEAST_OPENING = 20


class Fitted(NamedTuple):
    """`whole` has the notices that the lines show uncut."""

    lines: list[str]
    whole: list[Notice]


class News(NamedTuple):
    """What the report and the briefing both tell. `added` has the status file's lines typed since the last relay.

    `checkpoint` has what the hooks saw of a conversation that was cut off. It leads, in place of that notice.
    """

    notices: list[Notice]
    notes: OtherNotes
    added: list[int]
    checkpoint: list[str]

    @property
    def besides_checkpoint(self) -> list[Notice]:
        return [notice for notice in self.notices if not (self.checkpoint and notice.code == "interrupted")]


def news_of(found: Survey) -> News:
    state = found.state
    notices, added = wording.notices(findings(found, "open"), state.say), added_lines(state)
    if added:
        text = state.say.plural(
            "{count} line added by hand since the relay, at {place}: {first}",
            "{count} lines added by hand since the relay, from {place}: {first}",
            len(added),
            place=f"{state.paths.status}:{added[0] + 1}",
            first=shorten(state.status.lines[added[0]].strip().lstrip("-*+> ").removeprefix("[ ] "), 90),
        )
        notices = sorted([*notices, Notice(Urgency.COLLISION, "added", text)], key=lambda notice: notice.urgency)
    if state.status.streams:
        from shiftkit.shift.render.streams import stream_notices

        notices = sorted([*notices, *stream_notices(state)], key=lambda notice: notice.urgency)
    return News(notices, other_notes(state), added, checkpoint_lines(state, found.interrupted))


def fit_notices(notices: Sequence[Notice], room: int, say: Language) -> Fitted:
    """Worst first. Each gets its own line while there is room; after that the lesser ones share, if they can."""
    for count in range(min(len(notices), 2 * room - 1) if len(notices) > room else len(notices), -1, -1):
        shown, rest = notices[:count], len(notices) - count
        alone = min(count, 2 * room - count)
        rows = [[notice] for notice in shown[:alone]] + [list(shown[at : at + 2]) for at in range(alone, count, 2)]
        fitted = Fitted([], [])
        for row in rows:
            tail = [more_in_briefing(rest, say)] if rest and row is rows[-1] else []
            texts = [mask(one_line(notice.text)) for notice in row]
            width = MAX_COLUMNS - sum(map(columns, tail)) - len(_SEPARATOR) * (len(row) + len(tail) - 1)
            first = shorten(texts[0], max(width - sum(map(columns, texts[1:])), width // len(row), _LEAST_COLUMNS))
            parts = [first, *(shorten(text, width - columns(first)) for text in texts[1:])]
            fitted.lines.append(_SEPARATOR.join(parts + tail))
            fitted.whole.extend(notice for notice, text, part in zip(row, texts, parts, strict=True) if text == part)
            if row[1:] and any(map(_lost_its_point, texts, parts)):
                break
        else:
            if count <= room or all(columns(line) <= MAX_COLUMNS for line in fitted.lines[alone:]):
                return fitted
    return Fitted([], [])


def _lost_its_point(text: str, short: str) -> bool:
    """Whether its commands have left too little room for its opening words."""
    return clip(text, _LEAST_OPENING).rstrip("…") not in short


def unverified_line(text: str, say: Language) -> str:
    """With the command that settles it."""
    claim = re.split("[:：]", text, maxsplit=1)[-1].strip()
    words = re.match(r"[^`'\"$\\]{0,30}(?:\b|$)", claim)
    fragment = words[0].strip() if words and len(words[0].strip()) >= min(len(claim), 8) else ""
    command = f"shiftkit capture --keep {shell_word(fragment) if fragment else 'WORDS'}"
    return say("{claim} (once checked: `{command}`)", claim=text, command=command)


def more_in_briefing(count: int, say: Language) -> str:
    return say("+{count} more: `shiftkit open --full`", count=count)


def has_inbox(notices: Sequence[Notice]) -> bool:
    return any(notice.urgency == Urgency.INBOX for notice in notices)


def relayed_by(state: State, relay: LastRelay) -> str:
    say, when = state.say, state.age(relay.at)
    if relay.stands_in_for:
        return say("{when} by {agent} for {other}, unverified", when=when, agent=relay.by, other=relay.stands_in_for)
    return say("{when} by {agent}", when=when, agent=relay.by)


def own_relays(state: State) -> tuple[LastRelay, ...]:
    """The last relays of the caller's stream, oldest first."""
    return tuple(map(as_last_relay, relays_of(state, current_stream(state))))


def relayed_elsewhere(found: Survey) -> bool:
    """Whether the relay that is shown was made on another branch. A merged stream's is not the one shown."""
    return bool(found.drift.branch) and found.relays[-1] in own_relays(found.state)


def standing_line(found: Survey, notes: OtherNotes) -> str:
    state, say = found.state, found.state.say
    relays, stream = own_relays(state), current_stream(state)
    if relays:
        latest = say(" and ").join(relayed_by(state, relay) for relay in relays[::-1][:3])
        parts = [say("Last relay {when_and_who}", when_and_who=latest)]
    elif noted := state.status.field("relay"):
        parts = [say("Last relay: {line}", line=noted.partition("[")[0].rstrip(",， "))]
    elif state.status.text.strip() or notes.read_only:
        parts = [say("No relay yet")]
    else:
        parts = [say("No {file} yet: `shiftkit init` or `relay` makes one", file=state.paths.status)]
    if is_worth_naming(state, stream):
        parts.append(say("stream: {name}", name=stream))
    if notes.status_file and (notes.status_file in notes.read_only or notes.passed_over):
        parts.append(say("notes: {file}", file=notes.status_file))
    if relayed_elsewhere(found):
        here = (state.tree and state.tree.branch) or say("a detached HEAD")
        parts.append(say("relayed on {there}, now on {here}", there=found.drift.branch, here=here))
    parts.append(say.render(score(found.probes)))
    purposes = (document.purpose for document in (state.status, *notes.read_only.values()))
    summaries = [relay.summary for relay in relays[::-1] if relay.summary]
    parts.append(say("; ").join(summaries) or next(filter(None, purposes), ""))
    return _SEPARATOR.join(filter(None, parts))


def next_line(state: State, steps: Steps, marks: Sequence[Stale] = ()) -> str:
    say, night = state.say, sum(step.night for step in steps.others)
    refused = sum(step.refused for step in steps.waiting)
    counts = [
        night and say("{count} finished by the night, not adopted yet", count=night),
        (others := len(steps.others) - night) and say("{count} with others", count=others),
        (waiting := len(steps.waiting) - refused) and say("{count} waiting", count=waiting),
        refused and say("{count} refused by the owner", count=refused),
    ]
    elsewhere = [text for text in counts if isinstance(text, str)]
    if not steps.mine:
        return _no_step(state, steps, say(", ").join(elsewhere))
    step = steps.mine[0]
    name, source = step.file or state.paths.status, None if step.file else state.status.steps_source
    notes = [say("closed on {day}", day=step.closed_on)] if step.closed_on else []
    notes += [say("+{count} more", count=len(steps.mine) - 1)] if steps.mine[1:] else []
    notes += elsewhere
    if not step.stream and (source is None or source.heading not in HEADINGS["next"]):
        is_under = source and source.start < step.line <= source.end
        notes.append(
            f"{name}:{step.line}"
            + (" " + say('"{quote}"', quote=clip(source.heading, 24)) if source and is_under else "")
        )
    tail = say.render(noted("", clauses(notes)))
    text = mask(" ".join((step.text, *_sub_steps(step.text, (*origin_of(state, step), *step.notes), say))))
    text = answer_label(step, say) + text
    if found := next((each for each in marks if (each.file, each.line) == (name, step.line)), None):
        # The step's own words matter more than the reason, which the briefing gives.
        mark = stale.mark(found, say)
        fits = columns(say("Next: {step}", step=mark + step.text) + tail) <= MAX_COLUMNS
        text = (mark if fits else f"[{say.render(stale.GRADES[found.grade])}] ") + text
    return shorten(say("Next: {step}", step=text), MAX_COLUMNS - columns(tail)) + tail


def origin_of(state: State, step: Step) -> tuple[str, ...]:
    """What a step that still stands in another stream's section will say once it has joined main's list."""
    return (origin(step.stream, state.say),) if step.stream and step.stream != current_stream(state) else ()


def _no_step(state: State, steps: Steps, elsewhere: str) -> str:
    say = state.say
    if work := next(filter(None, (feature.next_work(state) for feature in state.features())), None):
        return say("Next: {step}", step=work)
    if steps.waiting:
        step = answer_label(steps.waiting[0], say) + steps.waiting[0].text
        return say("Next: no step can start; {counts}: {step}", counts=elsewhere, step=mask(step))
    if elsewhere:
        return say("Next: no step for you; {others}", others=elsewhere)
    if apart := [step for step in state.status.steps() if step.stream]:
        command = f"shiftkit open --stream {shell_word(apart[0].stream)}"
        return say("Next: no step here. Ask the user, or join a stream, as in `{command}`", command=command)
    documents = all_notes(state)
    for name, document in documents.items():
        if document.passages:
            place = name + ":" + ",".join(f"{each.start + 1}-{each.end}" for each in document.passages)
            return say("Next: cannot tell; decide from {place}, shown by `shiftkit open --full`", place=place)
    if any(document.all_done for document in documents.values()):
        return say("Next: no open step, everything listed is done. Ask the user, then `shiftkit capture --next`")
    return say("Next: no open step. Ask the user, then `shiftkit capture --next`")


def _sub_steps(text: str, notes: Sequence[str], say: Language) -> Sequence[str]:
    """What stands under a step, after a dash, unless the step is only the lead-in to it."""
    if not notes:
        return ()
    return (say("; ").join(notes),) if text.rstrip("* ").endswith((":", "：")) else ("—", say("; ").join(notes))


def report_lines(found: Survey, news: News) -> Fitted:
    state, notices = found.state, news.besides_checkpoint
    middle = fit_notices(notices, MAX_LINES - 2, state.say)
    goal = goal_of(state)
    aim = [state.say("Goal: {goal}", goal=goal)] if goal and len(middle.lines) < MAX_LINES - 2 else []
    last = next_line(state, found.steps, found.stale)
    if has_inbox(notices) and not found.steps.mine:
        last = state.say("Next: your inbox, `shiftkit inbox`")
    lines = [standing_line(found, news.notes), *middle.lines, *aim, last]
    return Fitted([*map(mask, news.checkpoint), *(shorten(mask(line)) for line in lines)], middle.whole)
