"""The ties that a writer gives a fact: `watch`, `evidence`, `probe` and `until`.

Ignored files, probes and the date change while the code does not, so these are tested at every review.
"""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, map_of, maps_of, text_of, texts_of
from shiftkit.base.text import as_texts
from shiftkit.base.unchanged import WhileUnchanged
from shiftkit.evidence.model import Mark, Note, Tie
from shiftkit.evidence.probes.results import RED_STATES, VERDICTS, ProbeResult, last_results
from shiftkit.workspace.folds.facts import GIVEN_TIES, Statement
from shiftkit.workspace.state import State


def as_fields(
    state: State, evidence: Sequence[str], watch: Sequence[str], probe: str | None = None, until: str | None = None
) -> Record:
    """What a writer gave, as the fields of a fact's record."""
    if probe:
        from shiftkit.evidence.probes.definition import load_probes, select

        select(load_probes(state.settings), [probe])
    last_day = times.parse_date(until, today=state.now.astimezone().date()) if until is not None else None
    return {
        "evidence": list(as_texts(evidence)),
        "files": [path for reference in as_texts(evidence) if (path := _evidence_file(state, reference))],
        "watch": [_pin(state, state.typed_path(spec)) for spec in as_texts(watch)],
        "probe": probe,
        "until": last_day and last_day.isoformat(),
    }


def _evidence_file(state: State, reference: str) -> str | None:
    """The project file that a reference such as `app.py:12` names. An ignored one is in no other clone."""
    for spelt in (reference, reference.partition("#")[0], reference.partition(":")[0]):
        if spelt.strip() and spelt.isprintable():
            path = state.typed_path(spelt)
            if not os.path.isabs(path) and os.path.exists(state.root / path):
                return None if state.git.ignored([path]) else path
    return None


def _pin(state: State, spec: str) -> Record:
    from shiftkit.base.git import fingerprints

    if os.path.isabs(spec):
        raise BadInput(
            msg("{path} is outside the project, so no other clone could check it; give it as --evidence", path=spec)
        )
    if state.paths.is_state(spec) or spec == ".":
        raise BadInput(
            msg("{path} changes with every write of shiftkit's own; watch a file or folder of the project", path=spec)
        )
    state.path(spec.partition("#")[0])
    return fingerprints.take(state.root, spec, state.git).to_json()


def ties_of(statement: Statement) -> tuple[Tie, ...]:
    """A watch is named as `--watch` takes it. A probe's `value` is when the fact was last confirmed."""
    record, checked = statement.record, statement.checked
    if record.keys().isdisjoint(GIVEN_TIES):
        return ()
    ties = [Tie("until", day) for day in [text_of(record, "until")] if day]
    for pin in maps_of(checked, "watch"):
        path, words = text_of(pin, "path"), ",".join(texts_of(pin, "words"))
        ties.append(Tie("watch", f"{path}#{words}" if words else path, path, pin=pin))
    ties += [Tie("evidence", path, path) for path in texts_of(checked, "files")]
    confirmed = "" if checked is record else checked["at"]
    return (*ties, *(Tie("probe", name, value=confirmed) for name in [text_of(record, "probe")] if name))


def retaken(state: State, ties: Iterable[Tie]) -> tuple[Record, list[str]]:
    """The fields for the watched paths and the evidence files as they are now, and those that are gone."""
    fields: Record = {"watch": [], "files": []}
    gone: list[str] = []
    for tie in ties:
        if tie.kind == "evidence":
            (fields["files"] if os.path.exists(state.root / tie.path) else gone).append(tie.path)
        elif tie.kind == "watch":
            try:
                fields["watch"].append(_pin(state, tie.name))
            except BadInput:
                gone.append(tie.name)
    return fields, gone


def has_lapsed(state: State, until: object) -> bool:
    last_day = times.parse_day(until)
    return last_day is not None and last_day < state.now.astimezone().date()


def marks_on(state: State, notes: Iterable[Note], probes: Sequence[ProbeResult]) -> list[Mark]:
    now = _Present(state, probes)
    tests = {"until": now.until, "watch": now.watch, "evidence": now.evidence, "probe": now.probe}
    marks = [mark for note in notes for tie in note.given if (mark := tests[tie.kind](note, tie))]
    if "differences" in vars(now):
        now.differences.save()
    return marks


class _Present:
    """One test for each kind."""

    def __init__(self, state: State, probes: Sequence[ProbeResult]) -> None:
        self._state = state
        self._fresh = probes

    def until(self, note: Note, tie: Tie) -> Mark | None:
        if not times.parse_day(tie.name):
            return Mark(note, "unclear", tie.name, grade="doubtful")
        return Mark(note, "passed", tie.name, grade="lapsed") if has_lapsed(self._state, tie.name) else None

    def evidence(self, note: Note, tie: Tie) -> Mark | None:
        is_there = os.path.lexists(f"{self._state.root}/{tie.path}")
        return None if is_there else Mark(note, "lost", tie.name, paths=(tie.path,), grade="doubtful")

    def probe(self, note: Note, tie: Tie) -> Mark | None:
        return Mark(note, "red", tie.name, grade="doubtful") if self._red.get(tie.name, "") > tie.value else None

    def watch(self, note: Note, tie: Tie) -> Mark | None:
        state = self._state
        question = f"{tie.name} {(tie.pin or {}).get('sha256')} {state.say}"
        if (difference := self.differences.get(tie.path, question)) is None:
            from shiftkit.base.git import fingerprints

            try:
                state.path(tie.path)
                pin = fingerprints.Fingerprint.from_json(tie.pin)
                difference = fingerprints.difference(state.root, pin, state.git, with_sizes=False) or ""
            except BadInput:
                difference = msg("cannot be checked")
            self.differences.put(question, difference := state.say.render(difference))
        return Mark(note, "differs", tie.path, difference, (tie.path,), grade="doubtful") if difference else None

    @cached_property
    def differences(self) -> WhileUnchanged:
        return WhileUnchanged(self._state.root, self._state.cache, "watched")

    @cached_property
    def _red(self) -> dict[str, str]:
        """When each probe that is red was last seen so: in this run, in this working tree, or at the last relay."""
        relays = self._state.last_relays()
        seen = [(relay["at"], name, ended) for relay in relays for name, ended in map_of(relay, "probes").items()]
        seen += [(times.stamp(last.at), name, last.state) for name, last in last_results(self._state.local).items()]
        seen += [(times.stamp(self._state.now), result.name, result.state) for result in self._fresh]
        latest = {name: (at, state) for at, name, state in sorted(seen, key=lambda each: each[0]) if state in VERDICTS}
        return {name: at for name, (at, state) in latest.items() if state in RED_STATES}
