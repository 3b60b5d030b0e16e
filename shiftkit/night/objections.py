"""What in a round's diff has it rolled back, whatever the probes say."""

from collections.abc import Sequence

from shiftkit.base.git.snapshots import Change
from shiftkit.base.text import some_of
from shiftkit.night import protection
from shiftkit.night.night_tree import NightTree
from shiftkit.night.rollback import RoundStart


def objection(night: NightTree, begun: RoundStart, after: str, code: Sequence[Change], *, intact: bool) -> str:
    """Why the round cannot be kept, or nothing. `after` is the snapshot that it left."""
    say = night.owner.file_language
    if touched := [path for change in code if protection.is_protected(path := night.local(change.path), night.rules)]:
        return say("it changed protected {files}", files=some_of(touched))
    if not night.rules.allow_delete and (deleted := _deleted(night, after, code)):
        return say("it deleted {files}", files=some_of(deleted))
    if not intact:
        return say("it damaged the notes or earlier records")
    if wiped := _wiped(night, begun, after, code):
        return say("it threw away uncommitted work in {files}", files=some_of(wiped))
    return ""


def _deleted(night: NightTree, after: str, code: Sequence[Change]) -> list[str]:
    """The deleted files that were part of the work, rather than something that a probe left behind."""
    gone = [change for change in code if change.how == "D"]
    missing = set(night.snapshots.changes(night.history.tip, after) if gone and not night.in_place else gone)
    return [night.local(change.path) for change in gone if change in missing]


def _wiped(night: NightTree, begun: RoundStart, after: str, code: Sequence[Change]) -> list[str]:
    """The owner's edited files that are as committed again, as after `git restore`. That may mend a red probe."""
    if not (night.in_place and code and begun.head.commit) or begun.item.kind == "probe":
        return []
    uncommitted = {change.path for change in night.snapshots.changes(begun.head.commit, after)}
    tonights = {path for each in night.history.kept for path in each.files}
    return [path for c in code if c.path not in uncommitted and (path := night.local(c.path)) not in tonights]
