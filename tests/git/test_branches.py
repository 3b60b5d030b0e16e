import pytest

from shiftkit.base.git.repository import Git


@pytest.mark.parametrize("packed", [False, True])
def test_the_default_branch_is_the_remotes_and_else_a_usual_one(repo, packed):
    repo.git("switch", "-qc", "develop")
    clone = repo.clone("clone")
    for each in (repo, clone) if packed else ():
        each.git("pack-refs", "--all")
    assert Git(repo.path).default_branch() == "refs/heads/main"
    assert Git(clone.path).default_branch() == "refs/remotes/origin/develop"
    assert (Git(repo.path).is_off_default_branch(), Git(clone.path).is_off_default_branch()) == (True, False)
    clone.git("update-ref", "-d", "refs/remotes/origin/develop")
    assert Git(clone.path).default_branch() == "refs/remotes/origin/main"


def test_the_checked_out_branch_in_a_worktree_and_on_a_detached_head(repo):
    assert Git(repo.worktree("功能").path).current_branch() == "功能"
    repo.git("switch", "-q", "--detach")
    assert Git(repo.path).current_branch() is None


@pytest.mark.parametrize("packed", [False, True])
def test_the_default_branch_is_known_through_any_remote(repo, packed):
    repo.git("branch", "-m", "develop")
    clone = repo.clone("clone", "--origin", "forge")
    clone.git("switch", "-qc", "fix/pager")
    if packed:
        clone.git("pack-refs", "--all")
    git = Git(clone.path)
    assert (git.default_branch(), git.default_branch_name()) == ("refs/remotes/forge/develop", "develop")
    assert list(git.branch_tips()) == ["refs/heads/develop", "refs/heads/fix/pager", "refs/remotes/forge/develop"]


def test_the_default_branch_can_be_set_and_a_relay_says_when_it_must_be(project):
    project.git("branch", "-m", "develop")
    project.write("shiftkit.toml", '[relay]\non_branch = "package"\n')
    assert "set `default_branch`" in project.ok("relay", "--done", "Paged the export")
    project.write("shiftkit.toml", 'default_branch = "develop"\n[relay]\non_branch = "package"\n')
    project.commit()
    project.git("branch", "main")
    project.git("switch", "-qc", "pager")
    project.ok("relay", "--done", "Mended the pager", "--commit")
    assert "Mended the pager" not in project.read()
    project.git("switch", "-q", "develop")
    project.ok("capture", "--done", "Wrote the notes")
    assert "Wrote the notes" in project.read()
    project.write("shiftkit.toml", 'default_branch = "../x"\n')
    assert "the name of a branch" in project.run("capture", "--done", "More").err


def test_jujutsu_works_on_the_bookmark_at_its_detached_head(project):
    project.write("shiftkit.toml", '[relay]\non_branch = "package"\n')
    project.commit()
    project.write(".jj/.gitignore", "/*\n")
    project.git("branch", "another")
    project.git("switch", "-q", "--detach")
    assert "detached" not in project.ok("relay", "--done", "Paged the export", "--commit")
    assert "Paged the export" in project.read()
    assert Git(project.path).current_branch() is None
