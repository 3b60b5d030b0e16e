"""What can go wrong: errors stop a command, problems are reported and worked around."""

from typing import NamedTuple

from shiftkit.base.messages import Message, msg


class Place(NamedTuple):
    """A file of the project, and a line of it. Line 0 stands for the file as a whole."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class ShiftkitError(Exception):
    """A foreseen failure. The message says what is wrong, where, and what mends it.

    With a `place`, `reason` is the message as given and `message` has the place before it.
    """

    exit_code = 1
    default_code = "error"

    def __init__(self, message: str, *, code: str | None = None, place: Place | None = None) -> None:
        self.reason = message
        self.place = place
        self.message = placed(place, message)
        super().__init__(self.message)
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


def placed(place: Place | None, text: str) -> str:
    """`file:line: text`, in the form that editors follow."""
    return Message(lambda say: f"{place}: {say.render(text)}") if place else text


def as_error(failure: Exception) -> ShiftkitError:
    """Whatever escaped a command, in words for its caller."""
    if isinstance(failure, ShiftkitError):
        return failure
    if isinstance(failure, OSError):
        return MachineError(f"{failure.strerror or failure}: {failure.filename or ''}".rstrip(": "))
    if isinstance(failure, MemoryError):
        return MachineError(msg("the machine has too little memory for this command"), code="memory")
    if isinstance(failure, UnicodeError):
        return BadInput(msg("the text is not valid Unicode; pass it in a UTF-8 file with --input"), code="encoding")
    return MachineError(
        msg(
            "a fault in shiftkit ({fault}); run `shiftkit check`, and report it with the output of SHIFTKIT_DEBUG=1",
            fault=f"{type(failure).__name__}: {' '.join(str(failure).split())[:120]}",
        ),
        code="internal",
    )


class Problem(NamedTuple):
    """Something wrong at a place in a file. A warning does not fail `check`."""

    file: str
    line: int
    message: str
    warning: bool = False

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {'warning: ' if self.warning else ''}{self.message}"
