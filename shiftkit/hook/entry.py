"""`shiftkit hook`. It runs in every conversation and after every turn, so it imports as it goes, and never fails."""

import os
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from shiftkit.hook.payload import folder_of, read_payload
from shiftkit.setup.destination import keeps_state
from shiftkit.shells import hooks
from shiftkit.shells.detect import Running
from shiftkit.store.local import LocalFolder
from shiftkit.workspace.paths import find_root

if TYPE_CHECKING:
    from shiftkit.project import Project


def run(argv: Sequence[str]) -> int:
    """Always 0: to a shell, other codes mean an error to show, or an order to block."""
    words = [part for word in argv for part in (word.split("=", 1) if word.startswith("--") else [word])]
    options = dict(pairwise(words))
    try:
        if output := respond(options.get("--shell"), options.get("--project"), options.get("--agent")):
            print(output, flush=True)
    except Exception:
        if os.environ.get("SHIFTKIT_DEBUG"):
            raise
    return 0


def respond(named: str | None, folder: str | None, agent: str | None) -> str | None:
    """What to print for the event on stdin, if anything."""
    payload = read_payload()
    shell = hooks.running_shell(os.environ, payload, named)
    event = hooks.event_of(shell.name, payload)
    root = Path(folder).resolve() if folder else find_root(Path(folder_of(payload)).resolve())
    if event is None or not keeps_state(root):
        return None
    from shiftkit.hook import once

    local = LocalFolder(root)
    if event == "start":
        if once.answered_by_twin(local, shell, named):
            return None
        from shiftkit.hook.start import start_text

        return hooks.start_output(shell.name, start_text(_project(root, shell, agent), shell.name))
    if not hooks.can_remind(shell.name) or once.was_reminded(local, shell):
        return None
    from shiftkit.hook.stop import reminder

    message = reminder(_project(root, shell, agent)._state())
    if message is None:
        return None
    once.note_reminded(local, shell)
    return hooks.stop_output(message)


def _project(root: Path, shell: Running, agent: str | None) -> "Project":
    """As the party that this conversation's own commands will be."""
    from shiftkit.project import Project

    name, conversation = shell.caller(os.environ)
    return Project(root, agent=agent or name, conversation=conversation)
