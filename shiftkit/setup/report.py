"""What `set_up` returns, and the same in words."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from shiftkit.base.messages import Language, msg
from shiftkit.base.phrases import names
from shiftkit.setup.catalog import SHELLS
from shiftkit.setup.description import SetupScope

SetupMode = Literal["install", "check", "remove"]
FileState = Literal["missing", "outdated", "edited", "current"]
FileAction = Literal["create", "update", "delete", "keep"]


class SetupChange(NamedTuple):
    """One file: what setup keeps in it, the state in which that was found, and what is (or would be) done."""

    path: str
    holds: tuple[str, ...]
    state: FileState
    action: FileAction


class SetupResult(NamedTuple):
    """`ok` is false when a check found something missing or outdated. `diff` is filled for a dry run only."""

    shells: tuple[str, ...]
    scope: SetupScope
    mode: SetupMode
    dry_run: bool
    ok: bool
    changes: tuple[SetupChange, ...]
    diff: str
    trust: tuple[str, ...]
    notes: tuple[str, ...]
    language: Language


def report(result: SetupResult) -> list[str]:
    say = result.language
    lines = [*result.diff.splitlines(), _headline(result), *_file_lines(result)]
    lines += (say("To do in {step}", step=step) for step in result.trust)
    return [*lines, *result.notes]


def _headline(result: SetupResult) -> str:
    say = result.language
    titles = names(SHELLS[name].title for name in result.shells)
    if not result.ok:
        mend = " ".join(["shiftkit setup", *result.shells, *_flags(result)])
        return say("Missing or outdated; run `{mend}`:", mend=mend)
    if result.mode == "check":
        return say("Up to date for {titles}:", titles=titles)
    if all(change.action == "keep" for change in result.changes):
        if result.mode == "remove":
            return say("Nothing to remove.")
        return say("Nothing to change for {titles}.", titles=titles)
    if result.dry_run:
        return say("Dry run; nothing was written:")
    return say("Removed:") if result.mode == "remove" else say("Set up {titles}:", titles=titles)


def _flags(result: SetupResult) -> Iterator[str]:
    if result.scope != "project":
        yield f"--{result.scope}"
    if any("agent" in change.holds for change in result.changes):
        yield "--agents"


def _file_lines(result: SetupResult) -> Iterator[str]:
    """A check lists states and the others what they do. The pages in a skills folder share one line."""
    say = result.language
    checking = result.mode == "check"
    shown = (change for change in result.changes if checking or change.action != "keep")
    counts = Counter((change.state if checking else change.action, _place(change)) for change in shown)
    for (word, place), count in counts.items():
        files = say("{folder} ({count} files)", folder=place, count=count) if count > 1 else place
        yield "  " + say.render(_labelled(word, files))


def _place(change: SetupChange) -> str:
    if "skills/shiftkit-" in change.path and change.state != "edited":
        return change.path.rpartition("skills/shiftkit-")[0] + "skills/shiftkit-*"
    return change.path


def _labelled(word: str, files: str) -> str:
    return {
        "create": msg("create   {files}", files=files),
        "update": msg("update   {files}", files=files),
        "delete": msg("delete   {files}", files=files),
        "missing": msg("missing  {files}", files=files),
        "outdated": msg("outdated {files}", files=files),
        "edited": msg("edited   {files}", files=files),
        "current": msg("current  {files}", files=files),
    }[word]
