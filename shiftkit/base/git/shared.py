"""What all working trees of a repository share: refs, the stash and settings."""

from shiftkit.base.git.nights import plain_git
from shiftkit.base.git.runner import Runner, fields_of
from shiftkit.base.quoting import shell_word

STASH = "stash"
# These move at every fetch, belong to one working tree, or are listed otherwise.
_NOT_WATCHED = ("remotes/", "prefetch/", "shiftkit/", "bisect/", "worktree/", "rewritten/", "stash")

Shared = dict[str, list[str]]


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
