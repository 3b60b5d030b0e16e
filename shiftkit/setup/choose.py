"""Which shells a run of setup is about."""

import shutil
from collections.abc import Sequence
from contextlib import suppress

from shiftkit.base.errors import BadInput
from shiftkit.base.text import did_you_mean
from shiftkit.setup.pieces import wiring
from shiftkit.setup.site import Site
from shiftkit.shells.catalog import GENERIC, SHELLS
from shiftkit.shells.description import Shell
from shiftkit.shells.detect import detect


def named(names: Sequence[str]) -> list[Shell]:
    """A shell also goes by its title, as in `claude-code`."""
    titles = {shell.title.lower(): shell.name for shell in SHELLS.values()}
    names = list(dict.fromkeys(titles.get(name.lower().replace("-", " "), name.lower()) for name in names))
    for name in names:
        if name not in SHELLS:
            hint = did_you_mean(name, list(SHELLS)) or f"; use one of {', '.join(SHELLS)}"
            raise BadInput(f"no shell is called {name!r}{hint}", code="unknown_shell")
    return [SHELLS[name] for name in names]


def found(site: Site) -> list[Shell]:
    """The shells that are running, on PATH, set up already, or have a folder in the project or at home."""
    running = detect(site.env)
    home = site._replace(scope="user")
    wired = installed(site)
    shells = [
        shell
        for shell in SHELLS.values()
        if shell in wired
        or (running and running.name == shell.name)
        or (shell.folder.user and home.path(shell.folder.user).is_dir())
        or (shell.folder.project and (site.root / shell.folder.project).is_dir())
        or any(shutil.which(program, path=site.env.get("PATH", "")) for program in shell.programs)
    ]
    return shells or [GENERIC]


def installed(site: Site) -> list[Shell]:
    """The shells that have an entry of ours in a settings file that no other shell reads."""
    pieces = [(shell, piece) for shell in SHELLS.values() for piece in wiring(site, shell)]
    shells = {}
    for shell, piece in pieces:
        with suppress(ValueError, RecursionError):
            shared = any(other is not shell and theirs.name == piece.name for other, theirs in pieces)
            if not shared and piece.part.state(site.peek(piece.name)) != "missing":
                shells[shell.name] = shell
    return list(shells.values())
