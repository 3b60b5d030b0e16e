"""`check` and `tidy`."""

from typing import Annotated

from typer import Option

from shiftkit.cli.common import Quote, Reply
from shiftkit.project import Project


def check(
    project: Project,
    base: Annotated[str | None, Option(metavar="REF", help="Compare the records with this commit, not HEAD.")] = None,
    restore: Annotated[bool, Option("--restore", help="Append again the records that were removed.")] = False,
    void: Annotated[
        int | None, Option(metavar="LINE", help="The owner's: set aside a damaged line of the trail.")
    ] = None,
    quote: Quote = None,
) -> Reply:
    """Audit the state files; exit 1 on a problem. Also: doctor.

    Example: shiftkit check --base origin/main
    """
    result = project.check(base=base, restore=restore, void=void, quote=quote)
    return Reply(result, result.lines, ok=result.ok)


def tidy(
    project: Project, dry_run: Annotated[bool, Option("--dry-run", help="Show the diff, and write nothing.")] = False
) -> Reply:
    """Move finished and old items out of STATUS.md, into a package.

    Example: shiftkit tidy --dry-run
    """
    return Reply.of(project.tidy(dry_run=dry_run))
