"""`check` and `tidy`."""

from typing import Annotated

from typer import Argument, Option

from shiftkit.fronts.cli.common import Quote, Reply
from shiftkit.fronts.project import Project


def check(
    project: Project,
    files: Annotated[list[str] | None, Argument(metavar="[FILE]...", help="Check only the notes in these.")] = None,
    strict: Annotated[bool, Option("--strict", help="Also exit 1 on an outdated note.")] = False,
    base: Annotated[str | None, Option(metavar="REF", help="Compare the records with this commit, not HEAD.")] = None,
    restore: Annotated[bool, Option("--restore", help="Append again the records that were removed.")] = False,
    void: Annotated[
        int | None, Option(metavar="LINE", help="The owner's: set aside a damaged line of the trail.")
    ] = None,
    quote: Quote = None,
) -> Reply:
    """Audit the state files and find stale notes; exit 1 on a problem. Also: doctor.

    With FILE, it checks any Markdown notes against the code, and needs no `init`.

    Example: shiftkit check --strict AGENTS.md
    """
    result = project.check(*files or (), strict=strict, base=base, restore=restore, void=void, quote=quote)
    return Reply(result, result.lines, ok=result.ok)


def tidy(
    project: Project, dry_run: Annotated[bool, Option("--dry-run", help="Show the diff, and write nothing.")] = False
) -> Reply:
    """Move finished and old items out of STATUS.md, into a package.

    Example: shiftkit tidy --dry-run
    """
    return Reply.of(project.tidy(dry_run=dry_run))
