"""`night start`, `next` and `end`: the same rounds, for an agent that is already at work in this checkout."""

import shutil
from datetime import timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import Refused, ShiftkitError
from shiftkit.night.agenda import agenda
from shiftkit.night.crew import no_cost_reports
from shiftkit.night.ending import close_night, limit_reached
from shiftkit.night.hand import Hand, begin_round, round_in_hand
from shiftkit.night.journal import journals
from shiftkit.night.lessons import Before
from shiftkit.night.limits import Limits
from shiftkit.night.prompt import prohibitions, round_prompt
from shiftkit.night.report import NightReport, round_line
from shiftkit.night.rounds import MOST_LISTED, judge_round, listed_paths, timed_out
from shiftkit.night.site import NO_STALE_CACHES, Site, new_site
from shiftkit.night.snapshots import Change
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
    return run_probes(site.rules.probes, ws.root, now=ws.now, progress=ws.caller.progress, env=NO_STALE_CACHES)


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
    unended = [journal for journal in journals(ws.root) if journal.story.is_open_in_place]
    if not unended:
        raise Refused(
            "no night is under way in this conversation; see `shiftkit night report`, or `shiftkit night start` one",
            code="no_night",
        )
    return Site(ws, unended[-1])


def next_turn(site: Site) -> Turn:
    journal, say = site.journal, site.owner.say
    with journal.held(_LOCK_SECONDS):
        # Long after the deadline the changes may well be the owner's.
        is_left = site.owner.now > journal.story.limits.until + _round_time(site)
        hand = round_in_hand(site)
        judged = _judge(site, hand) if hand and not is_left else None
        verdict = (round_line(judged, say),) if judged else ()
        ws, story = site.workspace(), journal.story
        if reason := limit_reached(story, ws.now):
            report = _close(site, reason)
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


def end(site: Site) -> NightReport:
    with site.journal.held(_LOCK_SECONDS):
        if (hand := round_in_hand(site)) and not _is_overdue(site, hand):
            _judge(site, hand, last=True)
        return _close(site, "ended")


def stop(site: Site) -> None:
    """It is the owner who stops a night, and the files may hold their edits by then. So nothing is rolled back."""
    with site.journal.held(_LOCK_SECONDS):
        _close(site, "stopped")


def _round_time(site: Site) -> timedelta:
    return timedelta(seconds=site.journal.story.limits.round_timeout)


def _is_overdue(site: Site, hand: Hand) -> bool:
    now = site.owner.now
    return now - (times.parse_stamp(hand.at) or now) > _round_time(site)


def _changes(site: Site, hand: Hand) -> list[Change]:
    return site.code(site.snapshots.changes(hand.tree, site.snapshot()))


def _judge(site: Site, hand: Hand, *, last: bool = False) -> Round | None:
    """A round that never began is not counted: the time before the first item, or an item that was not touched."""
    ws, until = site.workspace(), site.journal.story.limits.until
    is_outside = hand.item.kind == _BETWEEN_ROUNDS
    if (is_outside or (last and Before.of(ws) == hand.notes)) and not _changes(site, hand):
        site.journal.remove("hand")
        return None
    # The mark may have lapsed, and nothing that this round typed may count as the owner's.
    site.mark(until + _round_time(site) + _SLOW_PROBES)
    ending = timed_out(site) if _is_overdue(site, hand) and not is_outside else Ending("finished")
    result = judge_round(site, hand, ending, lambda: _probes(site), ws.caller.clock)
    site.mark(until)
    return result


def _close(site: Site, reason: str) -> NightReport:
    """A round that is still in hand is left as it is, and reported as unchecked."""
    hand, now = round_in_hand(site), site.owner.caller.clock()
    unjudged = listed_paths(site, _changes(site, hand))[:MOST_LISTED] if hand else ()
    site.journal.remove("hand")
    return close_night(site, limit_reached(site.journal.story, now) or reason, now, unjudged=unjudged)
