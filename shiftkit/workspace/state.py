"""One working tree as a command sees it: its `Site`, what is `Stored` there, and what a write plans on top of that."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Final, NamedTuple, Unpack

from shiftkit.base import files, times
from shiftkit.base.errors import BadInput, Place, Refused
from shiftkit.base.git.repository import TreeStatus
from shiftkit.base.messages import Language, msg
from shiftkit.base.records import Record, text_of
from shiftkit.status.document import Document
from shiftkit.workspace import migrate
from shiftkit.workspace.feature import Feature
from shiftkit.workspace.folds.facts import Statement, fold_facts
from shiftkit.workspace.folds.ledger import Ledger
from shiftkit.workspace.folds.shifts import SHIFT_KINDS, unrelayed
from shiftkit.workspace.identity import Party
from shiftkit.workspace.known import Known
from shiftkit.workspace.logs import packages
from shiftkit.workspace.logs.log import Log
from shiftkit.workspace.logs.log_reader import Damage
from shiftkit.workspace.outlines import Outlines
from shiftkit.workspace.paths import Paths
from shiftkit.workspace.settings import Settings
from shiftkit.workspace.site import Caller as Caller
from shiftkit.workspace.site import Given, Site
from shiftkit.workspace.stored import Stored

if TYPE_CHECKING:
    from shiftkit.workspace.pages import Page


class Planned(NamedTuple):
    """The records that a write adds, and what it puts in place of the stored status, ledger and other files."""

    facts: tuple[Record, ...] = ()
    trail: tuple[Record, ...] = ()
    status: Document | None = None
    ledger: Ledger | None = None
    rewritten: Mapping[str, bytes] = MappingProxyType({})


class State:
    """It never changes. A plan makes another on the same `stored`, so nothing is read twice or copied."""

    def __init__(
        self,
        root: Path,
        caller: Caller,
        stored: Stored | None = None,
        plan: Planned | None = None,
        **given: Unpack[Given],
    ) -> None:
        self.stored: Final = stored or Stored(Site(root, caller, **given))
        self.plan: Final = plan or Planned()
        site = self.stored.site
        self.root: Final = root
        self.home: Final = site.home
        self.caller: Final = caller
        self.git: Final = site.git
        self.local: Final = site.local
        self.cache: Final = site.cache
        self.tree_tag: Final = site.tree_tag
        self.locked: Final = self.stored.locked
        # The new bytes of the other files that the plan rewrites.
        self.rewritten: Final = self.plan.rewritten

    def reread(self, *, locked: bool = False) -> "State":
        """The files and the time as they are now."""
        return State(self.root, self.caller, Stored(self.stored.site, locked=locked))

    def planned(self, *, status: Document | None = None, ledger: Ledger | None = None) -> "State":
        """The state as it will be with these parts."""
        return self.under(self.plan._replace(status=status or self.plan.status, ledger=ledger or self.plan.ledger))

    def under(self, plan: Planned) -> "State":
        return State(self.root, self.caller, self.stored, plan)

    @property
    def now(self) -> datetime:
        return self.stored.now

    def age(self, stamp: str) -> str:
        """How long ago that was, as a message."""
        moment = times.parse_stamp(stamp)
        return times.ago(moment, self.now) if moment else msg("at an unknown time")

    @property
    def me(self) -> Party:
        return self.stored.site.me

    @property
    def settings(self) -> Settings:
        return self.stored.site.settings

    @property
    def paths(self) -> Paths:
        return self.stored.site.paths

    @property
    def tree(self) -> TreeStatus | None:
        """None without git."""
        return self.stored.tree

    def path(self, name: str) -> Path:
        return self.stored.site.path(name)

    def folder_of(self, name: str) -> Path:
        return self.stored.site.folder_of(name)

    def typed_path(self, typed: str) -> str:
        """A path that the caller typed, as files hold it: from the root, or absolute when it is outside."""
        from shiftkit.base.git.fingerprints import project_path

        return project_path(self.root, typed, base=self.caller.folder)

    def stored_name(self, name: str) -> str:
        """A project file's name with any link followed, as git knows it."""
        return self.path(name).relative_to(self.folder_of(name)).as_posix()

    def features(self) -> list[Feature]:
        return self.caller.features(self)

    # The logs

    @property
    def unbooked_files(self) -> list[str]:
        return self.stored.unbooked_files

    @property
    def facts(self) -> Log:
        return Log(self.stored.facts.files, self.plan.facts)

    @property
    def trail(self) -> Log:
        return Log(self.stored.trail.files, self.plan.trail)

    @cached_property
    def ledger(self) -> Ledger:
        added = [record for record in self.plan.trail if record["kind"] in SHIFT_KINDS]
        return self.plan.ledger or (self.stored.ledger.after(added) if added else self.stored.ledger)

    @cached_property
    def statements(self) -> dict[str, Statement]:
        """The recent facts and all that could fall into doubt, by id, oldest first."""
        return fold_facts(self.facts.recent()) if self.plan.facts else self.stored.statements

    @property
    def older_facts(self) -> int:
        """How many current facts `statements` leaves out."""
        return int(self.facts.settled.get("older", 0))

    def all_statements(self) -> dict[str, Statement]:
        """This reads the whole log."""
        return fold_facts(self.facts.everything())

    def unrelayed(self) -> list[Record]:
        """The last relay of each merged branch, and the captures and tidies that came after."""
        return unrelayed(self.trail.recent())

    def last_relays(self) -> list[Record]:
        """Oldest first. There is more than one after a merge of branches that each relayed."""
        return [record for record in self.unrelayed() if record["kind"] == "relay"]

    def trail_damage(self) -> list[Damage]:
        """The damaged lines of the trail that the owner has not voided."""
        voided = {text_of(record, "digest") for record in self.trail.of_kind("void")} if self.trail.damage else set()
        return [damage for damage in self.trail.damage if damage.digest not in voided]

    def require_sound_trail(self, what: str) -> None:
        """Shut a gate while damage could hide `what`, such as "a claim". A writer mends a torn tail itself."""
        for damage in self.trail_damage():
            if not (damage.torn and self.locked):
                reason = msg(
                    "{file}:{line} is damaged and could hide {what}; mend that line, "
                    "or the owner voids it with `shiftkit check --void {line}`",
                    file=damage.file,
                    line=damage.line,
                    what=what,
                )
                raise Refused(reason, code="damaged")

    # Packages

    def package_files(self) -> list[str]:
        """Every package, oldest day first. The daily commands never need this."""
        folder = self.path(self.paths.handoffs)
        names = sorted(os.listdir(folder)) if folder.is_dir() else []
        return [f"{self.paths.handoffs}/{name}" for name in names if name.endswith(".md")]

    def package_texts(self, names: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Those of `package_files` that can be read, each with its text. A year leaves thousands."""
        folder = self.path(self.paths.handoffs)
        for name in names:
            with suppress(BadInput):
                data = _plain_file(f"{folder}/{name.rpartition('/')[2]}") or files.read_bytes(self.path(name), name)
                if data is not None:
                    yield name, files.decode(data, name).text

    def package_of(self, record: Record) -> str | None:
        """A record's package. A path that is not a Markdown file of the project is none."""
        name = text_of(record, "package")
        return name if name.endswith(".md") and name.isprintable() and not name.startswith(("/", "..")) else None

    def is_as_written(self, record: Record, text: str, *later: object) -> bool:
        """Whether this is the record's package, formatted or not. `later` are the digests that redactions gave it."""
        given = [each for each in (record.get("words"), *later) if each and isinstance(each, str)]
        if packages.words_digest(text).startswith(tuple(given)):
            return True
        return migrate.is_exact_package(self.git, self.package_of(record), text, [record.get("digest"), *later])

    # The status file

    @property
    def outlines(self) -> Outlines:
        return self.stored.site.outlines

    @property
    def status_file(self) -> files.TextFile | None:
        return self.stored.status_file

    @property
    def stored_text(self) -> str:
        return self.stored.text

    @property
    def status(self) -> Document:
        """STATUS.md as readers should see it."""
        return self.plan.status or self.stored.status

    @property
    def pages(self) -> "list[Page]":
        return self.stored.pages

    def place(self, line: int) -> Place:
        """Where a line of `status`, counted from 1, really stands: in the status file, or on a page."""
        if not self._places:
            return Place(self.paths.status, line)
        return self._places.get(line, Place(self.paths.status))

    @cached_property
    def _places(self) -> dict[int, Place]:
        if not (self.pages or (self.plan.status and self.keeps_to_own_files)):
            return {}
        from shiftkit.workspace.pages import places

        # After a write, the files are no longer as they were read.
        stored = self.reread().stored if self.locked else self.stored
        sources = {self.paths.status: stored.text} | {page.name: page.file.text for page in stored.pages}
        return places(self.status, sources, self.paths.link(self.paths.handoffs))

    @property
    def keeps_to_own_files(self) -> bool:
        return self.stored.keeps_to_own_files

    def or_template(self, document: Document) -> Document:
        return self.stored.or_template(document)

    @property
    def file_language(self) -> Language:
        """The language of what is written into the project's files."""
        return self.stored.language_of(self.status)

    @property
    def say(self) -> Language:
        """The language of reports."""
        return self.stored.say

    # Elsewhere

    @property
    def known(self) -> Known:
        """Ask this for records. `other_trees` is for what only a folder has, such as who is at work there."""
        return Known(self.trail, self.stored.other_trees, self.stored.other_branches, self.stored.side_logs)

    @cached_property
    def other_trees(self) -> list["State"]:
        """This project in the repository's other working trees, where it can be read."""
        return [State(each.site.root, self.caller, each) for each in self.stored.other_trees]


def _plain_file(path: str) -> bytes | None:
    """None for a link, a huge file and all else that needs the careful way, which takes four times as long."""
    with suppress(OSError):
        info = os.lstat(path)
        if stat.S_ISREG(info.st_mode) and info.st_size <= files.DOCUMENT_LIMIT:
            with open(path, "rb", buffering=0) as file:
                return file.readall()
    return None
