import shutil
import subprocess

import pytest

from tests.handoffs.helpers import at, inbox, offer, race, refused, state


def test_eight_processes_race_again_and_again_and_one_wins(project):
    trees = [project, *(project.worktree(f"side{number}") for number in range(3))]
    for _ in range(3):
        name = offer(project, to="any")
        codes = race(trees * 2, name)
        assert sorted(codes) == [0] + [1] * 7
        holders = {entry["holder"] for tree in trees for entry in inbox(tree, "--all") if entry["id"] == name}
        assert holders == {f"agent{codes.index(0)}"}


def test_one_accept_wins_where_git_is_read_only(project):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs a mount namespace")
    project.worktree("side")
    name = offer(project, to="any")
    script = f"""mount --bind -o ro .git .git && ! touch .git/probe && for n in 1 2; do for tree in . ../side
        do (cd $tree; shiftkit accept {name} --agent agent$n >/dev/null; echo $?) & done; done; wait"""
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script], cwd=project.path, capture_output=True, text=True)
    assert sorted(done.stdout.split()) == ["0", "1", "1", "1"], done.stderr
    assert done.stderr.count("already accepted") == 3


def test_moves_outlive_a_worktree_that_is_removed_before_its_merge(project):
    name = offer(project, to="any", now=at("10:00"))
    project.commit()
    side = project.worktree("side")
    side.ok("accept", name, agent="codex", now=at("10:00"))
    side.write("retry.py", "TRIES = 3\n")
    side.ok("complete", name, "--source-ref", "branch side", agent="codex", now=at("10:10"))
    side.commit()
    project.git("worktree", "remove", side.path)
    assert "it is completed" in refused(project, "accept", name, agent="gemini", now=at("10:20"))
    assert "in branch side," in refused(project, "verify", name, "--criterion", "1")
    project.ok("check")
    project.git("merge", "side")
    project.ok("verify", name, "--criterion", "1")


def test_a_move_outlives_the_worktree_that_offered(project):
    side = project.worktree("side")
    name = offer(side)
    project.ok("capture", "--done", "Other work", agent="codex")
    assert inbox(project, agent="codex")[0]["id"] == name and name not in project.read()
    project.ok("accept", name, agent="codex")
    assert state(side, name) == "accepted"
    side.ok("check")
    project.git("worktree", "remove", "--force", side.path)
    project.ok("check")
    assert state(project, name) == "accepted" and name in project.read()


def test_verify_names_the_worktree_and_works_after_the_merge(project):
    side = project.worktree("side")
    side.write("notes.txt", "from before the claim\n")
    name = offer(project)
    side.ok("accept", name, agent="codex")
    side.write("retry.py", "TRIES = 3\n")
    (side.path / "app.py").unlink()
    side.ok("complete", name, "--source-ref", "branch side", agent="codex")
    message = refused(project, "verify", name, "--criterion", "1")
    assert "app.py, retry.py" in message and str(side.path) in message and "notes.txt" not in message
    side.commit()
    project.commit()
    project.git("merge", "--squash", "side")
    project.write("retry.py", "TRIES = 3\r\n")
    project.ok("verify", name, "--criterion", "1")
    project.ok("check")
    assert name not in project.read()


def test_branches_that_only_add_files_merge_without_a_driver(project):
    project.write("shiftkit.toml", '[relay]\non_branch = "package"\n')
    project.write(".gitattributes", "")
    project.commit()
    one, two = project.worktree("one"), project.worktree("two")
    name = offer(one)
    two.ok("accept", name, agent="codex")
    for tree, branch in ((one, "one"), (two, "two")):
        tree.commit()
        project.git("merge", "--no-edit", branch)
    project.ok("capture", "--done", "Merged both")
    assert project.read().count(f"- {name}") == 1 and "(accepted by codex)" in project.read()
    project.ok("check")
