"""`search`, `log` and `show` read what is remembered, and `check` and `tidy` keep it sound."""

from typing import Annotated

from typer import Argument, Option

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.fronts.cli.common import Quote, Reply, complete_id
from shiftkit.fronts.project import Project

Limit = Annotated[int, Option(metavar="N", help="The most lines to print.")]


def search(project: Project, words: Annotated[list[str], Argument(metavar="WORDS...")], limit: Limit = 10) -> Reply:
    """Find words in facts, packages, the trail and STATUS.md.

    What is no longer true is marked.

    Example: shiftkit search gateway page size
    """
    return Reply.of(project.search(" ".join(words), limit=limit))


def log(
    project: Project,
    relay: Annotated[
        str | None,
        Argument(metavar="[RELAY_ID]", help="Tell what has happened since.", autocompletion=complete_id("r")),
    ] = None,
    since: Annotated[str | None, Option(metavar="WHEN", help="A date, a duration such as 2d, or a relay's id.")] = None,
    author: Annotated[str | None, Option("--author", "--by", metavar="NAME", help="Only this agent's.")] = None,
    path: Annotated[str | None, Option("--path", metavar="PATH", help="Only those that touched this path.")] = None,
    limit: Limit = 20,
    summary: Annotated[bool, Option("--summary", help="Sum up this branch, or --since, in Markdown.")] = False,
) -> Reply:
    """List the shifts, newest first.

    Example: shiftkit log --since 2d --path billing/
    """
    if relay and since:
        raise BadInput(msg("give a relay's id or --since, not both"))
    if summary and (author or path):
        raise BadInput(msg("--summary takes no --author or --path"))
    if summary:
        return Reply.of(project.summary(since=relay or since))
    return Reply.of(project.log(since=relay or since, author=author, path=path, limit=limit))


def show(project: Project, id: Annotated[str, Argument(metavar="ID", autocompletion=complete_id())]) -> Reply:
    """Show any record, with its history.

    Example: shiftkit show f-7d2k
    """
    return Reply.of(project.show(id))


def check(
    project: Project,
    files: Annotated[list[str] | None, Argument(metavar="[FILE]...", help="Check only the notes in these.")] = None,
    strict: Annotated[bool, Option("--strict", help="Also exit 1 on an outdated note.")] = False,
    fix: Annotated[bool, Option("--fix", help="Put renamed paths and changed values into the notes.")] = False,
    base: Annotated[str | None, Option(metavar="REF", help="Report only what changed since this commit.")] = None,
    format: Annotated[str, Option(metavar="text|github", help="github prints workflow annotations.")] = "text",
    restore: Annotated[bool, Option("--restore", help="Append again the records that were removed.")] = False,
    void: Annotated[
        int | None, Option(metavar="LINE", help="The owner's: set aside a damaged line of the trail.")
    ] = None,
    quote: Quote = None,
) -> Reply:
    """Find notes that the code has made false; exit 1 on a problem. Also: doctor.

    Reads the files that agents load, such as AGENTS.md, and audits the state files. It needs no `init`.

    Example: shiftkit check --fix
    """
    result = project.check(
        *files or (), strict=strict, fix=fix, base=base, format=format, restore=restore, void=void, quote=quote
    )
    return Reply(result, result.lines, ok=result.ok)


def tidy(
    project: Project, dry_run: Annotated[bool, Option("--dry-run", help="Show the diff, and write nothing.")] = False
) -> Reply:
    """Move finished and old items out of STATUS.md, into a package.

    Example: shiftkit tidy --dry-run
    """
    return Reply.of(project.tidy(dry_run=dry_run))
