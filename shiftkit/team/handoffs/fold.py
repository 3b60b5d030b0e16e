"""Records to handoffs: one answer in every clone, however the lines were merged.

A move's `after` names the move it builds on, then any other ends that its writer saw and so settled. Moves made apart
leave several ends, of which the furthest counts.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from shiftkit.base.records import Record, in_order, texts_of
from shiftkit.team.handoffs.handoff import KIND, Handoff, move_of
from shiftkit.team.handoffs.table import move_for
from shiftkit.workspace.identity import Party


class Folded(Mapping[str, Handoff]):
    """Handoffs by id, oldest first, each folded when it is first asked for. Moves with no known offer are left out."""

    def __init__(self, records: Iterable[Record]) -> None:
        offers: dict[str, Record] = {}
        self._moves: dict[str, list[Record]] = {}
        self._folded: dict[str, Handoff] = {}
        for record in records:
            if record["kind"] == KIND + "offer":
                offers[record["id"]] = record
            elif record["kind"].startswith(KIND) and (about := texts_of(record, "of")):
                self._moves.setdefault(about[0], []).append(record)
        self.offers = dict(sorted(offers.items(), key=lambda pair: (pair[1]["at"], pair[0])))

    def __getitem__(self, name: str) -> Handoff:
        if name not in self._folded:
            self._folded[name] = _fold(self.offers[name], in_order(self._moves.get(name, ())))
        return self._folded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.offers)

    def __len__(self) -> int:
        return len(self.offers)

    def unless_verified_before(self, stamp: str) -> list[Handoff]:
        """Nothing follows a verification, so old ones need no folding to be ruled out."""

        def is_over(offer: Record) -> bool:
            judges = (offer["by"], offer.get("verifier"))
            moves = self._moves.get(offer["id"], ())
            return any(r["kind"] == KIND + "verify" and r["at"] < stamp and r["by"] in judges for r in moves)

        return [self[name] for name, offer in self.offers.items() if not is_over(offer)]


def _fold(offer: Record, moves: Sequence[Record]) -> Handoff:
    latest = offer["id"]
    reached = {latest: Handoff.offered(offer)}
    ends, ignored = {latest}, []
    for record in moves:
        # A move typed by hand, or one whose predecessor was reverted, follows the one before it in time.
        follows = [name for name in texts_of(record, "after") if name in reached] or [latest]
        before, latest = reached[follows[0]], record["id"]
        move = move_for(move_of(record), before.recorded)
        if move and any(before.plays(Party.of(record), role) for role in move.who):
            reached[latest] = before.after(record, move.target)
        else:
            reached[latest] = before
            ignored.append(record)
        ends = ends.difference(follows) | {latest}
    best = _best_end({name: reached[name] for name in sorted(ends)})
    handoff = reached[best]
    claims = (r for r in moves if move_of(r) == "accept" and r is not handoff.claim and r not in ignored)
    rivals = tuple(claim for claim in claims if handoff.claim and claim["id"] not in handoff.replaced)
    heads, contested = (best, *sorted(ends - {best})), any(reached[name].claim in rivals for name in ends)
    return handoff._replace(
        records=(offer, *moves), heads=heads, rivals=rivals, contested=contested, ignored=tuple(ignored)
    )


def _best_end(ends: dict[str, Handoff]) -> str:
    """First the furthest end of each claim, then the furthest claim; of equals, the claim with the lowest id."""
    by_claim: dict[str, list[str]] = {}
    for name, end in ends.items():
        by_claim.setdefault(end.claim["id"] if end.claim else "", []).append(name)
    furthest = {claim: max(names, key=lambda name: _within_claim(ends[name])) for claim, names in by_claim.items()}
    replaced = {claim for end in ends.values() for claim in end.replaced}
    return furthest[max(sorted(furthest), key=lambda claim: _among_claims(ends[furthest[claim]], claim in replaced))]


def _within_claim(end: Handoff) -> tuple[bool, bool, int, bool, bool, str]:
    state, rounds = end.recorded, len(end.revisions)
    return state == "verified", state == "cancelled", rounds, state == "completed", not end.is_open, end.last["at"]


def _among_claims(end: Handoff, replaced: bool) -> tuple[bool, bool, bool, bool, bool, bool]:
    """Work that was delivered, or is under way, counts for more than a claim that was given up."""
    state = end.recorded
    withdrawn = state == "cancelled" and end.plays(Party.of(end.last), "offerer")
    delivered = end.is_open and end.completion is not None and (state == "completed" or not replaced)
    under_way = state == "accepted" and not replaced
    claimed = state != "offered" and not replaced
    return state == "verified", withdrawn, delivered, state == "completed", under_way, claimed
