"""Every shell that shiftkit knows. A new one also needs its variables in `detect.py`, and its hooks in `events.py`."""

import shutil
import sys
from pathlib import Path

from shiftkit.base.messages import msg
from shiftkit.setup.description import Agents, ByScope, Hooks, Instructions, Mcp, Shell

_SERVER = {"command": "shiftkit", "args": ["mcp"]}
# Three shells read .mcp.json. Without `alwaysLoad`, Claude Code shows the model only the names of the tools.
_SHARED_SERVER = {**_SERVER, "alwaysLoad": True}

# A hook's command line, for the interpreter that runs it. Each is silent where shiftkit is not installed.
POSIX_LINE = "{0} 2>/dev/null || true"
# The same in cmd and in PowerShell.
_WINDOWS_LINE = 'cmd /d /c "{0} 2>nul & exit 0"'
# One line for bash and for PowerShell, whose 5.1 has no `||`. Each takes the other's half for a comment.
_POSIX_OR_POWERSHELL_LINE = (
    "echo `# <#` >/dev/null; {0} 2>/dev/null; exit 0 #> | Out-Null; try {{ {0} }} catch {{}}; exit 0"
)
# Valid anywhere, for the shells that go on when a hook cannot be started.
_BARE_LINE = "{0}"

_VERSION = ("version", 1)


def _both(path: str) -> ByScope:
    """The same in the project and in the home folder."""
    return ByScope(path, path)


def _has_git_bash() -> bool:
    """Without it, Claude Code runs its hooks in PowerShell."""
    return any((folder / "bin/bash.exe").exists() for folder in Path(shutil.which("git") or "").parents)


_COMMON_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop")
_CLAUDE_EVENTS = (*_COMMON_EVENTS, "PostToolUseFailure", "StopFailure", "SessionEnd")

CLAUDE = Shell(
    name="claude",
    title="Claude Code",
    folder=_both(".claude"),
    folder_variable="CLAUDE_CONFIG_DIR",
    skills=_both(".claude/skills"),
    # Any CLAUDE.md hides AGENTS.md, so none is ever created. A rules file hides nothing.
    instructions=Instructions(
        ByScope("AGENTS.md", ".claude/rules/shiftkit.md", ".claude/rules/shiftkit.md"),
        rivals=(ByScope("CLAUDE.md"), ByScope(".claude/CLAUDE.md")),
        imports=True,
        hiders=("CLAUDE.md", "CLAUDE.local.md"),
    ),
    hooks=Hooks(
        ByScope(".claude/settings.json", ".claude/settings.json", ".claude/settings.local.json"),
        (*_CLAUDE_EVENTS, "SubagentStart", "Interrupt"),
        {"command": _POSIX_OR_POWERSHELL_LINE if sys.platform == "win32" and not _has_git_bash() else POSIX_LINE},
    ),
    # The user's servers are in ~/.claude.json, which a running Claude Code keeps rewriting.
    mcp=Mcp(
        ByScope(".mcp.json"), _SHARED_SERVER, by_hand=msg("run `claude mcp add --scope user shiftkit -- shiftkit mcp`")
    ),
    agents=Agents(_both(".claude/agents"), named_tools=True, effort_key="effort"),
    project_trust=msg("trust the folder, and approve any `shiftkit` MCP server, when asked"),
    sandboxed=True,
)

CODEX = Shell(
    name="codex",
    title="Codex",
    folder=_both(".codex"),
    folder_variable="CODEX_HOME",
    instructions=Instructions(
        ByScope("AGENTS.md", ".codex/AGENTS.md"),
        rivals=(ByScope("AGENTS.override.md", ".codex/AGENTS.override.md"),),
        cap=32_768,
    ),
    hooks=Hooks(
        _both(".codex/hooks.json"),
        (*_COMMON_EVENTS, "SessionEnd", "SubagentStart", "Interrupt"),
        {"command": POSIX_LINE, "commandWindows": _WINDOWS_LINE},
    ),
    # Not `required`: Codex would not start for a teammate without shiftkit. Not approved in advance: the server is
    # outside the sandbox. Codex strips the variables that are not listed.
    mcp=Mcp(
        _both(".codex/config.toml"),
        {**_SERVER, "env_vars": ["SHIFTKIT_AGENT", "SHIFTKIT_LANG", "SHIFTKIT_ROUND", "SHIFTKIT_SESSION"]},
        key="mcp_servers",
    ),
    agents=Agents(
        _both(".codex/agents"),
        suffix=".toml",
        read_only={"sandbox_mode": "read-only"},
        effort_key="model_reasoning_effort",
    ),
    project_trust=msg("trust the project when asked"),
    trust=msg("approve the hooks in `/hooks`, or they are skipped"),
    sandboxed=True,
)

CURSOR = Shell(
    name="cursor",
    title="Cursor",
    also_runs_as=("cursor-agent",),
    folder=_both(".cursor"),
    dialect="loose",
    skills=ByScope(".agents/skills", ".cursor/skills"),
    hooks=Hooks(
        _both(".cursor/hooks.json"),
        (
            *("sessionStart", "beforeSubmitPrompt", "postToolUse", "postToolUseFailure"),
            *("afterAgentResponse", "stop", "preCompact", "sessionEnd"),
        ),
        {"command": _BARE_LINE},
        layout="flat",
        typed=False,
        header=_VERSION,
    ),
    mcp=Mcp(_both(".cursor/mcp.json"), _SERVER),
    agents=Agents(_both(".cursor/agents"), read_only={"readonly": True}),
    project_trust=msg("trust the folder, and approve any `shiftkit` MCP server, when asked"),
    sandboxed=True,
)

TRAE = Shell(
    name="trae",
    title="TRAE",
    folder=_both(".trae"),
    dialect="loose",
    skills=_both(".trae/skills"),
    instructions=Instructions(ByScope(".trae/rules/shiftkit.md")),
    hooks=Hooks(ByScope(".trae/hooks.json"), _COMMON_EVENTS, {"command": _BARE_LINE}, header=_VERSION),
    mcp=Mcp(ByScope(".trae/mcp.json"), _SERVER),
    project_trust=msg("trust the folder, and switch on project hooks and MCP servers in the settings"),
    sandboxed=True,
)

ATOMCODE = Shell(
    name="atomcode",
    title="AtomCode",
    folder=_both(".atomcode"),
    folder_variable="ATOMCODE_HOME",
    dialect="comments",
    instructions=Instructions(
        ByScope("AGENTS.md", ".atomcode/ATOMCODE.md"),
        rivals=tuple(map(ByScope, (".atomcode.md", "ATOMCODE.md", "AGENTS.md", "CLAUDE.md"))),
    ),
    hooks=Hooks(
        ByScope(".hooks.json", ".atomcode/hooks.json"),
        (*_CLAUDE_EVENTS, "PreToolUse"),
        {"command": _BARE_LINE},
        layout="named",
        typed=False,
    ),
    mcp=Mcp(ByScope(".mcp.json", ".atomcode/mcp.json"), _SHARED_SERVER),
    project_trust=msg("run `/mcp trust`"),
    trust=msg("start it with `SHIFTKIT_AGENT=atomcode` set, since it does not mark the commands that it runs"),
)

OPENCLAW = Shell(
    name="openclaw",
    title="OpenClaw",
    folder=ByScope(user=".openclaw"),
    mcp=Mcp(ByScope(), _SERVER, by_hand=msg("add `shiftkit mcp` under `mcp.servers` in `~/.openclaw/openclaw.json`")),
    sandboxed=True,
)

DSH = Shell(
    name="dsh",
    title="DeepSeek Harness",
    folder=_both(".dsh"),
    folder_variable="DSH_HOME",
    instructions=Instructions(ByScope("AGENTS.md", ".dsh/AGENTS.md")),
    mcp=Mcp(
        ByScope(), _SERVER, by_hand=msg("add `shiftkit mcp` to the MCP client plugin in `~/.dsh/cordis.patch.yml`")
    ),
    sandboxed=True,
)

GEMINI = Shell(
    name="gemini",
    title="Gemini CLI",
    folder=_both(".gemini"),
    folder_variable="GEMINI_CLI_HOME",
    folder_below=".gemini",
    dialect="comments",
    instructions=Instructions(ByScope("GEMINI.md", ".gemini/GEMINI.md")),
    hooks=Hooks(
        _both(".gemini/settings.json"),
        ("SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "PreCompress", "SessionEnd"),
        {"command": _POSIX_OR_POWERSHELL_LINE},
    ),
    mcp=Mcp(_both(".gemini/settings.json"), _SERVER),
    agents=Agents(_both(".gemini/agents"), read_only={"tools": ["read_file", "list_directory", "glob", "grep_search"]}),
    project_trust=msg("trust the folder and accept the notice about new hooks"),
)

# Its maker's docs do not say how a hook puts text before the model.
ANTIGRAVITY = Shell(
    name="antigravity",
    title="Antigravity CLI",
    also_runs_as=("agy",),
    folder=ByScope(user=".gemini/antigravity-cli"),
    skills=ByScope(".agents/skills", ".gemini/antigravity-cli/skills"),
    instructions=Instructions(ByScope("AGENTS.md", ".gemini/GEMINI.md")),
    mcp=Mcp(ByScope(".agents/mcp_config.json"), _SERVER, by_hand=msg("add `shiftkit mcp` to its `mcp_config.json`")),
    project_trust=msg("trust the folder when asked"),
)

OPENCODE = Shell(
    name="opencode",
    title="OpenCode",
    folder=ByScope(".opencode", ".config/opencode"),
    folder_variable="XDG_CONFIG_HOME",
    folder_below="opencode",
    dialect="loose",
    skills=ByScope(".agents/skills", ".config/opencode/skills"),
    instructions=Instructions(
        ByScope("AGENTS.md", ".config/opencode/AGENTS.md"),
        rivals=(ByScope("AGENTS.md", ".config/opencode/AGENTS.md"), ByScope("CLAUDE.md", ".claude/CLAUDE.md")),
    ),
    hooks=Hooks(ByScope(".opencode/plugins/shiftkit.js", ".config/opencode/plugins/shiftkit.js"), layout="plugin"),
    mcp=Mcp(
        ByScope("opencode.json", ".config/opencode/opencode.json"),
        {"type": "local", "command": ["shiftkit", "mcp"]},
        key="mcp",
        # OpenCode would add it, and so change a tracked file.
        header=("$schema", "https://opencode.ai/config.json"),
        rivals=(ByScope("opencode.jsonc", ".config/opencode/opencode.jsonc"),),
    ),
    agents=Agents(
        ByScope(".opencode/agents", ".config/opencode/agents"),
        fields={"mode": "subagent"},
        read_only={"permission": {"edit": "deny", "bash": "deny"}},
    ),
)

COPILOT = Shell(
    name="copilot",
    title="Copilot CLI",
    folder=ByScope(user=".copilot"),
    folder_variable="COPILOT_HOME",
    instructions=Instructions(ByScope("AGENTS.md", ".copilot/copilot-instructions.md")),
    hooks=Hooks(
        ByScope(".github/hooks/shiftkit.json", ".copilot/hooks/shiftkit.json"),
        (
            *("sessionStart", "userPromptSubmitted", "postToolUse", "agentStop"),
            *("preCompact", "errorOccurred", "sessionEnd", "subagentStart"),
        ),
        {"bash": POSIX_LINE, "powershell": _WINDOWS_LINE},
        layout="flat",
        header=_VERSION,
    ),
    mcp=Mcp(ByScope(".mcp.json"), _SHARED_SERVER, by_hand=msg("add `shiftkit mcp` with `/mcp add`")),
    agents=Agents(
        ByScope(".github/agents", ".copilot/agents"), suffix=".agent.md", read_only={"tools": ["read", "search"]}
    ),
    project_trust=msg("trust the folder when asked"),
)

GENERIC = Shell(name="generic", title="Other agents", skills=ByScope())

SHELLS = {
    shell.name: shell
    for shell in (CLAUDE, CODEX, CURSOR, TRAE, ATOMCODE, OPENCLAW, DSH, GEMINI, ANTIGRAVITY, OPENCODE, COPILOT, GENERIC)
}
