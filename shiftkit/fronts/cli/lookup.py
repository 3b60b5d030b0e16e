"""`search`, `log` and `show`."""

from typing import Annotated

from typer import Argument, Option

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.fronts.cli.common import Reply, complete_id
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
) -> Reply:
    """List the shifts, newest first.

    Example: shiftkit log --since 2d --path billing/
    """
    if relay and since:
        raise BadInput(msg("give a relay's id or --since, not both"))
    return Reply.of(project.log(since=relay or since, author=author, path=path, limit=limit))


def show(project: Project, id: Annotated[str, Argument(metavar="ID", autocompletion=complete_id())]) -> Reply:
    """Show any record, with its history.

    Example: shiftkit show f-7d2k
    """
    return Reply.of(project.show(id))
