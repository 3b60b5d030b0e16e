"""Which agent shell started this process."""

from collections.abc import Mapping
from typing import NamedTuple

from shiftkit.shells.catalog import INNERMOST_FIRST


class Running(NamedTuple):
    """A shell, and the conversation in it where the shell tells."""

    name: str
    conversation: str | None


def detect(env: Mapping[str, str]) -> Running | None:
    """The shell that `env` comes from, or None outside any agent."""
    for shell in INNERMOST_FIRST:
        if any(env.get(variable) for variable in shell.variables):
            return Running(shell.name, env.get(shell.conversation_variable) or None)
    return None
