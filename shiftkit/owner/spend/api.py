"""`project.spending`."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.text import as_texts
from shiftkit.owner.decisions.api import Asked, asked
from shiftkit.owner.review.gate import require_open
from shiftkit.owner.spend import ledger
from shiftkit.owner.spend.amounts import Amount, parse, spell
from shiftkit.owner.spend.booking import add_authorization, add_reservation, add_step, check_retries, spending
from shiftkit.owner.spend.proposal import add_proposal, answer_proposals
from shiftkit.owner.spend.statement import Booking, Statement, as_booking, read_books, statement
from shiftkit.owner.wording import required
from shiftkit.store.records import text_of
from shiftkit.workspace.authority import owner_authority, refuse_at_night
from shiftkit.workspace.transaction import Transaction, write
from shiftkit.workspace.workspace import Workspace


class Authorized(NamedTuple):
    id: str
    limit: str
    unit: str
    left: str
    lines: tuple[str, ...]


class _Reservation(NamedTuple):
    item: str
    cost: Decimal
    kind: str | None
    gate: str | None
    quote: str | None


class Spending:
    """Amounts are given as text, whole numbers or `Decimal`."""

    def __init__(self, workspace: Callable[[], Workspace]) -> None:
        self._workspace = workspace

    def propose(
        self,
        item: str,
        *,
        quantity: str,
        model: str,
        estimate: Amount,
        unit: str,
        retries: int = ledger.RETRIES,
        limit: Amount | None = None,
        why: str | None = None,
        due: str | None = None,
        idempotency_key: str | None = None,
    ) -> Asked:
        """Ask the owner for `limit` more, which defaults to the estimate for the whole quantity."""
        check_retries(retries)
        cost = parse(estimate, "--estimate")
        most = cost if limit is None else parse(limit, "--limit")
        if most < cost:
            raise BadInput(f"--limit {spell(most)} is below the estimate of {spell(cost)}")
        request = [item, quantity, model, cost, unit, retries, most, why, due]
        with write(self._workspace(), key=idempotency_key, request=request) as tx:
            record = tx.repeat or add_proposal(
                tx,
                required(item, "the item"),
                quantity=required(str(quantity), "--quantity"),
                model=required(model, "--model"),
                estimate=cost,
                limit=most,
                unit=required(unit, "--unit"),
                retries=retries,
                why=why,
                due=due,
            )
            return asked(tx, tx.keyed(record) if record in tx.ws.trail.added else record)

    def authorize(
        self,
        limit: Amount,
        unit: str,
        *,
        retries: int = ledger.RETRIES,
        quote: str | None = None,
        idempotency_key: str | None = None,
    ) -> Authorized:
        """Set this working tree's limit, earlier spending included."""
        ws, amount, unit = self._workspace(), parse(limit, "--limit"), required(unit, "--unit")
        check_retries(retries)
        authority = owner_authority(ws, "authorise spending", quote)
        with spending(ws, idempotency_key, [amount, unit, retries, quote]) as tx:
            record = tx.repeat
            if record is None:
                record = tx.keyed(add_authorization(tx, amount, unit, retries, **authority))
                answer_proposals(tx, amount, unit, authority)
            found = statement(ws, read_books(ws))
            lines = (ws.say("Authorised ", "已授权 ") + record["id"], found.lines[0], *tx.remarks)
            return Authorized(record["id"], text_of(record, "limit"), unit, found.left, lines)

    def reserve(
        self,
        item: str,
        cost: Amount,
        *,
        kind: str | None = None,
        gate: str | None = None,
        quote: str | None = None,
        idempotency_key: str | None = None,
    ) -> Booking:
        """Hold the cost before paying. `kind` defaults to `first`, then `retry`; `human` needs the owner's word."""
        wanted = _Reservation(required(item, "the item"), parse(cost, "--cost"), kind, gate, quote)
        return _reserve(self._workspace(), wanted, idempotency_key)[0]

    def submitted(self, attempt: str, task: str, *, idempotency_key: str | None = None) -> Booking:
        """The provider has taken it, as this task."""
        return self._step(attempt, "submitted", idempotency_key, task=required(task, "--task"))

    def unknown(self, attempt: str, *, idempotency_key: str | None = None) -> Booking:
        """It may or may not have reached the provider. The cost stays held."""
        return self._step(attempt, "unknown", idempotency_key)

    def settle(self, attempt: str, charge: Amount, *, idempotency_key: str | None = None) -> Booking:
        """Record the real charge, even one above the reservation or the limit."""
        return self._step(attempt, "settle", idempotency_key, charge=parse(charge, "--charge"))

    def refund(self, attempt: str, *, idempotency_key: str | None = None) -> Booking:
        """It was sent, and the provider gave the money back. It still counts as an attempt."""
        return self._step(attempt, "refund", idempotency_key)

    def release(self, attempt: str, *, idempotency_key: str | None = None) -> Booking:
        """It never reached the provider."""
        return self._step(attempt, "release", idempotency_key)

    def status(self) -> Statement:
        ws = self._workspace()
        found = statement(ws, read_books(ws))
        doubt = ws.say("The trail is damaged and may hide a charge: ", "记录已损坏，可能漏掉花费：")
        return found._replace(lines=(*found.lines, *(f"{doubt}{d.file}:{d.line}" for d in ws.trail_damage()[:1])))

    def run(
        self,
        item: str,
        cost: Amount,
        command: Sequence[str],
        *,
        kind: str | None = None,
        gate: str | None = None,
        quote: str | None = None,
        timeout: str = "1h",
        idempotency_key: str | None = None,
    ) -> Booking:
        """Reserve, run, and settle at `cost` on exit 0. Any other end leaves `unknown`. A repeated key runs nothing."""
        from shiftkit.owner.spend.running import run_paid, runnable

        ws, words, seconds = self._workspace(), as_texts(command), times.parse_duration(timeout).total_seconds()
        wanted = _Reservation(required(item, "the item"), parse(cost, "--cost"), kind, gate, quote)
        program = runnable(ws, words)
        booked, is_new = _reserve(ws, wanted, idempotency_key, words)
        if not is_new:
            return booked
        code, output = run_paid(ws, program, booked.id, seconds)
        if code != 0:
            killed = code is None or code < 0
            how = ws.say("was cut short", "被中止") if killed else ws.say(f"exited {code}", f"退出码 {code}")
            steps = ledger.next_steps(read_books(ws).attempts[booked.id])
            advice = ws.say(
                f"The command {how}. Ask the provider, then {steps}", f"命令{how}。先向平台核对，再 {steps}"
            )
            return booked._replace(lines=(*output, booked.lines[0], advice))
        with spending(ws, None, None) as tx:
            # The command may have booked its real charge itself.
            if read_books(ws).attempts[booked.id].state in ledger.OPEN:
                add_step(tx, booked.id, "settle", charge=wanted.cost, assumed=True)
            settled = _booking(tx, booked.id)
        return settled._replace(lines=(*output, *settled.lines))

    def _step(
        self, attempt: str, step: str, key: str | None, task: str | None = None, charge: Decimal | None = None
    ) -> Booking:
        with spending(self._workspace(), key, [attempt, step, task, charge]) as tx:
            if tx.repeat:
                return _booking(tx, tx.repeat["of"][0])
            name, record = add_step(tx, attempt, step, task=task, charge=charge)
            if record:
                tx.keyed(record)
            return _booking(tx, name)


def _reserve(ws: Workspace, wanted: _Reservation, key: str | None, command: Sequence[str] = ()) -> tuple[Booking, bool]:
    """The booking, and whether it is new. One for a command starts as `unknown`, since a kill gives no warning."""
    if wanted.kind not in (None, *ledger.KINDS):
        raise BadInput(f"--kind is one of {', '.join(ledger.KINDS)}, not {wanted.kind!r:.40}")
    refuse_at_night(ws, "pay for anything")
    authority = owner_authority(ws, "name a redo", wanted.quote) if wanted.kind == "human" else {}
    # Large files are read before the lock is taken.
    if wanted.gate is not None and not (key and any(each.get("key") == key for each in read_books(ws).records)):
        require_open(ws, wanted.gate, full=True)
    with spending(ws, key, [wanted, command]) as tx:
        if tx.repeat:
            return _booking(tx, tx.repeat["id"]), False
        record = add_reservation(tx, wanted.item, wanted.cost, wanted.kind, gate=wanted.gate, **authority)
        if command:
            add_step(tx, record["id"], "unknown")
        return _booking(tx, record["id"]), True


def _booking(tx: Transaction, attempt_id: str) -> Booking:
    ws, books = tx.ws, read_books(tx.ws)
    return as_booking(books.attempts[attempt_id], ws.say, statement(ws, books).lines[0], *tx.remarks)
