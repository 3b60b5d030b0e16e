"""What changed since the last relay. Contents are compared, never commit ids."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from shiftkit.base.git.history import NIGHT_BRANCHES
from shiftkit.base.records import Record, digest, map_of, text_of
from shiftkit.base.snapshot import Snapshot
from shiftkit.evidence.drift.position import digest_of, last_positions, listing_of
from shiftkit.workspace.contents import MOST_FILES, Contents, short
from shiftkit.workspace.state import State

_MOST_RELAYS = 8
_MOST_COMMITS = 20


class Commit(NamedTuple):
    """As a report names it."""

    id: str
    author: str
    subject: str


class Drift(NamedTuple):
    """`state` is `unchecked` with no relay that it can be compared with.

    `files` has first those that the notes mention. `branch` is the last relay's, when it is not this one.
    `unknown` says what could not be compared. `absent` are the files that lack the change which the relay saw.
    """

    state: Literal["none", "changed", "unknown", "unchecked"]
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


def find_drift(state: State, contents: Contents) -> Drift:
    relays = [relay for relay in last_positions(state) if "base" in relay][-_MOST_RELAYS:]
    if state.tree is None and state.last_relays() and state.git.refusal():
        return Drift("unknown", unknown=state.say("git cannot read this repository"))
    if state.tree is None and (listed := [relay for relay in state.last_relays() if "listing" in relay]):
        files, unknown, _ = _changed_without_git(state, contents, listed[-1])
        return Drift("changed" if files else "unknown" if unknown else "none", tuple(sorted(files)), unknown=unknown)
    if not relays or state.tree is None:
        return Drift("unchecked")
    comparisons = [changed_since(state, contents, relay) for relay in relays]
    unknown = next((each.unknown for each in comparisons if each.unknown), None)
    files = set.intersection(*(each.files for each in comparisons))
    if len(relays) > 1:
        files = _after_merge(state, contents, relays, [each.files for each in comparisons])
    branches = [text_of(relay, "branch") for relay in relays]
    # A night's branch carries on from the owner's, and is gone once its work is adopted.
    here = state.tree.branch or ""
    elsewhere = here not in branches and not any(name.startswith(NIGHT_BRANCHES) for name in (here, branches[-1]))
    ordered = sorted(files)
    return Drift(
        state="changed" if files else "unknown" if unknown else "none",
        files=tuple(ordered),
        uncommitted=tuple(path for path in ordered if path in contents.uncommitted),
        commits=_commits(state, relays[-1], ordered) if files else (),
        branch=branches[-1] or None if elsewhere else None,
        absent=tuple(path for path in ordered if any(path in each.absent for each in comparisons)),
        unknown=unknown,
    )


def changed_since(state: State, contents: Contents, relay: Record) -> Comparison:
    say = state.say
    then = Snapshot({path: str(each) for path, each in map_of(relay, "files").items()}, text_of(relay, "base"))
    paths, now = contents.changed_since(then), contents.against(text_of(relay, "base"))
    if paths is None or now is None:
        if state.git.is_shallow():
            return Comparison(set(), say("shallow clone; `git fetch --unshallow`"))
        if digest_of(contents.since(None) or {}) == relay.get("contents"):
            return Comparison(set())
        if (base := commit_of(relay, "base")) and state.git.is_partial() and state.git.has_object(base):
            return Comparison(set(), say("partial clone; `git diff --stat {commit}` fetches it", commit=base[:12]))
        return Comparison(set(), say("the relay's base commit is not in this clone"))
    unknown = None
    if unlisted := map_of(relay, "unlisted"):
        last = max(then.files, default="")
        paths = {path for path in paths if path <= last}
        if digest_of(contents.since(then.base) or {}, beyond=last) != unlisted.get("digest"):
            unknown = say("something changed among the paths after {path}", path=last)
    return Comparison(paths, unknown, frozenset(paths - now.files.keys()))


def _changed_without_git(state: State, contents: Contents, relay: Record) -> Comparison:
    def was_listed(path: str) -> bool:
        return "dotfiles" in relay or "/." not in f"/{path}"

    if then := listing_of(state, relay):
        if (changed := contents.changed_since(then)) is not None:
            return Comparison(set(filter(was_listed, changed)))
    elif now := contents.snapshot():
        if digest({path: each for path, each in now.files.items() if was_listed(path)}) == relay["listing"]:
            return Comparison(set())
        unknown = state.say("some file changed, and the relay's list of files is not in this folder's .shiftkit/")
        return Comparison(set(), unknown)
    return Comparison(set(), state.say("without git, no more than {limit:,} files are compared", limit=MOST_FILES))


def _after_merge(state: State, contents: Contents, relays: Sequence[Record], differing: list[set[str]]) -> set[str]:
    """Each side's relayed work differs from the other's relay, and a file that both changed differs from both."""
    bases = sorted({base for relay in relays if (base := commit_of(relay, "base"))})
    listed = Counter(path for relay in relays for path in map_of(relay, "files"))
    for base in bases[1:]:
        listed.update(list(state.git.differences(bases[0], base) or ()))
    merged = {path for relay in relays for path in map_of(relay, "files") if listed[path] > 1}
    # What changed after the last of these relays came onto this branch: nothing, while that merge is uncommitted.
    packages = [package for relay in relays if (package := text_of(relay, "package"))]
    has_met = packages and state.tree and state.tree.changed.keys().isdisjoint(packages)
    meeting = state.git.last_commit(*packages, first_parent=True) if has_met else None
    later = set(contents.since(meeting) or ()) if meeting else set()
    return (set.intersection(*differing) - merged) | (set.union(*differing) & later)


def _commits(state: State, relay: Record, files: list[str]) -> tuple[Commit, ...]:
    """Those that changed the files. One that only saved them as the relay saw them changed nothing."""
    since = [commit for key in ("head", "base") if (commit := commit_of(relay, key))]
    relayed, head = map_of(relay, "files"), state.tree and state.tree.head
    if head in since:
        return ()

    def find(_earlier: object) -> list[Commit]:
        return [
            Commit(commit.id[:7], commit.author, commit.subject)
            for commit in state.git.commits_touching(files[:100], since=since, limit=_MOST_COMMITS)
            if any(relayed.get(path) != short(change.after) for path, change in commit.files.items())
        ]

    return tuple(Commit(*each) for each in state.cache.memo("drift-commits", [head, relay["id"], files[:100]], find))
