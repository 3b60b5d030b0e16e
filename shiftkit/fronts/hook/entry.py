"""`shiftkit hook`. It runs after every tool call and never fails.

An event with nothing to say is dealt with by modules that import next to nothing; all others are imported late.
"""

import os

from shiftkit.fronts.hook.call import Call, read_payload
from shiftkit.fronts.hook.events import event_of
from shiftkit.workspace.roots import find_root, has_own_state, has_status_page, state_home


def run(argv: list[str]) -> int:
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
    if (event := event_of(read_payload(), os.environ, named)) is None:
        return None
    call = Call(event, os.path.realpath(folder) if folder else find_root(os.path.realpath(event.folder)), agent)
    if not _is_project(call):
        return None
    if event.kind == "start":
        from shiftkit.fronts.hook.start import answer_start

        return answer_start(call)
    from shiftkit.fronts.hook.turn import answer_turn

    return answer_turn(call)


def _is_project(call: Call) -> bool:
    root = call.root
    if has_own_state(root) or has_status_page(root) or state_home(root) != root:
        return True
    # Notes under another name take a search, which a tool call leaves to the events before it.
    if call.event.kind == "tool":
        return bool(call.conversation.load().turn)
    from pathlib import Path

    from shiftkit.workspace.paths import keeps_state

    return keeps_state(Path(root))
