"""Real folders, real git and the real command line, for tests."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest
from typer.testing import CliRunner

CHECKOUT = Path(__file__).parent.parent


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return self.out.splitlines()


class Repo:
    """A project folder. `run` calls the CLI in this process; `spawn` starts it as a process of its own."""

    bin_folder = str(Path(sys.executable).parent)

    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path):
        repo = cls(path)
        repo.write("app.py", "LIMIT = 500\n")
        repo.git("init", "-q")
        repo.commit("Start")
        return repo

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name="STATUS.md"):
        return (self.path / name).read_bytes().decode()

    def append(self, name, text):
        with (self.path / name).open("ab") as file:
            file.write(text.encode())

    def edit(self, name, old, new):
        text = self.read(name)
        assert old in text, text
        self.write(name, text.replace(old, new, 1))

    def files(self):
        """The contents of every file that could be committed."""
        paths = (path.relative_to(self.path) for path in self.path.rglob("*") if path.is_file())
        return {str(p): (self.path / p).read_bytes() for p in paths if not {".git", ".shiftkit"} & set(p.parts)}

    def git(self, *args, check=True):
        done = subprocess.run(["git", *map(str, args)], cwd=self.path, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, message="Work"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def clone(self, name, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), self.path.parent / name)
        return Repo(self.path.parent / name)

    def worktree(self, branch):
        self.git("worktree", "add", "-q", "-b", branch, self.path.parent / branch)
        return Repo(self.path.parent / branch)

    def run(self, *args, agent="claude", stdin=None, now=None, env=None):
        from shiftkit.fronts.cli.app import app

        variables = {"SHIFTKIT_AGENT": agent} | ({"SHIFTKIT_NOW": now} if now else {}) | (env or {})
        before = Path.cwd()
        os.chdir(self.path)
        try:
            with mock.patch.dict(os.environ, variables):
                done = CliRunner().invoke(
                    app, list(map(str, args)), input=stdin, catch_exceptions=False, prog_name="shiftkit"
                )
        finally:
            os.chdir(before)
        return Result(done.exit_code, done.stdout, done.stderr)

    def ok(self, *args, **options):
        result = self.run(*args, **options)
        assert result.code == 0, result
        return result.out

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).out)

    def spawn(self, *args, agent="claude", env=None, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [sys.executable, "-m", "shiftkit", *map(str, args)],
            cwd=self.path,
            env=os.environ | {"SHIFTKIT_AGENT": agent} | (env or {}),
            encoding="utf-8",
            **(streams | options),
        )


def offered(repo, *args, **options):
    """The steps that `open` offers, in order."""
    return [step["text"] for step in repo.json("open", *args, **options)["next"]]


@contextmanager
def time_zone(name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", name)
        time.tzset()
        yield
    time.tzset()
