"""`init`."""

from typing import Annotated

from typer import Option

from shiftkit.cli.common import Reply, starts_here
from shiftkit.project import Project


@starts_here
def init(
    project: Project,
    language: Annotated[str | None, Option(metavar="en|zh", help="The language of the new files.")] = None,
    private: Annotated[
        bool, Option("--private", help="Change no tracked file, for a repository you do not own.")
    ] = False,
) -> Reply:
    """Create the state files in this folder. Nothing is overwritten.

    Example: shiftkit init --language zh
    """
    return Reply.of(project.init(language=language, private=private))
