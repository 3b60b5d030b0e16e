"""What `set_up` returns."""

from typing import Literal, NamedTuple

from shiftkit.base.messages import Language
from shiftkit.setup.description import Scope

Mode = Literal["install", "check", "remove"]
FileState = Literal["missing", "outdated", "edited", "current"]
Action = Literal["create", "update", "delete", "keep"]


class SetupChange(NamedTuple):
    """One file: what setup keeps in it, the state in which that was found, and what is (or would be) done."""

    path: str
    holds: tuple[str, ...]
    state: FileState
    action: Action


class SetupResult(NamedTuple):
    """`ok` is false when a check found something missing or outdated. `diff` is filled for a dry run only."""

    shells: tuple[str, ...]
    scope: Scope
    mode: Mode
    dry_run: bool
    ok: bool
    changes: tuple[SetupChange, ...]
    diff: str
    trust: tuple[str, ...]
    notes: tuple[str, ...]
    language: Language
