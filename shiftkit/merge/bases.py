"""The base of a criss-cross merge, which has several common ancestors."""

from collections.abc import Callable
from functools import cache

from shiftkit.git.repository import Git
from shiftkit.merge.markers import Merge, Sides, settled_base


def own_base(git: Git, version_at: Callable[[str], str], sides: Sides, merge: Merge) -> str:
    """Merge the ancestors by item. Git's own merge of them, by line, doubles items and calls neighbours a conflict."""

    def settled(text: str) -> str:
        return settled_base(text, sides.ours, sides.theirs, merge)

    @cache
    def merged(commits: tuple[str, ...]) -> str:
        if len(commits) < 2:
            return settled(version_at(commits[0])) if commits else ""
        first, rest = merged(commits[:1]), merged(commits[1:])
        result = merge(merged(git.merge_bases(*commits)), first, rest)
        return settled(result.text) if result else first

    common = git.merge_bases("HEAD", "MERGE_HEAD")
    return merged(common) if len(common) > 1 else sides.base
