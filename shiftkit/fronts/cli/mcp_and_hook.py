"""`mcp` and `hook`: the commands that agent shells start."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from shiftkit.base.errors import MachineError
from shiftkit.base.messages import msg
from shiftkit.fronts.cli.common import Reply
from shiftkit.fronts.hook.entry import respond
from shiftkit.fronts.project import Project


def mcp(project: Project) -> Reply:
    """Serve the MCP tools on stdin and stdout.

    Needs the extra shiftkit[mcp]. `shiftkit setup` registers it with your agents.

    Example: shiftkit mcp --project ~/shop
    """
    if find_spec("mcp") is None or find_spec("mcp.server.mcpserver") is None:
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
