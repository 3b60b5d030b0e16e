"""`setup`, `resolve`, and the commands that agent shells and git start."""

from pathlib import Path
from typing import Annotated, Literal, TypedDict, Unpack

from typer import Argument, Option

from shiftkit.base.assets import template
from shiftkit.base.errors import MachineError
from shiftkit.base.git.repository import CONFLICT, MERGED
from shiftkit.base.messages import msg
from shiftkit.fronts.cli.common import Reply
from shiftkit.fronts.hook.entry import respond
from shiftkit.fronts.project import Project, report_language
from shiftkit.setup.catalog import SHELLS
from shiftkit.setup.components import can_serve
from shiftkit.setup.report import report
from shiftkit.workspace.merge.driver import merge_files


def _complete_shell(incomplete: str) -> list[tuple[str, str]]:
    return [(name, shell.title) for name, shell in SHELLS.items() if name.startswith(incomplete)]


class _Switches(TypedDict, total=False):
    user: Annotated[bool, Option("--user", help="Install into the home folder, for all projects.")]
    private: Annotated[bool, Option("--private", help="Change no tracked file.")]
    dry_run: Annotated[bool, Option("--dry-run", help="Show the diff and write nothing.")]
    check: Annotated[bool, Option("--check", help="Exit 1 if something is missing or outdated.")]
    remove: Annotated[bool, Option("--remove", help="Restore the files as they were.")]
    force: Annotated[bool, Option("--force", help="Also replace or remove what you have edited.")]
    agents: Annotated[bool, Option("--agents", help="Also install the reviewer and the tier agents.")]


def setup(
    project: Project,
    shells: Annotated[
        list[str] | None,
        Argument(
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


def guide(
    project: Project,
    topic: Annotated[Literal["decisions", "rules", "review", "spending", "pipeline", "tiers"], Argument()],
) -> Reply:
    """Print an agent's guide to one of the owner's controls.

    Example: shiftkit guide spending
    """
    text = template(report_language(project.root), f"guides/{topic}.md")
    return Reply({"text": text}, text.splitlines())


def mcp(project: Project) -> Reply:
    """Serve the MCP tools on stdin and stdout.

    Needs the extra shiftkit[mcp]. `shiftkit setup` registers it with your agents.

    Example: shiftkit mcp --project ~/shop
    """
    if not can_serve():
        raise MachineError(
            msg(
                "the MCP server needs the extra shiftkit[mcp]; reinstall with it, or add the SDK as in `pipx inject "
                "shiftkit 'mcp>=2.4,<3'`"
            ),
            code="no_mcp",
        )
    from shiftkit.fronts.mcp.stdio import serve

    serve(project.root, project._caller.agent)
    return Reply({}, [])


def hook(
    project: Project,
    shell: Annotated[str | None, Option(metavar="NAME", help="The shell whose settings hold this hook.")] = None,
) -> Reply:
    """Answer an agent shell's event, given as JSON on stdin.

    Example: shiftkit hook --shell claude
    """
    # `shiftkit.__main__` answers before Typer is loaded; this is for the help, and for callers of the Typer app.
    output = respond(shell, str(project.root), project._caller.agent)
    return Reply({"output": output}, [output] if output else [])


def resolve(project: Project) -> Reply:
    """Merge the state files after a git conflict.

    Stages what it resolves and touches no other file. Exits 1 when both sides changed the same text.

    Example: git merge feature || shiftkit resolve
    """
    result = project.resolve()
    return Reply(result, result.lines, ok=not result.conflicts)


def merge_driver(project: Project, base: Path, ours: Path, theirs: Path, path: Path) -> Reply:
    """Merge three versions of STATUS.md into OURS. Git calls this.

    Example: shiftkit merge-driver base.md ours.md theirs.md STATUS.md
    """
    conflicts = merge_files(base, ours, theirs, path)
    return Reply({"conflicts": conflicts}, [CONFLICT if conflicts else MERGED], ok=not conflicts)
