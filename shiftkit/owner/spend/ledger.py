"""What the spending records add up to, and which step may follow which. Pure."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from shiftkit.base.errors import Refused
from shiftkit.base.text import normalized
from shiftkit.owner.spend.amounts import ZERO, read, spell
from shiftkit.owner.spend.journal import RESERVE
from shiftkit.store.records import Record, text_of, texts_of

KINDS = ("first", "retry", "autofix", "human")
RETRIES = 3
OPEN = ("reserved", "submitted", "unknown")
# Each step's resulting state, and the states that it may start from.
STEPS = {
    "submitted": ("submitted", ("reserved", "unknown")),
    "unknown": ("unknown", ("reserved", "submitted")),
    "settle": ("settled", OPEN),
    "refund": ("refunded", ("submitted", "unknown", "settled")),
    "release": ("released", ("reserved", "unknown")),
}


class Attempt(NamedTuple):
    """`assumed` marks a charge that `spend run` took from the reservation, which the real one may replace."""

    id: str
    item: str
    kind: str
    cost: Decimal
    unit: str
    tree: str
    state: str = "reserved"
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


class Books(NamedTuple):
    """All spending in sight, in order. `budget` is None unless the journal holds this tree's authorisation."""

    records: list[Record]
    attempts: dict[str, Attempt]
    budget: Budget | None

    def history(self, attempt: Attempt) -> list[Record]:
        return [each for each in self.records if attempt.id in (each["id"], *texts_of(each, "of"))]


def amount_in(record: Record, key: str) -> Decimal:
    amount = read(record.get(key))
    if amount is None:
        raise Refused(f"the {key} of {record['id']} in the trail is not an amount; mend that line", code="damaged")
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
            item, kind, unit, tree = (text_of(record, key) for key in ("item", "attempt", "unit", "tree"))
            attempts[record["id"]] = Attempt(record["id"], item, kind, amount_in(record, "cost"), unit, tree)
        elif (step := record["kind"].removeprefix("spend.")) in STEPS:
            for name in attempts.keys() & texts_of(record, "of"):
                attempts[name] = _after(attempts[name], step, record)
    return attempts


def _after(attempt: Attempt, step: str, record: Record) -> Attempt:
    if step == "settle" and attempt.state != "refunded":
        # Where two clones disagree, a charge beats a release and the higher charge stands.
        other = attempt.charge if attempt.charge and not attempt.assumed else ZERO
        charge = max(amount_in(record, "charge"), other)
        return attempt._replace(state="settled", charge=charge, assumed=bool(record.get("assumed")))
    state, starts = STEPS[step]
    return (
        attempt._replace(state=state, task=text_of(record, "task") or attempt.task)
        if attempt.state in starts
        else attempt
    )


def totals(attempts: Iterable[Attempt], tree: str, unit: str) -> tuple[Decimal, Decimal]:
    """What is spent, and what is held."""
    own = [each for each in attempts if each.tree == tree and normalized(each.unit) == normalized(unit)]
    spent = sum((each.charge or ZERO for each in own if each.state == "settled"), ZERO)
    return spent, sum((each.cost for each in own if each.state in OPEN), ZERO)


def tries(attempts: Iterable[Attempt], tree: str, item: str) -> list[Attempt]:
    """An item's attempts, but for those that were never sent."""
    return [
        each
        for each in attempts
        if each.tree == tree and normalized(each.item) == normalized(item) and each.state != "released"
    ]


def check_reserve(attempts: list[Attempt], budget: Budget, item: str, cost: Decimal, kind: str) -> None:
    for each in attempts:
        if each.state in OPEN and normalized(each.item) == normalized(item):
            raise Refused(
                f"{item} already has attempt {each.id}, which is {each.state}; do not click again. Look it up at the "
                f"provider, then {next_steps(each)}",
                code="open_attempt",
            )
    counted = [each.kind for each in tries(attempts, budget.tree, item) if each.kind != "human"]
    if kind == "autofix" and "autofix" in counted:
        raise Refused(f"{item} has had its one autofix; show it to the owner with `shiftkit ask`", code="autofix")
    if kind != "human" and len(counted) > budget.retries:
        raise Refused(
            f"{item} has used its first attempt and the cap of {budget.retries} on retries; "
            "a redo that the owner names is `--kind human --quote WORDS`",
            code="retries",
        )
    spent, held = totals(attempts, budget.tree, budget.unit)
    if spent + held + cost > budget.limit:
        raise Refused(
            f"{spell(cost)} {budget.unit} is over the limit of {spell(budget.limit)}: {spell(spent)} is spent and "
            f"{spell(held)} held; ask the owner with `shiftkit spend propose`",
            code="over_limit",
        )


def is_new_step(attempt: Attempt, step: str, task: str | None, charge: Decimal | None) -> bool:
    """False for a step that was already taken. One that cannot follow is refused."""
    state, starts = STEPS[step]
    if attempt.state in starts or (step == "settle" and attempt.state == state and attempt.assumed):
        return True
    if step == "submitted" and attempt.task == task:
        return False
    if step == "settle" and attempt.charge == charge:
        return False
    if attempt.state == state and step not in ("submitted", "settle"):
        return False
    detail = {"submitted": f" as task {attempt.task}", "settled": f" at {spell(attempt.charge or ZERO)}"}
    hint = f"; next is {next_steps(attempt)}" if attempt.state in OPEN else ""
    raise Refused(
        f"{attempt.id} is {attempt.state}{detail.get(attempt.state, '')}, so `{step}` cannot follow{hint}", code="state"
    )


def next_steps(attempt: Attempt) -> str:
    steps = [step for step, (_, starts) in STEPS.items() if attempt.state in starts and step != "unknown"]
    return f"`shiftkit spend {'|'.join(steps)} {attempt.id}`"
