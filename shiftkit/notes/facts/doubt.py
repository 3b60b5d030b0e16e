"""Facts as they stand now: the fold, checked against the files, the probes and the date."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language, msg
from shiftkit.base.phrases import labelled, names
from shiftkit.base.records import Record, map_of, maps_of, text_of, texts_of
from shiftkit.base.text import normalized, one_line, some_of
from shiftkit.base.unchanged import WhileUnchanged
from shiftkit.evidence.model import Mark
from shiftkit.evidence.probes.results import RED_STATES, VERDICTS, ProbeResult, last_results
from shiftkit.notes.facts.marks import fact_notes, reason_of, reviewed
from shiftkit.workspace.folds.facts import Statement, standing
from shiftkit.workspace.state import State

FactState = Literal["current", "doubtful", "lapsed", "corrected", "retracted", "redacted"]

STATE_NAMES = {
    "doubtful": msg("doubtful"),
    "lapsed": msg("lapsed"),
    "corrected": msg("corrected"),
    "retracted": msg("retracted"),
    "redacted": msg("redacted"),
    "closed": msg("closed"),
    "dropped": msg("dropped"),
    "replaced": msg("replaced"),
}


class Fact(NamedTuple):
    """`reason` says why it is in a state other than `current`."""

    id: str
    text: str
    state: FactState
    reason: str | None = None
    at: str = ""
    by: str = ""
    assumption: bool = False
    tags: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    watch: tuple[str, ...] = ()
    probe: str | None = None
    until: str | None = None
    contradicts: tuple[str, ...] = ()

    @property
    def holds(self) -> bool:
        """True now, though perhaps in doubt."""
        return self.state in ("current", "doubtful")


def state_mark(state: str | None, reason: str | None, say: Language) -> str:
    """What goes before a text that is in doubt or no longer holds."""
    if state is None or state == "current":
        return ""
    return f"[{say.render(labelled(STATE_NAMES[state], one_line(reason or '')))}] "


def assumption_mark(fact: Fact, say: Language) -> str:
    return say("[assumption]") + " " if fact.assumption else ""


def describe(fact: Fact, say: Language) -> str:
    """One line, with its marks first so that cutting it cannot drop them."""
    return state_mark(fact.state, fact.reason, say) + assumption_mark(fact, say) + one_line(fact.text)


def assess(
    state: State,
    statements: dict[str, Statement],
    probes: Sequence[ProbeResult] = (),
    marks: Sequence[Mark] | None = None,
) -> list[Fact]:
    """These statements as facts, oldest first. `probes` are results newer than any on disk.

    `marks` come from a caller that has reviewed these facts among other notes.
    """
    if marks is None:
        marks = reviewed(state, fact_notes(state, statements.values()), "facts").marks
    evidence = _Evidence(state, probes, marks)
    families = standing(statements)
    facts = [evidence.judge(statement, families.get(statement.family, ())) for statement in statements.values()]
    evidence.save()
    return facts


def has_lapsed(state: State, record: Record) -> bool:
    last_day = times.parse_day(record.get("until"))
    return last_day is not None and last_day < state.now.astimezone().date()


def watched(record: Record) -> tuple[str, ...]:
    """What a record watches, spelt as `--watch` takes it."""
    return tuple(
        "#".join(filter(None, (text_of(watch, "path"), ",".join(texts_of(watch, "words")))))
        for watch in maps_of(record, "watch")
    )


def plain_fact(statement: Statement) -> Fact:
    """A fact as recorded, with nothing checked."""
    record = statement.record
    fact = Fact(statement.id, statement.text, statement.state, None, record["at"], record["by"])
    if record.keys().isdisjoint(("assumption", "tags", "evidence", "watch", "probe", "until")):
        return fact
    return fact._replace(
        assumption=record.get("assumption") in (True, "yes", "on"),
        tags=texts_of(record, "tags"),
        evidence=texts_of(record, "evidence"),
        watch=watched(statement.checked),
        probe=text_of(record, "probe") or None,
        until=text_of(record, "until") or None,
    )


class _Evidence:
    def __init__(self, state: State, probes: Sequence[ProbeResult], marks: Sequence[Mark]) -> None:
        self._state = state
        self._fresh = probes
        self._outdated: dict[str, list[str]] = {}
        for mark in marks:
            if mark.grade == "outdated":
                self._outdated.setdefault(mark.note.key, []).append(reason_of(mark, state.say))

    @cached_property
    def _answers(self) -> WhileUnchanged:
        return WhileUnchanged(self._state.root, self._state.cache, "watched")

    def save(self) -> None:
        if "_answers" in self.__dict__:
            self._answers.save()

    def judge(self, statement: Statement, family: Iterable[Statement]) -> Fact:
        fact = plain_fact(statement)
        if ended := statement.ended_by:
            reason = f"→ {ended['id']}" if ended["kind"] == "fact" else text_of(ended, "why")
            return fact._replace(reason=reason or None)
        if fact.state != "current":
            return fact
        if fact.until and has_lapsed(self._state, statement.record):
            return fact._replace(state="lapsed", reason=self._state.say("held until {day}", day=fact.until))
        rivals = [other for other in family if other is not statement]
        contradicts = tuple(other.id for other in rivals if normalized(other.text) != normalized(fact.text))
        if twins := [other.id for other in rivals if other.id < fact.id and other.id not in contradicts]:
            # Two branches made the same correction. One of the two speaks for both.
            return fact._replace(state="corrected", reason=f"→ {twins[0]}")
        reasons = self._state.say("; ").join(self._reasons(statement, fact, contradicts))
        return fact._replace(state="doubtful", reason=reasons, contradicts=contradicts) if reasons else fact

    def _reasons(self, statement: Statement, fact: Fact, contradicts: tuple[str, ...]) -> Iterator[str]:
        say = self._state.say
        if contradicts:
            yield say("contradicts {ids}", ids=names(contradicts))
        if fact.until and not times.parse_day(fact.until):
            yield say("until `{day}` is not one clear date", day=fact.until)
        if statement.doubt:
            yield statement.doubt
        yield from dict.fromkeys(self._outdated.get(fact.id, ()))
        for spec, watch in zip(fact.watch, maps_of(statement.checked, "watch"), strict=False):
            if difference := self._difference(spec, watch):
                # A file's sizes say little; the names in a folder say a lot.
                shown = difference if "kind" in watch else re.split(r" \(|（", difference)[0]
                yield f"{text_of(watch, 'path')} {shown}"
        for path in texts_of(statement.checked, "files"):
            if not os.path.lexists(f"{self._state.root}/{path}"):
                yield say("its evidence {path} is gone", path=path)
        if fact.probe and (red_since := self._red_probes.get(fact.probe)):
            confirmed = statement.checked["at"] if statement.checked is not statement.record else ""
            if red_since > confirmed:
                yield say("probe {name} is red", name=fact.probe)

    def _difference(self, spec: str, watch: Record) -> str:
        path, question = text_of(watch, "path"), f"{spec} {watch.get('sha256')} {self._state.say}"
        answer = self._answers.get(path, question)
        if answer is None:
            from shiftkit.base.git.fingerprints import Fingerprint, difference

            try:
                self._state.path(path)
                answer = difference(self._state.root, Fingerprint.from_json(watch), self._state.git) or ""
            except BadInput:
                answer = msg("cannot be checked")
            answer = self._state.say.render(answer)
            self._answers.put(question, answer)
        return answer

    @cached_property
    def _red_probes(self) -> dict[str, str]:
        """When each probe that is red was last seen so: in this run, in this working tree, or at the last relay."""
        relays = self._state.last_relays()
        seen = [(relay["at"], name, ended) for relay in relays for name, ended in map_of(relay, "probes").items()]
        seen += [(times.stamp(last.at), name, last.state) for name, last in last_results(self._state.local).items()]
        seen += [(times.stamp(self._state.now), result.name, result.state) for result in self._fresh]
        latest = {name: (at, state) for at, name, state in sorted(seen, key=lambda each: each[0]) if state in VERDICTS}
        return {name: at for name, (at, state) in latest.items() if state in RED_STATES}


def skipped_remarks(state: State) -> tuple[str, ...]:
    """What a command that lists facts must add when it could not read them all."""
    places = [str(damage.place) for damage in state.facts.damage if damage.skipped]
    remark = state.say.plural(
        "{count} damaged record was skipped ({places}); run `shiftkit check`",
        "{count} damaged records were skipped ({places}); run `shiftkit check`",
        len(places),
        places=some_of(places),
    )
    return (remark,) if places else ()
