"""A checkpoint as it is shown: what the hooks saw of a conversation. It is never a fact."""

from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.messages import Language
from shiftkit.base.text import clip, one_line, some_of
from shiftkit.workspace.conversations.conversation import Conversation
from shiftkit.workspace.conversations.roster import QUOTED, has_checkpoint
from shiftkit.workspace.state import State

_MOST_CLOSED_FILES = 12


class Checkpoint(NamedTuple):
    """Observed, and not verified. `requests` are the user's, oldest first, and `answered` is about the last of them.

    `message` is the agent's last. A todo starts with `[ ]`, `[~]` or `[x]`. `closed` is true after `relay --for`.
    A failure is not certain in a shell that gives no exit code.
    """

    agent: str
    at: str
    requests: tuple[str, ...]
    answered: bool
    message: str | None
    todos: tuple[str, ...]
    failed_command: str | None
    failed_output: str | None
    failure_is_certain: bool
    files: tuple[str, ...]
    commits: tuple[str, ...]
    closed: bool


def checkpoint_of(state: State, conversation: Conversation, files: Sequence[str]) -> Checkpoint | None:
    seen, is_closed = conversation.checkpoint, conversation.phase == "closed"
    if not (seen and has_checkpoint(state, conversation)):
        return None
    marks = {"completed": "[x]", "cancelled": "[-]", "in_progress": "[~]"}
    return Checkpoint(
        agent=conversation.agent,
        at=conversation.seen,
        requests=tuple(seen.requests),
        answered=not seen.asked,
        message=seen.message or None,
        todos=tuple(f"{marks.get(status, '[ ]')} {text}" for _, text, status in seen.todos),
        failed_command=seen.command or None,
        failed_output=seen.output if seen.command else None,
        failure_is_certain=bool(seen.command) and not seen.unsure,
        files=tuple(list(conversation.edited)[:_MOST_CLOSED_FILES] if is_closed else files),
        commits=tuple(seen.commits),
        closed=is_closed,
    )


def quoted_lines(checkpoint: Checkpoint, say: Language, *, briefly: bool = False) -> list[str]:
    """The latest request comes first, since it may take back the others."""
    *earlier, last = checkpoint.requests or ("",)
    left = [todo for todo in checkpoint.todos if todo[:3] in ("[ ]", "[~]")]
    lines: list[object] = [
        last and checkpoint.answered and say("Last request: {text}", text=last),
        last and not checkpoint.answered and say("Last request, not answered: {text}", text=last),
        *(say("Before that: {text}", text=text) for text in earlier[::-1][: 1 if briefly else None]),
        checkpoint.files and say("Changed: {files}", files=some_of(checkpoint.files, 8)),
    ]
    if not briefly:
        command, output = checkpoint.failed_command, " ⏎ ".join((checkpoint.failed_output or "").split("\n"))
        is_certain = checkpoint.failure_is_certain
        lines += [
            checkpoint.commits and say("Committed: {commits}", commits=say("; ").join(checkpoint.commits)),
            command and is_certain and say("Failed: `{command}` {output}", command=command, output=output),
            command
            and not is_certain
            and say("Ran, exit code unknown: `{command}` {output}", command=command, output=output),
            left and say("Still on its todo list: {todos}", todos=say("; ").join(left)),
            checkpoint.message and say("The agent last said: {text}", text=checkpoint.message),
        ]
    return [
        QUOTED + (clip(line, 300) if briefly else one_line(line)) for line in lines if isinstance(line, str) and line
    ]
