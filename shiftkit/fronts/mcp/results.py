"""A tool's answer in its two forms. Claude Code and Codex show the model the structured one, so both are kept short."""

from collections.abc import Iterable
from typing import Any

from shiftkit.base.secrets import mask
from shiftkit.base.text import one_line
from shiftkit.fronts.plain import plain

_MOST_ENTRIES = 10
# These are the answer itself. Other lists only restate it, and a large project would make them any length.
_NEVER_CUT = ("lines", "facts")


def as_text(lines: Iterable[str]) -> str:
    """Each entry is one line, whatever went into it."""
    return "\n".join(mask(line if line.isprintable() else one_line(line)) for line in lines)


def structured(result: Any) -> dict[str, Any]:
    """What `--json` prints, with long lists cut. `omitted` then counts what each one lost."""
    omitted: dict[str, int] = {}

    def shorten(value: Any, path: str) -> Any:
        if isinstance(value, dict):
            return {key: shorten(entry, f"{path}.{key}".lstrip(".")) for key, entry in value.items()}
        if not isinstance(value, list):
            return mask(value) if isinstance(value, str) else value
        if len(value) > _MOST_ENTRIES and path not in _NEVER_CUT:
            omitted[path] = omitted.get(path, 0) + len(value) - _MOST_ENTRIES
            value = value[:_MOST_ENTRIES]
        return [shorten(entry, path) for entry in value]

    short: dict[str, Any] = shorten(plain(result), "")
    return short | ({"omitted": omitted} if omitted else {})
