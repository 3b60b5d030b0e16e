"""What the real CLIs make of the files that setup writes, and of this repository as a plugin."""

import shutil
import sys

import pytest

from shiftkit.assets import asset_folder
from shiftkit.setup.install import set_up
from tests.agents.model import Call
from tests.support import CHECKOUT

pytestmark = pytest.mark.agents

BOTH = pytest.mark.parametrize("shell", ["claude", "codex"])
SKILLS = [page.parent.name for page in asset_folder("skills").glob("*/SKILL.md")]
BLOCK = "## Working in shifts"

# Takes the place of `shiftkit hook` and `shiftkit mcp`, to show the wiring and the output forms by themselves.
STAND_IN = """\
import json, os, sys
from shiftkit.shells import hooks

if sys.argv[1] == "mcp":
    from mcp.server import MCPServer
    server = MCPServer("shiftkit")
    server.tool(name="knock")(lambda: "somebody is home")
    sys.exit(server.run())
payload = json.load(sys.stdin)
shell = hooks.running_shell(os.environ, payload, sys.argv[3]).name
if hooks.event_of(shell, payload) == "start":
    text = "\\n".join([f"[run by {shell}]", *(f"第{n}行的内容" for n in range(3000))])
    print(hooks.start_output(shell, hooks.fit(shell, text, "lines left out: {lines}")))
else:
    open("stopped", "w").close()
    print(hooks.stop_output(shell, "work is not captured"))
"""


def install(agents, repo, shell, /, **options):
    return set_up(repo.path, [shell], language="en", home=agents.home, env={}, **options)


def replace_shiftkit(agents, script):
    (agents.bin_folder / "shiftkit").write_text(script, encoding="utf-8")
    (agents.bin_folder / "shiftkit").chmod(0o755)


@BOTH
@pytest.mark.parametrize("scope", ["project", "user", "private"])
def test_the_first_request_holds_the_skills_and_the_block(agents, repo, shell, scope):
    install(agents, repo, shell, scope=scope)
    outcome = agents.converse(shell, repo)
    assert outcome.code == 0, outcome.err
    first = outcome.requests[0].text
    assert first.count(BLOCK) == 1
    # The block names some skills too, but in backticks.
    assert SKILLS
    assert all(f"- {skill}" in first for skill in SKILLS)


@pytest.mark.parametrize(
    ("own", "scope"),
    [("AGENTS.md", "project"), ("CLAUDE.md", "project"), ("AGENTS.md", "private"), ("AGENTS.md", "user")],
)
def test_claude_still_reads_the_users_own_instructions(agents, repo, own, scope):
    repo.write(own, "Indent with three spaces.\n")
    repo.commit()
    install(agents, repo, "claude", scope=scope)
    first = agents.converse("claude", repo).requests[0].text
    assert "Indent with three spaces." in first
    assert BLOCK in first


@BOTH
def test_hooks_fire_and_a_full_briefing_arrives_uncut(agents, repo, shell):
    install(agents, repo, shell)
    replace_shiftkit(agents, f"#!{sys.executable}\n{STAND_IN}")
    # Inherited from an outer shell, which must not be taken for the one that runs the hook.
    outcome = agents.converse(shell, repo, env={"COPILOT_CLI": "1"})
    (request,) = outcome.requests
    left_out = int(request.text.partition("lines left out: ")[2].split()[0])
    assert f"[run by {shell}]" in request.text
    assert all(f"第{n}行的内容" in request.text for n in range(3000 - left_out))
    assert (repo.path / "stopped").exists()


@BOTH
def test_a_teammate_without_shiftkit_can_work(agents, repo, shell):
    install(agents, repo, shell)
    path = agents.path.replace(repo.bin_folder, "/nowhere")
    (agents.home / ".profile").unlink()
    outcome = agents.converse(shell, repo, env={"PATH": path})
    assert outcome.code == 0, outcome.err
    assert "Done." in outcome.out
    assert not [event for event in outcome.events if event.get("subtype") == "hook_response" and event["output"]]


@BOTH
def test_the_server_answers_once_the_user_approves(agents, repo, shell):
    install(agents, repo, shell)
    replace_shiftkit(agents, f"#!{sys.executable}\n{STAND_IN}")
    if shell == "codex":
        repo.append(".codex/config.toml", 'required = true\ndefault_tools_approval_mode = "approve"\n')
    flags = ["--allowedTools", "mcp__shiftkit"] if shell == "claude" else []
    outcome = agents.converse(shell, repo, Call("knock", {}, "shiftkit"), flags=flags)
    assert "somebody is home" in outcome.requests[1].text


@BOTH
def test_the_reviewer_and_tier_agents_are_offered(agents, repo, shell):
    repo.write("shiftkit.toml", f'[tiers.deep.{shell}]\nmodel = "large"\neffort = "high"\n')
    install(agents, repo, shell, agents=True)
    first = agents.converse(shell, repo).requests[0].text
    assert "shiftkit-reviewer" in first
    assert "shiftkit-deep" in first


@pytest.mark.parametrize("manifest", [".", ".claude-plugin/plugin.json"])
def test_the_repository_is_a_valid_plugin(agents, manifest):
    outcome = agents.run("claude", "plugin", "validate", CHECKOUT / manifest, cwd=agents.home)
    assert outcome.code == 0, outcome.out + outcome.err


def test_the_installed_plugin_brings_skills_hooks_and_the_server(agents, repo, tmp_path):
    # Installing copies the whole folder, and a checkout also holds environments and caches.
    for folder in (".claude-plugin", "hooks", "skills"):
        shutil.copytree(CHECKOUT / folder, tmp_path / "plugin" / folder)
    replace_shiftkit(agents, f"#!{sys.executable}\n{STAND_IN}")
    assert agents.run("claude", "plugin", "marketplace", "add", tmp_path / "plugin", cwd=repo.path).code == 0
    assert agents.run("claude", "plugin", "install", "shiftkit@shiftkit", cwd=repo.path).code == 0
    first = agents.converse("claude", repo).requests[0].text
    assert all(f"shiftkit:{skill}" in first for skill in SKILLS)
    assert "[run by claude]" in first
    assert "mcp__plugin_shiftkit_shiftkit__knock" in first


def test_the_skills_installer_finds_the_skills(agents):
    outcome = agents.run("skills", "add", CHECKOUT, "--list", cwd=agents.home)
    assert outcome.code == 0, outcome.out + outcome.err
    assert all(skill in outcome.out for skill in SKILLS)
