"""A fragment names one note, or nothing."""

import shlex

import pytest

from shiftkit.notes.fragments import fragment_for, holds
from tests.support import offered

SHORT, LONG = "Run the migration", "Run the migration on production"


@pytest.mark.parametrize(
    ("text", "fragment", "expected"),
    [
        ("Publish the latest build", "test", False),
        ("Test the latest test", "test", True),
        ("Fix issue 412", "issue 41", False),
        ("Release 1.2.3", "release 1.2", False),
        ("Release 1.2.", "release 1.2", True),
        ("Raise it to 1,500", "500", False),
        ("Raise `max_rows`", "rows", True),
        ("Raise `max_rows` _now_", "raise max_rows", True),
        ("Raise it _now_", "now", True),
        ("**Refund form**: wire it", "refund form: wire", True),
        ("Mend `src/app.py`", "app.py", True),
        ("Prüfe die Größe", "größ", False),
        ("给导出接口加重试", "出接", True),
        ("给export接口加重试", "export", True),
        ("导入第12批", "导入第1", False),
        ("Anything", "``", False),
    ],
)
def test_whole_words_and_whole_numbers(text, fragment, expected):
    assert holds(text, fragment) is expected


@pytest.mark.parametrize("ending", ["--close", "--drop"])
@pytest.mark.parametrize("again", ["--close", "--drop", "--take"])
def test_a_step_that_has_ended_keeps_its_words(project, ending, again):
    project.ok("relay", "--next", SHORT, "--next", LONG, now="2026-03-02T10:00:00Z")
    project.ok("capture", ending, SHORT, now="2026-03-02T11:00:00Z")
    assert project.json("capture", again, "the migration")["error"]["code"] == "ambiguous"
    for day in "345":
        result = project.run("relay", again, SHORT, "--done", f"Day {day}", now=f"2026-03-0{day}T10:00:00Z")
        assert "Already closed" in result.out + result.err
    assert offered(project) == [LONG]
    assert '"take"' not in project.read("handoffs/TRAIL.yaml")


def test_a_pitfall_that_is_dropped_twice_takes_no_other(project):
    project.ok("capture", "--pitfall", "CI is slow", "--pitfall", "CI is slow on Mondays")
    for summary in "AB":
        project.ok("capture", "--drop", "CI is slow", "--summary", summary)
    assert "CI is slow on Mondays" in project.read()


def test_boxes_under_a_step_are_rivals_of_steps(project):
    project.edit("STATUS.md", "## Next\n", "## Next\n- [ ] Ship part 1 and 2\n  - [ ] Part 1\n  - [ ] Part 1 again\n")
    assert project.json("capture", "--close", "part")["error"]["code"] == "ambiguous"
    for summary in "AB":
        project.ok("capture", "--close", "part 1", "--summary", summary)
    assert "- [ ] Ship part 1 and 2\n  - [x] Part 1\n  - [ ] Part 1 again\n" in project.read()


def test_the_whole_text_of_a_step_that_is_only_read_wins(project):
    project.write("TODO.md", f"# To do\n- [ ] {SHORT}\n")
    project.edit("STATUS.md", "## Progress\n", "Also read: [TODO.md](TODO.md)\n\n## Progress\n")
    project.ok("capture", "--next", LONG)
    assert project.json("capture", "--close", SHORT)["closed"] == [SHORT]
    assert offered(project) == [LONG]


def test_a_handoff_is_not_tied_to_the_rival_of_a_finished_step(project):
    project.ok("capture", "--next", SHORT, "--next", LONG, "--close", SHORT)
    refused = project.run("offer", "--to", "codex", "--summary", "Migrate", "--acceptance", "It ran", "--step", SHORT)
    assert (refused.code, f"Already closed: {SHORT}" in refused.err) == (2, True)


def test_keep_does_not_guess_that_unverified_work_was_checked(project):
    project.ok("capture", "--unverified", "Changed the retry delay", "--pitfall", "The retry delay is jittered")
    assert project.json("capture", "--keep", "retry delay")["error"]["code"] == "ambiguous"
    assert "Unverified: Changed" in project.read()
    project.ok("capture", "--keep", "Changed the retry delay")
    assert "Unverified" not in project.read()


@pytest.mark.parametrize("command", ["capture"])
def test_a_write_names_each_note_that_it_ended(project, command):
    steps = [f"Import batch {number}" for number in range(12)]
    first = ("--goal", "Old goal", "--pitfall", "CI is slow", "--file", "app.py:old", "--unverified", "It runs")
    project.ok("capture", *first, *(f"--next={step}" for step in steps))
    second = ("--goal", "New goal", "--drop", "slow", "--file", "app.py:new", "--done", "It runs")
    result = project.json(command, *second, *(f"--close=batch {number}" for number in range(12)))
    replaced = ["Old goal", "Unverified: It runs", "`app.py`: old"]
    assert (result["closed"], result["dropped"], result["replaced"]) == (steps, ["CI is slow"], replaced)
    named = [*(f"Closed: {step}" for step in steps), "Dropped: CI is slow", *(f"Replaced: {old}" for old in replaced)]
    assert set(named) <= set(result["lines"])


@pytest.mark.parametrize(
    "text", ["Send the weekly report to the Zürich office", "Call `run`s twin", "Bump `a`", "把导出接口改成分页" * 5]
)
def test_a_suggested_fragment_names_its_note(text):
    rivals = ["Send the weekly report to the Zurich office", "Bump `b`"]
    (words,) = shlex.split(fragment_for(text, [text, *rivals]))
    assert [holds(each, words) for each in (text, *rivals)] == [True, False, False]


def test_a_relay_and_a_correction_name_what_they_end(project):
    project.ok("capture", "--goal", "Old goal", "--next", "Paint the door", "--next", "Oil the hinge")
    relayed = project.json("relay", "--close", "door", "--drop", "hinge", "--goal", "New goal")
    ended = [relayed[key] for key in ("closed", "dropped", "replaced")]
    assert ended == [["Paint the door"], ["Oil the hinge"], ["Old goal"]]
    assert {"Closed: Paint the door", "Dropped: Oil the hinge", "Replaced: Old goal"} < set(relayed["lines"])
    corrected = project.json("fact", "correct", project.json("fact", "add", "The cap is 5")["id"], "The cap is 7")
    assert corrected["replaced"] == ["The cap is 5"]
    assert "Dropped: The cap is 7" in project.ok("fact", "retract", corrected["id"], "--why", "No cap")
