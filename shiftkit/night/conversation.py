"""`night start`, `next` and `end`: the same rounds, for an agent that is already at work in this checkout."""

import shutil
from datetime import timedelta
from typing import NamedTuple

from shiftkit import times
from shiftkit.errors import Refused, ShiftkitError
from shiftkit.night.agenda import agenda
from shiftkit.night.crew import no_cost_reports
from shiftkit.night.ending import close_night, limit_reached, warn
from shiftkit.night.journal import journals
from shiftkit.night.lessons import Before
from shiftkit.night.limits import Limits
from shiftkit.night.prompt import prohibitions, round_prompt
from shiftkit.night.report import NightReport, round_line
from shiftkit.night.rounds import begin_round, judge_round, round_in_hand, timed_out
from shiftkit.night.site import Site, new_site
from shiftkit.night.story import Item, Round
from shiftkit.probes.results import ProbeResult
from shiftkit.probes.runner import run_probes
from shiftkit.shells.headless import Ending
from shiftkit.store.records import new_id
from shiftkit.workspace.transaction import exclusive
from shiftkit.workspace.workspace import Workspace

_BETWEEN_ROUNDS = "outside"
_LOCK_SECONDS = 5
_SLOW_PROBES = timedelta(hours=1)


class Turn(NamedTuple):
    """`judged` is the round that just ended. Then comes the next `item` with its `prompt`, or the closing `report`."""

    id: str
    judged: Round | None
    item: Item | None
    prompt: str | None
    done: bool
    report: NightReport | None
    lines: tuple[str, ...]


def _probes(site: Site) -> tuple[ProbeResult, ...]:
    ws = site.workspace()
    return run_probes(site.rules.probes, ws.root, now=ws.now, progress=ws.caller.progress)


def start(ws: Workspace, limits: Limits, goal: str) -> Turn:
    if limits.max_cost:
        raise no_cost_reports("an agent in a conversation")
    say = ws.say
    with exclusive(ws):
        site = new_site(ws, new_id("n"), in_place=True)
        site.record_start(limits, goal, {"base": ws.tree and ws.tree.head})
    try:
        site.open_books(_probes(site))
        # What is changed before the first item is audited like any round.
        outside = Item(
            _BETWEEN_ROUNDS, _BETWEEN_ROUNDS, ws.file_language("Work before the first item", "首个事项之前的改动")
        )
        begin_round(site, outside, ws.now)
    except (ShiftkitError, KeyboardInterrupt):
        shutil.rmtree(site.journal.path(), ignore_errors=True)
        raise
    site.mark(limits.until)
    until = times.local_stamp(limits.until)
    lines = (
        say(f"Night {site.journal.id} started, until {until}.", f"夜班 {site.journal.id} 已开始，到 {until}。"),
        *prohibitions(site.rules, say),
        say("Get the first item: `shiftkit night next`", "领取第一项：`shiftkit night next`"),
    )
    return Turn(site.journal.id, None, None, None, False, None, lines)


def open_site(ws: Workspace) -> Site:
    unended = [journal for journal in journals(ws.root) if not journal.story.branch and not journal.story.end]
    if not unended:
        raise Refused(
            "no night is under way in this conversation; see `shiftkit night report`, or `shiftkit night start` one",
            code="no_night",
        )
    return Site(ws, unended[-1])


def next_turn(site: Site) -> Turn:
    journal, say = site.journal, site.owner.say
    with journal.held(_LOCK_SECONDS):
        judged = _finish_round(site)
        verdict = (round_line(judged, say),) if judged else ()
        ws, story = site.workspace(), journal.story
        if reason := limit_reached(story, ws.now):
            report = close_night(site, reason, ws.now)
            over = say(
                "The night is over. Stop, and give the owner this:", "夜班已结束。请停下，并把这份报告交给用户："
            )
            return Turn(story.id, judged, None, None, True, report, (over, *report.lines))
        item = next(agenda(ws, story.probes_now, story.goal, story.served))
        seconds = min(story.limits.round_timeout, (story.limits.until - ws.now).total_seconds())
        prompt = round_prompt(ws, story, site.rules, item, seconds)
        hand = begin_round(site, item, ws.now)
        journal.save("doing", {"text": say(f"round {hand.number}: ", f"第 {hand.number} 轮：") + item.title})
    return Turn(story.id, judged, item, prompt, False, None, (*verdict, *prompt.splitlines()))


def end(site: Site, reason: str) -> NightReport:
    with site.journal.held(_LOCK_SECONDS):
        _finish_round(site, last=True)
        now = site.owner.caller.clock()
        return close_night(site, limit_reached(site.journal.story, now) or reason, now)


def _finish_round(site: Site, *, last: bool = False) -> Round | None:
    hand, ws = round_in_hand(site), site.workspace()
    if hand is None:
        return None
    limits, say = site.journal.story.limits, ws.file_language
    timeout = timedelta(seconds=limits.round_timeout)
    changed = site.code(site.snapshots.changes(hand.tree, site.snapshot()))
    is_outside = hand.item.kind == _BETWEEN_ROUNDS
    untouched = not changed and (is_outside or (last and Before.of(ws) == hand.notes))
    # Long after the deadline the changes may well be the owner's, so they are left as they are.
    if untouched or ws.now > limits.until + timeout:
        site.journal.remove("hand")
        if changed:
            warn(
                site,
                say("the last round was never judged; its changes are unchecked", "最后一轮未经评判，其改动未检查"),
            )
        return None
    # The mark may have lapsed, and nothing that this round typed may count as the owner's.
    site.mark(limits.until + timeout + _SLOW_PROBES)
    late = ws.now - (times.parse_stamp(hand.at) or ws.now) > timeout and not is_outside
    ending = timed_out(site) if late else Ending("finished")
    result = judge_round(site, hand, ending, lambda: _probes(site), ws.caller.clock)
    site.mark(limits.until)
    return result
