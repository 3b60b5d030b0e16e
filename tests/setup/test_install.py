import codecs
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tomllib
from functools import partial

import pytest
import yaml

from shiftkit.base.errors import BadInput
from shiftkit.setup.catalog import SHELLS
from tests.support import CHECKOUT

SKILL = ".claude/skills/shiftkit-open/SKILL.md"
BLOCK = "## Working in shifts"
RELEASED_PAGE = (CHECKOUT / "tests/release/rules-page.md").read_text(encoding="utf-8")
OWN_FILES = {
    ".claude/settings.json": codecs.BOM_UTF8 + b'{\r\n\t"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}\r\n}',
    ".codex/config.toml": '# mine\nmodel   = "big"',
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {}\n}\n',
    ".gemini/settings.json": "{}\n",
    "opencode.jsonc": '{\n  // mine\n  "theme": "dark",\n}\n',
    "AGENTS.md": "# Rules\r\n\r\nBe brief.",
    "GEMINI.md": "",
}


def actions(result):
    return {change.path: change.action for change in result.changes if change.action != "keep"}


def states(result):
    return {change.path: change.state for change in result.changes if change.state != "current"}


def everything(folder):
    return {path for path in folder.path.rglob("*") if ".git" not in path.parts}


def test_claude_and_codex_get_everything_and_no_path_of_this_machine(repo, install):
    result = install("claude", "codex")
    pages = [f"{top}/skills/shiftkit-{name}/SKILL.md" for top in (".claude", ".agents") for name in ("open", "more")]
    settings = [".claude/settings.json", ".mcp.json", ".codex/hooks.json", ".codex/config.toml"]
    assert actions(result) == dict.fromkeys([*pages, *settings, "AGENTS.md"], "create")
    assert set(json.loads(repo.read(".codex/hooks.json"))["hooks"]) == {
        "SessionStart",
        "UserPromptSubmit",
        "PostToolUse",
        "Stop",
        "SessionEnd",
        "SubagentStart",
        "Interrupt",
    }
    assert not any(str(repo.path.parent).encode() in data for data in repo.files().values())
    assert any("/hooks" in step for step in result.trust)
    assert any("outside the sandbox" in note and "probes" in note for note in result.notes)


@pytest.mark.parametrize("scope", ["project", "user", "private"])
@pytest.mark.parametrize("own", [{}, OWN_FILES])
def test_twice_changes_nothing_and_remove_restores_every_byte(repo, home, install, scope, own):
    folder = home if scope == "user" else repo
    for name, content in own.items():
        folder.write(name, content)
    before = folder.files(), everything(folder), repo.read(".git/info/exclude")
    assert actions(install(*SHELLS, scope=scope, agents=True))
    assert not actions(install(*SHELLS, scope=scope, agents=True))
    install(remove=True, scope=scope)
    assert (folder.files(), everything(folder), repo.read(".git/info/exclude")) == before


def test_a_fresh_clone_with_other_line_ends_checks_and_removes(repo, install):
    repo.write(".mcp.json", '{\n  "mcpServers": {}\n}\n')
    repo.commit()
    install("claude", "codex", "cursor")
    repo.commit()
    clone = repo.clone("elsewhere", "-c", "core.autocrlf=true")
    assert install(at=clone, check=True).ok
    install(at=clone, remove=True)
    assert clone.files() == {"app.py": b"LIMIT = 500\r\n", ".mcp.json": b'{\r\n  "mcpServers": {}\r\n}\r\n'}


def test_dry_run_and_check_write_nothing(repo, install):
    before = everything(repo)
    assert f"+{BLOCK}" in install("claude", dry_run=True).diff
    checked = install("claude", check=True)
    assert (checked.ok, set(states(checked).values())) == (False, {"missing"})
    assert everything(repo) == before


@pytest.mark.parametrize(("name", "text"), [(".mcp.json", '{\n"a": }'), (".codex/config.toml", "\n[broken")])
def test_one_broken_settings_file_stops_everything(repo, install, name, text):
    repo.write(name, text)
    before = repo.files()
    with pytest.raises(BadInput, match=name):
        install("claude", "codex")
    assert repo.files() == before
    assert not actions(install(remove=True))


def test_an_outdated_skill_is_renewed_and_a_dropped_page_goes(repo, skills, install):
    install("claude")
    skills.append("shiftkit-open/SKILL.md", "Then act.\n")
    shutil.rmtree(skills.path / "shiftkit-more")
    checked = install(check=True)
    assert (checked.ok, set(states(checked).values())) == (False, {"outdated"})
    assert sorted(actions(install("claude")).values()) == ["delete", "update"]
    assert "Then act." in repo.read(SKILL)


def test_a_formatted_skill_is_not_edited_and_is_still_renewed(repo, skills, install):
    install("claude")
    name = ".claude/skills/shiftkit-more/SKILL.md"
    repo.edit(name, "| a | b |\n| --- | --- |\n| *More*", "| a      | b |\n| ------ | --- |\n| _More_")
    assert states(install(check=True)) == {}
    skills.append("shiftkit-more/SKILL.md", "Then act.\n")
    assert actions(install("claude")) == {name: "update"}


def test_the_reference_pages_of_the_release_go_unless_they_were_edited(repo, install):
    folder = ".claude/skills/shiftkit-owner/references"
    pages = {"plain.md": "Ask first.", "edited.md": "Ask first.", "formatted.md": RELEASED_PAGE}
    for name, text in pages.items():
        stamp = hashlib.sha256("\n".join(filter(None, text.splitlines())).encode()).hexdigest()[:12]
        repo.write(f"{folder}/{name}", f"{text}\n\n<!-- shiftkit setup {stamp} -->\n")
    repo.edit(f"{folder}/edited.md", "first", "never")
    repo.edit(f"{folder}/formatted.md", "- The text", "* The text")
    install("claude")
    assert [path.name for path in (repo.path / folder).iterdir()] == ["edited.md"]


def test_a_block_of_the_release_with_the_same_words_is_renewed_for_markdownlint(repo, install):
    body = (CHECKOUT / "templates/en/AGENTS.md").read_text(encoding="utf-8")
    repo.write("AGENTS.md", f"<!-- shiftkit:begin 0123456789ab -->\n\n{body}\n<!-- shiftkit:end -->\n")
    assert actions(install("generic")) == {"AGENTS.md": "update"}
    assert "markdownlint-disable" in repo.read("AGENTS.md")


def test_without_its_library_no_server_is_written_missed_or_taken_from_the_team(repo, install, monkeypatch):
    install("codex")
    monkeypatch.setitem(sys.modules, "mcp", None)
    result = install("claude", "codex", "gemini")
    assert not (repo.path / ".mcp.json").exists() and "mcpServers" not in repo.read(".gemini/settings.json")
    assert "mcp_servers" in repo.read(".codex/config.toml")
    assert any("shiftkit[mcp]" in note for note in result.notes)
    assert install(check=True).ok
    install(remove=True)
    assert set(repo.files()) == {"app.py"}


def test_antigravity_is_not_taken_for_gemini_whose_folder_it_shares(repo, home, install):
    (home.path / ".gemini/antigravity-cli").mkdir(parents=True)
    assert install().shells == ("antigravity",)
    assert {"AGENTS.md", ".agents/mcp_config.json", ".agents/skills/shiftkit-open/SKILL.md"} < set(repo.files())


def test_an_outdated_block_is_renewed_where_it_stands(repo, install):
    install("generic")
    repo.write("AGENTS.md", f"Above.\n\n{repo.read('AGENTS.md')}\nBelow.\n")
    assert states(install("generic", language="zh")) == {"AGENTS.md": "outdated"}
    text = repo.read("AGENTS.md")
    assert (text[:7], text[-7:], BLOCK in text, "轮班工作" in text) == ("Above.\n", "Below.\n", False, True)


@pytest.mark.parametrize(
    ("name", "old"),
    [
        (SKILL, "Read first"),
        ("AGENTS.md", "Working in"),
        (".claude/settings.json", "|| true"),
        (".codex/config.toml", "_LANG"),
    ],
)
def test_an_edit_survives_until_force(repo, install, name, old):
    install("claude", "codex")
    installed = repo.read(name)
    repo.edit(name, old, "my way")
    assert states(install("claude", "codex")) == {name: "edited"}
    assert install(check=True).ok
    assert name in install(remove=True).notes[0]
    assert "my way" in repo.read(name)
    install("claude", "codex", force=True)
    assert sorted(repo.read(name).replace(",", "").split()) == sorted(installed.replace(",", "").split())


def test_a_skill_from_another_installer_is_neither_changed_nor_removed(repo, skills, install):
    shutil.copytree(skills.path, repo.path / ".agents/skills")
    (repo.path / ".claude/skills").mkdir(parents=True)
    for name in ("shiftkit-open", "shiftkit-more"):
        (repo.path / ".claude/skills" / name).symlink_to(f"../../.agents/skills/{name}")
    before = repo.files()
    assert not any("skills" in name for name in actions(install("claude", "codex")))
    install(remove=True, force=True)
    assert repo.files() == before


def test_removing_one_shell_keeps_what_another_uses(repo, install):
    install("cursor")
    before = repo.files()
    install("codex")
    assert "Cursor" in install("codex", remove=True).notes[0]
    assert repo.files() == before


@pytest.mark.parametrize(
    ("shell", "own", "holder"),
    [
        ("claude", {"AGENTS.md": "Mine.\n"}, "AGENTS.md"),
        ("claude", {"AGENTS.md": "Mine.\n", "CLAUDE.md": "Mine.\n"}, "CLAUDE.md"),
        ("claude", {"AGENTS.md": "Mine.\n", "CLAUDE.md": "@AGENTS.md\n"}, "AGENTS.md"),
        ("claude", {"AGENTS.md": "Mine.\n", ".claude/CLAUDE.md": "See @../AGENTS.md\n"}, "AGENTS.md"),
        ("opencode", {"CLAUDE.md": "Mine.\n"}, "CLAUDE.md"),
        ("atomcode", {"CLAUDE.md": "Mine.\n"}, "CLAUDE.md"),
        ("codex", {"AGENTS.override.md": "Mine.\n"}, "AGENTS.override.md"),
        ("atomcode", {".atomcode.md": "Mine.\n"}, ".atomcode.md"),
    ],
)
def test_the_block_goes_on_top_of_the_file_that_the_shell_reads(repo, install, shell, own, holder):
    for name, text in own.items():
        repo.write(name, text)
    result = install(shell)
    assert [(c.path, c.action) for c in result.changes if "instructions" in c.holds] == [(holder, "update")]
    assert repo.read(holder).startswith("<!-- shiftkit:begin")


def test_a_new_agents_file_points_to_the_claude_file_that_it_could_hide(repo, install):
    repo.write("CLAUDE.md", "Mine.\n")
    install("claude", "codex", "opencode")
    assert "`CLAUDE.md`" in repo.read("AGENTS.md")
    assert not actions(install("claude", "codex", "opencode"))


@pytest.mark.parametrize(("name", "line"), [("CLAUDE.local.md", "@AGENTS.md"), ("../CLAUDE.md", "@shop/AGENTS.md")])
def test_a_file_that_hides_the_block_from_claude_is_named_and_left_alone(repo, install, name, line):
    repo.write(name, "Mine.\n")
    assert any(f"add the line `{line}`" in note for note in install("claude").notes)
    assert repo.read(name) == "Mine.\n"
    repo.append(name, line)
    assert not any("add the line" in note for note in install("claude").notes)


def test_instructions_beyond_the_cap_are_pointed_out(repo, install):
    repo.write("AGENTS.md", "x" * 32_700)
    assert any("will miss the last" in note for note in install("codex").notes)


def test_symlinks_inside_the_project_stay(repo, install):
    repo.write("AGENTS.md", "Mine.\n")
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo.path / ".agents/skills").mkdir(parents=True)
    (repo.path / ".claude").mkdir()
    (repo.path / ".claude/skills").symlink_to("../.agents/skills")
    before = everything(repo)
    install("claude", "codex")
    assert (repo.path / "CLAUDE.md").is_symlink()
    assert repo.read("AGENTS.md").count(BLOCK) == 1
    install(remove=True)
    assert everything(repo) == before


@pytest.mark.parametrize("link", [".claude", "AGENTS.md"])
def test_a_symlink_out_of_the_project_is_refused(repo, home, install, link):
    (repo.path / link).symlink_to(home.path / "elsewhere")
    before = home.files(), repo.files()
    with pytest.raises(BadInput, match="outside"):
        install("claude")
    assert (home.files(), repo.files()) == before


def test_user_scope_follows_dotfiles_and_moved_folders(repo, home, install, tmp_path):
    repo.write("dotfiles/claude.json", "{}")
    (repo.path / "dotfiles/claude.json").chmod(0o600)
    (home.path / ".claude").mkdir()
    (home.path / ".claude/settings.json").symlink_to(repo.path / "dotfiles/claude.json")
    result = install("claude", "codex", scope="user", env={"CODEX_HOME": str(tmp_path / "codex")})
    assert "shiftkit hook" in repo.read("dotfiles/claude.json")
    assert (repo.path / "dotfiles/claude.json").stat().st_mode & 0o777 == 0o600
    assert "only in a project" in (tmp_path / "codex/AGENTS.md").read_text(encoding="utf-8")
    assert any("claude mcp add" in note for note in result.notes)


def test_private_leaves_git_clean_until_the_team_is_set_up(repo, install):
    for name, content in OWN_FILES.items():
        repo.write(name, content)
    repo.commit()
    result = install(*SHELLS, scope="private")
    assert repo.git("status", "--porcelain") == ""
    assert ".claude/settings.local.json" in actions(result)
    assert "git tracks" in result.notes[0]
    install("claude")
    assert SKILL in repo.git("status", "--porcelain", "-uall")


@pytest.mark.parametrize("mode", ["check", "remove"])
def test_a_private_install_is_pointed_out_to_one_who_forgot_the_flag(install, mode):
    install("claude", scope="private")
    assert any("add --private" in note for note in install(**{mode: True}).notes)
    install(scope="private", remove=True)
    assert not any("--private" in note for note in install(**{mode: True}).notes)


def test_shells_are_found_or_else_generic(repo, home, install):
    assert install(dry_run=True).shells == ("generic",)
    (repo.path / ".cursor").mkdir()
    (home.path / ".gemini").mkdir()
    home.write("bin/codex", "")
    (home.path / "bin/codex").chmod(0o755)
    found = install(env={"CLAUDECODE": "1", "PATH": str(home.path / "bin")})
    assert found.shells == ("claude", "codex", "cursor", "gemini")
    with pytest.raises(BadInput, match="did you mean `claude`"):
        install("claud")


@pytest.mark.parametrize("interpreter", ["sh", "bash", "pwsh"])
def test_one_hook_line_serves_each_interpreter_and_is_silent_without_shiftkit(project, install, interpreter):
    if not (program := shutil.which(interpreter)):
        pytest.skip(f"{interpreter} is not installed")
    install("claude", "gemini")
    for shell in ["gemini"] if interpreter == "pwsh" else ["gemini", "claude"]:
        (group,) = json.loads(project.read(f".{shell}/settings.json"))["hooks"]["SessionStart"]
        words, payload = [program, "-c", group["hooks"][0]["command"]], b'{"hook_event_name": "SessionStart"}'
        run = partial(subprocess.run, words, input=payload, cwd=project.path, capture_output=True, check=True)
        assert "shiftkit briefing" in json.loads(run().stdout)["hookSpecificOutput"]["additionalContext"]
        without = run(env=os.environ | {"PATH": os.defpath})
        assert (without.stdout, without.stderr) == (b"", b"")


@pytest.mark.parametrize(
    ("shell", "name", "text", "problem"),
    [
        ("claude", ".claude/settings.json", '{"permissions": {\n"deny": ["a,]"],},}', "trailing comma at line 2"),
        ("claude", ".mcp.json", '{"a": "http://b"} // mine', "comment at line 1"),
        ("codex", ".codex/hooks.json", '{"hooks": {},\r\n}', "trailing comma"),
        ("gemini", ".gemini/settings.json", '// fine\n{"a": [1, /* b */ ]}', "trailing comma at line 2"),
    ],
)
def test_settings_that_the_shell_would_reject_are_refused_untouched(repo, install, shell, name, text, problem):
    repo.write(name, text)
    before = repo.files()
    with pytest.raises(BadInput, match=problem):
        install(shell)
    assert repo.files() == before


@pytest.mark.parametrize("own", [{}, OWN_FILES])
def test_an_earlier_install_is_upgraded_and_still_comes_out_whole(repo, install, monkeypatch, own):
    for name, content in own.items():
        repo.write(name, content)
    before = repo.files()
    with monkeypatch.context() as earlier:
        for name, shell in SHELLS.items():
            if hooks := shell.hooks:
                lines = hooks.lines and hooks.lines | {next(iter(hooks.lines)): "{0} 2>/dev/null || true"}
                hooks = hooks._replace(events=hooks.events[:1], lines=lines) if lines else None
                earlier.setitem(SHELLS, name, shell._replace(hooks=hooks))
        install(*SHELLS)
    repo.commit()
    assert states(install(check=True))[".codex/hooks.json"] == "outdated"
    assert "edited" not in states(install(*SHELLS)).values()
    assert "||" not in repo.read(".gemini/settings.json") + repo.read(".cursor/hooks.json") + repo.read(".hooks.json")
    assert not actions(install(*SHELLS))
    install(remove=True)
    assert repo.files() == before
    repo.git("checkout", ".")
    install(remove=True)
    assert repo.files() == before


def test_every_moved_home_folder_is_followed(home, install, tmp_path):
    before = home.files()
    env = {name: str(tmp_path / "moved") for name in ("XDG_CONFIG_HOME", "GEMINI_CLI_HOME")}
    install("opencode", "gemini", scope="user", env=env)
    assert home.files() == before
    for name in ("opencode/plugins/shiftkit.js", ".gemini/settings.json", ".gemini/skills/shiftkit-open/SKILL.md"):
        assert (tmp_path / "moved" / name).is_file()
    install(remove=True, scope="user", env=env)
    assert not list((tmp_path / "moved").iterdir())


@pytest.mark.parametrize("language", ["en", "zh"])
def test_agents_come_on_request_and_follow_the_settings(repo, install, language):
    repo.write(
        "shiftkit.toml",
        '[tiers.deep]\nclaude = {model = "a", effort = "max"}\ncodex = {model = "b", effort = "high"}\n',
    )
    assert not any("/agents/" in name for name in actions(install("claude", "codex")))
    install("claude", "codex", agents=True, language=language)
    reviewer, deep = (
        yaml.safe_load(repo.read(f".claude/agents/shiftkit-{n}.md").split("---")[1]) for n in ("reviewer", "deep")
    )
    assert "Read" in reviewer["tools"]
    assert (deep["model"], deep["effort"]) == ("a", "max")
    assert tomllib.loads(repo.read(".codex/agents/shiftkit-reviewer.toml"))["sandbox_mode"] == "read-only"
    assert tomllib.loads(repo.read(".codex/agents/shiftkit-deep.toml"))["model_reasoning_effort"] == "high"
    repo.write("shiftkit.toml", "")
    assert actions(install("claude", "codex", language=language)) == {
        ".claude/agents/shiftkit-deep.md": "update",
        ".codex/agents/shiftkit-deep.toml": "delete",
    }
    tiers = ("light", "standard", "complex", "design", "deep")
    headers = (yaml.safe_load(repo.read(f".claude/agents/shiftkit-{tier}.md").split("---")[1]) for tier in tiers)
    assert [f"{header['model']} {header['effort']}" for header in headers] == [
        *("haiku low", "sonnet medium", "sonnet high", "opus medium", "opus high")
    ]


def test_a_mistyped_tier_is_refused(repo, install):
    repo.write("shiftkit.toml", '[tiers.ligth.claude]\nmodel = "a"\n')
    with pytest.raises(BadInput, match="did you mean `light`"):
        install("claude", agents=True)
