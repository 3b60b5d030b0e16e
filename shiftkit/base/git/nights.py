"""A night's branch and worktree, and what that shares with the owner's: refs, the stash and settings."""

import os
import shutil
import subprocess
from pathlib import Path
from subprocess import DEVNULL

from shiftkit.base.git.runner import Runner, environment, fields_of
from shiftkit.base.text import shell_word

# The user's settings that would run a hook, refuse a file, or change what is written and where.
_PLAIN = {
    "core.hooksPath": "/dev/null",
    "core.safecrlf": "false",
    "core.splitIndex": "false",
    "submodule.recurse": "false",
    "apply.ignoreWhitespace": "no",
}
STASH = "stash"
# These move at every fetch, belong to one working tree, or are listed otherwise.
_NOT_WATCHED = ("remotes/", "prefetch/", "shiftkit/", "bisect/", "worktree/", "rewritten/", "stash")

Shared = dict[str, list[str]]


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


def copy_submodules(checkout: Path, top: Path) -> dict[str, str]:
    """Clone each one that is checked out, with no network. Returns their commits, by their paths from `top`."""
    found = {}
    for entry in fields_of(Runner(top).run("ls-files", "-z", "--stage")):
        path = entry.partition("\t")[2]
        if entry.startswith("160000") and (checkout / path / ".git").exists():
            found[path] = Runner(checkout / path).run("rev-parse", "HEAD")
            clone = ("clone", "--quiet", "--shared", "--no-checkout", "--origin=owner", str(checkout / path), path)
            Runner(top).run(*clone, env=plain_git())
            Runner(top / path).run("remote", "remove", "owner", env=plain_git())
            reset_submodule(top / path, found[path])
            found |= {
                f"{path}/{inner}": commit for inner, commit in copy_submodules(checkout / path, top / path).items()
            }
    return found


def submodule_state(folder: Path) -> str:
    """Its commit and its changes."""
    return Runner(folder).attempt("status", "--porcelain=2", "--branch", env=_only_in(folder)).stdout


def reset_submodule(folder: Path, commit: str) -> None:
    for command in (("checkout", "--quiet", "--force", "--detach", commit), ("clean", "-qfd")):
        Runner(folder).run(*command, env=_only_in(folder))


def _only_in(folder: Path) -> dict[str, str]:
    return plain_git() | {"GIT_CEILING_DIRECTORIES": str(folder.parent)}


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


def shared_values(git: Runner) -> Shared:
    """The values of each `ref NAME`, `stash COMMIT`, `local KEY` and `global KEY`. The newest stash comes first."""
    found: Shared = {}
    for line in fields_of(git.run("for-each-ref", "--format=%(objectname) %(refname)"), "\n"):
        target, _, name = line.partition(" ")
        if not name.removeprefix("refs/").startswith(_NOT_WATCHED):
            found[f"ref {name}"] = [target]
    for line in fields_of(git.ask("log", "--walk-reflogs", "--format=%H %gs", "refs/stash", "--"), "\n"):
        commit, _, subject = line.partition(" ")
        found[f"{STASH} {commit}"] = [subject]
    fields = git.run("config", "--list", "--show-scope", "-z").split("\0")
    for scope, entry in zip(fields[::2], fields[1::2], strict=False):
        key, has_value, value = entry.partition("\n")
        if scope in ("local", "global") and not (key.startswith("merge.") and "shiftkit" in value):
            found.setdefault(f"{scope} {key}", []).append(value if has_value else "true")
    return found


def keep_object(git: Runner, target: str, name: str) -> None:
    """Hold a commit or a tag that no branch or tag leads to any more, so that git does not collect it."""
    commit = git.ask("rev-parse", "--verify", f"{target}^{{commit}}")
    if commit != target or git.ask("rev-list", "-1", target, "--not", "--branches", "--tags"):
        git.attempt("update-ref", f"refs/shiftkit/{name}", target, env=plain_git())


def undo_command(key: str, was: list[str], now: Shared) -> str:
    """What gives `key` its earlier values again. A ref is put back only while it has not moved on."""
    kind, _, name = key.partition(" ")
    if kind == "ref":
        commands = [["update-ref", *([name, *was] if was else ["-d", name]), *now.get(key, ())]]
    elif kind == STASH and was:
        commands = [["stash", "store", "-m", *was, name]]
    elif kind == STASH:
        place = [each for each in now if each.startswith(STASH)].index(key)
        commands = [["stash", "drop", f"stash@{{{place}}}"]]
    else:
        first = ["--replace-all", name, was[0]] if was else ["--unset-all", name]
        commands = [["config", f"--{kind}", *words] for words in (first, *(["--add", name, v] for v in was[1:]))]
    return " && ".join(" ".join(map(shell_word, ("git", *words))) for words in commands)
