"""Which shells a run of setup is about."""

import shutil
from collections.abc import Sequence
from contextlib import suppress

from shiftkit.base import phrases
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.text import did_you_mean
from shiftkit.setup.catalog import GENERIC, SHELLS
from shiftkit.setup.components import NAME, wiring
from shiftkit.setup.description import Shell
from shiftkit.setup.destination import Destination
from shiftkit.workspace.detect import detect


def named(names: Sequence[str]) -> list[Shell]:
    """A shell also goes by its title, as in `claude-code`."""
    titles = {shell.title.lower(): shell.name for shell in SHELLS.values()}
    names = list(dict.fromkeys(titles.get(name.lower().replace("-", " "), name.lower()) for name in names))
    for name in names:
        if name not in SHELLS:
            hint = did_you_mean(name, list(SHELLS)) or msg("; use one of {names}", names=phrases.names(SHELLS))
            raise BadInput(msg("no shell is called {name}{hint}", name=repr(name), hint=hint), code="unknown_shell")
    return [SHELLS[name] for name in names]


def found(destination: Destination) -> list[Shell]:
    """The shells that are running, on PATH, set up already, or have a folder in the project or at home."""
    running = detect(destination.env)
    home = destination._replace(scope="user")
    folders = {name for shell in SHELLS.values() if (name := shell.folder.user) and home.path(name).is_dir()}
    # Antigravity CLI's folder is inside Gemini CLI's, which then proves nothing.
    folders -= {name.rpartition("/")[0] for name in folders}
    wired = installed(destination)
    shells = [
        shell
        for shell in SHELLS.values()
        if shell in wired
        or (running and running.name == shell.name)
        or shell.folder.user in folders
        or (shell.folder.project and (destination.root / shell.folder.project).is_dir())
        or any(shutil.which(name, path=destination.env.get("PATH", "")) for name in (shell.name, *shell.also_runs_as))
    ]
    return shells or [GENERIC]


def installed(destination: Destination) -> list[Shell]:
    """The shells that have an entry of ours in a settings file that no other shell reads."""
    wired = [(shell, component) for shell in SHELLS.values() for component in wiring(destination, shell)]
    shells = {}
    for shell, component in wired:
        with suppress(ValueError, RecursionError):
            shared = any(other is not shell and theirs.name == component.name for other, theirs in wired)
            if not shared and component.edit.state(destination.peek(component.name)) not in ("missing", "foreign"):
                shells[shell.name] = shell
    return list(shells.values())


def misses_private(destination: Destination) -> bool:
    """Whether a run for the project leaves out hooks that a private install keeps in a file of its own."""
    if destination.scope != "project":
        return False
    private_files = (shell.hooks.file.private for shell in SHELLS.values() if shell.hooks)
    return any(f"{NAME} hook" in destination.peek(name) for name in private_files if name)
