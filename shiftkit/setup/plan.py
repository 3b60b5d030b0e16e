"""Every edit, worked out in memory, so that one refusal leaves all files as they are."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from shiftkit.base.errors import BadInput
from shiftkit.setup.pieces import NAME, Piece
from shiftkit.setup.results import Action, Change, FileState
from shiftkit.setup.site import Site
from shiftkit.store import files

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
    def action(self) -> Action:
        if self.text == self.original:
            return "keep"
        return "create" if self.original is None else "delete" if self.text is None else "update"

    def change(self) -> Change:
        state = min((state for _, state in self.found), key=_WORST_FIRST.index)
        return Change(self.shown, tuple(dict.fromkeys(kind for kind, _ in self.found)), state, self.action)

    def diff(self) -> str:
        import difflib

        old, new = ((text or "").splitlines() for text in (self.original, self.text))
        old_name, new_name = ("/dev/null" if text is None else self.shown for text in (self.original, self.text))
        return "".join(line + "\n" for line in difflib.unified_diff(old, new, old_name, new_name, lineterm=""))

    def write(self) -> None:
        if self.action == "delete":
            with files.machine_errors(f"delete {self.shown}"):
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
            message = f"{self.shown}: {error}. Nothing was written; mend the file and run `shiftkit setup` again"
            raise BadInput(message, code="shell_settings") from None


class Plan:
    """Drafts by real path: shells share files, and a symlink gives one file two names."""

    def __init__(self, site: Site, *, force: bool) -> None:
        self.site = site
        self.force = force
        self.drafts: dict[Path, Draft] = {}
        self.names: set[str] = set()

    def _draft(self, name: str) -> Draft:
        path = self.site.target(name)
        if path not in self.drafts:
            blocker = next(parent for parent in path.parents if parent.exists())
            if not blocker.is_dir():
                raise BadInput(f"{self.site.shown(name)} cannot be written: {blocker.name} is a file; move it away")
            self.drafts[path] = Draft(path, self.site.shown(name))
        self.names.add(name)
        return self.drafts[path]

    def put(self, piece: Piece) -> None:
        draft = self._draft(piece.name)
        # Under a second name, the same file may be asked to hold another wording of the block.
        if piece.kind == "instructions" and draft.found:
            return
        with draft.refusing():
            state = piece.part.state(draft.text)
            if state in ("missing", "outdated") or (self.force and state in ("edited", "foreign")):
                draft.text = piece.part.put(draft.text)
        draft.found.append((piece.kind, "edited" if state == "foreign" else "current" if state == "copied" else state))

    def take(self, piece: Piece) -> None:
        """A file that setup cannot have written to is passed over, however broken it is."""
        try:
            draft = self._draft(piece.name)
        except BadInput:
            return
        if draft.text is None or NAME not in draft.text:
            return
        with draft.refusing():
            state = piece.part.state(draft.text)
            if state in ("missing", "foreign", "copied"):
                return
            if state != "edited" or self.force:
                draft.text = piece.part.take(draft.text)
        draft.found.append((piece.kind, "edited" if state == "edited" else "current"))

    def touched(self) -> list[Draft]:
        return sorted((draft for draft in self.drafts.values() if draft.found), key=lambda draft: draft.shown)

    def write(self) -> None:
        for draft in self.touched():
            draft.write()
        self._prune_folders()

    def _prune_folders(self) -> None:
        """Remove the folders that our deletions emptied, but never one that a symlink or a variable points to."""
        site = self.site
        parents = {parent for name in self.names for parent in site.path(name).parents}
        pinned = {Path(os.path.realpath(parent)) for parent in parents if parent.is_symlink()} | {site.base}
        for draft in self.touched():
            if draft.action != "delete":
                continue
            with suppress(OSError):
                for folder in draft.path.parents:
                    if folder in pinned or str(folder) in site.env.values():
                        break
                    folder.rmdir()
