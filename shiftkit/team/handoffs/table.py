"""The life of a handoff, as data. The rules and the fold read this table, and the manual draws it."""

from datetime import timedelta
from typing import Literal, NamedTuple

Role = Literal["anyone", "offerer", "addressee", "receiver", "holder", "verifier"]
Phase = Literal["offered", "accepted", "completed", "verified", "rejected", "failed", "cancelled", "expired"]
Priority = Literal["urgent", "high", "normal", "low"]

ANY = "any"
OPEN = ("offered", "accepted", "completed")
# What `offer --again` passes on.
PASSABLE = ("expired", "failed", "rejected")
PRIORITIES: tuple[Priority, ...] = ("urgent", "high", "normal", "low")
OFFER_LASTS = timedelta(days=7)
LEASE = timedelta(hours=1)
FREE_REVISIONS = 2


class Move(NamedTuple):
    """A `receiver` is the addressee, or for an offer to anyone, all but the offerer.

    `lapsed` is true for a move that needs the time to be up, false for one that needs it not to be, else None.
    """

    name: str
    who: tuple[Role, ...]
    sources: tuple[str, ...]
    target: Phase
    lapsed: bool | None = None


MOVES = (
    Move("offer", ("anyone",), (), "offered"),
    Move("refresh", ("offerer",), ("offered",), "offered"),
    Move("accept", ("receiver",), ("offered",), "accepted", lapsed=False),
    Move("accept", ("receiver",), ("accepted",), "accepted", lapsed=True),
    Move("reject", ("addressee",), ("offered",), "rejected", lapsed=False),
    Move("heartbeat", ("holder",), ("accepted",), "accepted"),
    Move("complete", ("holder",), ("accepted",), "completed"),
    Move("fail", ("holder",), ("accepted",), "failed"),
    Move("verify", ("verifier",), ("completed",), "verified"),
    Move("revise", ("verifier",), ("completed",), "accepted"),
    Move("cancel", ("offerer", "holder"), OPEN, "cancelled"),
    Move("expire", ("anyone",), ("offered", "accepted"), "expired", lapsed=True),
)
TARGETS = {move.name: move.target for move in MOVES}


def move_for(name: str, phase: str) -> Move | None:
    return next((move for move in MOVES if move.name == name and phase in move.sources), None)
