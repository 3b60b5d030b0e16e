"""What the real CLIs make of the files that setup writes, and of this repository as a plugin."""

import json
import re
import shutil

import pytest

from shiftkit.base.assets import asset_folder
from shiftkit.setup.catalog import SHELLS
from tests.agents.model import Write
from tests.support import CHECKOUT

pytestmark = pytest.mark.agents

BOTH = pytest.mark.parametrize("shell", ["claude", "codex"])
SKILLS = [page.parent.name for page in asset_folder("skills").glob("*/SKILL.md")]
BLOCK = "## Working in shifts"
STEP = "Retry on 429"
OWN = "Indent with three spaces."


def install(agents, repo, *arguments):
    repo.ok("setup", *arguments, env={"HOME": str(agents.home)})


def first_request(agents, shell, repo, **options):
    outcome = agents.converse(shell, repo, **options)
    assert outcome.code == 0, outcome.err
    return outcome.requests[0].text


@BOTH
def test_the_first_request_holds_the_whole_briefing_the_skills_and_the_agents(agents, project, shell):
    project.write("CLAUDE.md" if shell == "claude" else "AGENTS.md", OWN + "\n")
    project.write("shiftkit.toml", f'[tiers.deep.{shell}]\nmodel = "large"\neffort = "high"\n')
    # Chinese, since Codex's cap is in bytes.
    notes = {"next": [STEP], "pitfalls": [f"第{n}条" + "很长的内容" * 20 for n in range(100)]}
    project.ok("relay", "--input", "-", stdin=json.dumps(notes), agent="yesterday")
    install(agents, project, shell, "--agents")
    # Inherited from an outer shell, which must not be taken for the one that runs the hook.
    first = first_request(agents, shell, project, env={"COPILOT_CLI": "1"})
    briefing = first[first.index("shiftkit briefing: project data") :]
    start, end = map(int, re.search(r"\nLeft out: Pitfalls \(STATUS.md:(\d+)-(\d+)", briefing).groups())
    assert STEP in briefing
    assert briefing.count("很长的内容" * 20) == 100 - (end - start + 1) > 20
    assert first.count(BLOCK) == first.count(OWN) == 1
    # The block names some skills too, but in backticks.
    assert SKILLS
    assert all(f"- {skill}" in first for skill in SKILLS)
    assert "shiftkit-reviewer" in first
    assert "shiftkit-deep" in first


@BOTH
@pytest.mark.parametrize("scope", ["--user", "--private"])
def test_the_other_scopes_change_no_tracked_file_and_hide_no_instructions(agents, project, shell, scope):
    # Codex has no private place for the block beside a tracked AGENTS.md.
    own = (shell, scope) != ("codex", "--private")
    if own:
        project.write("AGENTS.md", OWN + "\n")
    project.ok("relay", "--next", STEP, agent="yesterday")
    project.commit()
    install(agents, project, shell, scope)
    first = first_request(agents, shell, project)
    assert first.count(BLOCK) == first.count(STEP) == 1
    assert (OWN in first) == own
    assert all(f"- {skill}" in first for skill in SKILLS)
    assert project.git("status", "--porcelain") == ""


@BOTH
def test_a_teammate_without_shiftkit_can_work(agents, project, shell):
    project.write("AGENTS.md", OWN + "\n")
    install(agents, project, shell)
    (agents.home / ".profile").unlink()
    outcome = agents.converse(shell, project, env={"PATH": agents.path.replace(project.bin_folder, "/nowhere")})
    assert outcome.code == 0, outcome.err
    assert BLOCK in outcome.requests[0].text
    assert OWN in outcome.requests[0].text
    assert not [event for event in outcome.events if event.get("subtype") == "hook_response" and event["output"]]


def test_the_repository_is_a_plugin_with_skills_hooks_and_the_server(agents, project, tmp_path):
    project.ok("relay", "--next", STEP, agent="yesterday")
    # Installing copies the whole folder, and a checkout also holds environments and caches.
    for folder in (".claude-plugin", "hooks", "skills"):
        shutil.copytree(CHECKOUT / folder, tmp_path / "plugin" / folder)
    for words in (
        ["validate", CHECKOUT],
        ["validate", CHECKOUT / ".claude-plugin/plugin.json"],
        ["marketplace", "add", tmp_path / "plugin"],
        ["install", "shiftkit@shiftkit"],
    ):
        outcome = agents.run("claude", "plugin", *words, cwd=project.path)
        assert outcome.code == 0, outcome.out + outcome.err
    first = first_request(agents, "claude", project)
    assert all(f"shiftkit:{skill}" in first for skill in SKILLS)
    assert STEP in first
    assert "mcp__plugin_shiftkit_shiftkit__relay_context" in first
    install(agents, project, "claude")
    assert first_request(agents, "claude", project).count(STEP) == 1


def test_codex_runs_the_plugin_under_its_own_name(agents, project, tmp_path):
    project.ok("relay", "--next", STEP, agent="yesterday")
    install(agents, project, "codex")
    project.commit()
    for folder in (".claude-plugin", "hooks", "skills"):
        shutil.copytree(CHECKOUT / folder, tmp_path / "plugin" / folder)
    for words in (["marketplace", "add", tmp_path / "plugin"], ["add", "shiftkit@shiftkit"]):
        outcome = agents.run("codex", "plugin", *words, cwd=project.path)
        assert outcome.code == 0, outcome.out + outcome.err
    assert first_request(agents, "codex", project).count(STEP) == 1
    (project.path / ".codex/hooks.json").unlink()
    project.commit()
    agents.converse("codex", project, Write(project.path / "retry.py", "TRIES = 3\n"))
    left = project.json("context", agent="next")["interrupted"]
    assert (left["agent"], left["checkpoint"]["requests"]) == ("codex", ["continue"])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_what_setup_writes_passes_prettier_and_markdownlint(agents, repo, language):
    repo.write("shiftkit.toml", f'language = "{language}"\n')
    repo.write("CLAUDE.md", "# Ours\n\nBe brief.\n")
    repo.write(".mcp.json", '{\n  "mcpServers": {\n    "own": { "command": "own" }\n  }\n}\n')
    install(agents, repo, *SHELLS, "--agents")
    for command in (["prettier", "--check", "."], ["markdownlint-cli2", "**/*.md"]):
        outcome = agents.run(*command, cwd=repo.path)
        assert outcome.code == 0, outcome.out + outcome.err
    style = ["--prose-wrap=always", "--single-quote", "--no-semi", "--use-tabs", "--trailing-comma=none"]
    assert agents.run("prettier", "--write", *style, ".", cwd=repo.path).code == 0
    assert {change["state"] for change in repo.json("setup", "--check")["changes"]} == {"current"}


def test_the_skills_installer_finds_the_skills(agents):
    outcome = agents.run("skills", "add", CHECKOUT, "--list", cwd=agents.home)
    assert outcome.code == 0, outcome.out + outcome.err
    assert all(skill in outcome.out for skill in SKILLS)
