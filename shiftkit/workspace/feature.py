"""How an idea takes part in the loop without the loop importing it."""

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.records import Record

if TYPE_CHECKING:
    from shiftkit.workspace.changes import Changes
    from shiftkit.workspace.state import State

# A briefing's size, in characters.
DEFAULT_BUDGET = 9000


class Notice(NamedTuple):
    """One thing that is wrong or waiting."""

    urgency: Urgency
    code: str
    text: str


class BriefingSection(NamedTuple):
    """A list in the briefing, most needed entry first. `rest` says where the entries that do not fit are.

    `about` has the ids of the records that it tells, whose lines in the status file then need no telling.
    """

    title: str
    entries: Sequence[str]
    rest: str
    about: Sequence[str] = ()


_OfFact = Literal["current", "doubtful", "lapsed", "corrected", "retracted", "redacted"]
_OfHandoff = Literal["offered", "accepted", "completed", "verified", "rejected", "failed", "cancelled", "expired"]
_OfQuestionOrRule = Literal["open", "answered", "removed", "active", "pending", "replaced"]
_OfReview = Literal["PASS", "REVISE", "NEEDS_EVIDENCE", "NEEDS_DECISION"]
_OfGate = Literal["RULED", "SELF_REVIEW", "STALE", "MISSING", "LIMIT", "APPROVED"]
_OfAttempt = Literal["reserved", "submitted", "unknown", "settled", "refunded", "released"]
_OfNight = Literal["running", "ended", "adopted", "discarded"]
RecordState = _OfFact | _OfHandoff | _OfQuestionOrRule | _OfReview | _OfGate | _OfAttempt | _OfNight


class Shown(NamedTuple):
    """What `show` tells of a record: its `state` where it has one, and the records of its `history`, in order."""

    id: str
    kind: str
    state: RecordState | None
    text: str
    record: Record
    history: tuple[Record, ...]
    lines: tuple[str, ...]


class Feature:
    """Override what applies. A project that does not use a feature never loads it."""

    def findings(self, state: "State") -> Iterable[Finding]:
        """What is wrong or waiting, for the report and the briefing. Runs no probe and touches no network."""
        return []

    def audit(self, state: "State") -> Iterable[Finding]:
        """What `check` reports. It may read the whole of the logs."""
        return []

    def briefing(self, state: "State") -> list[BriefingSection]:
        return []

    def for_work(self, state: "State", work: str) -> list[BriefingSection]:
        """More for the briefing. `work` has the words and paths of what is in hand."""
        return []

    def next_work(self, state: "State") -> str | None:
        """What to do when no step is open, as a lazy message."""
        return None

    def held_steps(self, state: "State") -> Collection[str]:
        """The identities of the steps that wait for this feature."""
        return ()

    def for_owner(self, state: "State") -> int:
        """How many things wait for the owner. Runs at the end of every write."""
        return 0

    def before_payment(self, state: "State", item: str) -> list[str]:
        """Refuse a payment for this item, or return lines of warning."""
        return []

    def before_write(self, changes: "Changes") -> None:
        """Record what was typed into STATUS.md. Runs at the start of every write."""

    def after_write(self, changes: "Changes") -> None:
        """Bring STATUS.md up to date with the records. Runs at the end of every write."""

    def on_capture(self, changes: "Changes") -> None:
        """The caller has just captured or relayed."""

    def show(self, state: "State", record: Record) -> Shown | None:
        """None for a record that is not this feature's."""
        return None
