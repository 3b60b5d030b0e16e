"""The fields that tie a fact to its evidence."""

import os
from collections.abc import Iterable, Sequence

from shiftkit.base import times
from shiftkit.base.errors import BadInput
from shiftkit.base.git import fingerprints
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, texts_of
from shiftkit.base.text import as_texts
from shiftkit.evidence.probes.definition import load_probes, select
from shiftkit.notes.facts.doubt import has_lapsed, watched
from shiftkit.workspace.folds.facts import Statement
from shiftkit.workspace.state import State


def new_ties(
    state: State, evidence: Sequence[str], watch: Sequence[str], probe: str | None, until: str | None
) -> Record:
    if probe:
        select(load_probes(state.settings), [probe])
    last_day = times.parse_date(until, today=state.now.astimezone().date()) if until is not None else None
    files = [path for reference in as_texts(evidence) if (path := _evidence_file(state, reference))]
    return {
        "evidence": list(as_texts(evidence)),
        "files": files,
        "watch": [_watch(state, state.typed_path(s)) for s in as_texts(watch)],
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


def _watch(state: State, spec: str) -> Record:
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


def retaken(state: State, old: Statement) -> tuple[Record, list[str]]:
    """A fact's watched paths and evidence files as they are now, and those that are gone."""
    watches, gone = [], []
    for spec in watched(old.checked):
        try:
            watches.append(_watch(state, spec))
        except BadInput:
            gone.append(spec)
    gone += [path for path in texts_of(old.checked, "files") if not os.path.exists(state.root / path)]
    return {"watch": watches, "files": [path for path in texts_of(old.checked, "files") if path not in gone]}, gone


def carried_over(state: State, corrected: Iterable[Statement]) -> Record:
    """What a correction keeps of the facts that it replaces: all their ties, but for a day that has passed."""
    kept: Record = {}
    for old in corrected:
        keys = ("tags", "evidence", "probe", *(() if has_lapsed(state, old.record) else ("until",)))
        fields = {key: old.record.get(key) for key in keys} | retaken(state, old)[0]
        kept |= {key: value for key, value in fields.items() if value}
    return kept
