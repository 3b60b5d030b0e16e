import pytest

from shiftkit.base.lock import locked
from shiftkit.shift.checks.survey import Survey

ASK = ("ask", "Which name?", "--details", "Two fit", "--decide", "Pick one")


def test_the_line_is_there_only_while_something_waits_and_is_no_note(project):
    project.edit("STATUS.md", "## Progress", "Invoices for the shop.\n\n## Progress")
    project.ok("relay", "--next", "Ship")
    assert "at a glance" not in project.read()
    project.ok("capture", "--unverified", "The delay is shorter", "--next", "Rename it (waiting for the owner)")
    assert project.read().splitlines()[2].startswith("> **1 thing waits for you, 1 note needs checking**")
    text = project.ok("context")
    assert ("Invoices for the shop." in text, "waits for you" in text) == (True, False)
    project.ok("capture", "--keep", "The delay", "--drop", "Rename it")
    assert "at a glance" not in project.read()


def test_only_the_default_branch_writes_it_so_a_plain_merge_is_clean(project):
    project.ok("relay", "--next", "Ship")
    project.commit()
    side = project.worktree("side")
    side.edit("STATUS.md", "<!-- Say", "Invoices.\n<!-- Say")
    side.ok("capture", "--unverified", "Faster")
    assert "at a glance" not in side.read()
    project.write("base.md", project.read())
    project.ok(*ASK)
    assert "1 thing waits" in project.read()
    project.git("merge-file", "STATUS.md", "base.md", side.path / "STATUS.md")
    assert ("1 thing waits" in project.read(), "Invoices." in project.read()) == (True, True)


def test_what_a_branch_outdated_is_not_counted_on_main(project):
    project.ok("relay", "--unverified", "Faster", "--pitfall", "`LIMIT` = 500 is too low")
    project.commit()
    project.git("switch", "-qc", "side")
    project.write("app.py", "LIMIT = 200\n")
    project.ok("relay")
    project.commit()
    project.git("switch", "-q", "main")
    project.ok("capture", "--done", "Read it")
    assert "1 note needs checking" in project.read()


def test_an_adopted_file_never_gets_it(repo):
    repo.write("STATUS.md", "# Status: shop\n\n## Next\n- [ ] Ship\n")
    repo.ok(*ASK)
    assert "at a glance" not in repo.read()


def test_a_relay_counts_stale_notes_and_settling_them_clears_the_line(project):
    project.ok("relay", "--next", "Ship", "--pitfall", "`LIMIT` = 500 is too low", "--fact", "`LIMIT` is 500")
    project.write("app.py", "LIMIT = 200\n")
    project.ok("relay")
    project.ok("capture", "--done", "Read it")
    assert "2 notes need checking" in project.read()
    project.ok("capture", "--drop", "too low")
    assert "1 note needs checking" in project.read()
    project.ok("fact", "correct", "f-", "`LIMIT` is 200")
    assert "at a glance" not in project.read()


def test_a_clone_counts_for_itself(project):
    project.ok("relay", "--pitfall", "`LIMIT` = 500 is too low")
    project.write("app.py", "LIMIT = 200\n")
    project.ok("relay")
    project.commit()
    clone = project.clone("other")
    clone.ok("capture", "--done", "Read it")
    assert "1 note needs checking" in clone.read()


@pytest.mark.parametrize("command", [("relay", "--done", "More"), ("capture", "--drop", "too low")])
def test_no_note_is_reviewed_under_the_lock(project, monkeypatch, command):
    project.ok("relay", "--pitfall", "`LIMIT` = 500 is too low", "--fact", "`LIMIT` is 500")
    project.write("app.py", "LIMIT = 200\n")
    project.ok("relay")
    project.write("one.py", "A = 1\n")
    project.write("two.py", "B = 2\n")
    review, free = Survey.review.func, []

    def watched(survey):
        free.append(False)
        with locked(project.path / ".git", 0):
            free[-1] = True
        return review(survey)

    monkeypatch.setattr(Survey.review, "func", watched)
    project.ok(*command)
    assert free == [True]
