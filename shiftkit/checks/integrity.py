"""Checks of the state files as they are now. Each is a plain function from a workspace to problems."""

import re
from collections.abc import Iterator

from shiftkit.base.errors import BadInput, Problem
from shiftkit.base.text import normalized
from shiftkit.drift import figures
from shiftkit.drift.contents import Contents
from shiftkit.drift.index import gone_files
from shiftkit.facts.recording import split_line
from shiftkit.folds.facts import fold_facts, standing
from shiftkit.folds.shifts import SHIFT_KINDS
from shiftkit.settings import SETTINGS_FILE
from shiftkit.store import files, packages
from shiftkit.store.log_reader import Entry, decode_log
from shiftkit.store.records import FORMAT_VERSION, map_of, references, text_of, texts_of
from shiftkit.store.secrets import find_credential, mask
from shiftkit.workspace.attributes import attributes_change
from shiftkit.workspace.paths import ATTRIBUTES_FILE
from shiftkit.workspace.workspace import Workspace

OVERGROWN_LINES = 200
OVERGROWN_CHARACTERS = 16_000


def _entries(ws: Workspace) -> list[Entry]:
    return [*ws.facts.parsed.entries, *ws.trail.parsed.entries]


def damaged_records(ws: Workspace) -> Iterator[Problem]:
    yield from (damage.problem for damage in (*ws.facts.damage, *ws.trail_damage()))
    for file, line, record in _entries(ws):
        if record["v"] > FORMAT_VERSION:
            yield Problem(file, line, f"written by a newer shiftkit (v{record['v']}); upgrade before writing")


def dangling_references(ws: Workspace) -> Iterator[Problem]:
    known = {entry.record["id"] for entry in _entries(ws)}
    known |= {record["id"] for sibling in ws.siblings for record in sibling.trail.records}
    probes = ws.settings.table("probes").values
    current = {s.id for s in fold_facts(ws.facts.everything()).values() if s.state == "current"}
    for file, line, record in _entries(ws):
        for name in references(record):
            if name not in known:
                # Cherry-picking one relay leaves those before it behind, and that does no harm.
                picked = record["kind"] in (*SHIFT_KINDS, "status") and "tree" in record
                yield Problem(file, line, f"{record['id']} refers to {name}, which is in no log", warning=picked)
        if record["id"] in current and (probe := text_of(record, "probe")) and probe not in probes:
            yield Problem(file, line, f"{record['id']} is tied to the probe `{probe}`, which {SETTINGS_FILE} lacks")
        if record["id"] in current and texts_of(record, "watch"):
            yield Problem(file, line, "a typed `watch` checks nothing; use `shiftkit fact add --watch`", warning=True)
    for item in ws.status.items("facts"):
        if (shown := split_line(item.text)[1]) and shown not in known:
            yield Problem(
                ws.paths.status, item.start + 1, f"{shown} is not in {ws.paths.facts}; delete the id to book it"
            )


def contradictions(ws: Workspace) -> Iterator[Problem]:
    places = {entry.record["id"]: entry for entry in ws.facts.parsed.entries}
    for rivals in standing(fold_facts(ws.facts.everything())).values():
        if len(rivals) > 1 and len({normalized(rival.text) for rival in rivals}) > 1:
            file, line, _ = places[rivals[-1].id]
            names = " and ".join(rival.id for rival in rivals)
            yield Problem(file, line, f"{names} contradict each other; `shiftkit fact retract` the wrong one")


def changed_packages(ws: Workspace) -> Iterator[Problem]:
    redacted = [map_of(record, "packages") for record in ws.facts.of_kind("redact")]
    for file, line, record in _entries(ws):
        name = ws.package_of(record)
        if name is None or "digest" not in record:
            continue
        try:
            package = files.read_text(ws.path(name), name)
        except BadInput as error:
            yield Problem(name, 1, error.message.removeprefix(name).lstrip(":0123456789 "))
            continue
        if package is None:
            yield Problem(file, line, f"the package {name} is missing; restore it from git")
        elif packages.digest(package.text) not in (record["digest"], *(digests.get(name) for digests in redacted)):
            marker = re.search(r"^<{7} ", package.text, re.MULTILINE)
            at = package.text.count("\n", 0, marker.start()) + 1 if marker else 1
            yield Problem(name, at, "this package was changed after it was written; restore it from git")


def credentials(ws: Workspace) -> Iterator[Problem]:
    logs = [name for log in (ws.facts, ws.trail) for name in (log.name, *log.unbooked_files)]
    for name in (ws.paths.status, SETTINGS_FILE, *logs, *ws.package_files()):
        text = decode_log(files.read_bytes(ws.path(name), name, 256 * files.MEGABYTE) or b"").text
        if not (kind := find_credential(text)):
            continue
        mend = "`shiftkit fact redact` its fact" if name == ws.paths.facts else "take it out"
        lines = text.split("\n")
        found = [(number, each) for number, line in enumerate(lines, 1) if (each := find_credential(line))]
        # A private key is one credential over many lines.
        first = next(
            (n for n, pair in enumerate(zip(lines, mask(text).split("\n"), strict=False), 1) if len(set(pair)) > 1), 1
        )
        for number, what in found or [(first, kind)]:
            yield Problem(name, number, f"holds a credential ({what}); revoke it, and {mend}")


def status_file(ws: Workspace) -> Iterator[Problem]:
    name, status = ws.paths.status, ws.status
    if conflict := ws.status_conflict(unmerged=bool(ws.tree and name in ws.tree.unmerged)):
        yield conflict
    if missing := ws.missing_state():
        yield Problem(missing, 1, "is missing; restore it from git, or start anew with `shiftkit init`")
    if len(status.lines) > OVERGROWN_LINES or len(status.text) > OVERGROWN_CHARACTERS:
        message = f"has grown to {len(status.lines)} lines; `shiftkit tidy` moves out what is finished or old"
        yield Problem(name, 1, message, warning=True)
    for gone in gone_files(ws, Contents(ws), ()):
        fate = f"is now {gone.renamed_to}" if gone.renamed_to else "is gone"
        yield Problem(name, gone.line, f"the indexed file {gone.path} {fate}", warning=True)
    if ws.tree and (ws.facts.data or ws.trail.data) and attributes_change(ws):
        yield Problem(ATTRIBUTES_FILE, 1, "a `merge=union` line is missing; `shiftkit init` adds it", warning=True)


def figure_texts(ws: Workspace) -> dict[str, str | None]:
    """The text of each file that may hold tied figures; None for one that is missing."""
    listed = {name: files.read_text(ws.path(name), name) for name in figures.figure_files(ws)}
    return {ws.paths.status: ws.status.text} | {name: file.text if file else None for name, file in listed.items()}


def stale_figures(ws: Workspace) -> Iterator[Problem]:
    for name, text in figure_texts(ws).items():
        if text is None:
            yield Problem(SETTINGS_FILE, 1, f"[figures] lists {name}, which does not exist")
        else:
            refreshed = figures.refresh(ws, name, text)
            yield from (*refreshed.stale, *refreshed.broken)


def redactions_undone(ws: Workspace) -> Iterator[Problem]:
    """A merge can bring a redacted fact's line back into STATUS.md."""
    redacted = {name for record in ws.facts.of_kind("redact") for name in texts_of(record, "of")}
    for item in ws.status.items("facts"):
        words, name = split_line(item.text)
        if name in redacted and "[redacted]" not in words:
            yield Problem(
                ws.paths.status, item.start + 1, f"a redacted fact came back; run `shiftkit fact redact {name}`"
            )


CHECKS = (
    damaged_records,
    dangling_references,
    contradictions,
    changed_packages,
    credentials,
    status_file,
    stale_figures,
    redactions_undone,
)
