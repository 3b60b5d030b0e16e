"""Checks that the state files are whole, and fit together."""

import re
import zlib
from collections.abc import Iterable, Iterator

from shiftkit.base import files
from shiftkit.base.cache import checksum
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.findings import Finding, Listed, Urgency
from shiftkit.base.messages import msg
from shiftkit.base.records import Record, map_of, references, text_of, texts_of
from shiftkit.base.secrets import find_credential, mask
from shiftkit.base.text import shell_word
from shiftkit.notes.facts.recording import split_line
from shiftkit.shift.checks.survey import Survey
from shiftkit.workspace import obstacles
from shiftkit.workspace.attributes import attributes_change, has_outdated_attributes
from shiftkit.workspace.folds import citations
from shiftkit.workspace.folds.shifts import SHIFT_KINDS
from shiftkit.workspace.kept_writes import lost_writes
from shiftkit.workspace.logs.log_reader import LOG_LIMIT, LogEntry, decode_log
from shiftkit.workspace.paths import ATTRIBUTES_FILE
from shiftkit.workspace.settings import SETTINGS_FILE
from shiftkit.workspace.state import State


def _entries(state: State) -> list[LogEntry]:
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
    known |= {record["id"] for record in state.known.recent()}
    probes = state.settings.names("probes")
    facts = survey.statements
    current = {s.id for s in facts.values() if s.state == "current"}
    for file, line, record in _entries(state):
        own, place = record["id"], Place(file, line)
        for name in references(facts[own].record if own in facts else record):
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
        if name is None or not record.keys() & {"digest", "words"} or name in survey.clean_packages:
            continue
        try:
            package = files.read_text(state.path(name), name)
        except BadInput as error:
            yield Finding(error.code, Urgency.DAMAGE, error.reason, error.place or Place(name))
            continue
        if package is None and _was_left_behind(state, record, name):
            message = msg("the package {file} never reached this branch, as after a cherry-pick", file=name)
            yield Finding("package", Urgency.HINT, message, Place(file, line), warning=True)
        elif package is None:
            message = msg("the package {file} is missing; restore it from git", file=name)
            yield Finding("package", Urgency.DAMAGE, message, Place(file, line))
        elif not state.is_as_written(record, package.text, *(digests.get(name) for digests in redacted)):
            marker = re.search(r"^<{7} ", package.text, re.MULTILINE)
            at = package.text.count("\n", 0, marker.start()) + 1 if marker else 0
            message = msg("this package was changed after it was written; restore it from git")
            yield Finding("package", Urgency.DAMAGE, message, Place(name, at))


def _was_left_behind(state: State, record: Record, package: str) -> bool:
    """A cherry-pick brings the log lines of another branch's earlier commits, and not their files."""
    if not (state.tree and state.tree.head) or text_of(record, "branch") == state.tree.branch:
        return False
    committed = state.git.file_at(state.tree.head, state.paths.trail) or b""
    return record["id"].encode() in committed and not state.git.last_commit(package)


def new_orphans(survey: Survey) -> Iterator[Finding]:
    """A reset, an aborted rebase or a stash takes back the records, and leaves their package behind, untracked."""
    state = survey.state
    return _orphans(state, filter(state.paths.is_state, state.tree.changed if state.tree else ()))


def orphans(survey: Survey) -> Iterator[Finding]:
    return _orphans(survey.state, survey.state.package_files())


def _orphans(state: State, names: Iterable[str]) -> Iterator[Finding]:
    named = {name: found[1] for name in names if (found := re.search(r"-([a-z]-[0-9a-z]{10})\.md$", name))}
    known = {record["id"] for record in state.trail.recent()} if named else set()
    if not known.issuperset(named.values()):
        known = {entry.record["id"] for entry in state.trail.parsed.entries} | known
    # A write that is under way has its package before its records.
    if known.issuperset(named.values()) or state.trail.damage or state.stored.site.is_being_written():
        return
    # The side log can restore these, and says so itself.
    known |= {record["id"] for lost in lost_writes(state) for record in lost.trail}
    for name in (name for name, own in named.items() if own not in known and state.path(name).exists()):
        if not state.reread().trail.has(named[name]):
            message = Listed(
                lambda files: msg(
                    "Records were reset or stashed away from {files}; capture what it says again, then delete it",
                    files=files,
                ),
                name,
            )
            yield Finding("orphan", Urgency.DAMAGE, message, Place(name), warning=True)


def unclear_mentions(survey: Survey) -> Iterator[Finding]:
    """A typed fact that names another may be meant to replace it, and then both would pass for true."""
    log, facts = survey.state.facts, survey.statements
    known = citations.by_spelling(facts)
    for file, line, record in log.parsed.entries:
        own, place = record["id"], Place(file, line)
        if not citations.is_typed(record) or facts[own].state != "current":
            continue
        for name in citations.unknown_targets(record, known):
            message = msg("{id} refers to {other}, which is in no log", id=own, other=name)
            yield Finding("dangling", Urgency.HINT, message, place, warning=True)
        for other in map(facts.__getitem__, dict.fromkeys(citations.other_mentions(record, known))):
            if other.state == "current" and (other.checked is other.record or other.checked["at"] < record["at"]):
                old, new = shell_word(other.id), shell_word(own)
                message = msg(
                    "{new} names {old}, and both count as true; `shiftkit fact correct {old} {new}` replaces it, "
                    "and `shiftkit fact confirm {old}` keeps it",
                    old=old,
                    new=new,
                )
                yield Finding("unclear_mention", Urgency.HINT, message, place, warning=True)


def credential_in_status(survey: Survey) -> Iterator[Finding]:
    return _credentials(survey.state, survey.state.paths.status, survey.state.status.text)


def credentials_elsewhere(survey: Survey) -> Iterator[Finding]:
    state = survey.state
    logs = [name for log in (state.facts, state.trail) for name in (log.name, *log.unbooked_files)]
    for name in (SETTINGS_FILE, *logs, *(name for name in state.package_files() if name not in survey.clean_packages)):
        data = files.read_bytes(state.path(name), name, LOG_LIMIT) or b""
        if not (name in logs and _is_clean_log(state, name, data)):
            yield from _credentials(state, name, decode_log(data).text)


def _is_clean_log(state: State, name: str, data: bytes) -> bool:
    """Where records were only appended since it was last found clean, only those are searched."""
    whole = [len(data), zlib.crc32(data)]

    def clean_part(earlier: list[int] | None) -> list[int] | None:
        size, crc = earlier or (0, 0)
        is_appended = zlib.crc32(data[:size]) == crc and data.startswith(b'}\n- {"', max(size - 2, 0))
        return None if find_credential(decode_log(data[size:] if is_appended else data).text) else whole

    return state.cache.memo(f"clean-{checksum(name)}", whole, clean_part) is not None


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
    is_in_use = state.tree and (state.facts.data or state.trail.data)
    # The next write brings older rules up to date.
    if is_in_use and attributes_change(state) and not has_outdated_attributes(state):
        message = msg("a merge rule is missing; `shiftkit init` adds it")
        yield Finding("attributes", Urgency.HINT, message, Place(ATTRIBUTES_FILE), "shiftkit init", warning=True)
