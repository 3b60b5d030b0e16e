"""What is in the way of a write. `open` and `check` report the same findings that a write refuses with."""

import shlex
from collections.abc import Iterable, Iterator

from shiftkit.base.errors import Place, Refused
from shiftkit.base.findings import Finding, Listed, Urgency
from shiftkit.base.messages import msg
from shiftkit.store.records import FORMAT_VERSION
from shiftkit.workspace.state import State


def conflicts(state: State, unmerged: Iterable[str]) -> Iterator[Finding]:
    """`unmerged` is git's word: a missing merge driver leaves a conflict with no markers."""
    lines = {path: 1 for path in unmerged if state.paths.is_state(path)}
    marked = {state.paths.status: state.status.conflict_line} if state.status.conflict_line else {}
    for name, line in (marked | lines | marked).items():
        message = Listed(lambda names: msg("Merge conflict in {file}: run `shiftkit resolve`", file=names), name)
        yield Finding("conflict", Urgency.BLOCKED, message, Place(name, line), "shiftkit resolve")


def newer_logs(state: State) -> Iterator[Finding]:
    for log in (state.facts, state.trail):
        if log.version > FORMAT_VERSION:
            message = msg("{file} is from a newer shiftkit: upgrade before writing", file=log.name)
            yield Finding("newer", Urgency.BLOCKED, message, Place(log.name, 1))


def missing_files(state: State) -> Iterator[Finding]:
    """The status file or the facts log, where the trail knows of lines that it should hold."""
    ledger, facts = state.stored_ledger, state.facts
    is_missing = {
        state.paths.status: ledger.entries and state.status_file is None and not state.trail.unbooked_files,
        state.paths.facts: not (facts.data or facts.unbooked_files) and ledger.keys("facts"),
    }
    for name in filter(is_missing.get, is_missing):
        mend = f"git checkout -- {shlex.quote(name)}"
        message = msg("{file} is missing: `{command}`, or start anew with `shiftkit init`", file=name, command=mend)
        yield Finding("missing", Urgency.DAMAGE, message, Place(name, 1), mend)


def refuse(findings: Iterable[Finding]) -> None:
    for finding in findings:
        raise Refused(finding.message, code=finding.code)
