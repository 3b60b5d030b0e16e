"""Which branch is checked out. Git's own files are read first, so that the usual case starts no process."""

from pathlib import Path

from shiftkit.git.history import NIGHT_BRANCHES
from shiftkit.git.repository import Git

MAIN_NAMES = ("main", "master", "trunk")
_HEADS, _ORIGIN = "refs/heads/", "refs/remotes/origin/"


def checked_out(git: Git) -> str:
    """Empty without git, and on a detached HEAD."""
    head = _text(git.location.git_dir / "HEAD").strip() if git.location else ""
    if head.endswith("/.invalid"):  # The refs are in a reftable.
        return git.current_branch() or ""
    return head.removeprefix(f"ref: {_HEADS}") if head.startswith(f"ref: {_HEADS}") else ""


def default_name(git: Git) -> str:
    """The default branch's name. Empty where the repository has none."""
    if git.location is None:
        return ""
    common = git.location.common_dir
    if (common / "reftable").exists():
        return (git.default_branch() or "").removeprefix(_HEADS).removeprefix(_ORIGIN)
    if (remote := _text(common / _ORIGIN / "HEAD").strip()).startswith(f"ref: {_ORIGIN}"):
        return remote.removeprefix(f"ref: {_ORIGIN}")
    packed = _text(common / "packed-refs")
    refs = ((folder + name, name) for folder in (_ORIGIN, _HEADS) for name in MAIN_NAMES)
    return next((name for ref, name in refs if (common / ref).is_file() or f" {ref}\n" in packed), "")


def work_branch(git: Git) -> str:
    """The checked-out branch, if its work is to be merged into another. A night's branch is adopted instead."""
    branch = checked_out(git)
    if not branch or branch in MAIN_NAMES or branch.startswith(NIGHT_BRANCHES):
        return ""
    return "" if default_name(git) in ("", branch) else branch


def exists(git: Git, branch: str) -> bool:
    return git.commit_id(_HEADS + branch) is not None


def _text(path: Path) -> str:
    try:
        return path.read_bytes().decode(errors="replace")
    except OSError:
        return ""
