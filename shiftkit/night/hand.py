"""The round in hand, and how things stood when it began."""

from datetime import datetime
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.night.lessons import Before
from shiftkit.night.site import Site
from shiftkit.night.snapshots import Head
from shiftkit.night.story import Item
from shiftkit.store import files


class Hand(NamedTuple):
    """It is saved, so that another process can finish the round."""

    number: int
    item: Item
    at: str
    tree: str
    head: Head
    notes: Before


def begin_round(site: Site, item: Item, now: datetime) -> Hand:
    number, snapshots = len(site.journal.story.rounds) + 1, site.snapshots
    hand = Hand(number, item, times.stamp(now), site.snapshot(), snapshots.head(), Before.of(site.workspace()))
    if site.in_place:
        index = files.read_bytes(snapshots.place.git_dir / "index", "git's index", 1024 * files.MEGABYTE)
        files.replace(site.journal.path("git/index.before"), index or b"", sync=False)
    site.journal.save("hand", hand._asdict())
    return hand


def round_in_hand(site: Site) -> Hand | None:
    saved = site.journal.load("hand")
    if not saved or saved["number"] <= len(site.journal.story.rounds):
        return None
    item, head, notes = Item(*saved["item"]), Head(*saved["head"]), Before(*saved["notes"])
    return Hand(saved["number"], item, saved["at"], saved["tree"], head, notes)
