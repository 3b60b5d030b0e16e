"""The report that `open` prints: where the work stands, what is wrong or waiting, and the next step."""

from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.findings import Urgency
from shiftkit.base.messages import Language
from shiftkit.base.text import MAX_COLUMNS, clip, columns, one_line
from shiftkit.checks.survey import Survey
from shiftkit.folds.shifts import LastRelay
from shiftkit.items.steps import Steps
from shiftkit.probes.occasions import score
from shiftkit.status.outline import HEADINGS
from shiftkit.store.secrets import mask
from shiftkit.workspace.feature import Notice
from shiftkit.workspace.state import State

MAX_LINES = 5
_SEPARATOR = " | "
# Two notices share a line only while each keeps enough room to make its point.
_LEAST_COLUMNS = 48


class Fitted(NamedTuple):
    """`whole` has the notices that the lines show uncut."""

    lines: list[str]
    whole: list[Notice]


def fit_notices(notices: Sequence[Notice], room: int, say: Language) -> Fitted:
    """Worst first. Each gets its own line while there is room; after that the lesser ones share."""
    rows: list[list[Notice]] = [[notice] for notice in notices[:room]]
    rest: Sequence[Notice] = ()
    if len(notices) > room:
        shown = notices[: 2 * room - 1]
        alone = 2 * room - len(shown)
        rows = [[notice] for notice in shown[:alone]] + [list(shown[at : at + 2]) for at in range(alone, len(shown), 2)]
        rest = notices[len(shown) :]
    more = more_in_briefing(len(rest), say)
    fitted = Fitted([], [])
    for row in rows:
        tail = [more] if rest and row is rows[-1] else []
        texts = [mask(one_line(notice.text)) for notice in row]
        width = MAX_COLUMNS - sum(columns(each) for each in tail) - len(_SEPARATOR) * (len(row) + len(tail) - 1)
        first = clip(texts[0], max(width - sum(map(columns, texts[1:])), width // len(row), _LEAST_COLUMNS))
        parts = [first, *(clip(text, width - columns(first)) for text in texts[1:])]
        fitted.lines.append(_SEPARATOR.join(parts + tail))
        fitted.whole.extend(notice for notice, text, part in zip(row, texts, parts, strict=True) if text == part)
    return fitted


def more_in_briefing(count: int, say: Language) -> str:
    return say("+{count} more: `shiftkit open --full`", count=count)


def has_inbox(notices: Sequence[Notice]) -> bool:
    return any(notice.urgency == Urgency.INBOX for notice in notices)


def relayed_by(state: State, relay: LastRelay) -> str:
    say, when = state.say, state.age(relay.at)
    if relay.stands_in_for:
        return say("{when} by {agent} for {other}, unverified", when=when, agent=relay.by, other=relay.stands_in_for)
    return say("{when} by {agent}", when=when, agent=relay.by)


def standing_line(found: Survey) -> str:
    state, say = found.state, found.state.say
    if found.relays:
        latest = say(" and ").join(relayed_by(state, relay) for relay in found.relays[::-1][:3])
        parts = [say("Last relay {when_and_who}", when_and_who=latest)]
    elif noted := state.status.field("relay"):
        parts = [say("Last relay: {line}", line=noted.partition("[")[0].rstrip(",， "))]
    elif state.status.text.strip():
        parts = [say("No relay yet")]
    else:
        parts = [say("No {file} yet: `shiftkit init` or `relay` makes one", file=state.paths.status)]
    if found.drift.branch:
        here = (state.tree and state.tree.branch) or say("a detached HEAD")
        parts.append(say("relayed on {there}, now on {here}", there=found.drift.branch, here=here))
    parts.append(say.render(score(found.probes)))
    summaries = [relay.summary for relay in found.relays[::-1] if relay.summary]
    parts.append(say("; ").join(summaries) or state.status.purpose)
    return _SEPARATOR.join(filter(None, parts))


def next_line(state: State, steps: Steps) -> str:
    say, source, name = state.say, state.status.steps_source, state.paths.status
    others = say("{count} with others", count=len(steps.others)) if steps.others else ""
    if not steps.mine:
        if others:
            return say("Next: no step for you; {others}", others=others)
        if source or not state.status.text.strip():
            return say("Next: no open step. Ask the user, then `shiftkit capture --next`")
        return say(
            "Next: cannot tell, no next steps found in {file}. Read it, or map a heading in shiftkit.toml", file=name
        )
    step = steps.mine[0]
    notes = [say("closed on {day}", day=step.closed_on)] if step.closed_on else []
    notes += [say("+{count} more", count=len(steps.mine) - 1)] if steps.mine[1:] else []
    notes += [others] if others else []
    if source is None or source.heading not in HEADINGS["next"]:
        notes.append(f"{clip(name, 30)}:{step.line}" + (f' "{clip(source.heading, 24)}"' if source else ""))
    tail = f" ({', '.join(notes)})" if notes else ""
    text = mask(" ".join((step.text, *_sub_steps(step.text, step.notes))))
    return clip(say("Next: {step}", step=text), MAX_COLUMNS - columns(tail)) + tail


def _sub_steps(text: str, notes: Sequence[str]) -> Sequence[str]:
    """What stands under a step, after a dash, unless the step is only the lead-in to it."""
    if not notes:
        return ()
    return ("; ".join(notes),) if text.rstrip("* ").endswith((":", "：")) else ("—", "; ".join(notes))


def report_lines(found: Survey, notices: Sequence[Notice]) -> Fitted:
    state = found.state
    middle = fit_notices(notices, MAX_LINES - 2, state.say)
    goal = state.status.field("goal")
    aim = [state.say("Goal: {goal}", goal=goal)] if goal and len(middle.lines) < MAX_LINES - 2 else []
    last = next_line(state, found.steps)
    if has_inbox(notices) and not found.steps.mine:
        last = state.say("Next: your inbox, `shiftkit inbox`")
    lines = [standing_line(found), *middle.lines, *aim, last]
    return Fitted([clip(mask(line), MAX_COLUMNS) for line in lines], middle.whole)
