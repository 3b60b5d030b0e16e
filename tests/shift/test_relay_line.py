import re

import pytest


def line(repo):
    return next(each for each in repo.read().splitlines() if each.startswith(("Last relay", "上次交班")))


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("where", [r"(?<=00:00)", r"(?<=Ana Lima)", r"(?= ?\[)", r"$"])
def test_words_typed_anywhere_in_the_line_are_kept_once(repo, language, where):
    repo.ok("init", "--language", language)
    repo.ok("probe", "add", "ok", "true")
    repo.ok("relay", "--summary", "one", agent="Ana Lima")
    repo.edit("STATUS.md", line(repo), re.sub(where, " (do not trust) ", line(repo), count=1))
    for summary in ("two", "three"):
        repo.ok("relay", "--summary", summary)
        assert line(repo).partition(".md)")[2].strip() == "(do not trust)"


def test_an_untouched_line_gains_nothing(project):
    project.ok("capture", "--done", "Half", agent="codex")
    project.ok("relay", "--for", "codex")
    project.ok("relay", "--summary", "two", env={"TZ": "Asia/Shanghai"})
    assert line(project).endswith(".md)")


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("options", [[], ["--no-probes"]])
def test_the_briefing_shows_the_line_only_for_typed_words(repo, language, options):
    repo.ok("init", "--language", language)
    repo.ok("probe", "add", "ok", "true")
    repo.ok("relay", "--next", "Ship", *options)
    assert "+00:00" not in repo.ok("context")
    repo.edit("STATUS.md", "+00:00", "+00:00 (do not trust)")
    assert "+00:00 (do not trust)" in repo.ok("context")
