"""How an idea takes part in the loop without the loop importing it."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from shiftkit.errors import Problem
from shiftkit.store.records import Record

if TYPE_CHECKING:
    from shiftkit.workspace.transaction import Transaction
    from shiftkit.workspace.workspace import Workspace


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


class Notice(NamedTuple):
    """One thing that is wrong or waiting. The point comes first, since a crowded report cuts the end."""

    urgency: Urgency
    code: str
    text: str


class Need(IntEnum):
    """The order of the briefing's parts."""

    ABOUT = auto()
    INBOX = auto()
    STEPS = auto()
    RULES = auto()
    PITFALLS = auto()
    WAITING = auto()
    FACTS = auto()
    FILES = auto()
    PROGRESS = auto()


class Part(NamedTuple):
    """A list in the briefing, most needed entry first. `rest` says where the entries that do not fit are."""

    need: Need
    title: str
    entries: Sequence[str]
    rest: str
    unlisted: int = 0


class Shown(NamedTuple):
    """What `show` tells of a record: its `state` where it has one, and the records of its `history`, in order."""

    id: str
    kind: str
    state: str | None
    text: str
    record: Record
    history: tuple[Record, ...]
    lines: tuple[str, ...]


class Feature:
    """Override what applies. A project that does not use a feature never loads it."""

    def notices(self, ws: "Workspace") -> list[Notice]:
        """For the report and the briefing. Runs no probe and touches no network."""
        return []

    def briefing(self, ws: "Workspace") -> list[Part]:
        return []

    def before_write(self, tx: "Transaction") -> None:
        """Book what was typed into STATUS.md. Runs at the start of every write."""

    def after_write(self, tx: "Transaction") -> None:
        """Bring STATUS.md up to date with the records. Runs at the end of every write."""

    def on_capture(self, tx: "Transaction") -> None:
        """The caller has just captured or relayed."""

    def problems(self, ws: "Workspace") -> list[Problem]:
        """For `check`."""
        return []

    def show(self, ws: "Workspace", record: Record) -> Shown | None:
        """None for a record that is not this feature's."""
        return None
