"""What one write will do. Planning fills it in, and `commit` carries it out."""

from collections.abc import Callable, Sequence
from typing import Any

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.records import FORMAT_VERSION, Record, new_id, to_line
from shiftkit.base.secrets import refuse_credentials
from shiftkit.status.document import Document
from shiftkit.workspace.logs import packages
from shiftkit.workspace.logs.log_reader import RECORD_LIMIT
from shiftkit.workspace.state import State

_WORDS_KEPT = 12


class Changes:
    """`before` is the state as it was read. `state` is what it will be, and is a new value after each change."""

    def __init__(self, before: State) -> None:
        self.before = self.state = before
        # False for a write that only rewrites other files, and need not be able to read the notes.
        self.is_of_notes = False
        self.packages: dict[str, str] = {}
        # The bytes that each rewritten file was made from; None for a new file.
        self.originals: dict[str, bytes | None] = {}
        # Each is a `swaps.Swap`. They follow the records, so a write that has some must add a record.
        self.swaps: list[Sequence[object]] = []
        # Lines for the caller about what was done besides the command itself.
        self.remarks: list[str] = []
        # The record that an earlier call with this idempotency key made. Add nothing, and answer with it.
        self.repeat: Record | None = None
        self.key_fields: Record = {}
        # Slow work that follows the commit, once the lock is free.
        self.afterwards: list[Callable[[], None]] = []
        self.drafted: set[str] = set()

    @property
    def status(self) -> Document:
        return self.state.status

    @status.setter
    def status(self, document: Document) -> None:
        if document is not self.status:
            self.state = self.state.planned(status=document)

    def draft(self, kind: str, prefix: str, **fields: Any) -> Record:
        """A new record by the caller, not yet added. Empty fields are left out."""
        me, at = self.state.me, times.stamp(self.state.now)
        frame = {"v": FORMAT_VERSION, "id": new_id(prefix), "at": at, "by": me.name, "kind": kind}
        self.drafted.add(str(frame["id"]))
        given = fields | {"tree": me.tree, "session": me.session}
        return frame | {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in given.items()
            if value is not None and value is not False and value not in ("", [], (), {})
        }

    def add_to_trail(self, record: Record) -> Record:
        self.copy_in(trail=[_checked(record)])
        return record

    def add_to_facts(self, record: Record) -> Record:
        self.copy_in(facts=[_checked(record)])
        return record

    def copy_in(self, *, facts: Sequence[Record] = (), trail: Sequence[Record] = ()) -> None:
        """Add records as they are, such as those of another working tree."""
        plan = self.state.plan
        plan = plan._replace(facts=(*plan.facts, *facts), trail=(*plan.trail, *trail))
        # A ledger that was planned ahead of its record gives way to the record.
        self.state = self.state.under(plan._replace(ledger=None) if trail else plan)

    def keyed(self, record: Record) -> Record:
        """Make this the record that a repeat with the same idempotency key is answered with."""
        record.update(self.key_fields)
        return record

    def package(self, record: Record, text: str) -> str:
        """Give a record its package, before adding it. The record gains `package` and a digest of its `words`."""
        refuse_credentials(text)
        name = f"{self.state.paths.handoffs}/{packages.file_name(record)}"
        self.packages[name] = text
        record.update(package=name, words=packages.words_digest(text)[:_WORDS_KEPT])
        return name

    def rewrite(self, name: str, data: bytes, *, was: bytes | None) -> None:
        """Give any other file of the project new bytes, which were made from `was`.

        A log also gains the records that are added to it. A file that someone saves meanwhile is left as they saved it.
        """
        self.originals.setdefault(name, was)
        self.state = self.state.under(self.state.plan._replace(rewritten={**self.state.rewritten, name: data}))


def _checked(record: Record) -> Record:
    if len(to_line(record)) > RECORD_LIMIT:
        raise BadInput(msg("the text is larger than the limit of 1 MB for one record; name a file instead"))
    refuse_credentials(record)
    return record
