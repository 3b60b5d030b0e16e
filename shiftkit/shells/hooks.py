"""How much a shell takes from a start hook, and whether a hook can speak to its user."""

import json

from shiftkit.shells.catalog import SHELLS
from shiftkit.shells.description import ByScope, Hooks

# The shell's own wrapping and other hooks' output may count against the cap too.
_SHARE_OF_CAP = 0.9


def _hooks(shell: str) -> Hooks:
    """A shell without hooks of its own can only be running ours through a bridge, which takes the common form."""
    return SHELLS[shell].hooks or Hooks(ByScope())


def room(shell: str) -> int:
    """How much start text the shell safely takes, in the unit that `size` counts."""
    return int(_hooks(shell).cap * _SHARE_OF_CAP)


def size(shell: str, text: str) -> int:
    """The length of `text` as the shell counts it. Characters are JavaScript's, where an emoji is two."""
    if _hooks(shell).cap_unit == "bytes":
        return len(text.encode("utf-8", "replace"))
    return len(text.encode("utf-16-le", "replace")) // 2


def can_remind(shell: str) -> bool:
    """Whether a stop hook can tell the user something without blocking."""
    return _hooks(shell).reminds


def stop_output(message: str) -> str:
    """What a stop hook prints to show the user `message`."""
    return json.dumps({"systemMessage": message})
