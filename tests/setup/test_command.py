"""`shiftkit setup`, with the skills and templates that ship."""

import json

from shiftkit.base.assets import asset_folder
from tests.support import Repo


def test_set_up_check_and_remove_in_a_bare_folder(tmp_path):
    folder = Repo(tmp_path)
    assert folder.run("setup", "claude", "--check").code == 1
    assert "+++ AGENTS.md" in folder.ok("setup", "claude", "--dry-run")
    assert folder.files() == {}
    assert folder.ok("setup", "claude").startswith("Set up Claude Code:")
    for page in asset_folder("skills").rglob("*.md"):
        installed = folder.read(f".claude/skills/{page.relative_to(asset_folder('skills'))}")
        assert installed.startswith(page.read_text(encoding="utf-8").rstrip())
    assert folder.run("setup", "--check").code == 0
    folder.ok("setup", "--remove")
    assert folder.files() == {}


def test_json_gives_each_file(repo):
    changes = repo.json("setup", "generic")["changes"]
    assert changes == [{"path": "AGENTS.md", "holds": ["instructions"], "state": "missing", "action": "create"}]


def test_a_broken_settings_file_is_bad_input(repo):
    repo.write(".mcp.json", "{\n,")
    result = repo.run("setup", "claude", "--json")
    error = json.loads(result.out)["error"]
    assert (result.code, error["code"]) == (2, "shell_settings")
    assert "line 2" in error["message"]


def test_a_shell_also_goes_by_its_title(repo):
    named = ("claude-code", "claude", "Gemini CLI", "deepseek-harness")
    assert repo.json("setup", *named, "--dry-run")["shells"] == ["claude", "gemini", "dsh"]


def test_the_merge_drivers_go_with_the_last_shell(project):
    project.ok("setup", "claude", "codex")
    project.ok("setup", "codex", "--remove")
    project.ok("setup", "--remove", "--dry-run")
    assert "merge-driver" in project.read(".git/config")
    lock = project.path / ".git/config.lock"
    lock.touch()
    assert "merge.union stay" in project.ok("setup", "--remove")
    lock.unlink()
    assert "Took out the merge drivers" in project.ok("setup", "--remove")
    assert "merge" not in project.read(".git/config")
    project.ok("init")
    assert "merge-driver" in project.read(".git/config")


def test_a_private_install_says_when_a_tracked_file_kept_the_hooks_out(repo):
    repo.write(".claude/settings.local.json", "{}\n")
    repo.git("add", "-f", ".claude")
    repo.commit()
    said = repo.ok("setup", "claude", "--private")
    assert "Claude Code got no hooks" in said and "checkpoint" not in said
