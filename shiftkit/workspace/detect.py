"""Which agent shell started this process."""

import os
from collections.abc import Mapping
from typing import NamedTuple


class ShellMarks(NamedTuple):
    """How a shell marks the processes that it starts.

    Any of `variables` will do. The `shared_variables` are also set in the user's own terminal, so they count only where
    there is none. The conversation's id is in `conversation_variable`, and in an MCP call under `conversation_meta`.
    """

    variables: tuple[str, ...]
    conversation_variable: str = ""
    conversation_meta: str = ""
    shared_variables: tuple[str, ...] = ()


# Apart from the catalog, since every command reads this. Variables are inherited, so the shells that most often start
# another one come last.
MARKS = {
    "codex": ShellMarks(
        ("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"),
        "CODEX_THREAD_ID",
        conversation_meta="threadId",
    ),
    "gemini": ShellMarks(("GEMINI_CLI",), "GEMINI_SESSION_ID"),
    "opencode": ShellMarks(("OPENCODE",), "OPENCODE_SESSION_ID"),
    "copilot": ShellMarks(("COPILOT_CLI",), "COPILOT_AGENT_SESSION_ID"),
    "dsh": ShellMarks(("DSH_SHELL",), "DSH_SESSION_ID"),
    "atomcode": ShellMarks(("ATOMCODE_PROJECT_DIR",)),
    "cursor": ShellMarks(("CURSOR_AGENT",), "CURSOR_CONVERSATION_ID"),
    "trae": ShellMarks(("TRAE_AI_SHELL_ID", "TRAE_PROJECT_DIR")),
    "openclaw": ShellMarks(("OPENCLAW_SHELL",)),
    "claude": ShellMarks(
        ("CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID"),
        "CLAUDE_CODE_SESSION_ID",
        shared_variables=("CLAUDECODE",),
    ),
    "antigravity": ShellMarks(("ANTIGRAVITY_AGENT",)),
}
# Agents with no setup of ours. An editor's agent types into a real terminal, and only this tells it from a person.
_OTHERS = {"COPILOT_AGENT": "copilot", "CLINE_ACTIVE": "cline", "AI_AGENT": "agent"}


class Running(NamedTuple):
    """A shell, and the conversation in it where the shell tells."""

    name: str
    conversation: str | None

    def caller(self, env: Mapping[str, str]) -> tuple[str, str | None]:
        """The agent and conversation that a command in this shell gets. The user's own variables come first."""
        return env.get("SHIFTKIT_AGENT") or self.name, env.get("SHIFTKIT_SESSION") or self.conversation


def detect(env: Mapping[str, str]) -> Running | None:
    """The shell that `env` comes from, or None outside any agent."""
    for name, marks in MARKS.items():
        shared = any(map(env.get, marks.shared_variables))
        if any(map(env.get, marks.variables)) or (shared and not any(map(os.isatty, (0, 1, 2)))):
            return Running(name, conversation_of(name, env))
    return next((Running(_named_in(env[key]) or name, None) for key, name in _OTHERS.items() if env.get(key)), None)


def _named_in(text: str) -> str | None:
    words = text.lower().replace("-", " ").replace("_", " ").split()
    return next((name for name in MARKS if name in words), None)


def detect_client(env: Mapping[str, str], client: str, meta: Mapping[str, object]) -> Running | None:
    """The shell behind an MCP call. Some give their servers no variables, so the client's own name comes first."""
    if (name := _named_in(client)) is None:
        return detect(env)
    told = meta.get(MARKS[name].conversation_meta)
    return Running(name, told if isinstance(told, str) else conversation_of(name, env))


def conversation_of(shell: str, env: Mapping[str, str]) -> str | None:
    return (env.get(MARKS[shell].conversation_variable) or None) if shell in MARKS else None
