"""What is done another way in a large project gives the same answers."""

import pytest

from benchmarks.ageing import add_commits
from benchmarks.projects import END, build_project
from shiftkit.base import times
from shiftkit.base.git import timed
from shiftkit.base.git.repository import Git
from shiftkit.base.git.timed import OutOfTime, Timed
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


def test_a_file_is_traced_and_searched_in_pieces_as_it_is_whole(repo, monkeypatch):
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

    def answers():
        git = Timed(repo.path / "app", 60)
        return sorted(git.origins("NOTES.md")), git.holders(["word_0", "word_1"])

    whole = answers()
    monkeypatch.setattr(timed, "_COMMITS_AT_ONCE", 2)
    monkeypatch.setattr(timed, "_FILES_AT_ONCE", 2)
    assert answers() == whole
    assert (len({commit for commit, _, _ in whole[0]}), len(whole[1]["word_0"])) == (8, 4)


def test_a_slow_answer_takes_no_time_when_asked_again(repo, monkeypatch):
    monkeypatch.setattr(timed, "_SLOW_SECONDS", -1)
    repo.write("a.py", "word")
    repo.commit()
    first = Timed(repo.path, 60)
    found = first.holders(["word"])
    later = Timed(repo.path, 0, first.answers)
    assert later.holders(["word"]) == found == {"word": {"a.py"}}
    with pytest.raises(OutOfTime):
        later.holders(["other"])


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
