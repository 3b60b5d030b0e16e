"""What a working tree's files hold. Each part is read when it is first needed, and then stays as it was read."""

import os
import posixpath
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Final

from shiftkit.base import files, times, trust
from shiftkit.base.assets import template
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.git.branches import branch_of
from shiftkit.base.git.repository import TreeStatus
from shiftkit.base.local import LocalFolder
from shiftkit.base.messages import Language, asked_language
from shiftkit.base.records import text_of
from shiftkit.status.document import Document
from shiftkit.workspace.folds.facts import Statement, compact_facts, fold_facts
from shiftkit.workspace.folds.ledger import Ledger
from shiftkit.workspace.folds.shifts import SHIFT_KINDS, compact_trail
from shiftkit.workspace.known import SideLog
from shiftkit.workspace.logs.log import Compact, Log, LogFiles
from shiftkit.workspace.logs.log_reader import LOG_LIMIT
from shiftkit.workspace.other_branches import ABANDONED_AFTER, LiveBranch, OtherBranch, live_branches, with_news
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
        """The logs and pages of branches."""
        folders = {name: self.site.path(name) for name in (self.site.paths.unbooked, self.site.paths.streams)}
        return sorted(f"{name}/{each}" for name, path in folders.items() if path.is_dir() for each in os.listdir(path))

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
        if not self.locked:
            return files.read_text(path, name)
        from shiftkit.base.editor import read_saved

        data = read_saved(path, name, lambda: self.had_status)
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
        """With a killed write finished, and the pages of branches folded in."""
        if not self.pages or self.locked:
            return self.status_with(self.pages)
        # Folding takes the Markdown parser, which costs more than all the rest of `open`.
        site = self.site
        key = [self._finished_text, self.unbooked_files, site.outlines.headings, self.pages, len(self.trail.data)]
        return Document(site.cache.memo("pages", key, lambda _: self.status_with(self.pages).text), site.outlines.read)

    @cached_property
    def _finished_text(self) -> str:
        return self._finished(self.site.paths.status, self.text)

    def _finished(self, name: str, text: str) -> str:
        site = self.site
        return site.journal.preview(name, text, site.outlines.read) if site.is_being_written() else text

    def status_with(self, pages: "Sequence[Page]") -> Document:
        document, paths = Document(self._finished_text, self.site.outlines.read), self.site.paths
        if not (self.trail.unbooked_files or pages) or document.conflict_line:
            return document
        from shiftkit.workspace.booking import with_pages

        handoffs, language = paths.link(paths.handoffs), self.language_of(document)
        return with_pages(self.or_template(document), pages, self.trail, self.ledger, handoffs, language)

    @cached_property
    def pages(self) -> "list[Page]":
        """The streams that stand in files of their own, in the order in which they are folded in."""
        if not any(name.endswith((PAGE_SUFFIX, TRAIL_SUFFIX, FACTS_SUFFIX)) for name in self.unbooked_files):
            return []
        from shiftkit.workspace.pages import read_pages

        def read(name: str) -> files.TextFile:
            file = self.read(name) or files.TextFile("")
            return file._replace(text=self._finished(name, file.text))

        known = [*self.trail.of_kind("status"), *self.site.journal.unwritten()]
        records = [record for record in known if record["kind"] == "status" and not self.trail.holds(record["id"])]
        # A killed write may have left its records, and not yet its page.
        named = (text_of(record, "page") for record in records)
        names = {*self.unbooked_files, *(name for name in named if posixpath.dirname(name) == self.site.paths.streams)}
        return list(read_pages((name for name in names if name.endswith(PAGE_SUFFIX)), records, read))

    @cached_property
    def keeps_to_own_files(self) -> bool:
        """Whether a write must leave alone the files that every branch shares.

        The default branch does so while another has taken its pages in, or that one could not be merged.
        """
        is_wanted = self.site.settings[schema.RELAY_ON_BRANCH] != "status"
        return is_wanted and (self.site.git.is_off_default_branch() or self.is_taken_in_elsewhere(self.pages))

    def is_taken_in_elsewhere(self, pages: "Sequence[Page]") -> bool:
        """Whether a branch that is still worked on has moved one of these pages into its status file."""
        if not pages:
            return False
        git, lately = self.site.git, times.stamp(self.now - ABANDONED_AFTER)
        trails = (tree.trail for tree in self.other_trees if any(r["at"] > lately for r in tree.trail.recent()[-1:]))
        if any(trail.holds(page.record["id"]) for trail in trails for page in pages if page.record):
            return True
        tips = [each.tip for each in self.live_branches if branch_of(each.ref) != git.current_branch()]
        return git.has_removed(tips, [page.name for page in pages])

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

    # Other working trees and branches

    @property
    def name(self) -> str:
        """As people call this working tree: by its branch, or else by its folder."""
        git = self.site.git
        return git.current_branch() or (git.location.top if git.location else self.site.root).name

    @cached_property
    def live_branches(self) -> list[LiveBranch]:
        return [] if self._beside else live_branches(self.site, self.now, len(self.other_trees))

    @cached_property
    def other_branches(self) -> list[OtherBranch]:
        return with_news(self.site, self.live_branches, self.trail, [tree.trail for tree in self.other_trees])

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
