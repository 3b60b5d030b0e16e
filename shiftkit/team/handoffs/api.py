"""`project.handoffs`."""

from collections.abc import Callable, Sequence

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.messages import msg
from shiftkit.base.records import Record
from shiftkit.base.text import as_texts
from shiftkit.team.handoffs import checks, inbox
from shiftkit.team.handoffs.artifacts import git_position, pin, pinned, project_paths
from shiftkit.team.handoffs.handoff import Handoff
from shiftkit.team.handoffs.inbox import Inbox
from shiftkit.team.handoffs.ledger import HandoffLedger
from shiftkit.team.handoffs.moving import Prepare, Request, make_move
from shiftkit.team.handoffs.offering import Duration, Terms, filled, make_offer, seconds
from shiftkit.team.handoffs.results import ExpiredHandoffs, HandoffStep, answer
from shiftkit.team.handoffs.reviews import ask_again
from shiftkit.workspace.state import State


class Handoffs:
    """A unique prefix of a handoff's id will do. A duration is text such as `90m`, seconds, or a timedelta."""

    def __init__(self, read: Callable[[], State]) -> None:
        self._read = read

    def _move(self, request: Request, prepare: Prepare | None = None) -> HandoffStep:
        return answer(make_move(self._read(), request._replace(summary=request.summary.strip()), prepare))

    def offer(
        self,
        summary: str = "",
        *,
        to: str | None = None,
        acceptance: Sequence[str] = (),
        probes: Sequence[str] = (),
        artifacts: Sequence[str] = (),
        source_refs: Sequence[str] = (),
        read_first: Sequence[str] = (),
        outputs: Sequence[str] = (),
        scope: Sequence[str] = (),
        verifier: str | None = None,
        priority: str | None = None,
        depends_on: Sequence[str] = (),
        parent: str | None = None,
        expires_in: Duration | None = None,
        lease: Duration | None = None,
        no_expiry: bool = False,
        gate: str | None = None,
        tier: str | None = None,
        step: str | None = None,
        from_agent: str | None = None,
        again: str | None = None,
        refresh: str | None = None,
        idempotency_key: str | None = None,
    ) -> HandoffStep:
        """Offer a task to an agent, or to `any`.

        `step` is a fragment of the step that it does, which waits meanwhile and closes when this is verified.
        `again` passes an expired, failed or rejected handoff on; what is not given carries over.
        `refresh` takes an open offer's fingerprints anew; `artifacts` then replace its inputs.
        """
        state = self._read()
        if from_agent is not None:
            state = State(state.root, state.caller._replace(agent=from_agent))
        terms = Terms(
            *(summary, to, acceptance, probes, artifacts, source_refs, read_first, outputs, scope),
            *(verifier, priority, depends_on, parent, expires_in, lease, no_expiry, gate, tier),
            step,
        )
        if refresh is None:
            return answer(make_offer(state, terms, again, idempotency_key))
        if again or any(terms._replace(summary="", artifacts=())):
            reason = msg("--refresh takes only --summary and --artifact; for other terms, cancel it and offer anew")
            raise BadInput(reason)

        def retake(_: HandoffLedger, handoff: Handoff) -> Record:
            specs = project_paths(state, as_texts(artifacts)) or [each.spec for each in pinned(handoff.inputs)]
            return {"artifacts": pin(state, specs)} | git_position(state)

        request = Request("refresh", refresh, summary.strip(), idempotency_key, artifacts)
        return answer(make_move(state, request, retake))

    def accept(
        self,
        handoff_id: str,
        summary: str = "",
        *,
        allow_changed: bool = False,
        lease: Duration | None = None,
        idempotency_key: str | None = None,
    ) -> HandoffStep:
        """Claim an offer, or take over a claim whose lease ran out. `lines` has the package."""
        length = {"lease": seconds(lease)}
        request = Request("accept", handoff_id, summary, idempotency_key, [allow_changed, length])
        return self._move(request, lambda ledger, it: checks.for_accept(ledger, it, summary, allow_changed) | length)

    def reject(self, handoff_id: str, summary: str = "", *, idempotency_key: str | None = None) -> HandoffStep:
        """Turn down an offer that is addressed to the caller."""
        return self._move(Request("reject", handoff_id, summary, idempotency_key))

    def heartbeat(
        self, handoff_id: str, summary: str = "", *, lease: Duration | None = None, idempotency_key: str | None = None
    ) -> HandoffStep:
        """Renew the lease; with `lease`, for that long from now on."""
        length = {"lease": seconds(lease)}
        return self._move(Request("heartbeat", handoff_id, summary, idempotency_key, [length]), lambda *_: length)

    def complete(
        self,
        handoff_id: str,
        summary: str = "",
        *,
        artifacts: Sequence[str] = (),
        source_refs: Sequence[str] = (),
        idempotency_key: str | None = None,
    ) -> HandoffStep:
        """Hand the work to the verifier, with evidence. Promised outputs count as that.

        A review that sent this work back is requested again.
        """
        paths, references = as_texts(artifacts), filled(source_refs)
        request = Request("complete", handoff_id, summary, idempotency_key, [paths, references])
        step = self._move(request, lambda ledger, it: checks.for_complete(ledger, it, paths, references))
        return step._replace(lines=(step.lines[0], *ask_again(self._read(), step.id), *step.lines[1:]))

    def fail(self, handoff_id: str, summary: str = "", *, idempotency_key: str | None = None) -> HandoffStep:
        """Give the task up. The summary says which step failed and what is missing."""
        return self._move(Request("fail", handoff_id, summary, idempotency_key))

    def verify(
        self,
        handoff_id: str,
        summary: str = "",
        *,
        criteria: Sequence[int] = (),
        accept_all_criteria: bool = False,
        idempotency_key: str | None = None,
    ) -> HandoffStep:
        """Close it as a success. Probe criteria are run; `criteria` confirms the others by number, from 1."""
        request = Request("verify", handoff_id, summary, idempotency_key, [criteria, accept_all_criteria])
        return self._move(
            request, lambda ledger, it: checks.for_verify(ledger.state, it, criteria, accept_all_criteria)
        )

    def revise(
        self, handoff_id: str, summary: str = "", *, quote: str | None = None, idempotency_key: str | None = None
    ) -> HandoffStep:
        """Send the work back with the findings, by default a review's. A third round is the owner's to order."""
        request = Request("revise", handoff_id, summary, idempotency_key, [quote])
        return self._move(request, lambda ledger, it: checks.for_revise(ledger.state, it, summary, quote))

    def cancel(self, handoff_id: str, summary: str = "", *, idempotency_key: str | None = None) -> HandoffStep:
        """Close an open handoff without a result."""
        return self._move(Request("cancel", handoff_id, summary, idempotency_key))

    def expire(self, handoff_id: str, summary: str = "", *, idempotency_key: str | None = None) -> HandoffStep:
        """Make it final that an offer or a lease ran out."""
        return self._move(Request("expire", handoff_id, summary, idempotency_key))

    def expire_all(self, summary: str = "", *, idempotency_key: str | None = None) -> ExpiredHandoffs:
        """Expire every handoff whose time is up. One that moves on meanwhile is left alone."""
        state, done = self._read(), []
        for handoff in HandoffLedger(state).recent:
            key = idempotency_key and f"{idempotency_key}/{handoff.id}"
            if handoff.lapsed(state.now) or (key and handoff.last.get("key") == key):
                try:
                    done.append(self.expire(handoff.id, summary, idempotency_key=key))
                except Refused as refused:
                    if refused.code not in ("not_lapsed", "wrong_state"):
                        raise
        lines = tuple(move.lines[0] for move in done) or (state.say("Nothing has run out."),)
        return ExpiredHandoffs(tuple(move.id for move in done), lines)

    def inbox(self, *, all: bool = False, mermaid: bool = False) -> Inbox:
        """What waits for the caller, or with `all` for anyone. With `mermaid`, `lines` is the dependency graph."""
        return inbox.listing(self._read(), everyone=all or mermaid, mermaid=mermaid)
