"""What the user still has to do or know after an install."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from shiftkit.base.messages import Language, joined, msg
from shiftkit.base.phrases import names
from shiftkit.setup.components import can_serve, imports, instruction_file
from shiftkit.setup.description import Shell
from shiftkit.setup.destination import Destination
from shiftkit.setup.plan import SetupPlan
from shiftkit.workspace.paths import keeps_state
from shiftkit.workspace.roots import state_home


def trust_steps(destination: Destination, shells: Sequence[Shell], say: Language) -> Iterator[str]:
    for shell in shells:
        if steps := list(filter(None, ("" if destination.scope == "user" else shell.project_trust, shell.trust))):
            yield say("{shell}: {steps}", shell=shell.title, steps=joined(msg("; "), steps))


def notes(plan: SetupPlan, shells: Sequence[Shell], skipped: set[str], say: Language) -> Iterator[str]:
    """`skipped` are the tracked files that a private install left alone."""
    if any(shell.mcp for shell in shells):
        yield from _server_notes(plan.destination, shells, skipped, say)
    for shell in shells:
        yield from _instruction_notes(plan, shell, say)
    unhooked = [each for each in shells if each.hooks and each.hooks.file.at(plan.destination.scope) in skipped]
    for shell in unhooked:
        yield say("{shell} got no hooks, since git tracks the file that would hold them.", shell=shell.title)
    if any(shell.hooks and shell not in unhooked for shell in shells):
        yield say(
            "The hooks keep a checkpoint of each conversation: your last few requests, the agent's last message and "
            "todo list, the last failing command, and the files and commits that it made. It stays in .shiftkit/, for "
            "you alone and with credentials masked, until that conversation relays or for 14 days. To turn it off, set "
            "`checkpoint = false` under `[hooks]` in shiftkit.toml."
        )
        yield from _silent_hook_notes(plan.destination, say)


def _silent_hook_notes(destination: Destination, say: Language) -> Iterator[str]:
    """A hook never complains, so this is where the user learns why it would say nothing."""
    if not shutil.which("shiftkit", path=destination.env.get("PATH", "")):
        yield say("`shiftkit` is not on PATH, so agents and hooks cannot run it. Install it with pipx or `uv tool`.")
    if destination.scope != "user" and not keeps_state(state_home(destination.root)):
        command = "shiftkit init" + (" --private" if destination.scope == "private" else "")
        yield say("There is no STATUS.md yet: run `{command}`.", command=command)


def _server_notes(destination: Destination, shells: Sequence[Shell], skipped: set[str], say: Language) -> Iterator[str]:
    if not can_serve():
        yield say("No MCP entry was written, since the server needs the extra `shiftkit[mcp]`. Agents use commands.")
        return
    for shell in shells:
        if shell.mcp and shell.mcp.by_hand and shell.mcp.file.at(destination.scope) in {"", *skipped}:
            yield say("{shell}: for the MCP tools, {step}", shell=shell.title, step=shell.mcp.by_hand)
    if boxed := names(shell.title for shell in shells if shell.mcp and shell.sandboxed):
        yield say(
            "The MCP server runs outside the sandbox ({boxed}), and its open, capture, end and verify tools run the "
            "probes in shiftkit.toml. Setup approves no tool in advance.",
            boxed=boxed,
        )


def _instruction_notes(plan: SetupPlan, shell: Shell, say: Language) -> Iterator[str]:
    destination = plan.destination
    name = instruction_file(destination, shell)
    if not name:
        yield say(
            "{shell}: no instruction file is known in the home folder; run `shiftkit setup {name}` in each project.",
            shell=shell.title,
            name=shell.name,
        )
        return
    if hider := _hider(destination, shell, name):
        line = "@" + destination.path(name).relative_to(hider.parent).as_posix()
        yield say(
            "{shell} skips {name} because of {hider}; add the line `{line}` there.",
            shell=shell.title,
            name=name,
            hider=hider,
            line=line,
        )
    draft, cap = plan.drafts.get(destination.target(name)), shell.instructions.cap
    if draft and cap and (over := len((draft.text or "").encode()) - cap) > 0:
        yield say(
            "{shell} reads {cap:,} bytes of {file} and will miss the last {over:,}; shorten the file.",
            shell=shell.title,
            cap=cap,
            file=draft.shown,
            over=over,
        )


def _hider(destination: Destination, shell: Shell, name: str) -> Path | None:
    """The nearest file that keeps the shell from reading the block in `name`."""
    instructions = shell.instructions
    if name != instructions.file.project:
        return None
    paths = (
        folder / hider for folder in (destination.root, *destination.root.parents) for hider in instructions.hiders
    )
    present = [path for path in paths if destination.peek(str(path))]
    others = [*map(str, present), *(rival.project for rival in instructions.rivals)]
    return None if any(imports(destination, other, name) for other in others) else next(iter(present), None)
