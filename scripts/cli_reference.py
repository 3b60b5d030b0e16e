"""Write docs/cli.md from the commands themselves: `python -m scripts.cli_reference`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from shiftkit.fronts.cli.app import SECTIONS, app

PAGE = Path(__file__).parent.parent / "docs" / "cli.md"
SHARED = ("--project", "--agent", "--json")
LEAD = """# Command reference

<!-- Written by `python -m scripts.cli_reference`. -->

Every command takes these after its name:

| option | meaning |
| --- | --- |
| `--project DIR` | The project's folder. Default: the nearest project upward; for `init`, the current folder. |
| `--agent NAME` | Who is calling. Default: `SHIFTKIT_AGENT`, then the detected agent shell, then git's user name. |
| `--json` | Print one JSON object. An error is `{"error": {"code", "message"}}`. |

| exit code | meaning |
| --- | --- |
| 0 | Done. |
| 1 | The answer is no: a refusal by the protocol, a failed check, a shut gate. |
| 2 | Bad usage or bad input. |
| 3 | The machine is in the way: a lock time-out, a full or read-only disk. |

`--input FILE` (`-` is stdin) gives a command's other options and arguments as one JSON or YAML mapping. Its keys are
the flags' names, in the singular or the plural. An id can be any unique prefix.
"""


def commands(group: Any = None, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Every command that does something, with the words that call it."""
    group = group or typer.main.get_command(app)
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if hasattr(command, "loaders"):
            yield from commands(command, (*path, name))
        else:
            yield (*path, name), command


def _entry(path: tuple[str, ...], command: Any) -> list[str]:
    arguments = [each.metavar or each.name.upper() for each in command.params if each.param_type_name == "argument"]
    lines = [f"### `{' '.join((*path, *arguments))}`", "", command.help, ""]
    rows = []
    for option in command.params:
        if option.param_type_name == "option" and option.opts[0] not in SHARED and not option.hidden:
            flags = ", ".join([*option.opts, *option.secondary_opts])
            value = "" if option.is_flag else f" {option.metavar or 'VALUE'}"
            notes = " Required." * option.required + " Repeatable." * option.multiple
            cells = (f"`{flags}{value}`", f"{option.help or ''}{notes}".strip())
            rows.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    lines += ["| option | meaning |", "| --- | --- |", *rows, ""] if rows else []
    return [*lines, "```sh", command.epilog.partition("Example:")[2].strip(), "```", ""]


def reference() -> str:
    lines, every = [LEAD], list(commands())
    for heading, modules in SECTIONS.items():
        names = " ".join(modules.values()).split()
        lines += [f"## {heading}", ""]
        lines += [line for path, command in every if path[0] in names for line in _entry(path, command)]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
