import os
import shlex
import shutil

import pytest

from tests.support import Repo

SETTINGS = '[probes.limit]\nrun = "sh check.sh"\n'


class Shop(Repo):
    """A project with one probe and one open step."""

    def script(self, *rounds):
        """A command that runs one shell snippet for each round, and nothing after the last. It saves each prompt."""
        cases = "".join(f"{number}) {snippet}\n;;\n" for number, snippet in enumerate(rounds, 1))
        path = self.path.parent / "agent.sh"
        outside = shlex.quote(str(self.path.parent))
        path.write_text(f'OUT={outside}\ncat >"$OUT/prompt-$SHIFTKIT_ROUND"\ncase $SHIFTKIT_ROUND in\n{cases}esac\n')
        return f"sh {shlex.quote(str(path))}"

    def night(self, *rounds, flags=(), **options):
        limit = () if "--rounds" in flags else ("--rounds", len(rounds))
        report = self.json("night", "run", "--command", self.script(*rounds), *limit, *flags, **options)
        assert "error" not in report, report
        return report

    def prompt(self, number):
        return (self.path.parent / f"prompt-{number}").read_text(encoding="utf-8")

    def night_tree(self):
        listed = [line for line in self.git("worktree", "list", "--porcelain").splitlines() if "/night/n-" in line]
        return Repo(listed[-1].removeprefix("worktree "))

    def has_no_night_in_git(self):
        return (self.git("branch", "--list", "night/*"), len(self.git("worktree", "list").splitlines())) == ("", 1)

    def steps(self):
        return [step["text"] for step in self.json("context")["next"]]

    def facts(self):
        return {fact["text"]: fact["state"] for fact in self.json("fact", "list")["facts"]}


@pytest.fixture(scope="session")
def model_shop(tmp_path_factory):
    return tmp_path_factory.mktemp("model") / "shop"


@pytest.fixture
def shop(tmp_path, model_shop, monkeypatch):
    """A copy of a project that the first test makes. No test here outlives the machine, so none waits for the disk."""
    monkeypatch.setattr(os, "fsync", lambda _descriptor: None)
    if not model_shop.exists():
        model = Shop.create(model_shop)
        model.write("check.sh", "grep -q 'LIMIT = 500' app.py\n")
        model.write("shiftkit.toml", SETTINGS)
        model.ok("relay", "--next", "Add retries", "--pitfall", "The clock is in UTC", "--no-probes")
        model.commit("Add shiftkit")
    return Shop(shutil.copytree(model_shop, tmp_path / "shop", ignore=shutil.ignore_patterns(".shiftkit", "*.sample")))
