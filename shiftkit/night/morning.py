"""`night adopt` and `night discard`: bring a night's work into the checkout, or drop it."""

import os
import shutil
from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.base.errors import BadInput, Refused
from shiftkit.base.text import plural, some_of
from shiftkit.facts import recording
from shiftkit.night import lessons
from shiftkit.night.journal import patch_name, unsettled
from shiftkit.night.rollback import save_patch
from shiftkit.night.site import Site, require_git
from shiftkit.night.snapshots import Snapshots
from shiftkit.night.story import Round
from shiftkit.night.worktree import remove_worktree
from shiftkit.shift.capture import save_notes
from shiftkit.shift.notes import Notes
from shiftkit.status.document import Document
from shiftkit.status.merge import merge
from shiftkit.store import files
from shiftkit.store.log import Log
from shiftkit.store.records import Record, text_of
from shiftkit.workspace.transaction import Transaction, write
from shiftkit.workspace.workspace import Workspace


class Settled(NamedTuple):
    """`rounds` are those whose code was applied or undone, in `files`. `records` counts the imported ones."""

    id: str
    rounds: tuple[int, ...]
    files: tuple[str, ...]
    records: int
    lines: tuple[str, ...]


class _Merge:
    """The owner's files with some rounds' patches merged in. Nothing is written until `apply`."""

    def __init__(self, site: Site, rounds: Sequence[Round], *, reverse: bool = False) -> None:
        self._site, self._reverse = site, reverse
        self._snapshots = Snapshots(require_git(site.owner), site.journal.path("git"), private=True)
        with_code = [each for each in (rounds[::-1] if reverse else rounds) if each.changed]
        self._before = self._after = self._snapshots.take() if with_code else ""
        for each in with_code:
            name = patch_name(each.number)
            merged = self._snapshots.patched(self._after, site.journal.path(name), reverse=reverse)
            if merged is None:
                way_out = "undo it by hand" if reverse else "name other rounds, or merge it by hand"
                raise Refused(
                    f"round {each.number} conflicts with this checkout in {some_of(each.files)}, so nothing was changed"
                    f"\n{way_out} from {site.journal.shown(name)}",
                    code="conflict",
                )
            self._after = merged
        self._changes = self._snapshots.changes(self._before, self._after)
        for change in self._changes:
            path = self._snapshots.place.top / change.path
            if change.how == "A" and os.path.lexists(path) and not path.is_dir():
                raise Refused(f"the night would overwrite your ignored {site.local(change)}; move it", code="conflict")

    def apply(self) -> tuple[str, ...]:
        """Returns the files that it changed."""
        snapshots, changes = self._snapshots, self._changes
        snapshots.restore(self._after, self._before, (change.path for change in changes if change.is_ignore_file))
        if self._reverse and changes:
            # A file of the owner's that a round stopped ignoring only looks like the round's own.
            ignored = snapshots.ignored(self._before)
            changes = [change for change in changes if change.how != "D" or change.path not in ignored]
        snapshots.restore(self._after, self._before, (change.path for change in changes if not change.is_ignore_file))
        return tuple(self._site.local(change) for change in changes)


def adopt(site: Site, numbers: Sequence[int]) -> Settled:
    ws, journal, story = site.owner, site.journal, site.journal.story
    if any(record["kind"] == "night.discard" for record in story.settled):
        raise Refused(f"night {story.id} was discarded; its patches are in {journal.shown('')}", code="discarded")
    waiting = [each for each in _chosen(site, numbers) if each.number not in story.adopted]
    if story.settled and not waiting:
        return Settled(story.id, (), (), 0, (ws.say("Already adopted.", "已经采纳过了。"), *_others_waiting(ws)))
    left_out = [each for each in story.kept if each not in waiting and each.number not in story.adopted]
    code = _Merge(site, left_out, reverse=True) if site.in_place and not story.settled else _Merge(site, waiting)
    with write(ws) as tx:
        imported = _import_all(tx, site) if not site.in_place and site.is_ready else 0
        if story.settled:
            still_open = {step.text for step in ws.status.steps()}
            save_notes(tx, Notes(close=tuple(text for each in waiting for text in each.closed if text in still_open)))
        else:
            _withdraw(tx, left_out)
        applied = code.apply()
        summary = ws.file_language("Night adopted", "已采纳夜班成果")
        journal.add(ws, "night.adopt", {"summary": summary, "rounds": [each.number for each in waiting]})
        journal.copy_into(tx)
    # The merge brings back a question that the owner has answered meanwhile. Any write clears it.
    with write(ws):
        pass
    remarks = _clear_away(site, keep_branch=any(each.commit for each in left_out))
    changed = f": {some_of(applied, 5)}" if applied else ""
    line = ws.say(
        f"Adopted {plural(len(waiting), 'round')} and {plural(imported, 'record')}; "
        f"{plural(len(applied), 'file')} changed, not committed",
        f"已采纳 {len(waiting)} 轮、{imported} 条记录；改动 {len(applied)} 个文件，尚未提交",
    )
    return Settled(story.id, tuple(each.number for each in waiting), applied, imported, (line + changed, *remarks))


def discard(site: Site, *, keep_lessons: bool) -> Settled:
    ws, journal, story = site.owner, site.journal, site.journal.story
    if story.settled and (site.in_place or not ws.git.read("branch", "--list", story.branch or "")):
        raise Refused(f"night {story.id} is already settled; see `shiftkit night report`", code="settled")
    undone = story.kept if site.in_place else []
    code, imported = _Merge(site, undone, reverse=True), 0
    restored: tuple[str, ...] = ()
    summary = {"summary": ws.file_language("Night discarded", "已丢弃夜班成果")}
    if site.in_place or (keep_lessons and site.is_ready):
        with write(ws) as tx:
            imported = 0 if site.in_place else _import_lessons(tx, site)
            _withdraw(tx, [each for each in story.kept if each.changed], steps=site.in_place)
            restored = code.apply()
            journal.add(ws, "night.discard", summary)
            journal.copy_into(tx)
    else:
        journal.add(ws, "night.discard", summary)
    remarks = _clear_away(site, keep_branch=False)
    kept = (
        ws.say(" Its facts and pitfalls are kept.", "其事实和环境坑已保留。") if keep_lessons or site.in_place else ""
    )
    line = ws.say(f"Discarded night {story.id}.", f"已丢弃夜班 {story.id}。") + kept
    if story.unjudged:
        remarks.insert(
            0, ws.say("Never judged, so not undone: ", "未经评判，因此未撤销：") + some_of(story.unjudged, 5)
        )
    if restored:
        names, where = some_of(restored, 5), journal.shown("")
        remarks.insert(0, ws.say(f"Undone: {names}; the patches stay in {where}", f"已撤销：{names}；补丁留在 {where}"))
    return Settled(story.id, tuple(each.number for each in undone), restored, imported, (line, *remarks))


def _chosen(site: Site, numbers: Sequence[int]) -> list[Round]:
    story = site.journal.story
    kept = [each.number for each in story.kept]
    for number in (number for number in numbers if number not in kept):
        listed = ", ".join(map(str, kept)) or "none"
        if 0 < number <= len(story.rounds):
            raise Refused(f"round {number} was not kept, so it cannot be adopted; kept: {listed}", code="not_kept")
        raise BadInput(f"night {story.id} has no round {number}; kept: {listed}", code="no_round")
    return [each for each in story.kept if not numbers or each.number in numbers]


def _import(tx: Transaction, source: Log, target: Log) -> list[Record]:
    known = {record["id"] for record in target.everything()}
    return [tx.add(target, record) for record in source.everything() if record["id"] not in known]


def _import_all(tx: Transaction, site: Site) -> int:
    ws, night = tx.ws, site.workspace()
    imported = _import(tx, night.facts, ws.facts) + _import(tx, night.trail, ws.trail)
    _copy_packages(tx, night)
    base = text_of(site.journal.load("base"), "status")
    merged = merge(base, ws.status.text, night.status.text or base, ws.outlines.read, prefer_ours=True)
    tx.status = Document(merged.text, ws.outlines.read)
    return len(imported)


def _copy_packages(tx: Transaction, night: Workspace) -> None:
    paths = night.paths
    for path in sorted(night.path(paths.handoffs).rglob("*.md")):
        name = path.relative_to(night.root).as_posix()
        is_new = paths.is_state(name) and not tx.ws.path(name).exists()
        if is_new and (file := files.read_text(night.path(name), name)):
            tx.packages[name] = file.text


def _import_lessons(tx: Transaction, site: Site) -> int:
    ws, night = tx.ws, site.workspace()
    imported = _import(tx, night.facts, ws.facts)
    statements = recording.statements(ws, needing=[record["id"] for record in imported])
    recording.show_facts(tx, [r for r in imported if r["kind"] == "fact" and statements[r["id"]].state == "current"])
    base = Document(text_of(site.journal.load("base"), "status"), ws.outlines.read)
    known = {item.text for item in base.items("pitfalls")}
    save_notes(tx, Notes(pitfalls=tuple(i.text for i in night.status.items("pitfalls") if i.text not in known)))
    return len(imported)


def _withdraw(tx: Transaction, rounds: Sequence[Round], *, steps: bool = True) -> None:
    for each in rounds:
        why = tx.ws.file_language(f"night round {each.number} was not adopted", f"夜班第 {each.number} 轮未被采纳")
        lessons.withdraw(tx, why, facts=each.facts, closed=each.closed if steps else (), done=each.done)


def _clear_away(site: Site, *, keep_branch: bool) -> list[str]:
    """Remove the worktree. The patches and logs stay, and so does any edit that was made there after the night."""
    remarks = []
    if not site.in_place and site.is_ready and (end := text_of(site.journal.load("last"), "tree")):
        now = site.snapshot()
        if later := site.code(site.snapshots.changes(end, now)):
            save_patch(site, "later.patch", end, now, later)
            where = site.journal.shown("later.patch")
            remarks.append(site.owner.say(f"Later edits in its worktree: {where}", f"其工作区里后来的改动：{where}"))
    if not site.in_place:
        remove_worktree(site, keep_branch=keep_branch)
        shutil.rmtree(site.journal.path("git"), ignore_errors=True)
    return remarks + _others_waiting(site.owner)


def _others_waiting(ws: Workspace) -> list[str]:
    return [
        ws.say("Another night is waiting: ", "还有一次夜班待处理：") + f"`shiftkit night report{journal.argument}`"
        for journal in unsettled(ws.root)[-1:]
    ]
