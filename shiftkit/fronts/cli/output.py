"""Printing: one JSON object or plain lines, or an error."""

import json
import sys
from collections.abc import Iterable
from typing import Any

from shiftkit.base.errors import ShiftkitError
from shiftkit.base.messages import Language
from shiftkit.base.secrets import mask
from shiftkit.base.text import one_line
from shiftkit.fronts.plain import plain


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


def print_error(error: ShiftkitError, say: Language, *, as_json: bool) -> None:
    lines = [one_line(line) for line in mask(say.render(error.message)).split("\n", 1)]
    if as_json:
        print_json({"error": {"code": error.code, "message": "\n".join(lines)}})
    print("shiftkit: " + "\n".join(lines), file=sys.stderr)


def show_progress(doing: str) -> None:
    """For a terminal only. It goes to stderr, so that stdout stays the answer."""
    print(f"… {one_line(doing)}", file=sys.stderr, flush=True)
