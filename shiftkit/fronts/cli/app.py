"""The command tree. A command's module is imported only when that command runs."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from itertools import pairwise
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from shiftkit.base import phrases
from shiftkit.base.errors import BadInput, as_error
from shiftkit.base.messages import joined, msg
from shiftkit.base.text import did_you_mean, one_line
from shiftkit.base.version import __version__
from shiftkit.fronts.cli.common import Command, Group
from shiftkit.fronts.cli.typer_command import Translated, build, split_help
from shiftkit.fronts.output import print_error
from shiftkit.fronts.project import report_language

# For each heading of --help, the modules of this package and the commands that they define.
SECTIONS = {
    "Every day": {"shift": "init open relay"},
    "During a shift": {"shift": "context capture", "probes": "probe pipeline"},
    "Memory": {"facts": "fact", "memory": "search log show check tidy"},
    "Handoffs": {"handoffs": "offer inbox accept reject heartbeat complete verify revise fail cancel expire"},
    "The owner": {"board": "board", "decisions": "ask decide rule", "review": "review", "spend": "spend tier"},
    "The night": {"night": "night"},
    "Wiring": {"wiring": "setup guide mcp resolve", "probes": "trust"},
}
# Called by git and by the agent shells, not by people.
PLUMBING = {"wiring": "merge-driver hook"}
ALIASES = {"resume": "context", "doctor": "check"}

Loader = Callable[[], Command | Group]


def _load(module: str, name: str) -> Command | Group:
    """A command that would shadow a built-in ends in an underscore."""
    names = vars(import_module(f"shiftkit.fronts.cli.{module}"))
    found: Command | Group = names.get(f"{name}_") or names[name.replace("-", "_")]
    return found


def _loaders(*tables: Mapping[str, str]) -> dict[str, Loader]:
    return {name: partial(_load, module, name) for t in tables for module, names in t.items() for name in names.split()}


class _LazyGroup(Translated, TyperGroup):
    loaders: Mapping[str, Loader]
    default: str | None = None

    def list_commands(self, ctx: Any) -> list[str]:
        return list(self.loaders)

    def sections(self, ctx: Any) -> dict[str, list[str]]:
        return {msg("Commands"): list(self.loaders)}

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.loaders:
            return None
        found = self.loaders[cmd_name]()
        if not isinstance(found, Group):
            return build(cmd_name, found)
        text, epilog = split_help(found.help)
        group = _LazyGroup(name=cmd_name, help=text, epilog=epilog, rich_markup_mode=None)
        group.loaders = {name: partial(found.commands.__getitem__, name) for name in found.commands}
        group.default = found.default
        return group

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if self.default and not ctx.resilient_parsing and (not args or args[0] not in (*self.loaders, "--help", "-h")):
            args = [self.default, *args]
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if self.get_name(args[0]) not in self.loaders and not ctx.resilient_parsing:
            hint = did_you_mean(args[0], list(self.loaders)) or _see_help(ctx)
            raise BadInput(msg("no such command {name}{hint}", name=repr(args[0])[:40], hint=hint), code="usage")
        return super().resolve_command(ctx, [self.get_name(args[0]), *args[1:]])

    def get_name(self, typed: str) -> str:
        return typed if typed in self.loaders else ALIASES.get(typed, typed)


class _Root(_LazyGroup):
    loaders = _loaders(*SECTIONS.values(), PLUMBING)

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_loaders(*SECTIONS.values()))

    def sections(self, ctx: Any) -> dict[str, list[str]]:
        return {heading: list(_loaders(table)) for heading, table in SECTIONS.items()}

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for heading, names in self.sections(ctx).items():
            with formatter.section(heading):
                formatter.write_dl([(n, self.get_command(ctx, n).get_short_help_str(66)) for n in names])
        with formatter.section("Options"):
            formatter.write_dl([row for option in self.get_params(ctx) if (row := option.get_help_record(ctx))])

    def main(self, args: Sequence[str] | None = None, *rest: Any, **settings: Any) -> Any:
        """The one error boundary: whatever goes wrong becomes a line or two and an exit code."""
        words = list(sys.argv[1:] if args is None else args)
        options = words[: words.index("--") if "--" in words else None]
        choose = partial(report_language, _project_named(options))
        settings |= {"standalone_mode": False, "obj": choose}
        try:
            sys.exit(super().main(words or ["--help"], *rest, **settings) or 0)
        except typer.Abort:
            sys.exit(130)
        except Exception as failure:
            if os.environ.get("SHIFTKIT_DEBUG"):
                raise
            error = _usage_error(failure) if hasattr(failure, "format_message") else as_error(failure)
            print_error(error, choose(), as_json="--json" in options)
            sys.exit(error.exit_code)


def _project_named(words: list[str]) -> str | None:
    """Read from the words themselves, since the error may be that they cannot be parsed."""
    parts = (part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word]))
    return dict(pairwise(parts)).get("--project")


def _see_help(ctx: Any) -> str:
    return msg("; see `{command} --help`", command=ctx.command_path if ctx else "shiftkit")


def _usage_error(failure: Any) -> BadInput:
    """Typer keeps its usage errors in a private module, so they are known by their shape."""
    ctx = getattr(failure, "ctx", None)
    if ctx and ctx.parent is None and getattr(failure, "option_name", None) in ("--project", "--agent", "--json"):
        misplaced = msg("{option} goes after the command, as in `shiftkit open --json`", option=failure.option_name)
        return BadInput(misplaced, code="usage")
    return BadInput(joined("", [_parser_complaint(failure), _see_help(ctx)]), code="usage")


def _parser_complaint(failure: Any) -> str:
    """Worded here, so that they are translated. Typer's own account of a bad value stays as it is."""
    match type(failure).__name__:
        case "NoSuchOption" if failure.possibilities:
            near = phrases.names(sorted(failure.possibilities))
            return msg(
                "No such option: {option} (Possible options: {near})", option=one_line(failure.option_name), near=near
            )
        case "NoSuchOption":
            return msg("No such option: {option}", option=one_line(failure.option_name))
        case "MissingParameter" if failure.param:
            name, is_option = failure.param.get_error_hint(failure.ctx), failure.param.param_type_name == "option"
            return msg("Missing option {name}", name=name) if is_option else msg("Missing argument {name}", name=name)
        case "BadOptionUsage" if "requires" in failure.message:
            return msg("Option {option!r} requires an argument", option=failure.option_name)
        case "BadOptionUsage" if "does not take" in failure.message:
            return msg("Option {option!r} does not take a value", option=failure.option_name)
        case "BadParameter" if failure.param and "is not a valid" in failure.message:
            name, value = failure.param.get_error_hint(failure.ctx), failure.message.partition(" is not a valid")[0]
            return msg("Invalid value for {name}: {value} is not a number of the right kind", name=name, value=value)
        case "UsageError" if failure.message.startswith("Got unexpected extra"):
            return msg("Got unexpected extra arguments ({words})", words=failure.message.rpartition(" (")[2][:-1])
        case "UsageError" if failure.message.startswith("Missing command"):
            return msg("Missing command")
    return " ".join(failure.format_message().split()).rstrip(".")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"shiftkit {__version__}")
        raise typer.Exit


app = typer.Typer(
    cls=_Root,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@app.callback()
def _shiftkit(
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Let coding agents work in shifts: `init` once, `open` to start, `relay` to end."""
