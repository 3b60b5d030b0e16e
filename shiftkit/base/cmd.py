"""What Windows' cmd does differently with a command and its output."""

import codecs
import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

_BUILT_IN = (
    "assoc break call cd chdir cls color copy date del dir echo endlocal erase exit for ftype goto if md mkdir mklink "
    "move path pause popd prompt pushd rd rem ren rename rmdir set setlocal shift start time title type ver verify vol"
)


def as_one_line(command: str) -> str:
    """cmd would run the first line alone, and call that a pass."""
    return " && ".join(filter(None, map(str.strip, command.split("\n"))))


def lacks_program(command: str, cwd: Path, env: Mapping[str, str]) -> bool:
    """Whether the first word names nothing that cmd can start. cmd then exits 1, as a failing check does."""
    first = re.match(r'[\s@(]*(?:"([^"]+)"|([^\s"&|<>()/,;=]+))', command)
    name = (first[1] or first[2]) if first else ""
    if (
        not name
        or "%" in name
        or "||" in command
        or name.lower().partition(".")[0].partition("\\")[0] in _BUILT_IN.split()
    ):
        return False
    folders = ("", *env.get("PATH", "").replace('"', "").split(os.pathsep))
    endings = ("", *env.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").split(";"))
    return not any(os.path.isfile(cwd / folder / (name + ending)) for folder in folders for ending in endings)


def console_encoding() -> str:
    """What programs that do not write UTF-8 write."""
    if sys.platform == "win32":
        import ctypes

        system = ctypes.windll.kernel32
        for page in (system.GetConsoleOutputCP(), system.GetOEMCP()):
            with suppress(LookupError):
                if page not in (0, 65001):
                    return codecs.lookup(f"cp{page}").name
    return "utf-8"


class MixedDecoder:
    """Reads UTF-8, and a line that is not UTF-8 in `other`. One command may start programs of both kinds."""

    def __init__(self, other: str) -> None:
        self._utf8 = codecs.getincrementaldecoder("utf-8")()
        self._other = codecs.getincrementaldecoder(other)("replace")
        self._is_other = False

    def decode(self, data: bytes) -> str:
        return "".join(map(self._part_of_line, data.splitlines(keepends=True)))

    def _part_of_line(self, data: bytes) -> str:
        if not self._is_other:
            try:
                return self._utf8.decode(data)
            except UnicodeDecodeError:
                data = self._utf8.getstate()[0] + data
                self._utf8.reset()
        self._is_other = not data.endswith((b"\n", b"\r"))
        return self._other.decode(data, final=not self._is_other)
