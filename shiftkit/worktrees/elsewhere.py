"""What goes on in the sibling working trees and on the fetched upstream. Nothing here touches the network."""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.text import normalized
from shiftkit.drift.contents import Contents, short
from shiftkit.folds.shifts import SHIFT_KINDS, unrelayed
from shiftkit.store.log_reader import parse_log
from shiftkit.store.records import Record
from shiftkit.workspace.identity import Party
from shiftkit.workspace.workspace import Workspace
from shiftkit.worktrees.sign_ins import all_marks

# An agent may work for hours between two calls.
LONGEST_SILENCE = timedelta(hours=8)
ABANDONED_AFTER = timedelta(days=14)
_MOST_TRACED = 100


class OnShift(NamedTuple):
    """`seen` is the agent's last call."""

    agent: str
    seen: str


def place_name(tree: Workspace) -> str:
    """A working tree as people call it: by its branch, or else by its folder."""
    location = tree.git.location
    return (tree.tree and tree.tree.branch) or (location.top if location else tree.root).name


def on_shift(tree: Workspace) -> list[OnShift]:
    """Who has opened or captured in this working tree and not relayed since, latest first."""
    signs = [OnShift(mark.party.name, mark.seen) for mark in all_marks(tree)]
    signs += [
        OnShift(record["by"], record["at"])
        for record in unrelayed(tree.trail.records)
        if record["kind"] == "capture" and Party.of(record).tree == tree.tree_tag
    ]
    since = times.stamp(tree.now - LONGEST_SILENCE)
    latest = {normalized(sign.agent): sign for sign in sorted(signs, key=lambda sign: sign.seen) if sign.seen >= since}
    return sorted(latest.values(), key=lambda sign: sign.seen, reverse=True)


def is_abandoned(tree: Workspace) -> bool:
    signs = [mark.seen for mark in all_marks(tree)] + [record["at"] for record in tree.trail.of_kind(*SHIFT_KINDS)]
    return bool(signs) and max(signs) < times.stamp(tree.now - ABANDONED_AFTER)


def has_heard_of(ws: Workspace, record: Record) -> bool:
    return any(known["id"] == record["id"] for known in ws.trail.records) or ws.trail.holds(record["id"])


def newer_relay(ws: Workspace, relays: Iterable[Record]) -> Record | None:
    """The latest of these relays, if this tree has neither it nor a later one."""
    ours = max((relay["at"] for relay in ws.last_relays()), default="")
    unheard = [relay for relay in relays if relay["at"] >= ours and not has_heard_of(ws, relay)]
    return max(reversed(unheard), key=lambda relay: relay["at"], default=None)


def upstream_relays(ws: Workspace) -> list[Record]:
    """The relays that the upstream had at the last fetch, and HEAD has not."""
    if not (ws.tree and ws.tree.behind):
        return []
    patch = ws.git.read_bytes("diff-tree", "-U0", "HEAD", "@{upstream}", "--", ws.paths.trail, ws.paths.unbooked) or b""
    added = b"".join(line[1:] + b"\n" for line in patch.splitlines() if line[:1] == b"+" and line[:4] != b"+++ ")
    return [entry.record for entry in parse_log(added, ws.paths.trail).entries if entry.record["kind"] == "relay"]


def both_changed(ws: Workspace, contents: Contents, sibling: Workspace) -> list[str]:
    """The files that this tree and a sibling have changed in different ways since they parted."""
    if not (ws.tree and ws.tree.head and sibling.tree and sibling.tree.head):
        return []
    fork = ws.git.read("merge-base", ws.tree.head, sibling.tree.head)
    ours = fork and contents.since(fork)
    if not ours:
        return []
    theirs = Contents(sibling).since(fork) or {}
    differing = sorted(path for path in ours.keys() & theirs.keys() if ours[path].after != theirs[path].after)
    # A tree that once had the other's version has built on it.
    for head, other in ((ws.tree.head, theirs), (sibling.tree.head, ours)):
        taken_in = _versions(ws, f"{fork}..{head}", differing[:_MOST_TRACED]) if differing else set()
        differing = [path for path in differing if (path, other[path].after) not in taken_in]
    return differing


def _versions(ws: Workspace, commits: str, paths: list[str]) -> set[tuple[str, str]]:
    """Each content that these commits gave a path. A squash or a rebase brings a branch in under other commit ids."""
    options = ("--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--relative")
    fields = ws.git.read_fields("log", *options, commits, "--", *paths)
    return {(path, short(info.split()[3])) for info, path in zip(fields[0::2], fields[1::2], strict=False)}
