"""Steps that name a probe or another step, steps of live conversations, and a file that reads well."""

import json
import sys

import pytest

from tests.support import offered

HAS_CSV = f'"{sys.executable}" -c "open(\'out.csv\')"'
STEP = "Write the export (done when: csv)"


@pytest.fixture
def probed(project):
    project.ok("probe", "add", "csv", HAS_CSV, "--when", "open")
    return project


def steps_in(project):
    return [line[2:] for line in project.read().splitlines() if line.startswith("- [")]


@pytest.mark.parametrize(("command", "step"), [("capture", STEP), ("relay", "写 export，完成标准：csv")])
def test_a_step_closes_only_when_its_probe_passes(probed, command, step):
    probed.ok("capture", "--next", step, "--next", "Other")
    closing = (command, "--close", "export", "--close", "Other", "--pitfall", "Excel needs a BOM")
    answer = probed.json(*closing)
    assert (answer["still_open"], answer["closed"]) == ([step], ["Other"])
    assert "Probe csv: fail" in str(answer["lines"]) and "Excel needs a BOM" in probed.read()
    probed.write("out.csv", "")
    answer = probed.json(*closing)
    assert (answer["still_open"], step in answer["closed"], f"- [x] {step}" in probed.read()) == ([], True, True)
    assert probed.json(*closing)["still_open"] == [] and probed.read().count("Excel") == 1


def test_a_probe_that_is_unknown_unapproved_or_skipped_does_not_pass(project, wary):
    project.append("shiftkit.toml", '[probes.csv]\nrun = "echo > ran"\n')
    assert "has no probe `cvs`" in project.ok("capture", "--next", STEP, "--next", "Ship (done when: cvs)")
    assert "has no probe `cvs`" in project.ok("capture", "--close", "Ship")
    assert "Not approved" in project.ok("capture", "--close", "export")
    assert not (project.path / "ran").exists()
    project.ok("probe", "csv")
    for flag in ("--dry-run", "--no-probes"):
        assert (
            "Still open: Write the export. Not run: csv" in project.json("relay", "--close", "export", flag)["remarks"]
        )
    assert "[x]" not in project.read()


@pytest.mark.parametrize("step", ["Ship it (done when: the owner has seen it)", "上线，完成标准：用户可以登录"])
def test_a_sentence_names_no_probe(project, step):
    project.ok("capture", "--next", step)
    assert project.json("capture", "--close", step)["closed"] == [step]


def test_the_probe_runs_with_the_notes_saved_and_the_lock_free(project):
    project.ok("probe", "add", "csv", f'"{sys.executable}" -m shiftkit capture --close Added', "--when", "open")
    assert project.json("capture", "--next", STEP, "--next", "Added", "--close", "export")["closed"] == [STEP]
    assert offered(project, "--no-probes") == []


def test_a_tick_by_hand_stands_with_a_remark(probed):
    probed.ok("capture", "--next", STEP, "--next", "Explain `(done when: PROBE)`")
    probed.edit("STATUS.md", "[ ] Write", "[x] Write")
    assert "Ticked by hand, but not shown: Write the export" in probed.ok("relay", "--close", "Explain")
    assert "[ ]" not in probed.read()


@pytest.mark.parametrize("passes", [True, False])
def test_a_verified_handoff_closes_its_step_by_the_probe_and_tells_what_was_built(probed, passes):
    probed.ok("relay", "--next", STEP)
    probed.ok("offer", "--to", "codex", "--acceptance", "ok", "--summary", "Export", "--step", "export")
    probed.ok("relay", "--summary", "Handed it over")
    probed.ok("accept", "h-", agent="codex")
    probed.write("out.csv" if passes else "out.txt", "")
    probed.ok("complete", "h-", "--artifact", "app.py", "--summary", "Orders export as CSV", agent="codex")
    probed.ok("relay", "--summary", "Waits for its verifier", agent="codex")
    said = probed.ok("verify", "h-", "--criterion", "1")
    probed.ok("relay", "--summary", "Verified it")
    assert (f"[x] {STEP}" in probed.read(), "Probe csv: fail" in said) == (passes, not passes)
    assert [line for line in probed.read().splitlines() if line[:2] == "- " and line[2] != "["] == [
        "- Orders export as CSV"
    ]


@pytest.mark.parametrize(
    "step",
    [
        "Deploy (after: the migration)",
        "Deploy — blocked by the migration",
        "Deploy (BLOCKED by: `the migration`)",
        "部署（在 migration 之后）",
        "部署（被 migration 阻塞）",
    ],
)
def test_a_step_waits_for_the_one_that_it_names_until_that_has_closed(project, step):
    project.ok("relay", "--next", step, "--next", "Write the migration", now="2030-03-01T12:00:00Z")
    assert offered(project) == ["Write the migration"]
    project.ok("relay", "--close", "migration", now="2030-03-02T12:00:00Z")
    assert offered(project) == [step]
    project.ok("relay", "--done", "More", now="2030-03-04T12:00:00Z")
    assert (offered(project), "Write the migration" in project.read()) == ([step], False)


def test_words_that_name_no_single_step_order_nothing(project):
    texts = ["Test the API", "Document the API", "Ship (after: the API)", "Log calls that are blocked by Ship"]
    assert "'the API' names no single step" in project.ok("capture", *(f"--next={text}" for text in texts))
    assert offered(project) == texts


def test_a_circle_is_reported(project):
    said = project.ok("relay", "--next", "Hen (after: Egg)", "--next", "Egg (after: Hen)", "--next", "Feed")
    assert "in a circle: " in said and "Hen → Egg" in project.run("check").out
    assert offered(project) == ["Feed"]


def test_live_conversations_get_a_step_each(project):
    def chat(name, at="12:00"):
        return {"env": {"SHIFTKIT_SESSION": name}, "now": f"2030-03-01T{at}:00Z"}

    project.ok("relay", "--next", "One", "--next", "Two", "--next", "Three", now="2030-03-01T11:00:00Z")
    assert [offered(project, **chat(name))[0] for name in "abab"] == ["One", "Two", "One", "Two"]
    project.ok("relay", **chat("a"))
    project.ok("capture", "--tried", "A regex", **chat("b"))
    assert "- [ ] Two\n  - Tried: A regex" in project.read()
    assert offered(project, **chat("c")) == ["One", "Three"]
    project.ok("capture", "--take", "One", **chat("d"))
    assert offered(project, **chat("d")) == ["One", "Three"]
    assert offered(project, **chat("e", "13:00")) == ["One", "Two", "Three"]


def test_a_dead_end_goes_with_the_step_that_the_call_closes(project):
    project.ok("capture", "--next", "Write the manual", "--next", "Parse fractions")
    project.ok("capture", "--close", "fractions", "--tried", "Decimal: too slow")
    assert "- [x] Parse fractions\n  - Tried: Decimal: too slow" in project.read()


def test_open_steps_stand_together(project):
    project.ok("relay", *(f"--next={text}" for text in ("One", "Two", "Three", "Four")))
    project.ok("relay", "--close", "Two", "--close", "Four", "--tried", "A regex", "--next", "Five")
    assert steps_in(project) == ["[x] Two", "[x] Four", "[ ] One", "[ ] Three", "[ ] Five"]


def test_a_dated_heading_gets_no_twin_and_a_deleted_section_stays_away(project):
    project.write("STATUS.md", "# Shop\n\n## Progress (2030-01-05)\n- Paging works\n\n## Next (2030-01-05)\n- Sort\n")
    for _ in range(2):
        project.ok("relay", "--done", "Search works", "--next", "Ship", now="2030-03-01T12:00:00Z")
    assert project.read().count("## ") == 2
    assert "- Paging works\n- Search works (2030-03-01)\n\n" in project.read()


def test_conversations_that_open_at_the_same_moment_get_a_step_each(project):
    project.ok("relay", "--next", "One", "--next", "Two", "--next", "Three")
    opening = [project.spawn("open", "--json", env={"SHIFTKIT_SESSION": name}) for name in "abc"]
    assert sorted(json.loads(each.communicate()[0])["next"][0]["text"] for each in opening) == ["One", "Three", "Two"]
