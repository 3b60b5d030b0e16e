"""A checkpoint as it is shown: what the hooks saw of a conversation. It is never a fact."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.messages import Language
from shiftkit.base.text import clip, one_line, some_of
from shiftkit.workspace.conversations.conversations import KEPT_SECONDS
from shiftkit.workspace.conversations.sign_ins import QUOTED, SignIn
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State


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


def checkpoint_of(state: State, shift: SignIn, files: Sequence[str]) -> Checkpoint | None:
    saved = shift.hooked.checkpoint
    is_old = shift.seen < times.stamp(state.now - timedelta(seconds=KEPT_SECONDS))
    if not saved or is_old or not state.settings[schema.HOOKS_CHECKPOINT]:
        return None
    command, output = saved.get("failure", (None, None))
    marks = {"completed": "[x]", "cancelled": "[-]", "in_progress": "[~]"}
    return Checkpoint(
        agent=shift.party.name,
        at=shift.seen,
        requests=tuple(saved.get("requests", ())),
        answered=not saved.get("asked"),
        message=saved.get("message"),
        todos=tuple(f"{marks.get(status, '[ ]')} {text}" for _, text, status in saved.get("todos", ())),
        failed_command=command,
        failed_output=output,
        failure_is_certain=bool(command) and "unsure" not in saved,
        files=tuple(dict.fromkeys([*saved.get("closed", ()), *files])),
        commits=tuple(saved.get("commits", ())),
        closed="closed" in saved,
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
