"""What changed since the last relay. Contents are compared, never commit ids."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from shiftkit.drift.contents import ABSENT, Contents
from shiftkit.drift.position import digest_of, recorded_names
from shiftkit.store.records import Record, map_of, text_of
from shiftkit.terms import mentions
from shiftkit.workspace.workspace import Workspace

_MOST_RELAYS = 8
_MOST_COMMITS = 20
_MOST_RANKED = 200
_MOST_CRLF_CHECKS = 50


class Commit(NamedTuple):
    id: str
    author: str
    subject: str


class Drift(NamedTuple):
    """`state` is `none`, `changed` or `unknown`; with no relay or no git it is `unchecked`.

    `files` has first those that the notes mention. `branch` is the last relay's, when it is not this one.
    `unknown` says what could not be compared.
    """

    state: str
    files: tuple[str, ...] = ()
    uncommitted: tuple[str, ...] = ()
    commits: tuple[Commit, ...] = ()
    branch: str | None = None
    unknown: str | None = None


class Comparison(NamedTuple):
    """The files that differ from one relay, and what could not be compared."""

    files: set[str]
    unknown: str | None = None


def commit_of(record: Record, key: str) -> str | None:
    """A commit id from a record. Anything else is never handed to git."""
    return text_of(record, key) if re.fullmatch(r"[0-9a-f]{40,64}", text_of(record, key)) else None


def find_drift(ws: Workspace, contents: Contents, notes: str = "") -> Drift:
    """`notes` is the text whose files are named first."""
    relays = [relay for relay in ws.last_relays() if "base" in relay][-_MOST_RELAYS:]
    if not relays or ws.tree is None:
        return Drift("unchecked")
    comparisons = [changed_since(ws, contents, relay) for relay in relays]
    unknown = next((each.unknown for each in comparisons if each.unknown), None)
    files = set.intersection(*(each.files for each in comparisons))
    start = commit_of(relays[-1], "head")
    if len(relays) > 1:
        files = _after_merge(ws, contents, relays, [each.files for each in comparisons])
    branches = [text_of(relay, "branch") for relay in relays]
    ordered = sorted(files)
    first = [path for path in ordered[:_MOST_RANKED] if mentions(notes, path)]
    return Drift(
        state="changed" if files else "unknown" if unknown else "none",
        files=tuple(dict.fromkeys(first + ordered)),
        uncommitted=tuple(path for path in ordered if path in contents.uncommitted),
        commits=_commits(ws, start, commit_of(relays[-1], "base"), ordered) if files else (),
        branch=None if (ws.tree.branch or "") in branches else branches[-1] or None,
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
    return Comparison(differing.keys() - same, unknown)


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


def _commits(ws: Workspace, head: str | None, base: str | None, files: list[str]) -> tuple[Commit, ...]:
    options = ("log", f"-{_MOST_COMMITS}", "--no-merges", "--format=%h%x00%an%x00%s", "--ignore-missing", "HEAD")
    listing = ws.git.read(*options, *(f"^{commit}" for commit in (head, base) if commit), "--", *files[:100]) or ""
    return tuple(Commit(*line.split("\0", 2)) for line in listing.split("\n") if line.count("\0") >= 2)
