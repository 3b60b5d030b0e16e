"""Which branch is checked out, and which is the default. Git's own files answer, so that no process need start."""

from contextlib import suppress
from pathlib import Path

from shiftkit.base.git.working_tree import WorkingTree

MAIN_NAMES = ("main", "master", "trunk")
_HEADS, _ORIGIN = "refs/heads/", "refs/remotes/origin/"
_DEFAULT_REFS = (f"{_ORIGIN}HEAD", *(folder + name for folder in (_ORIGIN, _HEADS) for name in MAIN_NAMES))


class Branches(WorkingTree):
    def current_branch(self) -> str | None:
        """None without git, and on a detached HEAD."""
        if self.location is None:
            return None
        if self._has_reftable():
            ref = self.read("symbolic-ref", "--quiet", "HEAD") or ""
        else:
            ref = _target(self.location.git_dir / "HEAD")
        return ref.removeprefix(_HEADS) or None

    def default_branch(self) -> str | None:
        """The full ref that work is merged into: the remote's default branch if there is one."""
        if self.location is None:
            return None
        if self._has_reftable():
            listing = self.read("for-each-ref", "--format=%(refname) %(symref)", *_DEFAULT_REFS) or ""
            found = dict(line.split(" ", 1) for line in listing.splitlines())
            return next((found[ref] or ref for ref in _DEFAULT_REFS if ref in found), None)
        common = self.location.common_dir
        refs = (_target(common / ref) or ref for ref in _DEFAULT_REFS)
        packed = _text(common / "packed-refs")
        return next((ref for ref in refs if (common / ref).is_file() or f" {ref}\n" in packed), None)

    def default_branch_name(self) -> str | None:
        ref = self.default_branch()
        return ref and ref.removeprefix(_HEADS).removeprefix(_ORIGIN)

    def is_off_default_branch(self) -> bool:
        """False where the repository has no default branch."""
        return self.default_branch_name() not in (None, self.current_branch())

    def _has_reftable(self) -> bool:
        return bool(self.location and (self.location.common_dir / "reftable").exists())


def _target(path: Path) -> str:
    """The ref that a symbolic one names. Empty for any other."""
    kind, _, ref = _text(path).strip().partition(" ")
    return ref if kind == "ref:" else ""


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_bytes().decode(errors="surrogateescape")
    return ""
