"""`relay`: save the notes, run the probes with no lock held, then write the package."""

from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.errors import Refused
from shiftkit.base.messages import Language
from shiftkit.base.text import clip, normalized, some_of
from shiftkit.checks.survey import doubt_notices
from shiftkit.drift import figures
from shiftkit.drift.changes import find_drift
from shiftkit.drift.contents import Contents
from shiftkit.drift.position import position, printable
from shiftkit.facts.doubt import assess
from shiftkit.folds.shifts import edits_of, unrelayed
from shiftkit.git import repository
from shiftkit.items.steps import open_steps
from shiftkit.probes import occasions
from shiftkit.probes.definition import load_probes
from shiftkit.probes.results import ProbeResult
from shiftkit.render.summary import Outlook, Relay, outlook, summarise
from shiftkit.shift import publishing
from shiftkit.shift.capture import save_notes, shift_fields
from shiftkit.shift.notes import Notes
from shiftkit.shift.packaging import relay_package, sort_lines
from shiftkit.shift.writer import Writer
from shiftkit.status.document import Document
from shiftkit.store import files
from shiftkit.store.records import Record, text_of
from shiftkit.workspace.identity import Party
from shiftkit.workspace.retries import call_fields
from shiftkit.workspace.transaction import Transaction, begin, write
from shiftkit.workspace.workspace import Workspace
from shiftkit.worktrees import sign_ins
from shiftkit.worktrees.interrupted import Interrupted, capture_gist, unfinished_shifts

_MOST_CHANGED = 50
_STATE_KEYS = ("base", "files", "unlisted", "probes")


class _Ended(NamedTuple):
    record: Record
    captures: list[Record]
    warnings: list[str]


def relay(
    ws: Workspace,
    notes: Notes,
    *,
    probes: bool,
    commit: bool | None,
    stand_in_for: str | None,
    key: str | None,
    results: tuple[ProbeResult, ...] | None = None,
) -> Relay:
    """`results` are those of probes that the caller has just run, in place of a run of the relay's own."""
    commit = ws.settings.table("relay").flag("commit") if commit is None else commit
    _check_settings(ws)
    request = [notes, stand_in_for]
    if key is not None:
        with write(ws, key=key, request=request) as tx:
            earlier = tx.repeat
        if earlier:
            return _answer(ws, _Ended(earlier, [], []), (), [], outlook(ws), commit)
    if results is None and not (probes and occasions.due(ws, "relay")):
        results = occasions.run_for(ws, "relay", enabled=False)
    remarks, is_saved = [], results is None
    if results is None:
        # The notes are on disk before the first probe starts. With none to run, one write does for both.
        with write(ws) as tx:
            stand_in_for, remarks = _save(tx, notes, stand_in_for), tx.remarks
        results = occasions.run_for(ws, "relay")
    with write(ws) as tx, ws.git.ahead(repository.STATUS, repository.DEFAULT_BRANCH, repository.RECENT_COMMITS):
        stand_in_for = stand_in_for if is_saved else _save(tx, notes, stand_in_for)
        ended = _end(tx, notes, results, stand_in_for, key, request)
        ahead = outlook(ws)
    sign_ins.end_shifts(ws)
    return _answer(ws, ended, results, remarks + tx.remarks, ahead, commit)


def _check_settings(ws: Workspace) -> None:
    """A mistake in them must stop the relay before its first write, not between the two."""
    load_probes(ws.settings)
    occasions.budget_for(ws, "relay")
    figures.figure_files(ws)


def preview_relay(ws: Workspace, notes: Notes, stand_in_for: str | None) -> Relay:
    """What a relay would write. No probe runs."""
    results = occasions.run_for(ws, "relay", enabled=False)
    tx = begin(ws)
    ended = _end(tx, notes, results, _save(tx, notes, stand_in_for), None, None, dry_run=True)
    diff = publishing.diff_of(tx)
    lines = (
        *diff.splitlines(),
        ws.say("Dry run: nothing was written, and no probe ran.", "预演：没有写入任何内容，也没有运行探针。"),
    )
    remarks = (*ended.warnings, *tx.remarks)
    return Relay(None, None, (), open_steps(ws).mine, results, False, remarks, lines, diff)


def _save(tx: Transaction, notes: Notes, stand_in_for: str | None) -> str | None:
    """The first write. Returns the name of the agent whose shift is being closed, as it spelt it."""
    if stand_in_for is None:
        save_notes(tx, notes)
        return None
    ws = tx.ws
    contents = Contents(ws)
    shifts = unfinished_shifts(ws, contents, find_drift(ws, contents))
    shift = next((shift for party, shift in reversed(shifts) if party.is_named(stand_in_for)), None)
    resumed = [r for r in unrelayed(ws.trail.records) if r["kind"] == "capture" and Party.of(r).is_named(stand_in_for)]
    if shift is None and not resumed:
        last = ws.last_relays()[-1:]
        if (
            last
            and normalized(text_of(last[0], "for")) == normalized(stand_in_for)
            and last[0]["at"] >= sign_ins.still_running_since(ws)
        ):
            return text_of(last[0], "for")
        waiting = f"there is one by {some_of([each.agent for _, each in shifts])}" if shifts else "run `shiftkit relay`"
        raise Refused(f"{clip(stand_in_for, 64)} left no unrelayed shift here; {waiting}", code="no_shift")
    name = shift.agent if shift else resumed[-1]["by"]
    named = shift or Interrupted(name, resumed[-1]["at"], False, capture_gist(resumed[-1]), ())
    # A relay ends every shift in its tree, so each that was cut off is written down.
    others = [each for party, each in shifts if each is not shift and not each.running and not party.same(ws.me)]
    lines = [_left_by(each, ws.file_language) for each in (*others, named)]
    save_notes(tx, notes._replace(unverified=(*notes.unverified, *dict.fromkeys(lines))))
    return name


def _left_by(shift: Interrupted, say: Language) -> str:
    line = say(f"{shift.agent}'s shift ended with no relay", f"{shift.agent} 没有交班")
    if shift.last_capture:
        line += say("; its last capture: ", "；最后记录：") + shift.last_capture
    if shift.files:
        line += say("; it changed ", "；改动了 ") + some_of([f"`{path}`" for path in shift.files], 8)
    return line


def _end(
    tx: Transaction,
    notes: Notes,
    results: tuple[ProbeResult, ...],
    stand_in_for: str | None,
    key: str | None,
    request: object,
    *,
    dry_run: bool = False,
) -> _Ended:
    ws = tx.ws
    warnings = [notice.text for notice in occasions.probe_notices(ws, results)] + _refresh_figures(tx, dry_run=dry_run)
    # Someone may have edited the file while the probes ran.
    save_notes(tx, Notes())
    warnings += filter(None, [publishing.credential_warning(ws)])
    warnings += [notice.text for notice in doubt_notices(ws, assess(ws, ws.facts.records, results))]
    pending = unrelayed(ws.trail.records)
    captures = [record for record in pending if record["kind"] == "capture"]
    contents = Contents(ws)
    state = position(ws, contents) | ({"probes": {result.name: result.state for result in results}} if results else {})
    if key is None and len(pending) == 1 and _is_repeat(ws, pending[0], notes, state):
        return _Ended(pending[0], [], warnings)
    own = [capture for capture in captures if Party.of(capture).is_named(stand_in_for or ws.me.name)]
    summary = notes.summary or next((s for c in reversed(own) if (s := text_of(c, "summary"))), "")
    writer = Writer(tx)
    if summary and not any(edit.role == "progress" and edit.op == "add" for c in captures for edit in edits_of(c)):
        writer.add("progress", [summary])
    said = {"summary": summary, "for": stand_in_for, "unverified": bool(stand_in_for)}
    record = tx.draft("relay", "r", **shift_fields(ws), **said, edits=[edit.to_json() for edit in writer.edits])
    drift = find_drift(ws, contents)
    changed = drift.files if drift.state in ("none", "changed") else tuple(contents.uncommitted)
    # The summary's own line is packaged too, so the book must know of it.
    real = tx.state.trail
    tx.copy_in(trail=[record])
    lines = sort_lines(ws)
    tx.state = tx.state.planned(trail=real)
    record |= state | {
        name: value for name, value in (("packaged", lines.digests), ("retired", list(lines.retired))) if value
    }
    if set(changed) != state.get("files", {}).keys():
        # `files` goes back to the branch's base; `log --path` needs what this shift itself changed.
        record["changed"] = [printable(path) for path in changed[:_MOST_CHANGED]]
    package = tx.package(record, relay_package(ws, record, captures, lines, changed, results))
    if key is not None:
        tx.key_fields = call_fields(ws, request, key)
        if tx.repeat:
            tx.packages.clear()
            return _Ended(tx.repeat, [], warnings)
    tx.add(ws.trail, tx.keyed(record))
    tx.status = tx.status.remove(lines.retired.values())
    tx.status = tx.status.with_field("relay", _relay_line(ws, record, results, package), ws.file_language)
    return _Ended(record, captures, warnings)


def _is_repeat(ws: Workspace, last: Record, notes: Notes, state: Record) -> bool:
    """Whether the last record is this very relay, from a call whose answer never arrived."""
    return (
        last["kind"] == "relay"
        and Party.of(last).same_seat(ws.me)
        and last["at"] >= sign_ins.still_running_since(ws)
        and notes.summary in ("", last.get("summary"))
        and (all(last.get(key) == state.get(key) for key in _STATE_KEYS) or _only_committed(ws, last, state))
    )


def _only_committed(ws: Workspace, last: Record, state: Record) -> bool:
    return last.get("probes") == state.get("probes") and find_drift(ws, Contents(ws)).state == "none"


def _refresh_figures(tx: Transaction, *, dry_run: bool) -> list[str]:
    ws = tx.ws
    refreshed = figures.refresh(ws, ws.paths.status, tx.status.text)
    tx.status = Document(refreshed.text, tx.status.read) if refreshed.stale else tx.status
    stale, broken = refreshed.stale, refreshed.broken
    for name in figures.figure_files(ws):
        if file := files.read_text(ws.path(name), name):
            refreshed = figures.refresh(ws, name, file.text)
            stale, broken = stale + refreshed.stale, broken + refreshed.broken
            if refreshed.stale and not dry_run:
                files.replace(ws.path(name), file.encode(refreshed.text))
                vars(tx.state).pop("tree", None)
                ws.git.forget()
    places = some_of(list(dict.fromkeys(f"{problem.file}:{problem.line}" for problem in stale)))
    others = any(problem.file != ws.paths.status for problem in stale)
    lead = (
        ws.say("Figures refreshed, for you to commit: ", "已刷新数字，请自行提交：")
        if others
        else ws.say("Figures refreshed: ", "已刷新数字：")
    )
    return [*map(str, broken), *([lead + places] if stale else [])]


def _relay_line(ws: Workspace, record: Record, results: tuple[ProbeResult, ...], package: str) -> str:
    say, name = ws.file_language, record["by"]
    if other := record.get("for"):
        name = say(f"{name} for {other} (unverified)", f"{name} 代 {other}（未验证）")
    who = say(f"{times.local_stamp(ws.now)} by {name}", f"{times.local_stamp(ws.now)}，{name}")
    link = f"[{say('package', '交接包')}]({ws.paths.link(package)})"
    # What someone typed after the link is theirs.
    typed = (ws.status.field("relay") or "").partition(".md)")[2]
    return say(", ", "，").join(filter(None, (who, occasions.score(results, say), link))) + typed


def _answer(
    ws: Workspace, ended: _Ended, results: tuple[ProbeResult, ...], remarks: list[str], ahead: Outlook, commit: bool
) -> Relay:
    if commit:
        committed = publishing.commit_state(ws, ended.record)
    else:
        # Only a repeat can find itself committed already, and it has no captures.
        committed = not ended.captures and publishing.is_committed(ws, ended.record)
    return summarise(ws, ended.record, ended.captures, results, [*ended.warnings, *remarks], ahead, committed)
