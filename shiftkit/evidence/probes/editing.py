"""Add a probe to the text of `shiftkit.toml`, leaving the rest as it is."""

from collections.abc import Sequence
from typing import Any

import tomlkit

from shiftkit.base.errors import BadInput
from shiftkit.base.files import newline_of
from shiftkit.base.messages import msg
from shiftkit.base.secrets import refuse_credentials
from shiftkit.evidence.probes.definition import load_probes
from shiftkit.workspace.settings import SETTINGS_FILE, Settings, parse_settings


def with_probe(
    before: str,
    name: str,
    command: str,
    *,
    when: Sequence[str] | None = None,
    timeout: float | None = None,
    inputs: Sequence[str] = (),
) -> str:
    """The settings with one more probe. An empty `when` means on demand only; None leaves the default."""
    refuse_credentials([name, command, when, inputs])
    seconds = int(timeout) if timeout and float(timeout).is_integer() else timeout
    occasions = None if when is None else list(when)
    given = {"run": command, "when": occasions, "timeout": seconds, "inputs": list(inputs) or None}
    values = {key: value for key, value in given.items() if value is not None}
    load_probes(Settings({"probes": {name: values}}))
    settings = parse_settings(before)
    if name in settings.names("probes"):
        said = {"file": SETTINGS_FILE, "name": name}
        raise BadInput(
            msg("{file} already has a probe `{name}`; edit it there, or pick another name", **said), code="exists"
        )
    wanted = {**settings.values, "probes": {**settings.values.get("probes", {}), name: values}}
    for edit in (_appended, _inserted):
        text = edit(before, name, values)
        if _reads_as(text, wanted):
            return text
    message = msg("`{name}` cannot be written to {file} as given; add it there by hand", name=name, file=SETTINGS_FILE)
    raise BadInput(message, code="settings")


def _appended(text: str, name: str, values: dict[str, Any]) -> str:
    """At the end, where it parts no comment from the table that it describes."""
    newline = newline_of(text)
    gap = "" if not text or text.endswith(newline * 2) else newline if text.endswith("\n") else newline * 2
    return text + gap + tomlkit.dumps({"probes": {name: values}}).replace("\n", newline)


def _inserted(text: str, name: str, values: dict[str, Any]) -> str:
    """For `probes = {...}`, which no later table may add to."""
    document: Any = tomlkit.parse(text)
    entry = tomlkit.inline_table()
    entry.update(values)
    document.setdefault("probes", {})[name] = entry
    return tomlkit.dumps(document)


def _reads_as(text: str, wanted: dict[str, Any]) -> bool:
    try:
        text.encode()
        return parse_settings(text).values == wanted
    except (BadInput, UnicodeEncodeError):
        return False
