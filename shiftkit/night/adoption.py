"""`night adopt` and `night discard`: bring a night's work into the checkout, or drop it."""

import os
import shutil
from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.messages import msg
from shiftkit.base.text import some_of
from shiftkit.facts import recording
from shiftkit.git.nights import branch_tip
from shiftkit.git.snapshots import Snapshots
from shiftkit.night import round_notes
from shiftkit.night.folder import patch_name, unsettled
from shiftkit.night.history import NightRound
from shiftkit.night.night_tree import NightTree, require_git
from shiftkit.night.rollback import save_patch
from shiftkit.night.worktree import remove_worktree
from shiftkit.shift.capture import save_notes
from shiftkit.shift.notes import Notes
from shiftkit.status.document import Document
from shiftkit.status.merge import merge
from shiftkit.store import files
from shiftkit.store.log import Log
from shiftkit.store.records import Record, text_of
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.commit import write
from shiftkit.workspace.state import State


class NightSettlement(NamedTuple):
    """`rounds` are those whose code was applied or undone, in `files`. `records` counts the imported ones."""

    id: str
    rounds: tuple[int, ...]
    files: tuple[str, ...]
    records: int
    lines: tuple[str, ...]


class _MergedCode:
    """The owner's files with some rounds' patches merged in. Nothing is written until `apply`."""

    def __init__(self, night: NightTree, rounds: Sequence[NightRound], *, reverse: bool = False) -> None:
        self._night, self._reverse = night, reverse
        self._snapshots = Snapshots(require_git(night.owner), night.folder.path("git"), private=True)
        with_code = [each for each in (rounds[::-1] if reverse else rounds) if each.changed]
        self._before = self._after = self._snapshots.take() if with_code else ""
        for each in with_code:
            name = patch_name(each.number)
            merged = self._snapshots.patched(self._after, night.folder.path(name), reverse=reverse)
            if merged is None:
                about = {"number": each.number, "files": some_of(each.files), "patch": night.folder.shown(name)}
                undo = msg(
                    "round {number} conflicts with this checkout in {files}, so nothing was changed\n"
                    "undo it by hand from {patch}",
                    **about,
                )
                redo = msg(
                    "round {number} conflicts with this checkout in {files}, so nothing was changed\n"
                    "name other rounds, or merge it by hand from {patch}",
                    **about,
                )
                raise Refused(undo if reverse else redo, code="conflict")
            self._after = merged
        self._changes = self._snapshots.changes(self._before, self._after)
        for change in self._changes:
            path = self._snapshots.location.top / change.path
            if change.how == "A" and os.path.lexists(path) and not path.is_dir():
                why = msg("the night would overwrite your ignored {file}; move it", file=night.local(change))
                raise Refused(why, code="conflict")

    def apply(self) -> tuple[str, ...]:
        """Returns the files that it changed."""
        snapshots, changes = self._snapshots, self._changes
        snapshots.restore(self._after, self._before, (change.path for change in changes if change.is_ignore_file))
        if self._reverse and changes:
            # A file of the owner's that a round stopped ignoring only looks like the round's own.
            ignored = snapshots.ignored(self._before)
            changes = [change for change in changes if change.how != "D" or change.path not in ignored]
        snapshots.restore(self._after, self._before, (change.path for change in changes if not change.is_ignore_file))
        return tuple(self._night.local(change) for change in changes)


def adopt(night: NightTree, numbers: Sequence[int]) -> NightSettlement:
    state, folder, history = night.owner, night.folder, night.history
    if any(record["kind"] == "night.discard" for record in history.settled):
        why = msg("night {id} was discarded; its patches are in {folder}", id=history.id, folder=folder.shown(""))
        raise Refused(why, code="discarded")
    waiting = [each for each in _chosen(night, numbers) if each.number not in history.adopted]
    if history.settled and not waiting:
        return NightSettlement(history.id, (), (), 0, (state.say("Already adopted."), *_others_waiting(state)))
    left_out = [each for each in history.kept if each not in waiting and each.number not in history.adopted]
    undoing = night.in_place and not history.settled
    code = _MergedCode(night, left_out if undoing else waiting, reverse=undoing)
    with write(state) as changes:
        imported = _import_all(changes, night) if not night.in_place and night.is_ready else 0
        if history.settled:
            still_open = {step.text for step in changes.status.steps()}
            closed = tuple(text for each in waiting for text in each.closed if text in still_open)
            save_notes(changes, Notes(close=closed))
        else:
            _withdraw(changes, left_out)
        applied = code.apply()
        summary = state.file_language("Night adopted")
        folder.add(state, "night.adopt", {"summary": summary, "rounds": [each.number for each in waiting]})
        folder.copy_into(changes)
    # The merge brings back a question that the owner has answered meanwhile. Any write clears it.
    with write(state):
        pass
    remarks = _clear_away(night, keep_branch=any(each.commit for each in left_out))
    changed = f": {some_of(applied, 5)}" if applied else ""
    say = state.say
    line = say(
        "Adopted {rounds} and {records}; {files} changed, not committed",
        rounds=say.plural("{count} round", "{count} rounds", len(waiting)),
        records=say.plural("{count} record", "{count} records", imported),
        files=say.plural("{count} file", "{count} files", len(applied)),
    )
    adopted = tuple(each.number for each in waiting)
    return NightSettlement(history.id, adopted, applied, imported, (line + changed, *remarks))


def discard(night: NightTree, *, keep_lessons: bool) -> NightSettlement:
    state, folder, history = night.owner, night.folder, night.history
    if history.settled and (night.in_place or not branch_tip(state.git, history.branch or "")):
        raise Refused(msg("night {id} is already settled; see `shiftkit night report`", id=history.id), code="settled")
    undone = history.kept if night.in_place else []
    code, imported = _MergedCode(night, undone, reverse=True), 0
    restored: tuple[str, ...] = ()
    summary = {"summary": state.file_language("Night discarded")}
    if night.in_place or (keep_lessons and night.is_ready):
        with write(state) as changes:
            imported = 0 if night.in_place else _import_lessons(changes, night)
            _withdraw(changes, [each for each in history.kept if each.changed], steps=night.in_place)
            restored = code.apply()
            folder.add(state, "night.discard", summary)
            folder.copy_into(changes)
    else:
        folder.add(state, "night.discard", summary)
    remarks = _clear_away(night, keep_branch=False)
    line = state.say("Discarded night {id}.", id=history.id)
    if keep_lessons or night.in_place:
        line = state.say("Discarded night {id}. Its facts and pitfalls are kept.", id=history.id)
    if history.unjudged:
        remarks.insert(0, state.say("Never judged, so not undone: {files}", files=some_of(history.unjudged, 5)))
    if restored:
        names, where = some_of(restored, 5), folder.shown("")
        remarks.insert(0, state.say("Undone: {names}; the patches stay in {where}", names=names, where=where))
    return NightSettlement(history.id, tuple(each.number for each in undone), restored, imported, (line, *remarks))


def _chosen(night: NightTree, numbers: Sequence[int]) -> list[NightRound]:
    history = night.history
    kept = [each.number for each in history.kept]
    for number in (number for number in numbers if number not in kept):
        listed = ", ".join(map(str, kept)) or msg("none")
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
    imported += [changes.add_to_trail(record) for record in _missing(source.trail, changes.state.trail)]
    _copy_packages(changes, source)
    base = text_of(night.folder.load("base"), "status")
    merged = merge(base, changes.status.text, source.status.text or base, read, prefer_ours=True)
    changes.status = Document(merged.text, read)
    return len(imported)


def _copy_packages(changes: Changes, source: State) -> None:
    paths = source.paths
    for path in sorted(source.path(paths.handoffs).rglob("*.md")):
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
    save_notes(changes, Notes(pitfalls=tuple(i.text for i in source.status.items("pitfalls") if i.text not in known)))
    return len(imported)


def _withdraw(changes: Changes, rounds: Sequence[NightRound], *, steps: bool = True) -> None:
    for each in rounds:
        why = changes.state.file_language("night round {number} was not adopted", number=each.number)
        round_notes.withdraw(changes, why, facts=each.facts, closed=each.closed if steps else (), done=each.done)


def _clear_away(night: NightTree, *, keep_branch: bool) -> list[str]:
    """Remove the worktree. The patches and logs stay, and so does any edit that was made there after the night."""
    remarks = []
    if not night.in_place and night.is_ready and (end := text_of(night.folder.load("last"), "tree")):
        now = night.snapshot()
        if later := night.code(night.snapshots.changes(end, now)):
            save_patch(night, "later.patch", end, now, later)
            where = night.folder.shown("later.patch")
            remarks.append(night.owner.say("Later edits in its worktree: {where}", where=where))
    if not night.in_place:
        remove_worktree(night, keep_branch=keep_branch)
        shutil.rmtree(night.folder.path("git"), ignore_errors=True)
    return remarks + _others_waiting(night.owner)


def _others_waiting(state: State) -> list[str]:
    return [
        state.say("Another night is waiting: `{command}`", command=f"shiftkit night report{folder.argument}")
        for folder in unsettled(state.root)[-1:]
    ]
