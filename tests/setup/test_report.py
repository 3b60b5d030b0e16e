from shiftkit.setup.report import report


def test_an_install_lists_its_files_then_what_is_left_to_do(repo, install):
    repo.write("AGENTS.md", "Mine.\n")
    assert report(install("codex"))[:6] == [
        "Set up Codex:",
        "  create   .agents/skills/shiftkit-* (2 files)",
        "  create   .codex/config.toml",
        "  create   .codex/hooks.json",
        "  update   AGENTS.md",
        "To do in Codex: trust the project when asked; approve the hooks in `/hooks`, or they are skipped",
    ]
    assert report(install("codex"))[0] == "Nothing to change for Codex."


def test_a_failed_check_names_the_command_that_mends_it(install):
    lines = report(install("gemini", check=True, scope="user", agents=True))
    assert lines[0] == "Missing or outdated; run `shiftkit setup gemini --user --agents`:"
    assert "  missing  ~/.gemini/settings.json" in lines


def test_a_chinese_project_gets_a_chinese_report(install):
    assert report(install("generic", language="zh"))[1:] == ["  新建 AGENTS.md"]
    assert report(install(language="zh", remove=True)) == ["已移除：", "  删除 AGENTS.md"]


def test_it_says_why_the_hooks_would_be_silent(repo, install):
    notes = "\n".join(install("claude").notes)
    assert "not on PATH" in notes
    assert "`shiftkit init`" in notes
    repo.ok("init")
    notes = "\n".join(install("claude", env={"PATH": repo.bin_folder}).notes)
    assert "PATH" not in notes
    assert "init" not in notes


def test_it_says_when_no_shell_was_found(install):
    assert "name yours" in report(install())[-1]


def test_the_report_may_be_in_another_language_than_the_files(repo, install):
    lines = report(install("codex", language="zh", file_language="en"))
    assert "待办：Codex：按提示信任该项目；在 `/hooks` 里批准钩子，否则它们不会运行" in lines
    assert "## Working in shifts" in repo.read("AGENTS.md")


def test_agents_once_installed_are_checked_without_the_flag(repo, install):
    install("claude", agents=True)
    repo.write("shiftkit.toml", '[tiers.light.claude]\nmodel = "small"\n')
    assert "  outdated .claude/agents/shiftkit-light.md" in report(install(check=True))


def test_it_says_what_a_checkpoint_keeps(install):
    assert "your last few requests" in "\n".join(report(install("opencode")))
    assert "checkpoint" not in "\n".join(report(install("generic")))
