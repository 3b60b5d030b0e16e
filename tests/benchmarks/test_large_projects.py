"""What is done another way in a large project gives the same answers."""

import pytest

from benchmarks.ageing import add_commits
from benchmarks.projects import END, build_project
from shiftkit.base import times
from shiftkit.base.git.repository import Git
from shiftkit.base.git.runner import OutOfTime
from shiftkit.base.secrets import MASK, mask
from tests.support import Repo

TOKEN = "ghp_" + "aB3dE6gH9" * 4


def test_a_sibling_with_a_long_trail_is_still_heard(tmp_path, monkeypatch):
    monkeypatch.setenv("SHIFTKIT_NOW", times.stamp(END))
    project = Repo(build_project(tmp_path / "main", facts=3000, watched=0, source_files=1))
    side = project.worktree("side")
    project.ok("capture", "--done", "Only here")
    offer = side.json("offer", "--to", "claude", "--summary", "Page it", "--acceptance", "Paged", agent="codex")["id"]
    side.ok("relay", "--summary", "Reviewed", "--close", "retry policy", agent="codex")
    report = project.json("open", agent="claude")
    assert {"sibling_newer", "inbox"} <= {notice["code"] for notice in report["notices"]}
    assert [step["text"] for step in report["next"]] == ["Document the page size"]
    assert offer in project.ok("inbox", agent="claude")


@pytest.mark.parametrize("paths", [["src/module_7.py"], ["src"], ["first.py"]])
def test_the_commits_that_touch_a_path_are_found_however_far_back(repo, paths):
    repo.write("old.py", "")
    repo.commit()
    base = repo.git("rev-parse", "HEAD").strip()
    repo.write("first.py", "")
    repo.commit()
    add_commits(repo.path, 1000)
    found = Git(repo.path).commits_touching(paths, since=[base], limit=4)
    assert [each.id for each in found] == repo.git("rev-list", "-4", f"{base}..", "--", *paths).split()


def test_a_file_is_traced_across_a_rename_and_a_search_ends_at_its_deadline(repo):
    lines = []
    for number in range(7):
        lines.insert(number % 2, f"A line of the notes, which is number {number}\n")
        if number == 3:
            repo.git("mv", "app/OLD.md", "app/NOTES.md")
            repo.commit()
        repo.write("app/NOTES.md" if number >= 3 else "app/OLD.md", "".join(lines))
        repo.write(f"app/src/{number % 3}/{number}.py", f"word_{number % 2}")
        repo.commit()
    repo.write("app/NOTES.md", "".join(["Not committed\n", *lines]))

    git = Git(repo.path / "app")
    blamed = git.within(60).blame("NOTES.md")
    assert [each.commit for each in blamed[:2]] == ["", git.head()]
    assert (len({each.commit for each in blamed}), len(git.within(60).holders(["word_0"])["word_0"])) == (8, 4)
    with pytest.raises(OutOfTime):
        git.within(0).holders(["word_0"])


def test_a_long_text_is_masked_as_a_short_one_is():
    lines = f"use {TOKEN}\nsigning key: 8fK2mQ9zX4vB7nL1pR6t\n"
    assert mask("plain\n" * 5000 + lines) == "plain\n" * 5000 + f"use {MASK}\nsigning key: {MASK}\n"


def test_check_sees_a_credential_added_to_a_log_that_was_clean(project):
    project.ok("relay", "--fact", "The gateway is slow")
    project.ok("check")
    log = project.read("FACTS.yaml")
    for text in (f'{log}- {{"text": "{TOKEN}"}}\n', log.replace("slow", TOKEN)):
        project.write("FACTS.yaml", text)
        assert "holds a credential" in str(project.json("check")["problems"])
