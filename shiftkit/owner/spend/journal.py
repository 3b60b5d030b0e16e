"""This working tree's own copy of its spending. Git can rewind the trail, and money does not come back."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from shiftkit import times
from shiftkit.errors import Refused
from shiftkit.owner.spend.ledger import AUTHORIZE, Attempt, Budget, budget_of, fold_attempts
from shiftkit.store.records import Record, in_order, maps_of, text_of, texts_of
from shiftkit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from shiftkit.workspace.transaction import Transaction

JOURNAL = "spend/journal.json"


class Books(NamedTuple):
    """All spending in sight, in order. `budget` is None unless the journal holds this tree's authorisation."""

    records: list[Record]
    attempts: dict[str, Attempt]
    budget: Budget | None


def _journal(ws: Workspace) -> tuple[list[Record], str]:
    """The mirrored records, and the id of the authorisation in force. A copied folder's journal is not ours."""
    saved = ws.local.load(JOURNAL)
    records = maps_of(saved, "records")
    sound = all(text_of(record, key) for record in records for key in ("id", "at", "kind"))
    return (records, text_of(saved, "authorization")) if sound and saved.get("tree") == ws.tree_tag else ([], "")


def _in_trail(ws: Workspace) -> list[Record]:
    return [record for record in ws.trail.records if record["kind"].startswith("spend.")]


def _just_granted(ws: Workspace, mirrored: list[Record]) -> list[Record]:
    """An authorisation that this very write makes. One that is only being restored or imported grants nothing."""
    here_and_now = (AUTHORIZE, ws.tree_tag, times.stamp(ws.now))
    return [r for r in ws.trail.added if (r["kind"], r.get("tree"), r["at"]) == here_and_now and r not in mirrored]


def read_books(ws: Workspace) -> Books:
    mirrored, authorization = _journal(ws)
    # The journal comes last, so that its version of a record outweighs an edited trail.
    records = in_order([*(record for each in (*ws.siblings, ws) for record in _in_trail(each)), *mirrored])
    granted = _just_granted(ws, mirrored) or [each for each in mirrored if each["id"] == authorization]
    return Books(records, fold_attempts(records), budget_of(granted[-1]) if granted else None)


def mirror(ws: Workspace) -> None:
    """Sync the journal. This ends a write: from here on the step counts, whatever becomes of the trail."""
    mirrored, authorization = _journal(ws)
    known = {record["id"] for record in mirrored}
    # Another clone's settlement of our attempt counts too, and must survive a reset as well.
    own = {name for name, attempt in read_books(ws).attempts.items() if attempt.tree == ws.tree_tag}
    new = [
        record
        for record in _in_trail(ws)
        if record["id"] not in known and (record.get("tree") == ws.tree_tag or own & set(texts_of(record, "of")))
    ]
    granted = [record["id"] for record in _just_granted(ws, mirrored)]
    if new:
        value = {"tree": ws.tree_tag, "authorization": [authorization, *granted][-1], "records": mirrored + new}
        ws.local.save(JOURNAL, value, sync=True)


def _restore(tx: "Transaction") -> None:
    """Put back into the trail what git took out of it."""
    tracked = {record["id"] for record in _in_trail(tx.ws)}
    for record in _journal(tx.ws)[0]:
        if record["id"] not in tracked:
            tx.add(tx.ws.trail, record)


@contextmanager
def spending(ws: Workspace, key: str | None, request: object) -> Iterator["Transaction"]:
    """A write that starts from the journal. `SpendFeature` mirrors what it adds."""
    from shiftkit.workspace.transaction import write

    with write(ws, key=key, request=request) as tx:
        _restore(tx)
        if key is not None and tx.repeat is None:
            tx.repeat = next((record for record in ws.trail.added if record.get("key") == key), None)
            if tx.repeat and tx.repeat.get("request") != tx.keyed({})["request"]:
                raise Refused(f"the key {key!r:.60} was used with other content; use a new key", code="key_reused")
        yield tx
