"""What the user still has to do or know after an install."""

import shutil
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from shiftkit.base.messages import Language
from shiftkit.setup.pieces import imports, instruction_file
from shiftkit.setup.plan import Plan
from shiftkit.setup.site import Site, keeps_state
from shiftkit.shells.description import Shell


def trust_steps(site: Site, shells: Sequence[Shell], say: Language) -> Iterator[str]:
    for shell in shells:
        wordings = (None if site.scope == "user" else shell.project_trust, shell.trust)
        if steps := [say(*wording) for wording in wordings if wording]:
            yield shell.title + say(": ", "：") + say("; ", "；").join(steps)


def notes(plan: Plan, shells: Sequence[Shell], skipped: set[str], say: Language) -> Iterator[str]:
    """`skipped` are the tracked files that a private install left alone."""
    if any(shell.mcp for shell in shells):
        yield from _server_notes(plan.site, shells, skipped, say)
    for shell in shells:
        yield from _instruction_notes(plan, shell, say)
    if any(shell.hooks for shell in shells):
        yield from _silent_hook_notes(plan.site, say)


def _silent_hook_notes(site: Site, say: Language) -> Iterator[str]:
    """A hook never complains, so this is where the user learns why it would say nothing."""
    if not shutil.which("shiftkit", path=site.env.get("PATH", "")):
        yield say(
            "`shiftkit` is not on PATH, so agents and hooks cannot run it. Install it with pipx or `uv tool`.",
            "PATH 里没有 `shiftkit`，agent 和钩子都无法运行它。请用 pipx 或 `uv tool` 安装。",
        )
    if site.scope != "user" and not keeps_state(site.root):
        command = "shiftkit init" + (" --private" if site.scope == "private" else "")
        yield say(f"There is no STATUS.md yet: run `{command}`.", f"还没有 STATUS.md：请运行 `{command}`。")


def _server_notes(site: Site, shells: Sequence[Shell], skipped: set[str], say: Language) -> Iterator[str]:
    for shell in shells:
        if shell.mcp and shell.mcp.by_hand and shell.mcp.file.at(site.scope) in {"", *skipped}:
            yield shell.title + say(": for the MCP tools, ", "：要用 MCP 工具，请") + say(*shell.mcp.by_hand)
    if boxed := ", ".join(shell.title for shell in shells if shell.mcp and shell.sandboxed):
        yield say(
            f"The MCP server runs outside the sandbox ({boxed}), and its open, end and verify tools run the probes in "
            "shiftkit.toml. Setup approves no tool in advance.",
            f"MCP 服务在沙箱之外运行（{boxed}），它的 open、end 和 verify 工具会执行 shiftkit.toml 里的探针。"
            "setup 不会预先批准任何工具。",
        )
    if find_spec("mcp") is None:
        yield say(
            "The MCP server needs the extra `shiftkit[mcp]`. Until it is installed, agents use the command line.",
            "MCP 服务需要安装 `shiftkit[mcp]`。安装之前，agent 会改用命令行。",
        )


def _instruction_notes(plan: Plan, shell: Shell, say: Language) -> Iterator[str]:
    site = plan.site
    name = instruction_file(site, shell)
    if not name:
        yield say(
            f"{shell.title}: no instruction file is known in the home folder; run `shiftkit setup {shell.name}` in "
            "each project.",
            f"{shell.title}：主目录下没有已知的说明文件；请在每个项目里运行 `shiftkit setup {shell.name}`。",
        )
        return
    if hider := _hider(site, shell, name):
        line = "@" + site.path(name).relative_to(hider.parent).as_posix()
        yield say(
            f"{shell.title} skips {name} because of {hider}; add the line `{line}` there.",
            f"因为有 {hider}，{shell.title} 不会读 {name}；请在其中加一行 `{line}`。",
        )
    draft, cap = plan.drafts.get(site.target(name)), shell.instructions.cap
    if draft and cap and (over := len((draft.text or "").encode()) - cap) > 0:
        yield say(
            f"{shell.title} reads {cap:,} bytes of {draft.shown} and will miss the last {over:,}; shorten the file.",
            f"{shell.title} 只读 {draft.shown} 的前 {cap:,} 字节，最后 {over:,} 字节读不到；请精简该文件。",
        )


def _hider(site: Site, shell: Shell, name: str) -> Path | None:
    """The nearest file that keeps the shell from reading the block in `name`."""
    instructions = shell.instructions
    if name != instructions.file.project:
        return None
    paths = (folder / hider for folder in (site.root, *site.root.parents) for hider in instructions.hiders)
    present = [path for path in paths if site.peek(str(path))]
    others = [*map(str, present), *(rival.project for rival in instructions.rivals)]
    return None if any(imports(site, other, name) for other in others) else next(iter(present), None)
