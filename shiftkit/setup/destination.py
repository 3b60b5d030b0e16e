"""The folder that a scope installs into, and how a shell's paths land in it."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from shiftkit.base import trust
from shiftkit.setup.catalog import SHELLS
from shiftkit.setup.description import SetupScope


class Destination(NamedTuple):
    """Names are the paths in the shells' descriptions: relative to the project, or to the home folder."""

    root: Path
    home: Path
    scope: SetupScope
    env: Mapping[str, str]

    @property
    def base(self) -> Path:
        return self.home if self.scope == "user" else self.root

    def path(self, name: str) -> Path:
        """Where `name` is, with symlinks not yet followed."""
        if self.scope == "user":
            for shell in SHELLS.values():
                if (moved := self.env.get(shell.folder_variable)) and Path(name).is_relative_to(shell.folder.user):
                    return Path(moved, shell.folder_below, Path(name).relative_to(shell.folder.user)).absolute()
        return self.base / name

    def target(self, name: str) -> Path:
        """The file to write. A home folder's symlinks may lead anywhere; a project's must stay inside it."""
        return Path(os.path.realpath(self.path(name))) if self.scope == "user" else trust.inside(self.root, name)

    def shown(self, name: str) -> str:
        if self.scope != "user":
            return name
        path = self.path(name)
        return f"~/{path.relative_to(self.home).as_posix()}" if path.is_relative_to(self.home) else str(path)

    def peek(self, name: str) -> str:
        """A file's text for a look only: empty if it is not there or cannot be read."""
        path = self.path(name)
        try:
            data = path.read_bytes() if path.is_file() else b""
        except OSError:
            return ""
        return data.decode(json.detect_encoding(data), "replace")

    def names_in(self, folder: str, pattern: str) -> list[str]:
        top = self.path(folder)
        return sorted(f"{folder}/{path.relative_to(top).as_posix()}" for path in top.glob(pattern) if path.is_file())
