"""Compare the logs with what git has: they are append-only, and a commit has the packages that they name."""

from collections.abc import Iterator
from functools import cache

from shiftkit.base.errors import BadInput, MachineError, Place
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import msg
from shiftkit.base.records import texts_of
from shiftkit.base.text import shell_word
from shiftkit.shift.checks.survey import Survey
from shiftkit.workspace.logs.log import Log
from shiftkit.workspace.logs.log_reader import LogEntry, decode_log, parse_log
from shiftkit.workspace.paths import FACTS_SUFFIX, TRAIL_SUFFIX
from shiftkit.workspace.state import State


def unreadable_git(survey: Survey) -> Iterator[Finding]:
    if survey.state.tree is None and (cause := survey.state.git.refusal()):
        yield Finding("git", Urgency.DAMAGE, _failure(cause))


def _failure(cause: str) -> str:
    return msg("`git status` fails, so nothing was compared: {cause}", cause=cause)


def baseline(state: State, base: str | None) -> str | None:
    """The commit to compare with: where this branch left `base`, since what `base` gained later was never here."""
    if base is None:
        return state.tree.head if state.tree else None
    if not (commit := state.git.commit_id(base)):
        if cause := state.git.refusal():
            raise MachineError(_failure(cause), code="git")
        reason = msg("--base {base} is not a commit in this clone; fetch it, or name another", base=repr(base)[:60])
        raise BadInput(reason)
    return state.git.merge_base(commit, "HEAD") or commit


def files_at(state: State, commit: str, *paths: str) -> dict[str, bytes]:
    """What git cannot read is never taken for an empty file."""
    if (found := state.git.files_at(commit, *paths)) is None:
        raise _lacking(state, f"git diff --shortstat {commit[:12]}")
    return found


def before_removals(state: State) -> list[str]:
    if (found := state.git.before_removals(state.paths.facts, state.paths.trail)) is None:
        raise _lacking(state, "git log -m --full-history --shortstat --format=")
    return found


def _lacking(state: State, reading: str) -> MachineError:
    """In a partial clone, git fetches what the user's own command reads."""
    if not state.git.is_partial():
        return MachineError(msg("git cannot read the earlier logs; see `git fsck`"), code="git")
    names = (state.stored_name(name) for name in (state.paths.facts, state.paths.trail, state.paths.handoffs))
    command = f"{reading} -- {' '.join(map(shell_word, names))}"
    reason = msg("this partial clone lacks the earlier logs; `{command}` fetches them", command=command)
    return MachineError(reason, code="partial_clone")


def committed(state: State, log: Log, commit: str) -> Iterator[tuple[LogEntry, str]]:
    """Each record as committed, and the line that it started on."""
    suffix = FACTS_SUFFIX if log.name == state.paths.facts else TRAIL_SUFFIX
    stored = state.stored_name(log.name)
    for name, data in files_at(state, commit, stored, state.paths.unbooked).items():
        if (log.damage or not log.data.startswith(data)) if name == stored else name.endswith(suffix):
            lines = decode_log(data).text.split("\n")
            for entry in parse_log(data, name).entries:
                yield entry, lines[entry.line - 1].strip() if entry.line <= len(lines) else ""


def packages_left_out(survey: Survey) -> Iterator[Finding]:
    """`git commit -a` takes the logs and not a new package, and then this check would fail in every other clone."""
    state = survey.state
    entries = (entry for log in (state.facts, state.trail) for entry in log.parsed.entries)
    named = {name: entry for entry in entries if (name := state.package_of(entry.record))}
    if not (named and state.tree):
        return
    logs = {file: state.stored_name(file) for file in {entry.file for entry in named.values()}}
    staged = state.git.staged([state.stored_name(state.paths.handoffs), *logs.values()])
    blob = cache(lambda file: (logs[file] in staged and state.git.blob(staged[logs[file]])) or b"")
    for name, entry in named.items():
        if name in staged or not name.startswith(f"{state.paths.handoffs}/") or not state.path(name).exists():
            continue
        if (stored := state.stored_name(name)) not in staged and entry.record["id"].encode() in blob(entry.file):
            mend = f"git add -f -- {shell_word(stored)}"
            message = msg("git has the record of this package, and not the package; run `{command}`", command=mend)
            yield Finding("package", Urgency.DAMAGE, message, Place(name), mend)


def rewritten_records(survey: Survey) -> Iterator[Finding]:
    try:
        yield from _rewritten_records(survey)
    except MachineError as error:
        yield Finding(error.code, Urgency.DAMAGE, error.reason)


def _rewritten_records(survey: Survey) -> Iterator[Finding]:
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
