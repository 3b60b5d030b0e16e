"""`resolve`, and the merge driver that git calls."""

from pathlib import Path

from shiftkit.base.git.repository import CONFLICT, MERGED
from shiftkit.fronts.cli.common import Reply
from shiftkit.fronts.project import Project
from shiftkit.workspace.merge.driver import merge_files


def resolve(project: Project) -> Reply:
    """Merge the state files after a git conflict.

    Stages what it resolves and touches no other file. Exits 1 when both sides changed the same text.

    Example: git merge feature || shiftkit resolve
    """
    result = project.resolve()
    return Reply(result, result.lines, ok=not result.conflicts)


def merge_driver(project: Project, base: Path, ours: Path, theirs: Path, path: Path) -> Reply:
    """Merge three versions of STATUS.md into OURS. Git calls this.

    Example: shiftkit merge-driver base.md ours.md theirs.md STATUS.md
    """
    conflicts = merge_files(base, ours, theirs, path)
    return Reply({"conflicts": conflicts}, [CONFLICT if conflicts else MERGED], ok=not conflicts)
