"""What a hook needs to know about shells: which one runs it, and what to print for that one. All pure."""

import json
from collections.abc import Mapping
from typing import Literal

from shiftkit.shells.catalog import CLAUDE, INNERMOST_FIRST, SHELLS
from shiftkit.shells.description import ByScope, Hooks, Shell
from shiftkit.shells.detect import Running, detect

_CONVERSATION_KEYS = ("session_id", "sessionId", "conversation_id")
# The shell's own wrapping and other hooks' output may count against the cap too.
_SHARE_OF_CAP = 0.9


def running_shell(env: Mapping[str, str], payload: Mapping[str, object], named: str | None) -> Running:
    """The shell that runs this hook. `named` is `--shell`, which only says whose settings the hook was found in."""
    told = next((value for key in _CONVERSATION_KEYS if isinstance(value := payload.get(key), str) and value), None)
    if named not in SHELLS:
        named = (detect(env) or Running(CLAUDE.name, None)).name
    shell = SHELLS[named]
    # A shell that names this very conversation is running the hook itself, whatever variables it inherited.
    if told is None or env.get(shell.conversation_variable) != told:
        shell = next((other for other in INNERMOST_FIRST if _borrows(other, shell, env, payload)), shell)
    return Running(shell.name, told or env.get(shell.conversation_variable) or None)


def _borrows(shell: Shell, owner: Shell, env: Mapping[str, str], payload: Mapping[str, object]) -> bool:
    return shell.borrows_hooks_of == owner.name and (
        any(env.get(variable) for variable in shell.variables + shell.hook_variables)
        or any(key in payload for key in shell.payload_keys)
    )


def _hooks(shell: str) -> Hooks:
    """A shell without hooks of its own can only be running ours through a bridge, which takes the common form."""
    return SHELLS[shell].hooks or Hooks(ByScope())


def event_of(shell: str, payload: Mapping[str, object]) -> Literal["start", "stop"] | None:
    """Which of our two events this is. None for any other, and for a payload that tells nothing."""
    hooks = _hooks(shell)
    name = payload.get("hook_event_name")
    if name is None:
        # Copilot's own payloads do not name their event; only its start payload has a `source`.
        return "start" if "source" in payload else None
    event = str(name).lower()
    if event == hooks.start.lower():
        return "start"
    return "stop" if event in ("stop", (hooks.stop or "stop").lower()) else None


def room(shell: str) -> int:
    """How much start text the shell safely takes, in the unit that `size` counts."""
    return int(_hooks(shell).cap * _SHARE_OF_CAP)


def size(shell: str, text: str) -> int:
    """The length of `text` as the shell counts it. Characters are JavaScript's, where an emoji is two."""
    if _hooks(shell).cap_unit == "bytes":
        return len(text.encode("utf-8", "replace"))
    return len(text.encode("utf-16-le", "replace")) // 2


def start_output(shell: str, text: str) -> str:
    """What a start hook prints to put `text` before the model. It is ASCII, so no console encoding can spoil it."""
    hooks = _hooks(shell)
    *outer, key = hooks.context_keys
    # Exactly one form: Codex drops the whole output when it finds another shell's key in it.
    return json.dumps({outer[0]: {"hookEventName": hooks.start, key: text}} if outer else {key: text})


def can_remind(shell: str) -> bool:
    """Whether a stop hook can tell the user something without blocking."""
    return _hooks(shell).reminds


def stop_output(message: str) -> str:
    """What a stop hook prints to show the user `message`."""
    return json.dumps({"systemMessage": message})
