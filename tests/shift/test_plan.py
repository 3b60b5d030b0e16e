import pytest

PLAN = (
    "# Tasks\n## 1. Rows\n- [x] Stream\n## 2. Errors\n- [ ] Retry on 429\n- [ ] Log them\n## 3. Docs\n- [ ] Write up\n"
)
NAME = "changes/add export/任务.md"


def first(repo):
    return next(((step["file"], step["text"]) for step in repo.json("open")["next"]), None)


@pytest.fixture
def planned(repo):
    repo.write("old/tasks.md", "- [ ] Abandoned\n")
    repo.commit()
    repo.write(NAME, PLAN)
    repo.write(".github/pull_request_template.md", "- [ ] Tested\n" * 9)
    repo.commit()
    return repo


def test_the_first_box_of_the_latest_list_is_offered_with_its_section(planned):
    assert first(planned) == (NAME, "Retry on 429")
    text = planned.ok("context")
    assert f"Plan in use: {NAME}, 3 open boxes" in text
    assert text.endswith("# Tasks\n## 2. Errors\n- [ ] [next] Retry on 429\n- [ ] Log them\n")


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u3000"])
def test_a_box_is_empty_with_any_kind_of_space(planned, space):
    planned.edit(NAME, "- [ ] Retry", f"-{space}[{space}]{space}Retry")
    assert first(planned) == (NAME, "Retry on 429")
    planned.write("STATUS.md", f"# Shop\n## This week\n- [{space}] Call Ana\n- [ ] Call Bo\n")
    assert first(planned) == (None, "Call Ana")
    planned.ok("capture", "--close", "Call Ana")
    assert "- [x] Call Ana\n" in planned.read("STATUS.md")


def test_the_notes_lead_until_the_plan_is_ticked_after_them(planned):
    planned.write("HANDOFF.md", "# Shop\n## Next\n- Call Ana\n")
    planned.commit()
    assert first(planned) == (None, "Call Ana")
    planned.edit(NAME, "[ ] Retry", "[x] Retry")
    planned.commit()
    assert first(planned) == (NAME, "Log them")
    planned.append("HANDOFF.md", "- Call Bo\n")
    assert first(planned) == (None, "Call Ana")


def test_a_finished_plan_does_not_revive_an_older_one(planned):
    planned.write(NAME, PLAN.replace("[ ]", "[x]"))
    planned.commit()
    assert first(planned) is None


def test_a_box_of_the_plan_can_be_closed(planned):
    planned.ok("capture", "--close", "on 429")
    assert (first(planned), planned.read(NAME)) == ((NAME, "Log them"), PLAN)


def test_a_list_that_many_commits_passed_without_a_tick_is_no_plan(planned):
    for number in range(11):
        planned.git("commit", "--allow-empty", "-qm", f"Other work {number}")
    assert first(planned) is None
