"""`trust`, and what a night needs approved before it starts: no one will be there to ask."""

import os
from collections.abc import Sequence
from pathlib import Path

from shiftkit.base.errors import BadInput, MachineError, Refused
from shiftkit.base.messages import msg
from shiftkit.base.trust import UNAPPROVED, Approvals, Grant
from shiftkit.evidence.probes.definition import how_to_approve, shown_command
from shiftkit.night.protection import NightRules, load_rules
from shiftkit.workspace.authority import refuse_at_night
from shiftkit.workspace.state import State


def _commands(rules: NightRules, *, in_place: bool) -> list[str]:
    """What the settings have a night run, or let its agent run. In a conversation the user's own shell decides that."""
    commands = [*(probe.command for probe in rules.probes), rules.notify]
    if not in_place:
        commands += [*rules.setup, *(f"{words} *" for words in rules.allow)]
        commands += ["* (skip_permissions)"] if rules.skip_permissions else []
    return list(dict.fromkeys(filter(None, commands)))


def awaiting_approval(root: Path, rules: NightRules, *, in_place: bool = False) -> str:
    """A message, or nothing if the night may start."""
    approvals = Approvals(root)
    waiting = [command for command in _commands(rules, in_place=in_place) if not approvals.has("run", command)]
    return how_to_approve(waiting, "shiftkit trust --night") if waiting else ""


def require_approval(root: Path, rules: NightRules, *, in_place: bool) -> None:
    if why := awaiting_approval(root, rules, in_place=in_place):
        raise Refused(why, code=UNAPPROVED)


def approve(state: State, files: Sequence[str], *, night: bool) -> tuple[str, ...]:
    if not (files or night):
        raise BadInput(msg("name a file, or pass --night; a probe is approved by `shiftkit probe NAME`"), code="usage")
    refuse_at_night(state, msg("approve a command or a file"))
    wanted: list[tuple[Grant, str]] = [("file", _project_file(state, name)) for name in files]
    wanted += [("run", each) for each in _commands(load_rules(state.settings), in_place=False)] if night else []
    approvals = Approvals(state.root)
    if not all(approvals.add(*each) for each in wanted):
        raise MachineError(msg("cannot save the approval; set XDG_STATE_HOME to a folder that you can write to"))
    return tuple(shown_command(what) if grant == "run" else what for grant, what in wanted)


def _project_file(state: State, typed: str) -> str:
    """With its links followed, so that pointing a link elsewhere takes a new approval."""
    real = Path(os.path.realpath(state.root / state.typed_path(typed)))
    if not real.is_relative_to(state.root):
        raise BadInput(msg("{path} is outside the project", path=typed), code="outside")
    return real.relative_to(state.root).as_posix()
