"""The one way to change a project: under the lock, all or nothing."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from shiftkit.base import files
from shiftkit.base.errors import BadInput, MachineError, ShiftkitError
from shiftkit.base.lock import locked
from shiftkit.base.messages import msg
from shiftkit.workspace import obstacles
from shiftkit.workspace.attributes import ensure_attributes, has_outdated_attributes
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.journal import WritePlan, checksum
from shiftkit.workspace.kept_writes import keep_write
from shiftkit.workspace.logs.log_writer import with_records
from shiftkit.workspace.paths import ATTRIBUTES_FILE
from shiftkit.workspace.retries import call_fields, earlier_answer
from shiftkit.workspace.settings import SETTINGS_FILE, schema
from shiftkit.workspace.state import State


@contextmanager
def write(state: State, *, key: str | None = None, request: object = None) -> Iterator[Changes]:
    """Commit what the block plans, or nothing if it raises. Run nothing slow inside it."""
    with write_files(state) as changes:
        yield from _with_notes(changes, key, request)


@contextmanager
def write_files(state: State) -> Iterator[Changes]:
    """Like `write`, for a command that has no business with the notes and the records."""
    with exclusive(state) as fresh:
        obstacles.refuse(obstacles.sparse_checkout(fresh))
        journal = fresh.stored.site.journal
        journal.recover(fresh.outlines.read)
        changes = Changes(fresh)
        yield changes
        plan, text = plan_of(changes)
        _commit(changes, plan, text)
        if text and not plan.before and plan.status != fresh.paths.status:
            _catch_up(changes)
        while journal.kept:
            kept = journal.kept.pop()
            changes.remarks.append(fresh.say("A save crossed this write; that version is kept in {file}", file=kept))
    for action in changes.afterwards:
        action()


@contextmanager
def rehearse(state: State, *, key: str | None = None, request: object = None) -> Iterator[Changes]:
    """Like `write`, with no lock and no commit."""
    yield from _with_notes(Changes(state), key, request)


@contextmanager
def exclusive(state: State) -> Iterator[State]:
    """Hold the lock that all working trees of the repository share, and give the state as it is under that lock."""
    folder = state.git.location.common_dir if state.git.location else state.root
    with locked(folder, state.settings[schema.LOCK_SECONDS]):
        yield state.reread(locked=True)


def _with_notes(changes: Changes, key: str | None, request: object) -> Iterator[Changes]:
    state = changes.before
    obstacles.refuse(obstacles.newer_logs(state))
    obstacles.refuse_emptied_status(state)
    obstacles.refuse(obstacles.conflicts(state, state.git.conflicts(state.paths.status)))
    changes.status = state.or_template(state.status)
    changes.is_of_notes = True
    if state.paths.read_only and not state.status.text:
        names = {"kept": state.paths.read_only, "file": state.paths.status}
        changes.remarks.append(state.say("{kept} is only read, so this starts {file}. Briefings carry both.", **names))
    is_first = not (state.trail.data or state.facts.data or state.unbooked_files or state.path(SETTINGS_FILE).exists())
    if state.locked and state.keeps_to_own_files:
        from shiftkit.workspace.branch_files import own_files

        # Some commands word their answer before the commit.
        changes.remarks.append(_saved_in(state, own_files(state)[0]))
    for feature in changes.state.features():
        feature.before_write(changes)
    if key is not None:
        call = call_fields(changes.state, request, key)
        changes.repeat = earlier_answer(changes.state, call)
        changes.key_fields = {} if changes.repeat else call
    yield changes
    for feature in changes.state.features():
        feature.after_write(changes)
    if is_first and (changes.state.trail.added or changes.state.facts.added) and state.git.location:
        names = {"folder": state.paths.handoffs, "file": ATTRIBUTES_FILE}
        changes.remarks.append(
            state.say("First use here: records go into {folder}/, merge rules into {file}.", **names)
        )


def _saved_in(state: State, page: str) -> str:
    return state.say("Saved in {file}.", file=page)


def plan_of(changes: Changes) -> tuple[WritePlan, str | None]:
    """What goes where, and the status file's new text if it changes."""
    state, before = changes.state, changes.before
    if not changes.is_of_notes:
        return WritePlan([], {}, "", "", []), None
    if before.keeps_to_own_files:
        from shiftkit.workspace.branch_files import plan_on_branch

        return plan_on_branch(changes)
    stored = before.stored_text
    start = before.or_template(before.status)
    both = (state.facts, state.trail)
    logs = {log.name: new for log in both if (new := [*log.unbooked(), *log.added])}
    # A file with a damaged line stays, so that the line can still be mended.
    damaged = {damage.file for log in both for damage in log.damage}
    taken_in = [name for log in both for name in log.unbooked_files if name not in damaged]
    taken_in += [page.name for page in before.pages]
    for keep in sorted({f"{posixpath.dirname(name)}/.gitkeep" for name in taken_in}):
        if not state.path(keep).exists():
            # Git would take an emptied folder for a renamed one, and the next branch's files would conflict.
            changes.packages[keep] = ""
    # The template is worth a file only where it points to the notes that the records speak of.
    is_untouched = state.status.text == start.text and not (logs and state.paths.read_only)
    text = before.status.text if is_untouched else state.status.text
    return WritePlan(
        list(changes.packages), logs, state.paths.status, stored, taken_in
    ), None if text == stored else text


def _catch_up(first: Changes) -> None:
    """A branch's first write also books what was merged before it. That write is done, and must not seem to fail."""
    from shiftkit.workspace.branch_files import plan_catching_up

    changes = Changes(first.before.reread(locked=True))
    with suppress(ShiftkitError):
        if planned := plan_catching_up(changes.state):
            _commit(changes, *planned)
    first.remarks += changes.remarks


def _commit(changes: Changes, plan: WritePlan, text: str | None) -> None:
    state = changes.state
    if not (plan.logs or plan.obsolete or state.rewritten) and text is None:
        changes.remarks[:] = [each for each in changes.remarks if each != _saved_in(state, plan.status)]
        return
    is_page = plan.status != state.paths.status
    file = (not is_page and changes.before.status_file) or files.TextFile("")
    status = None if text is None else file.encode(text)
    if status and len(status) > files.DOCUMENT_LIMIT:
        reason = msg("{file} would pass the limit of 2 MB; run `shiftkit tidy`", file=plan.status)
        raise BadInput(reason, code="too_large")
    rewritten, sums = dict(state.rewritten), {}
    for name, was in changes.originals.items():
        if records := plan.logs.get(name):
            # The records go first, since they are the commit point.
            was, rewritten[name] = (with_records(data or b"", records, name) for data in (was, rewritten[name]))
        sums[name] = checksum(was)
    for name in (*plan.logs, *plan.packages, *rewritten, *([plan.status] if status else [])):
        _require_writable(state, name)
    written = [log for log in (state.facts, state.trail) if log.name in plan.logs] if plan.logs else []
    # The mode for pull requests has lines of its own, and may have been chosen since the first write.
    is_for_pull_requests = state.settings[schema.RELAY_ON_BRANCH] == "package"
    if written and (is_for_pull_requests or not all(log.data for log in written) or has_outdated_attributes(state)):
        ensure_attributes(state, driver=True)
    # A journal that several worktrees share cannot hold the files of one.
    apart = {name: sums.pop(name) for name in rewritten if state.folder_of(name) != state.home}
    swaps = [[str(state.root / str(path)) for path in swap[:2]] + [*swap[2:]] for swap in changes.swaps]
    plan = plan._replace(rewrites=sums, swaps=swaps)
    state.stored.site.journal.carry_out(plan, changes.packages, status, rewritten, state.outlines.read)
    keep_write(changes)
    for name, expected in apart.items():
        if checksum(files.read_bytes(state.path(name), name)) == expected:
            files.replace(state.path(name), rewritten[name])
    for log in (log for log in written if log.name not in rewritten and not plan.obsolete):
        log.files.remember(log.added, changes.drafted)
    if text is not None and not is_page:
        changes.remarks += [state.say("{file} now has the merged work.", file=plan.status)] if plan.obsolete else []
        state.outlines.remember(text)


def _require_writable(state: State, name: str) -> None:
    """Fail before anything is written, rather than halfway."""
    path = state.path(name)
    folder = next(parent for parent in path.parents if parent.exists())
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise MachineError(msg("cannot write {file}: it or its folder is read-only", file=name), code="read_only")
