"""What goes on in the sibling working trees. Nothing here touches the network."""

from collections.abc import Iterable
from operator import itemgetter
from pathlib import Path

from shiftkit.base import files, times
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.records import Record
from shiftkit.base.text import normalized
from shiftkit.workspace.contents import ABSENT, Change, Contents, short
from shiftkit.workspace.conversations.roster import LONGEST_SILENCE, everyone
from shiftkit.workspace.folds.shifts import SHIFT_KINDS
from shiftkit.workspace.identity import Party
from shiftkit.workspace.other_branches import ABANDONED_AFTER
from shiftkit.workspace.state import State

_MOST_TRACED = 100


def on_shift(tree: State) -> dict[str, str]:
    """Who has opened or captured in this working tree and not relayed since, with their last call, latest first."""
    captures = (record for record in tree.unrelayed() if record["kind"] == "capture")
    calls = [(each.agent, each.seen) for each in everyone(tree) if each.phase == "at_work" and each.turn != "ended"]
    calls += [(record["by"], record["at"]) for record in captures if Party.of(record).tree == tree.tree_tag]
    since = times.stamp(tree.now - LONGEST_SILENCE)
    latest = {normalized(agent): (agent, at) for agent, at in sorted(calls, key=itemgetter(1)) if at >= since}
    return dict(sorted(latest.values(), key=itemgetter(1), reverse=True))


def is_abandoned(tree: State) -> bool:
    signs = [each.seen for each in everyone(tree)] + [record["at"] for record in tree.trail.of_kind(*SHIFT_KINDS)]
    return bool(signs) and max(signs) < times.stamp(tree.now - ABANDONED_AFTER)


def newer_relay(state: State, relays: Iterable[Record]) -> Record | None:
    """The latest of these relays, if this tree has neither it nor a later one."""
    ours = max((relay["at"] for relay in state.last_relays()), default="")
    unheard = [relay for relay in relays if relay["at"] >= ours and not state.trail.has(relay["id"])]
    return max(reversed(unheard), key=lambda relay: relay["at"], default=None)


def places(state: State) -> dict[Path, tuple[str, str]]:
    """Each sibling's name and HEAD, by its folder. One question to git is enough for them all."""
    prefix = state.git.location.prefix if state.git.location else ""
    heads = state.git.worktree_heads() if state.other_trees else {}
    return {top / prefix: (branch or top.name, head) for top, (head, branch) in heads.items()}


def forks(state: State, heads: Iterable[str]) -> dict[str, str | None]:
    """Where this tree parted from each of these commits."""
    if not (here := state.tree and state.tree.head):
        return {}
    return {head: here if head == here else state.git.merge_base(here, head) for head in set(heads) if head}


def _may_differ(sibling: State, path: str, change: Change) -> bool:
    """False if its file is plainly as the fork had it or as we have it, which spares a `git status` there."""
    import hashlib

    try:
        data = files.read_bytes(sibling.path(path), path)
    except ShiftkitError:
        return True
    blob = None if data is None else hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False)
    return (short(blob.hexdigest()) if blob else ABSENT) not in change


def both_changed(state: State, contents: Contents, sibling: State, fork: str | None) -> list[str]:
    """The files that this tree and a sibling have changed in different ways since they parted."""
    ours = fork and contents.since(fork)
    if not ours or (len(ours) <= _MOST_TRACED and not any(_may_differ(sibling, *each) for each in ours.items())):
        return []
    if not (state.tree and sibling.tree and sibling.tree.head):
        return []
    theirs = Contents(sibling).since(fork) or {}
    differing = sorted(path for path in ours.keys() & theirs.keys() if ours[path].after != theirs[path].after)
    # A tree that once had the other's version has built on it, though a squash or a rebase gave it other commit ids.
    for head, other in ((state.tree.head, theirs), (sibling.tree.head, ours)):
        versions = state.git.versions(f"{fork}..{head}", differing[:_MOST_TRACED])
        taken_in = {(path, short(content_id)) for path, content_id in versions}
        differing = [path for path in differing if (path, other[path].after) not in taken_in]
    return differing
