"""The logs are append-only: compare their records with what git has."""

from collections.abc import Iterator
from typing import NamedTuple

from shiftkit.base.errors import BadInput, Problem
from shiftkit.store import files
from shiftkit.store.log import Log
from shiftkit.store.log_reader import Entry, decode_log, parse_log
from shiftkit.store.records import texts_of
from shiftkit.workspace.transaction import write
from shiftkit.workspace.workspace import FACTS_SUFFIX, TRAIL_SUFFIX, Workspace

_MOST_REMOVALS = 200


class _Committed(NamedTuple):
    """A record as committed, and the line that it started on."""

    entry: Entry
    source: str


def baseline(ws: Workspace, base: str | None) -> str | None:
    """The commit to compare with: where this branch left `base`, since what `base` gained later was never here."""
    if base is None:
        return ws.tree.head if ws.tree else None
    commit = ws.git.read("rev-parse", "--verify", "--quiet", "--end-of-options", f"{base}^{{commit}}")
    if not commit:
        raise BadInput(f"--base {base!r:.60} is not a commit in this clone; fetch it, or name another")
    return ws.git.read("merge-base", commit, "HEAD") or commit


def _committed(ws: Workspace, log: Log, commit: str) -> Iterator[_Committed]:
    suffix = FACTS_SUFFIX if log.name == ws.paths.facts else TRAIL_SUFFIX
    unbooked = ws.git.read_fields("ls-tree", "-r", "-z", "--name-only", commit, "--", ws.paths.unbooked)
    stored = ws.path(log.name).relative_to(ws.root).as_posix()
    for name in (stored, *(name for name in unbooked if name.endswith(suffix))):
        data = ws.git.file_at(commit, name) or b""
        if name != stored or not log.data.startswith(data) or log.damage:
            lines = decode_log(data).text.split("\n")
            for entry in parse_log(data, name).entries:
                yield _Committed(entry, lines[entry.line - 1].strip() if entry.line <= len(lines) else "")


def history_problems(ws: Workspace, commit: str, label: str) -> Iterator[Problem]:
    restore = "`shiftkit check --restore" + ("`" if label == "HEAD" else f" --base {label}`")
    for log in (ws.facts, ws.trail):
        now = {entry.record["id"]: entry for entry in log.parsed.entries}
        redacted = {name for record in log.of_kind("redact") for name in texts_of(record, "of")}
        lines = {line.strip() for line in decode_log(log.data).text.split("\n")}
        reformatted = None
        for then, source in _committed(ws, log, commit):
            name = then.record["id"]
            if name not in now:
                if source not in lines:
                    yield Problem(then.file, then.line, f"{name} is in {label} and was removed; {restore} puts it back")
            elif name in redacted and now[name].record.get("redacted"):
                continue
            elif now[name].record != then.record:
                message = f"{name} was changed since {label}; undo that, and correct it with a new record"
                yield Problem(now[name].file, now[name].line, message)
            elif then.file == now[name].file == log.name and source not in lines:
                reformatted = reformatted or now[name]
        if reformatted:
            message = "records were reformatted; exclude this file from the formatter, or a merge may mix them up"
            yield Problem(log.name, reformatted.line, message, warning=True)


def _before_removals(ws: Workspace) -> list[str]:
    """The parents of each commit that took lines out of a log, as `git revert` does and a merge can."""
    listing = ws.git.read(
        "log",
        "-m",
        "--full-history",
        "--format=%x00%P",
        "--numstat",
        "--no-renames",
        "--",
        ws.paths.facts,
        ws.paths.trail,
    )
    parents = []
    for commit in (listing or "").split("\0")[1:]:
        header, *counts = commit.split("\n")
        if header and any(count.split("\t")[1] != "0" for count in counts if "\t" in count):
            parents += header.split()
    return list(dict.fromkeys(parents))[:_MOST_REMOVALS]


def restore(ws: Workspace, base: str | None) -> list[str]:
    """Append again the records that are gone, with their packages. Returns their ids."""
    commit = baseline(ws, base)
    commits = [commit, *([] if base else _before_removals(ws))] if commit else []
    restored = []
    with write(ws) as tx:
        for log in (ws.facts, ws.trail):
            # Two records that dispute an id are skipped as damage, but they are not gone.
            present = {e.record["id"] for e in (*log.parsed.entries, *parse_log(log.data, log.name).entries)}
            for source in commits:
                for (_, _, record), _ in _committed(ws, log, source):
                    if record["id"] in present:
                        continue
                    present.add(record["id"])
                    tx.copy_in(**{"facts" if log.name == ws.paths.facts else "trail": [record]})
                    restored.append(record["id"])
                    package = ws.package_of(record)
                    if package and not ws.path(package).exists() and (data := ws.git.file_at(source, package)):
                        tx.packages[package] = files.decode(data, package).text
    return restored
