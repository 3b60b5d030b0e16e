"""The logs are append-only: compare their records with what git has."""

from collections.abc import Iterator

from shiftkit.base.errors import BadInput, Place
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import msg
from shiftkit.base.quoting import shell_word
from shiftkit.base.records import texts_of
from shiftkit.shift.checks.survey import Survey
from shiftkit.workspace.logs.log import Log
from shiftkit.workspace.logs.log_reader import Entry, decode_log, parse_log
from shiftkit.workspace.paths import FACTS_SUFFIX, TRAIL_SUFFIX
from shiftkit.workspace.state import State


def baseline(state: State, base: str | None) -> str | None:
    """The commit to compare with: where this branch left `base`, since what `base` gained later was never here."""
    if base is None:
        return state.tree.head if state.tree else None
    if not (commit := state.git.commit_id(base)):
        reason = msg("--base {base} is not a commit in this clone; fetch it, or name another", base=repr(base)[:60])
        raise BadInput(reason)
    return state.git.merge_base(commit, "HEAD") or commit


def committed(state: State, log: Log, commit: str) -> Iterator[tuple[Entry, str]]:
    """Each record as committed, and the line that it started on."""
    suffix = FACTS_SUFFIX if log.name == state.paths.facts else TRAIL_SUFFIX
    unbooked = state.git.files_at(commit, state.paths.unbooked)
    stored = state.stored_name(log.name)
    for name in (stored, *(name for name in unbooked if name.endswith(suffix))):
        data = state.git.file_at(commit, name) or b""
        if name != stored or not log.data.startswith(data) or log.damage:
            lines = decode_log(data).text.split("\n")
            for entry in parse_log(data, name).entries:
                yield entry, lines[entry.line - 1].strip() if entry.line <= len(lines) else ""


def rewritten_records(survey: Survey) -> Iterator[Finding]:
    state, base = survey.state, survey.base or "HEAD"
    if not (commit := baseline(state, survey.base)):
        return
    mend = "shiftkit check --restore" + ("" if base == "HEAD" else f" --base {shell_word(base)}")
    for log in (state.facts, state.trail):
        now = {entry.record["id"]: entry for entry in log.parsed.entries}
        redacted = {name for record in log.of_kind("redact") for name in texts_of(record, "of")}
        lines = {line.strip() for line in decode_log(log.data).text.split("\n")}
        reformatted = None
        for then, source in committed(state, log, commit):
            name = then.record["id"]
            if name not in now and source not in lines:
                message = msg("{id} is in {base} and was removed; `{mend}` puts it back", id=name, base=base, mend=mend)
                yield Finding("removed", Urgency.DAMAGE, message, Place(then.file, then.line), mend)
            elif name not in now or (name in redacted and now[name].record.get("redacted")):
                continue
            elif now[name].record != then.record:
                message = msg(
                    "{id} was changed since {base}; undo that, and correct it with a new record", id=name, base=base
                )
                yield Finding("changed", Urgency.DAMAGE, message, Place(now[name].file, now[name].line))
            elif then.file == now[name].file == log.name and source not in lines:
                reformatted = reformatted or now[name]
        if reformatted:
            message = msg("records were reformatted; exclude this file from the formatter, or a merge may mix them up")
            yield Finding("reformatted", Urgency.HINT, message, Place(log.name, reformatted.line), warning=True)
