"""Any bytes given to `--input` become texts for the command's flags, or are refused in one short line."""

import io
from typing import Annotated
from unittest import mock

import typer

from shiftkit.base.errors import BadInput
from shiftkit.fronts.cli.input_file import load_defaults

SEEDS = [
    '{"done": ["One", 2, 1.50, true], "goal": "\\ud83d\\ude00 好", "next": null}',
    "done:\n  - Fix: the thing\n  - Fixes #12\nnext: &a 'Retry'\ngoal: *a\n",
    "%YAML 1.2\n---\ngoal: |\n  two\n  lines\n? done\n: [a, {b: c}]\n<<: {next: !!str x}\n...\n",
]

_app = typer.Typer()


@_app.command()
def _relay(done: Annotated[list[str], typer.Option()], next: Annotated[list[str], typer.Option()], goal: str) -> None:
    """Only its parameters count."""


_CONTEXT = typer.Context(typer.main.get_command(_app))


def check(data: bytes) -> None:
    with mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(data))):
        try:
            values = load_defaults(_CONTEXT, "-")
        except BadInput as error:
            assert len(error.message) < 400, "the message is too long"
            return
    for value in values.values():
        assert all(isinstance(text, str) for text in (value if isinstance(value, list) else [value]))
