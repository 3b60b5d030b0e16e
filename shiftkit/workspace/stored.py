"""What a working tree's files hold. Each part is read when it is first needed, and then stays as it was read."""

import os
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Final

from shiftkit.base import editor, files, trust
from shiftkit.base.assets import template
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.git.repository import TreeStatus
from shiftkit.base.local import LocalFolder
from shiftkit.base.messages import Language, asked_language
from shiftkit.status.document import Document
from shiftkit.workspace import migrate
from shiftkit.workspace.folds.facts import Statement, compact_facts, fold_facts
from shiftkit.workspace.folds.ledger import Ledger
from shiftkit.workspace.folds.shifts import SHIFT_KINDS, compact_trail
from shiftkit.workspace.known import SideLog
from shiftkit.workspace.logs.log import Compact, Log, LogFiles
from shiftkit.workspace.logs.log_reader import LOG_LIMIT
from shiftkit.workspace.paths import FACTS_SUFFIX, PAGE_SUFFIX, TRAIL_SUFFIX
from shiftkit.workspace.settings import schema
from shiftkit.workspace.site import Site

if TYPE_CHECKING:
    from shiftkit.workspace.pages import Page


class Stored:
    def __init__(self, site: Site, *, locked: bool = False, beside: Log | None = None) -> None:
        """`beside` is the trail of the working tree that this one is seen from."""
        self.site: Final = site
        self.locked: Final = locked
        self._beside = beside

    @cached_property
    def now(self) -> datetime:
        return self.site.caller.clock()

    @cached_property
    def tree(self) -> TreeStatus | None:
        return self.site.git.status()

    def read(self, name: str) -> files.TextFile | None:
        return files.read_text(self.site.path(name), name)

    # The logs

    @cached_property
    def unbooked_files(self) -> list[str]:
        name = self.site.paths.unbooked
        folder = self.site.path(name)
        return sorted(f"{name}/{each}" for each in os.listdir(folder)) if folder.is_dir() else []

    def _log(self, name: str, suffix: str, compact: Compact, beside: Log | None = None) -> Log:
        def read(file: str) -> bytes:
            return files.read_bytes(trust.inside(self.site.home, file), file, LOG_LIMIT) or b""

        unbooked = [each for each in self.unbooked_files if each.endswith(suffix)]
        return Log(LogFiles(name, unbooked, read, self.site.cache, compact, beside.data if beside else b""))

    @cached_property
    def facts(self) -> Log:
        return self._log(self.site.paths.facts, FACTS_SUFFIX, compact_facts)

    @cached_property
    def trail(self) -> Log:
        return self._log(self.site.paths.trail, TRAIL_SUFFIX, compact_trail, self._beside)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.from_json(self.trail.settled).after(self.trail.of_kind(*SHIFT_KINDS))

    @cached_property
    def statements(self) -> dict[str, Statement]:
        return fold_facts(self.facts.recent())

    @cached_property
    def side_log(self) -> SideLog:
        return SideLog(self.site.local, self.site.tree_tag)

    @cached_property
    def side_logs(self) -> list[SideLog]:
        """First the repository's, in git's common directory, which outlives a removed worktree. Then this tree's."""
        place = self.site.git.location
        return [*([SideLog(LocalFolder(place.common_dir))] if place else []), self.side_log]

    # The status file

    @cached_property
    def status_file(self) -> files.TextFile | None:
        """A writer waits for an editor to finish saving: half a file would read as a hand edit."""
        name = self.site.paths.status
        path = self.site.path(name)
        data = editor.read_saved(path, name, lambda: self.had_status) if self.locked else files.read_bytes(path, name)
        return None if data is None else files.decode(data, name)

    @property
    def text(self) -> str:
        """What the status file holds on disk, or nothing."""
        return self.status_file.text if self.status_file else ""

    @cached_property
    def had_status(self) -> bool:
        """Whether the status file had content once, as far as the logs and git know."""
        git, name = self.site.git, self.site.paths.status
        if self.ledger.entries or self.trail.of_kind("relay"):
            return not self.trail.unbooked_files or bool(git.file_at("", name))
        return self.site.path(name).exists() and bool(self.facts.data or git.file_at("", name))

    @cached_property
    def status(self) -> Document:
        """With a killed write finished, and unbooked changes folded in."""
        if not self.pages or self.locked:
            return self.status_without("")
        # Laying the pages over takes the Markdown parser, which costs more than all the rest of `open`.
        site = self.site
        text = site.journal.preview(site.paths.status, self.text, site.outlines.read)
        key = [text, self.unbooked_files, site.outlines.headings, [(p.body.text, p.was) for p in self.pages]]
        return Document(site.cache.memo("pages", key, lambda _: self.status_without("").text), site.outlines.read)

    def status_without(self, page_name: str) -> Document:
        """The same, but for one branch's page."""
        text, read = self.text, self.site.outlines.read
        document = Document(self.site.journal.preview(self.site.paths.status, text, read), read)
        if not (self.trail.unbooked_files or self.pages) or document.conflict_line:
            return document
        language, document = self.language_of(document), self.or_template(document)
        document = migrate.with_changes(document, self.trail.unbooked(), language)
        for page in self.pages:
            document = document if page.name == page_name else page.onto(document)
        return document

    @cached_property
    def pages(self) -> "list[Page]":
        """What branches changed in STATUS.md without writing it, in the order in which it applies."""
        if not any(name.endswith((PAGE_SUFFIX, TRAIL_SUFFIX, FACTS_SUFFIX)) for name in self.unbooked_files):
            return []
        from shiftkit.workspace.pages import read_pages

        # A killed write may have left one of a branch's logs, and not yet its page.
        possible = {
            name.replace(TRAIL_SUFFIX, PAGE_SUFFIX).replace(FACTS_SUFFIX, PAGE_SUFFIX) for name in self.unbooked_files
        }
        records = self.trail.of_kind("status") + [r for r in self.site.journal.unwritten() if r["kind"] == "status"]

        def read(name: str) -> files.TextFile | None:
            if name not in possible or not name.endswith(PAGE_SUFFIX):
                return None
            file = files.read_text(self.site.path(name), name) or files.TextFile("")
            return file._replace(text=self.site.journal.preview(name, file.text, self.site.outlines.read))

        return list(read_pages(records, read, self.site.outlines.read, self.site.paths.link(self.site.paths.handoffs)))

    @cached_property
    def keeps_to_own_files(self) -> bool:
        """Whether this is a feature branch that must not touch the files that every branch shares."""
        return self.site.settings[schema.RELAY_ON_BRANCH] != "status" and self.site.git.is_off_default_branch()

    def or_template(self, document: Document) -> Document:
        """The document, or a new one in place of a missing or blank file."""
        if document.text.strip():
            return document
        text = template(self.language_of(document), "STATUS.md").replace("{name}", self.site.root.name)
        new, kept = Document(text, self.site.outlines.read), self.site.paths.read_only
        return new.also_reading(kept, self.site.paths.link(kept), new.language) if kept else new

    def language_of(self, document: Document) -> Language:
        if document.text.strip():
            return document.language
        if chosen := self.site.settings[schema.LANGUAGE] or asked_language():
            return Language(chosen)
        name = self.site.paths.read_only
        kept = self.site.notes(name) if name else None
        return kept.language if kept else Language.EN

    @cached_property
    def say(self) -> Language:
        return Language(asked_language() or self.site.settings[schema.LANGUAGE] or self.language_of(self.status))

    # Other working trees

    @cached_property
    def other_trees(self) -> list["Stored"]:
        found = []
        for folder in self.site.git.worktrees():
            site = Site(folder, self.site.caller, visiting=True)
            if site.home == self.site.home:
                continue
            try:
                sibling = Stored(site, beside=self.trail)
                if sibling.trail.data or sibling.trail.unbooked_files or sibling.status_file:
                    found.append(sibling)
            except ShiftkitError:
                continue
        return found
