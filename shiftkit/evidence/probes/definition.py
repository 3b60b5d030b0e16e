"""The `[probes.NAME]` tables of `shiftkit.toml`, and asking for approval of their commands."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.messages import joined, msg
from shiftkit.base.text import clip, did_you_mean, shell_word, some_of
from shiftkit.base.trust import UNAPPROVED, Approvals
from shiftkit.workspace.settings import SETTINGS_FILE, Settings, schema


class Probe(NamedTuple):
    """`command` is the one for this platform; it is empty for a Windows-only probe elsewhere."""

    name: str
    command: str
    timeout: float = schema.PROBE_TIMEOUT.default
    when: tuple[str, ...] = schema.PROBE_WHEN.default
    inputs: tuple[str, ...] = schema.PROBE_INPUTS.default
    parallel: bool = schema.PROBE_PARALLEL.default


def load_probes(settings: Settings) -> tuple[Probe, ...]:
    """Every probe, in the order of the file."""
    return tuple(_probe(name, settings) for name in settings.names("probes"))


def _probe(name: str, settings: Settings) -> Probe:
    settings.require_probe(name)
    for_windows = settings[schema.PROBE_RUN_WINDOWS.of(name)].strip() if sys.platform == "win32" else ""
    return Probe(
        name=name,
        command=for_windows or settings[schema.PROBE_RUN.of(name)].strip(),
        timeout=settings[schema.PROBE_TIMEOUT.of(name)],
        when=settings[schema.PROBE_WHEN.of(name)],
        inputs=settings[schema.PROBE_INPUTS.of(name)],
        parallel=settings[schema.PROBE_PARALLEL.of(name)],
    )


def select(probes: Sequence[Probe], names: Sequence[str]) -> tuple[Probe, ...]:
    """The probes with these names, each once, in the order asked for."""
    known = {probe.name: probe for probe in probes}
    for name in names:
        if name not in known:
            listed = msg("; there is {names}", names=some_of(list(known), 6))
            hint = did_you_mean(name, list(known)) or (
                listed if known else msg("; add it: shiftkit probe add NAME COMMAND")
            )
            message = msg("{file} has no probe `{name}`{hint}", file=SETTINGS_FILE, name=clip(name, 60), hint=hint)
            raise BadInput(message, code="unknown_probe")
    return tuple(known[name] for name in dict.fromkeys(names))


def refuse_unapproved(root: Path, probes: Sequence[Probe]) -> None:
    """For a command that means nothing without its probes."""
    approvals = Approvals(root)
    if waiting := {p.name: p.command for p in probes if p.command and not approvals.has("run", p.command)}:
        raise Refused(how_to_approve(waiting.values(), approval_command(waiting)), code=UNAPPROVED)


def approval_command(names: Iterable[str]) -> str:
    listed = list(names)
    is_plain = listed[0] not in ("add", "run") and not any(name.startswith("-") for name in listed)
    return f"shiftkit probe {'' if is_plain else 'run -- '}{' '.join(map(shell_word, listed))}"


def how_to_approve(commands: Iterable[str], approve: str) -> str:
    return msg(
        "Not approved, so not run: {commands}. If the user agrees: `{approve}`",
        commands=joined(msg(", "), map(shown_command, commands)),
        approve=approve,
    )


def shown_command(command: str) -> str:
    """With nothing in it hidden from the reader, and nothing that ends its backticks."""
    is_plain = command.isprintable() and "`" not in command
    return "`$ {}`".format(command if is_plain else repr(command).replace("`", r"\x60"))
