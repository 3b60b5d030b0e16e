"""The logs are append-only: compare their records with what git has."""

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from shiftkit.base.errors import BadInput, Place
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import msg
from shiftkit.checks.survey import Survey
from shiftkit.store import files
from shiftkit.store.log import Log
from shiftkit.store.log_reader import Entry, decode_log, parse_log
from shiftkit.store.records import texts_of
from shiftkit.workspace.state import FACTS_SUFFIX, TRAIL_SUFFIX, State

if TYPE_CHECKING:
    from shiftkit.workspace.changes import Changes

_MOST_REMOVALS = 200


class _Committed(NamedTuple):
    """A record as committed, and the line that it started on."""

    entry: Entry
    source: str


def baseline(state: State, base: str | None) -> str | None:
    """The commit to compare with: where this branch left `base`, since what `base` gained later was never here."""
    if base is None:
        return state.tree.head if state.tree else None
    commit = state.git.commit_id(base)
    if not commit:
        raise BadInput(
            msg("--base {base} is not a commit in this clone; fetch it, or name another", base=repr(base)[:60])
        )
    return state.git.merge_base(commit, "HEAD") or commit


def _committed(state: State, log: Log, commit: str) -> Iterator[_Committed]:
    suffix = FACTS_SUFFIX if log.name == state.paths.facts else TRAIL_SUFFIX
    unbooked = state.git.files_at(commit, state.paths.unbooked)
    stored = state.path(log.name).relative_to(state.root).as_posix()
    for name in (stored, *(name for name in unbooked if name.endswith(suffix))):
        data = state.git.file_at(commit, name) or b""
        if name != stored or not log.data.startswith(data) or log.damage:
            lines = decode_log(data).text.split("\n")
            for entry in parse_log(data, name).entries:
                yield _Committed(entry, lines[entry.line - 1].strip() if entry.line <= len(lines) else "")


def rewritten_records(survey: Survey) -> Iterator[Finding]:
    state, label = survey.state, survey.base or "HEAD"
    if not (commit := baseline(state, survey.base)):
        return
    mend = "shiftkit check --restore" + ("" if label == "HEAD" else f" --base {shlex.quote(label)}")
    for log in (state.facts, state.trail):
        now = {entry.record["id"]: entry for entry in log.parsed.entries}
        redacted = {name for record in log.of_kind("redact") for name in texts_of(record, "of")}
        lines = {line.strip() for line in decode_log(log.data).text.split("\n")}
        reformatted = None
        for then, source in _committed(state, log, commit):
            name = then.record["id"]
            if name not in now:
                if source not in lines:
                    message = msg(
                        "{id} is in {base} and was removed; `{mend}` puts it back", id=name, base=label, mend=mend
                    )
                    yield Finding("removed", Urgency.DAMAGE, message, Place(then.file, then.line), mend)
            elif name in redacted and now[name].record.get("redacted"):
                continue
            elif now[name].record != then.record:
                message = msg(
                    "{id} was changed since {base}; undo that, and correct it with a new record", id=name, base=label
                )
                yield Finding("changed", Urgency.DAMAGE, message, Place(now[name].file, now[name].line))
            elif then.file == now[name].file == log.name and source not in lines:
                reformatted = reformatted or now[name]
        if reformatted:
            message = msg("records were reformatted; exclude this file from the formatter, or a merge may mix them up")
            yield Finding("reformatted", Urgency.HINT, message, Place(log.name, reformatted.line), warning=True)


def restore(changes: "Changes", base: str | None) -> list[str]:
    """Append again the records that are gone, with their packages. Returns their ids."""
    state = changes.state
    commit = baseline(state, base)
    earlier = [] if base or not commit else state.git.before_removals(state.paths.facts, state.paths.trail)
    commits = [commit, *earlier[:_MOST_REMOVALS]] if commit else []
    restored = []
    for log in (state.facts, state.trail):
        # Two records that dispute an id are skipped as damage, but they are not gone.
        present = {e.record["id"] for e in (*log.parsed.entries, *parse_log(log.data, log.name).entries)}
        for source in commits:
            for (_, _, record), _ in _committed(state, log, source):
                if record["id"] in present:
                    continue
                present.add(record["id"])
                changes.copy_in(**{"facts" if log is state.facts else "trail": [record]})
                restored.append(record["id"])
                package = state.package_of(record)
                if package and not state.path(package).exists() and (data := state.git.file_at(source, package)):
                    changes.packages[package] = files.decode(data, package).text
    return restored
