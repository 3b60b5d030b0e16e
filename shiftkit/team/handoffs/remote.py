"""A git remote as the arbiter among clones.

Each handoff has a ref outside the branches, whose commit message lists its moves. The remote moves a ref for only one
of the clones that expect its old value.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from shiftkit.base.errors import ShiftkitError
from shiftkit.base.git.remote import NotPublished, Remote, remote_of
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, texts_of, to_line
from shiftkit.team.handoffs.handoff import KIND
from shiftkit.team.handoffs.ledger import HandoffLedger, keep_copies
from shiftkit.workspace.logs.log_reader import parse_log
from shiftkit.workspace.settings import schema
from shiftkit.workspace.state import State


class Arbiter:
    """`moves` are those on the remote when it was last read or written."""

    def __init__(self, remote: Remote, handoff_id: str) -> None:
        self.remote = remote
        self.moves: list[Record] = []
        self.reachable = False
        self._id, self._commit = handoff_id, ""
        self._ref = "refs/shiftkit/handoffs/" + re.sub(r"[^\w-]", "_", handoff_id)

    def read(self) -> None:
        self.reachable = False
        commit = self.remote.tip(self._ref)
        if commit and commit != self._commit:
            self.moves = self._moves_in(self.remote.fetch_text(self._ref, commit))
        self._commit, self.reachable = commit, True

    def publish(self, moves: Sequence[Record]) -> None:
        """Put these moves on the remote, if no one has since it was read. Otherwise it is read again."""
        # The last move's random id keeps two clones from pushing the same commit.
        lines = [f"{moves[-1]['kind']} {self._id}", "", *(f"- {to_line(move, ascii_only=True)}" for move in moves), ""]
        try:
            self._commit = self.remote.push_text(self._ref, "\n".join(lines), onto=self._commit)
            self.moves = list(moves)
        except NotPublished:
            # A push that timed out may have arrived all the same.
            self.read()
            if not any(move["id"] == moves[-1]["id"] for move in self.moves):
                raise

    def _moves_in(self, text: str | None) -> list[Record]:
        lines = "".join(f"{line}\n" for line in (text or "").split("\n") if line.startswith("- {"))
        parsed = parse_log(lines.encode("utf-8", "replace"), self._ref)
        if text is None or parsed.damage:
            raise NotPublished(
                msg("{ref} on {remote} cannot be read and could hide a claim", ref=self._ref, remote=self.remote.name)
            )
        records = (entry.record for entry in parsed.entries)
        return [r for r in records if r["kind"].startswith(KIND) and texts_of(r, "of") == (self._id,)]


@contextmanager
def arbiter_for(state: State, handoff_id: str) -> Iterator[Arbiter]:
    with remote_of(state.git, state.settings[schema.SYNC_REMOTE], state.settings[schema.SYNC_TIMEOUT]) as remote:
        arbiter = Arbiter(remote, handoff_id)
        try:
            yield arbiter
        finally:
            if arbiter.moves:
                keep_copies(state, arbiter.moves)


def tell_of_renewal(state: State, handoff_id: str) -> None:
    """After a capture, which must never fail for this. A claim that the remote has given to another is left so."""
    with suppress(ShiftkitError), arbiter_for(state, handoff_id) as arbiter:
        arbiter.read()
        handoff = HandoffLedger(state.reread(), arbiter.moves).handoffs[handoff_id]
        if handoff.recorded == "accepted" and handoff.plays(state.me, "holder"):
            arbiter.publish(handoff.records[1:])
