"""`fact redact`: the one rewrite of records that is allowed."""

import json
import re
from collections.abc import Collection
from typing import Any

from shiftkit.base import files
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.local import FOLDER
from shiftkit.base.messages import msg
from shiftkit.base.records import REDACTED, Record, blanked, find, maps_of, text_of, texts_of, to_line
from shiftkit.base.text import one_line, some_of
from shiftkit.evidence.mentions import paths_in
from shiftkit.evidence.ties.kinds import recorded
from shiftkit.notes.facts import recording
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write, write_files
from shiftkit.workspace.conversations.roster import blank_checkpoints
from shiftkit.workspace.logs import packages
from shiftkit.workspace.logs.log import Log
from shiftkit.workspace.logs.log_layout import find_layout, line_separator
from shiftkit.workspace.logs.log_reader import LOG_LIMIT, decode_log, parse_log
from shiftkit.workspace.state import State

# A shorter text would match by chance, so it is blanked only where its id stands beside it.
_LEAST_TELLING = 8
# So is one that these fields hold, such as a date: it is no secret, and blanking it there would break the records.
_RECORD_FIELDS = ("id", "at", "kind", "shift", "tree", "base", "package")
_EDIT_FIELDS = ("op", "in")
# What is kept in `.shiftkit/` of other programs' output, and of replaced files. A patch is work, and is left whole.
_LOCAL_TEXTS = ("night/*/*.log", "night/*/*.json", "night/*/*.md", "probes/*", "paid/*", "replaced/*")


def redact(state: State, fact_id: str) -> tuple[str, tuple[str, ...]]:
    """Returns the fact's full id, and what the caller must be told."""
    with write(state) as changes:
        state = changes.state
        name = find((r for r in state.facts.everything() if r["kind"] == "fact"), fact_id, msg("fact"))["id"]
        own = [each for each in _stored(state, state.facts) if _is_part_of(each, name)]
        texts = {text_of(each, "text") for each in own} - {REDACTED, ""}
        ties = [tie for each in own for tie in recorded(each.get("baseline"))[1]]
        values = {re.sub(r"""^[rb]?(["'`])(.*)\1$""", r"\2", tie.value) for tie in ties if tie.value}
        secrets = _telling_forms(state, texts | values)
        documents = _scrub_documents(changes, name, secrets)
        in_facts, in_trail = (_scrub_log(changes, log, name, secrets) for log in (state.facts, state.trail))
        if in_facts or documents:
            digests = {
                path: packages.words_digest(text) for path, text in documents.items() if path != state.paths.status
            }
            recording.add_record(changes, "redact", of=in_facts or [name], packages=digests)
        if in_trail:
            changes.add_to_trail(changes.draft("redact", "e", of=in_trail))
    places = list(changes.state.rewritten)
    if state.facts.unbooked_files or state.trail.unbooked_files:
        # That write took in the files of merged branches as they were. Readers blank those copies until this one.
        with write_files(state) as changes:
            _scrub_documents(changes, name, secrets)
            for log in (changes.state.facts, changes.state.trail):
                _scrub_log(changes, log, name, secrets)
    say = state.say
    state.cache.clear()
    _scrub_local(state, secrets, _odd_words(texts, {tie.name for tie in ties}) | values)
    warning = say("If it was ever committed, git history still has it, and so may other clones: revoke the secret.")
    return name, (say("Blanked in {files}", files=some_of(places, 6)), warning) if places else (warning,)


def _telling_forms(state: State, texts: set[str]) -> list[str]:
    """The spellings of these texts that are blanked wherever they stand."""
    structure: set[str] = set()
    for record in (*state.facts.everything(), *state.trail.everything()):
        structure.update(text_of(record, key) for key in _RECORD_FIELDS)
        structure.update(text_of(edit, key) for edit in maps_of(record, "edits") for key in _EDIT_FIELDS)
    forms = {form for text in texts for form in (text, one_line(text)) if len(form) >= _LEAST_TELLING}
    telling = (form for form in forms if not any(form in value for value in structure))
    return sorted(telling, key=lambda form: (-len(form), form))


def _is_part_of(record: Record, fact_id: str) -> bool:
    """The fact's own record, or a later one that is about nothing else."""
    return bool(record["id"] == fact_id) or (record["kind"] != "redact" and texts_of(record, "of") == (fact_id,))


def _odd_words(texts: Collection[str], names: Collection[str]) -> set[str]:
    """The words that may be the secret itself: not prose, and no name or path of the project."""
    known = {*names, *(each.text for text in texts for each in paths_in(text))}
    words = {word.strip(".,:;!?()\"'`") for text in texts for word in re.findall("[!-~]+", text)} - known
    return {word for word in words if re.search(r"\d", word) or (len(word) >= _LEAST_TELLING and not word.isalpha())}


def _scrub_local(state: State, secrets: list[str], words: set[str]) -> None:
    """A request or a log has the secret in words of its own. Nobody edits those, so more is blanked than elsewhere."""
    secrets = [*secrets, *(json.dumps(each, ensure_ascii=plain)[1:-1] for each in secrets for plain in (True, False))]
    either = "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True) if len(word) >= 4)

    def blank(text: str) -> str:
        text = _scrub(text, secrets)
        return re.sub(rf"(?a)(?:(?<!\w)|(?<=\\[nt]))(?:{either})(?!\w)", REDACTED, text) if either else text

    blank_checkpoints(state, blank)
    for place in (each for pattern in _LOCAL_TEXTS for each in (state.root / FOLDER).glob(pattern)):
        # A link may lead anywhere.
        if place.is_file() and place.resolve() == place:
            with files.machine_errors(msg("cannot read {file}", file=place.name)):
                old = place.read_bytes().decode("utf-8", "surrogateescape")
            # In our own JSON, a short number may be part of the structure.
            if (new := _scrub(old, secrets) if place.suffix == ".json" else blank(old)) != old:
                files.replace(place, new.encode("utf-8", "surrogateescape"))


def _read(state: State, name: str) -> bytes:
    return files.read_bytes(state.path(name), name, LOG_LIMIT) or b""


def _stored(state: State, log: Log) -> list[Record]:
    """Every copy of every record, as the files have it."""
    return [e.record for name in (log.name, *log.unbooked_files) for e in parse_log(_read(state, name), name).entries]


def _scrub(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, list):
        return [_scrub(entry, secrets) for entry in value]
    if isinstance(value, dict):
        # A tie with a blanked value would break at once, and its mark would tell the secret.
        if isinstance(ties := value.get("ties"), list):
            value = value | {"ties": [tie for tie in ties if _scrub(tie, secrets) == tie]}
        return {key: _scrub(entry, secrets) for key, entry in value.items()}
    for secret in secrets if isinstance(value, str) else ():
        value = value.replace(secret, REDACTED)
    return value


def _clean_records(stored: list[Record], fact_id: str, secrets: list[str]) -> dict[str, Record]:
    """By id, what must stand in place of each record that has a copy with the secret in it."""
    clean = {record["id"]: record for record in stored if record.get("redacted")}
    named = {name for record in stored if record["kind"] == "redact" for name in texts_of(record, "of")}
    replacements = {}
    for record in stored:
        name, scrubbed = record["id"], _scrub(record, secrets)
        if _is_part_of(record, fact_id) and record != blanked(record):
            replacements[name] = blanked(record)
        elif scrubbed != record:
            replacements[name] = scrubbed | {"redacted": True}
        elif name in named and not record.get("redacted"):
            replacements[name] = clean.get(name) or blanked(record)
    return replacements


def _scrub_log(changes: Changes, log: Log, fact_id: str, secrets: list[str]) -> list[str]:
    """Replace the lines of the records that hold the text, and leave every other line. Returns their ids."""
    state = changes.state
    replacements = _clean_records(_stored(state, log), fact_id, secrets)
    for name in (log.name, *log.unbooked_files):
        data = _read(state, name)
        entries = parse_log(data, name).entries
        targets = {e.line: replacements[e.record["id"]] for e in entries if e.record["id"] in replacements}
        if not targets:
            continue
        file = decode_log(data)
        layout = find_layout(file.text)
        if layout.flow:
            reason = msg("a list in brackets cannot be edited by line; write its entries as `- ` lines")
            raise BadInput(reason, place=Place(name))
        lines = list(layout.lines)
        for chunk in reversed([chunk for chunk in layout.chunks if chunk.line in targets]):
            # Comments after the entry stay; indented ones may be part of its text.
            comment = f"{layout.indent}#"
            own = max(n for n, line in enumerate(chunk.lines, 1) if line.strip() and not line.startswith(comment))
            ending = "\r" if chunk.lines[0].endswith("\r") else ""
            start, record = chunk.line - 1, targets[chunk.line]
            lines[start : start + own] = [f"{layout.indent}- {to_line(record)}{ending}"]
        changes.rewrite(name, file.encode(line_separator(file.text).join(lines)), was=data)
    return sorted(replacements)


def _scrub_documents(changes: Changes, fact_id: str, secrets: list[str]) -> dict[str, str]:
    """Blank the text in STATUS.md and the packages. Returns the new text of each that held it.

    STATUS.md is rewritten as a plain file: on a branch that keeps to its own files, an edit of the notes would leave
    it as it is, and quote the old line in a record.
    """
    state, scrubbed = changes.state, {}
    line_with_id = re.compile(rf"^([ \t]*(?:[-*+]|\d+[.)]) )[^\r\n]*?( \({re.escape(fact_id)}\))", re.MULTILINE)
    for name in (state.paths.status, *(page.name for page in state.pages), *state.package_files()):
        if file := files.read_text(state.path(name), name):
            text = _scrub(line_with_id.sub(rf"\1{REDACTED}\2", file.text), secrets)
            if text != file.text:
                scrubbed[name] = text
                changes.rewrite(name, file.encode(text), was=file.encode(file.text))
    return scrubbed
