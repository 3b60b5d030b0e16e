"""The one way to change a project: under the lock, all or nothing."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from shiftkit import times
from shiftkit.errors import BadInput, MachineError, Refused
from shiftkit.status.document import Document
from shiftkit.store import files, packages
from shiftkit.store.lock import locked
from shiftkit.store.log import Log
from shiftkit.store.log_reader import RECORD_LIMIT
from shiftkit.store.records import FORMAT_VERSION, Record, digest, heads, new_id, to_line
from shiftkit.store.secrets import refuse_credentials
from shiftkit.workspace.attributes import ensure_attributes
from shiftkit.workspace.journal import Plan
from shiftkit.workspace.workspace import FACTS_SUFFIX, TRAIL_SUFFIX, Workspace

LOCK_SECONDS = 30


class Transaction:
    """What one write will do. Records are visible through the workspace as soon as they are added."""

    def __init__(self, ws: Workspace) -> None:
        self.ws = ws
        self.packages: dict[str, str] = {}
        # Lines for the caller about what was done besides the command itself.
        self.remarks: list[str] = []
        # The record that an earlier call with this idempotency key made. Add nothing, and answer with it.
        self.repeat: Record | None = None
        # Slow work that follows the commit, once the lock is free.
        self.afterwards: list[Callable[[], None]] = []
        self._key_fields: Record = {}
        self._drafted: set[str] = set()
        self._seen = ws.status.text
        self._start = ws.status = ws.or_template(ws.status)

    @property
    def status(self) -> Document:
        return self.ws.status

    @status.setter
    def status(self, document: Document) -> None:
        self.ws.status = document

    def draft(self, kind: str, prefix: str, **fields: Any) -> Record:
        """A new record by the caller, not yet added. Empty fields are left out."""
        me = self.ws.me
        frame = {"v": FORMAT_VERSION, "id": new_id(prefix), "at": times.stamp(self.ws.now), "by": me.name, "kind": kind}
        self._drafted.add(str(frame["id"]))
        given = fields | {"tree": me.tree, "session": me.session}
        return frame | {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in given.items()
            if value is not None and value is not False and value not in ("", [], (), {})
        }

    def add(self, log: Log, record: Record) -> Record:
        """Add a record to `ws.facts` or `ws.trail`."""
        if len(to_line(record)) > RECORD_LIMIT:
            raise BadInput("the text is larger than the limit of 1 MB for one record; name a file instead")
        refuse_credentials(record)
        log.added.append(record)
        return record

    def keyed(self, record: Record) -> Record:
        """Make this the record that a repeat with the same idempotency key is answered with."""
        record.update(self._key_fields)
        return record

    def package(self, record: Record, text: str) -> str:
        """Give a record its package, before adding it. The record gains `package` and `digest`."""
        refuse_credentials(text)
        name = f"{self.ws.paths.handoffs}/{packages.file_name(record)}"
        self.packages[name] = text
        record.update(package=name, digest=packages.digest(text))
        return name

    def use_key(self, key: str, request: object) -> None:
        """Look for an earlier write with this idempotency key. `request` is what the caller asked for."""
        if not key.strip():
            raise BadInput("--idempotency-key is empty")
        refuse_credentials(key)
        fields = {"key": key, "request": digest([self.ws.me.name, request])}
        spelt = to_line({"": key})[6:-2]
        logs = (self.ws.trail, self.ws.facts, *(sibling.trail for sibling in self.ws.siblings))
        known = (log.everything() for log in logs if log.unbooked_files or log.may_mention(spelt))
        self.repeat = next((record for records in known for record in records if record.get("key") == key), None)
        if self.repeat and self.repeat.get("request") != fields["request"]:
            raise Refused(
                f"the key {key!r:.60} was used for {self.repeat['id']}, with other content; use a new key",
                code="key_reused",
            )
        self._key_fields = {} if self.repeat else fields

    def finish(self) -> None:
        for feature in self.ws.features():
            feature.after_write(self)

    def plan(self) -> tuple[Plan, str | None]:
        """What goes where, and STATUS.md's new text if it changes."""
        ws = self.ws
        stored = ws.status_file.text if ws.status_file else ""
        if _keeps_to_own_files(ws):
            return Plan(list(self.packages), self._branch_files(), ws.paths.status, stored, []), None
        logs = {log.name: log.unbooked() + log.added for log in (ws.facts, ws.trail)}
        # A file with a damaged line stays, so that the line can still be mended.
        damaged = {damage.file for log in (ws.facts, ws.trail) for damage in log.damage}
        booked = [name for log in (ws.facts, ws.trail) for name in log.unbooked_files if name not in damaged]
        keep = f"{ws.paths.unbooked}/.gitkeep"
        if booked and not ws.path(keep).exists():
            # Git would take an emptied folder for a renamed one, and the next branch's files would conflict.
            self.packages[keep] = ""
        plan = Plan(
            list(self.packages), {name: new for name, new in logs.items() if new}, ws.paths.status, stored, booked
        )
        text = self._seen if self.status.text == self._start.text else self.status.text
        return plan, None if text == stored else text

    def _branch_files(self) -> dict[str, list[Record]]:
        from shiftkit.workspace.status_changes import changes_between

        ws = self.ws
        if changes := changes_between(self._start, self.status):
            earlier = heads([record for record in ws.trail.unbooked() if record["kind"] == "status"])
            ws.trail.added.append(
                self.draft("status", "u", changes=changes, after=[record["id"] for record in earlier])
            )
        # Named after the last record: an earlier one may be a copy from another working tree.
        parts = ((ws.facts.added, FACTS_SUFFIX), (ws.trail.added, TRAIL_SUFFIX))
        return {f"{ws.paths.unbooked}/{packages.file_name(new[-1], suffix)}": new for new, suffix in parts if new}

    def commit(self) -> None:
        ws = self.ws
        plan, text = self.plan()
        if not plan.logs and not plan.obsolete and text is None:
            return
        status = None if text is None else (ws.status_file or files.TextFile("")).encode(text)
        if status and len(status) > files.DOCUMENT_LIMIT:
            raise BadInput(f"{plan.status} would pass the limit of 2 MB; run `shiftkit tidy`", code="too_large")
        for name in (*plan.logs, *plan.packages, *([plan.status] if status else [])):
            _require_writable(ws, name)
        if any(not log.data and log.name in plan.logs for log in (ws.facts, ws.trail)):
            ensure_attributes(ws, driver=True)
        ws.journal.carry_out(plan, self.packages, status, ws.outlines.read)
        for log in (ws.facts, ws.trail):
            if log.name in plan.logs:
                log.remember_added(self._drafted)
        if text is not None:
            ws.outlines.remember(text)


def _require_writable(ws: Workspace, name: str) -> None:
    """Fail before anything is written, rather than halfway."""
    path = ws.path(name)
    folder = next(parent for parent in path.parents if parent.exists())
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise MachineError(f"cannot write {name}: it or its folder is read-only", code="read_only")


def _keeps_to_own_files(ws: Workspace) -> bool:
    """Whether this is a feature branch that must not touch the files that every branch shares."""
    if ws.settings.table("relay").choice("on_branch", ("status", "package"), "status") == "status":
        return False
    default = ws.git.default_branch()
    here = ws.git.read("symbolic-ref", "--quiet", "--short", "HEAD")
    return default is not None and here != default.removeprefix("refs/heads/").removeprefix("refs/remotes/origin/")


@contextmanager
def exclusive(ws: Workspace) -> Iterator[None]:
    """Hold the lock that all working trees of the repository share, and read everything afresh."""
    folder = ws.git.location.common_dir if ws.git.location else ws.root
    with locked(folder, ws.settings.positive("lock_seconds", LOCK_SECONDS)):
        ws.locked = True
        try:
            ws.refresh()
            yield
        finally:
            ws.locked = False
            ws.refresh()


def begin(ws: Workspace) -> Transaction:
    """A transaction that nothing has committed to yet. A dry run stops short of `commit`."""
    for log in (ws.facts, ws.trail):
        if log.version > FORMAT_VERSION:
            raise Refused(
                f"{log.name} was written by a newer shiftkit (v{log.version}); upgrade to write", code="newer"
            )
    unmerged = bool(ws.git.location and ws.git.read("ls-files", "--unmerged", "--", ws.paths.status))
    if conflict := ws.status_conflict(unmerged=unmerged):
        raise Refused(str(conflict), code="conflict")
    tx = Transaction(ws)
    for feature in ws.features():
        feature.before_write(tx)
    return tx


@contextmanager
def write(ws: Workspace, *, key: str | None = None, request: object = None) -> Iterator[Transaction]:
    """Commit what the block adds, or nothing if it raises. Run nothing slow inside it."""
    with exclusive(ws):
        ws.journal.recover(ws.outlines.read)
        tx = begin(ws)
        if key is not None:
            tx.use_key(key, request)
        yield tx
        tx.finish()
        tx.commit()
    for action in tx.afterwards:
        action()
