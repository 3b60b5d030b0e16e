"""This working tree's own copy of its spending. Git can rewind the trail, and money does not come back."""

from collections.abc import Sequence

from shiftkit.base import times
from shiftkit.base.records import Record, in_order, maps_of, text_of, texts_of
from shiftkit.workspace.state import State

AUTHORIZE, RESERVE = "spend.authorize", "spend.reserve"
_FILE = "spend/journal.json"


def _load(state: State) -> tuple[list[Record], str]:
    """The mirrored records, and the id of the authorisation in force. A copied folder's journal is not ours."""
    saved = state.local.load(_FILE)
    records = maps_of(saved, "records")
    sound = all(text_of(record, key) for record in records for key in ("id", "at", "kind"))
    return (records, text_of(saved, "authorization")) if sound and saved.get("tree") == state.tree_tag else ([], "")


def _in_trail(state: State) -> list[Record]:
    return [record for record in state.trail.records if record["kind"].startswith("spend.")]


def in_sight(state: State) -> list[Record]:
    """The spending records of all working trees and of the journal, in order."""
    # The journal comes last, so that its version of a record outweighs an edited trail.
    return in_order([*(record for each in (*state.siblings, state) for record in _in_trail(each)), *_load(state)[0]])


def in_force(state: State) -> Record | None:
    """The authorisation that this very write makes, or else the journal's. One that is imported grants nothing."""
    mirrored, name = _load(state)
    here_and_now = (AUTHORIZE, state.tree_tag, times.stamp(state.now))
    new = [r for r in state.trail.added if (r["kind"], r.get("tree"), r["at"]) == here_and_now and r not in mirrored]
    return new[-1] if new else next((record for record in mirrored if record["id"] == name), None)


def rewound(state: State) -> list[Record]:
    """What git took out of the trail."""
    tracked = {record["id"] for record in _in_trail(state)}
    return [record for record in _load(state)[0] if record["id"] not in tracked]


def mirror(state: State, elsewhere: Sequence[Record] = ()) -> None:
    """Sync the journal. This ends a write: from here on the transition counts, whatever becomes of the trail.

    `elsewhere` is what a write in a sibling adds, which may settle an attempt of this working tree.
    """
    mirrored = _load(state)[0]
    records = in_order([*_in_trail(state), *elsewhere, *mirrored])
    known = {record["id"] for record in mirrored}
    own = {record["id"] for record in records if record.get("tree") == state.tree_tag}
    # Another working tree's settlement of our attempt counts too, and must survive a reset or that tree's removal.
    new = [each for each in records if each["id"] not in known and own & {each["id"], *texts_of(each, "of")}]
    if new and (mirrored or not elsewhere):
        granted = text_of(in_force(state) or {}, "id")
        state.local.save(
            _FILE, {"tree": state.tree_tag, "authorization": granted, "records": mirrored + new}, sync=True
        )
