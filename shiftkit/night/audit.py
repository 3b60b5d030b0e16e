"""The audit of a round's diff: what is rolled back whatever the probes say."""

from collections.abc import Sequence

from shiftkit.base.text import some_of
from shiftkit.night import guard
from shiftkit.night.hand import Hand
from shiftkit.night.site import Site
from shiftkit.night.snapshots import Change


def objection(site: Site, hand: Hand, after: str, code: Sequence[Change], *, intact: bool) -> str:
    """Why the round cannot be kept, or nothing. `after` is the snapshot that it left."""
    say = site.owner.file_language
    if touched := [path for change in code if guard.is_protected(path := site.local(change), site.rules)]:
        return say("it changed protected ", "改动了受保护的 ") + some_of(touched)
    if not site.rules.allow_delete and (deleted := _deleted(site, after, code)):
        return say("it deleted ", "删除了 ") + some_of(deleted)
    if not intact:
        return say("it damaged the notes or earlier records", "损坏了笔记或已有记录")
    if wiped := _wiped(site, hand, after, code):
        return say("it threw away uncommitted work in ", "丢弃了未提交的改动：") + some_of(wiped)
    return ""


def _deleted(site: Site, after: str, code: Sequence[Change]) -> list[str]:
    """The deleted files that were part of the work, rather than something that a probe left behind."""
    gone = [change for change in code if change.how == "D"]
    missing = set(site.snapshots.changes(site.journal.story.tip, after) if gone and not site.in_place else gone)
    return [site.local(change) for change in gone if change in missing]


def _wiped(site: Site, hand: Hand, after: str, code: Sequence[Change]) -> list[str]:
    """The owner's edited files that are as committed again, as after `git restore`. That may mend a red probe."""
    if not (site.in_place and code and hand.head.commit) or hand.item.kind == "probe":
        return []
    uncommitted = {change.path for change in site.snapshots.changes(hand.head.commit, after)}
    tonights = {path for each in site.journal.story.kept for path in each.files}
    return [path for c in code if c.path not in uncommitted and (path := site.local(c)) not in tonights]
