import pytest

from shiftkit.notes.steps import named_owners
from tests.support import Repo, offered

MORNING, NOON, NEXT_WEEK = "2026-03-02T09:00:00Z", "2026-03-02T12:00:00Z", "2026-03-09T12:00:00Z"


@pytest.fixture
def side(project, monkeypatch):
    """A second worktree, made after a relay."""
    project.ok("relay", "--goal", "Summer timetable", "--next", "Parse dates", "--next", "Print posters", now=MORNING)
    project.commit()
    monkeypatch.setenv("SHIFTKIT_NOW", NOON)
    return project.worktree("side")


def notices(repo, **options):
    return {notice["code"]: notice["text"] for notice in repo.json("open", **options)["notices"]}


def test_who_else_is_on_shift(project, side):
    assert notices(project) == {}
    assert notices(side, agent="codex") == {"on_shift": "Also on shift: claude on main (just now)"}
    assert "codex on side" in notices(project)["on_shift"]
    assert notices(project, now=NEXT_WEEK) == {}


def test_a_capture_is_a_sign_of_life_until_the_relay(project, side):
    side.ok("capture", "--done", "Read the spec", agent="codex")
    assert list(notices(project)) == ["on_shift"]
    side.ok("relay", "--summary", "Spec read", agent="codex")
    assert notices(project) == {"sibling_newer": "side has a newer relay (just now by codex): Spec read"}


def test_a_night_branch_is_left_to_the_nights_own_notice(project, side):
    side.git("branch", "-m", "night/monday")
    side.ok("relay", "--summary", "Round one", agent="codex")
    assert notices(project) == {}


def test_files_that_both_changed(project, side):
    for repo, text in ((project, "ours"), (side, "theirs")):
        repo.write("app.py", text)
        repo.write("same.py", "alike")
        repo.write(f"{text}.py", text)
    side.commit()
    assert notices(project)["both_changed"] == "Changed both here and on side: app.py"
    assert "both_changed" not in notices(project, now="2026-05-01T00:00:00Z")


@pytest.mark.parametrize("way", [("merge", "--no-ff", "side"), ("merge", "--squash", "side")], ids=" ".join)
def test_a_merged_worktree_raises_no_alarm(project, side, way):
    side.write("app.py", "theirs")
    side.ok("relay", "--done", "Limit changed", agent="codex")
    side.commit()
    project.git(*way)
    project.commit("Take the side in")
    project.write("app.py", "built upon")
    assert list(notices(project)) == ["drift"]
    project.ok("relay", "--done", "Built upon it")
    project.commit()
    assert list(notices(side, agent="codex")) == ["sibling_newer"]


def test_the_upstream_counts_once_it_is_fetched(project):
    clone = project.clone("laptop")
    project.ok("relay", "--summary", "Dates parsed", agent="codex")
    project.commit()
    assert notices(clone) == {}
    clone.git("fetch")
    clone.git("remote", "set-url", "origin", clone.path / "nowhere")
    assert "origin/main has a newer relay" in notices(clone)["upstream_newer"]
    clone.git("merge", "origin/main")
    assert notices(clone) == {}


def test_a_sibling_that_cannot_be_read_stops_nothing(project, side):
    side.ok("relay", "--done", "Something")
    side.write("shiftkit.toml", "[broken")
    assert notices(project) == {}
    assert "shiftkit.toml" in project.ok("open", "--all").splitlines()[1]


def test_open_all(project, side):
    side.append("shiftkit.toml", '[probes.lint]\nrun = "exit 1"\n[probes.unit]\nrun = "exit 0"\n')
    side.ok("relay", "--goal", "Draw the map", agent="codex")
    side.edit("STATUS.md", "## Decisions for you\n", "## Decisions for you\n### 1. In colour?\n")
    side.write(".shiftkit/keep", "")
    before = sorted((side.path / ".shiftkit").rglob("*"))
    project.ok("open")
    assert project.ok("open", "--all").splitlines() == [
        "* main: Summer timetable | relayed 3h ago by claude | on shift: claude",
        "  side: Draw the map | relayed just now by codex | probes 1/2 (lint fail) | 1 question",
    ]
    assert sorted((side.path / ".shiftkit").rglob("*")) == before


def test_worktrees_of_a_bare_repository(project, side):
    bare = project.clone("bare.git", "--bare")
    one, two = bare.worktree("one"), bare.worktree("two")
    one.ok("capture", "--take", "Parse", agent="codex")
    assert offered(two) == ["Print posters"]
    assert [tree["name"] for tree in two.json("open", "--all")["worktrees"]] == ["two", "one"]
    assert [tree["name"] for tree in bare.json("open", "--all")["worktrees"]] == ["one", "two"]


def test_a_taken_step_is_skipped_by_others_and_first_for_its_holder(project, side):
    side.ok("capture", "--take", "posters")
    assert offered(side) == ["Print posters", "Parse dates"]
    assert offered(project) == ["Parse dates"]
    before = project.files()
    assert project.run("capture", "--take", "posters", "--done", "Lost").code == 1
    assert project.files() == before
    assert project.run("capture", "--take", "no such step").code == 2


def test_a_lapsed_take_passes_on_for_good(project, side):
    side.ok("capture", "--take", "Parse", agent="codex")
    project.ok("capture", "--take", "Parse", now=NEXT_WEEK)
    side.ok("capture", "--done", "Back again", agent="codex", now=NEXT_WEEK)
    assert offered(side, agent="codex", now=NEXT_WEEK) == ["Print posters"]


def test_a_take_outlasts_a_long_shift(project, side, monkeypatch):
    monkeypatch.setattr("shiftkit.workspace.folds.shifts._KEPT_RECORDS", 2)
    side.ok("capture", "--take", "Parse", "--take", "Print", agent="codex")
    side.ok("capture", "--close", "Print", agent="codex")
    for number in range(4):
        side.ok("relay", "--done", f"Part {number}", agent="codex")
    assert project.run("capture", "--take", "Parse").code == 1
    assert "Parse dates" not in offered(project)


def test_closing_an_interrupted_shift_frees_its_step(side):
    side.ok("capture", "--take", "Parse", agent="codex")
    side.ok("relay", "--for", "codex")
    assert offered(side) == ["Parse dates", "Print posters"]


def test_a_step_closed_in_a_sibling_is_not_started_again(project, side):
    side.ok("capture", "--take", "Parse", agent="codex")
    side.ok("capture", "--close", "Parse", agent="codex")
    assert offered(project) == ["Print posters"]
    project.ok("capture", "--next-first", "Parse dates", now=NEXT_WEEK)
    assert offered(project, now=NEXT_WEEK) == ["Parse dates", "Print posters"]


def test_one_of_many_takers_wins(project, side):
    trees = [project, side, project.worktree("third"), project.worktree("fourth")]
    racers = [tree.spawn("capture", "--take", "Parse") for tree in trees]
    for racer in racers:
        racer.communicate()
    assert sorted(racer.returncode for racer in racers) == [0, 1, 1, 1]


def test_named_steps(tmp_path):
    repo = Repo(tmp_path)
    repo.write("STATUS.md", "## Next\n- @codex Parse dates\n- Print posters\n- Draw the map (@Claude)\n")
    assert offered(repo) == ["Draw the map (@Claude)", "Print posters"]
    assert offered(repo, agent="claude:checker") == offered(repo)
    assert offered(repo, agent="Ana Lima") == ["Print posters"]
    assert repo.run("capture", "--take", "Parse").code == 1


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("@ana: parse dates", ["ana"]),
        ("**@ana** @bo parse dates", ["ana", "bo"]),
        ("Parse dates — @ana.", ["ana"]),
        ("Parse dates (@codex) before Friday", ["codex"]),
        ("解析日期@小明", ["小明"]),
        ("@codex解析日期", ["codex"]),
        ("@gpt-5.1 parse dates", ["gpt-5.1"]),
        ("Upgrade @types/node", []),
        ("Mail ana@example.invalid", []),
        ("Remove every @ts-ignore", []),
        ("Get rid of the @retry", []),
        ("Explain `@codex`", []),
        ("Move @fixture helpers out", []),
    ],
)
def test_what_counts_as_a_name(text, names):
    assert named_owners(text, {"codex", "gpt-5.1"}) == names
