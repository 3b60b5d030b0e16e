"""`night adopt` and `night discard`: bring a night's work into the checkout, or drop it.

Either is one commit, followed by a clearing away that can be repeated. So either can be cut short and run again.
"""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from shiftkit.base import files
from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.git.nights import branch_tip
from shiftkit.base.messages import joined, msg
from shiftkit.base.phrases import labelled
from shiftkit.base.records import Record, text_of
from shiftkit.base.text import some_of
from shiftkit.night import round_notes
from shiftkit.night.folder import unsettled
from shiftkit.night.history import NightRound
from shiftkit.night.merged_code import left_over, stage
from shiftkit.night.night_tree import NightTree
from shiftkit.night.rollback import save_patch
from shiftkit.night.worktree import remove_worktree
from shiftkit.notes.facts import recording
from shiftkit.shift.capture import save_notes
from shiftkit.shift.notes import Notes
from shiftkit.shift.render.counts import EndedNotes
from shiftkit.status.document import Document
from shiftkit.status.merge import merge
from shiftkit.team.decisions.layout import render
from shiftkit.team.decisions.questions import answers
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write, write_files
from shiftkit.workspace.logs.log import Log
from shiftkit.workspace.state import State
from shiftkit.workspace.swaps import Swap


class NightSettlement(NamedTuple):
    """`rounds` are those whose code was applied or undone, in `files`. `records` counts the imported ones."""

    id: str
    rounds: tuple[int, ...]
    files: tuple[str, ...]
    records: int
    lines: tuple[str, ...]
    closed: tuple[str, ...] = ()


def adopt(night: NightTree, numbers: Sequence[int]) -> NightSettlement:
    _catch_up(night)
    state, folder, history, say = night.owner, night.folder, night.history, night.owner.say
    if history.is_discarded:
        why = msg("night {id} was discarded; its patches are in {folder}", id=history.id, folder=folder.shown(""))
        raise Refused(why, code="discarded")
    waiting = [each for each in _chosen(night, numbers) if each.number not in history.adopted]
    if history.settled and not waiting:
        return NightSettlement(history.id, (), (), 0, (say("Already adopted."), *_clear_away(night)))
    left_out = [each for each in history.kept if each not in waiting and each.number not in history.adopted]
    adopted, undoing = tuple(each.number for each in waiting), night.in_place and not history.settled
    record = folder.draft(state, "night.adopt", {"summary": state.file_language("Night adopted"), "rounds": adopted})
    swaps, imported = stage(night, left_out if undoing else waiting, record["id"], reverse=undoing), 0
    with _settling(night, record, swaps) as changes:
        if history.settled:
            still_open = {step.text for step in changes.status.steps()}
            closed = tuple(text for each in waiting for text in each.closed if text in still_open)
            save_notes(changes, Notes(close=closed), shown=closed)
        else:
            imported = _import_all(changes, night) if not night.in_place and night.is_ready else 0
            _withdraw(changes, left_out)
    applied = _carried_out(night, record, swaps)
    line = msg(
        "Adopted {rounds} and {records}; {files} changed, not committed",
        rounds=say.plural("{count} round", "{count} rounds", len(waiting)),
        records=say.plural("{count} record", "{count} records", imported),
        files=say.plural("{count} file", "{count} files", len(applied)),
    )
    if undoing:
        lines = [say.render(line), *_undone(night, applied)]
    else:
        lines = [say.render(labelled(line, some_of(applied, 5)))]
    ticked = tuple(text for each in waiting for text in each.closed)
    lines += EndedNotes(ticked, (), ()).lines(say)
    return NightSettlement(history.id, adopted, applied, imported, (*lines, *_clear_away(night)), ticked)


def discard(night: NightTree, *, keep_lessons: bool) -> NightSettlement:
    was_cut_short = _catch_up(night)
    state, folder, history, say = night.owner, night.folder, night.history, night.owner.say
    has_branch = bool(history.branch and branch_tip(state.git, history.branch))
    line = say("Discarded night {id}.", id=history.id)
    if history.is_discarded and (was_cut_short or has_branch):
        return NightSettlement(history.id, (), (), 0, (line, *_clear_away(night)))
    if history.settled and not has_branch:
        raise Refused(msg("night {id} is already settled; see `shiftkit night report`", id=history.id), code="settled")
    undone, imported = history.kept if night.in_place else [], 0
    record = folder.draft(state, "night.discard", {"summary": state.file_language("Night discarded")})
    swaps = stage(night, undone, record["id"], reverse=True)
    if night.in_place or (keep_lessons and night.is_ready and not history.settled):
        with _settling(night, record, swaps) as changes:
            imported = 0 if night.in_place else _import_lessons(changes, night)
            _withdraw(changes, [each for each in history.kept if each.changed], steps=night.in_place)
    else:
        folder.append(record)
    restored = _carried_out(night, record, swaps)
    if keep_lessons or night.in_place:
        line = say("Discarded night {id}. Its facts and pitfalls are kept.", id=history.id)
    lines = [line, *_undone(night, restored)]
    if history.unjudged:
        lines.append(say("Never judged, so not undone: {files}", files=some_of(history.unjudged, 5)))
    numbers = tuple(each.number for each in undone)
    return NightSettlement(history.id, numbers, restored, imported, (*lines, *_clear_away(night)))


def _undone(night: NightTree, paths: Sequence[str]) -> Iterator[str]:
    if paths:
        names, where = some_of(paths, 5), night.folder.shown("")
        yield night.owner.say("Undone: {names}; the patches stay in {where}", names=names, where=where)


@contextmanager
def _settling(night: NightTree, record: Record, swaps: Sequence[Swap]) -> Iterator[Changes]:
    """One commit holds the code, the notes and the record. The night's folder hears of it afterwards."""
    with write(night.owner) as changes:
        yield changes
        night.folder.copy_into(changes)
        changes.add_to_trail(record)
        changes.swaps += swaps
    _catch_up(night)


def _catch_up(night: NightTree) -> bool:
    """Finish a commit that was cut short, and copy what it settled from the trail. True if there was such a one."""
    with write_files(night.owner) as changes:
        known = {record["id"] for record in night.folder.records}
        settled = changes.state.trail.of_kind("night.adopt", "night.discard")
    missing = [record for record in settled if record.get("of") == [night.folder.id] and record["id"] not in known]
    if missing and not night.in_place:
        # The merge brings back a question that the owner has answered meanwhile. Any write clears it.
        with write(night.owner):
            pass
    for record in missing:
        night.folder.append(record)
    return bool(missing)


def _carried_out(night: NightTree, record: Record, swaps: Sequence[Swap]) -> tuple[str, ...]:
    left = set(left_over(night, record["id"]))
    return tuple(swap.path for swap in swaps if swap.path not in left)


def _chosen(night: NightTree, numbers: Sequence[int]) -> list[NightRound]:
    history = night.history
    kept = [each.number for each in history.kept]
    if wrong := [number for number in numbers if number not in kept]:
        number, listed = wrong[0], joined(msg(", "), map(str, kept)) or msg("none")
        if 0 < number <= len(history.rounds):
            why = msg(
                "round {number} was not kept, so it cannot be adopted; kept: {listed}", number=number, listed=listed
            )
            raise Refused(why, code="not_kept")
        why = msg("night {id} has no round {number}; kept: {listed}", id=history.id, number=number, listed=listed)
        raise BadInput(why, code="no_round")
    return [each for each in history.kept if not numbers or each.number in numbers]


def _missing(source: Log, target: Log) -> list[Record]:
    known = {record["id"] for record in target.everything()}
    return [record for record in source.everything() if record["id"] not in known]


def _import_all(changes: Changes, night: NightTree) -> int:
    source, read = night.read(), changes.state.outlines.read
    imported = [changes.add_to_facts(record) for record in _missing(source.facts, changes.state.facts)]
    # The status is merged as text, so the page that the night's branch kept it in stays behind, with its records.
    trail = [record for record in _missing(source.trail, changes.state.trail) if record["kind"] != "status"]
    imported += [changes.add_to_trail(record) for record in trail]
    _copy_packages(changes, source)
    base = text_of(night.folder.load("base"), "status")
    merged = merge(base, changes.status.text, source.status.text or base, read, prefer_ours=True)
    changes.status = Document(merged.text, read)
    return len(imported)


def _copy_packages(changes: Changes, source: State) -> None:
    paths = source.paths
    for path in sorted(source.path(paths.handoffs).glob("*.md")):
        name = path.relative_to(source.root).as_posix()
        is_new = paths.is_state(name) and not changes.state.path(name).exists()
        if is_new and (file := files.read_text(source.path(name), name)):
            changes.packages[name] = file.text


def _import_lessons(changes: Changes, night: NightTree) -> int:
    source, read = night.read(), changes.state.outlines.read
    imported = [changes.add_to_facts(record) for record in _missing(source.facts, changes.state.facts)]
    statements = recording.statements(changes.state, needing=[record["id"] for record in imported])
    current = [r for r in imported if r["kind"] == "fact" and statements[r["id"]].state == "current"]
    recording.show_facts(changes, current)
    base = Document(text_of(night.folder.load("base"), "status"), read)
    known = {item.text for item in base.items("pitfalls")}
    proposed = {lesson.question for each in night.history.rounds for lesson in each.lessons}
    proposed -= answers(changes.state).keys()
    for record in (each for each in _missing(source.trail, changes.state.trail) if each["id"] in proposed):
        language = changes.state.file_language
        changes.status = changes.status.insert_block("decisions", render(record, language), language)
        changes.add_to_trail(record)
    save_notes(changes, Notes(pitfalls=tuple(i.text for i in source.status.items("pitfalls") if i.text not in known)))
    return len(imported)


def _withdraw(changes: Changes, rounds: Sequence[NightRound], *, steps: bool = True) -> None:
    for each in rounds:
        why = changes.state.file_language("night round {number} was not adopted", number=each.number)
        round_notes.withdraw(changes, why, facts=each.facts, closed=each.closed if steps else (), done=each.done)


def _clear_away(night: NightTree) -> list[str]:
    """Remove the worktree. The patches and logs stay, and so does any later edit there. It can be repeated."""
    folder, history, say = night.folder, night.history, night.owner.say
    remarks = []
    if left := left_over(night, history.settled[-1]["id"]):
        names, where = some_of(left, 5), folder.shown("")
        remarks.append(
            say("Changed meanwhile, so left alone: {names}; merge the patches in {where}", names=names, where=where)
        )
    else:
        shutil.rmtree(folder.path("staged"), ignore_errors=True)
    if not night.in_place:
        if night.is_ready and (end := text_of(folder.load("last"), "tree")):
            now = night.snapshot()
            if later := night.code_changes(end, now):
                save_patch(night, "later.patch", end, now, later)
        if folder.path("later.patch").exists():
            remarks.append(say("Later edits in its worktree: {where}", where=folder.shown("later.patch")))
        # From here on it is not ready, so that half a worktree is never read as the night's work.
        folder.remove("base")
        waiting = any(each.commit and each.number not in history.adopted for each in history.kept)
        remove_worktree(night, keep_branch=waiting and not history.is_discarded)
        shutil.rmtree(folder.path("git"), ignore_errors=True)
    for other in unsettled(night.owner.root)[-1:]:
        remarks.append(say("Another night is waiting: `{command}`", command=f"shiftkit night report{other.argument}"))
    return remarks
