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


def test_a_small_project_has_a_small_briefing_in_order_of_need(project):
    project.edit("STATUS.md", "## Progress", "Invoices for the shop.\n\n## Progress")
    project.ok("relay", "--next", "Retry", "--pitfall", "Set TZ", "--fact", "Pages cap", "--file", "app.py:entry")
    project.ok("fact", "add", "Refunds are rare", "--assumption")
    text = project.ok("resume", "--no-mark")
    places = [text.index(part) for part in ("Invoices", "Retry", "Set TZ", "[assumption] Refunds", "Pages", "app.py")]
    assert (places == sorted(places), places[0], len(text) < 400, "Left out" in text) == (True, 0, True, False)


def test_the_budget_holds_and_what_is_left_out_is_told(large):
    for budget in (100, 300, 1000, 6000, 20000):
        text = large.ok("context", "--budget", budget)
        assert len(text) <= budget
        assert text.splitlines()[-1].startswith("Left out")
    briefing = large.json("context")
    assert all(part in briefing["text"] for part in ("Step 0", "Pitfall 149", "of meter 499", "app.py0", "fact list"))
    assert briefing["left_out"]["Facts"] + briefing["text"].count("(f-") == 501
    assert large.run("context", "--budget", 0).code == 2


@pytest.mark.parametrize(("about", "first"), [("glazes", "Glaze needs"), ("lib/kiln.py", "The kiln sensor")])
def test_about_puts_related_entries_first(large, about, first):
    entries = [line for line in large.ok("context", "--about", about).splitlines() if line.startswith("- ")]
    assert entries[0].startswith(f"- {first}")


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
    assert (len(lines), max(map(columns, lines))) == (5, 160)
    assert (lines[1].startswith("FACTS.yaml:"), "more: `shiftkit open --full`" in lines[3]) == (True, True)
    assert "came back" in project.ok("open", "--full")


def test_a_foreign_file_names_where_the_step_was_found(repo):
    repo.write("HANDOFF.md", "# Übergabe\n\n## Nächste Schritte\n1. ~~Login~~ erledigt\n2. Export bauen\n")
    assert repo.run("open").lines[-1] == 'Next: Export bauen (HANDOFF.md:5 "Nächste Schritte")'
    repo.write("HANDOFF.md", "# Notes\n\n## Wibble\n- Build the export\n")
    assert "cannot tell" in repo.ok("open")
    repo.write("shiftkit.toml", '[headings]\n"Wibble" = "next"\n')
    assert "Next: Build the export" in repo.ok("open")
