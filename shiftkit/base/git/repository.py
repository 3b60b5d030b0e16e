"""The git adapter that the rest of shiftkit uses. It needs git 2.34 or later."""

import os
import time
from contextlib import AbstractContextManager
from pathlib import Path

from shiftkit.base.git.branches import Branches
from shiftkit.base.git.history import Commits
from shiftkit.base.git.runner import Outcome, environment
from shiftkit.base.git.searches import Searches
from shiftkit.base.git.working_tree import LOCATION, STATUS, Location, TreeStatus, pattern
from shiftkit.base.snapshot import NEVER_LISTED, walk

__all__ = ["Git", "Location", "Outcome", "TreeStatus", "environment", "pattern"]

MERGED, CONFLICT = "merged", "conflict"
# Git takes any failure of a driver for a conflict, and leaves our side with no markers. A crash exits 1 just as a
# conflict does, so the driver answers in a word; with no answer (shiftkit is absent or broken) git's own merge runs.
_STATUS_DRIVER = (
    'case "$(shiftkit merge-driver -- %O %A %B %P 2>/dev/null)" in '
    f"{MERGED}*) ;; {CONFLICT}*) exit 1 ;; "
    "*) git merge-file -L ours -L base -L theirs %A %O %B || exit 1 ;; esac"
)
# Git's union drops a line that the base has twice, as a criss-cross one can, when each side kept another copy.
# So for our logs such lines are first taken out of the base. Any other file gets git's union as it is.
_UNION_DRIVER = (
    "if grep -q '^# shiftkit log' %A; then "
    "once=$(awk 'NR == FNR { seen[$0]++; next } seen[$0] == 1' %O %O) && printf '%%s\\n' \"$once\" >%O; fi; "
    "git merge-file --union %A %O %B || exit 1"
)


class Git(Branches, Commits, Searches):
    """Git, run in one folder. Queries answer None or nothing where git is absent or says no."""

    def within(self, seconds: float) -> "Git":
        """The same, but its queries raise `OutOfTime` once these seconds are up."""
        hurried = Git(self.folder, time.monotonic() + seconds)
        hurried.named_default = self.named_default
        return hurried

    def reading_ahead(self) -> AbstractContextManager[None]:
        """Start `status` now, to run while the block does other work. The block must not change the files."""
        location = [] if "location" in vars(self) else [LOCATION]
        return self._ahead(STATUS, *location)

    def files_in(self, folder: Path) -> list[str]:
        """The regular files and links under a folder, without those that git ignores, unless it ignores the folder."""
        folder = folder.resolve()
        names = self._unignored(folder)
        if names is None:
            return list(walk(folder, whole=True))
        found: list[str] = []
        for name in names:
            entry = folder / name
            # Git still lists a tracked file after its folder has become a link.
            is_behind_link = os.path.realpath(entry.parent) != str(entry.parent)
            if is_behind_link or any(part in NEVER_LISTED for part in name.split("/")):
                continue
            if entry.is_symlink() or entry.is_file():
                found.append(name)
            elif (entry / ".git").exists():
                found += (f"{name.rstrip('/')}/{inner}" for inner in Git(entry).files_in(entry))
        return found

    def _unignored(self, folder: Path) -> set[str] | None:
        """None where git has no say: outside the repository, or in a folder that it ignores."""
        if self.location is None or not folder.is_relative_to(self.location.top.resolve()):
            return None
        if folder != self.location.top.resolve() and Git(folder.parent).ignored([folder.name], even_if_tracked=True):
            return None
        return Git(folder).unignored_files()

    def user_name(self) -> str | None:
        return self.read("config", "user.name")

    def declare_merge_drivers(self, name: str) -> None:
        """In this clone. Where `.git` is read-only, git's own merges stay in place."""
        key = f"merge.{name}.driver"
        if self.read("config", "--local", key) != _STATUS_DRIVER:
            self.attempt("config", "--local", key, _STATUS_DRIVER)
        # Someone's own union driver is left alone.
        if self.read("config", "merge.union.driver") is None:
            self.attempt("config", "--local", "merge.union.driver", _UNION_DRIVER)

    def remove_merge_drivers(self, name: str) -> list[str]:
        """Take out what `declare_merge_drivers` set, and return the sections that are gone."""
        ours = {f"merge.{name}": "shiftkit merge-driver", "merge.union": "# shiftkit log"}
        found = [
            each for each, mark in ours.items() if mark in (self.read("config", "--local", f"{each}.driver") or "")
        ]
        for section in found:
            # Git stops at a driver that has a name and no command, so the whole section goes.
            self.run("config", "--local", "--remove-section", section)
        return found
