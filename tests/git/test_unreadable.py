"""What git could not read is never called fine."""

import re
import shlex

import pytest

from tests.support import Repo


@pytest.fixture(params=["distrusted", "torn index", "no git"])
def spoil(request, monkeypatch):
    """Makes git fail in a working tree, and gives the words that name the cause."""

    def spoil(repo):
        if request.param == "distrusted":
            monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
            return "safe.directory"
        if request.param == "no git":
            monkeypatch.setenv("PATH", Repo.bin_folder)
            return "git is not installed"
        (repo.path / repo.git("rev-parse", "--git-path", "index")).write_text("torn")
        return "index file"

    return spoil


def test_the_cause_is_named_and_check_does_not_pass(project, spoil):
    project.ok("relay", "--next", "Page it", "--commit")
    cause = spoil(project)
    report = project.json("open")
    assert cause in str(report["notices"])
    assert (report["drift"]["state"], report["drift"]["branch"]) == ("unknown", None)
    for flags in ((), ("--base", "main"), ("--restore",), ("STATUS.md",)):
        result = project.run("check", *flags)
        assert result.code and cause in result.out + result.err, result


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_relay_stays_in_its_branchs_stream(project, spoil, is_linked):
    tree = project.worktree("paging") if is_linked else project
    if not is_linked:
        project.git("switch", "-qc", "paging")
    spoil(tree)
    relay = tree.json("relay", "--next", "Page it")
    assert relay["stream"] == "paging"
    assert "git cannot read this repository" in relay["lines"][-1]


@pytest.fixture
def reftable(tmp_path):
    repo = Repo(tmp_path / "table")
    repo.write("app.py", "LIMIT = 1\n")
    if not repo.git("init", "--ref-format=reftable", check=False):
        pytest.skip("reftable needs git 2.45")
    repo.ok("init")
    repo.commit()
    return repo


def test_where_only_git_knows_the_branch_nothing_is_filed(reftable, monkeypatch):
    reftable.git("switch", "-qc", "paging")
    before = reftable.files()
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    result = reftable.run("relay", "--next", "Page it")
    assert (result.code, "safe.directory" in result.err, reftable.files()) == (3, True, before)


def test_a_cherry_pick_is_seen_under_reftable(reftable):
    for limit in (2, 3):
        reftable.write("app.py", f"LIMIT = {limit}\n")
        reftable.commit()
    reftable.git("cherry-pick", "HEAD~1", check=False)
    assert "`git cherry-pick --abort` can undo" in reftable.ok("relay", "--done", "Picked")


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
@pytest.mark.parametrize(
    ("flags", "found"), [(("--base", "origin/main"), "was removed"), (("--restore",), "Restored 1 record")]
)
def test_a_partial_clone_says_how_to_fetch_what_it_lacks(project, kind, flags, found):
    project.ok("fact", "add", "The limit is ten")
    project.commit()
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("switch", "-qc", "pr")
    project.write("FACTS.yaml", re.sub(r".*The limit is ten.*\n", "", project.read("FACTS.yaml")))
    project.commit()
    clone = project.clone("partial", f"--filter={kind}")
    result = clone.run("check", *flags)
    mend = re.search(r"partial clone .* `git (.*)` fetches", result.out + result.err)
    assert result.code and mend, result
    clone.git(*shlex.split(mend[1]))
    assert found in clone.run("check", *flags).out


@pytest.mark.parametrize("how", [("-a",), ("handoffs/TRAIL.yaml",)])
def test_a_commit_hook_notices_a_package_that_is_left_out(project, how):
    project.ok("relay", "--done", "Begun", "--commit")
    project.write(".git/hooks/pre-commit", "#!/bin/sh\nexec shiftkit check >.git/said\n")
    (project.path / ".git/hooks/pre-commit").chmod(0o755)
    package = project.json("relay", "--done", "Paged")["package"]
    project.ok("check")
    project.git("commit", "-m", "Notes", *how, check=False)
    assert f"`git add -f -- {package}`" in project.read(".git/said")
    assert project.git("log", "-1", "--format=%s") != "Notes"
    project.ok("relay", "--done", "Sorted", "--commit")
    project.clone("other").ok("check")
