"""Whether a shell would bill per use, by its settings before a night and by its output during one."""

import json
import os
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from shiftkit.base import files
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, map_of, text_of
from shiftkit.night.headless import Ending, Headless, events_in, reset_of
from shiftkit.workspace.state import State

_NO_KEY = ("", "none", "oauth")
_OFF = ("", "0", "false", "no", "off", "none")
_CODEX_UNBILLED = ("", "openai", "ollama", "lmstudio")


def is_set(value: object) -> bool:
    return str(value).strip().lower() not in _OFF


def reasons_to_bill(state: State, command: str, shell: Headless) -> Iterator[str]:
    for key in (key for key in shell.api_keys if is_set(os.environ.get(key))):
        yield msg(
            "{key} is set, so {command} would bill per use; unset it, or pass --allow-api-key", key=key, command=command
        )
    for path, key in _in_claude_settings(state, shell) if command == "claude" else _in_codex_settings():
        yield msg(
            "{file} sets {key}, so {command} would bill per use; take it out, or pass --allow-api-key",
            file=path,
            key=key,
            command=command,
        )


def _in_claude_settings(state: State, shell: Headless) -> Iterator[tuple[Path, str]]:
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))
    for path in (home / "settings.json", *(state.root / ".claude" / f"settings{kind}.json" for kind in ("", ".local"))):
        settings = _table(path, json.loads)
        given = settings | map_of(settings, "env")
        yield from ((path, key) for key in (*shell.api_keys, "apiKeyHelper") if is_set(given.get(key)))


def codex_settings() -> tuple[Path, Record]:
    """Its folder, and the settings of the profile in use."""
    home = Path(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"))
    settings = _table(home / "config.toml", tomllib.loads)
    return home, settings | map_of(map_of(settings, "profiles"), text_of(settings, "profile"))


def _in_codex_settings() -> Iterator[tuple[Path, str]]:
    home, settings = codex_settings()
    provider = text_of(settings, "model_provider")
    uses_login = map_of(map_of(settings, "model_providers"), provider).get("requires_openai_auth")
    if provider not in _CODEX_UNBILLED and not uses_login:
        yield home / "config.toml", "model_provider"
    login = _table(home / "auth.json", json.loads)
    if login.get("OPENAI_API_KEY") and login.get("auth_mode") != "chatgpt":
        yield home / "auth.json", "OPENAI_API_KEY"


def _table(path: Path, parse: Callable[[str], Any]) -> Record:
    with suppress(ShiftkitError, ValueError, RecursionError):
        if (file := files.read_text(path, path.name)) and isinstance(found := parse(file.text), dict):
            return found
    return {}


class Meter:
    """Follows a round's log for Claude Code's word that it is spending money. `ending` is then why it must stop."""

    def __init__(self, log: Path, now: datetime) -> None:
        self._log, self._began, self._position = log, now, 0
        self.ending: Ending | None = None

    def read(self) -> Ending | None:
        with suppress(OSError), self._log.open("rb") as file:
            file.seek(position := self._position)
            whole = file.read().rpartition(b"\n")[0]
            for event in events_in(whole.decode("utf-8", "replace").split("\n")):
                self.ending = self.ending or self._billed(event)
            self._position = position + len(whole)
        return self.ending

    def _billed(self, event: Record) -> Ending | None:
        window = map_of(event, "rate_limit_info")
        if window.get("isUsingOverage") is True:
            reset = reset_of(window)
            # With no reset ahead, every further try would be paid for.
            ahead = reset if reset and reset > self._began else None
            return Ending("usage_limit", msg("usage credits"), resets_at=ahead)
        key = text_of(event, "apiKeySource")
        return None if key in _NO_KEY else Ending("failed", key)
