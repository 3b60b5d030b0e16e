"""What the adapter keeps to itself, and what it leaves alone."""

import ast
import os
import subprocess
import sys

import pytest

from tests.support import CHECKOUT

RAW = {"read", "read_bytes", "read_fields", "ask", "ask_bytes", "attempt", "run", "_ahead", "_query", "command"}
WATCHED = """
import os, sys
from pathlib import Path
from shiftkit.base.errors import MachineError
from shiftkit.base.git.repository import Git

before = dict(os.environ)
git = Git(Path.cwd())
try:
    git.commit_only(["app.py"], "Raise the limit")
    print(git.commit_id("HEAD") == git.head(), "git" in sys.modules)
except MachineError as error:
    print(error)
assert os.environ == before
"""


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({}, "True True"),
        ({"GIT_DIR": "/no/such.git", "GIT_INDEX_FILE": "/no/index"}, "True True"),
        ({"PATH": ""}, "git is not installed, or not on PATH"),
    ],
    ids=["through GitPython", "inside a git hook", "without git"],
)
def test_the_callers_environment_is_left_as_it_was(repo, variables, said):
    repo.write("app.py", "LIMIT = 600\n")
    command = [sys.executable, "-c", WATCHED]
    done = subprocess.run(command, cwd=repo.path, env=os.environ | variables, capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == (said, "")
    assert repo.git("log", "-1", "--format=%s") == ("Start" if "PATH" in variables else "Raise the limit")


@pytest.mark.parametrize("command", ["open", "context", "capture --done Tried", "relay --summary Done"])
def test_a_daily_command_does_not_import_gitpython(project, command):
    project.ok("relay", "--summary", "Begun", "--next", "Go on", "--commit")
    project.worktree("side").write("app.py", "LIMIT = 1\n")
    project.write("app.py", "LIMIT = 2\n")
    project.commit()
    process = project.spawn(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in process.communicate()[1].splitlines()}
    assert process.returncode == 0
    assert "shiftkit.base.git.runner" in imported
    assert "git" not in imported


def spells_git(node):
    if isinstance(node, ast.Attribute):
        owner = ast.unparse(node.value)
        return node.attr in RAW and (owner.endswith("git") or owner.startswith("Git("))
    if isinstance(node, ast.List):
        return len(node.elts) > 1 and ast.unparse(node.elts[0]) == "'git'"
    if isinstance(node, ast.Import):
        return any(alias.name.split(".")[0] == "git" for alias in node.names)
    return isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == "git"


def test_no_git_command_is_spelt_outside_the_adapter():
    package = CHECKOUT / "shiftkit"
    outside = [path for path in package.rglob("*.py") if not path.is_relative_to(package / "base" / "git")]
    assert outside
    assert [
        f"{path.relative_to(package)}:{node.lineno}"
        for path in outside
        for node in ast.walk(ast.parse(path.read_bytes()))
        if spells_git(node)
    ] == []
