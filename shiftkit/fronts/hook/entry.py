"""`shiftkit hook`. It runs after every tool call and never fails.

An event with nothing to say is dealt with by modules that import next to nothing; all others are imported late.
"""

from __future__ import annotations

import os

from shiftkit.fronts.hook.events import event_of
from shiftkit.fronts.hook.payload import read_payload
from shiftkit.workspace.conversations.conversations import ACTIVITY, Conversation, short_tag

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from shiftkit.fronts.hook.events import Event
    from shiftkit.fronts.project import Project

_OWN_STATE = ("shiftkit.toml", "FACTS.yaml", "handoffs/TRAIL.yaml")
_PAGES = ("STATUS.md", "HANDOFF.md")


class Call:
    """An event in a project, and the party that this conversation's own commands will be."""

    def __init__(self, event: Event, root: str, agent: str | None) -> None:
        self.event, self.root = event, root
        self.agent = agent or os.environ.get("SHIFTKIT_AGENT") or event.shell
        self._conversation = os.environ.get("SHIFTKIT_SESSION") or event.conversation
        self.session = short_tag(self._conversation) if self._conversation else ""
        self.conversation = Conversation(root, self.session or short_tag(self.agent))

    def project(self) -> Project:
        from shiftkit.fronts.project import Project

        return Project(self.root, agent=self.agent, conversation=self._conversation)


def run(argv: Sequence[str]) -> int:
    """Always 0: to a shell, other codes mean an error to show, or an order to block."""
    words = [part for word in argv for part in (word.split("=", 1) if word.startswith("--") else [word])]
    options = {word: words[at + 1] for at, word in enumerate(words[:-1])}
    try:
        if output := respond(options.get("--shell"), options.get("--project"), options.get("--agent")):
            print(output, flush=True)
    except Exception:
        if os.environ.get("SHIFTKIT_DEBUG"):
            raise
    return 0


def respond(named: str | None, folder: str | None, agent: str | None) -> str | None:
    """What to print for the event on stdin, if anything."""
    event = event_of(read_payload(), os.environ, named)
    root = event and _root_of(event, folder)
    if not (event and root):
        return None
    call = Call(event, root, agent)
    if event.kind == "start":
        from shiftkit.fronts.hook.start import answer_start

        return answer_start(call, named)
    from shiftkit.fronts.hook.turn import answer_turn

    return answer_turn(call)


def _root_of(event: Event, given: str | None) -> str | None:
    """The project that an earlier event found for this folder is known by what that event left there."""
    start = folder = os.path.realpath(given or event.folder)
    if event.kind == "start":
        return _find_project(start, bool(given))
    has_page = False
    while not os.path.isdir(f"{folder}/.shiftkit/{ACTIVITY}"):
        has_page = has_page or any(os.path.lexists(f"{folder}/{name}") for name in _PAGES)
        if given or any(os.path.lexists(f"{folder}/{name}") for name in _OWN_STATE):
            return _find_project(start, bool(given))
        if _is_top(folder) or os.path.dirname(folder) == folder:
            return _find_project(start, False) if has_page or event.kind != "tool" else None
        folder = os.path.dirname(folder)
    return folder


def _is_top(folder: str) -> bool:
    """Of a repository or a linked worktree. A submodule is part of the repository around it."""
    if not os.path.isfile(f"{folder}/.git"):
        return os.path.lexists(f"{folder}/.git")
    with open(f"{folder}/.git", "rb") as link:
        return b"/modules/" not in link.read(4096)


def _find_project(start: str, is_given: bool) -> str | None:
    from pathlib import Path

    from shiftkit.workspace.paths import keeps_state
    from shiftkit.workspace.roots import find_root, state_home

    root = Path(start) if is_given else find_root(Path(start))
    return str(root) if keeps_state(root) or state_home(root) != root else None
