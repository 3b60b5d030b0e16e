"""What becomes of a round's code. Either way its patch is saved first."""

from contextlib import suppress

from shiftkit.base.errors import ShiftkitError
from shiftkit.base.text import clip
from shiftkit.night.hand import Hand
from shiftkit.night.journal import patch_name
from shiftkit.night.lessons import new_records
from shiftkit.night.site import Site
from shiftkit.night.snapshots import Change, Head
from shiftkit.store import files
from shiftkit.store.records import Record
from shiftkit.store.secrets import mask
from shiftkit.workspace.transaction import write


def save_patch(site: Site, name: str, base: str, after: str, code: list[Change]) -> str:
    """Returns `base` with the changes made."""
    tree = site.snapshots.overlay(base, after, code)
    site.snapshots.write_patch(base, tree, site.journal.prepare(name))
    return tree


def keep_code(site: Site, hand: Hand, after: str, code: list[Change]) -> str | None:
    """On a night's branch the code becomes one commit, which takes the place of any that the agent made."""
    story, commit = site.journal.story, None
    if code:
        tree = save_patch(site, patch_name(hand.number), hand.tree if site.in_place else story.tip, after, code)
        if story.branch:
            subject = f"Night round {hand.number}: {clip(mask(hand.item.title), 60)}"
            commit = site.snapshots.commit(tree, story.tip, subject, site.workspace().me.name)
    if story.branch:
        _put_branch(site, commit or story.tip)
    return commit


def roll_back(site: Site, hand: Hand, after: str) -> None:
    """Put the code back as it was, with the agent's own commits undone. The notes and records stay."""
    snapshots, before = site.snapshots, hand.tree
    if site.in_place:
        # What was typed while the probes ran is undone too, so the patch must hold it.
        after = site.snapshot()
    code = site.code(snapshots.changes(before, after))
    if code:
        save_patch(site, patch_name(hand.number), before, after, code)
    if site.in_place:
        _put_head(site, hand)
    else:
        _put_branch(site, site.journal.story.tip)
    # Ignore files go back first. Until they have, a file that was always there may look new, and a new one is hidden.
    first = [change.path for change in code if change.how != "A" or change.is_ignore_file]
    snapshots.restore(before, after, first)
    now = site.snapshot()
    snapshots.restore(before, now, (change.path for change in site.code(snapshots.changes(before, now))))


def _put_branch(site: Site, commit: str) -> None:
    site.snapshots.move_head(Head(f"refs/heads/{site.journal.story.branch}", commit))
    site.snapshots.reset_index()


def _put_head(site: Site, hand: Hand) -> None:
    """In the owner's checkout, what they had staged is staged again. Where `.git` is read-only nothing has moved."""
    if (now := site.snapshots.head()) != hand.head:
        site.snapshots.move_head(hand.head)
    if now.ref == hand.head.ref and now.commit != hand.head.commit:
        number, log = hand.number, f"`git log {now.commit[:10]}`"
        site.warn(site.owner.say(f"round {number}'s commits were undone: {log}", f"第 {number} 轮的提交已撤销：{log}"))
    index, staged = site.snapshots.place.git_dir / "index", site.journal.path("git/index.before").read_bytes()
    with suppress(ShiftkitError, OSError):
        if staged:
            files.replace(index, staged)
        else:
            index.unlink()


def mend_notes(site: Site, hand: Hand, after: str) -> None:
    """Bring back the state files that a round damaged or rewound, and add its own records to them again."""
    added: tuple[list[Record], list[Record]] = ([], [])
    with suppress(ShiftkitError):
        added = new_records(site.workspace(), hand.notes)
    changes, paths = site.snapshots.changes(hand.tree, after), site.owner.paths
    whole_files = (paths.status, paths.facts, paths.trail)
    state = set(changes) - set(site.code(changes))
    damaged = [change for change in state if change.how != "A" or site.local(change) in whole_files]
    save_patch(site, f"round-{hand.number}-notes.patch", hand.tree, after, damaged)
    site.snapshots.restore(hand.tree, after, (change.path for change in damaged))
    ws = site.workspace()
    with write(ws) as tx:
        for log, records in zip((ws.facts, ws.trail), added, strict=True):
            for record in records:
                tx.add(log, record)
