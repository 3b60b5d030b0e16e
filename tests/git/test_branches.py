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
