"""What the spending records add up to, in exact decimals, and which transition may follow which. Pure."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal, NamedTuple, cast, get_args

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.messages import msg
from shiftkit.base.phrases import word
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.text import normalized
from shiftkit.team.spend.journal import RESERVE

ZERO = Decimal(0)
# Sums of such numbers stay within the 28 digits that `decimal` keeps exact.
_AMOUNT = r"[0-9]{1,12}(?:\.[0-9]{0,9})?|\.[0-9]{1,9}"

Amount = str | int | Decimal
AttemptKind = Literal["first", "retry", "autofix", "human"]
AttemptState = Literal["reserved", "submitted", "unknown", "settled", "refunded", "released"]
KINDS: tuple[AttemptKind, ...] = get_args(AttemptKind)
RETRIES = 3
OPEN = ("reserved", "submitted", "unknown")
# Each transition's resulting state, and the states that it may start from.
TRANSITIONS: dict[str, tuple[AttemptState, tuple[str, ...]]] = {
    "submitted": ("submitted", ("reserved", "unknown")),
    "unknown": ("unknown", ("reserved", "submitted")),
    "settle": ("settled", OPEN),
    "refund": ("refunded", ("submitted", "unknown", "settled")),
    "release": ("released", ("reserved", "unknown")),
}


def read(value: object) -> Decimal | None:
    text = format(value, "f") if isinstance(value, Decimal) else normalized(str(value))
    return Decimal(text) if re.fullmatch(_AMOUNT, text) else None


def parse(value: Amount, flag: str) -> Decimal:
    amount = read(value)
    if amount is None:
        got = {"flag": flag, "value": f"{value!r:.40}"}
        raise BadInput(msg("{flag} is a plain amount such as 12.50, with at most 9 decimals, not {value}", **got))
    return amount


def spell(amount: Decimal) -> str:
    return format(amount, "f")


class Attempt(NamedTuple):
    """`assumed` marks a charge that `spend run` took from the reservation, which the real one may replace."""

    id: str
    item: str
    kind: AttemptKind
    cost: Decimal
    unit: str
    tree: str
    gate: str
    state: AttemptState = "reserved"
    task: str | None = None
    charge: Decimal | None = None
    assumed: bool = False

    @property
    def over(self) -> bool:
        return self.state == "settled" and (self.charge or ZERO) > self.cost


class Budget(NamedTuple):
    """One working tree's authorisation. `limit` caps all that the tree ever spends in this unit."""

    tree: str
    limit: Decimal
    unit: str
    retries: int


class Accounts(NamedTuple):
    """All spending in sight, in order. `budget` is None unless the journal holds this tree's authorisation."""

    records: list[Record]
    attempts: dict[str, Attempt]
    budget: Budget | None

    def history(self, attempt: Attempt) -> list[Record]:
        return [each for each in self.records if attempt.id in (each["id"], *texts_of(each, "of"))]


class DamagedAmount(Refused):
    def __init__(self, record: Record, key: str) -> None:
        self.record_id = record["id"]
        reason = msg("the {field} of {id} in the trail is not an amount; mend that line", field=key, id=self.record_id)
        super().__init__(reason, code="damaged")


def amount_in(record: Record, key: str) -> Decimal:
    amount = read(record.get(key))
    if amount is None:
        raise DamagedAmount(record, key)
    return amount


def budget_of(record: Record) -> Budget:
    retries = record.get("retries")
    cap = retries if isinstance(retries, int) else 0
    return Budget(text_of(record, "tree"), amount_in(record, "limit"), text_of(record, "unit"), cap)


def fold_attempts(records: Iterable[Record]) -> dict[str, Attempt]:
    """`records` are in order."""
    attempts: dict[str, Attempt] = {}
    for record in records:
        if record["kind"] == RESERVE:
            item, kind, unit, tree, gate = (text_of(record, key) for key in ("item", "attempt", "unit", "tree", "gate"))
            cost = amount_in(record, "cost")
            attempts[record["id"]] = Attempt(record["id"], item, cast(AttemptKind, kind), cost, unit, tree, gate)
        elif (transition := record["kind"].removeprefix("spend.")) in TRANSITIONS:
            for name in attempts.keys() & texts_of(record, "of"):
                attempts[name] = _after(attempts[name], transition, record)
    return attempts


def _after(attempt: Attempt, transition: str, record: Record) -> Attempt:
    if transition == "settle" and attempt.state != "refunded":
        # Where two clones disagree, a charge beats a release and the higher charge stands.
        other = attempt.charge if attempt.charge and not attempt.assumed else ZERO
        charge = max(amount_in(record, "charge"), other)
        return attempt._replace(state="settled", charge=charge, assumed=bool(record.get("assumed")))
    state, starts = TRANSITIONS[transition]
    task = text_of(record, "task") or attempt.task
    return attempt._replace(state=state, task=task) if attempt.state in starts else attempt


def totals(attempts: Iterable[Attempt], unit: str, tree: str | None = None) -> tuple[Decimal, Decimal]:
    """What is spent, and what is held: by one working tree, or by all."""
    own = [each for each in attempts if tree in (None, each.tree) and normalized(each.unit) == normalized(unit)]
    spent = sum((each.charge or ZERO for each in own if each.state == "settled"), ZERO)
    return spent, sum((each.cost for each in own if each.state in OPEN), ZERO)


def tries(attempts: Iterable[Attempt], tree: str, item: str) -> list[Attempt]:
    """An item's attempts, but for those that were never sent."""
    sent = (each for each in attempts if each.tree == tree and each.state != "released")
    return [each for each in sent if normalized(each.item) == normalized(item)]


def check_reserve(attempts: list[Attempt], budget: Budget, item: str, cost: Decimal, kind: str) -> None:
    for each in attempts:
        if each.state in OPEN and normalized(each.item) == normalized(item):
            mend = msg("do not click again. Look it up at the provider, then {commands}", commands=next_commands(each))
            said = {"item": item, "id": each.id, "state": word(each.state), "mend": mend}
            raise Refused(msg("{item} already has attempt {id}, which is {state}; {mend}", **said), code="open_attempt")
    counted = [each.kind for each in tries(attempts, budget.tree, item) if each.kind != "human"]
    if kind == "autofix" and "autofix" in counted:
        reason = msg("{item} has had its one autofix; show it to the owner with `shiftkit ask`", item=item)
        raise Refused(reason, code="autofix")
    if kind != "human" and len(counted) > budget.retries:
        reason = msg(
            "{item} has used its first attempt and the cap of {retries} on retries; a redo that the owner names"
            " is `--kind human --quote WORDS`",
            item=item,
            retries=budget.retries,
        )
        raise Refused(reason, code="retries")
    spent, held = totals(attempts, budget.unit, budget.tree)
    if spent + held + cost > budget.limit:
        amount = f"{spell(cost)} {budget.unit}"
        over = msg("{amount} is over the limit of {limit}", amount=amount, limit=spell(budget.limit))
        used = msg("{spent} is spent and {held} held", spent=spell(spent), held=spell(held))
        reason = msg("{over}: {used}; ask the owner with `shiftkit spend propose`", over=over, used=used)
        raise Refused(reason, code="over_limit")


def is_new_transition(attempt: Attempt, transition: str, task: str | None, charge: Decimal | None) -> bool:
    """False for a transition that was already taken. One that cannot follow is refused."""
    state, starts = TRANSITIONS[transition]
    if attempt.state in starts or (transition == "settle" and attempt.state == state and attempt.assumed):
        return True
    same_details = {"submitted": attempt.task == task, "settle": attempt.charge == charge}
    if same_details.get(transition, attempt.state == state):
        return False
    standing: str = word(attempt.state)
    if attempt.state == "submitted":
        standing = msg("submitted as task {task}", task=attempt.task)
    elif attempt.state == "settled":
        standing = msg("settled at {charge}", charge=spell(attempt.charge or ZERO))
    reason = msg("{id} is {state}, so `{command}` cannot follow", id=attempt.id, state=standing, command=transition)
    if attempt.state in OPEN:
        reason = msg("{reason}; next is {commands}", reason=reason, commands=next_commands(attempt))
    raise Refused(reason, code="state")


def next_commands(attempt: Attempt) -> str:
    commands = [name for name, (_, starts) in TRANSITIONS.items() if attempt.state in starts and name != "unknown"]
    return f"`shiftkit spend {'|'.join(commands)} {attempt.id}`"
