"""The `[probes.NAME]` tables of `shiftkit.toml`."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.errors import BadInput
from shiftkit.base.text import clip, did_you_mean, some_of
from shiftkit.settings import SETTINGS_FILE, Table

PROBE_KEYS = ("run", "run_windows", "timeout", "when", "inputs", "parallel")
OCCASIONS = ("open", "relay", "night")
DEFAULT_TIMEOUT = 120.0


class Probe(NamedTuple):
    """`command` is the one for this platform; it is empty for a Windows-only probe elsewhere."""

    name: str
    command: str
    timeout: float = DEFAULT_TIMEOUT
    when: tuple[str, ...] = OCCASIONS
    inputs: tuple[str, ...] = ()
    parallel: bool = False


def load_probes(settings: Table) -> tuple[Probe, ...]:
    """Every probe, in the order of the file."""
    tables = settings.table("probes")
    return tuple(_probe(name, tables.table(name)) for name in tables.values)


def _probe(name: str, table: Table) -> Probe:
    if not name.strip() or not name.isprintable():
        raise BadInput(
            f"{SETTINGS_FILE}: {name!r:.60} cannot name a probe; use a word such as `tests`", code="settings"
        )
    command, for_windows = table.text("run").strip(), table.text("run_windows").strip()
    if not command and not for_windows:
        raise BadInput(f'{SETTINGS_FILE}: [{table.name}] has no command; add run = "..."', code="settings")
    when = tuple(occasion.lower() for occasion in table.texts("when", OCCASIONS))
    for occasion in when:
        if occasion not in OCCASIONS:
            table.refuse("when", f"any of {', '.join(OCCASIONS)}", did_you_mean(occasion, OCCASIONS))
    return Probe(
        name=name,
        command=(for_windows or command) if sys.platform == "win32" else command,
        timeout=table.positive("timeout", DEFAULT_TIMEOUT),
        when=when,
        inputs=table.texts("inputs"),
        parallel=table.flag("parallel"),
    )


def select(probes: Sequence[Probe], names: Sequence[str]) -> tuple[Probe, ...]:
    """The probes with these names, each once, in the order asked for."""
    known = {probe.name: probe for probe in probes}
    for name in names:
        if name not in known:
            listed = f"there is {some_of(list(known), 6)}" if known else "add it: shiftkit probe add NAME COMMAND"
            hint = did_you_mean(name, list(known)) or f"; {listed}"
            raise BadInput(f"{SETTINGS_FILE} has no probe `{clip(name, 60)}`{hint}", code="unknown_probe")
    return tuple(known[name] for name in dict.fromkeys(names))
