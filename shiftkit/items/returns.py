"""Steps that were closed by hand, unseen by any command, and that a rebased copy of their commit brought back."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from shiftkit.folds.shifts import edits_of
from shiftkit.status.outline import item_key
from shiftkit.workspace.workspace import Workspace

_OPEN_BULLET = r"\s*(?:[-*+]|\d+[.)])\s+(?!\[[xX-]\])(.+)"


def open_bullets(lines: Iterable[str]) -> set[str]:
    """The keys of the bullets that are not ticked, in whatever section."""
    return {item_key(found[1]) for line in lines if (found := re.match(_OPEN_BULLET, line))}


def closed_in_history(ws: Workspace) -> dict[str, str]:
    """The day on which a commit closed each such step, by its key. Only git's history knows of these."""
    keys = {item_key(step.text) for step in ws.status.steps()} - ws.book().closed.keys()
    commits = ws.git.recent_commits if keys else {}
    copies = Counter(commits.values())
    twins = [commit for commit, authored in commits.items() if copies[authored] > 1]
    openings = Counter((key, commits[commit]) for commit, opened, _ in _changes(ws, twins) for key in opened)
    keys &= {key for (key, _), count in openings.items() if count > 1}
    if not keys:
        return {}
    keys &= open_bullets((ws.git.file_at("HEAD", ws.paths.status) or b"").decode("utf-8", "replace").splitlines())
    # A copy keeps its author's time, so it counts as older than the closing that it undid.
    events = sorted(
        (commits[commit].time, key in closed, key, commits[commit].day)
        for commit, opened, closed in _changes(ws, list(commits))
        for key in keys & (opened | closed)
    )
    latest = {key: day if is_closing else "" for _, is_closing, key, day in events}
    found = {key: day for key, day in latest.items() if day}
    # One whose closing the trail has recorded, and that it holds open, was opened again on purpose.
    edits = (edit for record in (ws.trail.everything() if found else ()) for edit in edits_of(record))
    reopened = {edit.item for edit in edits if edit.op in ("close", "drop")}
    return {key: day for key, day in found.items() if key not in reopened}


def _changes(ws: Workspace, commits: list[str]) -> Iterator[tuple[str, set[str], set[str]]]:
    """Each commit that changed the status file, with the bullets that it opened and those that it closed."""
    if not commits:
        return
    options = ("--stdin", "--patch", "--unified=0", "--format=%x00%H", "--", ws.paths.status)
    output = ws.git.read_bytes("diff-tree", *options, stdin="\n".join([*commits, ""]).encode()) or b""
    for patch in output.decode("utf-8", "replace").split("\0")[1:]:
        commit, *lines = patch.split("\n")
        added, removed = (open_bullets(line[1:] for line in lines if line[:1] == sign) for sign in "+-")
        if commit in commits:
            yield commit, added - removed, removed - added
