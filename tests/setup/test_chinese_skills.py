"""The Chinese skills say what the English ones say, and a Chinese project gets them."""

import re

import pytest
import skills_ref

from tests.support import CHECKOUT

ENGLISH, CHINESE = CHECKOUT / "skills", CHECKOUT / "templates" / "zh" / "skills"
TRIGGERS = {"open": "开班 续班 接棒 接力", "relay": "交班 收班 交棒", "night": "夜班 晨报", "owner": "拍板 复核"}
OPEN = ".claude/skills/shiftkit-open/SKILL.md"


def pages(folder):
    return {page.relative_to(folder).as_posix(): page.read_text(encoding="utf-8") for page in folder.rglob("*.md")}


def instructions(text):
    """Each command with its flags, and the input keys, MCP tools and links, in their order."""
    command = r"(?:`|^ *)(shiftkit [a-z]+(?: (?!ep01)[a-z]+\b)?)"
    others = r"(--[a-z][a-z-]*)|^ *([a-z_]+): |(relay_[a-z]+)|\]\((.*?)\)"
    return ["".join(found) for found in re.findall(f"{command}|{others}", text, re.MULTILINE)]


def test_both_languages_have_the_same_pages_with_the_same_commands():
    english, chinese = (
        {name: instructions(text) for name, text in (pages(skills) | pages(CHECKOUT / guides)).items()}
        for skills, guides in ((ENGLISH, "templates/en/guides"), (CHINESE, "templates/zh/guides"))
    )
    assert "shiftkit fact correct" in english["shiftkit-open/SKILL.md"]
    assert chinese == english


@pytest.mark.parametrize("folder", [ENGLISH, CHINESE], ids=["en", "zh"])
def test_the_skills_are_valid_and_answer_to_the_chinese_words(folder):
    assert [fault for skill in folder.iterdir() for fault in skills_ref.validate(skill)] == []
    for name, words in TRIGGERS.items():
        description = skills_ref.read_properties(folder / f"shiftkit-{name}").description
        assert [word for word in words.split() if word not in description] == []


def test_a_project_that_turns_chinese_gets_the_chinese_skills_and_can_remove_them(repo):
    repo.write("shiftkit.toml", 'language = "en"\n')
    repo.ok("setup", "claude", "--agents")
    assert "# Open a shift" in repo.read(OPEN)
    repo.write("shiftkit.toml", 'language = "zh"\n')
    assert repo.run("setup", "--check").code == 1
    repo.ok("setup", "claude")
    repo.ok("setup", "--check")
    for name, text in pages(CHINESE).items():
        assert repo.read(f".claude/skills/{name}").startswith(text)
    assert "轮班工作" in repo.read("AGENTS.md")
    assert "复核人" in repo.read(".claude/agents/shiftkit-reviewer.md")
    repo.ok("setup", "--remove")
    assert set(repo.files()) == {"app.py", "shiftkit.toml"}


@pytest.mark.parametrize(("language", "title"), [("en", "# Rules"), ("zh", "# 规则")])
def test_the_daily_skills_are_short_and_the_guides_are_printed_not_copied(repo, language, title):
    repo.ok("init", "--language", language)
    repo.ok("setup", "claude")
    installed = pages(repo.path / ".claude/skills")
    assert all(name.endswith("/SKILL.md") for name in installed)
    for name in ("open", "relay"):
        assert len(text := installed[f"shiftkit-{name}/SKILL.md"]) <= 2500 and "drop:" in text
    topics = re.findall(r"`shiftkit guide (\w+)`", installed["shiftkit-owner/SKILL.md"])
    printed = {f"{topic}.md": repo.ok("guide", topic) for topic in topics}
    assert printed == pages(CHECKOUT / "templates" / language / "guides")
    assert printed["rules.md"].startswith(title)


def test_the_readers_own_language_does_not_change_the_projects_skills(repo):
    repo.ok("init", "--language", "zh")
    repo.ok("setup", "claude", env={"SHIFTKIT_LANG": "en"})
    assert "# 开班" in repo.read(OPEN)
