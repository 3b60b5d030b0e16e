"""How things stood when a round began, and keeping its code or going back. Either way its patch is saved first."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from shiftkit.base import files, times
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.git import nights
from shiftkit.base.git.snapshots import Head, TreeChange, is_ignore_file
from shiftkit.base.local import LocalFolder
from shiftkit.base.records import Record
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip
from shiftkit.evidence.probes.results import RESULTS_FILE
from shiftkit.night.folder import patch_name
from shiftkit.night.history import AgendaItem
from shiftkit.night.lessons import ROUND_IN_HAND
from shiftkit.night.night_tree import NightTree
from shiftkit.night.round_notes import NotesBefore, new_records
from shiftkit.workspace.commit import write


class RoundStart(NamedTuple):
    """It is saved, so that another process can finish the round."""

    number: int
    item: AgendaItem
    at: str
    tree: str
    head: Head
    notes: NotesBefore

    @property
    def began(self) -> datetime:
        return datetime.fromisoformat(self.at)


def begin_round(night: NightTree, item: AgendaItem, now: datetime) -> RoundStart:
    number, snapshots = len(night.history.rounds) + 1, night.snapshots
    begun = RoundStart(number, item, times.stamp(now), night.snapshot(), snapshots.head(), NotesBefore.of(night.read()))
    night.permissions.note(night.top, snapshots.paths(begun.tree))
    if night.in_place:
        index = files.read_bytes(snapshots.location.git_dir / "index", "git's index", 1024 * files.MEGABYTE)
        files.replace(night.folder.path("git/index.before"), index or b"", sync=False)
    night.folder.save("results", LocalFolder(night.root).load(RESULTS_FILE), sync=False)
    night.folder.save("submodules-before", night.submodule_states(), sync=False)
    LocalFolder(night.root).save(ROUND_IN_HAND, {"name": f"{night.folder.id}/{number}", "records": item.records})
    night.folder.save("hand", begun._asdict())
    return begun


def unjudged_round(night: NightTree) -> RoundStart | None:
    saved = night.folder.load("hand")
    if not saved or saved["number"] <= len(night.history.rounds):
        return None
    item, head, notes = AgendaItem(*saved["item"]), Head(*saved["head"]), NotesBefore(*saved["notes"])
    return RoundStart(saved["number"], item, saved["at"], saved["tree"], head, notes)


def changed_submodules(night: NightTree) -> list[str]:
    before = night.folder.load("submodules-before")
    return [path for path, now in night.submodule_states().items() if now != before.get(path)]


def save_patch(night: NightTree, name: str, base: str, after: str, code: list[TreeChange]) -> str:
    """Returns `base` with the changes made."""
    tree = night.snapshots.overlay(base, after, code)
    night.snapshots.write_patch(base, tree, night.folder.prepare(name))
    return tree


def keep_code(night: NightTree, begun: RoundStart, after: str, code: list[TreeChange]) -> str | None:
    """On a night's branch the code becomes one commit, which takes the place of any that the agent made."""
    history, commit, say = night.history, None, night.owner.file_language
    if code:
        base, paths = begun.tree if night.in_place else night.kept_tree, [change.path for change in code]
        kept = save_patch(night, patch_name(begun.number), base, after, code)
        night.permissions.note(night.top, paths)
        # A tool that replaces a file gives it the usual mode.
        night.permissions.put_back(night.top, paths)
        if history.branch:
            night.folder.save("kept", {"tree": kept})
            tree = night.snapshots.overlay(history.tip, after, night.committable(code))
            subject = say("Night round {number}: {title}", number=begun.number, title=clip(mask(begun.item.title), 60))
            commit = night.snapshots.commit(tree, history.tip, subject, night.read().me.name)
    if history.branch:
        _put_branch(night, commit or history.tip)
    return commit


def roll_back(night: NightTree, begun: RoundStart, after: str) -> None:
    """Put the code back as it was, with the agent's own commits undone. The notes and records stay."""
    before = begun.tree
    if night.in_place:
        # What was typed while the probes ran is undone too, so the patch must hold it.
        after = night.snapshot()
    code = night.code_changes(before, after)
    if code:
        save_patch(night, patch_name(begun.number), before, after, code)
        # What the probes said of that code is not true of the code that comes back.
        LocalFolder(night.root).try_save(RESULTS_FILE, night.folder.load("results"))
    if night.in_place:
        _put_head(night, begun)
    else:
        _put_branch(night, night.history.tip)
    for path in changed_submodules(night):
        nights.reset_submodule(night.top / path, night.folder.load("submodules")[path])
    # Ignore files go back first. Until they have, a file that was always there may look new, and a new one is hidden.
    first = [change.path for change in code if change.how != "A" or is_ignore_file(change.path)]
    night.restore(before, after, first)
    now = night.snapshot()
    night.restore(before, now, [change.path for change in night.code_changes(before, now)])


def _put_branch(night: NightTree, commit: str) -> None:
    night.snapshots.move_head(Head.on(night.history.branch or "", commit))
    night.snapshots.reset_index()


def _put_head(night: NightTree, begun: RoundStart) -> None:
    """In the owner's checkout, what they had staged is staged again. Where `.git` is read-only nothing has moved."""
    if (now := night.snapshots.head()) != begun.head:
        night.snapshots.move_head(begun.head)
    if now.ref == begun.head.ref and now.commit != begun.head.commit:
        number, log = begun.number, f"`git log {now.commit[:10]}`"
        night.warn(night.owner.say("round {number}'s commits were undone: {log}", number=number, log=log))
    index, staged = night.snapshots.location.git_dir / "index", night.folder.path("git/index.before").read_bytes()
    with suppress(ShiftkitError, OSError):
        if staged:
            files.replace(index, staged)
        else:
            index.unlink()


def mend_notes(night: NightTree, begun: RoundStart, after: str) -> None:
    """Bring back the state files that a round damaged or rewound, and add its own records to them again."""
    added: tuple[list[Record], list[Record]] = ([], [])
    with suppress(ShiftkitError):
        added = new_records(night.read(), begun.notes)
    paths = night.owner.paths
    whole_files = (paths.status, paths.facts, paths.trail)
    notes = [change for change in night.snapshots.changes(begun.tree, after) if not night.is_code(change)]
    damaged = [change for change in notes if change.how != "A" or night.local(change.path) in whole_files]
    save_patch(night, f"round-{begun.number}-notes.patch", begun.tree, after, damaged)
    night.restore(begun.tree, after, [change.path for change in damaged])
    with write(night.read()) as changes:
        for add, records in zip((changes.add_to_facts, changes.add_to_trail), added, strict=True):
            for record in records:
                add(record)
