"""Run a paid command."""

import os
import shutil
from collections.abc import Sequence

from shiftkit.base import process
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.text import clip
from shiftkit.workspace.state import State


def runnable(state: State, words: Sequence[str]) -> str | list[str]:
    """A program with its arguments, or one text for the shell. Check this before reserving anything."""
    if not words:
        raise BadInput(msg("give the command after `--`, as in `shiftkit spend run shot-1 --cost 2 -- ./render.sh`"))
    program = shutil.which(str(state.caller.folder / words[0]) if os.path.dirname(words[0]) else words[0])
    if program:
        return [program, *words[1:]]
    if len(words) == 1 and " " in words[0]:
        return words[0]
    reason = msg("{program} is not a program that can be run; nothing was booked", program=clip(words[0], 80))
    raise BadInput(reason, code="missing")


def run_paid(state: State, command: str | list[str], attempt_id: str, seconds: float) -> tuple[int | None, list[str]]:
    """The exit code, None if it was cut short, and the end of its output."""
    log = state.local.prepare(f"paid/{attempt_id}.log")
    finished = process.run(command, cwd=state.caller.folder, timeout=seconds, log=log)
    lines = finished.tail.splitlines()
    if finished.logged and log.stat().st_size > process.TAIL_CHARACTERS:
        lines.insert(0, state.say("The whole output: {file}", file=log.relative_to(state.root).as_posix()))
    return finished.code, lines
