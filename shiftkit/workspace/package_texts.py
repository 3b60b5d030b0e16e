"""Reading every package, of which a year leaves thousands."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress

from shiftkit.base import files
from shiftkit.base.errors import BadInput
from shiftkit.workspace.state import State


def package_texts(state: State, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Those of `State.package_files` that can be read, each with its text."""
    folder = state.path(state.paths.handoffs)
    for name in names:
        with suppress(BadInput):
            data = _plain_file(f"{folder}/{name.rpartition('/')[2]}") or files.read_bytes(state.path(name), name)
            if data is not None:
                yield name, files.decode(data, name).text


def _plain_file(path: str) -> bytes | None:
    """None for a link, a huge file and all else that needs the careful way, which takes four times as long."""
    with suppress(OSError):
        info = os.lstat(path)
        if stat.S_ISREG(info.st_mode) and info.st_size <= files.DOCUMENT_LIMIT:
            with open(path, "rb", buffering=0) as file:
                return file.readall()
    return None
