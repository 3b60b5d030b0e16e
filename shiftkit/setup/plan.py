"""Every edit, worked out in memory, so that one refusal leaves all files as they are."""

import difflib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from json import JSONDecodeError
from pathlib import Path

from shiftkit.base import files
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.messages import msg
from shiftkit.setup.components import NAME, Component
from shiftkit.setup.destination import Destination
from shiftkit.setup.entries import JsonEntry
from shiftkit.setup.report import FileAction, FileState, SetupChange

_WORST_FIRST: tuple[FileState, ...] = ("missing", "outdated", "edited", "current")


class Draft:
    """One file and the text that it is going to have. None is no file."""

    def __init__(self, path: Path, shown: str) -> None:
        self.path = path
        self.shown = shown
        self.before = files.read_text(path, shown)
        self.original = self.text = self.before.text if self.before else None
        self.found: list[tuple[str, FileState]] = []

    @property
    def action(self) -> FileAction:
        if self.text == self.original:
            return "keep"
        return "create" if self.original is None else "delete" if self.text is None else "update"

    def change(self) -> SetupChange:
        state = min((state for _, state in self.found), key=_WORST_FIRST.index)
        if state == "missing" and any(other != "missing" for _, other in self.found):
            state = "outdated"
        return SetupChange(self.shown, tuple(dict.fromkeys(kind for kind, _ in self.found)), state, self.action)

    def diff(self) -> str:
        old, new = ((text or "").splitlines() for text in (self.original, self.text))
        old_name, new_name = ("/dev/null" if text is None else self.shown for text in (self.original, self.text))
        return "".join(line + "\n" for line in difflib.unified_diff(old, new, old_name, new_name, lineterm=""))

    def write(self) -> None:
        if self.action == "delete":
            with files.machine_errors(msg("cannot delete {file}", file=self.shown)):
                self.path.unlink()
        elif self.text is not None and self.action != "keep":
            files.replace(
                self.path, (self.before or files.TextFile("")).encode(self.text), sync=self.action == "update"
            )

    @contextmanager
    def refusing(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, RecursionError) as error:
            problem, line = error.args[0], 0
            if isinstance(error, JSONDecodeError):
                line = error.lineno
                problem = msg(
                    "{problem} at line {line} column {column}", problem=error.msg, line=line, column=error.colno
                )
            reason = msg(
                "{problem}. Nothing was written; mend the file and run `shiftkit setup` again", problem=problem
            )
            raise BadInput(reason, code="shell_settings", place=Place(self.shown, line)) from None


class SetupPlan:
    """Drafts by real path: shells share files, and a symlink gives one file two names."""

    def __init__(self, destination: Destination, *, force: bool) -> None:
        self.destination = destination
        self.force = force
        self.drafts: dict[Path, Draft] = {}
        self.names: set[str] = set()

    def _draft(self, name: str) -> Draft:
        path = self.destination.target(name)
        if path not in self.drafts:
            blocker = next(parent for parent in path.parents if parent.exists())
            if not blocker.is_dir():
                shown = self.destination.shown(name)
                why = msg(
                    "{file} cannot be written: {blocker} is a file; move it away", file=shown, blocker=blocker.name
                )
                raise BadInput(why)
            self.drafts[path] = Draft(path, self.destination.shown(name))
        self.names.add(name)
        return self.drafts[path]

    def put(self, component: Component) -> None:
        draft = self._draft(component.name)
        # Under a second name, the same file may be asked to hold another wording of the block.
        if component.kind == "instructions" and draft.found:
            return
        with draft.refusing():
            if isinstance(component.edit, JsonEntry):
                component.edit.require_readable(draft.original)
            state = component.edit.state(draft.text)
            if state in ("missing", "outdated") or (self.force and state in ("edited", "foreign")):
                draft.text = component.edit.put(draft.text)
        draft.found.append(
            (component.kind, "edited" if state == "foreign" else "current" if state == "copied" else state)
        )

    def take(self, component: Component) -> None:
        """A file that setup cannot have written to is passed over, however broken it is."""
        try:
            draft = self._draft(component.name)
        except BadInput:
            return
        if draft.text is None or NAME not in draft.text:
            return
        with draft.refusing():
            state = component.edit.state(draft.text)
            if state in ("missing", "foreign", "copied"):
                return
            if state != "edited" or self.force:
                draft.text = component.edit.take(draft.text)
        draft.found.append((component.kind, "edited" if state == "edited" else "current"))

    def touched(self) -> list[Draft]:
        return sorted((draft for draft in self.drafts.values() if draft.found), key=lambda draft: draft.shown)

    def write(self) -> None:
        for draft in self.touched():
            draft.write()
        self._prune_folders()

    def _prune_folders(self) -> None:
        """Remove the folders that our deletions emptied, but never one that a symlink or a variable points to."""
        destination = self.destination
        parents = {parent for name in self.names for parent in destination.path(name).parents}
        pinned = {Path(os.path.realpath(parent)) for parent in parents if parent.is_symlink()} | {destination.base}
        for draft in self.touched():
            if draft.action != "delete":
                continue
            with suppress(OSError):
                for folder in draft.path.parents:
                    if folder in pinned or str(folder) in destination.env.values():
                        break
                    folder.rmdir()
