"""Run a paid command."""

import os
import shutil
from collections.abc import Sequence

from shiftkit.base.errors import BadInput
from shiftkit.base.text import clip
from shiftkit.store import process
from shiftkit.workspace.workspace import Workspace


def runnable(ws: Workspace, words: Sequence[str]) -> str | list[str]:
    """A program with its arguments, or one text for the shell. A missing program is refused before any booking."""
    if not words:
        raise BadInput("give the command after `--`, as in `shiftkit spend run shot-1 --cost 2 -- ./render.sh`")
    program = shutil.which(str(ws.caller.folder / words[0]) if os.path.dirname(words[0]) else words[0])
    if program:
        return [program, *words[1:]]
    if len(words) == 1 and " " in words[0]:
        return words[0]
    raise BadInput(f"{clip(words[0], 80)} is not a program that can be run; nothing was booked", code="missing")


def run_paid(ws: Workspace, command: str | list[str], attempt_id: str, seconds: float) -> tuple[int | None, list[str]]:
    """The exit code, None if it was cut short, and the end of its output."""
    log = ws.local.prepare(f"paid/{attempt_id}.log")
    finished = process.run(command, cwd=ws.caller.folder, timeout=seconds, log=log)
    lines = finished.tail.splitlines()
    if finished.logged and log.stat().st_size > process.TAIL_CHARACTERS:
        lines.insert(0, ws.say("The whole output: ", "完整输出：") + log.relative_to(ws.root).as_posix())
    return finished.code, lines
