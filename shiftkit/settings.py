"""`shiftkit.toml`: typed access to its tables. Each idea reads its own table."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from shiftkit.base.errors import BadInput
from shiftkit.base.text import did_you_mean
from shiftkit.store import files
from shiftkit.store.cache import Cache

SETTINGS_FILE = "shiftkit.toml"
_SIZE_LIMIT = 256 << 10
# The parser's time and memory grow with the square of a dotted key's length.
_DEEP_KEY = r"""(?m)(?:^|[{,])[ \t\[]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){32}"""


class Table:
    """One TOML table. A value of the wrong type is refused by its full name."""

    def __init__(self, values: Mapping[str, Any], name: str = "") -> None:
        self.values = values
        self.name = name

    def full_name(self, key: str) -> str:
        return f"{self.name}.{key}" if self.name else key

    def refuse(self, key: str, wanted: str, hint: str = "") -> NoReturn:
        raise BadInput(
            f"{SETTINGS_FILE}: `{self.full_name(key)}` must be {wanted}, not {self.values.get(key)!r:.60}{hint}",
            code="settings",
        )

    def table(self, key: str) -> "Table":
        value = self.values.get(key, {})
        if not isinstance(value, dict):
            self.refuse(key, f"a table, written [{self.full_name(key)}]")
        return Table(value, self.full_name(key))

    def text(self, key: str, default: str = "") -> str:
        value = self.values.get(key, default)
        if not isinstance(value, str):
            self.refuse(key, "text in quotes")
        return value

    def choice(self, key: str, choices: Sequence[str], default: str) -> str:
        value = self.text(key, default).lower()
        if value != default and value not in choices:
            self.refuse(key, f"one of {', '.join(choices)}", did_you_mean(value, choices))
        return value

    def texts(self, key: str, default: Sequence[str] = ()) -> tuple[str, ...]:
        """A list of texts; one text alone counts as a list of one."""
        value = self.values.get(key, list(default))
        value = [value] if isinstance(value, str) else value
        if not isinstance(value, list) or not all(isinstance(entry, str) for entry in value):
            self.refuse(key, "a list of texts in quotes")
        return tuple(value)

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.values.get(key, default)
        if not isinstance(value, bool):
            self.refuse(key, "true or false")
        return value

    def positive(self, key: str, default: float) -> float:
        """A finite number above zero, so that no limit can be read as unlimited."""
        value = self.values.get(key, default)
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < math.inf:
            self.refuse(key, "a number above zero")
        return float(value)


def parse_settings(text: str) -> Table:
    import tomllib

    too_deep = "is nested deeper than the limit"
    if len(text) > _SIZE_LIMIT:
        fault = f"is larger than the limit of {_SIZE_LIMIT >> 10} KB"
    elif text.count(".") >= 32 and re.search(_DEEP_KEY, text):
        fault = too_deep
    else:
        try:
            return Table(tomllib.loads(text))
        except ValueError as error:
            fault = f"is not valid TOML: {str(error).partition('; use sys.')[0]}"
        except RecursionError:
            fault = too_deep
    raise BadInput(f"{SETTINGS_FILE} {fault}", code="settings")


def load_settings(root: Path, cache: Cache | None = None) -> Table:
    """With a cache, an unchanged file does not cost the import of a TOML parser."""
    file = files.read_text(files.inside(root, SETTINGS_FILE), SETTINGS_FILE)
    if file is None:
        return Table({})
    cached = cache.get("settings") if cache else {}
    if cached.get("text") == file.text:
        return Table(cached["values"])
    table = parse_settings(file.text)
    if cache:
        # TOML's dates and times are not JSON; a file that has one is parsed every time.
        with suppress(TypeError, RecursionError):
            cache.put("settings", {"text": file.text, "values": table.values})
    return table
