"""`setup`: wire shiftkit into the agent shells."""

from typing import Annotated, TypedDict, Unpack

import typer

from shiftkit.fronts.cli.common import Reply
from shiftkit.fronts.project import Project
from shiftkit.setup.catalog import SHELLS
from shiftkit.setup.report import report


def _complete_shell(incomplete: str) -> list[tuple[str, str]]:
    return [(name, shell.title) for name, shell in SHELLS.items() if name.startswith(incomplete)]


class _Switches(TypedDict, total=False):
    user: Annotated[bool, typer.Option("--user", help="Install into the home folder, for all projects.")]
    private: Annotated[bool, typer.Option("--private", help="Change no tracked file.")]
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the diff and write nothing.")]
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if something is missing or outdated.")]
    remove: Annotated[bool, typer.Option("--remove", help="Restore the files as they were.")]
    force: Annotated[bool, typer.Option("--force", help="Also replace or remove what you have edited.")]
    agents: Annotated[bool, typer.Option("--agents", help="Also install the reviewer and the tier agents.")]


def setup(
    project: Project,
    shells: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SHELL]...", autocompletion=_complete_shell, help=f"{', '.join(SHELLS)}. Default: those found."
        ),
    ] = None,
    **options: Unpack[_Switches],
) -> Reply:
    """Install the skills, hooks and MCP entry for your agents.

    Example: shiftkit setup claude codex
    """
    result = project.setup(shells or (), **options)
    return Reply(result, report(result), ok=result.ok)
