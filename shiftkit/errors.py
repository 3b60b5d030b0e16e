"""What can go wrong: errors stop a command, problems are reported and worked around."""

from typing import NamedTuple


class ShiftkitError(Exception):
    """A foreseen failure. The message says what is wrong, where, and what mends it."""

    exit_code = 1
    default_code = "error"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.default_code


class Refused(ShiftkitError):
    """The answer is no. Nothing was written."""

    exit_code = 1
    default_code = "refused"


class BadInput(ShiftkitError):
    """An argument or a file cannot be used as it is. Nothing was written."""

    exit_code = 2
    default_code = "bad_input"


class MachineError(ShiftkitError):
    """The machine is in the way: a lock time-out, or a full or read-only disk."""

    exit_code = 3
    default_code = "machine"


class Problem(NamedTuple):
    """Something wrong at a place in a file. A warning does not fail `check`."""

    file: str
    line: int
    message: str
    warning: bool = False

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {'warning: ' if self.warning else ''}{self.message}"
