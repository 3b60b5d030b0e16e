"""What a command module needs.

A command is a function that takes a `Project` and its own Typer parameters, and returns a `Reply`.
Options that it only passes on are the fields of a TypedDict, as `**options`; those not given are left out.
`--project`, `--agent` and `--json` are added to it. Its docstring is its help, and ends with `Example: ...`.
"""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple, TypeVar

import typer


class Reply(NamedTuple):
    """`value` is printed with `--json`, and `lines` without. `ok=False` makes the exit code 1."""

    value: Any
    lines: Sequence[str]
    ok: bool = True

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
        from shiftkit.fronts.cli.completion import ids

        return ids(ctx.params.get("project_folder"), prefixes, incomplete)

    return complete


IdempotencyKey = Annotated[
    str | None,
    typer.Option("--idempotency-key", metavar="KEY", help="A repeat with this key returns the first result."),
]
Quote = Annotated[
    str | None,
    typer.Option("--quote", metavar="WORDS", help="The owner's own words; needed unless the owner is typing."),
]
