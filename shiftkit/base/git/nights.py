"""The branch and the worktree of a supervised night."""

import os
import shutil
import subprocess
from pathlib import Path
from subprocess import DEVNULL

from shiftkit.base.git.runner import Runner, environment, fields_of

# The user's settings that would run a hook, refuse a file, or change what is written and where.
_PLAIN = {
    "core.hooksPath": "/dev/null",
    "core.safecrlf": "false",
    "core.splitIndex": "false",
    "submodule.recurse": "false",
    "apply.ignoreWhitespace": "no",
}


def plain_git() -> dict[str, str]:
    """Variables under which the user's settings do not change what a night's commands do."""
    return _with_settings(list(_PLAIN.items())) | {"GIT_DIFF_OPTS": ""}


def no_pushing(git: Runner) -> dict[str, str]:
    """Variables under which a push to any of this repository's remotes goes nowhere."""
    settings = []
    for entry in fields_of(git.ask("config", "-z", "--get-regexp", r"^remote\..*\.(push)?url$")):
        key, _, url = entry.partition("\n")
        rule = "insteadOf" if key.endswith(".pushurl") else "pushInsteadOf"
        settings.append((f"url.no-push-at-night://.{rule}", url))
    return _with_settings(settings)


def _with_settings(settings: list[tuple[str, str]]) -> dict[str, str]:
    quoted = ("'" + f"{key}={value}".replace("'", r"'\''") + "'" for key, value in settings)
    return {"GIT_CONFIG_PARAMETERS": " ".join((os.environ.get("GIT_CONFIG_PARAMETERS", ""), *quoted)).strip()}


def branch_tip(git: Runner, branch: str) -> str | None:
    return git.ask("show-ref", "--verify", "--hash", f"refs/heads/{branch}")


def delete_branch(git: Runner, branch: str) -> None:
    """One that is checked out stays."""
    _to_its_end(git, "branch", "-D", branch)


def add_worktree(git: Runner, top: Path, branch: str, base: str) -> None:
    git.run("worktree", "add", "--quiet", "--no-track", "-b", branch, str(top), base, env=plain_git())


def remove_worktree(git: Runner, top: Path) -> None:
    command = ("worktree", "remove", "--force", "--force", str(top))
    if _to_its_end(git, *command):
        # Git refuses a damaged worktree, but forgets one that is gone.
        shutil.rmtree(top, ignore_errors=True)
        _to_its_end(git, *command)


def _to_its_end(git: Runner, *args: str) -> int:
    """Out of reach of a signal to our group: a git that is killed leaves its locks in the owner's repository."""
    command, env = git.command(*args), environment(plain_git())
    return subprocess.Popen(
        command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, env=env, start_new_session=True
    ).wait()
