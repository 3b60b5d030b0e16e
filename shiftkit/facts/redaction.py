"""`fact redact`: the one rewrite of records that is allowed."""

import re
from typing import Any

from shiftkit.base.errors import BadInput
from shiftkit.base.text import one_line, some_of
from shiftkit.facts import recording
from shiftkit.store import files, packages
from shiftkit.store.log import Log
from shiftkit.store.log_layout import find_layout, line_separator
from shiftkit.store.log_reader import LOG_LIMIT, Entry, decode_log, parse_log
from shiftkit.store.records import REDACTED, Record, blanked, find, text_of, texts_of, to_line
from shiftkit.workspace.transaction import begin, exclusive
from shiftkit.workspace.workspace import Workspace

# A shorter text would match by chance, so it is blanked only where its id stands beside it.
_LEAST_TELLING = 8


def redact(ws: Workspace, fact_id: str) -> tuple[str, tuple[str, ...]]:
    """Returns the fact's full id, and what the caller must be told."""
    with exclusive(ws):
        ws.journal.recover(ws.outlines.read)
        tx = begin(ws)
        name = find((r for r in ws.facts.everything() if r["kind"] == "fact"), fact_id, "fact")["id"]
        texts = {text_of(entry.record, "text") for entry in _stored(ws, ws.facts) if entry.record["id"] == name}
        secrets = sorted(
            {form for text in texts - {REDACTED} for form in (text, one_line(text)) if len(form) >= _LEAST_TELLING}
        )
        documents = _scrubbed_documents(ws, name, secrets)
        # The records go first: from then on every reader blanks the text, even if this process dies.
        places = list(documents)
        for log in (ws.facts, ws.trail):
            replacements = _clean_records(ws, log, name, secrets)
            # This also refuses a log that cannot be rewritten, before anything is.
            places += _rewrites(ws, log, replacements)
            changed = sorted(replacements)
            digests = {path: packages.digest(file.text) for path, file in documents.items() if path != ws.paths.status}
            if log is ws.facts and (changed or documents):
                recording.add_record(tx, "redact", of=changed or [name], packages=digests)
            elif changed:
                tx.add(log, tx.draft("redact", "e", of=changed))
        tx.commit()
        ws.refresh()
        for path, file in _scrubbed_documents(ws, name, secrets).items():
            files.replace(ws.path(path), file.encode(file.text))
        for log in (ws.trail, ws.facts):
            for path, data in _rewrites(ws, log, _clean_records(ws, log, name, secrets)).items():
                files.replace(ws.path(path), data)
        ws.cache.clear()
    warning = ws.say(
        "If it was ever committed, git history still has it, and so may other clones: revoke the secret.",
        "只要提交过，git 历史和其他克隆里就还有原文：请作废这个密钥。",
    )
    return name, (*[ws.say("Blanked in ", "已抹除：") + some_of(places, 6)] * bool(places), warning)


def _read(ws: Workspace, name: str) -> bytes:
    return files.read_bytes(ws.path(name), name, LOG_LIMIT) or b""


def _stored(ws: Workspace, log: Log) -> list[Entry]:
    """Every copy of every record, as the files have it."""
    return [entry for name in (log.name, *log.unbooked_files) for entry in parse_log(_read(ws, name), name).entries]


def _scrub(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, list):
        return [_scrub(entry, secrets) for entry in value]
    if isinstance(value, dict):
        return {key: _scrub(entry, secrets) for key, entry in value.items()}
    for secret in secrets if isinstance(value, str) else ():
        value = value.replace(secret, REDACTED)
    return value


def _clean_records(ws: Workspace, log: Log, fact_id: str, secrets: list[str]) -> dict[str, Record]:
    """By id, what must stand in place of each record that has a copy with the secret in it."""
    stored = [entry.record for entry in _stored(ws, log)]
    clean = {record["id"]: record for record in stored if record.get("redacted")}
    named = {name for record in stored if record["kind"] == "redact" for name in texts_of(record, "of")}
    replacements = {}
    for record in stored:
        name, scrubbed = record["id"], _scrub(record, secrets)
        if name == fact_id and record != blanked(record):
            replacements[name] = blanked(record)
        elif scrubbed != record:
            replacements[name] = scrubbed | {"redacted": True}
        elif name in named and not record.get("redacted"):
            replacements[name] = clean.get(name) or blanked(record)
    return replacements


def _rewrites(ws: Workspace, log: Log, replacements: dict[str, Record]) -> dict[str, bytes]:
    """The log's files with those records' lines replaced, and every other line as it is."""
    rewritten = {}
    for name in (log.name, *log.unbooked_files):
        data = _read(ws, name)
        targets = {e.line: e.record["id"] for e in parse_log(data, name).entries if e.record["id"] in replacements}
        if not targets:
            continue
        file = decode_log(data)
        layout = find_layout(file.text)
        if layout.flow:
            raise BadInput(
                f"{name} is a list in brackets, which cannot be edited by line; write its entries as `- ` lines"
            )
        lines = list(layout.lines)
        for chunk in reversed([chunk for chunk in layout.chunks if chunk.line in targets]):
            # Comments after the entry stay; indented ones may be part of its text.
            own = max(
                n for n, line in enumerate(chunk.lines, 1) if line.strip() and not line.startswith(f"{layout.indent}#")
            )
            ending = "\r" if chunk.lines[0].endswith("\r") else ""
            lines[chunk.line - 1 : chunk.line - 1 + own] = [
                f"{layout.indent}- {to_line(replacements[targets[chunk.line]])}{ending}"
            ]
        rewritten[name] = file.encode(line_separator(file.text).join(lines))
    return rewritten


def _scrubbed_documents(ws: Workspace, fact_id: str, secrets: list[str]) -> dict[str, files.TextFile]:
    """STATUS.md and the packages that hold the text, without it."""
    line_with_id = re.compile(rf"^([ \t]*(?:[-*+]|\d+[.)]) )[^\r\n]*?( \({re.escape(fact_id)}\))", re.MULTILINE)
    scrubbed = {}
    for name in (ws.paths.status, *ws.package_files()):
        if file := files.read_text(ws.path(name), name):
            text = _scrub(line_with_id.sub(rf"\1{REDACTED}\2", file.text), secrets)
            if text != file.text:
                scrubbed[name] = file._replace(text=text)
    return scrubbed
