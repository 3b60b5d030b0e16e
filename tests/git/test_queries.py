"""Every query gives the same answer whatever the user's settings, and on the oldest git that is supported."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from shiftkit.base.git.history import Commits
from shiftkit.base.git.repository import Git
from shiftkit.base.git.searches import Searches
from shiftkit.base.git.working_tree import WorkingTree

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins for gpg and git are shell scripts")

GPG = """#!/bin/sh
cat >/dev/null
case "$*" in *--verify*) echo 'gpg: Good signature from "Tester"' >&2; exit ;; esac
printf '\\n[GNUPG:] SIG_CREATED \\n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nabc\\n-----END PGP SIGNATURE-----\\n'
"""
HOSTILE = """
[color]
ui = always
diff = always
branch = always
status = always
[column]
ui = always
[core]
quotePath = true
abbrev = 4
pager = false
[diff]
algorithm = patience
context = 9
external = false
ignoreSubmodules = all
mnemonicPrefix = true
noprefix = true
orderFile = /no/such/file
relative = true
renameLimit = 1
renames = copies
submodule = log
[format]
pretty = fuller
[i18n]
logOutputEncoding = UTF-16
[log]
abbrevCommit = true
date = relative
decorate = full
diffMerges = off
follow = true
showRoot = false
showSignature = true
[status]
aheadBehind = false
branch = false
relativePaths = true
renames = copies
short = true
showStash = true
showUntrackedFiles = no
"""
# Options that came after git 2.34, among the commands that shiftkit uses.
OLD_GIT = """#!/bin/sh
case " $* " in
*" worktree list"*" -z "* | *" cat-file"*" -"[zZ]" "* | *" --batch-command"* | *" ls-"*" --format"* | \\
*" merge-tree "* | *" --since-as-filter"* | *" --attr-source"* | *" --no-lazy-fetch "* | *" --default-prefix "* | \\
*" config get "* | *" config set "* | *" config list "* | *" worktree add"*" --orphan "* | *" --omit-empty "*)
  echo "error: unknown option" >&2; exit 129 ;;
esac
exec {git} "$@"
"""
NAME = "文档 é.txt"


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


@pytest.fixture
def story(repo, tmp_path):
    """Signed commits with a rename, a merge and an upstream, a second worktree, and a conflict under way."""
    repo.git("config", "gpg.program", script(tmp_path / "gpg", GPG))
    repo.git("config", "commit.gpgSign", "true")
    repo.write(".gitignore", "*.log\n")
    repo.write("old.txt", "one\ntwo\nthree\n")
    repo.write("moved.txt", "only here\n")
    repo.commit("Add")
    repo.git("mv", "old.txt", NAME)
    repo.commit("改名")
    side = repo.worktree("side")
    side.write(NAME, "one\ntwo\n")
    side.commit("Shorten")
    repo.git("merge", "--no-ff", "-m", "Merge", "side")
    for tree, limit in ((side, 1), (repo, 2)):
        tree.write("app.py", f"LIMIT = {limit}\n")
        tree.commit("Limit")
    repo.git("branch", "--set-upstream-to", "side")
    repo.git("merge", "side", check=False)
    repo.git("mv", "moved.txt", "there.txt")
    repo.write("new/file.txt", "new\n")
    return repo


def answers(repo):
    git = Git(repo.path)
    head, status = git.head(), git.status()
    calls = {
        "before_removals": lambda ask: ask(NAME),
        "blob": lambda ask: ask(status.changed["moved.txt"]),
        "checked_out": lambda ask: ask(":3", "app.py"),
        "commit_id": lambda ask: ask("side"),
        "commits": lambda ask: ask([head]),
        "commits_since": lambda ask: ask("side"),
        "commits_touching": lambda ask: ask([NAME], since=["1" * 40], limit=9),
        "content_id": lambda ask: ask(b"new\n", "new/file.txt"),
        "content_ids": lambda ask: ask(["new/file.txt", "missing"]),
        "differences": lambda ask: ask(None, head, but="*.py"),
        "file_at": lambda ask: ask("HEAD", NAME),
        "files_at": lambda ask: ask(head, "."),
        "has_object": lambda ask: ask(head),
        "head_moves": lambda ask: ask(9),
        "ignored": lambda ask: ask(["a.log", "app.py"]),
        "is_ancestor": lambda ask: ask(head, "main"),
        "is_partial": lambda ask: not ask(),
        "is_shallow": lambda ask: not ask(),
        "is_tracked": lambda ask: ask(NAME),
        "last_author": lambda ask: ask(NAME),
        "last_commit": lambda ask: ask(NAME),
        "location": lambda found: found,
        "merge_base": lambda ask: ask("HEAD", "side"),
        "merge_bases": lambda ask: ask("HEAD", "side"),
        "paths_touched": lambda ask: ask([head]),
        "tracked": lambda ask: ask([NAME, "new"]),
        "versions": lambda ask: ask("HEAD", ["app.py"]),
        "arrival": lambda ask: ask("three", NAME),
        "blame": lambda ask: ask(NAME),
        "contents": lambda ask: ask("HEAD", [NAME]),
        "edits": lambda ask: [commit for commit, _ in ask("three", [NAME], "", 9)],
        "files_in": lambda ask: ask(repo.path / "new"),
        "files_of": lambda ask: ask([head]),
        "holders": lambda ask: ask(["two"]),
        "latest": lambda ask: ask(9),
        "left_out": lambda ask: not ask([NAME]),
        "refusal": lambda ask: not ask(),
        "removal": lambda ask: ask("old.txt"),
        "renames_in": lambda ask: ask("HEAD~2"),
        "staged": lambda ask: ask([NAME]),
        "blobs": lambda ask: ask([status.changed["moved.txt"]]),
        "changed_lines": lambda ask: ask("LIMIT", ["app.py"], 9),
        "ever_had": lambda ask: ask("old.txt"),
        "has_removed": lambda ask: not ask(["side"], ["app.py"]),
        "last_written": lambda ask: ask(NAME),
        "matching": lambda ask: ask(["**/*.txt"]),
        "patches": lambda ask: ask(["app.py"], 9),
        "sizes": lambda ask: ask([status.changed["moved.txt"]]),
        "steps_back": lambda ask: ask([git.commit_id("HEAD~1")]),
    }
    commands = {"stage", "commit_only", "declare_merge_drivers", "remove_merge_drivers", "within", "reading_ahead"}
    queries = {
        name for part in (WorkingTree, Commits, Searches, Git) for name in vars(part) if name[0] != "_"
    } - commands
    return {name: calls.get(name, lambda ask: ask())(getattr(git, name)) for name in queries}


def test_the_answers_are_right(story):
    found = answers(story)
    assert [name for name, answer in found.items() if not answer] == []
    assert [(c.author, c.subject, list(c.files)) for c in found["commits_touching"]] == [
        ("Tester", "Shorten", [NAME]),
        ("Tester", "改名", [NAME]),
    ]
    assert found["content_ids"] == [found["content_id"], None]
    assert found["differences"].keys() == {".gitignore", "moved.txt", NAME}
    assert found["conflicts"] == {"app.py": "123"}
    assert found["checked_out"] == b"LIMIT = 1\n"
    assert found["status"].changed.keys() == {"app.py", "moved.txt", "there.txt", "new/file.txt"}
    assert len(found["versions"]) == 2
    assert found["worktrees"] == [story.path.parent / "side"]


def test_the_users_settings_change_no_answer(story, monkeypatch):
    expected = answers(story)
    story.append(".git/config", HOSTILE)
    story.write(".git/info/attributes", "app.py -diff\n")
    assert "gpg: Good signature" in story.git("log", "-1", "--encoding=UTF-8", "--format=%H")
    monkeypatch.setenv("GIT_GLOB_PATHSPECS", "1")
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", "false")
    assert answers(story) == expected


def test_an_enclosing_git_hook_changes_no_answer(story, tmp_path, monkeypatch):
    expected = answers(story)
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other.git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "index"))
    assert answers(story) == expected


def test_no_query_needs_a_git_after_2_34(story, tmp_path, monkeypatch):
    expected = answers(story)
    old = script(tmp_path / "bin/git", OLD_GIT.format(git=shutil.which("git")))
    monkeypatch.setenv("PATH", f"{old.parent}{os.pathsep}{os.environ['PATH']}")
    assert story.git("worktree", "list", "--porcelain", "-z", check=False) == ""
    assert answers(story) == expected


def test_a_worktree_may_have_any_name(repo, tmp_path):
    odd = tmp_path / "two\nlines 树"
    repo.git("worktree", "add", "-q", "--detach", odd)
    assert Git(repo.path).worktrees() == [odd]


def test_drift_names_signed_commits_under_the_same_settings(project, tmp_path):
    project.git("config", "gpg.program", script(tmp_path / "gpg", GPG))
    project.git("config", "commit.gpgSign", "true")
    with (Path.home() / ".gitconfig").open("a") as file:
        file.write(HOSTILE.replace("orderFile", "#"))
    project.ok("relay", "--summary", "Begun", "--commit")
    project.write(NAME, "new\n")
    project.commit("加文档")
    drift = project.json("open")["drift"]
    assert drift["files"] == [NAME]
    assert [(commit["author"], commit["subject"]) for commit in drift["commits"]] == [("Tester", "加文档")]
