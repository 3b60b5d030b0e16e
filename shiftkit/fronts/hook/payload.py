"""The JSON object that a shell writes to a hook's stdin."""

import _thread
import json
import os

_PATIENCE_SECONDS = 1.0
_LIMIT = 16 << 20


def read_payload() -> dict[str, object]:
    """Empty unless an object arrives in time. The pipe need not be closed after it."""
    payload: dict[str, object] = {}
    if not os.isatty(0):
        # A thread, since Windows cannot wait on a pipe with a time limit; `_thread`, since it is loaded already.
        reading = _thread.allocate_lock()
        reading.acquire()

        def fill() -> None:
            payload.update(_read())
            reading.release()

        _thread.start_new_thread(fill, ())
        reading.acquire(timeout=_PATIENCE_SECONDS)
    return dict(payload)


def _read() -> dict[str, object]:
    data = b""
    while len(data) < _LIMIT:
        try:
            if not (chunk := os.read(0, 1 << 20)):
                break
            data += chunk
            if not chunk.rstrip(b" \t\r\n\0").endswith(b"}"):
                continue
            value = json.loads(data.decode(json.detect_encoding(data), "replace"))
        except ValueError:
            continue
        except (OSError, RecursionError):
            break
        return value if isinstance(value, dict) else {}
    return {}
