"""Results as the fronts give them out: JSON values or plain lines, or an error. Credentials are masked here."""

import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from enum import Enum
from pathlib import Path
from typing import Any

from shiftkit.base import times
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.messages import Language, asked_language
from shiftkit.base.secrets import mask
from shiftkit.base.text import one_line

_HEAD_BYTES = 4000


def plain(value: Any) -> Any:
    """A named tuple becomes an object, a time ISO 8601 in UTC, and a decimal or a path a string.

    A credential that someone typed into a file is masked.
    """
    if isinstance(value, Enum):
        return value.value if isinstance(value, str) else value.name.lower()
    if isinstance(value, str):
        return mask(value)
    if value is None or isinstance(value, int | float):
        return value
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Mapping):
        return {str(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [plain(entry) for entry in value]
    if isinstance(value, timedelta):
        return value.total_seconds()
    return times.stamp(value) if isinstance(value, datetime) else mask(str(value))


def print_json(value: Any) -> None:
    text = json.dumps(plain(value), ensure_ascii=False)
    # Escape the few characters that would split the line or steer a terminal.
    if not text.isprintable():
        text = "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in text)
    print(text, flush=True)


def print_lines(lines: Iterable[str]) -> None:
    print(mask("".join(f"{_flattened(line)}\n" for line in lines)), end="", flush=True)


def _flattened(line: str) -> str:
    """One line, whatever text went into it. Its indent stays."""
    if line.isprintable():
        return line
    return " " * (len(line) - len(line.lstrip(" "))) + one_line(line)


def likely_language(folder: Path) -> Language:
    """Where the project cannot be read: SHIFTKIT_LANG, or how much of the nearest STATUS.md is Chinese."""
    if asked := asked_language():
        return asked
    with suppress(OSError, StopIteration):
        paths = (each / "STATUS.md" for each in (folder.resolve(), *folder.resolve().parents))
        with next(path for path in paths if path.is_file()).open("rb") as file:
            letters = list(filter(str.isalpha, file.read(_HEAD_BYTES).decode(errors="ignore")))
        if 4 * sum("\u4e00" <= letter <= "\u9fff" for letter in letters) > len(letters):
            return Language.ZH
    return Language.EN


def print_error(error: ShiftkitError, say: Language, *, as_json: bool) -> None:
    lines = [one_line(line) for line in mask(say.render(error.message)).split("\n", 1)]
    if as_json:
        print_json({"error": {"code": error.code, "message": "\n".join(lines)}})
    print("shiftkit: " + "\n".join(lines), file=sys.stderr)


def show_progress(doing: str) -> None:
    """For a terminal only. It goes to stderr, so that stdout stays the answer."""
    print(f"… {one_line(doing)}", file=sys.stderr, flush=True)
