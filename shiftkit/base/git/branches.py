"""Which branch is checked out, which is the default, and how work reaches that one.

Git's own files answer where they can. So no process need start, and the branch is known in a folder that git distrusts.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from shiftkit.base.errors import MachineError
from shiftkit.base.git.runner import fields_of
from shiftkit.base.git.working_tree import WorkingTree, text_in
from shiftkit.base.messages import msg

MAIN_NAMES = ("main", "master", "trunk")
_HEADS, _ORIGIN = "refs/heads/", "refs/remotes/origin/"
_DEFAULT_REFS = (f"{_ORIGIN}HEAD", *(folder + name for folder in (_ORIGIN, _HEADS) for name in MAIN_NAMES))

_COMMITS_READ = 100
# What GitHub, GitLab, Bitbucket, Azure DevOps, Gitea and Gitee write when their button is pressed.
_BY_BUTTON = (
    r"\AMerge pull request [#']|\AMerged in \S+ \(pull request #\d+\)|\AMerged PR \d+:|\APull request #\d+:"
    r"|^See merge request \S*!\d+|\A!\d+ |^Reviewed-on: \S+/pulls/\d+"
)
# A squash. People also end a subject with the number of an issue, so one alone proves nothing.
_NUMBERED = r"\A.*\([#!]\d+\)$"
_TEMPLATE = r"(?i)(?:(?:\.github|\.gitea|\.gitee|\.forgejo|\.azuredevops|docs)/)?pull_request_template\b"


class Branches(WorkingTree):
    def current_branch(self) -> str | None:
        """None without git, and on a detached HEAD."""
        if self._ref_folders is None:
            return None
        if self._has_reftable():
            if self.location is None:
                raise MachineError(msg("git cannot tell the branch: {cause}", cause=self.refusal()), code="git")
            ref = self.read("symbolic-ref", "--quiet", "HEAD") or ""
        else:
            ref = _target(self._ref_folders[0] / "HEAD")
        return ref.removeprefix(_HEADS) or None

    def default_branch(self) -> str | None:
        """The full ref that work is merged into: the remote's default branch if there is one."""
        if self._ref_folders is None:
            return None
        if self._has_reftable():
            listing = self.read("for-each-ref", "--format=%(refname) %(symref)", *_DEFAULT_REFS) or ""
            found = dict(line.split(" ", 1) for line in listing.splitlines())
            return next((found[ref] or ref for ref in _DEFAULT_REFS if ref in found), None)
        common = self._ref_folders[1]
        refs = (_target(common / ref) or ref for ref in _DEFAULT_REFS)
        packed = text_in(common / "packed-refs")
        return next((ref for ref in refs if os.path.isfile(common / ref) or f" {ref}\n" in packed), None)

    def default_branch_name(self) -> str | None:
        ref = self.default_branch()
        return ref and ref.removeprefix(_HEADS).removeprefix(_ORIGIN)

    def is_off_default_branch(self) -> bool:
        """False where the repository has no default branch."""
        return self.default_branch_name() not in (None, self.current_branch())

    def uses_pull_requests(self) -> bool:
        """Whether a good part of the default branch's latest commits came from a forge's merge button."""
        options = (f"-{_COMMITS_READ}", "--first-parent", "-z", "--format=%ce%n%B")
        log = self.ask("log", *options, self.default_branch() or "HEAD", "--")
        commits = [each.partition("\n") for each in fields_of(log)]
        numbered = [email for email, _, message in commits if re.search(_NUMBERED, message, re.MULTILINE)]
        count = sum(bool(re.search(_BY_BUTTON, message, re.MULTILINE)) for _, _, message in commits)
        count += len(numbered) if len(numbered) > 1 else numbered.count("noreply@github.com")
        return count > 0 and count * 10 >= len(commits)

    def pull_request_template(self) -> str | None:
        """The path of a pull-request template, from the top of the repository."""
        if self.location is None:
            return None
        top = self.location.top
        found = (path for glob in ("*", ".*/*", "docs/*") for path in sorted(top.glob(glob)))
        names = (path.relative_to(top).as_posix() for path in found)
        return next(
            (name for name in names if re.match(_TEMPLATE, name) or name == ".gitlab/merge_request_templates"), None
        )

    def was_committed(self, text: str, paths: Sequence[str], since: str) -> bool:
        """Whether a commit of any branch, after the commit `since`, put this text into one of these files."""
        refs = ("--ignore-missing", "--branches", "--remotes", *([f"^{since}"] if since else []))
        return bool(self.read("log", "-1", "--format=%H", "--full-history", f"-S{text}", *refs, "--", *paths))

    def merged_files(self, paths: Sequence[str]) -> set[str]:
        """Those that the default branch has, or had since HEAD parted from it: here, or as last fetched."""
        default = self.default_branch() if paths else None
        if default is None:
            return set()
        refs = dict.fromkeys((default, default.replace("refs/remotes/origin/", "refs/heads/")))
        options = ("--format=", "--name-only", "-z", "--relative", "--no-renames", "--full-history", "--ignore-missing")
        listings = [self.read("log", *options, *refs, "^HEAD", "--", *paths)]
        listings += [self.read("ls-tree", "-z", "--name-only", ref, "--", *paths) for ref in refs]
        return {name.strip("\n") for listing in listings for name in fields_of(listing)}


def _target(path: Path) -> str:
    """The ref that a symbolic one names. Empty for any other."""
    kind, _, ref = text_in(path).strip().partition(" ")
    return ref if kind == "ref:" else ""
