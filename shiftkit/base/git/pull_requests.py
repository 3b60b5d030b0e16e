"""What a repository shows of its pull requests."""

import re
from collections.abc import Sequence

from shiftkit.base.git.repository import Git
from shiftkit.base.git.runner import fields_of

_COMMITS_READ = 100
# What GitHub, GitLab, Bitbucket, Azure DevOps, Gitea and Gitee write when their button is pressed.
_BY_BUTTON = (
    r"\AMerge pull request [#']|\AMerged in \S+ \(pull request #\d+\)|\AMerged PR \d+:|\APull request #\d+:"
    r"|^See merge request \S*!\d+|\A!\d+ |^Reviewed-on: \S+/pulls/\d+"
)
# A squash. People also end a subject with the number of an issue, so one alone proves nothing.
_NUMBERED = r"\A.*\([#!]\d+\)$"
_TEMPLATE = r"(?i)(?:(?:\.github|\.gitea|\.gitee|\.forgejo|\.azuredevops|docs)/)?pull_request_template\b"


def are_in_history(git: Git) -> bool:
    """Whether a good part of the default branch's latest commits came from a forge's merge button."""
    options = (f"-{_COMMITS_READ}", "--first-parent", "-z", "--format=%ce%n%B")
    commits = [each.partition("\n") for each in git.read_fields("log", *options, git.default_branch() or "HEAD", "--")]
    numbered = [email for email, _, message in commits if re.search(_NUMBERED, message, re.MULTILINE)]
    count = sum(bool(re.search(_BY_BUTTON, message, re.MULTILINE)) for _, _, message in commits)
    count += len(numbered) if len(numbered) > 1 else numbered.count("noreply@github.com")
    return count > 0 and count * 10 >= len(commits)


def template(git: Git) -> str | None:
    """The path of a pull-request template, from the top of the repository."""
    if git.location is None:
        return None
    top = git.location.top
    found = (path for glob in ("*", ".*/*", "docs/*") for path in sorted(top.glob(glob)))
    names = (path.relative_to(top).as_posix() for path in found)
    return next(
        (name for name in names if re.match(_TEMPLATE, name) or name == ".gitlab/merge_request_templates"), None
    )


def merged_files(git: Git, paths: Sequence[str]) -> set[str]:
    """Those that the default branch has, or had since HEAD parted from it: here, or on the remote as last fetched."""
    default = git.default_branch() if paths else None
    if default is None:
        return set()
    refs = dict.fromkeys((default, default.replace("refs/remotes/origin/", "refs/heads/")))
    options = ("--format=", "--name-only", "-z", "--relative", "--no-renames", "--full-history", "--ignore-missing")
    listings = [git.read("log", *options, *refs, "^HEAD", "--", *paths)]
    listings += [git.read("ls-tree", "-z", "--name-only", ref, "--", *paths) for ref in refs]
    return {name.strip("\n") for listing in listings for name in fields_of(listing)}
