"""`project.spending`."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from shiftkit.base import process, times
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.messages import Language, msg
from shiftkit.base.phrases import clauses, names
from shiftkit.base.records import text_of
from shiftkit.base.text import as_texts, clip, one_line
from shiftkit.team.decisions.asking import ask_in
from shiftkit.team.decisions.card import Asked, asked
from shiftkit.team.review.gate import require_open
from shiftkit.team.spend import ledger
from shiftkit.team.spend.ledger import Amount, parse, spell
from shiftkit.team.spend.recording import add_authorization, add_reservation, add_transition, answer_proposals, spending
from shiftkit.team.spend.statement import SpendAttempt, SpendStatement, as_result, read_accounts, retry_cap, statement
from shiftkit.team.wording import required
from shiftkit.workspace.authority import owner_authority, refuse_at_night
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write
from shiftkit.workspace.state import State


class SpendAuthorization(NamedTuple):
    id: str
    limit: str
    unit: str
    left: str
    lines: tuple[str, ...]


class Spending:
    """Amounts are given as text, whole numbers or `Decimal`."""

    def __init__(self, read: Callable[[], State]) -> None:
        self._read = read

    def propose(
        self,
        item: str,
        *,
        quantity: str,
        model: str | None = None,
        estimate: Amount,
        unit: str,
        retries: int | None = None,
        limit: Amount | None = None,
        why: str | None = None,
        due: str | None = None,
        idempotency_key: str | None = None,
    ) -> Asked:
        """Ask the owner for `limit` more, which defaults to the estimate for the whole quantity."""
        cost = parse(estimate, "--estimate")
        most = cost if limit is None else parse(limit, "--limit")
        if most < cost:
            raise BadInput(msg("--limit {most} is below the estimate of {cost}", most=spell(most), cost=spell(cost)))
        request = [item, quantity, model, cost, unit, retries, most, why, due]
        with write(self._read(), key=idempotency_key, request=request) as changes:
            if changes.repeat:
                return asked(changes, changes.repeat)
            item, quantity = required(item, msg("the item")), required(str(quantity), "--quantity")
            say, unit = changes.state.file_language, required(unit, "--unit")
            amount, retries = f"{spell(most)} {unit}", retry_cap(changes.state, retries)
            terms = (
                say("quantity {quantity}", quantity=quantity),
                say("model {model}", model=one_line(model)) if model else "",
                say("estimate {cost}", cost=f"{spell(cost)} {unit}"),
                say("retry cap {retries} for each item", retries=retries),
            )
            record = ask_in(
                changes,
                say("Spend up to {most} on {item}?", most=amount, item=item),
                details=say("; ").join((say.render(clauses(terms)), _attempts_in_all(quantity, retries, say))),
                decide=say("whether to pay. Answer with `shiftkit decide`: a tick here authorises nothing"),
                options=[say("Authorise {most}", most=amount), say("Do not spend")],
                recommend="A",
                why=why,
                due=due,
                spend={"limit": spell(most), "unit": unit, "retries": retries},
            )
            return asked(changes, changes.keyed(record) if record in changes.state.trail.added else record)

    def authorize(
        self,
        limit: Amount,
        unit: str,
        *,
        retries: int | None = None,
        quote: str | None = None,
        idempotency_key: str | None = None,
    ) -> SpendAuthorization:
        """Set this working tree's limit, earlier spending included. The retry cap stays unless `retries` names one."""
        state, amount, unit = self._read(), parse(limit, "--limit"), required(unit, "--unit")
        authority = owner_authority(state, msg("authorise spending"), quote)
        with spending(state, idempotency_key, [amount, unit, retries, quote]) as changes:
            if not (record := changes.repeat):
                cap = retry_cap(changes.state, retries)
                record = changes.keyed(add_authorization(changes, amount, unit, cap, **authority))
                answer_proposals(changes, amount, unit, authority)
            found = statement(changes.state, read_accounts(changes.state))
            lines = (changes.state.say("Authorised {id}", id=record["id"]), found.lines[0], *changes.remarks)
            return SpendAuthorization(record["id"], text_of(record, "limit"), unit, found.left, lines)

    def reserve(
        self,
        item: str,
        cost: Amount,
        *,
        kind: str | None = None,
        gate: str | None = None,
        quote: str | None = None,
        idempotency_key: str | None = None,
    ) -> SpendAttempt:
        """Hold the cost before paying. `kind` defaults to `first`, then `retry`; `human` needs the owner's word."""
        return self._reserve(item, parse(cost, "--cost"), (kind, gate, quote), idempotency_key)[0]

    def submitted(self, attempt: str, task: str, *, idempotency_key: str | None = None) -> SpendAttempt:
        """The provider has taken it, as this task."""
        return self._transition(attempt, "submitted", idempotency_key, task=required(task, "--task"))

    def unknown(self, attempt: str, *, idempotency_key: str | None = None) -> SpendAttempt:
        """It may or may not have reached the provider. The cost stays held."""
        return self._transition(attempt, "unknown", idempotency_key)

    def settle(self, attempt: str, charge: Amount, *, idempotency_key: str | None = None) -> SpendAttempt:
        """Record the real charge, even one above the reservation or the limit."""
        return self._transition(attempt, "settle", idempotency_key, charge=parse(charge, "--charge"))

    def refund(self, attempt: str, *, idempotency_key: str | None = None) -> SpendAttempt:
        """It was sent, and the provider gave the money back. It still counts as an attempt."""
        return self._transition(attempt, "refund", idempotency_key)

    def release(self, attempt: str, *, idempotency_key: str | None = None) -> SpendAttempt:
        """It never reached the provider."""
        return self._transition(attempt, "release", idempotency_key)

    def status(self) -> SpendStatement:
        state = self._read()
        found = statement(state, read_accounts(state))
        places = (Place(damage.file, damage.line) for damage in state.trail_damage()[:1])
        doubts = (state.say("The trail is damaged and may hide a charge: {place}", place=place) for place in places)
        return found._replace(lines=(*found.lines, *doubts))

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
    ) -> SpendAttempt:
        """Reserve, run, and settle at `cost` on exit 0. Any other end leaves `unknown`. A repeated key runs nothing."""
        state, words, seconds = self._read(), as_texts(command), times.parse_duration(timeout).total_seconds()
        amount, program = parse(cost, "--cost"), _runnable(state, words)
        reserved, is_new = self._reserve(item, amount, (kind, gate, quote), idempotency_key, words)
        if not is_new:
            return reserved
        log = state.local.prepare(f"paid/{reserved.id}.log")
        finished = process.run(program, cwd=state.caller.folder, timeout=seconds, log=log)
        code, output = finished.code, finished.tail.splitlines()
        if finished.logged and log.stat().st_size > process.TAIL_CHARACTERS:
            output.insert(0, state.say("The whole output: {file}", file=log.relative_to(state.root).as_posix()))
        if code != 0:
            commands = ledger.next_commands(read_accounts(state.reread()).attempts[reserved.id])
            end = msg("was cut short") if (code or -1) < 0 else msg("exited {code}", code=code)
            advice = state.say("The command {end}. Ask the provider, then {commands}", end=end, commands=commands)
            return reserved._replace(lines=(*output, reserved.lines[0], *reserved.lines[2:], advice))
        with spending(state, None, None) as changes:
            # The command may have recorded its real charge itself.
            if read_accounts(changes.state).attempts[reserved.id].state in ledger.OPEN:
                add_transition(changes, reserved.id, "settle", charge=amount, assumed=True)
            settled = _result(changes, reserved.id)
        return settled._replace(lines=(*output, *settled.lines, *reserved.lines[2:]))

    def _reserve(
        self, item: str, cost: Decimal, terms: Sequence[str | None], key: str | None, run: Sequence[str] = ()
    ) -> tuple[SpendAttempt, bool]:
        """The attempt, and whether it is new. One for a command starts as `unknown`, since a kill gives no warning."""
        state, item, warnings = self._read(), required(item, msg("the item")), []
        kind, gate, quote = terms
        if kind not in (None, *ledger.KINDS):
            raise BadInput(msg("--kind is one of {kinds}, not {kind}", kinds=names(ledger.KINDS), kind=f"{kind!r:.40}"))
        refuse_at_night(state, msg("pay for anything"))
        authority = owner_authority(state, msg("name a redo"), quote) if kind == "human" else {}
        # Large files are read before the lock is taken.
        if not (key and any(each.get("key") == key for each in read_accounts(state).records)):
            if gate is not None:
                require_open(state, gate, full=True)
            warnings = [line for feature in state.features() for line in feature.before_payment(state, item)]
        with spending(state, key, [[item, cost, kind, gate, quote], run]) as changes:
            if changes.repeat:
                return _result(changes, changes.repeat["id"]), False
            record = add_reservation(changes, item, cost, kind, gate=gate, **authority)
            changes.remarks += warnings
            if run:
                add_transition(changes, record["id"], "unknown")
            return _result(changes, record["id"]), True

    def _transition(
        self, attempt: str, transition: str, key: str | None, task: str | None = None, charge: Decimal | None = None
    ) -> SpendAttempt:
        with spending(self._read(), key, [attempt, transition, task, charge]) as changes:
            if changes.repeat:
                return _result(changes, changes.repeat["of"][0])
            name, record = add_transition(changes, attempt, transition, task=task, charge=charge)
            if record:
                changes.keyed(record)
            return _result(changes, name)


def _attempts_in_all(quantity: str, retries: int, say: Language) -> str:
    """A quantity such as `12 shots` starts with its count."""
    count, most = re.match(r"\d{1,9}(?![\d.,])", quantity), retries + 1
    if count:
        return say.plural("at most {count} attempt in all", "at most {count} attempts in all", int(count[0]) * most)
    return say.plural("at most {count} attempt in all for each", "at most {count} attempts in all for each", most)


def _result(changes: Changes, attempt_id: str) -> SpendAttempt:
    accounts = read_accounts(changes.state)
    totals = statement(changes.state, accounts).lines[0]
    return as_result(accounts.attempts[attempt_id], changes.state.say, totals, *changes.remarks)


def _runnable(state: State, words: Sequence[str]) -> str | list[str]:
    """A program with its arguments, or one text for the shell. Check this before reserving anything."""
    if not words:
        raise BadInput(msg("give the command after `--`, as in `shiftkit spend run shot-1 --cost 2 -- ./render.sh`"))
    program = shutil.which(str(state.caller.folder / words[0]) if os.path.dirname(words[0]) else words[0])
    if program:
        return [program, *words[1:]]
    if len(words) == 1 and " " in words[0]:
        return words[0]
    reason = msg("{program} is not a program that can be run; nothing was booked", program=clip(words[0], 80))
    raise BadInput(reason, code="missing")
