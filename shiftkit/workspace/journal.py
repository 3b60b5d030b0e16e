"""Carry out a write so that a kill at any step loses nothing.

The plan and the new STATUS.md are put in `.shiftkit/` first. Packages follow, then the records: the first of
them to reach a log is the commit point. The next writer finishes a plan that got that far, and undoes any other.
"""

import time
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from shiftkit.base import editor, files
from shiftkit.base.errors import MachineError, ShiftkitError
from shiftkit.base.local import PLAN_FILE, LocalFolder
from shiftkit.base.messages import msg
from shiftkit.base.records import Record
from shiftkit.status.document import Read
from shiftkit.workspace.logs.log_reader import LOG_LIMIT, parse_log
from shiftkit.workspace.logs.log_writer import append

_STAGED = "write/status"
_REWRITTEN = "write/files"


class WritePlan(NamedTuple):
    """`logs` maps a file to the records it gains. `before` is the text that the staged status was made from.

    `rewrites` maps each other file that is replaced to the checksum that it must still have.
    """

    packages: list[str]
    logs: dict[str, list[Record]]
    status: str
    before: str
    obsolete: list[str]
    rewrites: Mapping[str, int | None] = {}
    swaps: Sequence[Sequence[object]] = ()


def checksum(data: bytes | None) -> int | None:
    return None if data is None else zlib.crc32(data)


class Journal:
    def __init__(self, local: LocalFolder, tree: str) -> None:
        self._local = local
        self._tree = tree
        # The files that hold what someone saved just as it was replaced.
        self.kept: list[Path] = []

    def _path(self, name: str) -> Path:
        return files.inside(self._local.root, name)

    def _scratch(self) -> Path:
        return self._local.prepare("write/scratch")

    def carry_out(
        self, plan: WritePlan, packages: dict[str, str], status: bytes | None, rewritten: dict[str, bytes], read: Read
    ) -> None:
        try:
            self._local.remove(_STAGED)
            if status is not None:
                self._stage(_STAGED, plan.status, status)
            for number, name in enumerate(plan.rewrites):
                self._stage(f"{_REWRITTEN}/{number}", name, rewritten[name])
            self._local.save(PLAN_FILE, {"tree": self._tree, "plan": plan._asdict()}, sync=True)
            for name, text in packages.items():
                files.replace(self._path(name), text.encode(), scratch=self._scratch())
            for name, records in plan.logs.items():
                append(self._path(name), name, records, self._scratch())
        except ShiftkitError:
            if not (plan.logs and self._is_committed(plan)):
                self._undo(plan)
            raise
        self._finish(plan, read)

    def _stage(self, staged: str, name: str, data: bytes) -> None:
        with files.machine_errors(msg("cannot write {file}", file=name)):
            files.write_new(self._local.prepare(staged), data)

    def recover(self, read: Read) -> None:
        """Deal with what a killed writer left. Call it with the lock held."""
        plan = self._left_behind()
        if plan is None:
            return
        if not self._is_committed(plan):
            self._undo(plan)
            return
        for name in plan.logs:
            if missing := self._missing(plan, name):
                append(self._path(name), name, missing, self._scratch())
        try:
            self._finish(plan, read)
        except MachineError as error:
            if error.code != "status_busy":
                raise
            reason = msg(
                "{file} is empty or keeps changing, so nothing was written; save it, and try again", file=plan.status
            )
            raise MachineError(reason, code=error.code) from None

    def preview(self, name: str, text: str, read: Read) -> str:
        """The text of STATUS.md, or of a branch's page, as it will be once a killed write is finished."""
        plan = self._left_behind()
        if plan is None or plan.status != name or not (staged := self._staged()) or not self._is_committed(plan):
            return text
        return Carrier(plan.before, staged.text, read).onto(text)

    def unwritten(self) -> list[Record]:
        """The records that a killed write has yet to add, once it is past its commit point."""
        plan = self._left_behind()
        return (
            [each for name in plan.logs for each in self._missing(plan, name)]
            if plan and self._is_committed(plan)
            else []
        )

    def _left_behind(self) -> WritePlan | None:
        saved = self._local.load(PLAN_FILE)
        try:
            # A plan from another working tree came with a clone or a copy, and is not ours to carry out.
            return WritePlan(**saved["plan"]) if saved.get("tree") == self._tree else None
        except (KeyError, TypeError):
            return None

    def _staged(self) -> files.TextFile | None:
        return files.read_text(self._local.path(_STAGED), _STAGED, LOG_LIMIT)

    def _missing(self, plan: WritePlan, name: str) -> list[Record]:
        data = files.read_bytes(self._path(name), name, LOG_LIMIT) or b""
        present = {entry.record["id"] for entry in parse_log(data, name).entries}
        return [record for record in plan.logs[name] if record["id"] not in present]

    def _is_committed(self, plan: WritePlan) -> bool:
        return not plan.logs or any(len(self._missing(plan, name)) < len(plan.logs[name]) for name in plan.logs)

    def _finish(self, plan: WritePlan, read: Read) -> None:
        if plan.swaps:
            from shiftkit.workspace import swaps

            swaps.carry_out(self._local.root, plan.swaps)
        for number, (name, expected) in enumerate(plan.rewrites.items()):
            with files.machine_errors(msg("cannot write {file}", file=name)):
                ready = files.read_bytes(self._local.path(f"{_REWRITTEN}/{number}"), name, LOG_LIMIT)
                seen = files.read_bytes(self._path(name), name, LOG_LIMIT)
                if ready is not None and checksum(seen) == expected:
                    aside = self._aside(name)
                    editor.replace_seen(self._path(name), ready, seen, aside)
                    self.kept += [aside] if aside.exists() else []
        with files.machine_errors(msg("cannot write {file}", file=plan.status)):
            if staged := self._staged():
                self._replace_status(plan, staged, read)
                self._local.remove(_STAGED)
            for name in plan.obsolete:
                self._path(name).unlink(missing_ok=True)
        self._clear()

    def _aside(self, name: str) -> Path:
        return self._local.prepare(f"replaced/{time.time_ns()}-{name.rpartition('/')[2]}")

    def _replace_status(self, plan: WritePlan, staged: files.TextFile, read: Read) -> None:
        """Carry the staged changes over to the person's latest save, however often they save meanwhile."""
        name, path, carrier = plan.status, self._path(plan.status), Carrier(plan.before, staged.text, read)
        deadline = time.monotonic() + 2 * editor.PATIENCE_SECONDS
        written: bytes | None = None
        displaced: Path | None = None

        def carried(theirs: bytes | None) -> bytes:
            current = files.decode(theirs, name) if theirs else staged._replace(text=plan.before)
            return current.encode(carrier.onto(current.text))

        for attempt in count():
            seen = editor.read_saved(path, name, lambda: bool(plan.before))
            # While the file holds our own bytes, their latest save is the one that those displaced.
            source = displaced if seen == written else None
            theirs = editor.read_saved(source, name, lambda: True) if source else seen
            if theirs == b"" and plan.before:
                break
            aside = self._aside(name)
            # Waiting for the disk again could take longer than the editor does.
            merged = editor.replace_seen(path, carried(theirs), seen, aside, sync=not attempt, redo=carried)
            if merged is not None:
                # A save made from the bytes that displaced `source` lacks what was typed there.
                if source and not (aside.exists() and _lacks_lines(aside, source)):
                    self.kept.remove(source)
                    source.unlink()
                if not aside.exists():
                    return
                written, displaced = merged, aside
                self.kept.append(aside)
            if attempt > 2 and time.monotonic() > deadline:
                break
        if written is None:
            reason = msg(
                "{file} is empty or keeps changing; the notes are saved, and the next write adds them", file=name
            )
            raise MachineError(reason, code="status_busy")

    def _undo(self, plan: WritePlan) -> None:
        for name in plan.packages:
            with suppress(OSError):
                self._path(name).unlink()
        self._clear()

    def _clear(self) -> None:
        for name in (PLAN_FILE, _STAGED, *self._local.names(_REWRITTEN)):
            self._local.remove(name)


def _lacks_lines(later: Path, earlier: Path) -> bool:
    return not set(earlier.read_bytes().splitlines()) <= set(later.read_bytes().splitlines())


class Carrier:
    """Carries a write's changes over to a status file that was saved meanwhile.

    It merges once, and then only moves the merged lines, since an editor can save faster than Markdown is merged.
    """

    def __init__(self, before: str, staged: str, read: Read) -> None:
        self._before, self._staged, self._read = before, staged, read
        self._base: list[str] = []
        # Where the last merge changed `_base`: from which line, up to which, and into what.
        self._hunks: list[tuple[int, int, list[str]]] = []

    def onto(self, current: str) -> str:
        """The staged changes on top of the file as it is now. Where both changed a line, the newer edit wins."""
        if current in (self._before, self._staged):
            return self._staged
        lines = current.splitlines(keepends=True)
        if moved := self._moved(lines):
            return moved
        from difflib import SequenceMatcher

        from shiftkit.status.merge import merge

        merged = merge(self._before, current, self._staged, self._read, prefer_ours=True).text
        result = merged.splitlines(keepends=True)
        steps = SequenceMatcher(None, lines, result).get_opcodes()
        self._base, self._hunks = lines, [(a, b, result[c:d]) for how, a, b, c, d in steps if how != "equal"]
        return merged

    def _moved(self, lines: list[str]) -> str | None:
        """None unless all that was typed since the last merge lies between the lines that it changed."""
        base, result = self._base, list(lines)
        start = _shared(base, lines)
        end = len(base) - _shared(base[start:][::-1], lines[start:][::-1])
        # A version that has some of our lines came from the file after we wrote it, and must not get them twice.
        typed = {line for line in lines[start : end + len(lines) - len(base)] if line.strip()}
        for first, last, new in reversed(self._hunks):
            shift = 0 if last <= start else len(lines) - len(base)
            if (last > start and first < end) or typed.intersection(new):
                return None
            if first + shift > 0 and not lines[first + shift - 1].endswith(("\n", "\r")):
                return None
            result[first + shift : last + shift] = new
        return "".join(result) if self._hunks else None


def _shared(one: list[str], other: list[str]) -> int:
    """How many lines both start with."""
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
