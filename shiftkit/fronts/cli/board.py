"""`board`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from shiftkit.base import files
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.fronts.cli.common import Reply
from shiftkit.fronts.project import Project
from shiftkit.workspace.roots import has_state


def board(
    project: Project,
    folders: Annotated[
        list[str] | None, Argument(metavar="[FOLDER]...", help="Show the projects up to two levels below these.")
    ] = None,
    html: Annotated[str | None, Option(metavar="FILE", help="Write it as one page, with the details.")] = None,
    line: Annotated[bool, Option("--line", help="One short line, for a prompt.")] = False,
) -> Reply:
    """Show what waits for you, and where each project stands.

    It only reads, and runs no probe.

    Example: shiftkit board ~/code --html board.html
    """
    if html is not None and line:
        raise BadInput(msg("give --html or --line, not both"))
    if html is not None:
        return _write_page(project, folders or [], Path(html).expanduser())
    # A prompt is drawn in every folder.
    if line and not folders and not has_state(project.root):
        return Reply({"projects": []}, [])
    found = project.board(*folders or ())
    if line:
        from shiftkit.fronts.board import signs

        return Reply(found, [signs.line(found)])
    from shiftkit.fronts.board.terminal import draw

    return Reply(found, [], draw=partial(draw, found))


def _write_page(project: Project, folders: list[str], path: Path) -> Reply:
    if path.suffix.lower() not in (".html", ".htm") and (path.is_dir() or (path.is_file() and path.stat().st_size)):
        raise BadInput(msg("{path} exists, and is no page; give --html a name that ends in .html", path=path))
    found = project.board(*folders, html=True)
    with files.machine_errors(msg("cannot write {path}", path=path)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((found.html or "").encode())
    return Reply(found._replace(html=None), [found.language.render(msg("Wrote {path}", path=path))])
