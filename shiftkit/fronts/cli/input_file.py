"""`--input`: a command's parameters as one JSON or YAML document, since shells mangle quotes."""

import json
import re
import sys
from pathlib import Path
from typing import Any

import typer

from shiftkit.base import files
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.messages import msg
from shiftkit.base.text import clip, did_you_mean

_NOT_IN_A_DOCUMENT = ("input_file", "project_folder", "as_json")


def _read(source: str) -> tuple[str, str]:
    if source != "-":
        file = files.read_text(Path(source), source)
        if file is None:
            raise BadInput(msg("--input: {file} does not exist", file=source))
        return source, file.text
    data = sys.stdin.buffer.read(files.DOCUMENT_LIMIT + 1) if sys.stdin else b""
    if len(data) > files.DOCUMENT_LIMIT:
        raise BadInput(msg("--input is larger than the limit of 2 MB"), code="too_large")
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
        from shiftkit.base import yaml

        try:
            value = yaml.load(text, prose=True)
        except yaml.YamlError as error:
            reason = error.reason
            if "the limit of" not in reason:
                reason = msg("{problem}; put text that holds `: ` or starts with a mark in quotes", problem=reason)
            raise BadInput(reason, place=Place(name, error.line)) from None
    if not isinstance(value, dict):
        raise BadInput(msg("{file} must be a JSON or YAML mapping, with the command's flags as its keys", file=name))
    return value


def _spelling(key: str) -> str:
    return key.strip().lstrip("-").lower().replace("-", "_").replace(" ", "_")


def _text(name: str, key: str, value: Any) -> str:
    if isinstance(value, dict) and len(value) == 1 and not isinstance(next(iter(value.values())), dict | list):
        # `- Fix: the thing` is a sentence to its writer and a mapping to YAML.
        return ": ".join("" if part is None else _text(name, key, part) for part in next(iter(value.items()))).strip()
    if isinstance(value, dict | list) or value is None:
        raise BadInput(msg("`{key}` takes plain text; put it in quotes", key=key), place=Place(name))
    return value if isinstance(value, str) else json.dumps(value)


def _is_fact(entry: Any) -> bool:
    """A mapping with a fact's grounds, and not a sentence with a colon in it."""
    return isinstance(entry, dict) and ("text" in entry or len(entry) > 1)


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
                msg("; type a plain space after the colon")
                if ":" in key
                else did_you_mean(spellings[0][:80], list(known))
            )
            hint = hint or msg("; the keys are the flags that --help lists")
            raise BadInput(msg("unknown key {key}{hint}", key=repr(key)[:40], hint=hint), place=Place(name))
        key = clip(key, 40)
        if value is None:
            continue
        if found.multiple or found.nargs == -1:
            entries = value if isinstance(value, list) else [value]
            values.setdefault(found.name, []).extend(
                entry if found.name == "facts" and _is_fact(entry) else _text(name, key, entry) for entry in entries
            )
        elif found.name in values:
            raise BadInput(msg("`{key}` is given twice", key=key), place=Place(name))
        else:
            values[found.name] = _text(name, key, value)
    return values
