"""A night's folder under the owner's `.shiftkit/`: its records, patches and logs, out of a round's reach."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from shiftkit.base import times
from shiftkit.base.errors import MachineError
from shiftkit.base.local import FOLDER, LocalFolder
from shiftkit.base.lock import locked
from shiftkit.base.records import FORMAT_VERSION, Record, is_framed, maps_of, new_id
from shiftkit.base.text import shell_word
from shiftkit.night.history import NightHistory, NightRound, fold_nights
from shiftkit.workspace.changes import Changes
from shiftkit.workspace.identity import tree_tag
from shiftkit.workspace.state import State


class NightFolder:
    def __init__(self, root: Path, night_id: str) -> None:
        self.root = root
        self.id = night_id
        self._local = LocalFolder(root)

    def path(self, name: str = "") -> Path:
        return self._local.path(f"night/{self.id}/{name}")

    def prepare(self, name: str) -> Path:
        return self._local.prepare(f"night/{self.id}/{name}")

    def shown(self, name: str) -> str:
        """A file's path from the project's root."""
        return f"{FOLDER}/night/{self.id}/{name}"

    def load(self, name: str) -> dict[str, Any]:
        return self._local.load(f"night/{self.id}/{name}.json")

    def save(self, name: str, value: dict[str, Any], *, sync: bool = True) -> None:
        self._local.save(f"night/{self.id}/{name}.json", value, sync=sync)

    def remove(self, name: str) -> None:
        self._local.remove(f"night/{self.id}/{name}.json")

    @property
    def records(self) -> list[Record]:
        saved = self.load("records")
        # A folder from another working tree came with a clone or a copy. Its commands are not ours to run.
        records = maps_of(saved, "records") if saved.get("tree") == tree_tag(self.root) else []
        sound = list(filter(is_framed, records))
        return sound if sound and sound[0]["kind"] == "night.start" else []

    @property
    def history(self) -> NightHistory:
        return fold_nights(self.records)[0]

    def draft(self, state: State, kind: str, fields: Record) -> Record:
        """The night's next record, not yet saved."""
        earlier = self.records
        name, at = new_id("n") if earlier else self.id, times.stamp(state.caller.clock())
        links = {"of": [self.id], "after": [earlier[-1]["id"]]} if earlier else {}
        given = {key: list(value) if isinstance(value, tuple) else value for key, value in fields.items() if value}
        return {"v": FORMAT_VERSION, "id": name, "at": at, "by": state.me.name, "kind": kind} | links | given

    def add(self, state: State, kind: str, fields: Record) -> None:
        """Append a record. It reaches a trail through `copy_into`."""
        self.append(self.draft(state, kind, fields))

    def append(self, record: Record) -> None:
        self.save("records", {"tree": tree_tag(self.root), "records": [*self.records, record]})

    def complete_start(self, fields: Record) -> None:
        """Add to the start record, while no trail holds it yet."""
        self.save("records", {"tree": tree_tag(self.root), "records": [self.records[0] | fields]})

    def copy_into(self, changes: Changes) -> None:
        known = {record["id"] for record in changes.state.trail.of_family("night")}
        for record in self.records:
            if record["id"] not in known:
                changes.add_to_trail(record)

    def held(self, seconds: float) -> AbstractContextManager[None]:
        """Whoever works on this night holds its lock, which dies with the process."""
        return locked(self.path(), seconds)

    @property
    def is_held(self) -> bool:
        try:
            # Another reader holds it for a moment too.
            with self.held(0.1):
                return False
        except MachineError:
            return True

    @property
    def argument(self) -> str:
        """What a command needs after it to mean this night: nothing for the latest."""
        return "" if night_folders(self.root)[-1].id == self.id else f" {shell_word(self.id)}"

    def is_running(self, state: State) -> bool:
        history = self.history
        return history.end is None and (self.is_held if history.branch else state.now < history.limits.until)


def patch_name(number: int) -> str:
    return f"round-{number}.patch"


def night_folders(root: Path) -> list[NightFolder]:
    """The nights that were started from this working tree, oldest first."""
    names = (name.removeprefix("night/") for name in LocalFolder(root).names("night"))
    saved = (NightFolder(root, name) for name in names if name.startswith("n-"))
    found = [folder for folder in saved if isinstance(folder.load("place").get("sequence"), int) and folder.records]
    return sorted(found, key=lambda folder: folder.load("place")["sequence"])


def unsettled(root: Path) -> list[NightFolder]:
    """The supervised nights whose kept rounds still wait to be adopted or discarded."""
    histories = ((each, each.history) for each in night_folders(root))
    return [each for each, history in histories if history.branch and history.kept and not history.settled]


def folders_nearby(state: State) -> list[NightFolder]:
    """Those of the repository's other working trees, then this one's."""
    return [folder for root in (*state.git.worktrees(), state.root) for folder in night_folders(root)]


def folder_of(state: State, night_id: str) -> NightFolder | None:
    """None for a night that only the trail knows of."""
    return next((folder for folder in folders_nearby(state) if folder.id == night_id), None)


def night_records(state: State) -> list[Record]:
    """Those of the trail, and of the nights that were discarded or are not adopted yet."""
    local = (record for folder in folders_nearby(state) for record in folder.records)
    return list({record["id"]: record for record in (*state.trail.of_family("night"), *local)}.values())


def known_nights(state: State) -> list[NightHistory]:
    return fold_nights(night_records(state))


def known_rounds(state: State) -> list[NightRound]:
    return [each for history in known_nights(state) for each in history.rounds]
