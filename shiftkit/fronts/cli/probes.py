"""`probe`, `probe add` and `pipeline`: how the project's own work stands."""

import re
from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Option

from shiftkit.base.messages import Language
from shiftkit.base.phrases import labelled, noted, word
from shiftkit.base.text import clip
from shiftkit.evidence.probes.definition import approval_command, how_to_approve
from shiftkit.evidence.probes.results import ProbeResult
from shiftkit.fronts.cli.common import Group, Reply, takes_input
from shiftkit.fronts.project import Project

_TAIL_LINES = 15


def _lines(result: ProbeResult, say: Language) -> Iterator[str]:
    how = say("reused: its inputs are unchanged") if result.reused else say("{count}s", count=f"{result.seconds:.1f}")
    yield say.render(noted(labelled(result.name, word(result.state)), how))
    if result.unapproved:
        yield "  " + say.render(how_to_approve([result.unapproved], approval_command([result.name])))
    if result.red:
        yield from (f"  {clip(line, 200)}" for line in result.tail.strip().splitlines()[-_TAIL_LINES:])
        if result.log:
            yield "  " + say("The whole log: {log}", log=result.log)


def _run(project: Project, names: Annotated[list[str] | None, Argument(metavar="[NAME]...")] = None) -> Reply:
    """Approve and run the probes named, or run all that are approved. Exit 1 if one is red or not approved.

    Example: shiftkit probe tests
    """
    results, say = project.probe(*names or ()), Language(project.language)
    none = say("No probes. Add one: `shiftkit probe add NAME COMMAND`")
    lines = [line for result in results for line in _lines(result, say)] or [none]
    return Reply({"probes": results}, lines, ok=not any(result.shuts_gate for result in results))


@takes_input
def _add(
    project: Project,
    name: Annotated[str, Argument(metavar="NAME")],
    command: Annotated[str, Argument(metavar="COMMAND")],
    when: Annotated[list[str] | None, Option(metavar="open|relay|night|never", help="Default: all three.")] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="Default: 120.")] = None,
    inputs: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Reuse a pass while these files are unchanged.")
    ] = None,
) -> Reply:
    """Add a probe to shiftkit.toml.

    Example: shiftkit probe add tests "pytest -q" --when relay --when night
    """
    typed = [part.strip() for each in when or () for part in re.split("[,，、]", each)]
    occasions = [occasion for occasion in typed if occasion != "never"] if typed else None
    is_added = project.add_probe(name, command, when=occasions, timeout=timeout, inputs=inputs or ())
    say = Language(project.language)
    line = say("Added probe {name}.", name=name) if is_added else say("Proposed probe {name}.", name=name)
    return Reply({"id": name, "name": name, "run": command}, [line])


probe = Group(
    "Run the project's checks: `probe [NAME]...`, or add one.\n\nExample: shiftkit probe tests",
    {"run": _run, "add": _add},
    default="run",
)


def trust(
    project: Project,
    files: Annotated[list[str] | None, Argument(metavar="[FILE]...")] = None,
    night: Annotated[bool, Option("--night", help="Approve all that shiftkit.toml has a night run.")] = False,
) -> Reply:
    """Approve ignored files that the notes name, or a night's commands.

    It holds for you, in this clone. An agent asks the user first.

    Example: shiftkit trust coverage.json
    """
    approved, say = project.trust(*files or (), night=night), Language(project.language)
    lines = [say("Approved: {what}", what=each) for each in approved] or [say("There is nothing to approve.")]
    return Reply({"approved": approved}, lines)


def pipeline(
    project: Project,
    unit: Annotated[str | None, Argument(metavar="[UNIT]")] = None,
    stage: Annotated[str | None, Argument(metavar="[STAGE]")] = None,
    confirm: Annotated[bool, Option("--confirm", help="This stale stage still holds for its new inputs.")] = False,
) -> Reply:
    """Show each unit of work against each stage, from its files.

    With UNIT and STAGE, exit 0 only if that stage can start. Names may be globs.

    Example: shiftkit pipeline ep01 storyboard
    """
    found = project.pipeline(unit, stage, confirm=confirm)
    return Reply(found, found.lines, ok=found.ok)
