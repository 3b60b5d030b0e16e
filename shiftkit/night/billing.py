"""Where a shell would get a key that bills per use."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from shiftkit.base import files
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.messages import msg
from shiftkit.base.records import map_of, text_of
from shiftkit.night.headless import Headless, events_in
from shiftkit.workspace.state import State

_NO_KEY = ("", "none", "oauth")


def reasons_to_bill(state: State, command: str, shell: Headless) -> Iterator[str]:
    for key in (key for key in shell.api_keys if os.environ.get(key)):
        yield msg(
            "{key} is set, so {command} would bill per use; unset it, or pass --allow-api-key", key=key, command=command
        )
    for path in _claude_settings(state) if command == "claude" else ():
        settings = None
        with suppress(ShiftkitError, ValueError, RecursionError):
            settings = json.loads((files.read_text(path, path.name) or files.TextFile("{}")).text)
        given = settings | map_of(settings, "env") if isinstance(settings, dict) else {}
        for key in filter(given.get, (*shell.api_keys, "apiKeyHelper")):
            yield msg(
                "{file} sets {key}, so {command} would bill per use; take it out, or pass --allow-api-key",
                file=path,
                key=key,
                command=command,
            )


def _claude_settings(state: State) -> list[Path]:
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))
    return [home / "settings.json", *(state.root / ".claude" / f"settings{kind}.json" for kind in ("", ".local"))]


def key_used(log: Path) -> str:
    """The source of the key that Claude Code says it ran with, wherever that was set."""
    with suppress(OSError), log.open(encoding="utf-8", errors="replace") as lines:
        starts = events_in(line for line in lines if '"apiKeySource"' in line)
        return next((source for event in starts if (source := text_of(event, "apiKeySource")) not in _NO_KEY), "")
    return ""
