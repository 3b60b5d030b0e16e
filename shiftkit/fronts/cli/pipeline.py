"""`pipeline`."""

from typing import Annotated

from typer import Argument

from shiftkit.fronts.cli.common import Reply
from shiftkit.fronts.project import Project


def pipeline(
    project: Project,
    unit: Annotated[str | None, Argument(metavar="[UNIT]")] = None,
    stage: Annotated[str | None, Argument(metavar="[STAGE]")] = None,
) -> Reply:
    """Show each unit of work against each stage, from its files.

    With UNIT and STAGE, exit 0 only if that stage can start. Names may be globs.

    Example: shiftkit pipeline ep01 storyboard
    """
    found = project.pipeline(unit, stage)
    return Reply(found, found.lines, ok=found.ok)
