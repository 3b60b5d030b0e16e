"""Which branch is checked out, which is the default, and how work reaches that one.

Git's own files answer where they can. So no process need start, and the branch is known in a folder that git distrusts.
"""

import os
import re
from collections.abc import Callable, Container, Sequence
from pathlib import Path

from shiftkit.base.errors import MachineError
from shiftkit.base.git.runner import fields_of
from shiftkit.base.git.working_tree import WorkingTree, text_in
from shiftkit.base.messages import msg

MAIN_NAMES = ("main", "master", "trunk")
_HEADS, _REMOTES = "refs/heads/", "refs/remotes/"
_USUAL_REMOTES = ("origin", "upstream")

_COMMITS_READ = _MOST_NAMED = 100
# What GitHub, GitLab, Bitbucket, Azure DevOps, Gitea and Gitee write when their button is pressed.
_BY_BUTTON = (
    r"\AMerge pull request [#']|\AMerged in \S+ \(pull request #\d+\)|\AMerged PR \d+:|\APull request #\d+:"
    r"|^See merge request \S*!\d+|\A!\d+ |^Reviewed-on: \S+/pulls/\d+"
)
# A squash. People also end a subject with the number of an issue, so one alone proves nothing.
_NUMBERED = r"\A.*\([#!]\d+\)$"
_TEMPLATE = r"(?i)(?:(?:\.github|\.gitea|\.gitee|\.forgejo|\.azuredevops|docs)/)?pull_request_template\b"


def branch_of(ref: str) -> str:
    """`fix/a`, for the local branch and for any remote's."""
    return ref.split("/", 3)[-1] if ref.startswith(_REMOTES) else ref.removeprefix(_HEADS)


class Branches(WorkingTree):
    # Gives the default branch's name, where the project sets one.
    named_default: Callable[[], str] = str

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
        return ref.removeprefix(_HEADS) or self._bookmark()

    def is_jujutsu(self) -> bool:
        return bool(self.location and os.path.isdir(self.location.top / ".jj"))

    def _bookmark(self) -> str | None:
        """Jujutsu keeps HEAD detached, at the commit that the work builds on. The default branch comes first there."""
        if not self.is_jujutsu():
            return None
        listing = self.read("for-each-ref", "--points-at=HEAD", "--format=%(refname)", _HEADS)
        here, default = list(map(branch_of, fields_of(listing, "\n"))), self.default_branch_name()
        return default if default in here else next(iter(here), None)

    def tip_of(self, branch: str) -> str | None:
        """None before its first commit."""
        loose = text_in(self._ref_folders[1] / _HEADS / branch).strip() if self._ref_folders else ""
        return loose if loose.isalnum() else self.read("rev-parse", "--verify", "--quiet", _HEADS + branch)

    def branch_tips(self) -> dict[str, str]:
        """The commit of each local and fetched branch, by its full ref."""
        if self._ref_folders is None:
            return {}
        if self._has_reftable():
            found = self._listed_refs()
        else:
            common = self._ref_folders[1]
            packed = re.findall(r"(?m)^(\w+) (refs/(?:heads|remotes)/.+)$", text_in(common / "packed-refs"))
            found = {ref: commit for commit, ref in packed}
            for folder, _, names in (*os.walk(common / _HEADS), *os.walk(common / _REMOTES)):
                start = Path(folder).relative_to(common).as_posix()
                found |= {f"{start}/{name}": text_in(Path(folder, name)).strip() for name in names}
        return {ref: commit for ref, commit in sorted(found.items()) if commit.isalnum()}

    def _listed_refs(self) -> dict[str, str]:
        """What each stands for: a commit, or another ref."""
        shown = "--format=%(refname) %(if)%(symref)%(then)%(symref)%(else)%(objectname)%(end)"
        lines = fields_of(self.read("for-each-ref", shown, _HEADS, _REMOTES), "\n")
        return dict(line.split(" ", 1) for line in lines)

    def default_branch(self) -> str | None:
        """The full ref that work is merged into: a remote's, if one has it."""
        if self._ref_folders is None:
            return None
        common = self._ref_folders[1]
        listed = self._listed_refs() if self._has_reftable() else {}
        # Both have a line that ends in the ref.
        packed = "".join(f" {ref}\n" for ref in listed) or text_in(common / "packed-refs")
        remotes = {*re.findall(rf" {_REMOTES}([^/]+)/", packed), *(each.name for each in common.glob(f"{_REMOTES}*"))}
        folders = [f"{_REMOTES}{name}/" for name in (*_USUAL_REMOTES, *sorted(remotes)) if name in remotes]
        names = (named,) if (named := self.named_default()) else ("HEAD", *MAIN_NAMES)
        for ref in (folder + name for folder in (*folders, _HEADS) for name in names):
            if ref.endswith("/HEAD"):
                ref = listed.get(ref) or _target(common / ref) or ref
            if os.path.isfile(common / ref) or f" {ref}\n" in packed:
                return ref
        return None

    def default_branch_name(self) -> str | None:
        """One that the project names need not be in this clone."""
        if self._ref_folders is None:
            return None
        return self.named_default() or branch_of(self.default_branch() or "") or None

    def unmerged(self, refs: Container[str], since: float, however_old: Container[str | None]) -> dict[str, int]:
        """The time of the last commit of each branch that has one `since` then, but for those that HEAD contains.

        One that a working tree has checked out is left out too: there is more to see in its folder.
        """
        shown = "--format=%(refname) %(committerdate:unix) %(worktreepath)%00"
        rows = (row.strip("\n").split(" ", 2) for row in fields_of(self.read("for-each-ref", shown, _HEADS, _REMOTES)))
        dates = {ref: int(date or 0) for ref, date, folder in rows if ref in refs and not os.path.isdir(folder)}
        live = [ref for ref, date in dates.items() if date >= since or branch_of(ref) in however_old]
        # Asked of all refs, git would walk back to the oldest. But a command line holds only so many.
        asked = live if len(live) <= _MOST_NAMED else [_HEADS, _REMOTES]
        listing = self.read("for-each-ref", "--no-merged=HEAD", "--format=%(refname)", *asked) if live else ""
        return {ref: dates[ref] for ref in fields_of(listing, "\n") if ref in live}

    def lines_added(self, pairs: Sequence[str], paths: Sequence[str]) -> dict[str, dict[str, bytes]]:
        """For each `COMMIT BASE`, the lines that only the commit has, by file. A partial clone may lack some."""
        options = ("--stdin", "--always", "-r", "-U0", "--text", "--no-renames", "--relative")
        asked = "".join(f"{pair}\n" for pair in pairs).encode()
        patch = asked and self.read_bytes("diff-tree", *options, "--output-indicator-new=>", "--", *paths, stdin=asked)
        if patch is None:
            alone = (self.lines_added([pair], paths) for pair in pairs if pairs[1:])
            return {pair: added for each in alone for pair, added in each.items()}
        found: dict[str, dict[str, bytes]] = {pair: {} for pair in pairs}
        for pair, part in zip(pairs, re.split(rb"(?m)^[0-9a-f]{40,64}$", patch)[1:], strict=False):
            for name, lines in re.findall(rb'(?m)^\+\+\+ "?b/(.+?)"?\t?\n((?:[-@>\\].*\n)*)', part):
                found[pair][os.fsdecode(name)] = b"".join(re.findall(rb"(?m)^>(.*\n)", lines))
        return found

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
        refs = dict.fromkeys((default, _HEADS + branch_of(default)))
        options = ("--format=", "--name-only", "-z", "--relative", "--no-renames", "--full-history", "--ignore-missing")
        listings = [self.read("log", *options, *refs, "^HEAD", "--", *paths)]
        listings += [self.read("ls-tree", "-z", "--name-only", ref, "--", *paths) for ref in refs]
        return {name.strip("\n") for listing in listings for name in fields_of(listing)}


def _target(path: Path) -> str:
    """The ref that a symbolic one names. Empty for any other."""
    kind, _, ref = text_in(path).strip().partition(" ")
    return ref if kind == "ref:" else ""
