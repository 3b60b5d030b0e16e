"""What a command module needs.

A command is a function that takes a `Project` and its own Typer parameters, and returns a `Reply`.
Options that it only passes on are the fields of a TypedDict, as `**options`; those not given are left out.
`--project`, `--agent` and `--json` are added to it. Its docstring is its help, and ends with `Example: ...`.
"""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple, TypeVar

import typer

from shiftkit.base.errors import ShiftkitError
from shiftkit.base.records import Record, text_of
from shiftkit.base.text import clip
from shiftkit.fronts.project import Project

_MOST_IDS = 50


class Reply(NamedTuple):
    """`value` is printed with `--json`, and `lines` without, or what `draw` prints. `ok=False` means exit code 1."""

    value: Any
    lines: Sequence[str]
    ok: bool = True
    draw: Callable[[], None] | None = None

    @classmethod
    def of(cls, result: Any) -> "Reply":
        """For a result that has its own `lines`."""
        return cls(result, result.lines)


Command = Callable[..., Reply]
_C = TypeVar("_C", bound=Command)


class Group(NamedTuple):
    """Sub-commands by name. `default` runs when the first word names none of them."""

    help: str
    commands: dict[str, Command]
    default: str | None = None


def takes_input(command: _C) -> _C:
    """Give a command `--input FILE|-`: its other parameters as one JSON or YAML document."""
    vars(command)["takes_input"] = True
    return command


def starts_here(command: _C) -> _C:
    """Make the current folder this command's project, rather than the nearest project above it."""
    vars(command)["starts_here"] = True
    return command


def complete_id(*prefixes: str) -> Callable[[typer.Context, str], list[tuple[str, str]]]:
    """Shell completion for the ids that start with one of these letters, or with any."""

    def complete(ctx: typer.Context, incomplete: str) -> list[tuple[str, str]]:
        return _recent_ids(ctx.params.get("project_folder"), prefixes, incomplete)

    return complete


IdempotencyKey = Annotated[
    str | None,
    typer.Option("--idempotency-key", metavar="KEY", help="A repeat with this key returns the first result."),
]
Quote = Annotated[
    str | None,
    typer.Option("--quote", metavar="WORDS", help="The owner's own words; needed unless the owner is typing."),
]


def _description(record: Record) -> str:
    """zsh evaluates it, and Typer escapes everything for that but the backslash."""
    text = text_of(record, "text") or text_of(record, "summary") or record["kind"]
    return clip(text, 50).replace("\\", "/")


def _recent_ids(folder: str | None, prefixes: Sequence[str], incomplete: str) -> list[tuple[str, str]]:
    """Recent ids with a few words on each, newest first."""
    try:
        state = Project(folder)._state()
        records = [*state.facts.recent(), *state.known.recent()]
    except ShiftkitError:
        return []
    found = {
        record["id"]: _description(record)
        for record in sorted(records, key=lambda record: record["at"], reverse=True)
        if record["id"].startswith(incomplete) and record["id"].replace("-", "").isalnum()
        if not prefixes or record["id"].partition("-")[0] in prefixes
    }
    return list(found.items())[:_MOST_IDS]
