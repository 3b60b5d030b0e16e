"""The report that `open` prints: where the work stands, what is wrong or waiting, and the next step."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

from shiftkit.base.errors import Place
from shiftkit.base.findings import Urgency
from shiftkit.base.messages import Language
from shiftkit.base.phrases import clauses, noted
from shiftkit.base.secrets import mask
from shiftkit.base.text import MAX_COLUMNS, clip, columns, one_line, shell_word, some_of
from shiftkit.evidence.probes.occasions import score
from shiftkit.notes.added import added_lines
from shiftkit.notes.steps import Step, Steps, answer_label, branch_label
from shiftkit.shift.checks import stale, wording
from shiftkit.shift.checks.catalogue import findings
from shiftkit.shift.checks.stale import Stale
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.interrupted import checkpoint_lines
from shiftkit.status.outline import HEADINGS
from shiftkit.status.streams import origin
from shiftkit.workspace.feature import Notice
from shiftkit.workspace.folds.shifts import LastRelay, as_last_relay
from shiftkit.workspace.other_notes import OtherNotes, all_notes, other_notes, unclear_notes
from shiftkit.workspace.state import State
from shiftkit.workspace.streams import current_stream, goal_of, is_worth_naming, located, relays_of

_MOST_BRANCHES = 2
_MOST_LISTS = 3
MAX_LINES = 5
# The notices that only quote a line of the notes.
SHOWN_ON_THE_NOTE = ("added", "questions")
_SEPARATOR = " | "
_POINTER_COLUMNS = 40


class ReportLines(NamedTuple):
    """`whole` has the notices, the stale marks and the texts of the notes that the lines show uncut."""

    lines: list[str]
    whole: set[Notice | Stale | str]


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
            place=state.place(added[0] + 1),
            first=clip(state.status.lines[added[0]].strip().lstrip("-*+> ").removeprefix("[ ] "), 90),
        )
        notices = sorted([*notices, Notice(Urgency.COLLISION, "added", text)], key=lambda notice: notice.urgency)
    if state.status.streams:
        from shiftkit.shift.render.streams import stream_notices

        notices = sorted([*notices, *stream_notices(state)], key=lambda notice: notice.urgency)
    return News(notices, other_notes(state), added, checkpoint_lines(state, found.interrupted))


def _notice_lines(notices: Sequence[Notice], room: int, say: Language) -> ReportLines:
    """Worst first, and none is cut. When lines run short, two brief ones share; the rest are counted."""
    rows: list[list[Notice]] = []
    for at, notice in enumerate(notices):
        is_crowded = len(rows) + len(notices) - at > room
        if is_crowded and rows[1:] and sum(columns(each.text) for each in (*rows[-1], notice)) <= MAX_COLUMNS:
            rows[-1].append(notice)
        elif len(rows) < room:
            rows.append([notice])
        else:
            break
    lines = [_SEPARATOR.join(notice.text for notice in row) for row in rows]
    if rest := len(notices) - sum(map(len, rows)):
        lines[-1] += _SEPARATOR + more_in_briefing(rest, say)
    return ReportLines(lines, {notice for row in rows for notice in row})


def keep_command(unverified: str) -> str:
    claim = re.split("[:：]", unverified, maxsplit=1)[-1].strip()
    words = re.match(r"[^`'\"$\\]{0,30}(?:\b|$)", claim)
    fragment = words[0].strip() if words and len(words[0].strip()) >= min(len(claim), 8) else ""
    return f"shiftkit capture --keep {shell_word(fragment) if fragment else 'WORDS'}"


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


def standing_line(found: Survey, notes: OtherNotes, gists: Sequence[str]) -> str:
    state, say = found.state, found.state.say
    relays, stream = own_relays(state), current_stream(state)
    if relays:
        latest = say(" and ").join(relayed_by(state, relay) for relay in relays[::-1][:3])
        parts = [say("Last relay {when_and_who}", when_and_who=latest)]
    elif noted := state.status.field("relay"):
        parts = [say("Last relay: {line}", line=clip(noted.partition("[")[0].rstrip(",， ")))]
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
    parts.append(say("; ").join(map(clip, gists)))
    return _SEPARATOR.join(filter(None, parts))


def next_line(
    state: State, steps: Steps, marks: Sequence[Stale] = (), told: Container[object] = (), *, with_notes: bool = False
) -> str:
    """`with_notes` says that they follow, so it only points to what they say."""
    say, night = state.say, sum(step.night for step in steps.others)
    refused = sum(step.refused for step in steps.waiting)
    places = Counter(branch_label(step, say) for step in steps.others if step.branch and not step.night)
    named = places.most_common(_MOST_BRANCHES)
    counts = [
        night and say("{count} finished by the night, not adopted yet", count=night),
        *(say("{count} {where}", count=count, where=where) for where, count in named),
        (others := len(steps.others) - night - sum(count for _, count in named))
        and say("{count} with others", count=others),
        (waiting := len(steps.waiting) - refused) and say("{count} waiting", count=waiting),
        steps.deferred and say("{count} for later", count=len(steps.deferred)),
        refused and say("{count} refused by the owner", count=refused),
    ]
    elsewhere = [text for text in counts if isinstance(text, str)]
    if not steps.mine:
        return _no_step(state, steps, say(", ").join(elsewhere), with_notes)
    step = steps.mine[0]
    name = step.file or state.paths.status
    notes = [say("closed on {day}", day=step.closed_on)] if step.closed_on else []
    notes += [say("+{count} more", count=len(steps.mine) - 1)] if steps.mine[1:] else []
    notes += elsewhere
    if not step.stream and ((heading := _heading_over(state, step)) not in HEADINGS["next"] or step.file):
        place = Place(name, step.line) if step.file else state.place(step.line)
        notes.append(str(place) + (" " + say('"{quote}"', quote=clip(heading, 40)) if heading else ""))
    mark = next((stale.mark(each, say, told) for each in marks if (each.file, each.line) == (name, step.line)), "")
    text = clip(_in_full(state, step))
    if with_notes:
        text = clip(step.text, MAX_COLUMNS if columns(step.text) <= MAX_COLUMNS else _POINTER_COLUMNS)
    return say("Next: {step}", step=noted(mark + answer_label(step, say) + text, clauses(notes)))


def _heading_over(state: State, step: Step) -> str:
    document = (state.stored.site.notes(step.file) if step.file else None) or state.status
    above = next((above for block, above in document.outline.walk() if block.start == step.line - 1), ())
    return next((each.plain for each in above[::-1] if each.kind == "heading" and each.text != document.title), "")


def _lists_of(state: State, steps: Sequence[Step]) -> list[str]:
    """Where each list of these steps begins."""
    documents = all_notes(state)
    starts: dict[object, Place] = {}
    for step in steps:
        sections = documents[step.file or state.paths.status].sections("next")
        section = next((each for each in sections if each.start < step.line <= each.end), None)
        starts.setdefault((step.file, section), Place(step.file, step.line) if step.file else state.place(step.line))
    return list(map(str, starts.values()))


def origin_of(state: State, step: Step) -> tuple[str, ...]:
    """What a step that still stands in another stream's section will say once it has joined main's list."""
    return (origin(step.stream, state.say),) if step.stream and step.stream != current_stream(state) else ()


def _no_step(state: State, steps: Steps, elsewhere: str, with_notes: bool) -> str:
    say = state.say
    if work := next(filter(None, (feature.next_work(state) for feature in state.features())), None):
        return say("Next: {step}", step=work)
    if steps.unsure:
        places = some_of(_lists_of(state, steps.unsure), _MOST_LISTS)
        return say("Next: cannot tell; see which step is due at {places}, and `capture --take` it", places=places)
    if steps.waiting:
        step = answer_label(steps.waiting[0], say) + clip(steps.waiting[0].text)
        return say("Next: no step can start; {counts}: {step}", counts=elsewhere, step=step)
    unclear = unclear_notes(state)
    if elsewhere and (steps.others or not unclear):
        return say("Next: no step for you; {others}", others=elsewhere)
    if apart := [step for step in state.status.steps() if step.stream]:
        command = f"shiftkit open --stream {shell_word(apart[0].stream)}"
        return say("Next: no step here. Ask the user, or join a stream, as in `{command}`", command=command)
    if unclear:
        if with_notes:
            return say("Next: cannot tell; choose from the notes below, and `capture --take` or `--close` that line")
        return say("Next: cannot tell; decide from {place}, shown by `shiftkit open --full`", place=unclear)
    if any(document.items("next") for document in all_notes(state).values()):
        return say("Next: no open step, everything listed is done. Ask the user, then `shiftkit capture --next`")
    return say("Next: no open step. Ask the user, then `shiftkit capture --next`")


def _in_full(state: State, step: Step) -> str:
    """What stands under a step follows a dash, unless the step is only the lead-in to it."""
    below = state.say("; ").join((*origin_of(state, step), *step.notes))
    dash = " " if step.text.rstrip("* ").endswith((":", "：")) else " — "
    return step.text + dash + below if below else step.text


def _is_explained(state: State, each: Stale, lines: Sequence[str]) -> bool:
    return any(f"{located(state, Place(each.file, each.line))}" in line and each.reason in line for line in lines)


def report_lines(found: Survey, news: News, *, with_notes: bool = False) -> ReportLines:
    """`with_notes`, it leaves to them what they say themselves."""
    state = found.state
    notices = [each for each in news.besides_checkpoint if not (with_notes and each.code in SHOWN_ON_THE_NOTE)]
    middle, whole = _notice_lines(notices, MAX_LINES - 2, state.say)
    shown = [relay.summary for relay in own_relays(state)[::-1][:3] if relay.summary]
    purposes = [each.purpose for each in (state.status, *news.notes.read_only.values()) if each.purpose]
    first = standing_line(found, news.notes, shown if shown or with_notes else purposes[:1])
    if not with_notes and (goal := goal_of(state)) and len(middle) < MAX_LINES - 2:
        middle.append(state.say("Goal: {goal}", goal=clip(goal)))
    first_step = [(step.file or state.paths.status, step.line) for step in found.steps.mine[:1]]
    told = {each for each in found.stale if with_notes and _is_explained(state, each, middle)}
    last = next_line(state, found.steps, found.stale, told, with_notes=with_notes)
    told |= {each for each in found.stale if with_notes and (each.file, each.line) in first_step}
    shown += [step.text for step in found.steps.mine[:1] if with_notes]
    if has_inbox(notices) and not found.steps.mine:
        last = state.say("Next: your inbox, `shiftkit inbox`")
    lines = (*news.checkpoint, *map(one_line, (first, *middle, last)))
    return ReportLines(list(map(mask, lines)), whole | told | {text for text in shown if columns(text) <= MAX_COLUMNS})
