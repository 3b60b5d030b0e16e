"""Checks that the state files are whole, and fit together."""

import re
from collections.abc import Iterable, Iterator

from shiftkit.base.errors import BadInput, Place
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import msg
from shiftkit.checks.survey import Survey
from shiftkit.facts.recording import split_line
from shiftkit.folds.facts import fold_facts
from shiftkit.folds.shifts import SHIFT_KINDS
from shiftkit.settings import SETTINGS_FILE
from shiftkit.store import files, packages
from shiftkit.store.log_reader import LOG_LIMIT, Entry, decode_log
from shiftkit.store.records import map_of, references, text_of, texts_of
from shiftkit.store.secrets import find_credential, mask
from shiftkit.workspace import obstacles
from shiftkit.workspace.attributes import attributes_change
from shiftkit.workspace.paths import ATTRIBUTES_FILE
from shiftkit.workspace.state import State


def _entries(state: State) -> list[Entry]:
    return [*state.facts.parsed.entries, *state.trail.parsed.entries]


def conflicts(survey: Survey) -> Iterable[Finding]:
    return obstacles.conflicts(survey.state, survey.state.tree.unmerged if survey.state.tree else ())


def damaged_records(survey: Survey) -> Iterator[Finding]:
    """In a file with a merge conflict, the conflict is the finding."""
    state = survey.state
    for damage in (*state.facts.damage, *state.trail_damage()):
        if not (state.tree and damage.file in state.tree.unmerged):
            yield Finding("damage", Urgency.DAMAGE, damage.message, damage.place, "shiftkit check")


def dangling_references(survey: Survey) -> Iterator[Finding]:
    state = survey.state
    known = {entry.record["id"] for entry in _entries(state)}
    known |= {record["id"] for sibling in state.siblings for record in sibling.trail.records}
    probes = state.settings.names("probes")
    current = {s.id for s in fold_facts(state.facts.everything()).values() if s.state == "current"}
    for file, line, record in _entries(state):
        own, place = record["id"], Place(file, line)
        for name in references(record):
            if name not in known:
                # Cherry-picking one relay leaves those before it behind, and that does no harm.
                picked = record["kind"] in (*SHIFT_KINDS, "status") and "tree" in record
                message = msg("{id} refers to {other}, which is in no log", id=own, other=name)
                yield Finding("dangling", Urgency.DAMAGE, message, place, warning=picked)
        if own in current and (probe := text_of(record, "probe")) and probe not in probes:
            message = msg("{id} is tied to the probe `{probe}`, which shiftkit.toml lacks", id=own, probe=probe)
            yield Finding("dangling", Urgency.DAMAGE, message, place)
        if own in current and texts_of(record, "watch"):
            message = msg("a typed `watch` checks nothing; use `shiftkit fact add --watch`")
            yield Finding("typed_watch", Urgency.HINT, message, place, "shiftkit fact add --watch", warning=True)
    for item in state.status.items("facts"):
        if (shown := split_line(item.text)[1]) and shown not in known:
            message = msg("{id} is not in {file}; delete the id to record it", id=shown, file=state.paths.facts)
            yield Finding("dangling", Urgency.DAMAGE, message, Place(state.paths.status, item.start + 1))


def changed_packages(survey: Survey) -> Iterator[Finding]:
    state = survey.state
    redacted = [map_of(record, "packages") for record in state.facts.of_kind("redact")]
    for file, line, record in _entries(state):
        name = state.package_of(record)
        if name is None or "digest" not in record:
            continue
        try:
            package = files.read_text(state.path(name), name)
        except BadInput as error:
            yield Finding(error.code, Urgency.DAMAGE, error.reason, error.place or Place(name))
            continue
        if package is None:
            message = msg("the package {file} is missing; restore it from git", file=name)
            yield Finding("package", Urgency.DAMAGE, message, Place(file, line))
        elif packages.digest(package.text) not in (record["digest"], *(digests.get(name) for digests in redacted)):
            marker = re.search(r"^<{7} ", package.text, re.MULTILINE)
            at = package.text.count("\n", 0, marker.start()) + 1 if marker else 0
            message = msg("this package was changed after it was written; restore it from git")
            yield Finding("package", Urgency.DAMAGE, message, Place(name, at))


def credential_in_status(survey: Survey) -> Iterator[Finding]:
    return _credentials(survey.state, survey.state.paths.status, survey.state.status.text)


def credentials_elsewhere(survey: Survey) -> Iterator[Finding]:
    state = survey.state
    logs = [name for log in (state.facts, state.trail) for name in (log.name, *log.unbooked_files)]
    for name in (SETTINGS_FILE, *logs, *state.package_files()):
        text = decode_log(files.read_bytes(state.path(name), name, LOG_LIMIT) or b"").text
        yield from _credentials(state, name, text)


def _credentials(state: State, name: str, text: str) -> Iterator[Finding]:
    if not (whole := find_credential(text)):
        return
    lines = text.split("\n")
    found = [(number, kind) for number, line in enumerate(lines, 1) if (kind := find_credential(line))]
    # A private key is one credential over many lines.
    masked = (n for n, (line, shown) in enumerate(zip(lines, mask(text).split("\n"), strict=False), 1) if line != shown)
    for number, kind in found or [(next(masked, 1), whole)]:
        if name == state.paths.facts:
            mend = "shiftkit fact redact"
            message = msg("holds a credential; revoke it, and `shiftkit fact redact` what holds {kind}", kind=kind)
        else:
            mend, message = "", msg("holds a credential; revoke it, and take out what holds {kind}", kind=kind)
        yield Finding("credential", Urgency.DAMAGE, message, Place(name, number), mend)


def merge_attributes(survey: Survey) -> Iterator[Finding]:
    state = survey.state
    if state.tree and (state.facts.data or state.trail.data) and attributes_change(state):
        message = msg("a `merge=union` line is missing; `shiftkit init` adds it")
        yield Finding("attributes", Urgency.HINT, message, Place(ATTRIBUTES_FILE), "shiftkit init", warning=True)
