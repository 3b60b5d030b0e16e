"""One thing that is wrong or waiting, as every check reports it."""

from collections.abc import Callable
from enum import IntEnum, auto
from typing import NamedTuple, Self

from shiftkit.base.errors import Place
from shiftkit.base.messages import Message


class Urgency(IntEnum):
    """The order of the report's middle lines, worst first."""

    BLOCKED = auto()
    OVERDUE = auto()
    DAMAGE = auto()
    INBOX = auto()
    RED_PROBE = auto()
    MONEY = auto()
    INTERRUPTED = auto()
    COLLISION = auto()
    DOUBT = auto()
    DRIFT = auto()
    NIGHT = auto()
    QUESTION = auto()
    RETURNED = auto()
    OTHERS = auto()
    HINT = auto()


class Finding(NamedTuple):
    """`message` puts the point first, since a crowded report cuts the end.

    `mend` is the command that mends it, quoted for the shell. It is shown after a message that does not name it.
    A `warning` does not fail `check`.
    """

    code: str
    urgency: Urgency
    message: str
    place: Place | None = None
    mend: str = ""
    warning: bool = False


class Listed(Message):
    """A message about one thing. In a notice, one sentence names all the things of its code."""

    sentence: Callable[[str], Message]
    name: str

    def __new__(cls, sentence: Callable[[str], Message], name: str) -> Self:
        said = sentence(name)
        message = str.__new__(cls, said)
        message.wording, message.sentence, message.name = said.wording, sentence, name
        return message
