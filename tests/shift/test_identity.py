"""An item stays the same item when it is reworded, ticked or moved."""

import pytest

from tests.support import offered


@pytest.mark.parametrize("seen", [False, True], ids=["unseen", "captured"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Fix the gatway client", "Fix the gateway client"),
        ("Fix gatway", "Fix gateway"),
        ("Fix the gateway client", "Fix the gateway client before Friday"),
        ("fix the api", "Fix the API"),
        ("修复网管客户端的超时", "修复网关客户端的超时"),
    ],
)
def test_a_claim_survives_a_rewording_and_a_move(project, before, after, seen):
    project.ok("capture", "--next", before, "--next", "Print posters", "--take", before)
    project.edit("STATUS.md", f"- [ ] {before}\n- [ ] Print posters\n", f"- [ ] Print posters\n- [ ] {after}\n")
    if seen:
        project.ok("capture", agent="gemini")
    assert (offered(project), offered(project, agent="codex")) == ([after, "Print posters"], ["Print posters"])
    assert project.json("capture", "--take", after, agent="codex")["error"]["code"] == "taken"


def test_a_claim_holds_in_a_worktree_that_has_the_old_words(project):
    project.ok("relay", "--next", "Fix the gatway client", "--commit")
    side = project.worktree("side")
    side.edit("STATUS.md", "gatway", "gateway")
    side.ok("capture", "--take", "gateway")
    assert offered(project, agent="codex") == []


def test_a_claim_on_a_step_from_before_shiftkit_survives_too(repo):
    repo.write("STATUS.md", "# Shop\n\n## Next\n- [ ] Fix the gatway client\n")
    repo.ok("capture", "--take", "gatway")
    repo.edit("STATUS.md", "gatway", "gateway")
    assert offered(repo, agent="codex") == []


@pytest.mark.parametrize("typed", ["Import batch 4", "Print the posters"])
def test_another_step_in_its_place_inherits_no_claim(project, typed):
    project.ok("capture", "--next", "Import batch 3", "--take", "batch")
    project.edit("STATUS.md", "Import batch 3", typed)
    assert offered(project, agent="codex") == [typed]


def test_the_first_words_of_a_reworded_step_can_be_a_new_step(project):
    project.ok("capture", "--next", "Fix the parser", "--take", "parser")
    project.edit("STATUS.md", "Fix the parser", "Fix the parser for tables")
    project.ok("capture", "--next", "Fix the parser")
    assert offered(project, agent="codex") == ["Fix the parser"]
    project.ok("capture", "--close", "tables")
    assert project.json("open")["next"][0]["closed_on"] is None


@pytest.mark.parametrize("twins", [("Test ls -r", "Test ls -R"), ("test ls -R", "test ls -r")])
@pytest.mark.parametrize("closed", [0, 1])
@pytest.mark.parametrize("own_files", [False, True])
def test_steps_that_differ_in_case_are_two(project, twins, closed, own_files):
    if own_files:
        project.write("shiftkit.toml", '[relay]\non_branch = "package"\n')
        project.git("checkout", "-qb", "side")
    project.ok("capture", "--next", twins[0], "--next", twins[1])
    project.ok("relay", "--close", twins[closed][-5:])
    report = project.json("open")
    assert [(step["text"], step["closed_on"]) for step in report["next"]] == [(twins[1 - closed], None)]


def test_a_step_in_another_case_than_a_closed_one_did_not_come_back(project):
    project.ok("relay", "--next", "Test ls -r", "--close", "Test ls -r")
    project.edit("STATUS.md", "[x] Test ls -r", "[ ] Test ls -R")
    report = project.json("open")
    assert ([(step["text"], step["closed_on"]) for step in report["next"]], report["notices"]) == (
        [("Test ls -R", None)],
        [],
    )


def test_a_merge_keeps_two_steps_that_differ_in_case(project):
    project.ok("relay", "--next", "Other", "--commit")
    side = project.worktree("side")
    side.ok("relay", "--next", "Test ls -r", "--commit")
    project.ok("relay", "--next", "Test ls -R", "--commit")
    project.git("merge", "-q", "side", "-m", "Merge")
    project.ok("relay", "--close", "Test ls -R")
    assert [(step["text"], step["closed_on"]) for step in project.json("open")["next"]] == [
        ("Other", None),
        ("Test ls -r", None),
    ]


def test_a_step_that_is_open_again_is_flagged_until_a_relay_has_reported_it(project):
    project.ok("relay", "--next", "Run the import", "--next", "Other", "--close", "Run the import")
    project.edit("STATUS.md", "[x] Run", "[ ] Run")
    project.ok("capture", "--done", "Something")
    assert offered(project) == ["Other", "Run the import"]
    assert "A closed step came back: Run the import" in project.ok("relay")
    assert (offered(project), project.json("open")["notices"]) == (["Run the import", "Other"], [])


def test_a_closed_step_is_flagged_when_it_comes_back_in_its_first_words(project):
    project.ok("relay", "--next", "Fix the gatway client", "--commit")
    project.edit("STATUS.md", "gatway", "gateway")
    project.ok("relay", "--close", "gateway")
    project.git("checkout", "STATUS.md")
    assert project.json("open")["next"][0]["closed_on"]
