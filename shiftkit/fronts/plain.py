"""Results as plain JSON values, for the fronts."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from enum import Enum
from typing import Any

from shiftkit.base import times
from shiftkit.base.secrets import mask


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
    return times.stamp(value) if isinstance(value, datetime) else str(value)
