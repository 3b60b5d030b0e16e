"""What a person types stays, and counts."""

import pytest

MONDAY, TUESDAY, WEDNESDAY = (f"2026-03-0{day}T10:00:00Z" for day in (2, 3, 4))


@pytest.mark.parametrize(
    ("after", "typed", "command"),
    [
        (".md)", " -- mine", ("relay", "--done", "More")),
        ("Cap is 500", " <!-- mine -->", ("fact", "correct", "f-", "Cap is 600")),
        ("Cap is 500", " <!-- mine -->", ("fact", "retract", "f-", "--why", "Lifted")),
        ("Migration runs", " <!-- mine -->", ("capture", "--done", "Migration runs")),
        ("the entry", " <!-- mine -->", ("capture", "--file", "app.py:another note")),
        ("Sleeping fails", "\n    - mine", ("capture", "--close", "Retry")),
    ],
)
def test_a_note_on_one_of_our_lines_survives_the_command_that_ends_that_line(project, after, typed, command):
    written = ("--fact", "Cap is 500", "--unverified", "Migration runs", "--file", "app.py:the entry")
    project.ok("relay", *written, "--next", "Retry", "--tried", "Sleeping fails")
    project.edit("STATUS.md", after, after + typed)
    project.ok(*command)
    project.ok("relay", "--done", "Later")
    assert "mine" in project.read()
    assert [fact["text"] for fact in project.json("fact", "list")["facts"]] == (
        ["Cap is 600"] * ("correct" in command) if "fact" in command else ["Cap is 500"]
    )


def test_a_recurring_step_typed_again_is_open(project):
    project.ok("relay", "--next", "Run the import", "--close", "Run the import", now=MONDAY)
    project.ok("relay", "--done", "Other", "--commit", now=TUESDAY)
    project.edit("STATUS.md", "## Next\n", "## Next\n- [ ] Run the import\n")
    project.ok("relay", now=WEDNESDAY)
    assert project.json("open", now=WEDNESDAY)["notices"] == []


def test_an_old_copy_of_the_file_reopens_nothing(project):
    project.ok("relay", "--next", "One", "--next", "Two", "--commit")
    project.ok("relay", "--close", "One", "--commit")
    project.git("checkout", "HEAD~1", "--", "STATUS.md")
    assert "Next: Two" in project.ok("relay")


def test_a_reworded_step_was_never_closed(project):
    project.ok("relay", "--next", "Fix the 1 open bugs", "--commit")
    for old, new in (("1 open", "2 open"), ("2 open", "1 open")):
        project.edit("STATUS.md", old, new)
        project.commit()
        assert project.json("open")["notices"] == []
        project.ok("relay", "--commit")


def test_a_step_left_in_an_older_block_of_a_log_was_never_closed(repo):
    def block(day, step):
        return f"\n## 2026-03-0{day}\n### Next\n- [ ] {step}\n"

    repo.write("STATUS.md", "# Log\n" + block(1, "Renew the certificate"))
    for day, step in ((2, "Print posters"), (3, "Renew the certificate")):
        repo.ok("relay", "--commit")
        repo.append("STATUS.md", block(day, step))
        repo.commit()
    report = repo.json("open")
    assert ([step["text"] for step in report["next"]], report["notices"]) == (["Renew the certificate"], [])


def test_a_step_moved_to_progress_is_closed(project):
    project.ok("relay", "--next", "Print posters", "--commit")
    project.edit("STATUS.md", "- [ ] Print posters\n", "")
    project.edit("STATUS.md", "## Progress\n", "## Progress\n- Print posters\n")
    project.ok("relay", "--commit")
    project.git("checkout", "HEAD~1", "--", "STATUS.md")
    assert project.json("open")["next"][0]["closed_on"]


def test_a_box_under_a_step_can_be_closed(project):
    project.edit("STATUS.md", "## Next\n", "## Next\n- [ ] Big\n  - [ ] part one\n  - [ ] part two\n")
    project.ok("capture", "--close", "part one")
    assert "- [ ] Big\n  - [x] part one\n  - [ ] part two\n" in project.read()
    assert "1 unticked under it" in project.ok("capture", "--close", "Big")
    assert "Already closed: Big" in project.ok("capture", "--close", "big")


def test_a_struck_word_corrects_a_fact_and_an_empty_box_is_none(project):
    project.ok("relay", "--fact", "500 rows is the cap")
    project.edit("STATUS.md", "- 500", "- [ ] check it\n- ~~500~~ 700")
    project.ok("relay")
    assert [fact["text"] for fact in project.json("fact", "list")["facts"]] == ["~~500~~ 700 rows is the cap"]


def test_no_write_builds_on_a_missing_status_file(project):
    project.ok("relay", "--next", "A")
    (project.path / "STATUS.md").unlink()
    assert project.json("relay", "--done", "B")["error"]["code"] == "missing"


def test_the_relay_tells_of_the_doubt_that_its_shift_raised(project):
    project.ok("fact", "add", "Cap is 500", "--watch", "app.py")
    project.write("app.py", "LIMIT = 1\n")
    assert "1 doubtful fact" in project.ok("relay")


def test_confirming_an_assumption_makes_it_a_fact(project):
    project.ok("fact", "confirm", project.json("fact", "add", "Maybe", "--assumption")["id"])
    assert ("Assumption" in project.read(), project.json("fact", "list")["facts"][0]["assumption"]) == (False, False)


def test_close_ticks_a_plain_part_and_a_box_elsewhere_but_never_the_owners_option(repo):
    notes = (
        "# Shop\n## Next\n- Add tests\n  - For scoring\n  - For rules\n## Sprint\n- [ ] Paint the sign\n"
        "## Open questions\n### Which colour?\n- [ ] Crimson\n"
    )
    repo.write("HANDOFF.md", notes)
    assert repo.ok("capture", "--close", "for scoring", "--close", "the sign").count("Closed: ") == 2
    assert repo.run("capture", "--close", "Crimson").code == 2
    assert repo.read("HANDOFF.md") == notes.replace("- For sc", "- [x] For sc").replace("[ ] Paint", "[x] Paint")


@pytest.mark.parametrize("commit", [True, False])
def test_every_typed_line_is_news_and_no_reformatted_one(project, commit):
    project.append("STATUS.md", "\n## Notes\n" + "".join(f"- Note *{n}* about area {n * 7}\n" for n in range(150)))
    if commit:
        project.commit()
    project.ok("relay", "--next", "Retry", "--commit")
    project.write("STATUS.md", project.read().replace("*", "_").replace("- Note", "* Note"))
    project.append("STATUS.md", "".join(f"- Do not deploy before ticket {n} is closed\n" for n in range(1000)))
    assert "1000 lines added by hand" in project.ok("open")
