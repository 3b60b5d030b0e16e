"""Turn a command function into a Typer command, with the options that every command has, and its help."""

import inspect
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, get_args

import typer
from typer.core import TyperCommand

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language, msg
from shiftkit.fronts.cli.common import Command
from shiftkit.fronts.output import print_json, print_lines, show_progress
from shiftkit.fronts.project import Project
from shiftkit.workspace.roots import is_in_project

# Outside a project these would answer "none". The others start one, need none, or name what they cannot find.
_ASK_OF_A_PROJECT = {
    "": "decide inbox expire log search show tidy pipeline",
    "fact": "list",
    "rule": "list",
    "review": "check",
    "spend": "status",
    "night": "status report stop",
    "probe": "run",
}


class Translated:
    """Shows a command's help in the language that `ctx.obj` gives when it is called."""

    def sections(self, ctx: Any) -> dict[str, list[str]]:
        return {}

    def format_help(self, ctx: Any, formatter: Any) -> None:
        if ctx.obj is None or (say := ctx.obj()) is Language.EN:
            super().format_help(ctx, formatter)  # type: ignore[misc]
            return

        formatter.write("\n".join(help_page(self, ctx, say, self.sections(ctx))))


class _Command(Translated, TyperCommand):
    pass


def _is_typed_by_a_person() -> bool:
    """On Windows, NUL also calls itself a terminal; only a console has a mode."""
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True


def _load_input(ctx: typer.Context, source: str | None) -> str | None:
    if source is not None and not ctx.resilient_parsing:
        from shiftkit.fronts.cli.input_file import load_defaults

        ctx.default_map = load_defaults(ctx, source)
    return source


def _option(name: str, kind: Any, default: Any, *flags: str, **settings: Any) -> inspect.Parameter:
    annotation = Annotated[kind, typer.Option(*flags, **settings)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _shared_options(takes_input: bool) -> list[inspect.Parameter]:
    options = [
        _option(
            "project_folder", str | None, None, "--project", metavar="DIR", help="Default: the nearest project upward."
        ),
        _option(
            "agent_name",
            str | None,
            None,
            "--agent",
            metavar="NAME",
            help="Default: SHIFTKIT_AGENT, the shell, git's user.",
        ),
        _option("as_json", bool, False, "--json", help="Print one JSON object."),
    ]
    if takes_input:
        text = "Read the other options from a JSON or YAML file; - is stdin."
        settings = {"metavar": "FILE", "help": text, "is_eager": True, "callback": _load_input}
        options.insert(0, _option("input_file", str | None, None, "--input", **settings))
    return options


def _own_parameters(command: Command) -> Iterator[inspect.Parameter]:
    """The fields of `**options` are listed before the keyword-only parameters."""
    declared = list(inspect.signature(command).parameters.values())[1:]
    for each in sorted(declared, key=lambda each: each.kind is each.KEYWORD_ONLY):
        if each.kind is not each.VAR_KEYWORD:
            yield each.replace(kind=each.KEYWORD_ONLY)
            continue
        for name, kind in get_args(each.annotation)[0].__annotations__.items():
            default = False if get_args(kind)[0] is bool else None
            yield inspect.Parameter(name, each.KEYWORD_ONLY, default=default, annotation=kind)


def _with_document(ctx: typer.Context, arguments: dict[str, Any]) -> dict[str, Any]:
    """A repeatable flag adds to the document's list, where the parser would replace it."""
    for name, listed in (ctx.default_map or {}).items():
        source = ctx.get_parameter_source(name)
        if isinstance(listed, list) and source and source.name == "COMMANDLINE":
            arguments[name] = [*listed, *arguments[name]]
        elif isinstance(listed, list) and any(isinstance(entry, dict) for entry in listed):
            # The parser would make a text of a mapping.
            arguments[name] = listed
    return arguments


def _require_project(ctx: Any, project: Project) -> None:
    group = ctx.parent.command.name if ctx.parent.parent else ""
    if ctx.command.name in _ASK_OF_A_PROJECT.get(group, "").split() and not is_in_project(project.root):
        reason = msg(
            "{path} is in no project; give --project DIR, or see those below with `shiftkit board`", path=project.root
        )
        raise BadInput(reason, code="no_project")


def split_help(text: str) -> tuple[str, str | None]:
    """The help, and its example as an epilog that Typer does not wrap."""
    text, _, example = text.partition("\n\nExample:")
    return text, f"\b\nExample:{example}" if example else None


def build(name: str, command: Command) -> TyperCommand:
    def run(
        ctx: typer.Context,
        project_folder: str | None,
        agent_name: str | None,
        as_json: bool,
        input_file: str | None = None,
        **arguments: Any,
    ) -> None:
        project = Project(
            project_folder or ("." if "starts_here" in vars(command) else None),
            agent=agent_name,
            terminal=_is_typed_by_a_person(),
            progress=show_progress if sys.stderr.isatty() and sys.stdout.isatty() else None,
        )
        _require_project(ctx, project)
        reply = command(project, **{k: v for k, v in _with_document(ctx, arguments).items() if v is not None})
        if as_json:
            print_json(reply.value)
        elif reply.draw:
            reply.draw()
        else:
            print_lines(reply.lines)
        if not reply.ok:
            raise typer.Exit(1)

    context = inspect.Parameter("ctx", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=typer.Context)
    parameters = [context, *_own_parameters(command), *_shared_options("takes_input" in vars(command))]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    text, epilog = split_help(inspect.cleandoc(command.__doc__ or ""))
    single = typer.Typer(add_completion=False, rich_markup_mode=None)
    single.command(name, cls=_Command, help=text, epilog=epilog)(run)
    built = typer.main.get_command(single)
    assert isinstance(built, TyperCommand)
    return built


def paragraphs(text: str | None) -> list[str]:
    """Each paragraph of a help text is one message of the catalogue."""
    return [" ".join(paragraph.split()) for paragraph in (text or "").split("\n\n") if paragraph.strip()]


def help_page(command: Any, ctx: Any, say: Language, sections: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """`sections` has a group's commands under their headings."""
    yield say("Usage: {usage}", usage=" ".join((ctx.command_path, *command.collect_usage_pieces(ctx))))
    for paragraph in paragraphs(command.help):
        yield from ("", f"  {say.translated(paragraph)}")
    for heading, names in sections.items():
        rows = [(name, say.translated(paragraphs(command.get_command(ctx, name).help)[0])) for name in names]
        yield from _table(say("{heading}:", heading=say.translated(heading)), rows)
    described = (each for each in command.get_params(ctx) if each.help and not each.hidden)
    yield from _table(say("Options:"), [(each.get_help_record(ctx)[0], _meaning(each, say)) for each in described])
    if command.epilog:
        yield from ("", "  " + say("Example: {command}", command=command.epilog.partition("Example:")[2].strip()))


def _meaning(option: Any, say: Language) -> str:
    text = say.translated(" ".join(option.help.split()))
    if option.required:
        return say("{meaning} Required.", meaning=text)
    has_default = option.default not in (None, False, "") and isinstance(option.default, str | int | float)
    return say("{meaning} Default: {value}.", meaning=text, value=option.default) if has_default else text


def _table(heading: str, rows: Sequence[tuple[str, str]]) -> list[str]:
    width = min(max(len(name) for name, _ in rows), 26)
    return ["", heading, *(f"  {name:{width}}  {text}" for name, text in rows)]
