"""Relays where git is in an unusual state, or has rules of its own."""

import re
import subprocess

import pytest


def test_a_sparse_checkout_starts_no_new_trail(project):
    project.write("src/a.py", "")
    first = project.json("relay", "--next", "A")["id"]
    project.commit()
    project.git("sparse-checkout", "set", "--cone", "src")
    before, refused = project.files(), project.run("relay", "--summary", "Later")
    assert (refused.code, project.files()) == (1, before)
    mend = re.search("`(.*)`", refused.err)[1]
    assert mend in project.ok("open")
    subprocess.run(mend, shell=True, cwd=project.path, check=True)
    project.ok("relay", "--summary", "Later", "--commit")
    assert first in project.git("show", "HEAD:handoffs/TRAIL.yaml")


def test_a_first_relay_is_committed_outside_the_sparse_cone(project):
    project.git("sparse-checkout", "set", "--cone", "src")
    assert project.json("relay", "--next", "A", "--commit")["committed"]
    assert "handoffs/TRAIL.yaml" in project.git("ls-tree", "-r", "HEAD")


@pytest.mark.parametrize("flags", [(), ("--commit",)])
@pytest.mark.parametrize(
    ("enter", "said"),
    [
        (("switch", "--detach"), "git switch -c"),
        (("bisect", "start", "HEAD", "HEAD~3"), "git bisect reset"),
        (("rebase", "--exec", "false", "HEAD~2"), "git rebase --abort"),
    ],
)
def test_a_relay_on_no_branch_says_what_becomes_of_it(project, enter, said, flags):
    for _ in range(3):
        project.commit()
    project.git(*enter, check=False)
    head = project.git("rev-parse", "HEAD")
    assert said in project.ok("relay", "--fact", "Found it", *flags)
    assert (project.git("rev-parse", "HEAD") != head) == (bool(flags) and enter[0] != "bisect")


def test_a_refused_commit_leaves_the_index_and_a_template_gets_past_the_hook(project):
    project.write(".git/hooks/commit-msg", '#!/bin/sh\ngrep -q "^chore: " "$1"\n')
    (project.path / ".git/hooks/commit-msg").chmod(0o755)
    project.append("STATUS.md", "Staged by hand\n")
    project.write("app.py", "Staged too\n")
    project.git("add", "-A")
    index, refused = project.git("ls-files", "--stage"), project.run("relay", "--summary", "Save", "--commit")
    assert (refused.code, "[relay] message" in refused.err, project.git("ls-files", "--stage")) == (3, True, index)
    project.write("shiftkit.toml", '[relay]\nmessage = "chore: {summary} [skip ci]\\n\\n{id} by {agent}"\n')
    relay = project.json("relay", "--summary", "{id} " + "long " * 30, "--commit")["id"]
    subject, _, body = project.git("log", "-1", "--format=%B").split("\n")
    assert re.fullmatch(r"chore: \{id\} long.*… \[skip ci\]", subject) and len(subject) <= 72
    assert (body, project.git("diff", "--cached", "--name-only")) == (f"{relay} by claude", "app.py")


@pytest.mark.parametrize("template", ["{title}", "{summary.__class__}", "{", " "])
def test_a_bad_template_is_named(project, template):
    project.write("shiftkit.toml", f'[relay]\nmessage = "{template}"\n')
    result = project.run("relay", "--summary", "A", "--commit")
    assert (result.code, "shiftkit.toml:2" in result.err, project.run("check").code) == (2, True, 1)


@pytest.mark.parametrize(
    ("rule", "named"), [("handoffs/", "handoffs/TRAIL.yaml"), ("*.yaml", "FACTS.yaml"), ("*.md", "STATUS.md")]
)
def test_ignored_state_files_are_named_and_nothing_is_committed(repo, rule, named):
    repo.write(".gitignore", f"{rule}\n")
    repo.commit()
    head, result = repo.git("rev-parse", "HEAD"), repo.run("relay", "--fact", "A", "--commit")
    assert (result.code, named in result.err, "ignores" in result.err) == (1, True, True)
    assert (repo.git("rev-parse", "HEAD"), repo.git("diff", "--cached")) == (head, "")
