"""`init --private`, typed in a linked worktree."""

import pytest


@pytest.mark.parametrize("bare", [False, True])
def test_the_state_is_shared_and_outlives_the_worktree(repo, bare):
    clone = repo.clone("clone", *["--bare"] * bare)
    first, second = clone.worktree("first"), clone.worktree("second")
    first.ok("init", "--private")
    first.ok("relay", "--summary", "Began", "--next", "Print labels")
    assert first.git("status", "--porcelain") == ""
    clone.git("worktree", "remove", "--force", first.path)
    assert second.json("open")["next"][0]["text"] == "Print labels"
    assert "Nothing was missing" in second.ok("init", "--private")
    assert bare or clone.git("status", "--porcelain") == ""


def test_a_tracked_status_file_is_still_read(repo):
    repo.write("STATUS.md", "# Shop\n\n## Next\n- [ ] Print labels\n")
    repo.commit()
    repo.ok("init", "--private")
    assert "Print labels" in repo.ok("context")
    assert repo.git("status", "--porcelain") == ""
