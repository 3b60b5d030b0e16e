"""This working tree's own copy of its spending. Git can rewind the trail, and money does not come back."""

from collections.abc import Sequence

from shiftkit.base import times
from shiftkit.base.records import Record, family_of, in_order, texts_of
from shiftkit.workspace.state import State

AUTHORIZE, RESERVE = "spend.authorize", "spend.reserve"
_FAMILY = "spend"
# Only ever in the side log. It names the authorisation under which this working tree may spend.
_GRANT = "grant"


def _mirrored(state: State) -> list[Record]:
    return [record for record in state.stored.side_log.records if family_of(record) == _FAMILY]


def in_sight(state: State) -> list[Record]:
    """All known records of spending, in order."""
    # Our copies come last, so that their version of a record outweighs an edited trail.
    return in_order([*state.known.of_family(_FAMILY), *_mirrored(state)])


def in_force(state: State) -> Record | None:
    """The authorisation that this very write makes, or else the last one granted here. One that is imported is none."""
    mirrored, here_and_now = _mirrored(state), (AUTHORIZE, state.tree_tag, times.stamp(state.now))
    new = [r for r in state.trail.added if (r["kind"], r.get("tree"), r["at"]) == here_and_now and r not in mirrored]
    grants = [texts_of(record, "of") for record in state.stored.side_log.records if record["kind"] == _GRANT]
    return new[-1] if new else next((record for record in mirrored if (record["id"],) in grants[-1:]), None)


def rewound(state: State) -> list[Record]:
    """What git took out of the trail."""
    tracked = {record["id"] for record in state.trail.of_family(_FAMILY)}
    return [record for record in _mirrored(state) if record["id"] not in tracked]


def mirror(state: State, elsewhere: Sequence[Record] = ()) -> None:
    """This ends a write: from here on the transition counts, whatever becomes of the trail.

    `elsewhere` is what a write in a sibling adds, which may settle an attempt of this working tree.
    """
    mirrored = _mirrored(state)
    records = in_order([*state.trail.of_family(_FAMILY), *elsewhere, *mirrored])
    known = {record["id"] for record in mirrored}
    own = {record["id"] for record in records if record.get("tree") == state.tree_tag}
    # Another working tree's settlement of our attempt counts too, and must survive a reset or that tree's removal.
    new = [each for each in records if each["id"] not in known and own & {each["id"], *texts_of(each, "of")}]
    if new and (mirrored or not elsewhere):
        if granted := in_force(state):
            new.append(granted | {"id": f"{_GRANT}-{granted['id']}", "kind": _GRANT, "of": [granted["id"]]})
        state.stored.side_log.keep(new)
