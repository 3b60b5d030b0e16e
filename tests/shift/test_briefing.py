import re

import pytest

from shiftkit import Project
from shiftkit.base.text import columns


@pytest.fixture
def large(project):
    many = range(150)
    Project(project.path, agent="claude").relay(
        goal="Goal " * 300,
        summary="总结" * 300,
        next=[f"Step {n} " + "步" * 30 for n in many],
        pitfalls=[f"Pitfall {n} " + "x" * 80 for n in many] + ["The kiln sensor in lib/kiln.py lags"],
        facts=["Glaze needs cone six"] + [f"Reading {n * 7919} of meter {n}" for n in range(500)],
        files=[f"app.py{n}: note" for n in range(40)],
    )
    return project


def test_a_short_file_is_told_as_it_stands(repo):
    text = "# Shop\nInvoices.\n## Done\n- Login\n## Rules\n1. **Ask** Ana\n## Next\n### Urgent\n- Export\n  - as CSV\n"
    text += "## Open questions\n1. Which colour?\n2. Which size?\n"
    repo.write("HANDOFF.md", text)
    told = repo.ok("context").partition("HANDOFF.md:\n")[2]
    assert re.sub(r"\[(next|the owner has not).*?\] ", "", told) == text
    full = repo.ok("open", "--full")
    assert [full.count(words) for words in ("Invoices", "Export", "as CSV", "colour", "size")] == [1] * 5
    assert 'Next: Export (HANDOFF.md:9 "Urgent")' in full


def test_the_budget_holds_and_what_is_left_out_is_told(large):
    for budget in (100, 300, 1000, 6000, 20000):
        text = large.ok("context", "--budget", budget)
        assert len(text) <= budget
        assert text.splitlines()[-1].startswith("Left out")
    briefing = large.json("context")
    assert all(part in briefing["text"] for part in ("Step 0", "Pitfall 0", "Left out", "STATUS.md:"))
    assert briefing["left_out"]["Next"] + briefing["text"].count("Step ") == 150
    assert large.run("context", "--budget", 0).code == 2


@pytest.mark.parametrize(("about", "wanted"), [("glazes", "Glaze needs"), ("lib/kiln.py", "The kiln sensor")])
def test_what_is_asked_about_is_never_left_out(large, about, wanted):
    assert large.ok("context", "--about", about, "--budget", 3000).count(wanted) == 1


def test_the_report_keeps_to_five_lines_with_everything_wrong(project):
    project.write("gone.py", "1")
    project.commit()
    project.ok("fact", "add", "上限" * 100, "--watch", "app.py")
    project.ok("relay", "--next", "Back", "--next", "步骤" * 200, "--file", "gone.py", "--summary", "总" * 200)
    project.ok("capture", "--close", "Back", agent="codex", now="2026-01-01T00:00:00Z")
    project.edit("STATUS.md", "[x] Back", "[ ] Back")
    project.git("rm", "-q", "gone.py")
    project.write("app.py", "LIMIT = 1\n")
    project.commit()
    project.append("FACTS.yaml", "- {broken\n")
    for name in ("one", "two"):
        project.ok("probe", "add", name, "echo " + "x" * 300 + "; exit 1")
    report = project.json("open")
    lines = report["lines"]
    assert len(report["notices"]) >= 8
    assert (len(lines), max(map(columns, lines)) < 240) == (5, True)
    assert (lines[1].startswith("FACTS.yaml:"), "more: `shiftkit open --full`" in lines[3]) == (True, True)
    assert "came back" in project.ok("open", "--full")


def test_a_foreign_file_names_where_the_step_was_found(repo):
    repo.write("HANDOFF.md", "# Übergabe\n\n## Nächste Schritte\n1. ~~Login~~ erledigt\n2. Export bauen\n")
    assert repo.run("open").lines[-1] == 'Next: Export bauen (HANDOFF.md:5 "Nächste Schritte")'
    repo.write("HANDOFF.md", "# Notes\n\n## Wibble\n- Build the export\n")
    assert "cannot tell" in repo.ok("open")
    repo.write("shiftkit.toml", '[headings]\n"Wibble" = "next"\n')
    assert "Next: Build the export" in repo.ok("open")


KEPT_BY_HAND = """# Shop

Invoices for the shop.

## How to run
```sh
make serve PORT=8100
```

## Next steps
1. Retry on 429 in `gateway.py`

   Use the vendor's header:
   ```
   Retry-After: 30
   ```
2. Export as CSV

## Wibble
<!-- The staging key belongs to Ana alone -->
| rule | why |
| --- | --- |
| Never touch `legacy/` | audited |

## NO DEPLOYS ON FRIDAY
"""


@pytest.mark.parametrize("spelt", [KEPT_BY_HAND, "\ufeff" + KEPT_BY_HAND.replace("\n", "\r\n")], ids=["lf", "crlf"])
@pytest.mark.parametrize("name", ["HANDOFF.md", "TODO.md"])
def test_every_line_of_a_hand_kept_file_is_told_once(repo, name, spelt):
    repo.write(name, spelt)
    words = ("for the shop", "PORT=8100", "on 429", "Retry-After", "as CSV", "Ana alone", "legacy/", "ON FRIDAY")
    for command in (["context"], ["open", "--full"], ["context"]):
        text = repo.ok(*command)
        assert {word: text.count(word) for word in words} == dict.fromkeys(words, 1)
    assert repo.json("open")["status_file"] == repo.json("context")["status_file"] == name
    repo.ok("relay", "--next", "Write the manual")
    text = repo.ok("context")
    assert [word for word in (*words, "the manual") if word not in text] == []


def test_history_is_left_out_first_and_steps_and_rules_last(repo):
    def section(heading, word, count):
        return f"## {heading}\n" + "".join(f"- {word} {n} on the colour of the footer\n" for n in range(count))

    parts = [("Changelog", "Past", 100), ("Musings", "Remark", 100), ("Invariants", "Rule", 50), ("Next", "Step", 50)]
    repo.write("HANDOFF.md", "# Shop\n" + "".join(section(*part) for part in parts))
    text = repo.ok("context")
    shown = text.count("- Past")
    assert ([text.count(f"{word} ") for word in ("Remark", "Rule", "Step")], shown < 100) == ([100, 50, 50], True)
    assert text.splitlines()[-1] == f"Left out: Changelog (HANDOFF.md:{3 + shown}-102)"
    text = repo.ok("context", "--budget", 4500)
    assert [text.count(f"{word} ") for word in ("Past", "Rule", "Step")] == [0, 50, 50]


def test_lines_typed_since_the_relay_are_marked_until_the_next_one(project):
    project.append("STATUS.md", "\n## From the owner\nUse tabs.\n")
    project.ok("relay", "--next", "Rewrite app.py")
    project.append("STATUS.md", "\nDo not touch app.py this week.\n")
    project.ok("capture", "--done", "Read it", "--fact", "Pages cap", "--tried", "A patch", "--unverified", "Faster")
    project.ok("capture", "--pitfall", "Set TZ", "--file", "app.py:entry", "--next", "Ship")
    project.ok("ask", "Which name?", "--details", "Two fit", "--decide", "Pick one")
    assert "1 line added by hand" in project.ok("open")
    text = project.ok("context")
    assert "Use tabs.\n[just added] Do not touch" in text
    project.ok("relay")
    text = project.ok("open", "--full")
    assert ("just added" in text, "Do not touch" in text) == (False, True)


def test_what_bears_on_the_step_is_found_among_all_that_was_recorded(project):
    project.ok("relay", "--next", "Old", "--fact", "kiln.py reads Fahrenheit", "--fact", "kiln.py has no tests")
    project.ok("relay", "--tried", "Polling kiln.py faster: the sensor locks")
    project.ok("relay", "--close", "Old", "--pitfall", "kiln.py needs root", "--pitfall", "Set TZ")
    wrong = next(fact["id"] for fact in project.json("fact", "list")["facts"] if "no tests" in fact["text"])
    project.ok("fact", "retract", wrong, "--why", "It has")
    api = Project(project.path, agent="claude")
    api.relay(facts=[f"Reading {n * 7919} of meter {n}" for n in range(450)], next=["Calibrate lib/kiln.py"])
    for number in range(65):
        api.capture(done=[f"Chore {number}"])
    api.relay()
    text = project.ok("context")
    bearing = text.partition("Bears on the work in hand:")[2].partition("Facts:")[0]
    assert all(words in bearing for words in ("Fahrenheit", "Tried: Polling"))
    assert ("no tests" in text, "needs root" in text) == (False, True)


def test_a_note_older_than_two_weeks_shows_its_age(project):
    project.ok("relay", "--next", "Retry", "--pitfall", "Set TZ", "--fact", "Pages cap", now="2026-03-01T10:00:00Z")
    assert " old]" not in project.ok("context", now="2026-03-14T10:00:00Z")
    text = project.ok("context", now="2026-03-31T10:00:00Z")
    assert all(f"[30d old] {note}" in text for note in ("Retry", "Set TZ"))


def test_a_hand_kept_file_is_dated_by_git(repo):
    repo.write("HANDOFF.md", "# Shop\n## Next\n- Export\n## Rules\n- Ask Ana\n")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Notes", "--date", "2020-01-01T00:00:00Z")
    text = repo.ok("context", now="2020-02-10T00:00:00Z")
    assert (text.count("[40d old]"), "[40d old] HANDOFF.md:" in text) == (1, True)


def test_a_finished_handoff_is_in_the_briefing_and_the_log(project):
    name = project.json("offer", "--to", "codex", "--summary", "Check the edges", "--acceptance", "Passes")["id"]
    project.ok("accept", name, agent="codex")
    project.ok("complete", name, "--source-ref", "test: ok", "--summary", "All hold", agent="codex")
    assert project.json("log")["handoffs"] == []
    project.ok("verify", name, "--accept-all-criteria")
    log = project.json("log")
    assert (log["events"], [(each["id"], each["by"]) for each in log["handoffs"]]) == ([], [(name, "codex")])
    assert "Check the edges → All hold" in project.ok("log")
    assert "codex: Check the edges → All hold" in project.ok("context", agent="trae")


def test_a_long_line_is_not_cut_inside_an_id_or_a_command(project):
    project.ok("fact", "add", "上限" * 100, "--watch", "app.py")
    step = "Look into " + "the long matter of " * 6 + "f-0123456789 with `shiftkit show f-0123456789` and more"
    summary = project.ok("relay", "--next", step, "--unverified", "The retry delay " + "is changed " * 30)
    assert '`shiftkit capture --keep "The retry delay is changed is"`' in summary
    line = project.run("open").lines[-1]
    assert line.endswith("f-0123456789 with…")
    project.ok("capture", "--keep", "The retry delay is changed is")
    assert "Unverified" not in project.ok("context")


def test_everything_done_is_told_from_cannot_tell(repo):
    repo.write("HANDOFF.md", "# Shop\n\n## Next\n- [x] Export\n")
    assert "everything listed is done" in repo.ok("open")
    repo.write("HANDOFF.md", "# Shop\n\n## Wibble\n- Build the export\n")
    assert "cannot tell" in repo.ok("context")


@pytest.mark.parametrize("name", ["HANDOFF.md", "memory-bank/activeContext.md"])
@pytest.mark.parametrize("line", ["- **Printing**: no library yet", "Printing has no library yet."])
def test_any_line_that_was_shown_can_be_taken_and_closed(repo, name, line):
    repo.write(name, f"# Shop\n\n## Gaps\n{line}\n\n## Wibble\n- Refunds are not wired\n")
    repo.ok("capture", "--take", "Refunds are")
    assert repo.json("open")["next"][0]["text"] == "Refunds are not wired"
    repo.ok("capture", "--close", "Printing")
    told = [line for line in repo.ok("context").splitlines() if "Printing" in line]
    assert ["[x]" in line or "✅" in line for line in told] == [True]
    assert repo.run("capture", "--close", "Shipping").code == 2


def test_a_stale_mark_stands_on_its_note(project):
    project.write("AGENTS.md", "`LIMIT` is 500.\n")
    project.ok("relay", "--next", "Explain why `LIMIT` is 500", "--pitfall", "`LIMIT` = 500 is too low")
    project.commit()
    project.write("app.py", "LIMIT = 200\n")
    project.commit("Lower the limit")
    assert project.run("open").lines[-1].startswith("Next: [outdated: ")
    briefing = project.json("context")
    marked = [line for line in briefing["text"].splitlines() if "[outdated: " in line]
    assert [sum(words in line for line in marked) for words in ("Explain why", "too low", "AGENTS.md:1")] == [1, 1, 1]
    assert len(briefing["stale"]) == 3


def test_of_many_later_commits_the_earliest_and_the_latest_are_listed(repo):
    repo.write("HANDOFF.md", "# Shop\n## Next\n- Paginate the invoices\n")
    repo.commit("Write the notes")
    assert "happened since" not in repo.ok("context")
    for number in range(20):
        repo.write("app.py", f"LIMIT = {number}\n")
        repo.commit(f"Take {number}")
    text = repo.ok("context")
    assert re.findall(r"Take (\d+)", text) == [str(n) for n in (*range(8), *range(12, 20))]
    assert text.splitlines()[-1].startswith("Left out: What happened since 4 (`git log ")


def test_a_commit_of_work_that_the_relay_saw_is_no_news(project):
    project.write("app.py", "LIMIT = 1\n")
    project.ok("relay", "--next", "Ship")
    project.commit("Save the shift")
    assert "happened since" not in project.ok("context")
    project.write("other.py", "A = 1\n")
    project.commit("Add the other")
    text = project.ok("context")
    assert ("Add the other" in text, "Save the shift" in text) == (True, False)


def test_a_repeated_commit_subject_is_said_once(project):
    project.ok("relay", "--next", "Export", "--next", "Import", "--next", "Print", now="2026-03-01T09:00:00Z")
    for number in range(3):
        project.write("stock.py", f"COUNT = {number}\n")
        project.commit("Update the stock")
    text = project.ok("context", now="2026-03-31T09:00:00Z")
    assert (text.count("Update the stock"), "Update the stock (×3)" in text, "Left out" in text) == (1, True, False)


@pytest.mark.parametrize("option", ["--close", "--drop"])
def test_a_step_in_notes_that_are_only_read_is_settled_without_touching_them(repo, option):
    todo = "# To do\n- [ ] Add `export.py`\n- [ ] Print labels\n"
    repo.write("TODO.md", todo)
    repo.commit()
    repo.write("export.py", "def export(): pass\n")
    repo.commit("Add export")
    assert "`capture --close`" in repo.ok("open")
    saved = repo.ok("capture", option, "export.py")
    assert ("Copied from TODO.md" in saved, "new step" in saved) == (True, False)
    report = repo.json("open", "--full")
    assert ([step["text"] for step in report["next"]], report["stale"]) == (["Print labels"], [])
    assert ("export.py" in report["briefing"].partition("TODO.md:\n")[2], repo.read("TODO.md")) == (False, todo)


def test_many_sections_push_out_no_queued_step_and_leave_no_bare_lead_in(repo):
    steps = "".join(f"- Step {n}\n  - {'a long detail, ' * 20}\n" for n in range(5))
    table = "| File | State |\n| --- | --- |\n" + f"| {'a long name ' * 12} | slow |\n" * 3
    sections = "".join(f"## Area {n}\n**Measured so far:**\n{table}" for n in range(60))
    repo.write("HANDOFF.md", f"# Shop\n## Next\n{steps}{sections}")
    text = repo.ok("context")
    assert [f"Step {n}\n" in text for n in range(5)] == [True] * 5
    assert not re.search(r"\| File \| State \|\n(?!\| a long)|so far:\n(?!\| File)", text)


def test_a_closed_part_or_box_of_notes_that_are_only_read_is_not_told_as_open(repo):
    notes = (
        "# Shop\n## Next steps\n1. Build the shop\n   - Lay the floor\n   - Fit the door\n## Sprint\n- [ ] Paint it\n"
    )
    repo.write("memory-bank/activeContext.md", notes)
    repo.ok("capture", "--close", "the floor", "--close", "Paint it")
    text = repo.ok("context").partition("activeContext.md:\n")[2]
    assert ("Fit the door" in text, "Lay the floor" in text, "Paint it" in text) == (True, False, False)


def test_an_answered_question_in_the_owners_list_is_told_as_decided_only(repo):
    asked = "## Open questions\n1. Which colour?\n   - A) Crimson\n   - B) Teal\n2. Which size?\n"
    repo.write("HANDOFF.md", f"# Shop\n## Next\n- Paint\n{asked}")
    repo.ok("decide", "1A", "--quote", "crimson")
    text = repo.ok("context")
    assert ("Which colour? → Crimson" in text, "Teal" in text, "Which size?" in text) == (True, False, True)


@pytest.mark.parametrize("before", range(100, 160, 15))
def test_a_cut_leaves_no_half_of_a_credential(project, before):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    project.edit("STATUS.md", "## Next\n", f"## Next\n- [ ] {'x' * before} {token}\n")
    assert "ghp_" not in project.ok("open", "--full")


@pytest.mark.parametrize("heading", ["Pitfalls", "Next"])
def test_a_stale_marks_reason_is_given_once(repo, heading):
    repo.write("src/pager.py", "SIZE = 1\n")
    repo.write("HANDOFF.md", f"# Shop\n\n## {heading}\n- Mind the size in `src/pager.py`\n")
    repo.commit("Begin")
    repo.git("mv", "src/pager.py", "src/pages.py")
    repo.commit("Rename")
    report = repo.json("open", "--full")
    told = "\n".join((*report["lines"], report["briefing"]))
    assert (told.count(report["stale"][0]["reason"]), told.count("[outdated] Mind")) == (1, 1)
