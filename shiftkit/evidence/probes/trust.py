"""`SHIFTKIT_TRUST=ask`: run only the commands that this user has approved in this repository.

Approvals are kept in the user's own folder, where nothing that comes with a clone can forge one.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from shiftkit.base.errors import Refused
from shiftkit.base.git.repository import Git
from shiftkit.base.messages import joined, msg
from shiftkit.base.quoting import shell_word
from shiftkit.base.text import one_line
from shiftkit.evidence.probes.definition import Probe
from shiftkit.workspace.settings import SETTINGS_FILE


def asks_first() -> bool:
    """A misspelt `ask` must not run everything."""
    return os.environ.get("SHIFTKIT_TRUST", "") not in ("", "all")


def unapproved(root: Path, probes: Iterable[Probe]) -> list[Probe]:
    return [probe for probe, mark in _marks(root, probes) if not os.path.exists(mark)]


def approve(root: Path, probes: Iterable[Probe]) -> None:
    """Where the user's folder is read-only, as in a sandbox, nothing is remembered."""
    for _, mark in _marks(root, probes):
        with suppress(OSError):
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()


def refuse_unapproved(root: Path, probes: Iterable[Probe]) -> None:
    """For a command that means nothing without its probes."""
    for probe in unapproved(root, probes):
        raise Refused(how_to_approve(probe.name, probe.command), code="unapproved")


def refuse_unasked(commands: Iterable[str]) -> None:
    """For the commands in the settings that are no probes, and so have no name to be approved by."""
    if asks_first() and (shown := [f"`{_shown(command)}`" for command in commands if command]):
        why = msg(
            "{file} would also run {commands}; if you trust that, run this command with SHIFTKIT_TRUST=all",
            file=SETTINGS_FILE,
            commands=joined(msg(", "), shown),
        )
        raise Refused(why, code="unapproved")


def approval_command(name: str) -> str:
    is_plain = name not in ("add", "run") and not name.startswith("-")
    return f"shiftkit probe {'' if is_plain else 'run -- '}{shell_word(name)}"


def how_to_approve(name: str, command: str) -> str:
    return msg(
        "Not approved, so not run. `{approve}` approves and runs: {run}",
        approve=approval_command(name),
        run=_shown(command),
    )


def _shown(command: str) -> str:
    """With nothing in it hidden from the reader."""
    return command if command == one_line(command) else repr(command)


def _marks(root: Path, probes: Iterable[Probe]) -> list[tuple[Probe, Path]]:
    if not asks_first():
        return []
    import hashlib

    here = Git(root).location
    project = here.common_dir / here.prefix if here else root
    folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "shiftkit/approved")
    keys = ((probe, os.fsencode(f"{project}\0{probe.command}")) for probe in probes if probe.command)
    return [(probe, folder / hashlib.sha256(key).hexdigest()) for probe, key in keys]
