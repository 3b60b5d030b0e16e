"""Copies of records in `.shiftkit/`, for what must still count after git has rewound the trail."""

from collections.abc import Iterable
from functools import cached_property

from shiftkit.base.local import LocalFolder
from shiftkit.base.records import Record, is_framed, maps_of
from shiftkit.workspace import migrate

_FILE = "side-log.json"


class SideLog:
    """One that was written for another `tree` came with a copied folder. Like a damaged one, it counts as empty."""

    def __init__(self, folder: LocalFolder, tree: str = "") -> None:
        self._folder = folder
        self._tree = tree

    @cached_property
    def records(self) -> list[Record]:
        """In the order in which they were kept."""
        return self._load()

    def _load(self) -> list[Record]:
        saved = self._folder.load(_FILE)
        records = maps_of(saved, "records")
        is_sound = saved.get("tree") == self._tree and all(map(is_framed, records))
        return _once([*migrate.side_records(self._folder, self._tree), *(records if is_sound else ())])

    def keep(self, records: Iterable[Record], forget: Iterable[Record] = ()) -> None:
        """They are on disk when this returns. Call it with the lock held."""
        gone = {record["id"] for record in forget}
        kept = _once([*(record for record in self._load() if record["id"] not in gone), *records])
        self._folder.save(_FILE, {"tree": self._tree, "records": kept}, sync=True)
        migrate.remove_side_files(self._folder)


def _once(records: Iterable[Record]) -> list[Record]:
    return list({record["id"]: record for record in records}.values())
