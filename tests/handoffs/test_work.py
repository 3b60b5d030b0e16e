"""`verify` refuses in a tree that lacks the work, and in no other."""

import pytest

from tests.handoffs.helpers import at, offer, refused

START = "".join(f"line {number}\n" for number in range(20))
DONE = START.replace("line 2\n", "retry\nwait\n")


@pytest.fixture
def name(project):
    project.write("app.py", START)
    found = offer(project, to="any")
    project.commit()
    return found


def complete(repo, name, **options):
    repo.ok("complete", name, "--source-ref", "see the diff", **({"agent": "codex"} | options))


def work(repo, name):
    repo.ok("accept", name, agent="codex")
    repo.write("app.py", DONE)
    complete(repo, name)


def verify(name):
    return "verify", name, "--criterion", "1"


@pytest.mark.parametrize("committed", [False, True])
def test_a_later_edit_is_pointed_out_and_undone_work_is_refused(project, name, committed):
    work(project, name)
    if committed:
        project.commit()
    project.write("app.py", START)
    assert "the work on app.py was undone" in refused(project, *verify(name))
    (project.path / "app.py").unlink()
    assert "the work on app.py was undone" in refused(project, *verify(name))
    project.write("app.py", DONE + "more\n")
    assert "Edited since it was completed: app.py" in project.ok(*verify(name))


def test_a_squash_onto_other_changes_of_the_same_file_has_the_work(project, name):
    side = project.worktree("side")
    work(side, name)
    side.commit()
    assert "lacks the work" in refused(project, *verify(name))
    project.append("app.py", "more\n")
    project.commit()
    project.git("merge", "--squash", "side")
    project.ok(*verify(name))


def test_the_first_round_is_not_the_second(project, name):
    side = project.worktree("side")
    work(side, name)
    project.write("app.py", DONE)
    project.ok("revise", name, "--summary", "It must not wait")
    side.edit("app.py", "wait\n", "")
    complete(side, name)
    assert "lacks the work" in refused(project, *verify(name))


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_what_the_holder_pulled_in_is_not_its_work(project, name, how):
    side = project.worktree("side")
    side.ok("accept", name, agent="codex")
    side.write("app.py", DONE)
    side.commit()
    project.write("other.py", "OTHER = 1\n")
    project.commit()
    side.git(how, "main")
    project.git("merge", "side")
    complete(side, name)
    assert "Files changed: app.py\n" in project.ok("show", name)
    project.write("other.py", "OTHER = 2\n")
    assert "Edited" not in project.ok(*verify(name))


@pytest.mark.parametrize("finisher", ["codex", "gemini"])
def test_work_from_before_a_lapse_in_the_same_tree_is_still_checked(project, finisher):
    name = offer(project, "--artifact", "app.py", to="any", now=at("10:00"))
    project.ok("accept", name, agent="codex", now=at("10:00"))
    project.write("app.py", DONE)
    flags = () if finisher == "codex" else ("--allow-changed", "--summary", "Half done")
    told = project.ok("accept", name, *flags, agent=finisher, now=at("12:00"))
    assert ("Taken over" in told) == (finisher == "gemini")
    complete(project, name, agent=finisher, now=at("12:10"))
    project.git("checkout", "app.py")
    assert "app.py" in refused(project, *verify(name))
