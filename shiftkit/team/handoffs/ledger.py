"""Every handoff that this working tree knows of: its own, its siblings', and the copies kept outside the trails."""

import os
from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property

from shiftkit.base import files, times
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, find, text_of
from shiftkit.team.handoffs import copies
from shiftkit.team.handoffs.fold import Folded
from shiftkit.team.handoffs.handoff import KIND, Handoff
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.state import State

NEWS_LASTS = timedelta(days=7)


class Ledger:
    """A snapshot of one State: make a new one after a change, and under the lock.

    `fetched` are moves just read from the remote.
    """

    def __init__(self, state: State, fetched: Sequence[Record] = ()) -> None:
        self.state = state
        # Of two records with one id, the fold keeps the later: this tree's own.
        nearby = (record for tree in (*state.siblings, state) for record in tree.trail.records)
        self.handoffs = Folded([*copies.recalled(state), *fetched, *nearby])

    @cached_property
    def here(self) -> set[str]:
        """The ids that this tree's own trail holds."""
        return {record["id"] for record in self.state.trail.records if record["kind"].startswith(KIND)}

    @cached_property
    def recent(self) -> list[Handoff]:
        """All that can still be open or be news: what every `open` and every write looks at."""
        return self.handoffs.unless_verified_before(times.stamp(self.state.now - NEWS_LASTS))

    @cached_property
    def successors(self) -> dict[str, str]:
        """The id that each handoff was passed on as."""
        return {old: name for name, offer in self.handoffs.offers.items() if (old := text_of(offer, "again"))}

    def find(self, handoff_id: str) -> Handoff:
        offer = find(self.handoffs.offers.values(), handoff_id, msg("handoff"), "shiftkit inbox --all")
        return self.handoffs[offer["id"]]

    def current(self, handoff_id: str) -> Handoff | None:
        """The handoff, or what it has been passed on as."""
        handoff = self.handoffs.get(handoff_id)
        for _ in self.successors:
            if handoff is None or handoff.recorded == "verified" or handoff.id not in self.successors:
                break
            handoff = self.handoffs[self.successors[handoff.id]]
        return handoff

    def is_closed(self, handoff_id: str) -> bool:
        return handoff_id in self.handoffs and not self.handoffs[handoff_id].is_open

    def unmet(self, handoff: Handoff) -> dict[str, str]:
        """The state of each dependency that is not yet verified; `unknown` for one that this clone lacks."""
        found = ((name, self.current(name)) for name in handoff.depends_on)
        phases = ((each.id, each.state(self.state.now)) if each else (name, "unknown") for name, each in found)
        return {name: phase for name, phase in phases if phase != "verified"}

    def package(self, handoff: Handoff) -> str | None:
        """The package with the words that it was written with, from whichever working tree has it so."""
        name = text_of(handoff.offer, "package")
        for tree in (self.state, *self.state.siblings) if name.endswith(f"{handoff.id}.md") else ():
            try:
                file = files.read_text(tree.path(name), name)
            except ShiftkitError:
                continue
            if file and tree.is_as_written(handoff.offer, file.text):
                return file.text.replace("\r\n", "\n")
        return None


def adopt(changes: Changes, ledger: Ledger, handoff: Handoff) -> None:
    """Copy what only a sibling or the remote holds, so that this trail stands alone once they are gone."""
    here = {record["id"] for record in changes.state.trail.records}
    missing = [record for record in handoff.records if record["id"] not in here]
    changes.copy_in(trail=missing)
    name = text_of(handoff.offer, "package")
    if handoff.offer in missing and (text := ledger.package(handoff)) and not os.path.lexists(changes.state.path(name)):
        changes.packages[name] = text


def add_move(changes: Changes, ledger: Ledger, handoff: Handoff, move: str, fields: Record) -> Record:
    adopt(changes, ledger, handoff)
    if move == "accept" and handoff.claim:
        fields = fields | {"replaces": handoff.claim["id"]}
    return changes.add_to_trail(changes.draft(KIND + move, "k", of=[handoff.id], after=handoff.heads, **fields))
