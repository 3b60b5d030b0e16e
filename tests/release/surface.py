"""The public surface as it is, and in surface.txt the part of it that a release's user docs showed."""

import ast
import asyncio
import importlib
import inspect
import typing
from functools import cache
from pathlib import Path

from mcp import Client

import shiftkit
from scripts.cli_reference import commands
from shiftkit.fronts.cli.app import ALIASES, PLUMBING
from shiftkit.fronts.mcp.server import Server

PINNED = Path(__file__).with_name("surface.txt")


def of_commands():
    yield from ((f"shiftkit {name}", "--help") for name in (*ALIASES, *PLUMBING["wiring"].split()))
    for path, command in commands():
        options = (each for each in command.params if each.param_type_name == "option")
        flags = (flag for option in options for flag in (*option.opts, *option.secondary_opts))
        yield from ((" ".join(("shiftkit", *path)), flag) for flag in flags)


@cache
def hints_of(annotated):
    """Also with the names that its module imports only for annotations."""
    nodes = ast.walk(ast.parse(inspect.getsource(inspect.getmodule(annotated))))
    imports = [(node.module, each.name) for node in nodes if isinstance(node, ast.ImportFrom) for each in node.names]
    late = {name: getattr(importlib.import_module(module), name, None) for module, name in imports}
    return typing.get_type_hints(annotated, localns=late)


def fields_of(hint):
    if hasattr(hint, "_fields"):
        for field, inner in hints_of(hint).items():
            yield from (field, *(f"{field}.{name}" for name in fields_of(inner)))
    for inner in typing.get_args(hint):
        yield from fields_of(inner)


def parameters_of(function):
    """`name` can be passed by name, and `@0` by position. One with `=` has a default."""
    for place, parameter in enumerate(list(inspect.signature(function).parameters.values())[1:]):
        if parameter.kind is parameter.VAR_KEYWORD:
            yield from (f"{key}=" for key in typing.get_args(hints_of(function)[parameter.name])[0].__annotations__)
        else:
            ways = [parameter.name] + [f"@{place}"] * (parameter.kind is not parameter.KEYWORD_ONLY)
            yield from ways
            yield from (f"{way}=" for way in ways if parameter.default is not parameter.empty)


def of_class(owner, path):
    for name, member in vars(owner).items():
        if name.startswith("_") and (name, owner) != ("__init__", shiftkit.Project):
            continue
        yield path, name
        if not isinstance(member, property):
            yield from ((f"{path}.{name} takes", parameter) for parameter in parameters_of(member))
            yield from ((f"{path}.{name} gives", field) for field in fields_of(hints_of(member).get("return")))
        elif (namespace := hints_of(member.fget)["return"]) is not str:
            yield from of_class(namespace, f"{path}.{name}")


async def of_tools():
    async with Client(Server(Path.cwd())) as client:
        tools = (await client.list_tools()).tools
    keys = [(f"tool {tool.name}", key) for tool in tools for key in tool.input_schema.get("properties", {})]
    return [*keys, *(("tools", tool.name) for tool in tools)]


def surface():
    exported = (("import", name) for name in shiftkit.__all__ if getattr(shiftkit, name))
    return {*exported, *of_commands(), *of_class(shiftkit.Project, "Project"), *asyncio.run(of_tools())}


def pinned():
    lines = (line.split(": ") for line in PINNED.read_text(encoding="utf-8").splitlines())
    return {(owner, name) for owner, names in lines for name in names.split()}
