"""The board in short phrases, each with a tone that the terminal and the page turn into a colour."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from shiftkit.base import times
from shiftkit.base.messages import joined, msg, msg_plural
from shiftkit.base.phrases import clauses, noted, word
from shiftkit.base.text import some_of
from shiftkit.evidence.probes.results import RED_STATES
from shiftkit.fronts.board.summary import Board, BoardProject, BoardShift
from shiftkit.fronts.board.waiting import Waiting


class Sign(NamedTuple):
    tone: Literal["bad", "warn", "good", "live", "plain"]
    text: str


def all_waiting(board: Board) -> list[tuple[BoardProject, Waiting]]:
    """What is overdue comes first."""
    found = [(project, each) for project in board.projects for each in project.waiting]
    return sorted(found, key=lambda pair: not pair[1].overdue)


def totals(board: Board) -> list[Sign]:
    projects, waiting = board.projects, len(all_waiting(board))
    red = sum(probe.last_state in RED_STATES for project in projects for probe in project.probes)
    cut_off, live = sum(len(each.cut_off) for each in projects), sum(len(each.on_shift) for each in projects)
    alerts, unread = sum(len(each.alerts) for each in projects), sum(bool(each.problem) for each in projects)
    nights = sum(each.night_running for each in projects)
    counted = (
        (waiting, Sign("warn", msg_plural("{count} waits for you", "{count} wait for you", waiting))),
        (red, Sign("bad", msg("{count} red", count=red))),
        (alerts, Sign("bad", msg_plural("{count} alert", "{count} alerts", alerts))),
        (unread, Sign("bad", msg("{count} unreadable", count=unread))),
        (cut_off, Sign("warn", msg("{count} cut off", count=cut_off))),
        (live, Sign("live", msg("{count} on shift", count=live))),
        (nights, Sign("live", msg_plural("{count} night running", "{count} nights running", nights))),
    )
    return [sign for count, sign in counted if count] or [Sign("good", msg("nothing waits"))]


def line(board: Board) -> str:
    return board.language.render(joined(" · ", (sign.text for sign in totals(board))))


def age(at: str | datetime | None, now: datetime) -> str:
    moment = at if isinstance(at, datetime) else times.parse_stamp(at)
    return times.ago(moment, now) if moment else ""


def signs(project: BoardProject, now: datetime) -> Iterator[Sign]:
    def when(shift: BoardShift) -> str:
        return clauses((age(shift.at, now), shift.worktree or ""))

    yield from _probes(project, now)
    yield from (Sign("warn", noted(msg("{agent} cut off", agent=each.agent), when(each))) for each in project.cut_off)
    yield from (Sign("live", noted(msg("{agent} on shift", agent=each.agent), when(each))) for each in project.on_shift)
    if project.night_running:
        yield Sign("live", msg("a night is running"))
    elif project.night:
        yield Sign("plain", noted(project.night, age(project.night_at, now)))
    if branches := [each.name for each in project.worktrees] + [each.name for each in project.branches]:
        yield Sign("plain", msg("branches: {names}", names=some_of(branches, 2)))
    if relay := project.last_relay:
        yield Sign("plain", msg("relayed {when} by {who}", when=age(relay.at, now), who=relay.by))


def _probes(project: BoardProject, now: datetime) -> Iterator[Sign]:
    """The passes are as old as the oldest of them."""
    passed = [probe.last_at or now for probe in project.probes if probe.last_state == "pass"]
    for probe in (probe for probe in project.probes if probe.last_state not in ("pass", None)):
        text = joined(" ", (probe.name, word(probe.last_state or "")))
        yield Sign("bad" if probe.last_state in RED_STATES else "warn", noted(text, age(probe.last_at, now)))
    if passed:
        score = msg("probes {passed}/{total}", passed=len(passed), total=len(project.probes))
        yield Sign("good" if len(passed) == len(project.probes) else "plain", noted(score, age(min(passed), now)))
    elif project.probes and not any(probe.last_state for probe in project.probes):
        yield Sign("plain", msg("probes not run"))
