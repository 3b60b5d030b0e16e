"""What the `night.*` records say: each night, its rounds, how it ended and what the owner did with it."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple, cast, get_args

from shiftkit.base import times
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, map_of, maps_of, text_of, texts_of
from shiftkit.evidence.probes.results import ProbeState
from shiftkit.night.limits import NightLimits

ItemKind = Literal["inbox", "probe", "step", "goal", "collision", "audit", "exploration", "retrospective", "outside"]
LessonKind = Literal["pitfall", "rule", "probe"]
Refusal = Literal["usage_limit", "login_failed", "no_credit", "unavailable"]
RoundOutcome = Literal["kept", "rolled_back", "no_progress", "timeout", "denied", "failed", "stopped", Refusal]
Reason = Literal[
    "deadline", "rounds", "max_cost", "cost_unknown", "no_progress", "stopped", "ended", "killed", "error", Refusal
]
# The agent never got to work in these rounds, so they count against no limit and no item.
UNSERVED = get_args(Refusal)
# These rounds ran to their end and changed no code, so nothing was taken back.
IDLE = ("no_progress", "denied")
# How the key of a step starts that is in a file which shiftkit only reads, such as TODO.md.
LISTED_ELSEWHERE = "listed:"
OUTCOMES: dict[str, str] = {
    "kept": msg("kept"),
    "rolled_back": msg("rolled back"),
    "no_progress": msg("without progress"),
    "timeout": msg("timed out"),
    "denied": msg("denied permission"),
    "failed": msg("failed"),
    "stopped": msg("stopped"),
    "usage_limit": msg("at a usage limit"),
    "login_failed": msg("not logged in"),
    "no_credit": msg("out of credit"),
    "unavailable": msg("not served"),
}
LESSON_KINDS: dict[str, str] = {"pitfall": msg("a pitfall"), "rule": msg("a rule"), "probe": msg("a probe")}


class Lesson(NamedTuple):
    """What a round proposed, the `question` that asks the owner, and the ids of the `records` behind it."""

    kind: LessonKind
    text: str
    question: str
    records: tuple[str, ...]


class AgendaItem(NamedTuple):
    """The work of one round. `key` tells it from the others, and `details` are the lines that its prompt quotes.

    `maybe_done` is the evidence that a step may be finished already. `records` are what a retrospective learns from.
    The kind `outside` is what was changed before the first item of a night in a conversation.
    """

    kind: ItemKind
    key: str
    title: str
    details: tuple[str, ...] = ()
    maybe_done: str = ""
    records: tuple[str, ...] = ()

    @property
    def is_unfinished_work(self) -> bool:
        return self.kind in ("inbox", "probe", "step", "goal")


class NightRound(NamedTuple):
    """One round, and the verdict on it.

    `files` are the first of the `changed` paths, and `tests` the tests and probe scripts among them. `failed` says
    that the item got no nearer to being done, and `parked` is the question that it then became.
    """

    number: int
    item: AgendaItem
    outcome: RoundOutcome
    why: str = ""
    agent: str = ""
    commit: str | None = None
    changed: int = 0
    files: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    closed: tuple[str, ...] = ()
    done: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()
    unverified: tuple[str, ...] = ()
    denied: tuple[str, ...] = ()
    probes: dict[str, ProbeState] | None = None
    seconds: int = 0
    cost: float | None = None
    failed: bool = False
    parked: str | None = None
    lessons: tuple[Lesson, ...] = ()

    @property
    def has_concluded(self) -> bool:
        return self.outcome in ("kept", "no_progress")

    @property
    def closed_its_step(self) -> bool:
        start = self.item.title.removesuffix("…")
        matches = (text == start or (start != self.item.title and text.startswith(start)) for text in self.closed)
        return self.item.kind == "step" and any(matches)

    def fields(self) -> Record:
        """As a record holds it. A float is written as text, since YAML parsers disagree on some."""
        item = self.item._replace(details=(), maybe_done="")._asdict() | {"records": list(self.item.records)}
        return self._asdict() | {
            "item": {key: value for key, value in item.items() if value},
            "cost": None if self.cost is None else f"{self.cost:.6f}",
            "lessons": [each._asdict() | {"records": list(each.records)} for each in self.lessons],
        }


class NightHistory(NamedTuple):
    """One night. `branch` is None for a night in a conversation, which works in the checkout itself."""

    start: Record
    rounds: tuple[NightRound, ...]
    end: Record | None
    settled: tuple[Record, ...]

    @property
    def id(self) -> str:
        return str(self.start["id"])

    @property
    def branch(self) -> str | None:
        return text_of(self.start, "branch") or None

    @property
    def is_open_in_place(self) -> bool:
        return not self.branch and not self.end

    @property
    def unjudged(self) -> tuple[str, ...]:
        """The changed files that a night in a conversation was closed on, with no verdict."""
        return texts_of(self.end or {}, "unjudged")

    def seconds_until(self, now: datetime) -> int:
        return int((now - (times.parse_stamp(self.start["at"]) or now)).total_seconds())

    @property
    def goal(self) -> str:
        return text_of(self.start, "goal")

    @property
    def limits(self) -> NightLimits:
        start = self.start
        until = times.parse_stamp(start.get("until")) or datetime(2000, 1, 1, tzinfo=UTC)
        return NightLimits(until, whole(start, "rounds"), whole(start, "round_timeout"), _amount(start, "max_cost"))

    @property
    def kept(self) -> list[NightRound]:
        return [each for each in self.rounds if each.outcome == "kept"]

    @property
    def served(self) -> list[NightRound]:
        return [each for each in self.rounds if each.outcome not in UNSERVED]

    @property
    def tip(self) -> str:
        """The last commit of the night's branch."""
        return next((each.commit for each in reversed(self.rounds) if each.commit), text_of(self.start, "base"))

    @property
    def probes_before(self) -> dict[str, ProbeState]:
        return _probe_states(self.start)

    @property
    def probes_now(self) -> dict[str, ProbeState]:
        standing = (each for each in reversed(self.rounds) if each.outcome in ("kept", *IDLE))
        return next((each.probes for each in standing if each.probes), self.probes_before)

    @property
    def cost(self) -> float | None:
        costs = [each.cost for each in self.rounds if each.cost is not None]
        return round(sum(costs), 6) if costs else None

    @property
    def is_discarded(self) -> bool:
        return any(record["kind"] == "night.discard" for record in self.settled)

    @property
    def adopted(self) -> set[int]:
        listed = (record.get("rounds") for record in self.settled if record["kind"] == "night.adopt")
        return {n for numbers in listed if isinstance(numbers, list) for n in numbers if isinstance(n, int)}


def failures(item: AgendaItem, rounds: Sequence[NightRound]) -> list[NightRound]:
    return [each for each in rounds if each.item.key == item.key and each.failed]


def idle_streak(rounds: Sequence[NightRound]) -> Sequence[NightRound]:
    """The rounds since the last one that was kept."""
    return rounds[max((place for place, each in enumerate(rounds, 1) if each.outcome == "kept"), default=0) :]


def whole(record: Record, key: str) -> int:
    value = record.get(key)
    return value if isinstance(value, int) else 0


def _amount(record: Record, key: str) -> float | None:
    value = text_of(record, key)
    return float(value) if value.isascii() and value.replace(".", "", 1).isdecimal() else None


def _probe_states(record: Record) -> dict[str, ProbeState]:
    return cast(dict[str, ProbeState], map_of(record, "probes"))


def lesson_of(fields: Record) -> Lesson:
    kind = cast(LessonKind, text_of(fields, "kind"))
    return Lesson(kind, text_of(fields, "text"), text_of(fields, "question"), texts_of(fields, "records"))


def round_of(record: Record) -> NightRound:
    item = map_of(record, "item")
    lists = ("files", "tests", "facts", "closed", "done", "questions", "unverified", "denied")
    texts: Record = {key: texts_of(record, key) for key in lists}
    kind = cast(ItemKind, text_of(item, "kind"))
    return NightRound(
        number=whole(record, "number"),
        item=AgendaItem(kind, text_of(item, "key"), text_of(item, "title"), records=texts_of(item, "records")),
        outcome=cast(RoundOutcome, text_of(record, "outcome")),
        why=text_of(record, "why"),
        agent=text_of(record, "agent"),
        commit=text_of(record, "commit") or None,
        changed=whole(record, "changed"),
        probes=_probe_states(record) or None,
        seconds=whole(record, "seconds"),
        cost=_amount(record, "cost"),
        failed=bool(record.get("failed")),
        parked=text_of(record, "parked") or None,
        lessons=tuple(map(lesson_of, maps_of(record, "lessons"))),
        **texts,
    )


def fold_nights(records: Iterable[Record]) -> list[NightHistory]:
    """Every night in `records`, which are in order."""
    found: dict[str, NightHistory] = {}
    for record in records:
        kind, night = record["kind"], next(iter(texts_of(record, "of")), "")
        if kind == "night.start":
            found[record["id"]] = NightHistory(record, (), None, ())
        elif history := found.get(night):
            if kind == "night.round":
                found[night] = history._replace(rounds=(*history.rounds, round_of(record)))
            elif kind == "night.end":
                found[night] = history._replace(end=record)
            elif kind in ("night.adopt", "night.discard"):
                found[night] = history._replace(settled=(*history.settled, record))
    return list(found.values())
