"""The JSON object that a shell writes to a hook's stdin."""

import json
import os
import threading
from contextlib import suppress
from typing import Any

_PATIENCE_SECONDS = 1.0
_LIMIT = 16 << 20


def read_payload() -> dict[str, Any]:
    """Empty unless an object arrives in time. The pipe need not be closed after it."""
    payload: dict[str, Any] = {}
    if not os.isatty(0):
        # A thread, since Windows cannot wait on a pipe with a time limit.
        reader = threading.Thread(target=_read_into, args=(payload,), daemon=True)
        reader.start()
        reader.join(_PATIENCE_SECONDS)
    return dict(payload)


def _read_into(payload: dict[str, Any]) -> None:
    data = b""
    with suppress(OSError, RecursionError):
        while len(data) < _LIMIT and (chunk := os.read(0, 1 << 20)):
            data += chunk
            with suppress(ValueError):
                value = json.loads(data.decode(json.detect_encoding(data), "replace"))
                payload.update(value if isinstance(value, dict) else {})
                return


def folder_of(payload: dict[str, Any]) -> str:
    """Where the conversation works. Cursor runs a user's hooks from its own folder, and names the workspace."""
    roots = payload.get("workspace_roots")
    told = [payload.get("cwd"), *(roots if isinstance(roots, list) else ())]
    return next((folder for folder in told if isinstance(folder, str) and os.path.isdir(folder)), os.curdir)
