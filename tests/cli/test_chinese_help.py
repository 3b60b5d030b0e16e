"""Help and usage errors in a Chinese project."""

import re

import pytest

from scripts.cli_reference import commands


def english_in(text):
    """Runs of English words, outside the commands and the usage lines that a page quotes."""
    prose = re.sub(r"`[^`]*`|(?:用法|示例)：.*|(?m:^  \S+.*?  )", "", text)
    return re.findall(r"[a-z]{2,} [a-z]{2,}", prose.replace("shiftkit ", ""))


def test_every_help_page_is_in_chinese(repo):
    repo.ok("init", "--language", "zh")
    for path in [(), ("fact",), *(path for path, _ in commands())]:
        page = repo.ok(*path, "--help")
        assert (page.startswith("用法：shiftkit"), "选项：" in page, english_in(page)) == (True, True, []), page


def test_help_follows_the_project_that_is_named(project, tmp_path):
    (tmp_path / "shiftkit.toml").write_text('language = "zh"\n')
    assert project.ok("open", "--help").startswith("Usage:")
    assert project.ok("open", "--project", tmp_path, "--help").startswith("用法：")


@pytest.mark.parametrize("words", ["context --budget many", "context --budget", "tidy now", "fact"])
def test_a_usage_error_is_in_chinese(repo, words):
    result = repo.run(*words.split(), env={"SHIFTKIT_LANG": "zh"})
    assert (result.code, english_in(result.err)) == (2, []), result.err
