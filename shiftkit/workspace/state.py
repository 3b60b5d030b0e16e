"""One working tree as a command reads it. Only `commit` changes the files, and nothing changes a `State`."""

import os
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple, NoReturn, TypedDict, Unpack

from shiftkit.base import editor, files, times
from shiftkit.base.assets import template
from shiftkit.base.cache import Cache
from shiftkit.base.errors import Refused, ShiftkitError
from shiftkit.base.git.repository import Git, TreeStatus
from shiftkit.base.local import FOLDER, LocalFolder
from shiftkit.base.messages import Language, asked_language, msg
from shiftkit.base.records import Record, digest, text_of
from shiftkit.status.document import Document
from shiftkit.workspace.feature import Feature
from shiftkit.workspace.folds.facts import Statement, compact_facts, fold_facts
from shiftkit.workspace.folds.ledger import Ledger
from shiftkit.workspace.folds.shifts import SHIFT_KINDS, compact_trail, unrelayed
from shiftkit.workspace.identity import Party, identify, tree_tag
from shiftkit.workspace.journal import Journal
from shiftkit.workspace.logs import packages
from shiftkit.workspace.logs.log import Log
from shiftkit.workspace.logs.log_reader import Damage
from shiftkit.workspace.outlines import Outlines
from shiftkit.workspace.paths import Paths, load_paths
from shiftkit.workspace.roots import state_home
from shiftkit.workspace.settings import Settings, load_settings, schema

if TYPE_CHECKING:
    from shiftkit.workspace.pages import Page

FACTS_SUFFIX = ".facts.yaml"
TRAIL_SUFFIX = ".trail.yaml"
PAGE_SUFFIX = ".md"
# What holds for a whole command. All else is read again under the lock.
_LASTING = (
    "root",
    "home",
    "caller",
    "git",
    "local",
    "cache",
    "tree_tag",
    "journal",
    "me",
    "settings",
    "paths",
    "outlines",
    "say",
)
# What is worked out from each part that a plan can change.
_DERIVED = {"facts": ("statements",), "trail": ("ledger",)}


class Caller(NamedTuple):
    """What a front knows of a call. Relative paths that the caller types start from `folder`."""

    folder: Path
    clock: Callable[[], datetime]
    features: Callable[["State"], list[Feature]]
    agent: str | None = None
    conversation: str | None = None
    terminal: bool = False
    progress: Callable[[str], None] | None = None
    stream: str | None = None


class Given(TypedDict, total=False):
    """What the maker of a state may know better than the working tree does."""

    settings: Settings
    git: Git
    me: Party


class Planned(TypedDict, total=False):
    facts: Log
    trail: Log
    status: Document
    ledger: Ledger
    rewritten: Mapping[str, bytes]


class State:
    """Each part is read when it is first needed, and then stays as it was read."""

    root: Path
    # The folder of the state files: `root`, but for the linked worktrees of a private clone, which share one.
    home: Path
    caller: Caller
    git: Git
    local: LocalFolder
    cache: Cache
    tree_tag: str
    journal: Journal
    locked = False
    # The new bytes of the other files that a plan rewrites.
    rewritten: Mapping[str, bytes] = MappingProxyType({})

    def __init__(self, root: Path, caller: Caller, *, visiting: bool = False, **given: Unpack[Given]) -> None:
        """A `visiting` state is of someone else's working tree: not even a cache is written there."""
        local, home = LocalFolder(root), state_home(root)
        vars(self).update(root=root, home=home, caller=caller, git=Git(root), local=local, tree_tag=tree_tag(root))
        journal = Journal(LocalFolder(home), tree_tag(home))
        vars(self).update(cache=Cache(local, writable=not visiting), journal=journal, **given)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a State does not change; plan with Changes")

    def reread(self, *, locked: bool = False) -> "State":
        """The files and the time as they are now."""
        return _made_of({name: value for name, value in vars(self).items() if name in _LASTING} | {"locked": locked})

    def planned(self, **parts: Unpack[Planned]) -> "State":
        """The state as it will be with these parts. What was read already is shared."""
        outdated = {name for part in parts for name in _DERIVED.get(part, ())}
        return _made_of({name: value for name, value in vars(self).items() if name not in outdated} | {**parts})

    @cached_property
    def now(self) -> datetime:
        return self.caller.clock()

    def age(self, stamp: str) -> str:
        """How long ago that was, as a message."""
        moment = times.parse_stamp(stamp)
        return times.ago(moment, self.now) if moment else msg("at an unknown time")

    @cached_property
    def me(self) -> Party:
        return identify(self.tree_tag, self.git, self.caller.agent, self.caller.conversation)

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.home, self.cache)

    @cached_property
    def paths(self) -> Paths:
        return load_paths(self.home, self.settings)

    @cached_property
    def tree(self) -> TreeStatus | None:
        """None without git."""
        return self.git.status()

    def path(self, name: str) -> Path:
        """A project file. One that leads outside the project is refused."""
        return files.inside(self.folder_of(name), name)

    @property
    def stored_text(self) -> str:
        """What the status file holds on disk, or nothing."""
        return self.status_file.text if self.status_file else ""

    def typed_path(self, typed: str) -> str:
        """A path that the caller typed, as files hold it: from the root, or absolute when it is outside."""
        from shiftkit.base.git.fingerprints import project_path

        return project_path(self.root, typed, base=self.caller.folder)

    def folder_of(self, name: str) -> Path:
        """What a project file's name is relative to."""
        if self.home == self.root or name.startswith(f"{FOLDER}/"):
            return self.root
        return self.home if self.paths.is_state(name) or name == self.paths.unbooked else self.root

    def stored_name(self, name: str) -> str:
        """A project file's name with any link followed, as git knows it."""
        return self.path(name).relative_to(self.folder_of(name)).as_posix()

    def features(self) -> list[Feature]:
        return self.caller.features(self)

    # The logs

    @cached_property
    def unbooked_files(self) -> list[str]:
        folder = self.path(self.paths.unbooked)
        return sorted(f"{self.paths.unbooked}/{name}" for name in os.listdir(folder)) if folder.is_dir() else []

    @cached_property
    def facts(self) -> Log:
        unbooked = [name for name in self.unbooked_files if name.endswith(FACTS_SUFFIX)]
        return Log(self.home, self.paths.facts, unbooked, self.cache, compact_facts)

    @cached_property
    def trail(self) -> Log:
        unbooked = [name for name in self.unbooked_files if name.endswith(TRAIL_SUFFIX)]
        return Log(self.home, self.paths.trail, unbooked, self.cache, compact_trail)

    @cached_property
    def stored_ledger(self) -> Ledger:
        """Without what a plan adds."""
        stored = self.trail.records[: len(self.trail.records) - len(self.trail.added)]
        return Ledger.from_json(self.trail.settled).after(r for r in stored if r["kind"] in SHIFT_KINDS)

    @cached_property
    def ledger(self) -> Ledger:
        added = [record for record in self.trail.added if record["kind"] in SHIFT_KINDS]
        return self.stored_ledger.after(added) if added else self.stored_ledger

    @cached_property
    def statements(self) -> dict[str, Statement]:
        """The facts of the working set, by id, oldest first."""
        return fold_facts(self.facts.records)

    def last_relays(self) -> list[Record]:
        """Oldest first. There is more than one after a merge of branches that each relayed."""
        return [record for record in unrelayed(self.trail.records) if record["kind"] == "relay"]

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

    def package_of(self, record: Record) -> str | None:
        """A record's package. A path that is not a Markdown file of the project is none."""
        name = text_of(record, "package")
        return name if name.endswith(".md") and name.isprintable() and not name.startswith(("/", "..")) else None

    def is_as_written(self, record: Record, text: str, *later: object) -> bool:
        """Whether this is the record's package, formatted or not. `later` are the digests that redactions gave it."""
        known = (record.get("digest"), record.get("words"), *later)
        if packages.digest(text) in known or (words := packages.words_digest(text)) in known:
            return True
        if (start := text_of(record, "words")) and words.startswith(start):
            return True
        # A record without `words` knows only the exact text, which git may still have.
        name = None if "words" in record else self.package_of(record)
        blobs = (self.git.blob(blob) or b"" for _, blob in self.git.versions("HEAD", [name] if name else []))
        texts = (blob.decode(errors="replace") for blob in blobs)
        return any(packages.digest(old) in known and packages.words_digest(old) == words for old in texts)

    # The status file

    @cached_property
    def outlines(self) -> Outlines:
        return Outlines(self.settings, self.cache)

    @cached_property
    def status_file(self) -> files.TextFile | None:
        """A writer waits for an editor to finish saving: half a file would read as a hand edit."""
        path, name = self.path(self.paths.status), self.paths.status
        data = editor.read_saved(path, name, lambda: self.had_status) if self.locked else files.read_bytes(path, name)
        return None if data is None else files.decode(data, name)

    @cached_property
    def had_status(self) -> bool:
        """Whether the status file had content once, as far as the logs and git know."""
        if self.stored_ledger.entries or self.last_relays():
            return not self.trail.unbooked_files or bool(self.git.file_at("", self.paths.status))
        is_there = self.path(self.paths.status).exists()
        return is_there and bool(self.facts.data or self.git.file_at("", self.paths.status))

    @cached_property
    def status(self) -> Document:
        """STATUS.md as readers should see it: with a killed write finished, and unbooked changes folded in."""
        if not self.pages or self.locked:
            return self.status_without("")
        # Laying the pages over takes the Markdown parser, which costs more than all the rest of `open`.
        stored = self.stored_text
        text = self.journal.preview(self.paths.status, stored, self.outlines.read)
        source = digest(
            [text, self.unbooked_files, self.outlines.headings, [(p.body.text, [*p.was.items()]) for p in self.pages]]
        )
        if (cached := self.cache.get("pages")).get("source") != source:
            cached = {"source": source, "text": self.status_without("").text}
            self.cache.put("pages", cached)
        return Document(cached["text"], self.outlines.read)

    def status_without(self, page_name: str) -> Document:
        """The same, but for one branch's page."""
        text, read = self.stored_text, self.outlines.read
        document = Document(self.journal.preview(self.paths.status, text, read), read)
        if not (self.trail.unbooked_files or self.pages) or document.conflict_line:
            return document
        language, document = self._language_of(document), self.or_template(document)
        if older := [record for record in self.trail.unbooked() if "changes" in record]:
            from shiftkit.workspace.status_changes import with_changes

            document = with_changes(document, older, language)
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
        records = [each for each in (*self.trail.records, *self.journal.unwritten()) if each["kind"] == "status"]

        def read(name: str) -> files.TextFile | None:
            if name not in possible or not name.endswith(PAGE_SUFFIX):
                return None
            file = files.read_text(self.path(name), name) or files.TextFile("")
            return file._replace(text=self.journal.preview(name, file.text, self.outlines.read))

        return list(read_pages(records, read, self.outlines.read, self.paths.link(self.paths.handoffs)))

    @cached_property
    def keeps_to_own_files(self) -> bool:
        """Whether this is a feature branch that must not touch the files that every branch shares."""
        return self.settings[schema.RELAY_ON_BRANCH] != "status" and self.git.is_off_default_branch()

    def or_template(self, document: Document) -> Document:
        """The document, or a new one in place of a missing or blank file."""
        if document.text.strip():
            return document
        text = template(self._language_of(document), "STATUS.md").replace("{name}", self.root.name)
        new, kept = Document(text, self.outlines.read), self.paths.read_only
        return new.also_reading(kept, self.paths.link(kept), new.language) if kept else new

    def _language_of(self, document: Document) -> Language:
        if document.text.strip():
            return document.language
        if chosen := self.settings[schema.LANGUAGE] or asked_language():
            return Language(chosen)
        kept = self.outlines.other(self.root, self.paths.read_only) if self.paths.read_only else None
        return kept.language if kept else Language.EN

    @property
    def file_language(self) -> Language:
        """The language of what is written into the project's files."""
        return self._language_of(self.status)

    @cached_property
    def say(self) -> Language:
        """The language of reports."""
        return Language(asked_language() or self.settings[schema.LANGUAGE] or self.file_language)

    # Other working trees

    @cached_property
    def siblings(self) -> list["State"]:
        """This project in the repository's other working trees, where it can be read."""
        found = []
        for folder in self.git.worktrees():
            sibling = State(folder, self.caller, visiting=True)
            if sibling.home == self.home:
                continue
            try:
                sibling.trail.seen_beside(self.trail)
                if sibling.trail.data or sibling.trail.unbooked_files or sibling.status_file:
                    found.append(sibling)
            except ShiftkitError:
                continue
        return found


def _made_of(parts: Mapping[str, object]) -> State:
    state = object.__new__(State)
    vars(state).update(parts)
    return state
