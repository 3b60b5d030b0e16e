"""A handoff at one point of its life, and who is who in it."""

from datetime import datetime, timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.team.handoffs.table import ANY, LEASE, OFFER_LASTS, OPEN, PRIORITIES, Phase, Priority, Role
from shiftkit.workspace.identity import Party

KIND = "handoff."


def move_of(record: Record) -> str:
    return text_of(record, "kind").removeprefix(KIND)


def _duration(record: Record, key: str, default: timedelta) -> timedelta:
    seconds = record.get(key)
    if isinstance(seconds, int) and 0 < seconds <= times.LONGEST_DURATION.total_seconds():
        return timedelta(seconds=seconds)
    return default


class Handoff(NamedTuple):
    """`recorded` is the state by the records alone; `state(now)` also looks at the clock.

    `last` is the move that led here, `claim` the holder's accept, `inputs` the offer or its latest refresh, and
    `replaced` the claims that were taken over. `records` has every record, in order, and `heads` the ids of those that
    no move follows yet. `rivals` are claims that lost to `claim` in a merge, and it is `contested` until a move
    follows them all. `ignored` are moves that break the table.
    """

    offer: Record
    recorded: Phase
    last: Record
    inputs: Record
    claim: Record | None = None
    lease: timedelta = LEASE
    completion: Record | None = None
    revisions: tuple[Record, ...] = ()
    workers: frozenset[Party] = frozenset()
    replaced: tuple[str, ...] = ()
    records: tuple[Record, ...] = ()
    heads: tuple[str, ...] = ()
    rivals: tuple[Record, ...] = ()
    contested: bool = False
    ignored: tuple[Record, ...] = ()

    @classmethod
    def offered(cls, offer: Record) -> "Handoff":
        return cls(offer, "offered", offer, offer, lease=_duration(offer, "lease", LEASE))

    def after(self, record: Record, target: Phase) -> "Handoff":
        """The handoff once this move is made."""
        moved = self._replace(recorded=target, last=record, lease=_duration(record, "lease", self.lease))
        match move_of(record):
            case "refresh":
                return moved._replace(inputs=record)
            case "accept":
                replaced = (*self.replaced, self.claim["id"]) if self.claim else ()
                return moved._replace(claim=record, replaced=replaced, workers=self.workers | {Party.of(record)})
            case "complete":
                return moved._replace(completion=record, workers=self.workers | {Party.of(record)})
            case "revise":
                return moved._replace(revisions=(*self.revisions, record))
        return moved

    @property
    def id(self) -> str:
        return text_of(self.offer, "id")

    @property
    def summary(self) -> str:
        return text_of(self.offer, "summary")

    @property
    def offerer(self) -> Party:
        return Party.of(self.offer)

    @property
    def to(self) -> str:
        return text_of(self.offer, "to") or ANY

    @property
    def holder(self) -> Party | None:
        return Party.of(self.claim) if self.claim else None

    @property
    def claims(self) -> list[Record]:
        """The holder's claim, after those that it replaced."""
        return [record for record in self.records if record is self.claim or record["id"] in self.replaced]

    @property
    def verifier(self) -> str:
        """A named verifier who took the task itself leaves the checking to the offerer."""
        named = text_of(self.offer, "verifier")
        took_it = self.to == ANY and self.holder and self.holder.is_named(named)
        return named if named and not took_it else self.offerer.name

    @property
    def priority(self) -> Priority:
        return next((each for each in PRIORITIES if each == self.offer.get("priority")), "normal")

    @property
    def depends_on(self) -> tuple[str, ...]:
        return texts_of(self.offer, "depends_on")

    @property
    def is_open(self) -> bool:
        """True until a record closes it, even when its time is up."""
        return self.recorded in OPEN

    @property
    def until(self) -> datetime | None:
        """When the offer or the lease runs out."""
        since = times.parse_stamp(self.last["at"])
        if since and self.recorded == "offered" and not self.offer.get("no_expiry"):
            return since + _duration(self.offer, "expires_in", OFFER_LASTS)
        return since + self.lease if since and self.recorded == "accepted" else None

    def lapsed(self, now: datetime) -> bool:
        until = self.until
        return until is not None and now >= until

    def state(self, now: datetime) -> Phase:
        return "expired" if self.lapsed(now) else self.recorded

    def plays(self, party: Party, role: Role) -> bool:
        match role:
            case "offerer":
                return party.is_named(self.offerer.name)
            case "addressee":
                return self.to != ANY and party.is_named(self.to) and not party.same(self.offerer)
            case "receiver":
                return (self.to == ANY or party.is_named(self.to)) and not party.same(self.offerer)
            case "holder":
                # Two conversations of one name may share a working tree; the one that offered is not the holder.
                offered_it = bool(party.session and self.offerer.session) and party.same(self.offerer)
                return self.holder is not None and party.same_seat(self.holder) and not offered_it
            case "verifier":
                return party.is_named(self.verifier) and not self.worked_on_by(party)
        return True

    def claimed_by(self, party: Party) -> bool:
        return any(party.same_seat(Party.of(record)) for record in self.records if move_of(record) == "accept")

    def lost_by(self, party: Party) -> bool:
        return self.claimed_by(party) and not (self.holder and party.same_seat(self.holder))

    def worked_on_by(self, party: Party) -> bool:
        return self.plays(party, "holder") or any(party.same(worker) for worker in self.workers)
