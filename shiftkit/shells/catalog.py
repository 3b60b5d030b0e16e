"""Every shell that shiftkit knows. To add one, describe it here; nothing else names a shell."""

from shiftkit.shells.description import Agents, Hooks, Instructions, Mcp, Place, Shell

_SHARED_SKILLS = Place(".agents/skills", ".agents/skills")
_SERVER = {"command": "shiftkit", "args": ["mcp"]}
# Three shells read .mcp.json. Without `alwaysLoad`, Claude Code shows the model only the names of the tools.
_SHARED_SERVER = {**_SERVER, "alwaysLoad": True}

CLAUDE = Shell(
    name="claude",
    title="Claude Code",
    variables=("CLAUDECODE",),
    conversation_variable="CLAUDE_CODE_SESSION_ID",
    programs=("claude",),
    folder=Place(".claude", ".claude"),
    folder_variable="CLAUDE_CONFIG_DIR",
    skills=Place(".claude/skills", ".claude/skills"),
    # Any CLAUDE.md hides AGENTS.md, so none is ever created. A rules file hides nothing.
    instructions=Instructions(
        Place("AGENTS.md", ".claude/rules/shiftkit.md", ".claude/rules/shiftkit.md"),
        rivals=(Place("CLAUDE.md"), Place(".claude/CLAUDE.md")),
        imports=True,
        hiders=("CLAUDE.md", "CLAUDE.local.md"),
    ),
    hooks=Hooks(
        Place(".claude/settings.json", ".claude/settings.json", ".claude/settings.local.json"),
        stop="Stop",
        cap_unit="characters",
    ),
    # The user's servers are in ~/.claude.json, which a running Claude Code keeps rewriting.
    mcp=Mcp(
        Place(".mcp.json"),
        _SHARED_SERVER,
        by_hand=(
            "run `claude mcp add --scope user shiftkit -- shiftkit mcp`",
            "运行 `claude mcp add --scope user shiftkit -- shiftkit mcp`",
        ),
    ),
    agents=Agents(Place(".claude/agents", ".claude/agents"), named_tools=True, effort_key="effort"),
    project_trust=(
        "trust the folder and approve the `shiftkit` MCP server when asked",
        "按提示信任该文件夹，并批准 `shiftkit` MCP 服务",
    ),
    sandboxed=True,
    evidence="run",
)

CODEX = Shell(
    name="codex",
    title="Codex",
    variables=("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"),
    conversation_variable="CODEX_THREAD_ID",
    conversation_meta="threadId",
    programs=("codex",),
    folder=Place(".codex", ".codex"),
    folder_variable="CODEX_HOME",
    skills=_SHARED_SKILLS,
    instructions=Instructions(
        Place("AGENTS.md", ".codex/AGENTS.md"),
        rivals=(Place("AGENTS.override.md", ".codex/AGENTS.override.md"),),
        cap=32_768,
    ),
    hooks=Hooks(Place(".codex/hooks.json", ".codex/hooks.json"), stop="Stop", windows_key="commandWindows"),
    # Not `required`: Codex would not start for a teammate without shiftkit. Not approved in advance: the server is
    # outside the sandbox. Codex strips the variables that are not listed.
    mcp=Mcp(
        Place(".codex/config.toml", ".codex/config.toml"),
        {**_SERVER, "env_vars": ["SHIFTKIT_AGENT", "SHIFTKIT_LANG", "SHIFTKIT_ROUND", "SHIFTKIT_SESSION"]},
        key="mcp_servers",
    ),
    agents=Agents(
        Place(".codex/agents", ".codex/agents"),
        suffix=".toml",
        read_only={"sandbox_mode": "read-only"},
        effort_key="model_reasoning_effort",
    ),
    project_trust=("trust the project when asked", "按提示信任该项目"),
    trust=("approve the hooks in `/hooks`, or they are skipped", "在 `/hooks` 里批准钩子，否则它们不会运行"),
    sandboxed=True,
    evidence="run",
)

CURSOR = Shell(
    name="cursor",
    title="Cursor",
    variables=("CURSOR_AGENT",),
    programs=("cursor", "cursor-agent"),
    folder=Place(".cursor", ".cursor"),
    skills=Place(".agents/skills", ".cursor/skills"),
    instructions=Instructions(Place("AGENTS.md")),
    hooks=Hooks(
        Place(".cursor/hooks.json", ".cursor/hooks.json"),
        start="sessionStart",
        layout="flat",
        typed=False,
        versioned=True,
        context_keys=("additional_context",),
    ),
    borrows_hooks_of="claude",
    hook_variables=("CURSOR_VERSION",),
    payload_keys=("cursor_version",),
    mcp=Mcp(Place(".cursor/mcp.json", ".cursor/mcp.json"), _SERVER),
    agents=Agents(Place(".cursor/agents", ".cursor/agents"), read_only={"readonly": True}),
    project_trust=(
        "trust the workspace and approve the `shiftkit` MCP server",
        "信任该工作区，并批准 `shiftkit` MCP 服务",
    ),
    sandboxed=True,
)

TRAE = Shell(
    name="trae",
    title="TRAE",
    variables=("TRAE_AI_SHELL_ID", "TRAE_PROJECT_DIR"),
    programs=("trae",),
    folder=Place(".trae", ".trae"),
    skills=Place(".trae/skills", ".trae/skills"),
    instructions=Instructions(Place(".trae/rules/shiftkit.md")),
    hooks=Hooks(Place(".trae/hooks.json"), versioned=True),
    borrows_hooks_of="claude",
    mcp=Mcp(Place(".trae/mcp.json"), _SERVER),
    project_trust=(
        "trust the folder, and switch on project hooks and MCP servers in the settings",
        "信任该文件夹，并在设置里开启项目级钩子和 MCP 服务",
    ),
    sandboxed=True,
)

ATOMCODE = Shell(
    name="atomcode",
    title="AtomCode",
    variables=("ATOMCODE_PROJECT_DIR",),
    programs=("atomcode",),
    folder=Place(".atomcode", ".atomcode"),
    folder_variable="ATOMCODE_HOME",
    skills=_SHARED_SKILLS,
    instructions=Instructions(
        Place("AGENTS.md"), rivals=tuple(map(Place, (".atomcode.md", "ATOMCODE.md", "AGENTS.md", "CLAUDE.md")))
    ),
    hooks=Hooks(Place(".hooks.json", ".atomcode/hooks.json"), layout="named", typed=False),
    mcp=Mcp(Place(".mcp.json", ".atomcode/mcp.json"), _SHARED_SERVER),
    project_trust=("run `/mcp trust`", "运行 `/mcp trust`"),
)

OPENCLAW = Shell(
    name="openclaw",
    title="OpenClaw",
    variables=("OPENCLAW_SHELL",),
    programs=("openclaw",),
    folder=Place(user=".openclaw"),
    skills=_SHARED_SKILLS,
    instructions=Instructions(Place("AGENTS.md")),
    mcp=Mcp(
        Place(),
        _SERVER,
        by_hand=(
            "add `shiftkit mcp` under `mcp.servers` in `~/.openclaw/openclaw.json`",
            "把 `shiftkit mcp` 加到 `~/.openclaw/openclaw.json` 的 `mcp.servers` 下",
        ),
    ),
    sandboxed=True,
)

DSH = Shell(
    name="dsh",
    title="DeepSeek Harness",
    variables=("DSH_SHELL",),
    conversation_variable="DSH_SESSION_ID",
    programs=("dsh",),
    folder=Place(".dsh", ".dsh"),
    skills=_SHARED_SKILLS,
    instructions=Instructions(Place("AGENTS.md")),
    mcp=Mcp(
        Place(),
        _SERVER,
        by_hand=(
            "add `shiftkit mcp` to the MCP client plugin in `~/.dsh/cordis.patch.yml`",
            "把 `shiftkit mcp` 加到 `~/.dsh/cordis.patch.yml` 的 MCP 客户端插件里",
        ),
    ),
    sandboxed=True,
)

GEMINI = Shell(
    name="gemini",
    title="Gemini CLI",
    variables=("GEMINI_CLI",),
    conversation_variable="GEMINI_SESSION_ID",
    programs=("gemini",),
    folder=Place(".gemini", ".gemini"),
    skills=_SHARED_SKILLS,
    instructions=Instructions(Place("GEMINI.md", ".gemini/GEMINI.md")),
    hooks=Hooks(Place(".gemini/settings.json", ".gemini/settings.json"), stop="AfterAgent"),
    mcp=Mcp(Place(".gemini/settings.json", ".gemini/settings.json"), _SERVER),
    agents=Agents(
        Place(".gemini/agents", ".gemini/agents"),
        read_only={"tools": ["read_file", "list_directory", "glob", "grep_search"]},
    ),
    project_trust=("trust the folder and accept the notice about new hooks", "信任该文件夹，并确认新钩子的提示"),
)

OPENCODE = Shell(
    name="opencode",
    title="OpenCode",
    variables=("OPENCODE",),
    conversation_variable="OPENCODE_SESSION_ID",
    programs=("opencode",),
    folder=Place(".opencode", ".config/opencode"),
    skills=Place(".agents/skills", ".config/opencode/skills"),
    instructions=Instructions(
        Place("AGENTS.md", ".config/opencode/AGENTS.md"),
        rivals=(Place("AGENTS.md", ".config/opencode/AGENTS.md"), Place("CLAUDE.md", ".claude/CLAUDE.md")),
    ),
    mcp=Mcp(
        Place("opencode.json", ".config/opencode/opencode.json"),
        {"type": "local", "command": ["shiftkit", "mcp"]},
        key="mcp",
        rivals=(Place("opencode.jsonc", ".config/opencode/opencode.jsonc"),),
    ),
    agents=Agents(
        Place(".opencode/agents", ".config/opencode/agents"),
        fields={"mode": "subagent"},
        read_only={"permissions": [{"action": act, "resource": "*", "effect": "deny"} for act in ("edit", "shell")]},
    ),
)

COPILOT = Shell(
    name="copilot",
    title="Copilot CLI",
    variables=("COPILOT_CLI",),
    conversation_variable="COPILOT_AGENT_SESSION_ID",
    programs=("copilot",),
    folder=Place(user=".copilot"),
    folder_variable="COPILOT_HOME",
    skills=_SHARED_SKILLS,
    instructions=Instructions(Place("AGENTS.md", ".copilot/copilot-instructions.md")),
    hooks=Hooks(
        Place(".github/hooks/shiftkit.json", ".copilot/hooks/shiftkit.json"),
        start="sessionStart",
        layout="flat",
        command_key="bash",
        windows_key="powershell",
        versioned=True,
        context_keys=("additionalContext",),
    ),
    borrows_hooks_of="claude",
    mcp=Mcp(
        Place(".mcp.json"),
        _SHARED_SERVER,
        by_hand=("add `shiftkit mcp` with `/mcp add`", "用 `/mcp add` 添加 `shiftkit mcp`"),
    ),
    agents=Agents(
        Place(".github/agents", ".copilot/agents"), suffix=".agent.md", read_only={"tools": ["read", "search"]}
    ),
    project_trust=("trust the folder when asked", "按提示信任该文件夹"),
)

GENERIC = Shell(name="generic", title="Other agents", instructions=Instructions(Place("AGENTS.md")))

SHELLS = {
    shell.name: shell
    for shell in (CLAUDE, CODEX, CURSOR, TRAE, ATOMCODE, OPENCLAW, DSH, GEMINI, OPENCODE, COPILOT, GENERIC)
}

# Variables are inherited, so the shells that most often start another one are asked last.
INNERMOST_FIRST = (CODEX, GEMINI, OPENCODE, COPILOT, DSH, ATOMCODE, CURSOR, TRAE, OPENCLAW, CLAUDE)
