"""What changed since the last relay. Contents are compared, never commit ids."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.drift.contents import ABSENT, Contents, short
from shiftkit.drift.position import digest_of, recorded_names
from shiftkit.store.records import Record, map_of, text_of
from shiftkit.workspace.workspace import Workspace

_MOST_RELAYS = 8
_MOST_COMMITS = 20
_MOST_CRLF_CHECKS = 50


class Commit(NamedTuple):
    id: str
    author: str
    subject: str


class Drift(NamedTuple):
    """`state` is `none`, `changed` or `unknown`; with no relay or no git it is `unchecked`.

    `files` has first those that the notes mention. `branch` is the last relay's, when it is not this one.
    `unknown` says what could not be compared. `absent` are the files that lack the change which the relay saw.
    """

    state: str
    files: tuple[str, ...] = ()
    uncommitted: tuple[str, ...] = ()
    commits: tuple[Commit, ...] = ()
    branch: str | None = None
    unknown: str | None = None
    absent: tuple[str, ...] = ()


class Comparison(NamedTuple):
    """The files that differ from one relay, and what could not be compared."""

    files: set[str]
    unknown: str | None = None
    absent: frozenset[str] = frozenset()


def commit_of(record: Record, key: str) -> str | None:
    """A commit id from a record. Anything else is never handed to git."""
    return text_of(record, key) if re.fullmatch(r"[0-9a-f]{40,64}", text_of(record, key)) else None


def find_drift(ws: Workspace, contents: Contents) -> Drift:
    relays = [relay for relay in ws.last_relays() if "base" in relay][-_MOST_RELAYS:]
    if relays and ws.git.is_unreadable():
        return Drift("unknown", unknown=ws.say("git cannot read this repository", "git 读不了这个仓库"))
    if not relays or ws.tree is None:
        return Drift("unchecked")
    comparisons = [changed_since(ws, contents, relay) for relay in relays]
    unknown = next((each.unknown for each in comparisons if each.unknown), None)
    files = set.intersection(*(each.files for each in comparisons))
    if len(relays) > 1:
        files = _after_merge(ws, contents, relays, [each.files for each in comparisons])
    branches = [text_of(relay, "branch") for relay in relays]
    # A night's branch carries on from the owner's, and is gone once its work is adopted.
    here = ws.tree.branch or ""
    elsewhere = here not in branches and not any(name.startswith("night/") for name in (here, branches[-1]))
    ordered = sorted(files)
    return Drift(
        state="changed" if files else "unknown" if unknown else "none",
        files=tuple(ordered),
        uncommitted=tuple(path for path in ordered if path in contents.uncommitted),
        commits=_commits(ws, relays[-1], ordered) if files else (),
        branch=branches[-1] or None if elsewhere else None,
        absent=tuple(path for path in ordered if any(path in each.absent for each in comparisons)),
        unknown=unknown,
    )


def changed_since(ws: Workspace, contents: Contents, relay: Record) -> Comparison:
    say = ws.say
    changes = contents.since(commit_of(relay, "base"))
    if changes is None:
        if ws.git.read("rev-parse", "--is-shallow-repository") == "true":
            return Comparison(
                set(), say("shallow clone; `git fetch --unshallow`", "浅克隆，可运行 `git fetch --unshallow`")
            )
        if digest_of(contents.since(None) or {}) == relay.get("contents"):
            return Comparison(set())
        return Comparison(set(), say("the relay's base commit is not in this clone", "这个克隆里没有交班时的基准提交"))
    then, now = map_of(relay, "files"), recorded_names(changes)
    paths, unknown = then.keys() | now.keys(), None
    if unlisted := map_of(relay, "unlisted"):
        last = max(then, default="")
        paths = {path for path in paths if path <= last}
        if digest_of(changes, beyond=last) != unlisted.get("digest"):
            unknown = say(f"something changed among the paths after {last}", f"{last} 之后的路径里有变动")
    differing = {}
    for path in paths:
        if path not in now:
            differing[path] = ABSENT
        elif (expected := then.get(path, now[path].before)) != now[path].after:
            differing[path] = expected
    resaved = [path for path in sorted(differing) if differing[path] and path in contents.uncommitted]
    same = {path for path in resaved[:_MOST_CRLF_CHECKS] if contents.lf_id(path) == differing[path]}
    absent = paths - now.keys()
    # A scratch file that the relay saw, and that git has since been told to ignore.
    same |= ws.git.ignored(absent)
    return Comparison(differing.keys() - same, unknown, frozenset(absent))


def _after_merge(ws: Workspace, contents: Contents, relays: Sequence[Record], differing: list[set[str]]) -> set[str]:
    """Each side's relayed work differs from the other's relay, and a file that both changed differs from both."""
    bases = sorted({base for relay in relays if (base := commit_of(relay, "base"))})
    listed = Counter(path for relay in relays for path in map_of(relay, "files"))
    for base in bases[1:]:
        listed.update(ws.git.read_fields("diff-tree", "-r", "-z", "--name-only", "--relative", bases[0], base))
    merged = {path for relay in relays for path in map_of(relay, "files") if listed[path] > 1}
    return (set.intersection(*differing) - merged) | (set.union(*differing) & _since_meeting(ws, contents, relays))


def _since_meeting(ws: Workspace, contents: Contents, relays: Sequence[Record]) -> set[str]:
    """What changed after the last of these relays came onto this branch: nothing, while that merge is uncommitted."""
    packages = [package for relay in relays if (package := text_of(relay, "package"))]
    if not packages or not ws.tree or any(package in ws.tree.changed for package in packages):
        return set()
    meeting = ws.git.read("rev-list", "-1", "--first-parent", "HEAD", "--", *packages)
    return set(contents.since(meeting) or ()) if meeting else set()


def _commits(ws: Workspace, relay: Record, files: list[str]) -> tuple[Commit, ...]:
    """Those that changed the files. One that only saved them as the relay saw them changed nothing."""
    since = [f"^{commit}" for key in ("head", "base") if (commit := commit_of(relay, key))]
    options = (f"-{_MOST_COMMITS}", "--no-merges", "--no-renames", "--relative", "--raw", "--no-abbrev", "-z")
    wanted = ("--format=%x01%H%x02%an%x02%s", "--ignore-missing", "HEAD", *since, "--", *files[:100])
    relayed, commits = map_of(relay, "files"), []
    for entry in (ws.git.read("log", *options, *wanted) or "").split("\x01")[1:]:
        header, *changes = entry.split("\0")
        after = {path: short(info.split()[3]) for info, path in zip(changes[0::2], changes[1::2], strict=False)}
        if header.count("\x02") >= 2 and any(relayed.get(path) != content for path, content in after.items()):
            commit_id, author, subject = header.split("\x02", 2)
            commits.append(Commit(commit_id[:7], author, subject))
    return tuple(commits)
