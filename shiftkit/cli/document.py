"""`--input`: a command's parameters as one JSON or YAML document, since shells mangle quotes."""

import json
import re
import sys
from pathlib import Path
from typing import Any

import typer

from shiftkit.base.errors import BadInput
from shiftkit.base.text import clip, did_you_mean
from shiftkit.store import files

_NOT_IN_A_DOCUMENT = ("input_file", "project_folder", "as_json")


def _read(source: str) -> tuple[str, str]:
    if source != "-":
        file = files.read_text(Path(source), source)
        if file is None:
            raise BadInput(f"--input: {source} does not exist")
        return source, file.text
    data = sys.stdin.buffer.read(files.DOCUMENT_LIMIT + 1) if sys.stdin else b""
    if len(data) > files.DOCUMENT_LIMIT:
        raise BadInput("--input is larger than the limit of 2 MB", code="too_large")
    return "stdin", files.decode(data, "stdin").text


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return dict(pairs)


def _bare(text: str) -> str:
    """Without a Markdown fence around it, or `//` lines ahead of it. Each line keeps its number."""
    if fenced := re.fullmatch(r"(?s)(\s*)```\w*(\r?\n.*\n)```\s*", text):
        text = fenced[1] + fenced[2]
    return re.sub(r"\A(?:\s*+//.*)++", lambda found: "\n" * found[0].count("\n"), text)


def _parse(name: str, text: str) -> dict[str, Any]:
    try:
        value = json.loads(text, object_pairs_hook=_unique, parse_float=str, parse_constant=str)
    except (ValueError, RecursionError):
        from shiftkit.store import yaml

        try:
            value = yaml.load(text, prose=True)
        except yaml.YamlError as error:
            hint = "" if "the limit of" in str(error) else "; put text that holds `: ` or starts with a mark in quotes"
            raise BadInput(f"{name}:{error.line}: {error}{hint}") from None
    if not isinstance(value, dict):
        raise BadInput(f"{name} must be a JSON or YAML mapping, with the command's flags as its keys")
    return value


def _spelling(key: str) -> str:
    return key.strip().lstrip("-").lower().replace("-", "_").replace(" ", "_")


def _text(name: str, key: str, value: Any) -> str:
    if isinstance(value, dict) and len(value) == 1 and not isinstance(next(iter(value.values())), dict | list):
        # `- Fix: the thing` is a sentence to its writer and a mapping to YAML.
        return ": ".join("" if part is None else _text(name, key, part) for part in next(iter(value.items()))).strip()
    if isinstance(value, dict | list) or value is None:
        raise BadInput(f"{name}: `{key}` takes plain text; put it in quotes")
    return value if isinstance(value, str) else json.dumps(value)


def load_defaults(ctx: typer.Context, source: str) -> dict[str, Any]:
    """The document's values, by parameter name. A key is a flag's name, in the singular or the plural."""
    name, text = _read(source)
    known = {}
    for parameter in ctx.command.params:
        if parameter.name and parameter.name not in _NOT_IN_A_DOCUMENT:
            for spelling in map(_spelling, (*parameter.opts, parameter.name)):
                known[spelling] = parameter
    values: dict[str, Any] = {}
    for key, value in _parse(name, _bare(text)).items():
        spellings = (_spelling(key), _spelling(key).removesuffix("s"), f"{_spelling(key)}s")
        found = next((known[spelling] for spelling in spellings if spelling in known), None)
        if found is None or found.name is None:
            hint = (
                "; type a plain space after the colon" if ":" in key else did_you_mean(spellings[0][:80], list(known))
            )
            hint = hint or "; the keys are the flags that --help lists"
            raise BadInput(f"{name}: unknown key {key!r:.40}{hint}")
        key = clip(key, 40)
        if value is None:
            continue
        if found.multiple or found.nargs == -1:
            entries = value if isinstance(value, list) else [value]
            values.setdefault(found.name, []).extend(_text(name, key, entry) for entry in entries)
        elif found.name in values:
            raise BadInput(f"{name}: `{key}` is given twice")
        else:
            values[found.name] = _text(name, key, value)
    return values
