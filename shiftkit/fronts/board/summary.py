"""Where each project stands: what the terminal, the line, JSON and the top of the page all show."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from shiftkit.base.errors import as_error
from shiftkit.base.findings import Urgency
from shiftkit.base.local import LocalFolder
from shiftkit.base.messages import Language, Message, asked_language, msg
from shiftkit.base.text import shell_word
from shiftkit.evidence.probes.occasions import last_known
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.fronts.board.waiting import Waiting, waiting_in
from shiftkit.night.folder import known_nights
from shiftkit.night.history import NightHistory
from shiftkit.night.report import headline
from shiftkit.notes.steps import Step, Steps
from shiftkit.shift.checks.integrity import damaged_records
from shiftkit.shift.checks.survey import Survey
from shiftkit.shift.elsewhere import on_shift
from shiftkit.shift.interrupted import cut_off_shifts
from shiftkit.shift.overview import Branch, Worktree, overview
from shiftkit.workspace import obstacles
from shiftkit.workspace.authority import NIGHT_MARK
from shiftkit.workspace.folds.shifts import LastRelay
from shiftkit.workspace.identity import Party
from shiftkit.workspace.other_notes import unclear_notes
from shiftkit.workspace.roots import find_root
from shiftkit.workspace.state import Caller, State

_ALARMING = (Urgency.BLOCKED, Urgency.DAMAGE, Urgency.MONEY)


class BoardShift(NamedTuple):
    """A shift that has not relayed, without any of its words. `at` is its last sign of life.

    `worktree` is set for one in another working tree, and `command` closes one that was cut off.
    """

    agent: str
    at: str
    worktree: str | None = None
    command: str | None = None


class BoardProject(NamedTuple):
    """`problem` says why it could not be read. `alerts` tell of damage, and of money that needs a look.

    `no_step` says why there is no `next`. `probes` have their last results. `worktrees` are the other ones.
    `night` sums up the one that began at `night_at`.
    """

    name: str
    root: str
    waiting: tuple[Waiting, ...] = ()
    problem: str | None = None
    alerts: tuple[str, ...] = ()
    goal: str | None = None
    next: Step | None = None
    no_step: str | None = None
    last_relay: LastRelay | None = None
    probes: tuple[ProbeResult, ...] = ()
    on_shift: tuple[BoardShift, ...] = ()
    cut_off: tuple[BoardShift, ...] = ()
    worktrees: tuple[Worktree, ...] = ()
    branches: tuple[Branch, ...] = ()
    night: str | None = None
    night_at: str | None = None
    night_running: bool = False


class Board(NamedTuple):
    """`language` is that of most of the projects. `html` is the page, if that was asked for."""

    projects: tuple[BoardProject, ...]
    at: datetime
    language: Language
    html: str | None = None


def _project_flag(root: Path, here: Path | None) -> str:
    """What a command needs to reach a project from `here`, or from anywhere."""
    if here and find_root(here) == root:
        return ""
    return f" --project {shell_word(root.relative_to(here)) if here and root.is_relative_to(here) else in_full(root)}"


def in_full(root: Path) -> str:
    """As a shell word. From `~` where it can be, since a page that is passed on need not name the user."""
    home = Path(os.path.expanduser("~"))
    return f"~/{shell_word(root.relative_to(home).as_posix())}" if root.is_relative_to(home) else shell_word(root)


def gather(
    roots: Sequence[Path],
    caller: Caller,
    here: Path | None,
    look_on: Callable[[State, BoardProject], None] | None = None,
) -> Board:
    """A repository is shown once, by its main working tree if that is among the `roots`.

    `look_on` is given each project that can be read, to take more from the same reading.
    """
    projects: dict[Path, BoardProject] = {}
    languages: Counter[Language] = Counter()
    for root in sorted(roots, key=lambda each: os.path.isfile(each / ".git")):
        if any(Path(tree.path) == root for project in projects.values() for tree in project.worktrees):
            continue
        name = root.name if sum(each.name == root.name for each in roots) == 1 else f"{root.parent.name}/{root.name}"
        try:
            os.listdir(root)
            # As the owner, so that the board is the same whoever asks for it.
            state = State(root, caller, visiting=True, me=Party("owner", "", ""))
            projects[root] = _describe(state, name, here)
            languages[state.say] += 1
            if look_on and not projects[root].problem:
                look_on(state, projects[root])
        except Exception as failure:
            projects[root] = BoardProject(name, str(root), problem=as_error(failure).message)
    language = asked_language() or max(Language, key=languages.__getitem__)
    return Board(tuple(projects[root] for root in roots if root in projects), caller.clock(), language)


def nights_of(state: State) -> list[NightHistory]:
    """Oldest first."""
    return sorted(known_nights(state), key=lambda night: night.start["at"])


def _describe(state: State, name: str, here: Path | None) -> BoardProject:
    trees, survey, flag = overview(state), Survey(state), _project_flag(state.root, here)
    own = trees.worktrees[0]
    if own.problem:
        return BoardProject(name, str(state.root), problem=own.problem)
    findings = [*obstacles.newer_logs(state), *damaged_records(survey)]
    findings += (finding for feature in state.features() for finding in feature.findings(state))
    shifts, night = list(_shifts(state, here)), next(reversed(nights_of(state)), None)
    step = next((each for each in (*survey.steps.mine, *survey.steps.others) if not each.finished), None)
    return BoardProject(
        name,
        str(state.root),
        tuple(each._replace(command=each.command + flag) for each in waiting_in(state, findings)),
        alerts=tuple(finding.message for finding in findings if finding.urgency in _ALARMING),
        goal=own.goal,
        next=step,
        no_step=None if step else _why_no_step(state, survey.steps),
        last_relay=own.last_relay,
        probes=tuple(last_known(state)),
        on_shift=tuple(shift for shift in shifts if not shift.command),
        cut_off=tuple(shift for shift in shifts if shift.command),
        worktrees=tuple(tree for tree in trees.worktrees[1:] if not _is_a_nights(Path(tree.path))),
        branches=trees.branches,
        night=Message(partial(headline, night)) if night else None,
        night_at=night.start["at"] if night else None,
        night_running=any(finding.code == "night_running" for finding in findings),
    )


def _why_no_step(state: State, steps: Steps) -> str:
    if steps.unsure or unclear_notes(state):
        return msg("cannot tell")
    return msg("no step can start") if steps.waiting else msg("no step is due")


def _is_a_nights(worktree: Path) -> bool:
    """Its branch and its agents are told of as that night."""
    return bool(LocalFolder(worktree).load(NIGHT_MARK))


def _shifts(state: State, here: Path | None) -> Iterator[BoardShift]:
    for tree in (state, *(tree for tree in state.other_trees if not _is_a_nights(tree.root))):
        where, cut_off = None if tree is state else tree.stored.name, cut_off_shifts(tree)
        for agent, at in on_shift(tree).items():
            if not any(shift.agent == agent and shift.at >= at for shift in cut_off):
                yield BoardShift(agent, at, where)
        for shift in reversed(cut_off):
            command = f"shiftkit relay --for {shell_word(shift.agent)}{_project_flag(tree.root, here)}"
            yield BoardShift(shift.agent, shift.at, where, command)
