"""A clone is a stranger: its commands wait for this user's approval."""

import shutil

import pytest

from tests.support import Repo


@pytest.fixture
def cloned(project, wary):
    project.write("shiftkit.toml", '[probes.tests]\nrun = "touch ran"\n')
    project.commit()
    return project.clone("cloned")


def states(repo, **options):
    return [probe["state"] for probe in repo.json("open", **options)["probes"]]


def test_an_unapproved_probe_is_shown_and_neither_run_nor_passed(cloned):
    for words, code in ((["open"], 0), (["relay"], 0), (["probe"], 1), (["open", "--strict"], 1)):
        result = cloned.run(*words)
        assert result.code == code
        assert "not run: `$ touch ran`. If the user agrees: `shiftkit probe tests`" in result.out
    offer = cloned.json("offer", "--to", "codex", "--summary", "A", "--probe", "tests")["id"]
    cloned.ok("accept", offer, agent="codex")
    cloned.ok("complete", offer, "--artifact", "app.py", "--summary", "Done", agent="codex")
    assert cloned.json("verify", offer)["error"]["code"] == "unapproved"
    assert states(cloned, env={"SHIFTKIT_TRUST": "al"}) == ["not_run"]
    assert not (cloned.path / "ran").exists()
    assert states(cloned, env={"SHIFTKIT_TRUST": "all"}) == ["pass"]
    assert states(cloned) == ["not_run"]


def test_an_approval_is_for_one_command_in_one_clone_and_its_worktrees(project, cloned):
    cloned.ok("probe", "tests")
    copy = Repo(shutil.copytree(cloned.path, cloned.path.with_name("copy")))
    assert [states(tree) for tree in (cloned, cloned.worktree("side"), copy)] == [["pass"], ["pass"], ["not_run"]]
    cloned.edit("shiftkit.toml", "touch ran", "touch other")
    cloned.ok("probe", "add", "mine", "true")
    assert states(cloned) == ["not_run", "pass"]
    shutil.rmtree(cloned.path)
    assert states(project.clone("cloned")) == ["not_run"]


def test_an_approval_holds_where_the_home_folder_cannot_be_written(cloned, tmp_path):
    (tmp_path / "no-folder").touch()
    sandbox = {"HOME": str(tmp_path / "no-folder"), "TMPDIR": str(tmp_path)}
    cloned.ok("probe", "tests", env=sandbox)
    assert states(cloned, env=sandbox) == ["pass"]
    assert cloned.run("trust", "--night", env=sandbox | {"TMPDIR": sandbox["HOME"]}).code == 3


def test_a_command_is_shown_whole_or_not_offered(cloned):
    long = f"echo {'a ' * 80}`id`"
    cloned.append("shiftkit.toml", f'[probes.long]\nrun = "{long}\\rtrue"\n')
    shown = f"`$ touch ran`, `$ 'echo {'a ' * 80}\\x60id\\x60\\rtrue'`"
    report = cloned.ok("open")
    assert shown in report
    assert "`shiftkit probe tests long`" in report
    cloned.edit("shiftkit.toml", long, long * 2)
    assert "`shiftkit probe` shows the commands" in cloned.ok("open")
    assert cloned.run("probe").out.count("a ") >= 160
