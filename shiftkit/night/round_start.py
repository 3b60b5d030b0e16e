"""How things stood when the current round began."""

from datetime import datetime
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.git.snapshots import Head
from shiftkit.night.history import AgendaItem
from shiftkit.night.night_tree import NightTree
from shiftkit.night.round_notes import NotesBefore
from shiftkit.store import files


class RoundStart(NamedTuple):
    """It is saved, so that another process can finish the round."""

    number: int
    item: AgendaItem
    at: str
    tree: str
    head: Head
    notes: NotesBefore


def begin_round(night: NightTree, item: AgendaItem, now: datetime) -> RoundStart:
    number, snapshots = len(night.folder.history.rounds) + 1, night.snapshots
    begun = RoundStart(number, item, times.stamp(now), night.snapshot(), snapshots.head(), NotesBefore.of(night.read()))
    if night.in_place:
        index = files.read_bytes(snapshots.location.git_dir / "index", "git's index", 1024 * files.MEGABYTE)
        files.replace(night.folder.path("git/index.before"), index or b"", sync=False)
    night.folder.save("hand", begun._asdict())
    return begun


def unjudged_round(night: NightTree) -> RoundStart | None:
    saved = night.folder.load("hand")
    if not saved or saved["number"] <= len(night.folder.history.rounds):
        return None
    item, head, notes = AgendaItem(*saved["item"]), Head(*saved["head"]), NotesBefore(*saved["notes"])
    return RoundStart(saved["number"], item, saved["at"], saved["tree"], head, notes)
