"""The report that `open` prints: where the work stands, what is wrong or waiting, and the next step."""

from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.messages import Language
from shiftkit.base.text import clip, columns, one_line
from shiftkit.checks.survey import LastRelay, Survey, age
from shiftkit.items.steps import Steps
from shiftkit.probes.occasions import score
from shiftkit.status.outline import HEADINGS
from shiftkit.store.secrets import mask
from shiftkit.workspace.feature import Notice
from shiftkit.workspace.workspace import Workspace

MAX_LINES = 5
MAX_COLUMNS = 160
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
    more = say(f"+{len(rest)} more: `shiftkit open --full`", f"另有 {len(rest)} 项：`shiftkit open --full`")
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


def relayed_by(ws: Workspace, relay: LastRelay) -> str:
    say, when = ws.say, age(ws, relay.at)
    if relay.stands_in_for:
        who = relay.stands_in_for
        return say(f"{when} by {relay.by} for {who}, unverified", f"{when}，{relay.by} 代 {who}，未验证")
    return say(f"{when} by {relay.by}", f"{when}，{relay.by}")


def standing_line(ws: Workspace, found: Survey) -> str:
    say = ws.say
    if found.relays:
        latest = found.relays[::-1]
        parts = [
            say("Last relay ", "上次交班：") + say(" and ", "；").join(relayed_by(ws, relay) for relay in latest[:3])
        ]
    elif ws.status.text.strip():
        noted = ws.status.field("relay")
        parts = [
            say("Last relay: ", "上次交班：") + noted.partition("[")[0].rstrip(",， ")
            if noted
            else say("No relay yet", "还没有交过班")
        ]
    else:
        parts = [
            say(
                f"No {ws.paths.status} yet: `shiftkit init` or `relay` makes one",
                f"还没有 {ws.paths.status}：`shiftkit init` 或 `relay` 会创建",
            )
        ]
    if found.drift.branch:
        here = (ws.tree and ws.tree.branch) or say("a detached HEAD", "游离的 HEAD")
        parts.append(
            say(f"relayed on {found.drift.branch}, now on {here}", f"交班在 {found.drift.branch}，现在在 {here}")
        )
    parts.append(score(found.probes, say))
    summaries = [relay.summary for relay in found.relays[::-1] if relay.summary]
    parts.append(say("; ", "；").join(summaries) or ws.status.purpose)
    return _SEPARATOR.join(filter(None, parts))


def next_line(ws: Workspace, steps: Steps) -> str:
    say, source, name = ws.say, ws.status.steps_source, ws.paths.status
    others = say(f"{len(steps.others)} with others", f"{len(steps.others)} 项归别人") if steps.others else ""
    if not steps.mine:
        if others:
            return say(f"Next: no step for you; {others}", f"下一步：没有你的步骤；{others}")
        if source or not ws.status.text.strip():
            return say(
                "Next: no open step. Ask the user, then `shiftkit capture --next`",
                "下一步：没有待办步骤。先问用户，再用 `shiftkit capture --next`",
            )
        return say(
            f"Next: cannot tell, no next steps found in {name}. Read it, or map a heading in shiftkit.toml",
            f"下一步：无法判断，{name} 里没找到待办列表。请通读，或在 shiftkit.toml 的 [headings] 里指定标题",
        )
    step = steps.mine[0]
    notes = [say(f"+{len(steps.mine) - 1} more", f"另有 {len(steps.mine) - 1} 项")] if steps.mine[1:] else []
    notes += [others] if others else []
    if step.closed_on:
        notes.insert(0, say(f"closed on {step.closed_on}", f"{step.closed_on} 已关闭过"))
    if source is None or source.heading not in HEADINGS["next"]:
        notes.append(f"{clip(name, 30)}:{step.line}" + (f' "{clip(source.heading, 24)}"' if source else ""))
    tail = f" ({', '.join(notes)})" if notes else ""
    lead = say("Next: ", "下一步：")
    return (
        lead
        + clip(mask(" ".join((step.text, *_sub_steps(step.text, step.notes)))), MAX_COLUMNS - columns(lead + tail))
        + tail
    )


def _sub_steps(text: str, notes: Sequence[str]) -> Sequence[str]:
    """What stands under a step, after a dash, unless the step is only the lead-in to it."""
    if not notes:
        return ()
    return ("; ".join(notes),) if text.rstrip("* ").endswith((":", "：")) else ("—", "; ".join(notes))


def report_lines(ws: Workspace, found: Survey) -> Fitted:
    middle = fit_notices(found.notices, MAX_LINES - 2, ws.say)
    goal = ws.status.field("goal")
    aim = [ws.say("Goal: ", "目标：") + goal] if goal and len(middle.lines) < MAX_LINES - 2 else []
    last = next_line(ws, found.steps)
    if found.has_inbox and not found.steps.mine:
        last = ws.say("Next: your inbox, `shiftkit inbox`", "下一步：处理收件箱，`shiftkit inbox`")
    lines = [standing_line(ws, found), *middle.lines, *aim, last]
    return Fitted([clip(mask(line), MAX_COLUMNS) for line in lines], middle.whole)
