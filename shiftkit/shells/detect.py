"""Which agent shell started this process."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from shiftkit.shells.catalog import INNERMOST_FIRST


class Running(NamedTuple):
    """A shell, and the conversation in it where the shell tells."""

    name: str
    conversation: str | None

    def caller(self, env: Mapping[str, str]) -> tuple[str, str | None]:
        """The agent and conversation that a command in this shell gets. The user's own variables come first."""
        return env.get("SHIFTKIT_AGENT") or self.name, env.get("SHIFTKIT_SESSION") or self.conversation


def detect(env: Mapping[str, str]) -> Running | None:
    """The shell that `env` comes from, or None outside any agent."""
    for shell in INNERMOST_FIRST:
        shared = any(map(env.get, shell.shared_variables))
        if any(map(env.get, shell.variables)) or (shared and not any(map(os.isatty, (0, 1, 2)))):
            return Running(shell.name, env.get(shell.conversation_variable) or None)
    return None


def detect_client(env: Mapping[str, str], client: str, meta: Mapping[str, object]) -> Running | None:
    """The shell behind an MCP call. Some give their servers no variables, so the client's own name comes first."""
    words = client.lower().replace("-", " ").replace("_", " ").split()
    shell = next((shell for shell in INNERMOST_FIRST if shell.name in words), None)
    if shell is None:
        return detect(env)
    told = meta.get(shell.conversation_meta)
    return Running(shell.name, told if isinstance(told, str) else env.get(shell.conversation_variable) or None)
