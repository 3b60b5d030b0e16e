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
