"""Every record that a working tree knows of: of its own trail, other worktrees, other branches and side logs."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from shiftkit.base.files import TextFile
from shiftkit.base.local import LocalFolder
from shiftkit.base.records import Record, family_of, in_order, is_framed, maps_of
from shiftkit.workspace import migrate
from shiftkit.workspace.folds.ledger import Ledger
from shiftkit.workspace.folds.shifts import shifts_with_takes
from shiftkit.workspace.logs.log import Log
from shiftkit.workspace.other_branches import OtherBranch

_SIDE_LOG = "side-log.json"


class SideLog:
    """Copies of records in `.shiftkit/`, for what must still count after git has rewound the trail.

    One that was written for another `tree` came with a copied folder. Like a damaged one, it counts as empty.
    """

    def __init__(self, folder: LocalFolder, tree: str = "") -> None:
        self._folder = folder
        self._tree = tree

    @cached_property
    def records(self) -> list[Record]:
        """In the order in which they were kept."""
        return self._load()

    def _load(self) -> list[Record]:
        saved = self._folder.load(_SIDE_LOG)
        records = maps_of(saved, "records")
        is_sound = saved.get("tree") == self._tree and all(map(is_framed, records))
        return _once([*migrate.side_records(self._folder, self._tree), *(records if is_sound else ())])

    def keep(self, records: Iterable[Record], forget: Iterable[Record] = ()) -> None:
        """They are on disk when this returns. Call it with the lock held."""
        gone = {record["id"] for record in forget}
        kept = _once([*(record for record in self._load() if record["id"] not in gone), *records])
        self._folder.save(_SIDE_LOG, {"tree": self._tree, "records": kept}, sync=True)
        migrate.remove_side_files(self._folder)


def _once(records: Iterable[Record]) -> list[Record]:
    return list({record["id"]: record for record in records}.values())


class Source(Protocol):
    """Another version of the project's state files. It need have no folder, and is only read."""

    @property
    def trail(self) -> Log: ...

    @property
    def facts(self) -> Log: ...

    @property
    def ledger(self) -> Ledger: ...

    @property
    def name(self) -> str:
        """As people call it: by its branch, or else by its folder."""

    def read(self, name: str) -> TextFile | None:
        """A file of the project as it is there, such as a package."""


class Known(NamedTuple):
    """A record that is in several places counts once, and as the own trail has it. Lists are in no order."""

    own: Log
    trees: Sequence[Source]
    branches: Sequence[OtherBranch]
    side_logs: Sequence[SideLog]

    @property
    def sources(self) -> list[Source]:
        return [*self.trees, *self.branches]

    def branch_with(self, record: Record) -> str | None:
        """The name of the unmerged branch that has this record, if no working tree has it."""
        return next((branch.name for branch in self.branches if record in branch.trail.added), None)

    def place_of(self, record: Record) -> str | None:
        """The name of the working tree or branch that has this record, if the own trail lacks it."""
        holders = () if self.own.has(record["id"]) else self.sources
        return next((source.name for source in holders if source.trail.has(record["id"])), None)

    def _in_trails(self, pick: Callable[[Log], Iterable[Record]], kept: Iterable[Record] = ()) -> list[Record]:
        trails = (*(source.trail for source in self.sources), self.own)
        found = (*kept, *(record for trail in trails for record in pick(trail)))
        return list({record["id"]: record for record in found}.values())

    def _kept(self) -> Iterable[Record]:
        return (record for log in self.side_logs for record in log.records)

    def of_family(self, family: str) -> list[Record]:
        """All records of one idea, such as `handoff`."""
        kept = (record for record in self._kept() if family_of(record) == family)
        return self._in_trails(lambda trail: trail.of_family(family), kept)

    def of_kind(self, *kinds: str) -> list[Record]:
        """These are in order."""
        kept = (record for record in self._kept() if record["kind"] in kinds)
        return in_order(self._in_trails(lambda trail: trail.of_kind(*kinds), kept))

    def families(self) -> set[str]:
        """The ideas that any trail has records of."""
        return self.own.families().union(*(source.trail.families() for source in self.sources))

    def recent(self) -> list[Record]:
        """All that the trails hold but their old captures and relays."""
        return self._in_trails(Log.recent)

    def shifts(self) -> list[Record]:
        """The recent captures, relays and tidies, and the older ones whose takes still hold."""
        trails = (self.own, *(source.trail for source in self.sources))
        return [record for trail in trails for record in shifts_with_takes(trail)]

    def mentioning(self, text: str) -> list[Record]:
        """In the working trees. A call that was made on a branch which may never be merged is not done here."""
        return self._replace(branches=())._in_trails(lambda trail: trail.mentioning(text))
