"""Every handoff that this working tree knows of: in its own trail or elsewhere."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from functools import cached_property

from shiftkit.base import times
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, family_of, find, text_of, texts_of
from shiftkit.team.handoffs.fold import Folded
from shiftkit.team.handoffs.handoff import KIND, Handoff
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import exclusive
from shiftkit.workspace.state import State

FAMILY = "handoff"
NEWS_LASTS = timedelta(days=7)
_COPIES_LAST = timedelta(days=30)


class HandoffLedger:
    """A snapshot of one State: make a new one after a change, and under the lock.

    `fetched` are moves just read from the remote.
    """

    def __init__(self, state: State, fetched: Sequence[Record] = ()) -> None:
        self.state = state
        # Of two records with one id, the fold keeps the later.
        self.handoffs = Folded([*fetched, *state.known.of_family(FAMILY)])

    @cached_property
    def here(self) -> set[str]:
        """The ids that this tree's own trail holds."""
        return {record["id"] for record in self.state.trail.of_family(FAMILY)}

    @cached_property
    def recent(self) -> list[Handoff]:
        """All that can still be open or be news: what every `open` and every write looks at."""
        return self.handoffs.unless_verified_before(times.stamp(self.state.now - NEWS_LASTS))

    @property
    def live(self) -> list[Handoff]:
        return [each for each in self.recent if each.is_open and not each.lapsed(self.state.now)]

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
        """The package with the words that it was written with, from wherever it is so."""
        name = text_of(handoff.offer, "package")
        for source in (self.state.stored, *self.state.known.sources) if name.endswith(f"{handoff.id}.md") else ():
            try:
                file = source.read(name)
            except ShiftkitError:
                continue
            if file and self.state.is_as_written(handoff.offer, file.text):
                return file.text.replace("\r\n", "\n")
        return None


def adopt(changes: Changes, ledger: HandoffLedger, handoff: Handoff) -> None:
    """Copy what only a sibling or the remote holds, so that this trail stands alone once they are gone."""
    here = {record["id"] for record in changes.state.trail.of_family(FAMILY)}
    missing = [record for record in handoff.records if record["id"] not in here]
    changes.copy_in(trail=missing)
    name = text_of(handoff.offer, "package")
    if handoff.offer in missing and (text := ledger.package(handoff)) and not os.path.lexists(changes.state.path(name)):
        changes.packages[name] = text


def keep_copies(state: State, moves: Sequence[Record]) -> None:
    """So that a task does not look free after a switch of branch, a stash or a reset. No command fails for this."""
    with suppress(ShiftkitError), exclusive(state) as fresh:
        oldest = times.stamp(fresh.now - _COPIES_LAST)
        # A sandbox may keep us out of the repository's side log.
        for log in fresh.stored.side_logs:
            kept = [record for record in log.records if family_of(record) == FAMILY]
            live = {texts_of(record, "of") for record in kept if record["at"] >= oldest}
            with suppress(ShiftkitError):
                log.keep(moves, forget=(record for record in kept if texts_of(record, "of") not in live))
                return


def add_move(changes: Changes, ledger: HandoffLedger, handoff: Handoff, move: str, fields: Record) -> Record:
    adopt(changes, ledger, handoff)
    if move == "accept" and handoff.claim:
        fields = fields | {"replaces": handoff.claim["id"]}
    return changes.add_to_trail(changes.draft(KIND + move, "k", of=[handoff.id], after=handoff.heads, **fields))
